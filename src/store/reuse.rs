//! Copying a value over another of its type without allocating, as a loop's round and a snapshot do.

/// Implements `Clone` with a `clone_from` that goes field by field, which the derived one does not.
/// A field after a `;` is a container of children.
macro_rules! clone_in_place {
    ([$($generics:tt)*] $type:ty { $($field:tt),* $(; $children:ident)? }) => {
        impl<$($generics)*> Clone for $type {
            #[inline]
            fn clone(&self) -> Self {
                Self { $($children: self.$children.clone(),)? $($field: Clone::clone(&self.$field)),* }
            }

            #[inline]
            fn clone_from(&mut self, source: &Self) {
                $($crate::act::Children::clone_each_from(&mut self.$children, &source.$children);)?
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}
pub(crate) use clone_in_place;

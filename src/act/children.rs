//! Tuples, arrays and `Vec`s of acts, reached by index.

use std::fmt::Debug;
use std::ops::ControlFlow;

use super::{Act, Cx, Persist, Persisted, Progress, Step, Walk};
use crate::store::{IndexSet, WideSet};

/// What `seq`, `para` and `race` take: the [`Children`] `C` themselves.
// With a plain `C`, a wrong argument would be reported again wherever the act's type goes.
#[diagnostic::on_unimplemented(
    message = "the children are not a tuple of up to 16, an array or a `Vec`",
    label = "these children",
    note = "children go in one tuple, so there are two pairs of brackets: `seq((a, b))`",
    note = "for more than 16, nest them: `seq((seq((a, b)), seq((c, d))))`"
)]
pub trait IntoChildren<C> {
    #[doc(hidden)]
    fn into_children(self) -> C;
}

macro_rules! children_themselves {
    ([$($parameters:tt)*] $container:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($parameters)*> $crate::act::IntoChildren<$container> for $container {
            #[inline(always)]
            fn into_children(self) -> Self {
                self
            }
        }
    };
}
pub(crate) use children_themselves;

/// A tuple of up to 16, an array or a `Vec`. It is sealed.
#[diagnostic::on_unimplemented(message = "the children are not a tuple of up to 16, an array or a `Vec`")]
pub trait Children: IntoChildren<Self> + Clone + 'static {
    #[doc(hidden)]
    type Set: IndexSet;

    #[doc(hidden)]
    type Index: Copy + Debug + Into<usize>;

    #[doc(hidden)]
    fn index(index: usize) -> Self::Index;

    #[doc(hidden)]
    fn count(&self) -> usize;

    /// A `clone_from` that reaches the elements, which that of a tuple does not.
    #[doc(hidden)]
    #[inline]
    fn clone_each_from(&mut self, source: &Self) {
        self.clone_from(source);
    }

    /// A constant, so that a debug build does not compile the code for the other kind.
    #[doc(hidden)]
    const IS_TUPLE: bool = false;

    /// For a tuple, hands over each index in unrolled code, so that each child is reached with no branch.
    #[doc(hidden)]
    #[inline(always)]
    fn unroll<B>(each: impl FnMut(usize) -> ControlFlow<B>) -> ControlFlow<B> {
        let _ = each;
        ControlFlow::Continue(())
    }
}

/// [`Children`] that are all acts for the world `W`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple, an array or a `Vec` of acts for the world `{W}`",
    note = "children go in one tuple, so there are two pairs of brackets: `seq((a, b))`"
)]
pub trait Acts<W>: Children {
    #[doc(hidden)]
    fn run_at(&mut self, index: usize, world: &mut W, cx: &mut Cx<'_, W>) -> Step;

    #[doc(hidden)]
    fn cancel_at(&mut self, index: usize, world: &mut W, cx: &mut Cx<'_, W>);

    #[doc(hidden)]
    fn walk_at(&self, index: usize, walk: &mut Walk<'_, W>) -> Progress;

    #[doc(hidden)]
    fn persist_at(&mut self, index: usize, place: &mut Persist<'_>) -> Persisted;
}

macro_rules! slice_of_acts {
    ($container:ty $(, $length:ident)?) => {
        children_themselves!([A $(, const $length: usize)?] $container);

        impl<A: Clone + 'static $(, const $length: usize)?> Children for $container {
            type Set = WideSet;
            type Index = usize;

            #[inline]
            fn index(index: usize) -> usize {
                index
            }

            #[inline]
            fn count(&self) -> usize {
                self.len()
            }
        }

        impl<W, A: Act<W> $(, const $length: usize)?> Acts<W> for $container {
            #[inline(always)]
            fn run_at(&mut self, index: usize, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
                self[index].run(world, cx)
            }

            #[inline]
            fn cancel_at(&mut self, index: usize, world: &mut W, cx: &mut Cx<'_, W>) {
                self[index].cancel(world, cx);
            }

            fn walk_at(&self, index: usize, walk: &mut Walk<'_, W>) -> Progress {
                self[index].walk(walk)
            }

            fn persist_at(&mut self, index: usize, place: &mut Persist<'_>) -> Persisted {
                self[index].persist(place)
            }
        }
    };
}
slice_of_acts!(Vec<A>);
slice_of_acts!([A; N], N);

/// Calls `$each!` with the index and two type names of every element, for each length up to 16.
macro_rules! for_each_tuple {
    ($each:ident) => {
        for_each_tuple!($each []
            0 A0 B0, 1 A1 B1, 2 A2 B2, 3 A3 B3, 4 A4 B4, 5 A5 B5, 6 A6 B6, 7 A7 B7, 8 A8 B8, 9 A9 B9,
            10 A10 B10, 11 A11 B11, 12 A12 B12, 13 A13 B13, 14 A14 B14, 15 A15 B15,);
    };
    ($each:ident [$($done:tt)*]) => {
        $each!($($done)*);
    };
    ($each:ident [$($done:tt)*] $index:tt $first:ident $second:ident, $($rest:tt)*) => {
        $each!($($done)*);
        for_each_tuple!($each [$($done)* $index $first $second,] $($rest)*);
    };
}
pub(crate) use for_each_tuple;

macro_rules! tuple_of_acts {
    ($($index:tt $act:ident $unused:ident,)*) => {
        children_themselves!([$($act),*] ($($act,)*));

        impl<$($act: Clone + 'static),*> Children for ($($act,)*) {
            type Set = u16;
            type Index = u8;
            const IS_TUPLE: bool = true;

            #[inline]
            fn index(index: usize) -> u8 {
                index as u8
            }

            #[inline]
            fn count(&self) -> usize {
                <[usize]>::len(&[$($index),*])
            }

            #[inline]
            fn clone_each_from(&mut self, _source: &Self) {
                $(self.$index.clone_from(&_source.$index);)*
            }

            #[inline(always)]
            #[allow(unused_mut, unused_variables, reason = "the empty tuple has no index")]
            fn unroll<B>(mut each: impl FnMut(usize) -> ControlFlow<B>) -> ControlFlow<B> {
                $(if let stop @ ControlFlow::Break(_) = each($index) {
                    return stop;
                })*
                ControlFlow::Continue(())
            }
        }

        #[allow(unused_variables, clippy::match_single_binding, reason = "the empty tuple has no child to call")]
        impl<W, $($act: Act<W>),*> Acts<W> for ($($act,)*) {
            #[inline(always)]
            fn run_at(&mut self, index: usize, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
                match index {
                    $($index => self.$index.run(world, cx),)*
                    _ => Step::Done,
                }
            }

            #[inline]
            fn cancel_at(&mut self, index: usize, world: &mut W, cx: &mut Cx<'_, W>) {
                match index {
                    $($index => self.$index.cancel(world, cx),)*
                    _ => {}
                }
            }

            fn walk_at(&self, index: usize, walk: &mut Walk<'_, W>) -> Progress {
                match index {
                    $($index => self.$index.walk(walk),)*
                    _ => Progress::WEIGHTLESS,
                }
            }

            fn persist_at(&mut self, index: usize, place: &mut Persist<'_>) -> Persisted {
                match index {
                    $($index => self.$index.persist(place),)*
                    _ => Ok(()),
                }
            }
        }
    };
}
for_each_tuple!(tuple_of_acts);

//! Values that have others between them.

use crate::act::for_each_tuple;

/// A value that a [`tween`](super::tween) can move: floats, and arrays and tuples of such values.
/// With the `glam` feature, also its vectors and quaternions.
///
/// ```
/// use cuetree::Lerp;
///
/// #[derive(Clone)]
/// struct Score(u32);
///
/// impl Lerp for Score {
///     fn lerp(&self, to: &Self, share: f64) -> Self {
///         Self(f64::from(self.0).lerp(&to.0.into(), share).round() as u32)
///     }
/// }
///
/// assert_eq!(Score(0).lerp(&Score(10), 0.26).0, 3);
/// ```
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be tweened", note = "implement `cuetree::Lerp` for it")]
pub trait Lerp: Clone + 'static {
    /// The value `share` of the way to `to`. Some curves overshoot, so `share` can leave 0 to 1.
    fn lerp(&self, to: &Self, share: f64) -> Self;
}

impl Lerp for f64 {
    #[inline]
    fn lerp(&self, to: &Self, share: f64) -> Self {
        self + (to - self) * share
    }
}

impl Lerp for f32 {
    #[inline]
    fn lerp(&self, to: &Self, share: f64) -> Self {
        self + (to - self) * share as f32
    }
}

impl<T: Lerp, const N: usize> Lerp for [T; N] {
    #[inline]
    fn lerp(&self, to: &Self, share: f64) -> Self {
        std::array::from_fn(|index| self[index].lerp(&to[index], share))
    }
}

macro_rules! tuple_of_values {
    () => {};
    ($($index:tt $value:ident $unused:ident,)+) => {
        impl<$($value: Lerp),+> Lerp for ($($value,)+) {
            #[inline]
            fn lerp(&self, to: &Self, share: f64) -> Self {
                ($(self.$index.lerp(&to.$index, share),)+)
            }
        }
    };
}
for_each_tuple!(tuple_of_values);

#[cfg(feature = "glam")]
macro_rules! glam_values {
    ($method:ident: $($value:ident)+) => {$(
        impl Lerp for glam::$value {
            #[inline]
            fn lerp(&self, to: &Self, share: f64) -> Self {
                glam::$value::$method(*self, *to, share as _)
            }
        }
    )+};
}
#[cfg(feature = "glam")]
glam_values!(lerp: Vec2 Vec3 Vec3A Vec4 DVec2 DVec3 DVec4);
#[cfg(feature = "glam")]
glam_values!(slerp: Quat DQuat);

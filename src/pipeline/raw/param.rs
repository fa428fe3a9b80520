//! From a closure's parameters to the data that it is called with.

use super::data::{Binder, Datum, Misfit, Shards, ShardsMut};
use crate::pipeline::cx::{IntoNodeStep, NodeCx, NodeStep};
use crate::pipeline::journal::Setback;
use crate::pipeline::system::System;

pub trait Sealed {}

/// What a node can take: `&T`, `&mut T`, [`Shards`], [`ShardsMut`], [`NodeCx`], or a tuple of up to
/// twelve of these. It is sealed.
#[diagnostic::on_unimplemented(
    message = "a pipeline's node cannot take `{Self}`",
    note = "it can take `&T` if `T` is `Sync`, `&mut T`, `Shards<T>`, `ShardsMut<T>` and `NodeCx<{W}>`"
)]
pub trait Param<W: 'static>: Sealed {
    /// The same parameter for the length of one call.
    type Item<'a>;
    #[doc(hidden)]
    type Handle: Send + 'static;

    #[doc(hidden)]
    fn bind(binder: &mut Binder<'_>) -> Result<Self::Handle, Misfit>;

    /// # Safety
    ///
    /// For `'a`, no borrow that conflicts with the claims made by `bind` may be in use.
    #[doc(hidden)]
    unsafe fn fetch<'a>(handle: &'a Self::Handle, cx: NodeCx<'a, W>) -> Self::Item<'a>;
}

macro_rules! data_param {
    ($param:ty, $item:ty, [$($bound:tt)*], $handle:ty, $bind:ident($writes:literal), |$name:ident| $fetch:expr) => {
        impl<T> Sealed for $param {}

        impl<W: 'static, T: $($bound)* + 'static> Param<W> for $param {
            type Item<'a> = $item;
            type Handle = $handle;

            fn bind(binder: &mut Binder<'_>) -> Result<Self::Handle, Misfit> {
                binder.$bind($writes)
            }

            #[inline]
            unsafe fn fetch<'a>($name: &'a Self::Handle, _: NodeCx<'a, W>) -> Self::Item<'a> {
                $fetch
            }
        }
    };
}

// SAFETY: each borrows what it claimed, in the way that it claimed it.
data_param!(&T, &'a T, [Send + Sync], Datum<T>, one(false), |datum| unsafe { datum.read() });
data_param!(&mut T, &'a mut T, [Send], Datum<T>, one(true), |datum| unsafe { datum.write() });
data_param!(Shards<'_, T>, Shards<'a, T>, [Send + Sync], Box<[Datum<T>]>, all(false), |data| Shards(data));
data_param!(ShardsMut<'_, T>, ShardsMut<'a, T>, [Send], Box<[Datum<T>]>, all(true), |data| ShardsMut(data));

impl<W> Sealed for NodeCx<'_, W> {}

impl<W: 'static> Param<W> for NodeCx<'_, W> {
    type Item<'a> = NodeCx<'a, W>;
    type Handle = ();

    fn bind(_: &mut Binder<'_>) -> Result<(), Misfit> {
        Ok(())
    }

    #[inline]
    unsafe fn fetch<'a>((): &'a (), cx: NodeCx<'a, W>) -> NodeCx<'a, W> {
        cx
    }
}

/// What a node does: a `Send` closure or function whose parameters are each a [`Param`].
///
/// `M` only tells the implementations apart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a pipeline's node",
    note = "give each parameter a type: `&T` (`T` must be `Sync`), `&mut T`, `Shards<T>`, `ShardsMut<T>` or `NodeCx<{W}>`",
    note = "return `()`, `NodeStep`, or a `Result` of either with `cuetree::Error`"
)]
pub trait Work<W: 'static, M>: Send + 'static {
    #[doc(hidden)]
    type Params: Param<W>;

    #[doc(hidden)]
    fn call(&mut self, params: <Self::Params as Param<W>>::Item<'_>) -> NodeStep;
}

impl<W: 'static, S: System<W>> Work<W, ()> for S
where
    S::Data<'static>: for<'a> Param<W, Item<'a> = S::Data<'a>>,
{
    type Params = S::Data<'static>;

    #[inline]
    fn call(&mut self, params: <Self::Params as Param<W>>::Item<'_>) -> NodeStep {
        self.run(params)
    }
}

macro_rules! tuples {
    () => {
        tuples!(@one);
    };
    ($first:ident $($rest:ident)*) => {
        tuples!(@one $first $($rest)*);
        tuples!($($rest)*);
    };
    (@one $($P:ident)*) => {
        impl<$($P),*> Sealed for ($($P,)*) {}

        #[allow(non_snake_case, unused_variables, clippy::unused_unit)]
        impl<W: 'static, $($P: Param<W>),*> Param<W> for ($($P,)*) {
            type Item<'a> = ($($P::Item<'a>,)*);
            type Handle = ($($P::Handle,)*);

            fn bind(binder: &mut Binder<'_>) -> Result<Self::Handle, Misfit> {
                Ok(($($P::bind(binder)?,)*))
            }

            #[inline]
            unsafe fn fetch<'a>(($($P,)*): &'a Self::Handle, cx: NodeCx<'a, W>) -> Self::Item<'a> {
                // SAFETY: the caller's promise covers each part, and the binder refuses parts that conflict.
                ($(unsafe { $P::fetch($P, cx) },)*)
            }
        }

        // The first `FnMut` lets the compiler infer the parameters. The second holds for every lifetime.
        // Asking them of `&mut Closure` admits an `impl Fn` as well as a closure.
        #[allow(non_snake_case, clippy::too_many_arguments)]
        impl<W: 'static, Closure, Out: IntoNodeStep, $($P: Param<W>),*> Work<W, fn($($P),*) -> Out> for Closure
        where
            Closure: Send + 'static,
            for<'c> &'c mut Closure: FnMut($($P),*) -> Out,
            for<'c, 'a> &'c mut Closure: FnMut($($P::Item<'a>),*) -> Out,
        {
            type Params = ($($P,)*);

            #[inline]
            fn call(&mut self, ($($P,)*): <Self::Params as Param<W>>::Item<'_>) -> NodeStep {
                fn call<Out, $($P),*>(mut closure: impl FnMut($($P),*) -> Out, $($P: $P),*) -> Out {
                    closure($($P),*)
                }
                call::<Out, $($P::Item<'_>),*>(self, $($P),*).into_node_step()
            }
        }
    };
}
tuples!(A B C D E F G H I J K L);

/// A node's work, together with the handles to its data.
pub(crate) trait Body<W>: Send {
    /// # Safety
    ///
    /// As for [`Param::fetch`], for the length of the call.
    unsafe fn run(&mut self, cx: NodeCx<'_, W>) -> Option<Box<Setback>>;
}

struct Bound<W: 'static, M, F: Work<W, M>> {
    work: F,
    handles: <F::Params as Param<W>>::Handle,
}

impl<W, M, F: Work<W, M>> Body<W> for Bound<W, M, F> {
    unsafe fn run(&mut self, cx: NodeCx<'_, W>) -> Option<Box<Setback>> {
        // SAFETY: the caller's promise.
        Setback::of(self.work.call(unsafe { F::Params::fetch(&self.handles, cx) }))
    }
}

pub(crate) fn bind<W: 'static, M: 'static, F: Work<W, M>>(
    work: F,
    binder: &mut Binder<'_>,
) -> Result<Box<dyn Body<W>>, Misfit> {
    Ok(Box::new(Bound::<W, M, F> { work, handles: F::Params::bind(binder)? }))
}

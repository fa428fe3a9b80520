//! Nodes that are types, and that say for themselves where they belong.

use std::any::{TypeId, type_name};
use std::marker::PhantomData;

use super::cx::NodeStep;

/// A node that declares its name, its data and its dependencies next to its own definition.
///
/// The order of systems is derived from what they declare, and ties go by [`NAME`](Self::NAME), so
/// the order in which they are added never shows.
///
/// ```
/// use cuetree::pipeline::{NodeStep, Order, System};
/// use cuetree::prelude::*;
///
/// struct Speed(f32);
/// struct Height(f32);
///
/// struct Gravity;
/// impl System for Gravity {
///     const NAME: &str = "gravity";
///     type Data<'a> = &'a mut Speed;
///
///     fn run(&mut self, speed: &mut Speed) -> NodeStep {
///         speed.0 -= 10.0;
///         NodeStep::Done
///     }
/// }
///
/// struct Fall;
/// impl System for Fall {
///     const NAME: &str = "fall";
///     type Data<'a> = (&'a mut Height, &'a Speed);
///
///     fn order(order: &mut Order) {
///         order.after::<Gravity>();
///     }
///
///     fn run(&mut self, (height, speed): Self::Data<'_>) -> NodeStep {
///         height.0 += speed.0;
///         NodeStep::Done
///     }
/// }
///
/// let mut builder = Pipeline::builder();
/// builder.insert(Speed(0.0)).insert(Height(100.0));
/// builder.add_system(Fall);
/// builder.add_system(Gravity);
/// assert_eq!(builder.build()?.plan().order(), ["gravity", "fall"]);
/// # Ok::<(), cuetree::pipeline::BuildError>(())
/// ```
pub trait System<W = ()>: Send + 'static {
    /// Unique in its pipeline. Other nodes can use it in `after` and `before`.
    const NAME: &'static str;

    /// What [`run`](Self::run) takes: any [`Param`](super::Param).
    type Data<'a>;

    /// Names the systems that this one runs after and before. Each must be in the pipeline.
    fn order(order: &mut Order<W>) {
        let _ = order;
    }

    /// Does one frame's work.
    fn run(&mut self, data: Self::Data<'_>) -> NodeStep;
}

/// Which system a type is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Identity {
    pub(super) id: TypeId,
    pub(super) name: &'static str,
    pub(super) type_name: &'static str,
}

impl Identity {
    pub(super) fn of<W, S: System<W>>() -> Self {
        Self { id: TypeId::of::<S>(), name: S::NAME, type_name: type_name::<S>() }
    }
}

/// The dependencies of a [`System`], by type.
#[derive(Debug)]
pub struct Order<W = ()> {
    pub(super) after: Vec<Identity>,
    pub(super) before: Vec<Identity>,
    world: PhantomData<fn(&W)>,
}

impl<W> Order<W> {
    pub(super) fn of<S: System<W>>() -> Self {
        let mut order = Self { after: Vec::new(), before: Vec::new(), world: PhantomData };
        S::order(&mut order);
        order
    }

    /// This system waits for `S`.
    pub fn after<S: System<W>>(&mut self) -> &mut Self {
        self.after.push(Identity::of::<W, S>());
        self
    }

    /// `S` waits for this system.
    pub fn before<S: System<W>>(&mut self) -> &mut Self {
        self.before.push(Identity::of::<W, S>());
        self
    }
}

//! What a node can see and ask for, and what it answers.

use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use super::journal::Journal;
use super::raw::Shape;
use crate::error::{BoxError, Error};
use crate::id::Name;
use crate::resource::{ResourceHandle, ResourceState};

/// What all the nodes of one frame share.
pub(super) struct Frame<'a, W> {
    pub(super) world: &'a W,
    pub(super) dt: Duration,
    pub(super) journal: &'a Journal,
    pub(super) shape: &'a Shape,
}

/// A node's link to its frame. Take it as a parameter, by value, in any position.
///
/// ```
/// use cuetree::pipeline::{NodeCx, NodeStep};
/// use cuetree::prelude::*;
///
/// let (mesh, resolver) = ResourceHandle::pending("mesh");
/// let mut builder = Pipeline::builder();
/// builder.add("draw", move |cx: NodeCx| match mesh.get() {
///     Some(&triangles) => {
///         cx.post::<u32>(triangles);
///         NodeStep::Done
///     }
///     None => cx.suspend_on(&mesh),
/// });
/// let mut pipeline = builder.build()?;
///
/// pipeline.run(&(), Duration::ZERO)?;
/// assert!(pipeline.suspended().eq([("draw", "mesh")]));
/// resolver.resolve(12);
/// pipeline.run(&(), Duration::ZERO)?;
/// assert!(pipeline.take_posted::<u32>().eq([12]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct NodeCx<'a, W = ()> {
    frame: &'a Frame<'a, W>,
    node: usize,
    /// Posts from a second thread would have no fixed order.
    on_one_thread: PhantomData<*const ()>,
}

impl<'a, W> NodeCx<'a, W> {
    #[inline]
    pub(super) fn new(frame: &'a Frame<'a, W>, node: usize) -> Self {
        Self { frame, node, on_one_thread: PhantomData }
    }

    /// The world that was lent to this frame.
    #[inline]
    pub fn world(&self) -> &'a W {
        self.frame.world
    }

    /// The time that this frame covers.
    #[inline]
    pub fn dt(&self) -> Duration {
        self.frame.dt
    }

    /// Which shard this node works on. 0 if it is not sharded.
    #[inline]
    pub fn shard(&self) -> usize {
        self.frame.shape.shards[self.node].0 as usize
    }

    /// How many shards this node's stage has. 1 if it is not sharded.
    #[inline]
    pub fn shards(&self) -> usize {
        self.frame.shape.shards[self.node].1 as usize
    }

    /// Posts a message. After the frame, messages go out by node in plan order, and then as posted.
    pub fn post<E: Clone + Send + 'static>(&self, event: E) {
        self.frame.journal.post(self.node, event);
    }

    /// Sits out, with all that is declared to come after this node, until the first frame that
    /// starts after the resource has settled. A failed resource fails the node.
    ///
    /// This frame is sat out even if the resource is ready by now, since the node has not done its work.
    pub fn suspend_on<T: Send + Sync + 'static>(&self, handle: &ResourceHandle<T>) -> NodeStep {
        if let Some(error) = handle.error() {
            return NodeStep::Failed(error.clone());
        }
        let (resource, handle) = (Name::new(handle.name()), handle.clone());
        NodeStep::Suspended(NodeWait { resource, state: Box::new(move || handle.state()) })
    }

    /// Fails with a std error, a message, or an [`Error`].
    pub fn fail(&self, error: impl Into<BoxError>) -> NodeStep {
        NodeStep::Failed(Error::new(error))
    }
}

impl<W> Clone for NodeCx<'_, W> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<W> Copy for NodeCx<'_, W> {}

impl<W> fmt::Debug for NodeCx<'_, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NodeCx").field("shard", &self.shard()).field("dt", &self.dt()).finish_non_exhaustive()
    }
}

/// How a node's turn in a frame ended.
#[derive(Debug)]
#[must_use = "a step has no effect unless the node returns it"]
pub enum NodeStep {
    /// Its work for this frame is done.
    Done,
    /// It failed. [`NodeCx::fail`] makes this from any error.
    Failed(Error),
    /// It sits out. [`NodeCx::suspend_on`] makes this.
    Suspended(NodeWait),
}

/// The resource that a suspended node waits for.
pub struct NodeWait {
    pub(super) resource: Name,
    state: Box<dyn Fn() -> ResourceState + Send + Sync>,
}

impl NodeWait {
    pub(super) fn is_pending(&self) -> bool {
        (self.state)() == ResourceState::Pending
    }
}

impl fmt::Debug for NodeWait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NodeWait").field(&self.resource).finish()
    }
}

/// What a node's closure may return: `()`, [`NodeStep`], or a `Result` of either with [`Error`].
#[diagnostic::on_unimplemented(
    message = "a node returns `()`, `NodeStep`, or a `Result` of either with `cuetree::Error`, not `{Self}`"
)]
pub trait IntoNodeStep {
    /// The step that this stands for.
    fn into_node_step(self) -> NodeStep;
}

impl IntoNodeStep for () {
    #[inline]
    fn into_node_step(self) -> NodeStep {
        NodeStep::Done
    }
}

impl IntoNodeStep for NodeStep {
    #[inline]
    fn into_node_step(self) -> NodeStep {
        self
    }
}

impl<T: IntoNodeStep> IntoNodeStep for Result<T, Error> {
    #[inline]
    fn into_node_step(self) -> NodeStep {
        self.map_or_else(NodeStep::Failed, T::into_node_step)
    }
}

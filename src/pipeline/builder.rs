//! Declaring a pipeline's data and nodes.

use std::any::type_name;
use std::fmt;

use super::layout::{Layout, lay_out};
use super::raw::{Binder, Body, Data, Misfit, Work, bind};
use super::system::{Identity, Order, System};
use super::{BuildError, Pipeline, Pool};

/// Makes a stage's node, or one of its shards.
pub(super) type Make<W> = Box<dyn FnMut(&mut Binder<'_>) -> Result<Box<dyn Body<W>>, Misfit> + Send>;

/// A node as it was declared, before it is split into shards.
pub(super) struct Stage<W> {
    pub(super) name: String,
    pub(super) after: Vec<String>,
    pub(super) before: Vec<String>,
    pub(super) system: Option<(Identity, Order<W>)>,
    pub(super) is_sharded: bool,
    pub(super) shards: Option<usize>,
    pub(super) make: Make<W>,
}

/// The data and the nodes of a [`Pipeline`]. They can be given in any order.
pub struct Builder<W = ()> {
    data: Data,
    stages: Vec<Stage<W>>,
    /// The first mistake in an `insert`, which `build` reports.
    mistake: Option<BuildError>,
}

/// The node that was just added to a [`Builder`]. `SHARDED` says whether it is split into shards.
pub struct NewNode<'a, W, const SHARDED: bool = false>(&'a mut Stage<W>);

impl<W, const SHARDED: bool> NewNode<'_, W, SHARDED> {
    /// Makes the node wait for these others.
    ///
    /// Between two nodes with the same number of shards, each shard waits only for its own number,
    /// and for those that it conflicts with. In every other case, all shards wait for all.
    pub fn after(self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.0.after.extend(names.into_iter().map(|name| name.as_ref().to_owned()));
        self
    }

    /// Makes these others wait for the node, as if each had said [`after`](Self::after).
    pub fn before(self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.0.before.extend(names.into_iter().map(|name| name.as_ref().to_owned()));
        self
    }
}

impl<W> NewNode<'_, W, true> {
    /// Sets the number of shards of a node that takes no sharded data, as one over a lent world.
    pub fn shards(self, count: usize) -> Self {
        self.0.shards = Some(count);
        self
    }
}

impl<W: Sync + 'static> Builder<W> {
    pub(super) fn new() -> Self {
        Self { data: Data::default(), stages: Vec::new(), mistake: None }
    }

    /// Gives the pipeline a value, which nodes take as `&T` or `&mut T`. It holds one of each type.
    pub fn insert<T: Send + 'static>(&mut self, value: T) -> &mut Self {
        self.store(vec![value], false)
    }

    /// Gives the pipeline one `T` for each shard. [`ByKey`](super::ByKey) and
    /// [`ByRange`](super::ByRange) split a collection.
    pub fn insert_shards<T: Send + 'static>(&mut self, shards: impl IntoIterator<Item = T>) -> &mut Self {
        self.store(shards.into_iter().collect(), true)
    }

    fn store<T: Send + 'static>(&mut self, values: Vec<T>, is_sharded: bool) -> &mut Self {
        let data = type_name::<T>();
        if values.is_empty() {
            self.mistake.get_or_insert(BuildError::EmptyShards { data });
        } else if !self.data.insert(values, is_sharded) {
            self.mistake.get_or_insert(BuildError::DuplicateData { data });
        }
        self
    }

    /// Adds a node. Its parameters say what it reads and writes: see [`Param`](super::Param).
    pub fn add<M: 'static>(&mut self, name: impl AsRef<str>, work: impl Work<W, M>) -> NewNode<'_, W> {
        let mut work = Some(work);
        self.push(name.as_ref(), move || work.take().expect("a node that is not sharded is made once"))
    }

    /// Adds one node for each shard, named `name[0]` and so on, each with its own clone of `work`.
    ///
    /// For sharded data, `&T` and `&mut T` are the node's own shard. Shards that write data which is
    /// not sharded take turns, in shard order.
    pub fn add_sharded<M: 'static>(
        &mut self,
        name: impl AsRef<str>,
        work: impl Work<W, M> + Clone,
    ) -> NewNode<'_, W, true> {
        self.push(name.as_ref(), move || work.clone())
    }

    /// Adds a [`System`], under its own name and in the order that it declares.
    pub fn add_system<S: System<W> + Work<W, ()>>(&mut self, system: S) -> NewNode<'_, W> {
        self.add(S::NAME, system).of_system::<S>()
    }

    /// Adds a [`System`] as [`add_sharded`](Self::add_sharded) adds a closure.
    pub fn add_sharded_system<S: System<W> + Work<W, ()> + Clone>(&mut self, system: S) -> NewNode<'_, W, true> {
        self.add_sharded(S::NAME, system).of_system::<S>()
    }

    fn push<M: 'static, F: Work<W, M>, const SHARDED: bool>(
        &mut self,
        name: &str,
        mut work: impl FnMut() -> F + Send + 'static,
    ) -> NewNode<'_, W, SHARDED> {
        NewNode(self.stages.push_mut(Stage {
            name: name.to_owned(),
            after: Vec::new(),
            before: Vec::new(),
            system: None,
            is_sharded: SHARDED,
            shards: None,
            make: Box::new(move |binder| bind(work(), binder)),
        }))
    }

    /// Plans the pipeline, and gives it a pool of its own with one thread for each core.
    ///
    /// # Errors
    ///
    /// If the nodes have no order, or a node cannot be given its data.
    pub fn build(self) -> Result<Pipeline<W>, BuildError> {
        Ok(Pipeline::new(self.lay_out()?, Pool::default()))
    }

    /// Plans the pipeline, to run on `pool`.
    ///
    /// # Errors
    ///
    /// As for [`build`](Self::build).
    pub fn build_on(self, pool: &Pool) -> Result<Pipeline<W>, BuildError> {
        Ok(Pipeline::new(self.lay_out()?, pool.clone()))
    }

    fn lay_out(self) -> Result<Layout<W>, BuildError> {
        self.mistake.map_or_else(|| lay_out(self.stages, self.data), Err)
    }
}

impl<W, const SHARDED: bool> NewNode<'_, W, SHARDED> {
    fn of_system<S: System<W>>(self) -> Self {
        self.0.system = Some((Identity::of::<W, S>(), Order::of::<S>()));
        self
    }
}

impl<W> fmt::Debug for Builder<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("nodes", &self.stages.len()).finish_non_exhaustive()
    }
}

impl<W, const SHARDED: bool> fmt::Debug for NewNode<'_, W, SHARDED> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NewNode").field(&self.0.name).finish()
    }
}

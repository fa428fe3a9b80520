//! Data races that must not compile. Each has a twin that differs only in the mistake, and does.

/// A node cannot write what it only declared to read.
///
/// ```compile_fail,E0594
/// # use cuetree::prelude::*;
/// let mut builder = Pipeline::<()>::builder();
/// builder.add("a", |count: &u32| *count += 1);
/// ```
/// ```
/// # use cuetree::prelude::*;
/// let mut builder = Pipeline::<()>::builder();
/// builder.add("a", |count: &mut u32| *count += 1);
/// ```
struct WriteThroughRead;

/// Two readers cannot share data that is not `Sync`.
///
/// ```compile_fail,E0277
/// # use cuetree::prelude::*;
/// let mut builder = Pipeline::<()>::builder();
/// builder.add("a", |count: &std::cell::Cell<u32>| count.set(1));
/// ```
/// ```
/// # use cuetree::prelude::*;
/// let mut builder = Pipeline::<()>::builder();
/// builder.add("a", |count: &mut std::cell::Cell<u32>| count.set(1));
/// ```
struct SharedCell;

/// Data that is not `Send` cannot be inserted.
///
/// ```compile_fail,E0277
/// # use cuetree::prelude::*;
/// let mut builder = Pipeline::<()>::builder();
/// builder.insert(std::rc::Rc::new(0));
/// ```
/// ```
/// # use cuetree::prelude::*;
/// let mut builder = Pipeline::<()>::builder();
/// builder.insert(std::sync::Arc::new(0));
/// ```
struct LocalData;

/// A node cannot capture what is not `Send`.
///
/// ```compile_fail,E0277
/// # use cuetree::prelude::*;
/// let mut builder = Pipeline::<()>::builder();
/// let shared = std::rc::Rc::new(0);
/// builder.add("a", move || drop(shared.clone()));
/// ```
/// ```
/// # use cuetree::prelude::*;
/// let mut builder = Pipeline::<()>::builder();
/// let shared = std::sync::Arc::new(0);
/// builder.add("a", move || drop(shared.clone()));
/// ```
struct LocalCapture;

/// A node cannot borrow a local variable.
///
/// ```compile_fail,E0373
/// # use cuetree::prelude::*;
/// let mut builder = Pipeline::<()>::builder();
/// let mut count = 0;
/// builder.add("a", || count += 1);
/// ```
/// ```
/// # use cuetree::prelude::*;
/// let mut builder = Pipeline::<()>::builder();
/// let mut count = 0;
/// builder.add("a", move || count += 1);
/// ```
struct BorrowedCapture;

/// A world that is not `Sync` cannot be lent.
///
/// ```compile_fail,E0599
/// # use cuetree::prelude::*;
/// Pipeline::<std::cell::Cell<u32>>::builder();
/// ```
/// ```
/// # use cuetree::prelude::*;
/// Pipeline::<std::sync::Mutex<u32>>::builder();
/// ```
struct LocalWorld;

/// A node cannot keep a reference beyond its turn.
///
/// ```compile_fail,E0521
/// # use cuetree::prelude::*;
/// let mut builder = Pipeline::<()>::builder();
/// let mut kept = Vec::new();
/// builder.add("a", move |count: &u32| kept.push(count));
/// ```
/// ```
/// # use cuetree::prelude::*;
/// let mut builder = Pipeline::<()>::builder();
/// let mut kept = Vec::new();
/// builder.add("a", move |count: &u32| kept.push(*count));
/// ```
struct KeptReference;

/// Nor can it ask for a longer one.
///
/// ```compile_fail
/// # use cuetree::prelude::*;
/// let mut builder = Pipeline::<()>::builder();
/// builder.add("a", |count: &'static mut u32| *count += 1);
/// ```
/// ```
/// # use cuetree::prelude::*;
/// let mut builder = Pipeline::<()>::builder();
/// builder.add("a", |count: &mut u32| *count += 1);
/// ```
struct StaticParameter;

/// Nor can a system.
///
/// ```compile_fail
/// # use cuetree::pipeline::NodeStep;
/// # use cuetree::prelude::*;
/// let mut builder = Pipeline::<()>::builder();
/// struct Keep;
/// impl cuetree::pipeline::System for Keep {
///     const NAME: &str = "keep";
///     type Data<'a> = &'static mut u32;
///     fn run(&mut self, _: Self::Data<'_>) -> NodeStep { NodeStep::Done }
/// }
/// builder.add_system(Keep);
/// ```
/// ```
/// # use cuetree::pipeline::NodeStep;
/// # use cuetree::prelude::*;
/// let mut builder = Pipeline::<()>::builder();
/// struct Keep;
/// impl cuetree::pipeline::System for Keep {
///     const NAME: &str = "keep";
///     type Data<'a> = &'a mut u32;
///     fn run(&mut self, _: Self::Data<'_>) -> NodeStep { NodeStep::Done }
/// }
/// builder.add_system(Keep);
/// ```
struct StaticSystemData;

/// Data cannot be borrowed while a frame runs.
///
/// ```compile_fail,E0502
/// # use cuetree::prelude::*;
/// let mut pipeline = Pipeline::builder().build().unwrap();
/// let count = pipeline.get::<u32>();
/// pipeline.run(&(), Duration::ZERO).unwrap();
/// assert!(count.is_none());
/// ```
/// ```
/// # use cuetree::prelude::*;
/// let mut pipeline = Pipeline::builder().build().unwrap();
/// let count = pipeline.get::<u32>().copied();
/// pipeline.run(&(), Duration::ZERO).unwrap();
/// assert!(count.is_none());
/// ```
struct BorrowAcrossFrame;

/// One shard cannot be borrowed twice.
///
/// ```compile_fail,E0499
/// # use cuetree::prelude::*;
/// let mut builder = Pipeline::<()>::builder();
/// builder.add("a", |mut all: cuetree::pipeline::ShardsMut<u32>| {
///     std::mem::swap(all.get_mut(0).unwrap(), all.get_mut(0).unwrap());
/// });
/// ```
/// ```
/// # use cuetree::prelude::*;
/// let mut builder = Pipeline::<()>::builder();
/// builder.add("a", |mut all: cuetree::pipeline::ShardsMut<u32>| {
///     all[0] = all[1];
/// });
/// ```
struct TwoShardBorrows;

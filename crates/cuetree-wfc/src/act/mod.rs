//! The solver as an act.

mod delivery;
mod worker;

use std::fmt;

use cuetree::{Act, Cx, Persist, Persisted, Progress, ResourceHandle, Step, Walk};
pub use delivery::Cancelled;
use delivery::Delivery;

use crate::{Direction, Map, Problem, Solver};

/// An act that solves `problem`, and the resource, called `name`, through which it delivers the map.
///
/// Put the act [in a bucket](cuetree::ActExt::in_bucket), whose budget it keeps to, set-up included. Or
/// run it [on a worker](Generate::on_worker). Outside a bucket, and in a skip, it searches to the end in
/// one call. The map is always that of [`Problem::solve`] for the same seed.
///
/// - **Finish.** In the tick after the search ends, it frees its memory, resolves the resource and is done.
/// - **Failure.** The act and the resource both fail with the [`SolveError`](crate::SolveError).
/// - **Cancel.** It frees its memory, and the resource fails with [`Cancelled`]. So it does if every copy is
///   dropped before it ends.
/// - **Copies** share the resource, and the first to end settles it. For a new map in each round of a
///   loop, call this inside [`with`](cuetree::with).
///
/// ```
/// use cuetree::prelude::*;
/// use cuetree_wfc::{Grid, Problem, Square, Symmetry, Tile, TileSet, Wrap, generate};
///
/// let bends = TileSet::<Square>::from_sides([(Tile::new("bend").symmetry(Symmetry::L), [1, 1, 0, 0])])?;
/// let problem = Problem::new(&Grid::square(64, 64, Wrap::NONE)?, &bends)?;
///
/// let (act, level) = generate("level", &problem, 7);
/// let mut scheduler = Scheduler::new();
/// let task = scheduler.spawn(act.in_bucket(&Bucket::time("loading", Duration::from_millis(2))));
/// while let Some(progress) = scheduler.progress(task) {
///     println!("{:.0}%", progress * 100.0);
///     scheduler.tick(&mut (), Duration::from_millis(16))?;
/// }
/// assert_eq!(level.get().unwrap().tiles(), problem.solve(7)?.tiles());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn generate<D: Direction>(
    name: impl AsRef<str>,
    problem: &Problem<D>,
    seed: u64,
) -> (Generate<D>, ResourceHandle<Map<D>>) {
    let (level, delivery) = Delivery::new(name.as_ref());
    let job = Job { problem: problem.clone(), seed, delivery };
    (Generate { job, solver: None, progress: 0.0, watcher: Unwatched }, level)
}

#[derive(Clone)]
struct Job<D> {
    problem: Problem<D>,
    seed: u64,
    delivery: Delivery<Map<D>>,
}

/// The act that [`generate`] gives. `V` is what [watches](Self::watch) it.
#[derive(Clone)]
#[must_use = "an act does nothing until it is spawned"]
pub struct Generate<D, V = Unwatched> {
    job: Job<D>,
    /// Made at the first turn, so that an act that is still waiting holds no tables.
    solver: Option<Box<Solver<D>>>,
    progress: f64,
    watcher: V,
}

/// Nothing [watches](Generate::watch) a plain [`Generate`].
#[derive(Clone, Copy, Debug)]
pub struct Unwatched;

pub trait Watcher<W, D>: Clone + 'static {
    fn look(&mut self, world: &mut W, solver: &Solver<D>);
}

impl<W, D> Watcher<W, D> for Unwatched {
    fn look(&mut self, _: &mut W, _: &Solver<D>) {}
}

impl<W, D, F: FnMut(&mut W, &Solver<D>) + Clone + 'static> Watcher<W, D> for F {
    fn look(&mut self, world: &mut W, solver: &Solver<D>) {
        self(world, solver);
    }
}

impl<D: Direction> Generate<D> {
    /// Shows `watcher` the solver at the start of each turn, for drawing the map as it grows. The time
    /// that it takes comes out of that turn. The last turn shows the finished map.
    pub fn watch<W, F: FnMut(&mut W, &Solver<D>) + Clone + 'static>(self, watcher: F) -> Generate<D, F> {
        Generate { job: self.job, solver: self.solver, progress: self.progress, watcher }
    }

    /// Solves on one of the scheduler's loader threads instead, as a [`load`](cuetree::load). Progress,
    /// failure and cancelling work as before; a cancelled worker stops within 128 steps. A skip
    /// waits for the worker, as for any load.
    pub fn on_worker<W: 'static>(self) -> impl Act<W> {
        worker::on_worker(self.job)
    }
}

impl<W, D: Direction, V: Watcher<W, D>> Act<W> for Generate<D, V> {
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        if let Some(step) = cx.wait_for_turn() {
            return step;
        }
        let Job { problem, seed, delivery } = &self.job;
        let solver = self.solver.get_or_insert_with(|| Box::new(Solver::new(problem, *seed)));
        self.watcher.look(world, solver);

        // Freeing a large solver cannot be sliced, so it has a turn to itself.
        if let Some(result) = solver.advance(0).transpose() {
            self.solver = None;
            let step = result.as_ref().map_or_else(|error| cx.fail(error.clone()), |_| Step::Done);
            delivery.settle(result);
            return step;
        }
        let piece = solver.steps_per_piece();
        while !cx.is_slice_spent() && matches!(solver.advance(piece), Ok(None)) {}
        self.progress = solver.progress();
        Step::Continue
    }

    fn cancel(&mut self, _: &mut W, _: &mut Cx<'_, W>) {
        self.solver = None;
        self.job.delivery.settle(Err(Cancelled));
    }

    fn walk(&self, _: &mut Walk<'_, W>) -> Progress {
        Progress::of(self.progress, 1.0)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        // One seed gives one map, so beginning again loses only time.
        place.starts_over();
        place.step("generate")
    }
}

impl<D: Direction, V> fmt::Debug for Generate<D, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Generate")
            .field("name", &self.job.delivery.name())
            .field("seed", &self.job.seed)
            .field("progress", &self.progress)
            .finish_non_exhaustive()
    }
}

//! The solver on a loader thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use cuetree::{Act, BoxError, Cx, Fault, Loading, Persist, Persisted, Progress, Step, Walk, load, with};

use super::{Cancelled, Delivery, Job};
use crate::{Direction, Map, Solver};

/// The bits of the worker's progress. They publish nothing else, so every access is `Relaxed`.
#[derive(Clone, Default)]
struct Gauge(Arc<AtomicU64>);

impl Gauge {
    fn raise(&self, progress: f64) {
        // Floats that are not negative are ordered as their bits are.
        self.0.fetch_max(progress.to_bits(), Ordering::Relaxed);
    }

    fn read(&self) -> f64 {
        f64::from_bits(self.0.load(Ordering::Relaxed))
    }
}

#[derive(Clone)]
struct OnWorker<A, T> {
    load: A,
    gauge: Gauge,
    delivery: Delivery<T>,
}

/// Each copy of the act makes a gauge of its own when it is reached.
pub(super) fn on_worker<W: 'static, D: Direction>(job: Job<D>) -> impl Act<W> {
    with(|_: &mut W| (), move |()| start(job))
}

fn start<W: 'static, D: Direction>(Job { problem, seed, delivery }: Job<D>) -> impl Act<W> {
    let gauge = Gauge::default();
    let (workers_gauge, on_success) = (gauge.clone(), delivery.clone());
    let solve = move |loading: &Loading| -> Result<Map<D>, BoxError> {
        let mut solver = Solver::new(&problem, seed);
        let piece = solver.steps_per_piece();
        while loading.is_wanted() {
            if let Some(map) = solver.advance(piece)? {
                return Ok(map);
            }
            workers_gauge.raise(solver.progress());
        }
        Err(Cancelled.into())
    };
    let load = load(delivery.name(), solve).store(move |_: &mut W, map| on_success.settle(Ok::<_, BoxError>(map)));
    OnWorker { load, gauge, delivery }
}

impl<W, A: Act<W>, T: Clone + 'static> Act<W> for OnWorker<A, T> {
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        let step = self.load.run(world, cx);
        if let Step::Failed(error) = &step {
            // The load's error names the resource already, and so would the resolver.
            let cause = match error.downcast_ref() {
                Some(Fault::Resource { cause, .. }) => cause,
                _ => error,
            };
            self.delivery.settle(Err(cause.clone()));
        }
        step
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.load.cancel(world, cx);
        self.delivery.settle(Err(Cancelled));
    }

    fn walk(&self, _: &mut Walk<'_, W>) -> Progress {
        Progress::of(self.gauge.read(), 1.0)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        self.load.persist(place)
    }
}

//! Building each task again, and putting it back where it stood.
//!
//! All of it happens in a spare runtime, which is copied over the scheduler's only if nothing failed.

use std::rc::Rc;

use super::file::{SavedTask, State};
use super::recipe::Keyed;
use super::{Catalog, LoadError, Misplaced, Save};
use crate::Scheduler;
use crate::act::persist::{Mode, Problem, Restart, Resumption, Token};
use crate::act::{Act, Persist, Pools};
use crate::id::{Name, TaskId};
use crate::runtime::Runtime;
use crate::runtime::records::{Arrivals, Codecs, Trouble};
use crate::store::StrandId;

/// How a tree is to be loaded.
#[derive(Clone)]
pub(super) enum Fit {
    /// At its place, but for these parts.
    Resumed(Vec<Restart>),
    /// Not at all: it starts from this checkpoint, or else from its beginning.
    Afresh(Problem, Option<Name>),
}

impl Fit {
    pub(super) fn misplaced(&self, task: TaskId, key: Option<&Name>) -> Vec<Misplaced> {
        let at = |problem: &Problem, from| Misplaced { task, key: key.cloned(), problem: problem.clone(), from };
        match self {
            Self::Resumed(restarts) => {
                restarts.iter().map(|restart| at(&restart.problem, Some(restart.from.clone()))).collect()
            }
            Self::Afresh(problem, from) => vec![at(problem, from.clone().map(Resumption::Checkpoint))],
        }
    }
}

/// Loads `act` with the restarts that are known, and gives those and any more that it needs.
pub(super) fn load_steps<'a, W>(
    act: &mut impl Act<W>,
    (task, root): (TaskId, StrandId),
    steps: &'a [Token],
    restarts: Vec<Restart>,
    place: &mut Persist<'a>,
) -> Result<Fit, Trouble> {
    place.begin(Mode::Load, task, steps);
    place.restarts = restarts;
    let result = place.on_strand(root, &mut |place| act.persist(place));
    match place.conclude(result) {
        Ok(()) => Ok(Fit::Resumed(std::mem::take(&mut place.restarts))),
        Err(problem) if matches!(problem.trouble, Trouble::Lost(_)) => {
            Ok(Fit::Afresh(problem, place.last_checkpoint(&mut |place| act.persist(place))))
        }
        Err(problem) => Err(problem.trouble),
    }
}

/// Moves a fresh tree to a checkpoint, and gives the root strand on which it is to be called in the next tick.
fn restart_at<W>(act: &mut impl Act<W>, checkpoint: &str, position: usize, rt: &mut Runtime) -> StrandId {
    Persist::new(Mode::Seek, rt, &Codecs::default()).seek(checkpoint, &mut |place| act.persist(place));
    let root = rt.open_root(position);
    rt.strands.wake(root);
    root
}

struct Attempt<W> {
    rt: Runtime,
    pools: Pools<W>,
    arrivals: Arrivals,
    fits: Vec<Fit>,
}

/// Save files.
impl<W: 'static> Scheduler<W> {
    /// Makes this scheduler what the saved one was, but for its transient tasks. No effect is repeated.
    ///
    /// The tasks that there are now are dropped with no cleanup, as their world is about to be replaced.
    /// Remotes, readers and senders go on working.
    ///
    /// # Errors
    ///
    /// See [`LoadError`]. Nothing has changed then.
    pub fn load(&mut self, save: &Save, catalog: &Catalog<W>) -> Result<(), LoadError> {
        let state = save.state()?;
        let attempt = self.attempt(state, catalog, Vec::new())?;
        let misplaced = misplaced(&attempt.fits, state);
        if !misplaced.is_empty() {
            return Err(LoadError::Misplaced(misplaced));
        }
        self.adopt(attempt, state);
        Ok(())
    }

    /// As [`load`](Self::load), but where a place cannot be found, its `seq` starts over from the last
    /// [`checkpoint`](crate::checkpoint) that it passed, or else the task from its beginning. What runs
    /// outside that `seq` goes on as saved. Gives those places.
    ///
    /// # Errors
    ///
    /// Any [`LoadError`] but `Misplaced`. Nothing has changed then.
    pub fn load_or_restart(&mut self, save: &Save, catalog: &Catalog<W>) -> Result<Vec<Misplaced>, LoadError> {
        let state = save.state()?;
        let mut attempt = self.attempt(state, catalog, Vec::new())?;
        let restarted = misplaced(&attempt.fits, state);
        if !restarted.is_empty() {
            attempt = self.attempt(state, catalog, attempt.fits)?;
            if misplaced(&attempt.fits, state).len() != restarted.len() {
                return Err(LoadError::Unfit("a recipe builds different trees from the same argument".into()));
            }
        }
        self.adopt(attempt, state);
        Ok(restarted)
    }

    /// It can be adopted if it finds no need for a restart that is not in `known`.
    fn attempt(&self, state: &State, catalog: &Catalog<W>, known: Vec<Fit>) -> Result<Attempt<W>, LoadError> {
        let (mut rt, mut pools) = (Runtime::new(Rc::default()), Pools::new());
        rt.load_common(&state.common, &catalog.codecs)?;
        rt.load_messages(&state.messages, &self.rt.bus, &catalog.codecs)?;
        let (mut place, mut known) = (Persist::new(Mode::Load, &mut rt, &catalog.codecs), known.into_iter());
        let mut fits = Vec::with_capacity(state.tasks.len());
        for saved in &state.tasks {
            let (mut act, fit) = (rebuild(saved, catalog)?, known.next().unwrap_or(Fit::Resumed(Vec::new())));
            let (position, root) = (place.rt.tasks.len(), StrandId::NONE);
            let (fit, root) = match fit {
                Fit::Resumed(restarts) if saved.task.started => {
                    let root = place.rt.open_root(position);
                    (load_steps(&mut act, (saved.task.id, root), &saved.steps, restarts, &mut place)?, root)
                }
                Fit::Resumed(_)
                    if let [Token::Text(from)] = &saved.steps[..]
                        && !place.seek(from, &mut |place| act.persist(place)) =>
                {
                    let why = format!("it was to begin at checkpoint `{from}`, which is gone");
                    (Fit::Afresh(Trouble::Lost(why).into(), None), root)
                }
                Fit::Afresh(_, Some(ref from)) => {
                    let root = restart_at(&mut act, from, position, place.rt);
                    (fit, root)
                }
                fit => (fit, root),
            };
            place.rt.load_task(&saved.task, pools.insert(act), root)?;
            fits.push(fit);
        }
        let arrivals = place.arrivals;
        arrivals.check_claims()?;
        Ok(Attempt { rt, pools, arrivals, fits })
    }

    fn adopt(&mut self, attempt: Attempt<W>, state: &State) {
        let trace = self.rt.break_recording("loaded");
        self.pools = attempt.pools;
        self.rt.copy_from(&attempt.rt);
        self.rt.resume_loaded(attempt.arrivals);
        self.later_skips = state.later_skips.iter().copied().collect();
        self.resume_trace(trace);
    }
}

fn misplaced(fits: &[Fit], state: &State) -> Vec<Misplaced> {
    fits.iter().zip(&state.tasks).flat_map(|(fit, saved)| fit.misplaced(saved.task.id, Some(&saved.key))).collect()
}

fn rebuild<W>(SavedTask { key, args, task, .. }: &SavedTask, catalog: &Catalog<W>) -> Result<Keyed<W>, LoadError> {
    let unfit = |why: String| LoadError::Unfit(format!("{} (`{key}`): {why}", task.id));
    let kind = catalog.kinds.get(key).ok_or_else(|| unfit("the catalog has no such recipe".into()))?;
    (kind.rebuild)(args).map_err(|why| unfit(format!("its argument cannot be read: {why}")))
}

/// Makes an act that has not started begin at a [`checkpoint`](crate::checkpoint). Gives `None` unless
/// its sequences are sure to pass exactly one of that name.
///
/// ```
/// use cuetree::prelude::*;
///
/// let say = |line| call(move |said: &mut Vec<&str>| said.push(line));
/// let scene = seq((say("Halt!"), checkpoint("gate"), say("Pass.")));
///
/// let (mut scheduler, mut said) = (Scheduler::new(), Vec::new());
/// scheduler.spawn(cuetree::save::from_checkpoint(scene, "gate").unwrap());
/// scheduler.tick(&mut said, Duration::ZERO)?;
/// assert_eq!(said, ["Pass."]);
/// # Ok::<(), TickError>(())
/// ```
pub fn from_checkpoint<W, A: Act<W>>(mut act: A, name: &str) -> Option<A> {
    let (mut rt, codecs) = (Runtime::new(Rc::default()), Codecs::default());
    let is_there = Persist::new(Mode::Seek, &mut rt, &codecs).seek(name, &mut |place| act.persist(place));
    is_there.then_some(act)
}

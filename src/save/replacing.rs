//! Moving a running task into an edited tree, as a hot reload does.
//!
//! The old tree is saved and the new one loaded, both in place. Between the two, the old one is cancelled
//! with all but its restarted parts counted as ended, so that only their cleanups run.

use std::rc::Rc;

use super::loading::{Fit, load_steps};
use super::saving::record_steps;
use super::{Catalog, LoadError, Misplaced};
use crate::Scheduler;
use crate::act::persist::{Handover, Mode, Restart, Resumption, Token};
use crate::act::{Act, Cx, Persist};
use crate::id::{Name, TaskId};
use crate::runtime::Runtime;
use crate::runtime::records::Arrivals;
use crate::store::StrandId;

/// Hot reload.
impl<W: 'static> Scheduler<W> {
    /// Lets a task go on in `act`, from the place that it has come to, as if it had been saved and loaded.
    /// It keeps its id, clock, groups and joiners, and needs no recipe.
    ///
    /// Where the place cannot be found, or a running step cannot be saved, the innermost `seq` around it
    /// that is able to starts over: from its running child if that has or holds a name, or else from a checkpoint.
    /// With no such `seq`, the whole task does: from its innermost running named step that is inside no `finally`
    /// and that `act` is sure to pass just once, or else from its beginning. What was running there is cancelled.
    /// Gives those places. What remotes have asked for is served first.
    ///
    /// ```
    /// use cuetree::prelude::*;
    /// use cuetree::save::Catalog;
    ///
    /// let say = |line| call(move |said: &mut Vec<&str>| said.push(line));
    /// let pause = || wait(Duration::from_secs(2)).named("pause");
    /// let (mut scheduler, mut said) = (Scheduler::new(), Vec::new());
    /// let scene = scheduler.spawn(seq((say("Halt!"), pause(), say("Go."))));
    /// scheduler.tick(&mut said, Duration::from_secs(1))?;
    ///
    /// let edited = seq((say("You there."), say("Halt!"), pause(), say("Pass.")));
    /// assert!(scheduler.replace(scene, edited, &Catalog::new(), &mut said)?.is_empty());
    /// scheduler.tick(&mut said, Duration::from_secs(1))?;
    /// assert_eq!(said, ["Halt!", "Pass."]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the task has ended, or the new tree needs a resource that is not ready. The old one plays on then.
    ///
    /// # Panics
    ///
    /// If a cleanup does, once all the others have run.
    pub fn replace(
        &mut self,
        id: TaskId,
        mut act: impl Act<W>,
        catalog: &Catalog<W>,
        world: &mut W,
    ) -> Result<Vec<Misplaced>, LoadError> {
        self.serve(world, None);
        let position = self.rt.tasks.position(id).ok_or_else(|| LoadError::Unfit(format!("{id} has ended")))?;
        let (steps, fit) = match self.visit_live(position, catalog, Vec::new(), None).0 {
            Ok(steps) if steps.is_empty() => (steps, Fit::Resumed(Vec::new())),
            Ok(steps) => {
                let mut spare = Runtime::new(Rc::default());
                let fit = load_live(&mut act.clone(), (id, position), &steps, Vec::new(), catalog, &mut spare)?.0;
                (steps, fit)
            }
            Err(fit) => (Vec::new(), fit),
        };

        let trace = self.rt.break_recording("replaced");
        self.rt.set_task_aside(position);
        let handover = match &fit {
            Fit::Resumed(restarts) => self.visit_live(position, catalog, restarts.clone(), Some(Handover::default())).1,
            Fit::Afresh(..) => None,
        };
        let (old, mut misplaced) = (self.rt.tasks[position], fit.misplaced(id, None));
        if !misplaced.is_empty() && !self.rt.is_held(old.strand) {
            Cx::new(&mut self.rt, &self.requests, position).stop(|cx| self.pools[old.pool].cancel(old.key, world, cx));
            self.admit(Some(position));
        }
        self.rt.free_strand(old.strand);
        handover.into_iter().for_each(|handover| handover.close(&mut self.rt));
        self.rt.contain(position, |_| self.pools[old.pool].remove(old.key));

        let (root, arrivals) = match fit {
            Fit::Resumed(restarts) if !steps.is_empty() => {
                let loaded = load_live(&mut act, (id, position), &steps, restarts, catalog, &mut self.rt);
                loaded.expect("a copy of the act has been loaded from the same steps").1
            }
            Fit::Resumed(_) => Default::default(),
            Fit::Afresh(..) => {
                misplaced[0].from = seek_running_step(&mut act, &steps, catalog).map(Resumption::Step);
                Default::default()
            }
        };
        let place = self.pools.insert(act);
        self.rt.sites.of(&old).inspect(|site| self.rt.sites.note(place, site));
        self.rt.bring_task_back(position, place, root, arrivals);
        self.resume_trace(trace);
        self.serve(world, None);
        self.pass_on_panic();
        Ok(misplaced)
    }

    /// Saves a running tree. One that cannot be saved is to start afresh.
    fn visit_live(
        &mut self,
        position: usize,
        catalog: &Catalog<W>,
        restarts: Vec<Restart>,
        handover: Option<Handover>,
    ) -> (Result<Vec<Token>, Fit>, Option<Handover>) {
        let task = self.rt.tasks[position];
        let mut place = Persist::new(Mode::Save, &mut self.rt, &catalog.codecs);
        (place.is_live, place.restarts, place.handover) = (true, restarts, handover);
        (record_steps(&mut self.pools, task, &mut place).map_err(|problem| Fit::Afresh(problem, None)), place.handover)
    }
}

fn load_live<W>(
    act: &mut impl Act<W>,
    (id, position): (TaskId, usize),
    steps: &[Token],
    restarts: Vec<Restart>,
    catalog: &Catalog<W>,
    rt: &mut Runtime,
) -> Result<(Fit, (StrandId, Arrivals)), LoadError> {
    let root = rt.open_root(position);
    let mut place = Persist::new(Mode::Load, rt, &catalog.codecs);
    place.is_live = true;
    let fit = load_steps(act, (id, root), steps, restarts, &mut place)?;
    Ok((fit, (root, place.arrivals)))
}

/// Moves a fresh tree to the innermost step that was running and that it can reach, and gives its name.
fn seek_running_step<W>(act: &mut impl Act<W>, steps: &[Token], catalog: &Catalog<W>) -> Option<Name> {
    /// Each try goes through the whole tree.
    const TRIES: usize = 64;
    // From the root, whose own name would only lead to the beginning, down the first strand.
    // A cleanup may have undone what the steps inside it did, so none of those can be passed over.
    let is_end =
        |token: &Token| matches!(token, Token::Close) || matches!(token, Token::Step(kind) if kind == "finally");
    let way = steps.windows(2).skip(1).take_while(|pair| !is_end(&pair[0]));
    let names = way.filter_map(|pair| match pair {
        [Token::Step(kind), Token::Text(name)] if kind == "named" => Some(name),
        _ => None,
    });
    let names: Vec<_> = names.take(TRIES).collect();
    let mut spare = Runtime::new(Rc::default());
    let mut place = Persist::new(Mode::Seek, &mut spare, &catalog.codecs);
    place.seeks_steps = true;
    names.into_iter().rev().find(|name| place.seek(name, &mut |place| act.persist(place))).cloned()
}

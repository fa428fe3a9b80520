//! A frame of a pipeline as an act.

use std::cell::RefCell;
use std::rc::Rc;

use super::Pipeline;
use crate::act::persist::note_loss;
use crate::act::{Act, Cx, Persist, Persisted, Step};
use crate::runtime::records::Trouble;

/// Runs one frame of a pipeline that lives in the world, and is done. Use [`forever`](crate::forever)
/// for a frame in each tick.
///
/// `parts` picks the pipeline, and what to lend it, which is `&()` if nothing. The frame's `dt` is
/// the act's. The nodes' messages are posted in plan order, even if the frame fails. A node's error
/// fails the act, with the node's name in the path. Suspended nodes do not hold the act up.
///
/// ```
/// use cuetree::pipeline::{NodeCx, run_pipeline};
/// use cuetree::prelude::*;
///
/// struct Game { frame: Pipeline<f32>, gravity: f32 }
///
/// let mut builder = Pipeline::builder();
/// builder.insert(0.0_f32);
/// builder.add("fall", |speed: &mut f32, cx: NodeCx<f32>| *speed += cx.world() * cx.dt().as_secs_f32());
/// let mut game = Game { frame: builder.build()?, gravity: 10.0 };
///
/// let mut scheduler = Scheduler::new();
/// scheduler.spawn(forever(run_pipeline(|game: &mut Game| (&mut game.frame, &game.gravity))));
/// scheduler.tick(&mut game, Duration::from_millis(500))?;
/// assert_eq!(game.frame.get::<f32>(), Some(&5.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn run_pipeline<W: 'static, L: Sync + 'static>(
    parts: impl Fn(&mut W) -> (&mut Pipeline<L>, &L) + Clone + 'static,
) -> impl Act<W> {
    move |world: &mut W, cx: &mut Cx<'_, W>| {
        let (pipeline, lent) = parts(world);
        pipeline.run_as_act(lent, cx)
    }
}

impl<L: Sync + 'static> Pipeline<L> {
    /// As [`run_pipeline`], for a pipeline that is lent the scheduler's whole world and so cannot
    /// live in it. Copies of the act share the one pipeline, so a snapshot refuses it, and a save
    /// leaves its data out.
    pub fn into_act(self) -> impl Act<L> {
        Shared(Rc::new(RefCell::new(self)))
    }

    fn run_as_act<W>(&mut self, lent: &L, cx: &mut Cx<'_, W>) -> Step {
        self.run_nodes(lent, cx.dt());
        self.engine.journal.outboxes().for_each(|outbox| outbox.deliver(cx.requests));
        self.conclude().map_err(|failed| failed.into_error()).into()
    }
}

struct Shared<L: Sync + 'static>(Rc<RefCell<Pipeline<L>>>);

impl<L: Sync> Clone for Shared<L> {
    fn clone(&self) -> Self {
        let why = "a pipeline that an act owns cannot be copied; keep it in the world, and use `run_pipeline`";
        note_loss(|| Some(Trouble::Refused(why.into())));
        Self(self.0.clone())
    }
}

impl<L: Sync> Act<L> for Shared<L> {
    fn run(&mut self, world: &mut L, cx: &mut Cx<'_, L>) -> Step {
        self.0.borrow_mut().run_as_act(world, cx)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("pipeline")?;
        place.audit(self)
    }
}

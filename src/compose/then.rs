//! Acts that are built from a value when they are reached.

use crate::act::persist::Mode;
use crate::act::{Act, Cx, Persist, Persisted, Progress, Slot, Step, Walk, clone_in_place};
use crate::error::Error;

/// An act that has a value once it is done.
pub(crate) trait Source {
    type Value;

    /// `None` if there is nothing to go on with.
    fn value(&self) -> Option<&Self::Value>;

    /// Saves or loads the value, once the act is done.
    fn persist_value(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.refuse("it was built from the output of a future; put that in a `.transient()` task")
    }

    /// The progress of the whole. The act that is not built yet reserves a weight of 1.
    fn combine(own: Progress, built: Option<Progress>) -> Progress {
        [own, built.map_or(Progress::UNSTARTED, |built| built.weighted(1.0))].into_iter().sum()
    }
}

pub(crate) fn then<W, S, A, B>(source: S, build: B) -> impl Act<W>
where
    S: Source + Act<W>,
    A: Act<W>,
    B: FnOnce(&S::Value) -> A + Clone + 'static,
{
    Then { source: Slot::new(source), build: Some(build), built: None }
}

struct Then<S, B, A> {
    source: Slot<S>,
    build: Option<B>,
    built: Option<Slot<A>>,
}
clone_in_place!([S: Clone, B: Clone, A: Clone] Then<S, B, A> { source, build, built });

impl<S: Source, A, B: FnOnce(&S::Value) -> A> Then<S, B, A> {
    /// Says whether there was a value to build from.
    #[inline]
    fn build(&mut self) -> bool {
        self.built = self.source.act().value().zip(self.build.take()).map(|(value, build)| Slot::new(build(value)));
        self.built.is_some()
    }
}

impl<W, S, A, B> Act<W> for Then<S, B, A>
where
    S: Source + Act<W>,
    A: Act<W>,
    B: FnOnce(&S::Value) -> A + Clone + 'static,
{
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        if self.built.is_none() {
            match self.source.run(world, cx) {
                Step::Done => {}
                step => return step,
            }
            self.build();
        }
        self.built.as_mut().map_or(Step::Done, |built| built.run(world, cx))
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        match &mut self.built {
            Some(built) => built.cancel(world, cx),
            None => self.source.cancel(world, cx),
        }
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        S::combine(self.source.walk(walk), self.built.as_ref().map(|built| built.walk(walk)))
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("then")?;
        let has_value = self.source.is_done();
        self.source.persist(place)?;
        place.audit(&self.build)?;
        if place.mode == Mode::Outline {
            return Ok(());
        }
        let is_built = place.flag(self.built.is_some())?;
        if place.flag(has_value)? || place.mode == Mode::Check {
            self.source.act_mut().persist_value(place)?;
        }
        if is_built && self.built.is_none() && !self.build() {
            return place.lose("it has nothing to build its next step from");
        }
        self.built.as_mut().map_or(Ok(()), |built| built.persist(place))
    }
}

/// When it is reached, gets a value from the world, builds an act from that, and runs it.
///
/// `get` may change the world; `build` never sees it. The whole weighs 1, whatever is built.
///
/// The act cannot borrow the value. A function that builds one from a reference says so with
/// `-> impl Act<W> + use<>`.
///
/// ```
/// use cuetree::prelude::*;
///
/// struct Boss { stunned_for: Duration }
///
/// let mut scheduler = Scheduler::new();
/// scheduler.spawn(with(|boss: &mut Boss| boss.stunned_for, |&time| wait(time)));
/// scheduler.tick(&mut Boss { stunned_for: Duration::from_secs(2) }, Duration::from_secs(2))?;
/// assert!(scheduler.is_empty());
/// # Ok::<(), TickError>(())
/// ```
#[inline]
pub fn with<W, T: Clone + 'static, A: Act<W>>(
    get: impl FnOnce(&mut W) -> T + Clone + 'static,
    build: impl FnOnce(&T) -> A + Clone + 'static,
) -> impl Act<W> {
    then(Get { get: Some(get), value: None }, build)
}

#[derive(Clone)]
struct Get<G, T> {
    get: Option<G>,
    value: Option<T>,
}

impl<W, T: Clone + 'static, G: FnOnce(&mut W) -> T + Clone + 'static> Act<W> for Get<G, T> {
    #[inline]
    fn run(&mut self, world: &mut W, _: &mut Cx<'_, W>) -> Step {
        self.value = self.get.take().map(|get| get(world));
        Step::Done
    }

    fn walk(&self, _: &mut Walk<'_, W>) -> Progress {
        Progress::WEIGHTLESS
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("with")
    }
}

impl<G, T: 'static> Source for Get<G, T> {
    type Value = T;

    #[inline]
    fn value(&self) -> Option<&T> {
        self.value.as_ref()
    }

    fn persist_value(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.optional_value(&mut self.value)
    }
}

pub(crate) fn or_else<W, A: Act<W>>(
    act: impl Act<W>,
    build: impl FnOnce(&Error) -> A + Clone + 'static,
) -> impl Act<W> {
    then(Catch { act: Slot::new(act), error: None }, build)
}

struct Catch<A> {
    act: Slot<A>,
    error: Option<Error>,
}
clone_in_place!([A: Clone] Catch<A> { act, error });

impl<W, A: Act<W>> Act<W> for Catch<A> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        match self.act.run(world, cx) {
            Step::Failed(error) => {
                self.error = Some(error);
                Step::Done
            }
            step => step,
        }
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.act.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.act.walk(walk)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("or_else")?;
        self.act.persist(place)
    }
}

impl<A> Source for Catch<A> {
    type Value = Error;

    fn value(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// The fallback takes the failed act's place.
    fn combine(own: Progress, built: Option<Progress>) -> Progress {
        built.map_or(own, |built| built.weighted(own.weight()))
    }

    fn persist_value(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.optional_value(&mut self.error)
    }
}

//! Taking one of several ways.

use crate::act::persist::Child;
use crate::act::{
    Act, Acts, Children, Cx, Fork, Persist, Persisted, Progress, Stage, Step, Walk, clone_in_place, for_each_tuple,
};
use crate::error::Fault;

/// Several acts, of which one is taken.
struct Branches<C> {
    acts: C,
    taken: Option<usize>,
    stage: Stage,
}
clone_in_place!([C: Children] Branches<C> { taken, stage; acts });

impl<C> Branches<C> {
    fn new(acts: C) -> Self {
        Self { acts, taken: None, stage: Stage::New }
    }

    #[inline]
    fn run<W>(&mut self, taken: usize, world: &mut W, cx: &mut Cx<'_, W>) -> Step
    where
        C: Acts<W>,
    {
        self.taken = Some(taken);
        self.stage.run(cx, |cx| self.acts.run_at(taken, world, cx))
    }

    fn cancel<W>(&mut self, world: &mut W, cx: &mut Cx<'_, W>)
    where
        C: Acts<W>,
    {
        if let Some(taken) = self.taken {
            self.stage.cancel(cx, |cx| self.acts.cancel_at(taken, world, cx));
        }
    }

    /// The progress of the way that was taken, or else of the one furthest on, with the weight of
    /// the heaviest. `lead_in` gives the progress of what comes before each branch.
    fn walk<W>(&self, walk: &mut Walk<'_, W>, mut lead_in: impl FnMut(usize, &mut Walk<'_, W>) -> Progress) -> Progress
    where
        C: Acts<W>,
    {
        let way = |index| {
            let stage = if self.taken == Some(index) { self.stage } else { Stage::New };
            let way: Progress =
                [lead_in(index, walk), stage.walk(walk, |walk| self.acts.walk_at(index, walk))].into_iter().sum();
            if self.taken.is_none_or(|taken| taken == index) { way } else { Progress::UNSTARTED.weighted(way.weight()) }
        };
        (0..self.acts.count()).map(way).fold(Progress::WEIGHTLESS, Progress::max)
    }

    fn persist<W>(&mut self, place: &mut Persist<'_>) -> Persisted
    where
        C: Acts<W>,
    {
        let count = self.acts.count();
        persist_choice(count, &mut self.taken, &mut self.stage, place, &mut |index, place| {
            self.acts.persist_at(index, place)
        })
    }
}

fn persist_choice(
    count: usize,
    taken: &mut Option<usize>,
    stage: &mut Stage,
    place: &mut Persist<'_>,
    branch: Child<'_>,
) -> Persisted {
    if !place.transfers() {
        return place.survey(count, &|index| taken.is_none_or(|taken| taken == index), branch);
    }
    place.optional(taken)?;
    let Some(was) = *taken else { return Ok(()) };
    let pairs = place.pair_children(count, branch)?;
    let Some(&now) = pairs.now.get(was) else { return place.damaged("a branch that was taken is not there") };
    let Some(now) = now else { return place.lose_child(&pairs, was) };
    *taken = Some(now);
    stage.persist(place, &mut |place| branch(now, place))
}

/// Looks at `condition` once, when it is reached, and runs one of two acts.
///
/// ```
/// use cuetree::prelude::*;
///
/// let (mut scheduler, mut gold) = (Scheduler::new(), 12);
/// scheduler.spawn(if_else(|gold: &u32| *gold >= 10, call(|gold: &mut u32| *gold -= 10), nothing()));
/// scheduler.tick(&mut gold, Duration::ZERO)?;
/// assert_eq!(gold, 2);
/// # Ok::<(), TickError>(())
/// ```
#[inline]
pub fn if_else<W>(
    condition: impl FnMut(&W) -> bool + Clone + 'static,
    if_true: impl Act<W>,
    if_false: impl Act<W>,
) -> impl Act<W> {
    IfElse { condition, branches: Branches::new((if_false, if_true)) }
}

struct IfElse<F, C> {
    condition: F,
    branches: Branches<C>,
}
clone_in_place!([F: Clone, C: Children] IfElse<F, C> { condition, branches });

impl<W, F: FnMut(&W) -> bool + Clone + 'static, C: Acts<W>> Act<W> for IfElse<F, C> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        let taken = self.branches.taken.unwrap_or_else(|| (self.condition)(world).into());
        self.branches.run(taken, world, cx)
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        self.branches.cancel(world, cx);
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.branches.walk(walk, |_, _| Progress::WEIGHTLESS)
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("if_else")?;
        self.branches.persist(place)
    }
}

/// A tuple of up to 16, an array or a `Vec`, of `(trigger, branch)` pairs.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a tuple, an array or a `Vec` of `(trigger, branch)` pairs")]
pub trait Arms {
    /// The first of each pair.
    type Triggers: Children;
    /// The second of each pair.
    type Branches: Children;

    #[doc(hidden)]
    fn unzip(self) -> (Self::Triggers, Self::Branches);
}

impl<T: Clone + 'static, B: Clone + 'static> Arms for Vec<(T, B)> {
    type Triggers = Vec<T>;
    type Branches = Vec<B>;

    fn unzip(self) -> (Vec<T>, Vec<B>) {
        self.into_iter().unzip()
    }
}

impl<T: Clone + 'static, B: Clone + 'static, const N: usize> Arms for [(T, B); N] {
    type Triggers = Vec<T>;
    type Branches = Vec<B>;

    fn unzip(self) -> (Vec<T>, Vec<B>) {
        self.into_iter().unzip()
    }
}

macro_rules! tuple_of_arms {
    ($($index:tt $trigger:ident $branch:ident,)*) => {
        impl<$($trigger: Clone + 'static, $branch: Clone + 'static),*> Arms for ($(($trigger, $branch),)*) {
            type Triggers = ($($trigger,)*);
            type Branches = ($($branch,)*);

            #[inline]
            fn unzip(self) -> (Self::Triggers, Self::Branches) {
                (($(self.$index.0,)*), ($(self.$index.1,)*))
            }
        }
    };
}
for_each_tuple!(tuple_of_arms);

/// Races the triggers of `(trigger, branch)` pairs, and then runs the branch of the one that won.
///
/// The other triggers are cancelled before the branch starts. It fails if a trigger fails, and with
/// [`Fault::EmptyRace`] if there are none.
///
/// ```
/// use cuetree::prelude::*;
///
/// let say = |line| call(move |said: &mut &str| *said = line);
/// let (mut scheduler, mut said) = (Scheduler::new(), "");
/// scheduler.spawn(select((
///     (wait_event_if(|key: &char| *key == 'y'), say("Follow me.")),
///     (wait_event_if(|key: &char| *key == 'n'), say("Suit yourself.")),
///     (wait(Duration::from_secs(5)), say("Hello?")),
/// )));
/// scheduler.post_input('n');
/// scheduler.tick(&mut said, Duration::ZERO)?;
/// assert_eq!(said, "Suit yourself.");
/// # Ok::<(), TickError>(())
/// ```
#[inline]
pub fn select<W, P>(arms: P) -> impl Act<W>
where
    P: Arms<Triggers: Acts<W>, Branches: Acts<W>>,
{
    let (triggers, branches) = arms.unzip();
    Select { triggers: Fork::new(triggers), branches: Branches::new(branches) }
}

struct Select<T: Children, B> {
    triggers: Fork<T>,
    branches: Branches<B>,
}
clone_in_place!([T: Children, B: Children] Select<T, B> { triggers, branches });

impl<W, T: Acts<W>, B: Acts<W>> Act<W> for Select<T, B> {
    #[inline]
    fn run(&mut self, world: &mut W, cx: &mut Cx<'_, W>) -> Step {
        if self.branches.taken.is_none() {
            let decide = |index, result: Result<_, _>| Some(result.inspect(|()| self.branches.taken = Some(index)));
            match self.triggers.run(world, cx, decide) {
                Step::Done => {}
                step => return step,
            }
        }
        match self.branches.taken {
            Some(taken) => self.branches.run(taken, world, cx),
            None => cx.fail(Fault::EmptyRace),
        }
    }

    fn cancel(&mut self, world: &mut W, cx: &mut Cx<'_, W>) {
        match self.branches.taken {
            Some(_) => self.branches.cancel(world, cx),
            None => self.triggers.cancel(world, cx),
        }
    }

    fn walk(&self, walk: &mut Walk<'_, W>) -> Progress {
        self.branches.walk(walk, |index, walk| self.triggers.walk_child(index, false, walk))
    }

    fn persist(&mut self, place: &mut Persist<'_>) -> Persisted {
        place.step("select")?;
        self.branches.persist(place)?;
        if !place.transfers() || self.branches.taken.is_none() {
            return self.triggers.persist(place);
        }
        *self.triggers.owed() = Default::default();
        Ok(())
    }
}

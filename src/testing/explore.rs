//! Trying the orders in which things can come from outside.
//!
//! Every schedule is played from the start, and the plain rules finish it. So each is a test by itself, and
//! a search by length finds a shortest one that fails.

use std::collections::VecDeque;
use std::fmt;

use fastrand::Rng;

use super::moves::Trial;
use super::schedule::{Move, Schedule, Verb};
use super::{Failure, Rehearsal, Verdict};
use crate::error::Error;
use crate::id::Name;

/// A random schedule has up to this many times the pauses of one that is tried in order.
const MORE_PAUSES: usize = 8;
/// A script that loads for ever would otherwise offer moves for ever.
const LONGEST_RANDOM: usize = 1000;

/// How far an exploration goes. Change some with `Bounds { pauses: 3, ..Bounds::default() }`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// The most schedules that are tried in order of length. The default is 10,000.
    pub exhaustive: usize,
    /// How many random schedules follow, if those were not all, or more pauses could have come. The default is 1,000.
    pub seeded: usize,
    /// The seed for them. The default is 0.
    pub seed: u64,
    /// The most pauses in a schedule that is tried in order. The default is 2. A random one has up to eight times
    /// as many.
    pub pauses: usize,
    /// How often a resource of one name may fail in one schedule. The default is 3.
    pub failures: usize,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { exhaustive: 10_000, seeded: 1_000, seed: 0, pauses: 2, failures: 3 }
    }
}

/// How one run of an exploration ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Ending<'a, W> {
    /// The world.
    pub world: &'a W,
    /// The failures that nothing handled. Each follows a failed resource, or is a timeout.
    pub errors: &'a [Error],
    /// The resources that the schedule failed, in that order.
    pub failed: Vec<Name>,
    /// The messages and inputs that were sent.
    pub sent: Vec<Name>,
}

/// What an exploration that found no fault has tried. `Display` says it in a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exploration {
    /// Whether it tried every schedule within the bounds on pauses and failures.
    pub is_exhaustive: bool,
    /// It tried every one of up to this many moves.
    pub moves: usize,
    /// How many it tried in order of length.
    pub in_order: usize,
    /// How many random ones it tried after those.
    pub seeded: usize,
    /// The bounds.
    pub bounds: Bounds,
}

impl fmt::Display for Exploration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { moves, in_order, seeded, bounds: Bounds { seed, pauses, failures, .. }, .. } = self;
        match self.is_exhaustive {
            true => write!(f, "exhaustive: all {in_order} schedules")?,
            false => write!(f, "not exhaustive: the {in_order} shortest schedules (all up to length {moves})")?,
        }
        write!(f, " with at most {pauses} pauses, and {failures} failures of each resource")?;
        if *seeded > 0 {
            let most = pauses.saturating_mul(MORE_PAUSES);
            write!(f, "; then {seeded} random ones from seed {seed}, with at most {most} pauses")?;
        }
        Ok(())
    }
}

/// Exploring.
impl<W> Rehearsal<'_, W> {
    /// Tries every order in which the script's loads, and the [`Stage`](super::Stage)'s resources, can arrive or
    /// fail and its messages can come, in one frame or in several, and with pauses between. Beyond the
    /// [bounds](Self::bounds) it goes on at random. It prints and gives what it has tried.
    ///
    /// ```
    /// use cuetree::prelude::*;
    /// use cuetree::testing::Rehearsal;
    ///
    /// let rehearsal = Rehearsal::new(|stage| {
    ///     let step = |handle, name| wait_for(handle).then(move |()| call(move |log: &mut Vec<_>| log.push(name)));
    ///     let (map, hero) = (stage.resource("map", ()), stage.resource("hero", ()));
    ///     (Vec::new(), para((step(map, "build the map"), step(hero, "place the hero"))))
    /// });
    /// let failure = rehearsal.explore(|end| end.world.first() != Some(&"place the hero")).unwrap_err();
    /// assert_eq!(failure.schedule(), Some("start + arrive hero"));
    /// ```
    ///
    /// # Errors
    ///
    /// With the shortest schedule found in which `check` does not hold, the script does not end, an act panics,
    /// or a task fails other than by a timeout though no resource has.
    pub fn explore<V: Verdict>(&self, check: impl Fn(&Ending<'_, W>) -> V) -> Result<Exploration, Failure> {
        let (mut done, could_pause_more) = self.explore_in_order(&check)?;
        let mut random = Rng::with_seed(self.bounds.seed);
        while (could_pause_more || !done.is_exhaustive) && done.seeded < self.bounds.seeded {
            done.seeded += 1;
            if let Err((schedule, failure)) = self.wander(&mut random, &check) {
                let (schedule, failure) = self.shrink(schedule, failure, &check);
                let how = format!("found at random from seed {}, and then shortened", self.bounds.seed);
                return Err(blame(failure, &schedule, &how));
            }
        }
        println!("{done}");
        Ok(done)
    }

    /// Plays one schedule that [`explore`](Self::explore) has printed, and gives the world.
    ///
    /// # Errors
    ///
    /// As for `explore`, or if the schedule has a move that the run does not.
    pub fn replay<V: Verdict>(&self, schedule: &str, check: impl Fn(&Ending<'_, W>) -> V) -> Result<W, Failure> {
        let schedule: Schedule = schedule.parse()?;
        let trial = self.follow(&schedule).and_then(|trial| trial.map_err(|missing| Failure::new(unfit(missing))));
        trial.and_then(|trial| trial.finish(check)).map_err(|failure| failure.with_schedule(schedule))
    }

    /// Gives the move that the run does not have, if there is one.
    fn follow<'s>(&self, schedule: &'s Schedule) -> Result<Result<Trial<'_, W>, &'s Move>, Failure> {
        let mut trial = Trial::new(self);
        for next in &schedule.0 {
            if !trial.make(next)? {
                return Ok(Err(next));
            }
        }
        Ok(Ok(trial))
    }

    /// Also says whether the bound on pauses left anything out.
    fn explore_in_order<V: Verdict>(
        &self,
        check: impl Fn(&Ending<'_, W>) -> V,
    ) -> Result<(Exploration, bool), Failure> {
        let mut done = Exploration { is_exhaustive: true, moves: 0, in_order: 0, seeded: 0, bounds: self.bounds };
        let (mut queue, mut could_pause_more) = (VecDeque::from([Schedule::default()]), false);
        while let Some(schedule) = queue.pop_front() {
            done.in_order += 1;
            let options = self.try_one(&schedule, &check);
            let (options, is_denied) = options.map_err(|failure| blame(failure, &schedule, "no shorter one fails"))?;
            could_pause_more |= is_denied && self.bounds.pauses > 0;
            let room = self.bounds.exhaustive.saturating_sub(done.in_order + queue.len());
            if done.is_exhaustive {
                (done.is_exhaustive, done.moves) = (options.len() <= room, schedule.0.len());
            }
            queue.extend(options.into_iter().take(room).map(|next| Schedule([&schedule.0[..], &[next]].concat())));
        }
        Ok((done, could_pause_more))
    }

    /// Gives the moves that could have followed, and whether the bound kept a pause from them.
    fn try_one<V: Verdict>(
        &self,
        schedule: &Schedule,
        check: impl Fn(&Ending<'_, W>) -> V,
    ) -> Result<(Vec<Move>, bool), Failure> {
        let mut trial = self.follow(schedule)?.map_err(|missing| {
            Failure::new(format!("{}, which it had before: the set-up must make the same each time", unfit(missing)))
        })?;
        let joined =
            if schedule.0.last().is_some_and(|last| last.verb.is_pause()) { Vec::new() } else { trial.options() };
        trial.reach_choice()?;
        let options = ([joined, trial.options()].concat(), trial.is_denied_a_pause());
        trial.finish(check).map(|_| options)
    }

    /// Plays one random schedule.
    fn wander<V: Verdict>(
        &self,
        random: &mut Rng,
        check: impl Fn(&Ending<'_, W>) -> V,
    ) -> Result<(), (Schedule, Failure)> {
        // Each run has its own taste. If all moves were alike, an early failure would end nearly every one.
        let [fails, sends, pauses, joins] = [(); 4].map(|()| [0.0, 0.02, 0.1, 0.5][random.usize(..4)]);
        let (mut trial, mut schedule) = (Trial::new(self), Schedule::default());
        trial.most_pauses = random.usize(self.bounds.pauses..=self.bounds.pauses.saturating_mul(MORE_PAUSES));
        let mut walk = || loop {
            let mut options = if random.f64() < joins { trial.options() } else { Vec::new() };
            if options.is_empty() {
                trial.reach_choice()?;
                options = trial.options();
            }
            let (fails, sends, pauses) = (random.f64() < fails, random.f64() < sends, random.f64() < pauses);
            let is_liked = |next: &&Move| match next.verb {
                Verb::Arrive => !(fails || sends || pauses),
                Verb::Fail => fails,
                Verb::Send => sends,
                Verb::Frame | Verb::Timer | Verb::Change => pauses,
            };
            // A message is held back if it can be, so that some come late.
            let tastes: [&dyn Fn(&&Move) -> bool; 4] =
                [&is_liked, &|next| next.verb == Verb::Arrive, &|next| next.verb.is_pause(), &|_| true];
            let next = tastes.iter().find_map(|taste| random.choice(options.iter().filter(taste).collect::<Vec<_>>()));
            let Some(next) = next.filter(|_| schedule.0.len() < LONGEST_RANDOM) else { return Ok(()) };
            schedule.0.push(next.clone());
            trial.make(next)?;
        };
        walk().and_then(|()| trial.finish(check).map(drop)).map_err(|failure| (schedule, failure))
    }

    /// Leaves out every move that the failure does not need.
    fn shrink<V: Verdict>(
        &self,
        mut schedule: Schedule,
        mut failure: Failure,
        check: impl Fn(&Ending<'_, W>) -> V,
    ) -> (Schedule, Failure) {
        let failing = |shorter: Schedule| {
            let trial = self.follow(&shorter);
            let failure = trial.and_then(|trial| trial.map_or(Ok(()), |trial| trial.finish(&check).map(drop))).err();
            failure.map(|failure| (shorter, failure))
        };
        // A long tail goes at a stroke.
        let lengths = (0..).map(|power| 1 << power).take_while(|&length| length < schedule.0.len());
        if let Some(head) = lengths.map(|length| Schedule(schedule.0[..length].to_vec())).find_map(failing) {
            (schedule, failure) = head;
        }
        loop {
            let before = schedule.0.len();
            for place in (0..before).rev() {
                let mut shorter = schedule.clone();
                let gone = shorter.0.remove(place);
                shorter.0.get_mut(place).into_iter().for_each(|next| next.is_joined &= gone.is_joined);
                if let Some(again) = failing(shorter) {
                    (schedule, failure) = again;
                }
            }
            if schedule.0.len() == before {
                return (schedule, failure);
            }
        }
    }
}

fn unfit(missing: &Move) -> String {
    format!("the run does not have the move `{missing}` at that point")
}

fn blame(failure: Failure, schedule: &Schedule, how: &str) -> Failure {
    let failure = match schedule.0.is_empty() {
        true => failure.when("when everything arrives at once"),
        false => failure.when(format_args!("in the schedule `{schedule}` ({how})")),
    };
    failure.with_schedule(schedule)
}

//! Whether a frame is worth other threads, and whether to time its nodes.
//!
//! A frame on one thread shows its work by how long it takes. Now and then a frame is *profiled*:
//! each node is timed, which also gives the critical path. All times are in nanoseconds.

use super::bell::LINGER;

/// What sharing adds to a frame for each node, and once: counters, steals and cold caches (row 14).
const NODE_TOLL: u64 = 60;
const FRAME_TOLL: u64 = 500;
/// How long a sleeping worker takes to arrive, and what waking it costs the caller (row 15).
const WAKE_DELAY: u64 = 60_000;
const WAKE_TOLL: u64 = 10_000;
/// A profile costs about 80 ns a node. One in this much running time a node keeps that to 0.3%.
const PROFILE_PERIOD: u64 = 25_000;
/// Reading the clock twice costs about 50 ns, so frames shorter than this are only sampled (row 13).
const SAMPLE_PERIOD: u64 = 4_000;
const MOST_UNTIMED: u64 = 31;
/// After this many spread frames in a row that one thread would have run much faster, as when other
/// programs hold the cores, the caller works alone for `REST` frames.
const LOSSES: u32 = 4;
const REST: u32 = 16;

/// When a pipeline uses its pool's workers. Results are the same in every case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Spread {
    /// When recent frames show that it saves more than it costs.
    #[default]
    Auto,
    /// In every frame.
    Always,
    /// Never: nodes run on the calling thread in plan order, and the clock is not read.
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Choice {
    pub(super) spread: bool,
    pub(super) profile: bool,
}

/// What a profiled frame showed.
#[derive(Clone, Copy)]
pub(super) struct Profile {
    /// Of this frame alone.
    pub(super) work: u64,
    /// The work and the critical path by the costs that the priorities rest on.
    pub(super) ranked_work: u64,
    pub(super) span: u64,
}

pub(super) struct Pace {
    nodes: u64,
    threads: u64,
    /// The best guess at what one thread needs for the next frame.
    work: u64,
    profile: Option<Profile>,
    until_profile: u64,
    untimed: u64,
    losses: u32,
    resting: u32,
}

impl Pace {
    pub(super) fn new(nodes: usize, threads: usize) -> Self {
        let (nodes, threads) = (nodes as u64, threads as u64);
        Self { nodes, threads, work: 0, profile: None, until_profile: 0, untimed: 0, losses: 0, resting: 0 }
    }

    /// Whether to run this frame alone without reading the clock.
    #[inline]
    pub(super) fn skips_clock(&mut self) -> bool {
        self.untimed.checked_sub(1).map(|left| self.untimed = left).is_some()
    }

    /// `gap` is the time since the last frame ended.
    pub(super) fn choose(&self, setting: Spread, gap: u64) -> Choice {
        let spread = setting == Spread::Always || self.resting == 0 && self.pays(gap);
        Choice { spread, profile: self.until_profile == 0 }
    }

    fn pays(&self, gap: u64) -> bool {
        // Nothing is known at first, and a needless wake-up is the cheaper mistake.
        let Some(profile) = self.profile else { return true };
        let span = (self.work as f64 * profile.span as f64 / profile.ranked_work as f64) as u64;
        // Frames that follow one another closely keep the workers up, so one wake-up serves them all.
        let (alone, toll) = if u128::from(gap) < LINGER.as_nanos() { (0, 0) } else { (WAKE_DELAY, WAKE_TOLL) };
        let shared = alone + self.work.saturating_sub(alone) / self.threads;
        shared.max(span) + toll + FRAME_TOLL + self.nodes * NODE_TOLL < self.work
    }

    pub(super) fn record(&mut self, setting: Spread, spread: bool, elapsed: u64, profile: Option<Profile>) {
        self.resting = self.resting.saturating_sub(1);
        self.work = match profile {
            Some(profile) => profile.work,
            None if spread => self.work.min(elapsed.saturating_mul(self.threads)),
            None => elapsed,
        };
        if !spread && profile.is_none() {
            self.untimed = (SAMPLE_PERIOD / elapsed.max(1)).min(MOST_UNTIMED);
        }
        self.until_profile = match profile {
            Some(_) => self.nodes * PROFILE_PERIOD,
            None => self.until_profile.saturating_sub(elapsed * (self.untimed + 1)),
        };

        // The work may have grown since it was measured, so only a profiled frame can prove a loss.
        let seems_lost = setting == Spread::Auto && spread && elapsed > self.work + self.work / 4;
        self.losses = if seems_lost { self.losses + u32::from(profile.is_some()) } else { 0 };
        if self.losses == LOSSES {
            (self.losses, self.resting) = (0, REST);
        }
        // The first frame met cold caches, so the second is profiled too.
        let is_first = self.profile.is_none();
        self.profile = profile.or(self.profile);
        let has_grown = self.profile.is_some_and(|profile| self.work / 2 > profile.ranked_work);
        if is_first || has_grown || seems_lost {
            (self.until_profile, self.untimed) = (0, 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GAME: u64 = 16_000_000;
    const BACK_TO_BACK: u64 = 100;

    /// 100 nodes on two threads. `spread` is how long a spread frame takes.
    #[derive(Clone, Copy)]
    struct Load {
        work: u64,
        span: u64,
        spread: u64,
    }

    fn wide(work: u64) -> Load {
        Load { work, span: work / 10, spread: work / 2 + 3_000 }
    }

    fn play(pace: &mut Pace, load: Load, gap: u64, frames: usize) -> Vec<Choice> {
        let frame = |_| {
            if pace.skips_clock() {
                return Choice { spread: false, profile: false };
            }
            let choice = pace.choose(Spread::Auto, gap);
            let profile = Profile { work: load.work, ranked_work: load.work, span: load.span };
            let elapsed = if choice.spread { load.spread } else { load.work };
            pace.record(Spread::Auto, choice.spread, elapsed, choice.profile.then_some(profile));
            choice
        };
        (0..frames).map(frame).collect()
    }

    fn spread(choices: &[Choice]) -> usize {
        choices.iter().filter(|choice| choice.spread).count()
    }

    #[test]
    fn it_follows_the_load_up_and_down() {
        let mut pace = Pace::new(100, 2);
        assert_eq!(spread(&play(&mut pace, wide(20_000), GAME, 100)[1..]), 0);
        assert_eq!(spread(&play(&mut pace, wide(2_000_000), GAME, 100)[1..]), 99);
        assert_eq!(spread(&play(&mut pace, wide(20_000), GAME, 100)[1..]), 0);
    }

    #[test]
    fn tiny_frames_are_sampled_and_growth_is_still_noticed() {
        let mut pace = Pace::new(100, 2);
        play(&mut pace, wide(100), GAME, 100);
        assert_eq!(spread(&play(&mut pace, wide(2_000_000), GAME, 100)[32..]), 68);
    }

    #[test]
    fn a_middling_frame_is_spread_only_while_the_workers_are_up() {
        let mut pace = Pace::new(100, 2);
        assert_eq!(spread(&play(&mut pace, wide(50_000), BACK_TO_BACK, 100)), 100);
        assert_eq!(spread(&play(&mut pace, wide(50_000), GAME, 100)), 0);
    }

    #[test]
    fn a_chain_stays_on_the_caller_however_heavy() {
        let chain = Load { work: 9_000_000, span: 9_000_000, spread: 9_000_000 };
        assert_eq!(spread(&play(&mut Pace::new(100, 2), chain, GAME, 100)[1..]), 0);
    }

    #[test]
    fn spreading_that_loses_is_mostly_given_up_and_tried_again() {
        let mut pace = Pace::new(100, 2);
        let crowded = Load { spread: 3_000_000, ..wide(2_000_000) };
        assert!(spread(&play(&mut pace, crowded, GAME, 100)) <= 25);
        assert_eq!(spread(&play(&mut pace, wide(2_000_000), GAME, 100)[16..]), 84);
    }

    #[test]
    fn steady_light_frames_are_seldom_profiled() {
        let choices = play(&mut Pace::new(100, 2), wide(10_000), BACK_TO_BACK, 1_000);
        assert!((3..=6).contains(&choices.iter().filter(|choice| choice.profile).count()));
    }
}

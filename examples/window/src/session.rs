//! Playing, with a past to go back to.

use std::collections::VecDeque;
use std::time::Duration;

use cuetree::{BoxError, Snapshot};

use crate::game::Game;
use crate::play::Play;

/// The least time between two moments that are kept, so that a fast screen does not shorten the past.
const SPACING: Duration = Duration::from_millis(15);
/// A minute or more.
const MOMENTS: usize = 4_000;

pub struct Session {
    pub play: Play,
    /// The scheduler and the world together are the whole game. Oldest first.
    past: VecDeque<(Snapshot<Game>, Game)>,
    /// What rewinding has asked for beyond the moments that it has gone back.
    owed: Duration,
}

impl Session {
    pub fn new(play: Play) -> Self {
        Self { play, past: VecDeque::new(), owed: Duration::ZERO }
    }

    pub fn tick(&mut self, dt: Duration) -> Result<(), BoxError> {
        if self.past.back().is_none_or(|(last, _)| self.play.scheduler.now() - last.now() >= SPACING) {
            self.remember()?;
        }
        Ok(self.play.tick(dt)?)
    }

    pub fn skip(&mut self) -> Result<(), BoxError> {
        if !self.play.is_over() {
            self.remember()?;
        }
        Ok(self.play.skip()?)
    }

    /// Goes back by `time`, or as far as it can. A skip takes no time, so the least rewinding undoes it.
    pub fn rewind(&mut self, time: Duration) {
        self.owed += time;
        let goal = self.play.scheduler.now().saturating_sub(self.owed);
        let passed = self.past.partition_point(|(moment, _)| moment.now() < goal);
        if let Some((moment, game)) = self.past.drain(passed..).next() {
            self.play.scheduler.restore(&moment);
            self.play.game = game;
        }
        self.owed = if self.past.is_empty() { Duration::ZERO } else { self.play.scheduler.now() - goal };
    }

    fn remember(&mut self) -> Result<(), BoxError> {
        self.past.drain(..self.past.len().saturating_sub(MOMENTS - 1));
        self.past.push_back((self.play.scheduler.snapshot()?, self.play.game.clone()));
        self.owed = Duration::ZERO;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Options;
    use crate::preparing::Preparing;

    const FRAME: Duration = Duration::from_millis(20);

    fn session() -> Session {
        let mut preparing = Preparing::new(&Options::default()).unwrap();
        loop {
            let before = preparing.progress();
            match preparing.tick(FRAME).unwrap() {
                Some((play, _)) => return Session::new(play),
                None => assert!((before..=1.0).contains(&preparing.progress())),
            }
        }
    }

    fn play(session: &mut Session, frames: u32) -> String {
        (0..frames).for_each(|_| session.tick(FRAME).unwrap());
        format!("{} {:?}", session.play.game.summary(), session.play.game.effects)
    }

    #[test]
    fn rewinding_goes_back_exactly_and_the_story_then_goes_on_unchanged() {
        let (mut straight, mut rewound) = (session(), session());
        play(&mut rewound, 1300);
        // Less than the spacing each time.
        (0..4000).for_each(|_| rewound.rewind(FRAME / 4));
        assert_eq!(play(&mut rewound, 0), play(&mut straight, 300));
        assert_eq!(play(&mut rewound, 1400), play(&mut straight, 1400));
        assert!(rewound.play.is_over());
    }

    #[test]
    fn rewinding_undoes_a_skip_and_stops_at_the_start() {
        let mut session = session();
        let start = play(&mut session, 0);
        let before = play(&mut session, 200);
        session.skip().unwrap();
        assert!(session.play.is_over() && !session.play.game.has_letter);
        session.rewind(FRAME / 2);
        assert_eq!(play(&mut session, 0), before);
        (0..2).for_each(|_| session.rewind(Duration::from_secs(60)));
        assert_eq!(play(&mut session, 0), start);
    }
}

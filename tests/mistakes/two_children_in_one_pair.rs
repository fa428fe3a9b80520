use cuetree::prelude::*;

struct Game {
    gold: u32,
}

fn main() {
    Scheduler::<Game>::new().spawn(seq(wait_ticks(1), call(|game: &mut Game| game.gold += 1)));
}

use cuetree::prelude::*;

struct Game {
    gold: u32,
}

fn main() {
    Scheduler::<Game>::new().spawn(seq(call(|game: &mut Game| game.gold += 1)));
}

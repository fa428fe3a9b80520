use cuetree::prelude::*;

struct Game {
    gold: u32,
}

fn main() {
    Scheduler::<Game>::new().spawn(|game: &mut Game, _: &mut Cx<Game>| game.gold += 1);
}

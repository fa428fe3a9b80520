use cuetree::prelude::*;

struct Game {
    gold: u32,
}

struct Chest(u32);

fn main() {
    let chest = Box::new(Chest(5));
    Scheduler::<Game>::new().spawn(seq((wait_ticks(1), call(move |game: &mut Game| game.gold += chest.0))));
}

//! Looking at a program changes nothing that it does.

use cuetree::prelude::*;

use crate::chaos::surviving;
use crate::program::{Generator, Kinds};
use crate::real::Real;
use crate::seeds;

#[test]
fn a_program_runs_the_same_when_it_is_traced_and_inspected() {
    let mut events = 0;
    for seed in seeds(300) {
        let mut both = [Real::new(), Real::new()];
        both.iter_mut().for_each(|real| real.scheduler.set_skip_step(Duration::from_secs(20)));
        for (number, order) in (0..).zip(Generator::new(seed, Kinds::All).orders()) {
            if number == seed % 4 {
                both[1].scheduler.start_trace(500);
            }
            both.iter_mut().for_each(|real| surviving(seed, || real.obey(&order)));
            let [plain, traced] = &both;
            assert!(plain.world == traced.world, "seed {seed}");
            let tree = traced.scheduler.inspect();
            assert_eq!(plain.scheduler.inspect(), tree, "seed {seed}");
            assert_eq!(tree.tasks.len(), plain.scheduler.len(), "seed {seed}");
            if plain.world.log.len() > 20_000 {
                break;
            }
        }
        let trace = both[1].scheduler.stop_trace();
        trace.write_json(std::io::sink()).unwrap();
        events += trace.len() as u64;
    }
    assert!(events > 20 * seeds(300).end, "the programs do too little to show anything");
}

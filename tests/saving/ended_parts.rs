//! What has ended leaves nothing in a save.

use cuetree::prelude::*;

use crate::{Log, catalog_of, loaded, pause, rest, saved_at, say, secs};

#[test]
fn a_select_that_has_chosen_may_gain_an_arm() {
    let scene = |more: Option<_>| {
        let chosen = (pause(1), seq((pause(4), say("chosen"))).named("chosen").boxed());
        select([chosen].into_iter().chain(more).collect::<Vec<_>>())
    };
    let catalog = catalog_of(scene(Some((pause(2), say("new")))));
    assert_eq!(rest(&mut loaded(&saved_at(scene(None), 3), &catalog).unwrap()), "chosen@5");
}

#[test]
fn a_state_whose_act_has_ended_does_not_run_it_again() {
    let mut chart = Chart::<Log, &str>::new();
    chart.state("greeting").run(say("hello"));
    chart.state("leaving").run(say("goodbye"));
    chart.from("greeting").after(secs(5)).to("leaving");
    let machine = chart.build().unwrap().start(());
    assert_eq!(rest(&mut loaded(&saved_at(machine.clone(), 3), &catalog_of(machine)).unwrap()), "goodbye@5");
}

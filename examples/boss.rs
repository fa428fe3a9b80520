//! A boss fight in phases. A stagger interrupts any attack, and history takes that attack up again.

use cuetree::BoxError;
use cuetree::machine::Agent;
use cuetree::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Boss {
    Fight,
    Grounded,
    Swipe,
    Stomp,
    TakeOff,
    Flying,
    Circle,
    Dive,
    Staggered,
    Dead,
}

struct Arena {
    boss_health: u32,
    is_gate_shut: bool,
}

#[derive(Clone)]
struct Blow {
    damage: u32,
    is_heavy: bool,
}

/// Raised by the machine for itself.
#[derive(Clone)]
struct Stagger;

const SECOND: Duration = Duration::from_secs(1);

fn say(text: &'static str) -> impl Act<Arena> {
    call_cx(move |arena: &mut Arena, cx| {
        println!("{:>5.1} s  [{:>3}] {text}", cx.now().as_secs_f32(), arena.boss_health)
    })
}

fn attack(warning: &'static str, strike: &'static str) -> impl Act<Arena> {
    seq((say(warning), wait(SECOND), say(strike), wait(SECOND / 2)))
}

fn dragon() -> Result<Machine<Arena>, ChartError> {
    use Boss::*;
    let mut chart = Chart::<Arena, Boss>::new();
    chart.state(Fight);
    chart.state(Grounded).inside(Fight);
    chart.state(Swipe).inside(Grounded).run(attack("It lifts a claw.", "Swipe!"));
    chart.state(Stomp).inside(Grounded).run(attack("It rears up.", "Stomp!"));
    chart.state(TakeOff).inside(Fight).run(seq((say("It roars and takes off."), wait(2 * SECOND))));
    chart.state(Flying).inside(Fight);
    chart.state(Circle).inside(Flying).run(say("It circles."));
    chart.state(Dive).inside(Flying).run(attack("It folds its wings.", "Dive!"));
    chart.state(Staggered).run(say("It staggers."));
    chart.state(Dead).final_state().run(seq((say("It falls."), wait(2 * SECOND))));

    chart.from(Swipe).on_done().to(Stomp);
    chart.from(Stomp).on_done().to(Swipe);
    chart.from(Grounded).when(|arena, _| arena.boss_health <= 50).to(TakeOff);
    chart.from(TakeOff).on_done().to(Flying);
    chart.from(Circle).after(SECOND).to(Dive);
    chart.from(Dive).on_done().to(Circle);

    chart.from(TakeOff).on::<Blow>().action(|_, _, _| println!("               The blow glances off.")).stay();
    let wound = |arena: &mut Arena, me: &mut Agent<Arena>, blow: &Blow| {
        arena.boss_health = arena.boss_health.saturating_sub(blow.damage);
        if blow.is_heavy {
            me.raise(Stagger);
        }
    };
    chart.from_any().on::<Blow>().action(wound).stay();
    chart.from(Fight).on::<Stagger>().to(Staggered);
    chart.from(Staggered).after(SECOND).to_deep_history(Fight);
    chart.from_any().when(|arena, _| arena.boss_health == 0).to(Dead);
    chart.build()
}

fn main() -> Result<(), BoxError> {
    // A machine is an act like any other, so the scene goes on when it ends.
    let encounter =
        seq((call(|arena: &mut Arena| arena.is_gate_shut = true), dragon()?.start(()), say("The gate opens.")))
            .finally(|arena, _| arena.is_gate_shut = false);
    let swing = |damage, is_heavy| seq((wait(SECOND * 9 / 10), emit(Blow { damage, is_heavy })));

    let (mut scheduler, mut arena) = (Scheduler::new(), Arena { boss_health: 100, is_gate_shut: false });
    let encounter = scheduler.spawn(encounter);
    scheduler.spawn(forever(seq((swing(5, false), swing(15, true), swing(5, false)))));
    while scheduler.is_alive(encounter) {
        scheduler.tick(&mut arena, SECOND / 60)?;
    }
    assert!(arena.boss_health == 0 && !arena.is_gate_shut);
    Ok(())
}

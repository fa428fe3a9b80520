//! A platform game's character as a state machine, with a jump that still works just after a ledge.
//!
//! A recorded player runs off the ledge, jumps late, is hit in the air, and lands on the far side.

use cuetree::BoxError;
use cuetree::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Pose {
    Grounded,
    Idle,
    Run,
    Airborne,
    /// Off a ledge, but still allowed to jump.
    Grace,
    Jump,
    Fall,
    Hurt,
}

#[derive(Default)]
struct Hero {
    x: f32,
    y: f32,
    rise: f32,
    stick: f32,
    health: u32,
}

#[derive(Clone)]
struct JumpPressed;

#[derive(Clone)]
struct Hit(u32);

const FRAME: Duration = Duration::from_millis(20);
const GAP: std::ops::Range<f32> = 3.0..5.5;

impl Hero {
    fn is_on_ground(&self) -> bool {
        self.y <= 0.0 && self.rise <= 0.0 && !GAP.contains(&self.x)
    }
}

fn steer(hero: &mut Hero, cx: &mut Cx<Hero>) -> Step {
    hero.x += 5.0 * hero.stick * cx.dt().as_secs_f32();
    Step::Continue
}

fn gravity(hero: &mut Hero, cx: &mut Cx<Hero>) -> Step {
    hero.rise -= 20.0 * cx.dt().as_secs_f32();
    hero.y += hero.rise * cx.dt().as_secs_f32();
    Step::Continue
}

fn character() -> Result<Machine<Hero>, ChartError> {
    use Pose::*;
    let mut chart = Chart::<Hero, Pose>::new();
    chart.state(Grounded).on_entry(|hero, _| (hero.y, hero.rise) = (0.0, 0.0));
    chart.state(Idle).inside(Grounded);
    chart.state(Run).inside(Grounded).run(steer);
    // This act runs on through every change between the states inside.
    chart.state(Airborne).run(para((steer, gravity)));
    chart.state(Grace).inside(Airborne);
    chart.state(Jump).inside(Airborne).on_entry(|hero, _| hero.rise = 8.0);
    chart.state(Fall).inside(Airborne);
    chart.state(Hurt);

    chart.from(Idle).when(|hero, _| hero.stick != 0.0).to(Run);
    chart.from(Run).when(|hero, _| hero.stick == 0.0).to(Idle);
    chart.from(Grounded).when(|hero, _| !hero.is_on_ground()).to(Grace);
    chart.from(Grounded).on::<JumpPressed>().to(Jump);
    chart.from(Grace).on::<JumpPressed>().to(Jump);
    chart.from(Grace).after(Duration::from_millis(100)).to(Fall);
    chart.from(Jump).when(|hero, _| hero.rise <= 0.0).to(Fall);
    chart.from(Airborne).when(|hero, _| hero.is_on_ground()).to(Grounded);

    chart.from_any().on::<Hit>().action(|hero, _, hit| hero.health = hero.health.saturating_sub(hit.0)).to(Hurt);
    // A state's own transition beats one from any state, so a hero who is hurt takes no more hits.
    chart.from(Hurt).on::<Hit>().stay();
    chart.from(Hurt).after(Duration::from_millis(300)).to(Fall);

    chart.on_change(|hero, me, pose| {
        println!("{:>5} ms  {:<5} at ({:.1}, {:.1})", me.cx.now().as_millis(), format!("{pose:?}"), hero.x, hero.y);
    });
    chart.build()
}

fn main() -> Result<(), BoxError> {
    let (mut scheduler, mut hero) = (Scheduler::new(), Hero { health: 3, ..Hero::default() });
    let task = scheduler.spawn(character()?.start(()));
    for frame in 0..120 {
        match frame {
            10 => hero.stick = 1.0,
            44 => scheduler.post_input(JumpPressed),
            70 | 75 => scheduler.post_to(task, Hit(1)),
            110 => hero.stick = 0.0,
            _ => {}
        }
        scheduler.tick(&mut hero, FRAME)?;
    }
    println!("The hero ends at x = {:.1} with {} health.", hero.x, hero.health);
    assert!(hero.x > GAP.end && hero.is_on_ground() && hero.health == 2);
    Ok(())
}

//! A random program tells one story as an act tree, as scripts, as machines and as a mix of them,
//! whatever the game does to it.

use fastrand::Rng;
use futures_lite::future::{or, try_zip};

use super::*;

const SEEDS: u64 = 500;

#[derive(Clone, Copy)]
enum Form {
    Tree,
    Script,
    Machine,
}

const FORMS: [Form; 3] = [Form::Tree, Form::Script, Form::Machine];

type Part = BoxAct<World>;

/// A machine that starts in state 0 and ends in state `end`.
fn machine(end: usize, draw: impl FnOnce(&mut Chart<World, usize>)) -> Part {
    let mut chart = Chart::new();
    draw(&mut chart);
    chart.state(end).final_state();
    chart.build().unwrap().start(()).boxed()
}

impl Form {
    fn key(self) -> Part {
        match self {
            Self::Tree => wait_event::<char>().boxed(),
            Self::Script => script(async |host: &Host<World>| (host.event::<char>().await, Ok(())).1).boxed(),
            Self::Machine => machine(1, |chart| {
                chart.state(0);
                chart.from(0).on::<char>().to(1);
            }),
        }
    }

    fn resource(self, handle: ResourceHandle<()>) -> Part {
        match self {
            Self::Tree => wait_for(handle).boxed(),
            Self::Script => script(async move |_: &Host<World>| handle.await).boxed(),
            Self::Machine => machine(1, |chart| {
                chart.state(0).run_with(move |_| try_future(handle.clone()));
                chart.from(0).on_done().to(1);
            }),
        }
    }

    fn sequence(self, parts: Vec<Part>) -> Part {
        match self {
            Self::Tree => seq(parts).boxed(),
            Self::Script => script(async move |host: &Host<World>| {
                for part in parts {
                    host.run(part).await?;
                }
                Ok(())
            })
            .boxed(),
            Self::Machine => machine(parts.len(), |chart| {
                for (state, part) in parts.into_iter().enumerate() {
                    chart.state(state).run(part);
                    chart.from(state).on_done().to(state + 1);
                }
            }),
        }
    }

    fn both(self, a: Part, b: Part) -> Part {
        match self {
            Self::Tree | Self::Machine => para((a, b)).boxed(),
            Self::Script => {
                script(async move |host: &Host<World>| try_zip(host.run(a), host.run(b)).await.map(drop)).boxed()
            }
        }
    }

    /// As `both`, with a script that awaits the handle as any other future.
    fn beside_resource(self, handle: ResourceHandle<()>, part: Part) -> Part {
        match self {
            Self::Tree | Self::Machine => para((self.resource(handle), part)).boxed(),
            Self::Script => {
                script(async move |host: &Host<World>| try_zip(handle.settled(), host.run(part)).await.map(drop))
                    .boxed()
            }
        }
    }

    fn limited(self, part: Part, limit: Duration) -> Part {
        match self {
            Self::Tree => race((part, wait(limit))).boxed(),
            Self::Script => {
                script(async move |host: &Host<World>| or(host.run(part), host.run(wait(limit))).await).boxed()
            }
            Self::Machine => machine(1, |chart| {
                chart.state(0).run(part);
                chart.from(0).on_done().to(1);
                chart.from(0).after(limit).to(1);
            }),
        }
    }
}

struct Writer {
    random: Rng,
    /// Each part takes the next of these.
    forms: &'static [Form],
    handle: ResourceHandle<()>,
    parts: usize,
}

impl Writer {
    fn part(&mut self, depth: u32) -> Part {
        self.parts += 1;
        let (name, form) = (self.parts, self.forms[self.parts % self.forms.len()]);
        let time = Duration::from_nanos(self.random.u64(1..60_000_000));
        let part = match if depth == 0 { self.random.u8(..9) } else { self.random.u8(7..19) } {
            0 | 1 => wait(time).boxed(),
            2 => wait_ticks(self.random.u32(..3)).boxed(),
            3 => call_cx(|_: &mut World, cx| _ = cx.spawn(nothing())).boxed(),
            4 => try_call(|_: &mut World| Err("failed")).boxed(),
            5 => call_cx(|_: &mut World, cx| cx.cancel(Group::named("nobody"))).boxed(),
            6 | 7 => form.key(),
            8 => form.resource(self.handle.clone()),
            9..=11 => form.sequence((0..self.random.u8(1..4)).map(|_| self.part(depth - 1)).collect()),
            12 => form.both(self.part(depth - 1), self.part(depth - 1)),
            13 => form.beside_resource(self.handle.clone(), self.part(depth - 1)),
            14 => form.limited(self.part(depth - 1), time),
            15 => self.part(depth - 1).at_speed(Speed::times(3)).boxed(),
            16 => self.part(depth - 1).guard(|_| true).boxed(),
            17 => self.part(depth - 1).or_else(|_| nothing()).boxed(),
            _ => repeat(2, self.part(depth - 1)).boxed(),
        };
        part.finally_cx(move |world, outcome, cx| world.log.push(format!("{name}:{outcome:?}@{:?}", cx.now()))).boxed()
    }
}

fn story(seed: u64, forms: &'static [Form]) -> Vec<String> {
    let (handle, resolver) = ResourceHandle::pending("level");
    let mut writer = Writer { random: Rng::with_seed(seed), forms, handle, parts: 0 };
    let Rig { mut scheduler, mut world, task } = Rig::of(writer.part(3));
    let (mut random, mut resolver) = (writer.random, Some(resolver));
    for _ in 0..30 {
        match random.u8(..40) {
            0..=5 => scheduler.post('k'),
            6..=8 => scheduler.post_to(task, 'k'),
            9..=10 => scheduler.post_input('k'),
            11..=14 => resolver.take().into_iter().for_each(|resolver| resolver.resolve(())),
            15..=16 => scheduler.pause(task),
            17..=22 => scheduler.resume(task),
            23..=26 => {
                let skipped = scheduler.skip(task, &mut world).ok();
                world.log.push(format!("{:?}", skipped.as_ref().map(std::mem::discriminant)));
            }
            27 => scheduler.cancel(task, &mut world),
            _ => {}
        }
        let has_failed = scheduler.tick(&mut world, ms(random.u64(..9))).is_err();
        world.log.push(format!("{has_failed} {} {}", scheduler.len(), scheduler.is_skip_waiting(task)));
    }
    world.log
}

#[test]
fn scripts_and_machines_tell_the_story_of_the_act_tree() {
    for seed in 0..SEEDS {
        let expected = story(seed, &[Form::Tree]);
        for forms in [&[Form::Script][..], &[Form::Machine], &FORMS] {
            assert_eq!(story(seed, forms), expected, "seed {seed}");
        }
    }
}

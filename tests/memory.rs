//! Allocations in a steady tick, memory that must not pile up, and stacks that must not overflow.

use allocation_counter::measure;
use cuetree::limits::BOX_DEPTH;
use cuetree::prelude::*;

type Game = Scheduler<Tally>;

#[derive(Default)]
struct Tally {
    calls: u64,
    x: f32,
}

const FRAME: Duration = Duration::from_nanos(16_666_667);
const HOUR: Duration = Duration::from_secs(3600);
const GROUP: Group = Group::named("all");

fn count() -> impl Act<Tally> {
    call(|tally: &mut Tally| tally.calls += 1)
}

fn idle(millis: u64) -> impl Act<Tally> {
    wait(Duration::from_millis(millis))
}

fn never() -> impl Act<Tally> {
    wait_event::<std::convert::Infallible>()
}

mod steady_ticks {
    use super::*;

    /// Once warm, 100 tasks of `act`, with `each_frame` before each tick, work without allocating.
    #[track_caller]
    fn assert_steady_with(act: impl Act<Tally>, mut each_frame: impl FnMut(&mut Game, &mut Tally)) {
        let (mut game, mut tally) = (Game::new(), Tally::default());
        (0..100).for_each(|_| _ = game.spawn_in(GROUP, act.clone()));
        let mut play = |frames| {
            tally.calls = 0;
            for _ in 0..frames {
                each_frame(&mut game, &mut tally);
                game.tick(&mut tally, FRAME).unwrap();
            }
            assert!(tally.calls > 0, "the ticks did no work");
        };
        play(300);
        assert_eq!(measure(|| play(600)).count_total, 0);
    }

    #[track_caller]
    fn assert_steady(act: impl Act<Tally>) {
        assert_steady_with(act, |_, _| ());
    }

    #[test]
    fn busy_tasks_allocate_nothing() {
        let busy = |tally: &mut Tally, _: &mut Cx<Tally>| {
            tally.calls += 1;
            Step::Continue
        };
        assert_steady(busy);
        assert_steady(para((busy.boxed(), para(vec![busy; 70]), until(|_| false), never())).guard(|_| true));
    }

    #[test]
    fn timers_allocate_nothing() {
        assert_steady(forever(seq((idle(5), count(), idle(130), wait_ticks(3)))));
        assert_steady(forever(seq((idle(40).timeout(HOUR), count()))).at_speed(Speed::ratio(3, 2)));
    }

    #[test]
    fn timers_of_many_lengths_allocate_nothing() {
        // All of them fall due together every two seconds, so the warm-up meets the busiest instant.
        let loops = (8..=2000).filter(|millis| 2000 % millis == 0).map(|millis| forever(seq((idle(millis), count()))));
        assert_steady(para(loops.collect::<Vec<_>>()));
    }

    #[test]
    fn messages_allocate_nothing() {
        let even = forever(wait_event_if(|number: &u32| number.is_multiple_of(2)).then(|_| count()));
        let listeners = para((each_event(|tally: &mut Tally, _: &char| tally.calls += 1), even, forever(emit(0_u8))));
        let mut reader = None;
        assert_steady_with(listeners, |game, _| {
            game.post_all(0..3_u32);
            game.post_input('x');
            let reader = reader.get_or_insert_with(|| game.reader::<u8>());
            game.read(reader);
        });
    }

    #[test]
    fn a_bounded_sender_allocates_nothing() {
        let mut sender = None;
        assert_steady_with(each_event(|tally: &mut Tally, _: &u32| tally.calls += 1), |game, _| {
            sender.get_or_insert_with(|| game.bounded_sender(8)).send(1_u32).unwrap();
        });
    }

    #[test]
    fn loops_of_composites_allocate_nothing() {
        let slide = tween(|tally: &mut Tally| &mut tally.x, 1.0, FRAME * 2);
        let choice = select(((never(), count()), (idle(9), count())));
        let round = para((repeat(3, count()), race((idle(30), never())), slide, choice));
        assert_steady(forever(round.named("round").finally(|_, _| ())));
    }

    #[test]
    fn loops_of_boxes_and_vecs_allocate_nothing() {
        assert_steady(forever(seq(vec![idle(5).boxed(), para(vec![count(); 3]).boxed()])));
    }

    #[test]
    fn buckets_and_exclusive_things_allocate_nothing() {
        assert_steady(forever(count()).in_bucket(&Bucket::count("work", 7)));
        assert_steady(forever(seq((idle(5), count())).exclusive("camera")));
    }

    #[test]
    fn warm_spawning_allocates_nothing() {
        let spark = || seq((para((idle(20), wait_ticks(1))), count()));
        assert_steady_with(never(), |game, _| {
            game.spawn(spark());
            game.remote().spawn(spark());
            game.spawn(call_cx(move |_: &mut Tally, cx| _ = cx.spawn(spark())));
        });
    }

    #[test]
    fn warm_cancelling_allocates_nothing() {
        let mut last = None;
        assert_steady_with(never(), |game, tally| {
            if let Some(id) = last.replace(game.spawn(seq((count(), race((never(), wait(HOUR))))))) {
                game.cancel(id, tally);
            }
        });
    }
}

mod flat_memory {
    use super::*;

    /// Far less than a byte for each of the 100,000.
    const SLACK: i64 = 16 * 1024;

    /// Runs `round` 100,000 times, and checks that it never holds much more than after the first 1,000.
    #[track_caller]
    fn assert_flat(mut round: impl FnMut()) {
        (0..1000).for_each(|_| round());
        let grown = measure(|| (0..100_000).for_each(|_| round())).bytes_max as i64;
        assert!(grown < SLACK, "grew by {grown} bytes");
    }

    #[test]
    fn tasks_that_each_spawn_the_next_leave_no_chain() {
        fn wave() -> BoxAct<Tally> {
            seq((wait_ticks(1), call_cx(|_, cx| _ = cx.spawn(wave())), wait_ticks(3))).boxed()
        }
        let (mut game, mut tally) = (Game::new(), Tally::default());
        game.spawn(wave());
        assert_flat(|| game.tick(&mut tally, FRAME).unwrap());
    }

    #[test]
    fn an_act_whose_part_is_gone_leaves_no_clock_or_lane() {
        let act = para((idle(50).at_speed(Speed::times(2)), never().in_bucket(&Bucket::count("work", 1))));
        let act = act.try_on_part(|tally: &mut Tally| (tally.x == 0.0).then_some(tally));
        let (mut game, mut tally) = (Game::new(), Tally::default());
        assert_flat(|| {
            let id = game.spawn(act.clone());
            tally.x = 0.0;
            _ = game.tick(&mut tally, Duration::from_micros(1));
            tally.x = 1.0;
            game.cancel(id, &mut tally);
        });
        assert!(game.tick(&mut tally, FRAME).is_err() && game.is_empty());
    }

    /// Starts and cancels the wait both as a task and as the loser of a race in a task that lives on.
    #[track_caller]
    fn assert_leaves_nothing<A: Act<Tally>>(wait: impl FnOnce(&mut Game) -> A) {
        let (mut game, mut tally) = (Game::new(), Tally::default());
        let capture = std::rc::Rc::new(());
        let held = capture.clone();
        let wait = wait(&mut game).finally(move |tally, outcome| {
            tally.calls += u64::from(outcome == Outcome::Cancelled);
            drop(held);
        });
        let looping = game.spawn(forever(race((wait.clone(), wait_ticks(1)))));
        assert_flat(|| {
            let id = game.spawn(wait.clone());
            game.tick(&mut tally, Duration::from_micros(1)).unwrap();
            game.cancel(id, &mut tally);
        });
        game.cancel(looping, &mut tally);
        drop(wait);
        assert_eq!((tally.calls, std::rc::Rc::strong_count(&capture)), (2 * 101_000, 1));
    }

    #[test]
    fn cancelled_timers_leave_nothing() {
        assert_leaves_nothing(|_| wait(HOUR));
        assert_leaves_nothing(|_| wait(HOUR).timeout(HOUR).at_speed(Speed::times(2)));
    }

    #[test]
    fn cancelled_tick_counts_and_tweens_leave_nothing() {
        assert_leaves_nothing(|_| wait_ticks(u32::MAX));
        assert_leaves_nothing(|_| tween(|tally: &mut Tally| &mut tally.x, 1.0, HOUR));
    }

    #[test]
    fn cancelled_waits_for_messages_leave_nothing() {
        assert_leaves_nothing(|_| never());
        let key = String::from("captured");
        assert_leaves_nothing(|_| wait_event_if(move |pressed: &String| *pressed == key));
    }

    #[test]
    fn cancelled_waits_for_resources_leave_nothing() {
        let (level, _resolver) = ResourceHandle::<()>::pending("level");
        assert_leaves_nothing(|_| wait_for(level));
        let fresh = |_: &mut Tally| std::rc::Rc::new(ResourceHandle::<()>::pending("fresh"));
        assert_leaves_nothing(|_| with(fresh, |both| wait_for(both.0.clone())));
    }

    #[test]
    fn cancelled_joins_leave_nothing() {
        assert_leaves_nothing(|game| join(game.spawn(never())));
    }

    #[test]
    fn cancelled_places_in_line_leave_nothing() {
        assert_leaves_nothing(|game| {
            game.spawn(never().exclusive("camera"));
            count().exclusive("camera")
        });
        assert_leaves_nothing(|_| repeat(u32::MAX, call(|_: &mut Tally| ())).in_bucket(&Bucket::count("work", 1)));
    }

    #[test]
    fn cancelled_loads_leave_nothing() {
        let (open, gate) = std::sync::mpsc::channel::<()>();
        assert_leaves_nothing(|game| {
            game.set_loader_threads(1);
            game.spawn(unique(load("blocker", move |_| gate.recv())));
            load("queued", |_| Ok::<_, String>(()))
        });
        drop(open);
    }

    #[test]
    fn ended_tasks_leave_no_groups_pauses_speeds_or_followers() {
        let (mut game, mut tally) = (Game::new(), Tally::default());
        let (lasting, mut owner) = (game.spawn(never()), 0);
        assert_flat(|| {
            owner += 1;
            let group = Group::of("enemy", owner);
            let id = game.spawn_in(group, each_event(|_, _: &u32| ()));
            let follower = game.spawn_after([lasting, id], count());
            game.tick(&mut tally, Duration::ZERO).unwrap();
            game.set_speed(id, Speed::times(2));
            game.pause(id);
            game.progress(follower);
            game.post(1_u32);
            game.tick(&mut tally, Duration::ZERO).unwrap();
            game.cancel(group, &mut tally);
        });
        assert_eq!(game.len(), 1);
    }

    #[test]
    fn a_task_cancelled_in_a_timed_pause_leaves_nothing() {
        let (mut game, mut tally) = (Game::new(), Tally::default());
        assert_flat(|| {
            let id = game.spawn(never());
            game.pause_for(id, HOUR);
            game.tick(&mut tally, Duration::from_micros(1)).unwrap();
            game.cancel(id, &mut tally);
        });
    }

    #[test]
    fn a_line_of_tasks_that_spawn_their_successors_leaves_nothing() {
        fn link(tally: &mut Tally, cx: &mut Cx<Tally>) -> Step {
            tally.calls += 1;
            cx.spawn(seq((wait_ticks(1), link)));
            Step::Done
        }
        let (mut game, mut tally) = (Game::new(), Tally::default());
        game.spawn(seq((link, never())));
        assert_flat(|| game.tick(&mut tally, FRAME).unwrap());
        assert_eq!(tally.calls, 101_000);
    }

    #[test]
    fn skips_leave_nothing() {
        let (mut game, mut tally) = (Game::new(), Tally::default());
        assert_flat(|| {
            let id = game.spawn(seq((idle(500), emit(1_u32), count())));
            game.skip(id, &mut tally).unwrap();
            game.tick(&mut tally, FRAME).unwrap();
        });
        assert_eq!(tally.calls, 101_000);
    }

    /// After `burst` has made 200,000 messages, a few seconds of light traffic give the memory back.
    #[track_caller]
    fn assert_given_back(burst: impl FnOnce(&mut Game, &mut Tally)) {
        let (mut game, mut tally) = (Game::new(), Tally::default());
        game.spawn_in(GROUP, each_event(|tally: &mut Tally, _: &u64| tally.calls += 1));
        game.tick(&mut tally, FRAME).unwrap();
        let memory = measure(|| {
            burst(&mut game, &mut tally);
            for _ in 0..300 {
                game.post(0_u64);
                game.tick(&mut tally, FRAME).unwrap();
            }
        });
        assert_eq!(tally.calls, 200_300);
        assert!(memory.bytes_max >= 200_000 * 8 && memory.bytes_current < 4 * SLACK, "{memory:?}");
    }

    #[test]
    fn a_burst_of_posts_is_given_back() {
        assert_given_back(|game, _| game.post_all(0..200_000_u64));
        assert_given_back(|game, _| (0..200_000_u64).for_each(|number| (game.post(number), game.post('x')).0));
    }

    #[test]
    fn a_burst_from_a_sender_is_given_back() {
        assert_given_back(|game, _| {
            let sender = game.sender();
            (0..200_000_u64).for_each(|number| sender.send(number).unwrap());
        });
    }

    #[test]
    fn a_burst_from_a_remote_is_given_back() {
        assert_given_back(|game, _| (0..200_000_u64).for_each(|number| game.remote().post(number)));
    }

    #[test]
    fn a_burst_kept_through_a_pause_is_given_back() {
        assert_given_back(|game, tally| {
            game.pause(GROUP);
            game.post_all(0..200_000_u64);
            game.tick(tally, FRAME).unwrap();
            game.resume(GROUP);
        });
    }
}

mod stacks {
    use super::*;

    const CHAIN: u64 = 1_000_000;

    fn on_stack(bytes: usize, code: impl FnOnce() + Send + 'static) {
        std::thread::Builder::new().stack_size(bytes).spawn(code).unwrap().join().unwrap();
    }

    /// A chain of counts that stops half way for a tick.
    fn chain() -> Graph<Tally> {
        let mut graph = Graph::new();
        let mut last = None;
        for node in 0..CHAIN {
            let step = seq((wait_ticks((node == CHAIN / 2).into()), count()));
            last = Some(graph.add_unnamed(step).after(last).id());
        }
        graph
    }

    #[test]
    fn a_million_node_chain_plans_runs_cancels_and_drops() {
        on_stack(256 * 1024, || {
            let graph = chain();
            let plan = graph.plan().unwrap();
            assert_eq!((plan.level_ids().len() as u64, plan.max_parallelism()), (CHAIN, 1));

            let (mut game, mut tally) = (Game::new(), Tally::default());
            let act = graph.build().unwrap();
            let (cancelled, finished) = (game.spawn(act.clone()), game.spawn(act.clone()));
            game.tick(&mut tally, FRAME).unwrap();
            assert!((game.progress(finished).unwrap() - 0.5).abs() < 1e-3);
            game.cancel(cancelled, &mut tally);
            game.tick(&mut tally, FRAME).unwrap();
            assert_eq!((tally.calls, game.len()), (CHAIN / 2 + CHAIN, 0));
        });
    }

    #[test]
    fn a_long_cycle_is_reported() {
        on_stack(256 * 1024, || {
            let mut graph = Graph::new();
            (0..100_000)
                .for_each(|node| _ = graph.add(node.to_string(), count()).after([((node + 1) % 100_000).to_string()]));
            let error = graph.plan().unwrap_err();
            assert!(error.to_string().len() < 1000);
            assert!(matches!(error, PlanError::Cycle { cycle, .. } if cycle.len() == 100_000));
        });
    }

    #[test]
    fn long_chains_of_steps_and_of_tasks_run_and_cancel() {
        on_stack(256 * 1024, || {
            let (mut game, mut tally) = (Game::new(), Tally::default());
            let first = game.spawn(seq(vec![count(); CHAIN as usize]));
            let joined = (0..50_000).fold(first, |before, _| game.spawn(seq((join(before), count()))));
            (0..50_000).fold(joined, |before, _| game.spawn_after([before], count()));
            let doomed = game.spawn(never());
            (0..50_000).fold(doomed, |before, _| game.spawn_after([before], count()));
            game.tick(&mut tally, FRAME).unwrap();
            game.cancel(doomed, &mut tally);
            assert_eq!((tally.calls, game.len()), (CHAIN + 100_000, 0));
        });
    }

    type Fold = fn(BoxAct<Tally>) -> BoxAct<Tally>;

    const FOLDS: [Fold; 12] = [
        |tree| seq((tree, count())).boxed(),
        |tree| seq((count(), tree)).boxed(),
        |tree| para((idle(1), tree)).boxed(),
        |tree| race(vec![tree, never().boxed()]).boxed(),
        |tree| tree.boxed(),
        |tree| tree.named("step").finally(|_, _| ()).weight(2).boxed(),
        |tree| tree.timeout(HOUR).guard(|_| true).boxed(),
        |tree| tree.at_speed(Speed::NORMAL).exclusive("camera").boxed(),
        |tree| tree.on_part(|tally: &mut Tally| tally).boxed(),
        |tree| tree.interrupt(never(), nothing()).boxed(),
        |tree| with(|_| (), |()| tree).boxed(),
        |tree| {
            let mut graph = Graph::new();
            graph.add("node", tree);
            graph.build().unwrap().boxed()
        },
    ];

    /// Clones, runs, reads, cancels and drops a tree of `depth` boxes, on the stack that Rust gives a thread.
    fn play_folded(depth: u16, check: fn(Result<(), TickError>, &Tally)) {
        on_stack(256 * 1024, move || {
            for fold in FOLDS {
                let leaf = seq((idle(20), call(|tally: &mut Tally| tally.x = 1.0)));
                let tree = (1..depth).fold(leaf.boxed(), |tree, _| fold(tree));
                let (mut game, mut tally) = (Game::new(), Tally::default());
                let id = game.spawn(tree.clone());
                assert_eq!(game.progress(id), Some(0.0));
                let first = game.tick(&mut tally, FRAME);
                assert!(game.progress(id).is_none_or(|done| done < 1.0));
                check(first.and_then(|()| game.tick(&mut tally, FRAME)), &tally);
                assert!(game.is_empty());

                let cancelled = game.spawn(tree);
                assert_eq!(game.tick(&mut tally, FRAME).is_ok(), game.is_alive(cancelled));
                game.cancel(cancelled, &mut tally);
            }
        });
    }

    #[test]
    fn boxes_nested_within_the_limit_run() {
        play_folded(BOX_DEPTH / 2, |result, tally| assert!(result.is_ok() && tally.x == 1.0, "{result:?}"));
    }

    #[test]
    fn thousands_of_nested_boxes_run_or_fail_clearly() {
        play_folded(20_000, |result, tally| match result {
            Ok(()) => assert_eq!(tally.x, 1.0),
            Err(failed) => assert!(matches!(failed.errors()[0].downcast_ref(), Some(Fault::TooDeep)), "{failed}"),
        });
    }
}

//! Skips beside input, bystanders, pauses and other skips.

use cuetree::prelude::*;
use cuetree::{Progress, SkipReport, Walk};

use crate::support::*;

fn reports(stage: &mut Stage) -> impl FnMut(&mut Stage) -> Vec<Skipped> + use<> {
    let reader = stage.scheduler.reader::<SkipReport>();
    move |stage| stage.scheduler.read(&reader).iter().map(|report| report.skipped.clone()).collect()
}

fn is_waiting(skipped: Skipped) -> bool {
    matches!(skipped, Skipped::Waiting { .. })
}

#[test]
fn a_skip_that_went_on_by_itself_leaves_nothing_for_the_next() {
    let (handle, _resolver) = ResourceHandle::<()>::pending("level");
    let (mut stage, other) = Stage::with(idle(9000));
    let id = stage.spawn(race((wait_for(handle), wait_ticks(1))));
    assert!(is_waiting(stage.skip(id)));
    stage.ticks(10, 10);
    stage.spawn(busy("bystander"));
    assert_eq!((stage.skip(other), stage.log()), (DONE, String::new()));
}

#[test]
fn input_outlasts_a_skip_that_skips_nothing() {
    let (mut stage, id) = Stage::with(hear("choice").stops_skip());
    stage.tick(0);
    stage.scheduler.post_input(1_u32);
    assert_eq!(stage.skip(id), Skipped::Stopped);
    stage.tick(0);
    assert!(stage.scheduler.is_empty());

    let (handle, _resolver) = ResourceHandle::<()>::pending("level");
    let id = stage.spawn(wait_for(handle).interrupt(wait_event::<u32>(), note("back")));
    stage.tick(0);
    stage.scheduler.post_input(1_u32);
    assert!(is_waiting(stage.skip(id)));
    assert_eq!(stage.tick(0), "back@0");
}

#[test]
fn the_key_that_skips_does_not_answer_the_choice_that_the_skip_reaches() {
    let (mut stage, id) = Stage::with(seq((idle(100), hear("choice").stops_skip())));
    stage.scheduler.post_input(1_u32);
    assert_eq!(stage.skip(id), Skipped::Stopped);
    assert_eq!(stage.tick(10), "");
}

#[test]
fn an_endless_sliced_job_has_a_budget_in_a_skip() {
    let job = |world: &mut World, cx: &mut Cx<World>| {
        while !cx.is_slice_spent() {
            world.count += 1;
        }
        Step::Continue
    };
    let (mut stage, id) = Stage::with(idle(1000).with_background(job.in_bucket(&Bucket::count("work", 4))));
    assert_eq!((stage.skip(id), stage.world.count), (DONE, 4 * 60));
}

#[test]
fn time_does_not_outrun_a_bystander() {
    let beat = || forever(seq((idle(1000), count())));
    let (mut stage, holder) = Stage::with(idle(500).exclusive("camera"));
    stage.tick(0);
    let in_line = stage.spawn(after(1500, "shot").exclusive("camera").with_background(beat()));
    let joining = stage.spawn(seq((join(holder), note("joined"))).with_background(beat()));
    assert!(is_waiting(stage.skip(in_line)) && is_waiting(stage.skip(joining)));
    assert_eq!((stage.tick(500).as_str(), stage.world.count), ("shot@2000 joined@500", 1));
}

#[test]
fn a_waiting_skip_costs_other_tasks_timers_no_walk() {
    #[derive(Clone)]
    struct Counted(std::rc::Rc<std::cell::Cell<u32>>);

    impl Act<World> for Counted {
        fn run(&mut self, _: &mut World, cx: &mut Cx<World>) -> Step {
            cx.suspend_on_event::<u32>()
        }

        fn walk(&self, _: &mut Walk<World>) -> Progress {
            self.0.update(|walks| walks + 1);
            Progress::UNSTARTED
        }
    }

    let counted = Counted(Default::default());
    let (mut stage, id) = Stage::with(counted.clone());
    assert!(is_waiting(stage.skip(id)));
    stage.spawn(forever(idle(1)));
    counted.0.set(0);
    stage.tick(500);
    assert_eq!(counted.0.get(), 1);
}

#[test]
fn a_choice_ends_a_waiting_skip() {
    let (handle, resolver) = ResourceHandle::pending("level");
    let scene = seq((idle(100), wait_event::<u32>().stops_skip(), after(1000, "branch")));
    let (mut stage, id) = Stage::with(para((wait_for(handle), scene)));
    let mut reports = reports(&mut stage);
    assert!(is_waiting(stage.skip(id)));
    stage.tick(100);
    assert_eq!(reports(&mut stage), [Skipped::Stopped]);
    stage.scheduler.post(1_u32);
    resolver.resolve(());
    assert_eq!(stage.tick(10), "");
}

#[test]
fn a_waiting_skip_respects_a_later_pause_and_can_be_called_off() {
    for calls_off in [false, true] {
        let (handle, resolver) = ResourceHandle::pending("level");
        let (mut stage, id) = Stage::with(seq((wait_for(handle), after(1000, "end"))));
        assert!(is_waiting(stage.skip(id)));
        stage.scheduler.pause(id);
        resolver.resolve(());
        assert_eq!(stage.tick(10), "");
        if calls_off {
            stage.scheduler.cancel_skip(id);
        }
        stage.scheduler.resume(id);
        assert_eq!(stage.tick(10), if calls_off { "" } else { "end@1000" });
    }
}

#[test]
fn a_waiting_skip_reports_only_news_and_always_its_end() {
    let (mut stage, id) = Stage::with(never().with_background(hear_all("chatter")));
    let mut reports = reports(&mut stage);
    assert!(is_waiting(stage.skip(id)));
    stage.scheduler.post(1_u32);
    stage.tick(10);
    assert_eq!(reports(&mut stage), []);
    stage.cancel(id);
    assert_eq!(reports(&mut stage), [Skipped::Ended(Outcome::Cancelled)]);
}

#[test]
fn a_refused_skip_has_no_effect() {
    let (mut stage, id) = Stage::with(para((after(100, "voice").omit_on_skip(), never().stops_skip())));
    stage.tick(0);
    assert_eq!(stage.skip(id), Skipped::Stopped);
    assert_eq!(stage.tick(100), "voice@100");
}

#[test]
fn a_skip_follows_what_a_remote_asked_before_it() {
    let (mut stage, id) = Stage::with(after(100, "end"));
    stage.scheduler.remote().cancel(id);
    assert_eq!((stage.skip(id), stage.log()), (Skipped::Gone, String::new()));
}

#[test]
fn a_task_at_speed_zero_is_skipped_as_a_paused_one_is() {
    let (mut stage, id) = Stage::with(after(100, "end"));
    stage.scheduler.set_speed(id, Speed::times(0));
    assert_eq!((stage.skip(id), stage.log().as_str()), (DONE, "end@100"));
}

#[test]
fn a_skip_that_is_asked_for_again_during_a_skip_is_made_and_reported_once() {
    let (mut stage, other) = Stage::with(after(50, "other"));
    let mut reports = reports(&mut stage);
    let scene = stage.spawn(repeat(2, ask(move |cx, _| [other, cx.id()].into_iter().for_each(|id| cx.skip(id)))));
    assert_eq!((stage.skip(scene), stage.log()), (DONE, "other@50".into()));
    assert_eq!(reports(&mut stage), [DONE]);
}

#[test]
fn skips_that_are_left_for_the_next_tick_are_work() {
    let mut stage = Stage::new();
    (0..3 * cuetree::limits::NESTED_SKIPS).for_each(|_| _ = stage.spawn(idle(50)));
    let scene = stage.scheduler.spawn(ask(|cx, ids| ids.iter().for_each(|&id| cx.skip(id))));
    stage.skip(scene);
    stage.tick(0);
    assert_eq!(stage.scheduler.idle_time(ms(16)), Some(Duration::ZERO));
    stage.tick(0);
    assert!(stage.scheduler.is_empty());
}

#[test]
fn a_guard_sees_the_last_thing_that_happens_in_a_skip() {
    let (mut stage, id) = Stage::with(seq((idle(5), raise_flag(), never())).guard(|world| !world.flag));
    assert_eq!(stage.skip(id), DONE);
}

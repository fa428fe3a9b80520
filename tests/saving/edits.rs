//! Old saves in scripts that a patch has changed.

use cuetree::prelude::*;
use cuetree::save::{self, LoadError};

use crate::{Log, catalog_of, loaded, pause, playing, recipe, rest, saved_at, say, secs};

fn named(name: &str, seconds: u64) -> BoxAct<Log> {
    seq((pause(seconds), say(name))).named(name).boxed()
}

fn mark(name: &str) -> BoxAct<Log> {
    checkpoint(name).boxed()
}

/// The rest of `new`, from a save made in `old` after three seconds.
fn resumed(old: impl Act<Log>, new: impl Act<Log>) -> String {
    rest(&mut loaded(&saved_at(old, 3), &catalog_of(new)).unwrap())
}

/// Why that is refused, and the rest after the restart that is offered.
fn restarted(old: impl Act<Log>, new: impl Act<Log>) -> (String, String) {
    let (save, catalog, mut scheduler) = (saved_at(old, 3), catalog_of(new), Scheduler::new());
    let Err(LoadError::Misplaced(offered)) = scheduler.load(&save, &catalog) else { panic!("it was not refused") };
    assert!(scheduler.is_empty());
    let taken = scheduler.load_or_restart(&save, &catalog).unwrap();
    assert_eq!(format!("{offered:?}"), format!("{taken:?}"));
    // A restart is itself saved, even before its first tick.
    let mut scheduler = loaded(&scheduler.save(&catalog).unwrap(), &catalog).unwrap();
    (offered.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"), rest(&mut scheduler))
}

#[test]
fn a_named_step_resumes_whatever_is_added_or_removed_around_it() {
    let old = seq([say("a"), named("walk", 5), say("z")]);
    assert_eq!(resumed(old.clone(), seq([pause(9), say("a"), named("walk", 5), say("y"), say("z")])), "walk@5 y@5 z@5");
    assert_eq!(resumed(old, seq([named("walk", 5)])), "walk@5");
}

#[test]
fn a_name_is_found_through_unnamed_sequences_adapters_and_forks() {
    let scene = |more: usize| {
        let lines = |last| seq(vec![say("more"); more].into_iter().chain([last]).collect::<Vec<_>>());
        let inner =
            lines(named("walk", 5)).timeout(secs(50)).on_skip(nothing()).finally(|log, _| log.push("tidy".into()));
        lines(para((inner, pause(6))).exclusive("stage").boxed())
    };
    assert_eq!(resumed(scene(0), scene(2)), "walk@5 tidy");
}

#[test]
fn unnamed_steps_resume_between_names_that_enclose_no_edit() {
    let old = seq([say("a"), mark("gate"), say("b"), pause(5), say("c"), named("end", 1)]);
    let new = seq([say("x"), say("a"), mark("gate"), say("b"), pause(5), say("c"), named("end", 1), say("y")]);
    assert_eq!(resumed(old, new), "c@5 end@6 y@6");
}

#[test]
fn changed_text_and_durations_count_from_where_each_wait_began() {
    let scene = |line, first, second| seq([pause(first), pause(second), say(line)]);
    assert_eq!(resumed(scene("old", 1, 5), scene("new", 9, 8)), "new@9");
    assert_eq!(resumed(scene("old", 1, 5), scene("new", 1, 1)), "new@3");
    let limited = |limit| pause(99).timeout(secs(limit)).or_else(|_| say("late"));
    assert_eq!(resumed(limited(4), limited(7)), "late@7");
    let lasting = |time| seq((during(secs(time), |log: &mut Log, dt| log.push(format!("{dt:?}"))), say("end")));
    assert_eq!(resumed(lasting(4), lasting(10)), "7s end@10");
}

#[test]
fn a_line_added_among_unnamed_steps_is_refused_and_the_checkpoint_offered() {
    let old = seq([say("a"), mark("one"), mark("two"), say("b"), pause(5), say("c"), mark("three")]).named("gate");
    let new =
        seq([say("a"), mark("one"), mark("two"), say("b"), pause(1), pause(5), say("c"), mark("three")]).named("gate");
    let why = "task 0 (`scene`) at gate > step 5: it has no name, and it or its neighbours have changed; \
               its restart is from checkpoint `two`";
    assert_eq!(restarted(old, new), (why.into(), "b@3 c@9".into()));
}

#[test]
fn with_no_checkpoint_the_task_starts_from_its_beginning() {
    let (why, rest) = restarted(seq([say("a"), named("walk", 5)]), seq([say("a"), named("run", 5)]));
    assert_eq!(why, "task 0 (`scene`) at walk: no one step has that name now; its restart is from its beginning");
    assert_eq!(rest, "a@3 run@8");
}

#[test]
fn a_checkpoint_in_a_finished_chapter_counts_unless_it_may_not_have_been_passed() {
    let chapter = |name| seq([say("a"), mark(name), say(name)]);
    let maybe = if_else(|_: &Log| false, chapter("branch"), nothing());
    let scene = |last| seq((chapter("inn").named("one").finally(|_, _| {}), maybe.clone(), last));
    assert_eq!(restarted(scene(named("walk", 5)), scene(named("run", 5))).1, "inn@3 run@8");
}

#[test]
fn a_restart_leaves_what_runs_outside_its_sequence_as_it_was() {
    let scene = |step| repeat(2, para((seq([say("a"), mark("here"), step]), named("beside", 4))));
    assert_eq!(restarted(scene(named("walk", 5)), scene(named("run", 5))).1, "beside@4 run@8 a@8 beside@12 run@13");
}

#[test]
fn it_never_resumes_where_an_edit_leaves_doubt() {
    let walk = || named("walk", 5);
    let edits = [
        // The name is no longer that of one step.
        (seq([walk()]).boxed(), seq([walk(), walk()]).boxed()),
        // A step that has run would run again, or one that has not would be passed over.
        (seq([named("gift", 1), walk()]).boxed(), seq([walk(), named("gift", 1)]).boxed()),
        (seq([walk(), named("gift", 1)]).boxed(), seq([named("gift", 1), walk()]).boxed()),
        (seq([named("gift", 1), say("a").named("a").boxed(), walk()]).boxed(), {
            seq([walk(), seq([named("gift", 1), say("a").named("a").boxed()]).boxed()]).boxed()
        }),
        (seq([seq([named("gift", 1), named("a", 1)]).boxed(), walk()]).boxed(), {
            seq([named("a", 1), walk(), named("gift", 1)]).boxed()
        }),
        (pause(5).named("step").boxed(), wait_event::<u8>().named("step").boxed()),
        (walk(), walk().finally(|_, _| {}).boxed()),
        (walk().exclusive("camera").boxed(), walk().exclusive("voice").boxed()),
        (para([walk()]).boxed(), para([walk(), named("sing", 1)]).boxed()),
        (para([walk(), named("sing", 9)]).boxed(), para([walk()]).boxed()),
        (para([walk()]).boxed(), race([walk()]).boxed()),
        (with(|_: &mut Log| 5_u64, |&n| pause(n)).boxed(), with(|_: &mut Log| 5_u32, |&n| pause(n.into())).boxed()),
    ];
    for (number, (old, new)) in edits.into_iter().enumerate() {
        assert!(matches!(loaded(&saved_at(old, 3), &catalog_of(new)), Err(LoadError::Misplaced(_))), "edit {number}");
    }
}

#[test]
fn named_branches_of_a_fork_or_a_choice_may_change_places() {
    assert_eq!(resumed(para([named("a", 1), named("b", 5)]), para([named("b", 5), named("a", 1)])), "b@5");
    let choice = |first, second| if_else(|_: &Log| true, named(first, 5), named(second, 5));
    assert_eq!(resumed(choice("yes", "no"), choice("no", "yes")), "yes@5");
}

fn graph(nodes: &[(&str, u64, &[&str])]) -> impl Act<Log> + use<> {
    let mut graph = Graph::new();
    nodes.iter().for_each(|&(name, time, after)| _ = graph.add(name, seq((pause(time), say(name)))).after(after));
    graph.build().unwrap()
}

#[test]
fn a_graph_may_gain_nodes_that_nothing_started_depends_on() {
    let old = || graph(&[("a", 1, &[]), ("b", 4, &["a"]), ("c", 1, &["b"])]);
    let new = graph(&[("new", 4, &["a"]), ("c", 1, &["b", "new"]), ("a", 1, &[]), ("b", 4, &["a"])]);
    assert_eq!(resumed(old(), new), "b@5 new@7 c@8");
    let (why, _) =
        restarted(old(), graph(&[("new", 1, &[]), ("a", 1, &[]), ("b", 4, &["a", "new"]), ("c", 1, &["b"])]));
    assert!(why.contains("`b` has started"), "{why}");
    // Under another name, a node that is done would run again.
    restarted(old(), graph(&[("renamed", 1, &[]), ("b", 4, &[]), ("c", 1, &["b"])]));
}

fn machine(states: &[&'static str]) -> impl Act<Log> + use<> {
    let mut chart = Chart::<Log, &str>::new();
    chart.state("home").initial(states[states.len() - 1]);
    states.iter().for_each(|&state| _ = chart.state(state).inside("home").run(say(state)));
    chart.state("away");
    chart.from("home").after(secs(2)).to("away");
    chart.from("away").after(secs(99)).to_history("home");
    chart.build().unwrap().start(())
}

#[test]
fn a_machine_knows_its_states_and_history_by_name() {
    assert_eq!(resumed(machine(&["hall", "study"]), machine(&["study", "attic", "hall"])), "study@101");
    assert!(restarted(machine(&["hall", "study"]), machine(&["hall"])).0.contains("was last left in"));
}

#[test]
fn a_cue_that_a_new_offset_moves_past_another_is_not_taken_for_it() {
    let cues = |first, second| timeline().at(secs(first), say("flash")).at(secs(second), say("thunder"));
    assert_eq!(resumed(cues(1, 5), cues(2, 7)), "thunder@7");
    restarted(cues(1, 5), cues(6, 5));
    let cues = |first| timeline().at(secs(first), named("flash", 0)).at(secs(5), named("thunder", 0));
    assert_eq!(resumed(cues(4), cues(6)), "thunder@5 flash@6");
    // It is no change to the timeline's neighbours.
    let later = |first| seq((pause(5), timeline().at(secs(first), say("a")).at(secs(2), say("b"))));
    assert_eq!(resumed(later(1), later(3)), "b@7 a@8");
}

#[test]
fn a_checkpoint_inside_the_part_that_was_lost_counts() {
    let chapter = || seq([say("gift"), mark("paid"), say("b"), named("walk", 5)]);
    let scene = |title| seq((mark("start"), say("a"), chapter().named(title)));
    assert_eq!(restarted(scene("one"), scene("first")).1, "b@3 walk@8");
    let (why, rest) = restarted(chapter(), chapter().finally(|log, _| log.push("tidy".into())));
    assert!(why.ends_with("its restart is from checkpoint `paid`"), "{why}");
    assert_eq!(rest, "b@3 walk@8 tidy");
}

#[test]
fn a_restart_does_not_jump_ahead_to_another_checkpoint_of_the_same_name() {
    let old = seq([say("a"), mark("here"), named("walk", 5), mark("here"), say("z")]);
    assert_eq!(restarted(old, seq([say("a"), named("run", 5), mark("here"), say("z")])).1, "a@3 run@8 z@8");
    let scene = |title| seq((repeat(1, seq([mark("here"), named("walk", 5)])).named(title), mark("here"), say("z")));
    assert_eq!(restarted(scene("one"), scene("first")).1, "walk@8 z@8");
}

#[test]
fn a_task_that_is_yet_to_begin_at_a_checkpoint_still_does_after_a_load() {
    let scene = |name| seq([say("gift"), mark(name), say("b")]);
    let mut scheduler = Scheduler::new();
    scheduler.spawn(save::from_checkpoint(recipe(scene("paid")).start(()), "paid").unwrap());
    let catalog = catalog_of(scene("paid"));
    let save = loaded(&scheduler.save(&catalog).unwrap(), &catalog).unwrap().save(&catalog).unwrap();
    assert_eq!(rest(&mut loaded(&save, &catalog).unwrap()), "b@0");
    assert!(matches!(loaded(&save, &catalog_of(scene("renamed"))), Err(LoadError::Misplaced(_))));
}

/// Sleeps in "idle", with whatever transitions `edit` adds.
fn sleeper(edit: fn(&mut Chart<Log, &'static str>)) -> impl Act<Log> {
    let mut chart = Chart::new();
    for state in ["idle", "alert", "bored"] {
        chart.state(state).on_entry(move |log: &mut Log, me| log.push(format!("{state}@{}", me.cx.now().as_secs())));
    }
    edit(&mut chart);
    chart.build().unwrap().start(())
}

#[test]
fn a_sleeping_machine_looks_at_a_condition_that_it_has_gained() {
    let watchful = || sleeper(|chart| chart.from("idle").when(|_, _| true).to("alert"));
    assert_eq!(resumed(sleeper(|_| {}), watchful()), "alert@3");
    assert_eq!(resumed(para((pause(9), sleeper(|_| {}))), para((pause(9), watchful()))), "alert@3");
}

#[test]
fn a_pause_holds_for_a_transition_that_a_machine_has_gained() {
    let mut scheduler = playing(sleeper(|_| {}), 3);
    let id = scheduler.inspect().tasks[0].id;
    scheduler.pause_for(id, secs(2));
    let save = scheduler.save(&catalog_of(sleeper(|_| {}))).unwrap();
    let listener = || sleeper(|chart| chart.from("idle").on::<char>().to("alert"));
    let mut plain = playing(listener(), 3);
    plain.pause_for(id, secs(2));
    let [found, expected] = [loaded(&save, &catalog_of(listener())).unwrap(), plain].map(|mut scheduler| {
        scheduler.post('!');
        rest(&mut scheduler)
    });
    assert_eq!((found.as_str(), expected.as_str()), ("alert@3", "alert@3"));
}

#[test]
fn a_delay_of_a_state_is_not_taken_for_another() {
    let old = sleeper(|chart| {
        chart.from("idle").after(secs(9)).to("bored");
        chart.from("idle").after(secs(5)).to("alert");
    });
    let new = sleeper(|chart| {
        chart.from("idle").after(secs(5)).to("alert");
        chart.from("idle").after(secs(9)).to("bored");
    });
    assert!(restarted(old, new).0.contains("the delays of state `idle` have changed places"));
}

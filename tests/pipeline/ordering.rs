//! Order by name, by type and by data, and the errors when there is none.

use cuetree::pipeline::{BuildError, Builder, NodeStep, Order, Reason, System};
use cuetree::prelude::*;

use crate::{DT, on, refusal, said, says};

macro_rules! system {
    ($type:ident, $name:literal $(, $side:ident $other:ident)*) => {
        struct $type;

        impl System for $type {
            const NAME: &str = $name;
            type Data<'a> = &'a mut Vec<&'static str>;

            fn order(_order: &mut Order) {
                $(_order.$side::<$other>();)*
            }

            fn run(&mut self, log: Self::Data<'_>) -> NodeStep {
                log.push($name);
                NodeStep::Done
            }
        }
    };
}
system!(Input, "input", before Physics);
system!(Physics, "physics");
system!(Animation, "animation", after Physics);
system!(Sound, "sound");
system!(OtherSound, "sound");
system!(Hen, "hen", after Egg);
system!(Egg, "egg", after Hen);

#[test]
fn after_and_before_give_the_levels() {
    let mut builder = Pipeline::builder();
    builder.add("render", says("render")).after(["physics", "physics"]);
    builder.add("ai", says("ai")).before(vec![String::from("render")]);
    builder.add("physics", says("physics"));
    builder.add("input", says("input")).before(["ai", "physics"]);
    let mut pipeline = on(2, builder);
    assert_eq!(pipeline.plan().levels(), [vec!["input"], vec!["ai", "physics"], vec!["render"]]);
    assert_eq!(pipeline.plan().edges().len(), 4);
    assert_eq!(said(&mut pipeline), ["input", "ai", "physics", "render"]);
}

#[test]
fn an_empty_pipeline_runs() {
    let mut pipeline = on(2, Pipeline::builder());
    assert!(said(&mut pipeline).is_empty() && pipeline.critical_path().is_empty());
}

#[test]
fn the_order_of_adding_systems_never_shows() {
    let mut adders: [fn(&mut Builder); 5] = [
        |builder| _ = builder.add_system(Input),
        |builder| _ = builder.add_system(Physics),
        |builder| _ = builder.add_system(Animation),
        |builder| _ = builder.add_system(Sound),
        |builder| _ = builder.add("zero", |log: &mut Vec<&'static str>| log.push("zero")),
    ];
    for seed in 0..50 {
        fastrand::Rng::with_seed(seed).shuffle(&mut adders);
        let mut builder = Pipeline::builder();
        builder.insert(Vec::<&str>::new());
        adders.iter().for_each(|add| add(&mut builder));
        let mut pipeline = on(2, builder);
        pipeline.run(&(), DT).unwrap();
        assert_eq!(pipeline.get::<Vec<&str>>().unwrap(), &["zero", "input", "physics", "animation", "sound"]);
    }
}

#[test]
fn a_missing_system_is_named_even_if_a_closure_has_its_name() {
    let error = refusal(|builder| {
        builder.add_system(Animation);
        builder.add("physics", || ());
    });
    let BuildError::MissingSystem { wanted_by, system } = error else { panic!("{error}") };
    assert!(wanted_by.ends_with("::Animation") && system.ends_with("::Physics"));
    assert!(matches!(refusal(|builder| _ = builder.add_system(Input)), BuildError::MissingSystem { .. }));
}

#[test]
fn a_cycle_of_systems_names_the_types_the_same_way_in_any_order() {
    let both = |is_hen_first| {
        let mut adders: [fn(&mut Builder); 2] = [|b| _ = b.add_system(Egg), |b| _ = b.add_system(Hen)];
        adders.rotate_left(usize::from(is_hen_first));
        refusal(|builder| adders.iter().for_each(|add| add(builder)))
    };
    assert_eq!(both(true), both(false));
    assert_eq!(
        both(true).to_string(),
        "dependency cycle: `egg` after `hen` after `egg`; `egg` is the system `pipeline::ordering::Egg`; \
         `hen` is the system `pipeline::ordering::Hen`"
    );
}

#[test]
fn two_systems_cannot_share_a_name() {
    let error = refusal(|builder| {
        builder.add_system(Sound);
        builder.add_system(OtherSound);
    });
    assert!(error.to_string().contains("::OtherSound`") && error.to_string().contains("::Sound`"), "{error}");
}

#[test]
fn unknown_names_and_unfit_data_are_refused() {
    let message = |declare: fn(&mut Builder)| refusal(declare).to_string();
    assert!(message(|b| _ = b.add("a", || ()).after(["b"])).starts_with("`a` runs after `b`, which is not"));
    assert!(message(|b| _ = b.add("a", || ()).before(["b"])).starts_with("`a` runs before `b`, which is not"));
    assert!(message(|b| _ = b.add("a", || ()).before(["a"])).starts_with("dependency cycle"));
    assert_eq!(message(|b| _ = b.add("a", |_: &u8| ())), "`a` takes `u8`, which was never inserted");
    assert!(message(|b| _ = b.insert(1_u8).insert(2_u8)).starts_with("`u8` was inserted twice"));
    assert!(message(|b| _ = b.insert(1_u8).add("a", |_: &u8, _: &mut u8| ())).starts_with("`a` takes `u8` twice"));
    assert!(message(|b| _ = b.insert(1_u8).add("a", |_: &mut u8, _: (&u8,)| ())).starts_with("`a` takes `u8` twice"));
}

#[test]
fn readers_share_a_level_between_writers_and_the_plan_says_why() {
    let mut builder = Pipeline::builder();
    builder.insert(0_u8);
    builder.add("write", |_: &mut u8| ());
    builder.add("read a", |_: &u8, _: &u8| ());
    builder.add("read b", |_: &u8| ());
    builder.add("rewrite", |_: &mut u8| ());
    builder.add("last", || ()).after(["rewrite"]);
    let pipeline = on::<()>(1, builder);
    let plan = pipeline.plan();
    assert_eq!(plan.levels(), [vec!["write"], vec!["read a", "read b"], vec!["rewrite"], vec!["last"]]);
    assert_eq!(plan.edges().len(), 5);
    assert_eq!(plan.edges()[0].reason, Reason::Conflict { data: "u8", from_writes: true, to_writes: false });
    assert_eq!(
        plan.why("last", "read b").unwrap(),
        "`rewrite` writes `u8` after `read b` reads it\n`last` is declared to run after `rewrite`"
    );
    assert_eq!((plan.why("read a", "read b"), plan.why("last", "last"), plan.why("last", "none")), (None, None, None));
    assert!(plan.to_string().starts_with("level 0: write\nlevel 1: read a, read b\n"));
    assert_eq!(pipeline.critical_path(), ["write", "read a", "rewrite", "last"]);
}

#[test]
fn a_declared_path_outranks_declaration_order_and_nothing_else_does() {
    let mut builder = Pipeline::builder();
    builder.insert(0_u8).insert(0_u16).insert(0_u32);
    builder.add("late", |_: &mut u8, _: &mut u32| ()).after(["early"]);
    builder.add("rival of late", |_: &u32| ());
    builder.add("rival of early", |_: &mut u16| ());
    builder.add("early", |_: &mut u8, _: &mut u16| ());
    assert_eq!(on::<()>(1, builder).plan().order(), ["rival of early", "early", "late", "rival of late"]);
}

/// Walking the chain back to `settings` from every node would take many minutes.
#[test]
fn a_long_chain_that_reads_one_early_value_is_planned() {
    const LINKS: u32 = 50_000;
    let mut builder = Pipeline::builder();
    builder.insert(0_u8).insert(0_u32);
    builder.add("settings", |step: &mut u8| *step = 1);
    (0..LINKS).for_each(|link| _ = builder.add(link.to_string(), |step: &u8, sum: &mut u32| *sum += u32::from(*step)));
    let mut pipeline = on(2, builder);
    pipeline.run(&(), DT).unwrap();
    assert_eq!((pipeline.plan().edges().len(), pipeline.get()), (LINKS as usize, Some(&LINKS)));
}

/// Comparing each node with all the others would take many minutes.
#[test]
fn a_long_chain_is_planned_in_any_order_of_declaration() {
    const LINKS: u32 = 30_000;
    for is_shuffled in [false, true] {
        let (mut builder, mut links) = (Pipeline::builder(), Vec::from_iter((0..LINKS).rev()));
        if is_shuffled {
            fastrand::Rng::with_seed(1).shuffle(&mut links);
        }
        for link in links {
            let count = move |next: &mut u32| *next += u32::from(*next == link);
            builder.add(link.to_string(), count).after(link.checked_sub(1).map(|earlier| earlier.to_string()));
        }
        if !is_shuffled {
            builder.add("loose", |next: &u32| assert_eq!(*next, LINKS));
        }
        builder.insert(0_u32);
        let mut pipeline = on(1, builder);
        pipeline.run(&(), DT).unwrap();
        assert_eq!(pipeline.get(), Some(&LINKS));
    }
}

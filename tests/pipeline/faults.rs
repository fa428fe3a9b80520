//! Nodes that fail, panic or sit out.

use std::num::ParseIntError;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Barrier};

use cuetree::pipeline::{NodeCx, NodeStep};
use cuetree::prelude::*;

use crate::{DT, THREADS, on, said, says};

#[test]
fn a_failure_names_its_node_stops_what_follows_and_ends_with_the_frame() {
    for threads in THREADS {
        let mut builder = Pipeline::builder();
        builder.insert(String::from("x"));
        builder.add("parse", |text: &mut String| Ok(_ = text.parse::<u8>()?));
        builder.add("child", says("child")).after(["parse"]);
        builder.add("grandchild", says("grandchild")).after(["child", "other"]);
        builder.add("reader", |_: &String, cx: NodeCx| cx.post("reader"));
        builder.add("other", says("other"));
        let mut pipeline = on(threads, builder);

        let failed = pipeline.run(&(), DT).unwrap_err();
        assert_eq!(failed.to_string(), "parse: invalid digit found in string");
        assert!(failed.errors()[0].downcast_ref::<ParseIntError>().is_some());
        assert!(pipeline.take_posted::<&str>().eq(["other"]));

        *pipeline.get_mut().unwrap() = String::from("1");
        assert_eq!(said(&mut pipeline), ["other", "child", "reader", "grandchild"]);
    }
}

#[test]
fn all_failures_are_reported_in_plan_order() {
    for threads in THREADS {
        let mut builder = Pipeline::builder();
        let odd = |cx: NodeCx| if cx.shard() % 2 == 1 { cx.fail("odd") } else { NodeStep::Done };
        builder.add_sharded("a", odd).shards(4);
        builder.add_sharded("b", |cx: NodeCx| cx.post(cx.shard())).shards(4).after(["a"]);
        let mut pipeline = on(threads, builder);
        for _ in 0..100 {
            assert_eq!(pipeline.run(&(), DT).unwrap_err().to_string(), "2 nodes failed; a[1]: odd; a[3]: odd");
            assert!(pipeline.take_posted::<usize>().eq([0, 2]));
        }
    }
}

#[test]
fn a_panic_on_a_worker_reaches_the_caller_with_the_name_of_its_node() {
    let (caller, meeting) = (std::thread::current().id(), Arc::new(Barrier::new(2)));
    let mut builder = Pipeline::builder();
    builder.insert(true);
    let meet = move |is_armed: &bool| {
        meeting.wait();
        assert!(!is_armed || std::thread::current().id() == caller, "boom");
    };
    builder.add_sharded("bomb", meet).shards(2);
    builder.add("after", says("after")).after(["bomb"]);
    let mut pipeline = on(2, builder);

    let panic = catch_unwind(AssertUnwindSafe(|| pipeline.run(&(), DT))).unwrap_err();
    let message = panic.downcast_ref::<String>().unwrap();
    assert!(message.starts_with("node `bomb[") && message.ends_with("]` panicked: boom"), "{message}");
    assert_eq!(pipeline.take_posted::<&str>().count(), 0);

    *pipeline.get_mut().unwrap() = false;
    assert_eq!(said(&mut pipeline), ["after"]);
}

#[test]
fn a_suspended_node_and_its_dependents_sit_out_while_the_rest_runs() {
    for threads in THREADS {
        let (mesh, resolver) = ResourceHandle::pending("mesh");
        let mut builder = Pipeline::builder();
        builder.insert(0_u32);
        builder.add("skin", move |calls: &mut u32, cx: NodeCx| {
            *calls += 1;
            mesh.get().map_or_else(|| cx.suspend_on(&mesh), |()| NodeStep::Done)
        });
        builder.add("draw", says("draw")).after(["skin"]);
        builder.add("present", says("present")).after(["draw", "hud"]);
        builder.add("hud", |_: &u32, cx: NodeCx| cx.post("hud"));
        let mut pipeline = on(threads, builder);

        for _ in 0..3 {
            assert_eq!(said(&mut pipeline), ["hud"]);
            assert!(pipeline.suspended().eq([("skin", "mesh")]));
        }
        assert_eq!(pipeline.get::<u32>(), Some(&1));
        resolver.resolve(());
        assert_eq!(said(&mut pipeline), ["draw", "hud", "present"]);
        assert_eq!((pipeline.get::<u32>(), pipeline.suspended().count()), (Some(&2), 0));
    }
}

#[test]
fn a_resource_that_fails_fails_its_node_and_is_named() {
    let (mesh, resolver) = ResourceHandle::<()>::pending("mesh");
    let mut builder = Pipeline::builder();
    builder.add("skin", move |cx: NodeCx| cx.suspend_on(&mesh));
    let mut pipeline = on(2, builder);
    pipeline.run(&(), DT).unwrap();
    resolver.fail("no such file");
    assert_eq!(pipeline.run(&(), DT).unwrap_err().to_string(), "skin: resource `mesh` failed: no such file");
}

#[test]
fn a_failure_passes_through_a_node_that_sits_out() {
    let (mesh, _resolver) = ResourceHandle::<()>::pending("mesh");
    let mut builder = Pipeline::builder();
    builder.insert(0_u32);
    builder.add("write", |frame: &mut u32, cx: NodeCx| {
        *frame += 1;
        if *frame == 2 { cx.fail("half written") } else { NodeStep::Done }
    });
    builder.add("wait", move |_: &mut u32, cx: NodeCx| cx.suspend_on(&mesh));
    builder.add("read", |frame: &u32, cx: NodeCx| cx.post(*frame));
    let mut pipeline = on(2, builder);
    let frames = [(); 3].map(|()| (pipeline.run(&(), DT).is_ok(), pipeline.take_posted::<u32>().next()));
    assert_eq!(frames, [(true, Some(1)), (false, None), (true, Some(3))]);
}

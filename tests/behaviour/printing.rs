//! What the public types show in a log or a failed assertion.

use crate::support::*;

#[test]
fn a_scheduler_and_its_snapshot_show_their_time_and_count_their_tasks() {
    let (mut stage, _) = Stage::with(never());
    stage.tick(5);
    let snapshot = stage.scheduler.snapshot().unwrap();
    stage.tick(2);
    assert_eq!(snapshot.now(), ms(5));
    assert_eq!(format!("{snapshot:?}"), "Snapshot { now: 5ms, tasks: 1 }");
    assert_eq!(format!("{:?}", stage.scheduler), "Scheduler { now: 7ms, tasks: 1, .. }");
}

#[test]
fn a_timeline_counts_its_acts() {
    assert_eq!(format!("{:?}", timeline().at(ms(2), count()).at(ms(1), count())), "Timeline { acts: 2 }");
}

#[test]
fn readers_and_senders_name_their_message() {
    let mut scheduler = Scheduler::<()>::new();
    assert_eq!(format!("{:?} {:?}", scheduler.reader::<u8>(), scheduler.sender::<char>()), "Reader<u8> Sender<char>");
}

#[test]
fn a_refused_send_names_the_message_and_the_cause() {
    let mut scheduler = Scheduler::<()>::new();
    let sender = scheduler.bounded_sender(1);
    sender.send(1_u8).unwrap();
    assert_eq!(sender.send(2).unwrap_err().to_string(), "cannot send `u8`: its queue is full until the next tick");
    drop(scheduler);
    assert_eq!(format!("{:?}", sender.send(3).unwrap_err()), "cannot send `u8`: the scheduler has been dropped");
}

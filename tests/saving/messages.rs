//! Messages and readers across a save, and into a scheduler that has been in use.

use cuetree::prelude::*;

use crate::{Log, catalog_of, loaded, playing, rest, through_json};

fn listener() -> impl Act<Log> {
    each_event(|log: &mut Log, number: &u8| log.push(number.to_string()))
}

#[test]
fn what_a_reader_had_left_is_read_once_and_not_delivered_again() {
    let (catalog, mut scheduler) = (catalog_of(listener()), playing(listener(), 1));
    let reader = scheduler.reader::<u8>();
    scheduler.post(1_u8);
    scheduler.read(&reader);
    scheduler.post_all(2..=5_u8);
    rest(&mut scheduler);
    scheduler.post(6_u8);
    let save = through_json(&scheduler.save(&catalog).unwrap());

    scheduler.post(7_u8);
    scheduler.load(&save, &catalog).unwrap();
    assert_eq!(rest(&mut scheduler), "6");
    assert_eq!(scheduler.read(&reader), [2, 3, 4, 5, 6]);
}

#[test]
fn a_reader_that_was_dropped_is_not_saved() {
    let (catalog, mut scheduler) = (catalog_of(listener()), playing(listener(), 1));
    let reader = scheduler.reader::<u8>();
    scheduler.post(1_u8);
    rest(&mut scheduler);
    drop(reader);
    scheduler.post(2_u8);
    assert_eq!(rest(&mut loaded(&scheduler.save(&catalog).unwrap(), &catalog).unwrap()), "2");
}

#[test]
fn input_that_was_posted_during_a_pause_stays_unheard() {
    let (catalog, mut scheduler) = (catalog_of(listener()), playing(listener(), 1));
    let (task, _) = scheduler.save(&catalog).unwrap().tasks().next().unwrap();
    scheduler.post_all([1_u8, 2]);
    rest(&mut scheduler);
    scheduler.pause(task);
    scheduler.post_input(3_u8);
    scheduler.resume(task);
    scheduler.post_input(4_u8);
    assert_eq!(rest(&mut loaded(&through_json(&scheduler.save(&catalog).unwrap()), &catalog).unwrap()), "4");
}

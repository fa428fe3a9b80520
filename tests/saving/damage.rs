//! Files that are not what was written.

use cuetree::prelude::*;
use cuetree::save::{Catalog, LoadError, Recipe, Save};

use crate::sample::{SAMPLE, catalog};
use crate::{Log, catalog_of, pause, playing, rest, saved_at, say};

/// Fails if `read` gives a save that loads and is not the sample, or if a refusal changes the scheduler.
fn assert_refused_or_whole(read: Option<Save>, catalog: &Catalog<Log>, whole: &[u8]) {
    let Some(save) = read else { return };
    let mut scheduler = playing(seq((pause(5), say("untouched"))), 1);
    match scheduler.load(&save, catalog) {
        Ok(()) => assert_eq!(postcard::to_allocvec(&save).unwrap(), whole),
        Err(_) => assert_eq!(rest(&mut scheduler), "untouched@5"),
    }
}

#[test]
fn a_file_that_is_cut_short_or_has_a_bit_flipped_never_loads() {
    let (sample, catalog): (Save, _) = (serde_json::from_str(SAMPLE).unwrap(), catalog());
    let (json, binary) = (serde_json::to_vec(&sample).unwrap(), postcard::to_allocvec(&sample).unwrap());
    type Read = fn(&[u8]) -> Option<Save>;
    let formats: [(_, Read); 2] =
        [(&json, |bytes| serde_json::from_slice(bytes).ok()), (&binary, |bytes| postcard::from_bytes(bytes).ok())];
    let mut random = fastrand::Rng::with_seed(1);
    for (bytes, read) in formats {
        for _ in 0..500 {
            let (mut flipped, at) = (bytes.clone(), random.usize(..bytes.len()));
            flipped[at] ^= 1 << random.u8(..8);
            assert_refused_or_whole(read(&flipped), &catalog, &binary);
            assert!(read(&bytes[..at]).is_none());
        }
    }
}

#[test]
fn a_changed_number_is_told_by_the_checksum() {
    let save = serde_json::from_str(&SAMPLE.replacen("3000000000", "4000000000", 1)).unwrap();
    let error = Scheduler::new().load(&save, &catalog()).unwrap_err();
    assert_eq!(error.to_string(), "the save is damaged: its checksum is wrong");
}

#[test]
fn a_newer_version_says_so_before_anything_else_is_read() {
    let error = serde_json::from_str::<Save>(r#"{"format": 2, "state": "of another shape"}"#).unwrap_err();
    assert!(error.to_string().starts_with("the save is from a newer release: its format is version 2"), "{error}");
}

#[test]
fn a_list_past_the_limit_is_refused_before_it_is_read() {
    use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
    let tasks = SeqDeserializer::<_, Error>::new(std::iter::repeat_n(0_u8, cuetree::limits::SAVED_ENTRIES + 1));
    let state = MapDeserializer::new([("tasks", tasks)].into_iter());
    let error =
        <Save as serde::Deserialize>::deserialize(MapDeserializer::new([("state", state)].into_iter())).unwrap_err();
    assert!(error.to_string().starts_with("the save is too large"), "{error}");
}

#[test]
fn values_nested_too_deeply_are_refused_both_ways() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Nest(Vec<Nest>);
    let nest = Recipe::new("nest", |_: &Nest| pause(1));
    let (mut catalog, mut scheduler) = (Catalog::new(), Scheduler::new());
    catalog.task(&nest);
    scheduler.spawn(nest.start((0..200).fold(Nest(Vec::new()), |inner, _| Nest(vec![inner]))));
    assert!(scheduler.save(&catalog).unwrap_err().to_string().contains("recursion limit"));
    assert!(serde_json::from_str::<Save>(&format!(r#"{{"format": 1, "state": {}"#, "[".repeat(1_000_000))).is_err());
}

#[test]
fn a_value_that_could_be_written_but_not_read_is_refused_by_the_save() {
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Nest(Vec<Nest>);
    let nest = (0..50).fold(Nest(Vec::new()), |inner, _| Nest(vec![inner]));
    let (state, held) = (nest.clone(), nest);
    let acts = [
        cuetree::save::stateful(state, |_, _: &mut Log, _| Step::Continue).boxed(),
        with(|_: &mut Log| held, |_| pause(5)).boxed(),
    ];
    for act in acts {
        let refusal = playing(act.clone(), 1).save(catalog_of(act).value::<Nest>("nest")).unwrap_err();
        assert!(refusal.to_string().contains("could not be read back"), "{refusal}");
    }
}

#[test]
fn a_save_from_another_game_names_what_is_missing() {
    let (save, mut catalog) = (saved_at(pause(5), 1), Catalog::new());
    let mut scheduler = playing(seq((pause(5), say("untouched"))), 1);
    let mut refusal = |catalog: &Catalog<Log>| match scheduler.load_or_restart(&save, catalog) {
        Err(LoadError::Unfit(why)) => why,
        other => panic!("{other:?}"),
    };
    assert_eq!(refusal(&catalog), "task 0 (`scene`): the catalog has no such recipe");
    catalog.task(&Recipe::new("scene", |&seconds: &u64| pause(seconds)));
    assert!(refusal(&catalog).starts_with("task 0 (`scene`): its argument cannot be read"));
    assert!(matches!(scheduler.load(&save, &catalog_of(say("edited"))), Err(LoadError::Misplaced(_))));
    assert_eq!(rest(&mut scheduler), "untouched@5");
}

//! Reads a save in postcard or JSON, loads it and plays on: as it is, and with its checksum made right.

#![no_main]

mod game;
mod mutate;

use cuetree::prelude::*;
use cuetree::save::Save;
use game::{CREW, Game};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Some(save) = read(file) {
        let sealed = sealed(&save);
        [Some(save), sealed].iter().flatten().for_each(play);
    }
});

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    match mutate::next(&buffer[..size], seed).filter(|file| file.len() <= max_size) {
        Some(file) => {
            buffer[..file.len()].copy_from_slice(&file);
            file.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(buffer, size, max_size),
    }
});

fn read(file: &[u8]) -> Option<Save> {
    if file.starts_with(b"{") { serde_json::from_slice(file).ok() } else { postcard::from_bytes(file).ok() }
}

/// The save with the right checksum. In postcard it is a byte for the version, the state, and the sum as a varint.
fn sealed(save: &Save) -> Option<Save> {
    let mut file = postcard::to_allocvec(save).unwrap();
    file.pop();
    while file.pop_if(|byte| *byte >= 0x80).is_some() {}
    let sum = crc32fast::hash(&file[1..]);
    read(&postcard::to_extend(&sum, file).unwrap())
}

fn play(save: &Save) {
    let ((mut scheduler, reader), mut game) = (game::scheduler(), Game::default());
    if let Err(error) = game::CATALOG.with(|catalog| scheduler.load_or_restart(save, catalog)) {
        assert!(scheduler.is_empty(), "{error}");
        return;
    }
    let tasks: Vec<_> = save.tasks().map(|(task, _)| task).collect();
    let _ = scheduler.inspect().to_string();
    let snapshot = scheduler.snapshot();
    for millis in [0, 700, 2_000, 9_000] {
        let _ = scheduler.tick(&mut game, Duration::from_millis(millis));
        scheduler.read(&reader);
        scheduler.post('z');
        if millis == 700 {
            let _ = game::CATALOG.with(|catalog| scheduler.save(catalog));
            scheduler.resume(CREW);
            tasks.iter().for_each(|&task| scheduler.resume(task));
        }
    }
    if let Ok(snapshot) = snapshot {
        scheduler.restore(&snapshot);
        tasks.iter().for_each(|&task| _ = scheduler.progress(task));
        tasks.first().map(|&task| scheduler.skip(task, &mut game));
    }
    scheduler.shutdown(&mut game);
    assert!(scheduler.is_empty());
}

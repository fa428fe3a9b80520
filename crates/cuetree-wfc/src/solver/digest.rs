//! What follows from a cell's remaining tiles: its entropy, and what its neighbours may be.
//!
//! The same few sets of tiles turn up all over a map, so the answers are cached. The cache decides only
//! how fast an answer comes.

use super::agenda::ENTROPY_BITS;
use crate::{Direction, TileSet, bits};

/// The cache has at most this many slots, and at most `MAX_WORDS` words. Chosen with `wfc-peers`.
const MAX_SLOTS: usize = 4096;
const MAX_WORDS: usize = 1 << 18;

/// Entropy is below 16 nats for any allowed number of tiles, so four bits hold its whole part.
const UNITS_PER_NAT: f64 = (1 << (ENTROPY_BITS - 4)) as f64;
const DECIDED: u64 = u64::MAX;

pub(super) struct Digest<'a> {
    /// `None` if there is only one tile.
    pub(super) entropy: Option<u32>,
    /// The tiles that may lie beside any of them: a set for each direction, one after another.
    pub(super) partners: &'a [u64],
}

#[derive(Clone)]
pub(super) struct Digests {
    /// Each slot has a set of tiles, its entropy and its partners. No cell is ever empty, so zeros are vacant.
    words: Vec<u64>,
    slot_mask: usize,
}

fn slot_len<D: Direction>(words: usize) -> usize {
    words + 1 + D::ALL.len() * words
}

impl Digests {
    pub(super) fn new<D: Direction>(cells: usize, tiles: &TileSet<D>) -> Self {
        let slot_len = slot_len::<D>(tiles.words());
        let slots = 1 << (cells * 4).min(MAX_SLOTS).min(MAX_WORDS / slot_len).max(1).ilog2();
        Self { words: vec![0; slots * slot_len], slot_mask: slots - 1 }
    }

    #[inline(always)]
    pub(super) fn of<D: Direction>(&mut self, set: &[u64], tiles: &TileSet<D>) -> Digest<'_> {
        let hash = set.iter().fold(0, |hash, word| super::scramble(hash ^ word));
        let (index, slot_len) =
            ((hash >> (64 - MAX_SLOTS.ilog2())) as usize & self.slot_mask, slot_len::<D>(set.len()));
        let (key, answer) = self.words[index * slot_len..][..slot_len].split_at_mut(set.len());
        if key != set {
            key.copy_from_slice(set);
            work_out(set, tiles, answer);
        }
        Digest { entropy: (answer[0] != DECIDED).then_some(answer[0] as u32), partners: &answer[1..] }
    }
}

#[inline(never)]
fn work_out<D: Direction>(set: &[u64], tiles: &TileSet<D>, answer: &mut [u64]) {
    answer.fill(0);
    let (mut total, mut total_log) = (0.0, 0.0);
    for tile in bits::iter(set) {
        let odds = tiles.odds(tile);
        total += odds.share;
        total_log += odds.share_log_share;
        answer[1..].iter_mut().zip(tiles.partners(tile)).for_each(|(all, more)| *all |= more);
    }
    answer[0] = match bits::only(set) {
        Some(_) => DECIDED,
        None => ((libm::log(total) - total_log / total) * UNITS_PER_NAT + 0.5) as u64,
    };
}

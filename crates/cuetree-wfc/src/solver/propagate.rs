//! Spreading a cell's loss of tiles to its neighbours.

use std::marker::PhantomData;

use super::wave::{Contradiction, Width};
use super::{Phase, Search, links_of, neighbors_of};
use crate::{CellId, Direction, Surroundings, bits};

impl<D: Direction> Search<D> {
    /// Visits queued cells, a step each, until there are none or step `until` is reached.
    pub(super) fn propagate(&mut self, width: impl Width, until: u64) -> Phase {
        let has_rules = self.problem.tiles.has_rules();
        while let Some(cell) = self.wave.dequeue() {
            let visit = self.visit(width, cell).and_then(|()| if has_rules { self.ask_rules(cell) } else { Ok(()) });
            if let Err(contradiction) = visit {
                // The visit was cut short, and must be made again unless its cause is undone.
                self.wave.enqueue(cell);
                return self.recover(contradiction);
            }
            if self.effort.steps == until {
                return Phase::Propagate;
            }
            self.effort.steps += 1;
        }
        if self.start_sets.len() < self.wave.sets.len() { Phase::KeepStart } else { Phase::Decide }
    }

    #[inline(always)]
    fn visit(&mut self, width: impl Width, cell: CellId) -> Result<(), Contradiction> {
        let digest = self.digests.of(width.of(&self.wave.sets, cell.index()), &self.problem.tiles);
        self.agenda.rank(cell, digest.entropy, self.wave.marks[cell.index()].order);
        for (side, link) in links_of::<D>(&self.links, cell).iter().enumerate() {
            if let Some(neighbor) = link.get() {
                self.wave.narrow(width, neighbor, width.of(digest.partners, side))?;
            }
        }
        Ok(())
    }

    /// Asks the user's rules about every cell that can see `cell`.
    #[inline(never)]
    fn ask_rules(&mut self, cell: CellId) -> Result<(), Contradiction> {
        let words = self.problem.tiles.words();
        let neighbors = neighbors_of::<D>(&self.links, cell);
        for cell in neighbors.chain([cell]) {
            let (links, sets) = (links_of::<D>(&self.links, cell), &self.wave.sets[..]);
            let around = Surroundings { cell, links, sets, words, direction: PhantomData };
            for tile in bits::iter(words.of(sets, cell.index())) {
                bits::put(&mut self.mask, tile, self.problem.tiles.passes_rules(tile, &around));
            }
            self.wave.narrow(words, cell, &self.mask)?;
        }
        Ok(())
    }
}

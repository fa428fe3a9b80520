//! Telling which child of an edited tree is which of the saved one.

use super::{Child, Mode, Persist, Persisted, Stopped, Token};
use crate::id::Name;
use crate::runtime::records::record;
use crate::store::Map;

record! {
    /// What the children of one act look like.
    #[derive(Default)]
    pub(crate) struct Outline {
        /// For each child, a hash of its kinds of act and its names, but not of what is inside a named step.
        shapes: Vec<u32>,
        /// The outermost names in each child.
        names: Vec<(u32, Name)>,
        /// The checkpoints that each child is sure to pass.
        checkpoints: Vec<(u32, Name)>,
    }
}

/// The hash of nothing.
const BLANK: u64 = 0xcbf2_9ce4_8422_2325;

/// The outline that is being drawn.
#[derive(Default)]
pub(super) struct Sketch {
    outline: Outline,
    hash: u64,
    /// It is inside a named step.
    pub(super) is_muted: bool,
    /// The act being visited runs, once, whenever the child does.
    pub(super) is_certain: bool,
}

impl Sketch {
    /// FNV-1a, because shapes are stored, and so must hash alike in every release.
    pub(super) fn add(&mut self, bytes: &[u8]) {
        if !self.is_muted {
            let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            self.hash = bytes.iter().chain(&[0xff]).fold(self.hash, mix);
        }
    }

    fn entry(&self, name: &str) -> (u32, Name) {
        (self.outline.shapes.len() as u32, Name::new(name))
    }

    pub(super) fn add_checkpoint(&mut self, name: &str) {
        if self.is_certain {
            self.outline.checkpoints.push(self.entry(name));
        }
    }

    pub(super) fn add_name(&mut self, name: &str) {
        if !self.is_muted {
            self.outline.names.push(self.entry(name));
        }
    }
}

/// The child that each name is in, or `None` if it is in several.
fn owners(names: &[(u32, Name)]) -> Map<&Name, Option<usize>> {
    let mut owners = Map::default();
    for (child, name) in names {
        let owner = owners.entry(name).or_insert(Some(*child as usize));
        *owner = owner.filter(|&owner| owner == *child as usize);
    }
    owners
}

impl Outline {
    pub(super) fn len(&self) -> usize {
        self.shapes.len()
    }

    pub(super) fn name_of(&self, child: usize) -> Option<&Name> {
        self.names.iter().find(|entry| entry.0 as usize == child).map(|entry| &entry.1)
    }

    /// The child of each checkpoint that no other shares a name with.
    pub(super) fn checkpoints(&self) -> Map<&str, usize> {
        let mut children = Map::default();
        for (child, name) in &self.checkpoints {
            children.entry(name.as_str()).and_modify(|twice| *twice = None).or_insert(Some(*child as usize));
        }
        children.into_iter().filter_map(|(name, child)| Some((name, child?))).collect()
    }

    /// Latest first.
    pub(super) fn checkpoints_before(&self, child: usize) -> impl Iterator<Item = &Name> {
        self.checkpoints.iter().rev().filter(move |entry| (entry.0 as usize) < child).map(|entry| &entry.1)
    }

    /// A name that was before the child `was` and is after the child `now` of `new`, or the other way round.
    pub(super) fn crossing(&self, was: usize, new: &Self, now: usize) -> Option<&Name> {
        if self.shapes == new.shapes {
            return None;
        }
        self.ties(new).find(|&(_, old, new)| old.cmp(&was) != new.cmp(&now)).map(|(name, ..)| name)
    }

    /// Each name that only one child has on either side, with those two children.
    fn ties(&self, new: &Self) -> impl Iterator<Item = (&Name, usize, usize)> {
        let (old_owners, new_owners) = (owners(&self.names), owners(&new.names));
        self.names.iter().filter_map(move |(_, name)| {
            Some((name, old_owners[name].filter(|&old| old < self.len())?, (*new_owners.get(name)?)?))
        })
    }

    /// For each saved child, the one of `new` that it is for certain.
    ///
    /// Names tie children together. Those between two ties are paired off if they have the same shapes.
    pub(super) fn pair(&self, new: &Self) -> Vec<Option<usize>> {
        if self.shapes == new.shapes {
            return (0..self.len()).map(Some).collect();
        }
        let mut ties: Vec<_> = self.ties(new).map(|(_, old, new)| (old, new)).collect();
        ties.sort_unstable();
        ties.dedup();
        let (mut from, mut to) = (vec![0_u32; self.len()], vec![0_u32; new.len()]);
        ties.iter().for_each(|&(old, new)| (from[old], to[new]) = (from[old] + 1, to[new] + 1));
        ties.retain(|&(old, new)| from[old] == 1 && to[new] == 1);

        let (mut pairs, mut after) = (vec![None; self.len()], (0, 0));
        for (old_tie, new_tie) in ties.into_iter().chain([(self.len(), new.len())]) {
            if new.shapes.get(after.1..new_tie) == Some(&self.shapes[after.0..old_tie]) {
                (after.0..old_tie).zip(after.1..).for_each(|(old, new)| pairs[old] = Some(new));
            }
            pairs.get_mut(old_tie).into_iter().for_each(|pair| *pair = Some(new_tie));
            after = (old_tie + 1, new_tie + 1);
        }
        pairs
    }
}

impl<'a> Persist<'a> {
    pub(super) fn outline(&mut self, count: usize, child: Child<'_>) -> Outline {
        // An outline passes through the parts that are to be cancelled too, which must keep their cleanups.
        let (mode, handover) = (std::mem::replace(&mut self.mode, Mode::Outline), self.handover.take());
        for index in 0..count {
            (self.sketch.hash, self.sketch.is_certain) = (BLANK, true);
            // Nothing stops an outline.
            let _ = child(index, self);
            self.sketch.outline.shapes.push((self.sketch.hash ^ self.sketch.hash >> 32) as u32);
        }
        (self.mode, self.handover, self.is_vouched_for) = (mode, handover, false);
        std::mem::take(&mut self.sketch).outline
    }

    pub(super) fn saved_outline(&mut self) -> Result<&'a Outline, Stopped> {
        if let Token::Children(outline) = self.next()? { Ok(outline) } else { self.changed() }
    }

    /// Visits each of the children for which `counts` holds, in a visit that transfers nothing.
    pub(crate) fn survey(&mut self, count: usize, counts: &dyn Fn(usize) -> bool, child: Child<'_>) -> Persisted {
        if self.mode == Mode::Outline {
            self.sketch.add(&(count as u64).to_le_bytes());
        }
        let (is_certain, is_audit) = (self.sketch.is_certain, self.mode == Mode::Audit);
        (0..count).filter(|&index| !is_audit || counts(index)).try_for_each(|index| {
            self.sketch.is_certain = is_certain;
            self.at_child(index, &mut |place| child(index, place))
        })
    }

    /// In a save or a load: for each child that was saved, the one that it is now.
    pub(crate) fn pair_children(&mut self, count: usize, child: Child<'_>) -> Result<Pairs<'a>, Stopped> {
        let outline = self.outline(count, child);
        if self.is_loading() {
            let saved = self.saved_outline()?;
            return Ok(Pairs { now: saved.pair(&outline), saved: Some(saved) });
        }
        self.written.push(Token::Children(outline));
        Ok(Pairs { now: (0..count).map(Some).collect(), saved: None })
    }

    /// Stops at a saved child that has no pair.
    pub(crate) fn lose_child(&mut self, pairs: &Pairs<'_>, index: usize) -> Persisted {
        match pairs.saved.and_then(|saved| saved.name_of(index)) {
            Some(name) => {
                self.enter_name(name);
                self.lose("no one step has that name now")
            }
            None => {
                self.at_child(index, &mut |place| place.lose("it has no name, and it or its neighbours have changed"))
            }
        }
    }

    /// Sets a child apart from siblings of its shape, without changing the shape of their parent. Call it first.
    pub(crate) fn tell_apart(&mut self, number: u32) {
        if self.mode == Mode::Outline && self.sketch.hash == BLANK {
            self.sketch.add(&number.to_le_bytes());
        }
    }

    /// Visits a checkpoint.
    pub(crate) fn checkpoint(&mut self, name: &str) -> Persisted {
        if self.mode == Mode::Outline {
            self.sketch.add_name(name);
            self.sketch.add_checkpoint(name);
        }
        self.step("checkpoint")?;
        self.label(name)
    }
}

pub(crate) struct Pairs<'a> {
    pub(crate) now: Vec<Option<usize>>,
    pub(super) saved: Option<&'a Outline>,
}

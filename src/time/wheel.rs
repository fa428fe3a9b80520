//! A two-level timing wheel of strands.

use crate::store::{ListId, StrandId, Strands};

/// Slots in each level. At a slot a frame, the near level spans 17 s, so most sleeps are filed once
/// (the sleepers row).
const SLOTS: u64 = 1024;

/// Strands from this number on are too many for the cache. They go on a near level of their own, which
/// has `WAYS` lists a slot (the sleepers row).
const CROWD: u32 = 4096;
const WAYS: u32 = 8;

/// Files strands by slot, which is their `key` shifted right by `SHIFT`.
///
/// The near level has a list for each of the next `SLOTS` slots. The far level has a list for each
/// lap of the near one, which is filed again when that lap comes.
#[derive(Clone, Default)]
pub(crate) struct Wheel<const SHIFT: u32> {
    /// Every slot up to this one has been handed over.
    passed: u64,
    near: Option<ListId>,
    crowd: Option<ListId>,
    far: Option<ListId>,
}

impl<const SHIFT: u32> Wheel<SHIFT> {
    /// A wheel on which every slot has passed.
    pub(crate) fn spent() -> Self {
        Self { passed: u64::MAX, ..Self::default() }
    }

    /// Files `id`. Says `false`, and does not, if its slot has passed.
    #[inline(always)]
    pub(crate) fn insert(&mut self, strands: &mut Strands, id: StrandId) -> bool {
        let slot = strands[id].key >> SHIFT;
        if slot <= self.passed {
            return false;
        }
        match self.near.filter(|_| slot - self.passed <= SLOTS && id.number() < CROWD) {
            Some(near) => strands.link(near + (slot % SLOTS) as ListId, id),
            None => self.insert_anywhere(strands, id, slot),
        }
        true
    }

    #[inline(never)]
    fn insert_anywhere(&mut self, strands: &mut Strands, id: StrandId, slot: u64) {
        let near = *self.near.get_or_insert_with(|| strands.new_lists(SLOTS as usize));
        let list = if slot - self.passed > SLOTS {
            *self.far.get_or_insert_with(|| strands.new_lists(SLOTS as usize)) + (slot / SLOTS % SLOTS) as ListId
        } else if id.number() < CROWD {
            near + (slot % SLOTS) as ListId
        } else {
            let crowd = *self.crowd.get_or_insert_with(|| strands.new_lists(SLOTS as usize * WAYS as usize));
            crowd + (slot % SLOTS) as ListId * WAYS + id.number() % WAYS
        };
        strands.link(list, id);
    }

    /// Hands over every strand whose slot is not after that of `key`.
    #[inline]
    pub(crate) fn advance(&mut self, strands: &mut Strands, key: u64, mut due: impl FnMut(&mut Strands, StrandId)) {
        let target = key >> SHIFT;
        let Some(near) = self.near else {
            self.passed = self.passed.max(target);
            return;
        };
        if target - self.passed > 2 * SLOTS {
            self.passed = target;
            for (level, ways) in [(Some(near), 1), (self.crowd, WAYS), (self.far, 1)] {
                let lists = level.into_iter().flat_map(|first| first..first + SLOTS as ListId * ways);
                lists.for_each(|list| self.refile(strands, list, &mut due));
            }
        }
        while self.passed < target {
            let slot = self.passed + 1;
            if slot.is_multiple_of(SLOTS)
                && let Some(far) = self.far
            {
                self.refile(strands, far + (slot / SLOTS % SLOTS) as ListId, &mut due);
            }
            strands.drain(
                near + (slot % SLOTS) as ListId,
                #[inline(always)]
                |strands, id| due(strands, id),
            );
            if let Some(crowd) = self.crowd {
                let first = crowd + (slot % SLOTS) as ListId * WAYS;
                strands.drain_abreast::<{ WAYS as usize }>(
                    first,
                    #[inline(always)]
                    |strands, id| due(strands, id),
                );
            }
            self.passed = slot;
        }
    }

    /// The least key on the near level, or the start of the next lap if that is less and the far level is in use.
    pub(crate) fn soonest(&self, strands: &Strands) -> Option<u64> {
        let least = |list| strands.on_list(list).map(|id| strands[id].key).min();
        let lists = |level: Option<ListId>, ways, slot| {
            level
                .into_iter()
                .flat_map(move |first| (0..ways).map(move |way| first + (slot % SLOTS) as ListId * ways + way))
        };
        let in_slot = |slot| lists(self.near, 1, slot).chain(lists(self.crowd, WAYS, slot)).filter_map(least).min();
        let near = self.near.and_then(|_| (1..=SLOTS).find_map(|ahead| in_slot(self.passed + ahead)));
        let has_far = (0..SLOTS).flat_map(|lap| lists(self.far, 1, lap)).any(|list| !strands.first(list).is_none());
        near.into_iter().chain(has_far.then(|| ((self.passed / SLOTS + 1) * SLOTS) << SHIFT)).min()
    }

    #[cold]
    fn refile(&mut self, strands: &mut Strands, list: ListId, due: &mut impl FnMut(&mut Strands, StrandId)) {
        strands.drain(list, |strands, id| {
            if !self.insert(strands, id) {
                due(strands, id);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_strand_is_handed_over_in_the_step_that_reaches_it() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut wheel, mut strands) = (Wheel::<0>::default(), Strands::default());
        let (mut now, mut filed) = (0, Vec::new());
        (0..CROWD / 2).for_each(|_| _ = strands.ensure(&mut StrandId::default()));
        for _ in 0..4_000 {
            let id = strands.ensure(&mut StrandId::default());
            let reach = [2, SLOTS + 2, 5 * SLOTS, 3 * SLOTS * SLOTS][random.usize(..4)];
            strands[id].key = now + random.u64(1..reach);
            assert!(wheel.insert(&mut strands, id));
            filed.push(id);

            now += random.u64(..[2, 2, 50, 3 * SLOTS][random.clone().usize(..4)]);
            let mut due = Vec::new();
            wheel.advance(&mut strands, now, |_, id| due.push(id));
            due.sort();
            assert_eq!(due, filed.extract_if(.., |id| strands[*id].key <= now).collect::<Vec<_>>());
        }
    }
}

//! The state that every contender updates, and whose checksum shows they did the same work.

pub struct World {
    pub slots: Vec<u32>,
    /// Frames begun so far.
    pub frame: u32,
}

impl World {
    pub const EMPTY: Self = Self { slots: Vec::new(), frame: 0 };

    pub fn new(slots: u32) -> Self {
        Self { slots: vec![0; slots as usize], frame: 0 }
    }

    #[inline]
    pub fn add(&mut self, slot: u32, amount: u32) {
        let value = &mut self.slots[slot as usize];
        *value = value.wrapping_add(amount);
    }

    /// Adds the frame number, so that running a frame early or late changes the checksum.
    #[inline]
    pub fn stamp(&mut self, slot: u32) {
        self.add(slot, self.frame);
    }

    /// FNV-1a over whole slots.
    pub fn checksum(&self) -> u64 {
        self.slots.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &v| (hash ^ u64::from(v)).wrapping_mul(0x100_0000_01b3))
    }
}

/// A generator that gives the same workload in every run.
pub fn seeded() -> fastrand::Rng {
    fastrand::Rng::with_seed(0x5eed)
}

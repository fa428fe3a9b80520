//! Clocks that run at a ratio of another.

use std::ops::Mul;

/// How fast a clock runs, as an exact ratio, so that a changed speed brings no drift.
///
/// It scales durations. Tick counts, and how often a busy act is called, stay as they are.
///
/// ```
/// use cuetree::prelude::*;
///
/// assert_eq!(Speed::ratio(1, 2) * Speed::times(2), Speed::NORMAL);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Speed {
    pub(crate) numerator: u32,
    pub(crate) denominator: u32,
}

impl Speed {
    /// As fast as the clock that it is measured against.
    pub const NORMAL: Self = Self::times(1);

    /// `factor` times as fast. At zero, the clock stands still.
    pub const fn times(factor: u32) -> Self {
        Self { numerator: factor, denominator: 1 }
    }

    /// `numerator / denominator` times as fast.
    ///
    /// # Panics
    ///
    /// If `denominator` is zero.
    pub const fn ratio(numerator: u32, denominator: u32) -> Self {
        assert!(denominator != 0, "a speed's denominator must not be zero");
        Self::reduced(numerator as u64, denominator as u64)
    }

    const fn reduced(numerator: u64, denominator: u64) -> Self {
        let (mut divisor, mut rest) = (denominator, numerator);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        let (numerator, denominator) = (numerator / divisor, denominator / divisor);
        let excess = 32_u32.saturating_sub((numerator | denominator).leading_zeros());
        let denominator = (denominator >> excess) as u32;
        Self { numerator: (numerator >> excess) as u32, denominator: if denominator == 0 { 1 } else { denominator } }
    }
}

impl Default for Speed {
    fn default() -> Self {
        Self::NORMAL
    }
}

/// `2` or `1/3`.
impl std::fmt::Display for Speed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.numerator)?;
        if self.denominator == 1 { Ok(()) } else { write!(f, "/{}", self.denominator) }
    }
}

/// Exact unless a reduced term passes 32 bits.
impl Mul for Speed {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let product = |a, b| u64::from(a) * u64::from(b);
        Self::reduced(product(self.numerator, other.numerator), product(self.denominator, other.denominator))
    }
}

impl Speed {
    /// How far a clock at this speed goes in `nanos`.
    #[inline]
    fn of(self, nanos: u64) -> u64 {
        let scaled = (u128::from(nanos) * u128::from(self.numerator)).checked_div(self.denominator.into());
        scaled.and_then(|scaled| scaled.try_into().ok()).unwrap_or(u64::MAX)
    }

    /// How long it takes to go at least `nanos`.
    fn time_for(self, nanos: u64) -> u64 {
        let ahead = u128::from(nanos) * u128::from(self.denominator);
        let scaled = match self.numerator {
            0 if ahead > 0 => u128::MAX,
            numerator => ahead.div_ceil(numerator.max(1).into()),
        };
        scaled.try_into().unwrap_or(u64::MAX)
    }
}

/// A task's or a subtree's clock, as a line through a point of the clock outside it.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct LocalClock {
    outer: u64,
    inner: u64,
    speed: Speed,
    /// A fast clock steps over some readings. When a timer is set for one, this holds the clock to
    /// it for that outer instant, so that the next wait counts from the deadline.
    pinned: Option<(u64, u64)>,
}

impl LocalClock {
    /// A clock that reads `inner` when the outer one reads `outer`.
    pub(crate) fn new(outer: u64, inner: u64, speed: Speed) -> Self {
        Self { outer, inner, speed, pinned: None }
    }

    pub(crate) fn speed(&self) -> Speed {
        self.speed
    }

    #[inline]
    pub(crate) fn read(&self, outer: u64) -> u64 {
        let passed = outer.saturating_sub(self.outer);
        match self.pinned {
            Some((at, inner)) if at == outer => inner,
            _ if self.speed == Speed::NORMAL => self.inner.saturating_add(passed),
            _ => self.inner.saturating_add(self.speed.of(passed)),
        }
    }

    /// What it reads at two outer instants.
    #[inline]
    pub(crate) fn span(&self, (now, end): (u64, u64)) -> (u64, u64) {
        let ahead = self.inner.wrapping_sub(self.outer);
        if self.is_plain() && now >= self.outer && (end - self.outer).checked_add(self.inner).is_some() {
            return (now.wrapping_add(ahead), end.wrapping_add(ahead));
        }
        self.any_span(now, end)
    }

    #[inline(never)]
    fn any_span(&self, now: u64, end: u64) -> (u64, u64) {
        let now = self.read(now);
        (now, self.read(end).max(now))
    }

    /// Whether it differs from the outer clock only by a constant.
    #[inline]
    fn is_plain(&self) -> bool {
        self.speed == Speed::NORMAL && self.pinned.is_none()
    }

    /// The first outer instant at which this clock has reached `inner`.
    #[inline]
    pub(crate) fn reaches(&self, inner: u64) -> u64 {
        let ahead = inner.saturating_sub(self.inner);
        self.outer.saturating_add(if self.speed == Speed::NORMAL { ahead } else { self.speed.time_for(ahead) })
    }

    /// Holds the clock to `deadline` at the outer instant that reaches it, and gives that instant.
    pub(crate) fn pin(&mut self, deadline: u64) -> u64 {
        let outer = self.reaches(deadline);
        if self.is_plain() && outer < u64::MAX {
            // It steps over no reading.
            return outer;
        }
        let earlier = self.pinned.filter(|&(at, _)| at == outer).map_or(self.inner, |(_, inner)| inner);
        self.pinned = Some((outer, deadline.max(earlier)));
        outer
    }
}

//! Ordered sets of small integers: which children, or which tasks, are due.

use std::fmt::Debug;
use std::hint::cold_path;
use std::num::NonZeroU64;
use std::ops::{ControlFlow, DerefMut, Range};

use smallvec::SmallVec;

use super::clone_in_place;

/// Indices in one word of a set.
pub const WORD: usize = u64::BITS as usize;

/// Hands over the start of `span` plus the place of each bit that is set, lowest first, until `each` breaks.
/// If all are set, hands over the whole of `span`, however long. All are below `limit`, which tells the compiler so.
#[inline(always)]
pub(crate) fn try_each_bit<B>(
    span: Range<usize>,
    limit: usize,
    mut bits: u64,
    mut each: impl FnMut(usize) -> ControlFlow<B>,
) -> ControlFlow<B> {
    if bits == u64::MAX {
        // A counted loop is a third faster (the busy and crowd rows).
        for index in span.start..span.end.min(limit) {
            each(index)?;
        }
        return ControlFlow::Continue(());
    }
    while bits != 0 {
        each(span.start + bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
    }
    ControlFlow::Continue(())
}

/// A set that is read a word at a time. A word's `base` is the index of its lowest bit.
pub trait IndexSet: Clone + Debug + Default + 'static {
    /// The word that starts at `base`.
    fn word(&self, base: usize) -> u64;

    /// Adds `bits` to the word that starts at `base`.
    fn insert_word(&mut self, base: usize, bits: u64);

    /// Takes `bits` out of the word that starts at `base`.
    fn remove_word(&mut self, base: usize, bits: u64);

    /// The lowest member that is at least `from`.
    fn first_from(&self, from: usize) -> Option<usize>;

    /// The highest member below `end`.
    fn last_below(&self, end: usize) -> Option<usize>;

    /// Whether there is no member.
    fn is_empty(&self) -> bool;

    /// Whether `index` is a member.
    #[inline]
    fn contains(&self, index: usize) -> bool {
        self.word(index / WORD * WORD) & 1 << (index % WORD) != 0
    }

    /// Adds `index`.
    #[inline]
    fn insert(&mut self, index: usize) {
        self.insert_word(index / WORD * WORD, 1 << (index % WORD));
    }

    /// Takes `index` out.
    #[inline]
    fn remove(&mut self, index: usize) {
        self.remove_word(index / WORD * WORD, 1 << (index % WORD));
    }

    /// Adds `index`, or takes it out.
    #[inline]
    fn set(&mut self, index: usize, is_member: bool) {
        if is_member { self.insert(index) } else { self.remove(index) }
    }

    /// The number and bits of each word from `word` on, but perhaps not of the empty ones.
    fn words_from(&self, word: usize) -> impl Iterator<Item = (usize, u64)>;

    /// Hands over the members in `range`, lowest first, until `each` breaks.
    #[expect(clippy::redundant_closure, reason = "a call through `&mut each` is not inlined")]
    #[inline(always)]
    fn try_each<B>(&self, range: Range<usize>, mut each: impl FnMut(usize) -> ControlFlow<B>) -> ControlFlow<B> {
        let (mut word, last) = (range.start / WORD, range.end / WORD);
        let (mut members, mut later) =
            (self.word(word * WORD) & u64::MAX << (range.start % WORD), self.words_from(word + 1));
        loop {
            if word >= last {
                cold_path();
                if word > last {
                    return ControlFlow::Continue(());
                }
                members &= !(u64::MAX << (range.end % WORD));
            }
            try_each_bit(
                word * WORD..(word + 1) * WORD,
                range.end,
                members,
                #[inline(always)]
                |index| each(index),
            )?;
            let Some(next) = later.next() else { return ControlFlow::Continue(()) };
            (word, members) = next;
        }
    }

    /// Adds every index of `range`.
    #[inline]
    fn insert_range(&mut self, range: Range<usize>) {
        words_of(range).for_each(|(base, bits)| self.insert_word(base, bits));
    }

    /// Takes out every index of `range`.
    #[inline]
    fn remove_range(&mut self, range: Range<usize>) {
        words_of(range).for_each(|(base, bits)| self.remove_word(base, bits));
    }
}

/// The base and bits of each word that holds a part of `range`.
#[inline]
fn words_of(mut range: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    std::iter::from_fn(move || {
        let (from, count) = (range.start, range.len().min(WORD - range.start % WORD));
        range.start += count;
        (count > 0).then(|| (from / WORD * WORD, u64::MAX >> (WORD - count) << (from % WORD)))
    })
}

/// The set for a tuple's children, of which there are at most 16.
impl IndexSet for u16 {
    #[inline]
    fn word(&self, _: usize) -> u64 {
        u64::from(*self)
    }

    #[inline]
    fn insert_word(&mut self, _: usize, bits: u64) {
        *self |= bits as u16;
    }

    #[inline]
    fn remove_word(&mut self, _: usize, bits: u64) {
        *self &= !bits as u16;
    }

    #[inline]
    fn first_from(&self, from: usize) -> Option<usize> {
        let above = u32::from(*self) & u32::MAX << from.min(16);
        (above != 0).then(|| above.trailing_zeros() as usize)
    }

    #[inline]
    fn last_below(&self, end: usize) -> Option<usize> {
        (u32::from(*self) & !(u32::MAX << end.min(16))).checked_ilog2().map(|index| index as usize)
    }

    #[inline]
    fn is_empty(&self) -> bool {
        *self == 0
    }

    fn words_from(&self, word: usize) -> impl Iterator<Item = (usize, u64)> {
        (word == 0).then_some((0, self.word(0))).into_iter()
    }

    #[inline]
    fn contains(&self, index: usize) -> bool {
        self >> index & 1 != 0
    }
}

/// A set of any size, with no allocation up to 64. It has three levels, so a search takes a few steps.
#[derive(Debug, Default)]
pub struct WideSet<S = SmallVec<[u64; 1]>> {
    words: S,
    /// A bit for each word that is not zero.
    summary: S,
    /// A bit for each run of `1 << shift` words of the summary that are not all zero.
    top: u64,
    shift: u32,
}
clone_in_place!([S: Words] WideSet<S> { words, summary, top, shift });

/// A set of tasks. It always allocates, which spares each use a branch.
pub(crate) type TaskSet = WideSet<Vec<u64>>;

pub trait Words: DerefMut<Target = [u64]> + Extend<u64> + Clone + Debug + Default + 'static {}
impl Words for Vec<u64> {}
impl Words for SmallVec<[u64; 1]> {}

impl<S: Words> WideSet<S> {
    #[cold]
    fn grow(&mut self, word: usize) {
        for (words, length) in [(&mut self.words, word + 1), (&mut self.summary, word / WORD + 1)] {
            words.extend(std::iter::repeat_n(0, length - words.len()));
        }
        while (word / WORD) >> self.shift >= WORD {
            self.shift += 1;
            self.top = (0..WORD).fold(0, |top, bit| top | (self.top >> bit & 1) << (bit / 2));
        }
    }

    /// The first word of the summary from `group` on that is not zero, and its number.
    #[inline]
    fn next_group(&self, mut group: usize) -> Option<(usize, u64)> {
        loop {
            let runs = self.top & u64::MAX.unbounded_shl((group >> self.shift) as u32);
            group = group.max((NonZeroU64::new(runs)?.trailing_zeros() as usize) << self.shift);
            match *self.summary.get(group)? {
                0 => group += 1,
                filled => return Some((group, filled)),
            }
        }
    }

    /// Notes that a word of the summary has become zero.
    #[inline]
    fn close_group(&mut self, group: usize) {
        let run = group >> self.shift;
        let is_clear = || self.summary[run << self.shift..].iter().take(1 << self.shift).all(|&filled| filled == 0);
        if self.shift == 0 || is_clear() {
            self.top &= !(1 << run);
        }
    }

    /// The base and bits of the lowest filled word.
    #[inline]
    pub(crate) fn first_word(&self) -> Option<(usize, u64)> {
        let (group, filled) = self.next_group(0)?;
        let word = group * WORD + filled.trailing_zeros() as usize;
        Some((word * WORD, self.words[word]))
    }

    /// How many words from the one at `base` on are full, up to `most`.
    #[inline]
    pub(crate) fn full_words(&self, base: usize, most: usize) -> usize {
        self.words[base / WORD..].iter().take(most).take_while(|&&members| members == u64::MAX).count()
    }

    #[inline]
    pub(crate) fn spans_several_words(&self) -> bool {
        self.words_from(0).nth(4).is_some()
    }

    /// Whether it has exactly `count` members.
    pub(crate) fn holds_only(&self, count: usize) -> bool {
        self.words_from(0).map(|(_, members)| members.count_ones() as usize).sum::<usize>() == count
    }

    /// Adds every member of `other`.
    #[inline]
    pub(crate) fn insert_all(&mut self, other: &Self) {
        if self.words.len() < other.words.len() {
            self.grow(other.words.len() - 1);
        }
        let mut from = 0;
        while let Some((group, filled)) = other.next_group(from) {
            self.summary[group] |= filled;
            self.top |= 1 << (group >> self.shift);
            let (words, others) = (&mut *self.words, &*other.words);
            let _ = try_each_bit(group * WORD..(group + 1) * WORD, others.len(), filled, |word| {
                words[word] |= others[word];
                ControlFlow::<()>::Continue(())
            });
            from = group + 1;
        }
    }
}

impl<S: Words> IndexSet for WideSet<S> {
    #[inline]
    fn word(&self, base: usize) -> u64 {
        self.words.get(base / WORD).copied().unwrap_or(0)
    }

    #[inline]
    fn insert_word(&mut self, base: usize, bits: u64) {
        let word = base / WORD;
        let members = loop {
            match self.words.get_mut(word) {
                Some(members) => break members,
                None => self.grow(word),
            }
        };
        if std::mem::replace(members, *members | bits) == 0 && bits != 0 {
            self.summary[word / WORD] |= 1 << (word % WORD);
            self.top |= 1 << ((word / WORD) >> self.shift);
        }
    }

    #[inline]
    fn remove_word(&mut self, base: usize, bits: u64) {
        let word = base / WORD;
        let Some(members) = self.words.get_mut(word) else { return };
        *members &= !bits;
        if *members == 0 {
            let filled = &mut self.summary[word / WORD];
            *filled &= !(1 << (word % WORD));
            if *filled == 0 {
                self.close_group(word / WORD);
            }
        }
    }

    #[inline]
    fn first_from(&self, from: usize) -> Option<usize> {
        if self.is_empty() {
            return None;
        }
        let (word, members) = match self.words.get(from / WORD)? & u64::MAX << (from % WORD) {
            0 => self.words_from(from / WORD + 1).next()?,
            members => (from / WORD, members),
        };
        Some(word * WORD + members.trailing_zeros() as usize)
    }

    fn last_below(&self, end: usize) -> Option<usize> {
        let last = end.min(self.words.len() * WORD).checked_sub(1)?;
        (0..=last / WORD).rev().find_map(|word| {
            let above = if word == last / WORD { WORD - 1 - last % WORD } else { 0 };
            Some(word * WORD + (self.words[word] & u64::MAX >> above).checked_ilog2()? as usize)
        })
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.top == 0
    }

    #[inline(always)]
    fn words_from(&self, word: usize) -> impl Iterator<Item = (usize, u64)> {
        let (words, mut group) = (&*self.words, word / WORD);
        let mut filled = self.summary.get(group).map_or(0, |filled| filled & u64::MAX << (word % WORD));
        std::iter::from_fn(move || {
            if filled == 0 {
                (group, filled) = self.next_group(group + 1)?;
            }
            let word = group * WORD + filled.trailing_zeros() as usize;
            filled &= filled - 1;
            Some((word, words[word]))
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn agrees_with_a_tree_set<S: IndexSet>(size: usize) {
        let mut random = fastrand::Rng::with_seed(size as u64);
        let (mut set, mut model) = (S::default(), BTreeSet::new());
        for _ in 0..5_000 {
            let index = random.usize(..size);
            match random.u8(..50) {
                0 => {
                    let end = (index + random.usize(..150)).min(size);
                    set.insert_range(index..end);
                    model.extend(index..end);
                }
                1 => {
                    let end = (index + random.usize(..150)).min(size);
                    set.remove_range(index..end);
                    model.retain(|member| !(index..end).contains(member));
                }
                2..20 => {
                    set.insert(index);
                    model.insert(index);
                }
                _ => {
                    let doomed: Vec<_> = model.range(index..).take(20).copied().collect();
                    for member in doomed {
                        set.remove(member);
                        model.remove(&member);
                    }
                }
            }
            let probe = random.usize(..=size);
            assert_eq!(set.first_from(0), model.first().copied());
            assert_eq!(set.first_from(probe), model.range(probe..).next().copied());
            assert_eq!(set.last_below(probe), model.range(..probe).next_back().copied());
            assert_eq!(set.contains(index), model.contains(&index));
            assert_eq!(set.is_empty(), model.is_empty());

            let (range, mut listed) = (probe.min(index)..probe.max(index), Vec::new());
            let _ = set.try_each(range.clone(), |member| {
                listed.push(member);
                ControlFlow::<()>::Continue(())
            });
            assert!(listed.iter().eq(model.range(range)));
        }
    }

    #[test]
    fn sets_of_any_two_sizes_unite() {
        let members = |size: usize| (1..=9).map(move |ninth| ninth * size / 9);
        for (own, other) in [(90, 2_000_000), (2_000_000, 90), (300_000, 700_000), (900, 900)] {
            let [mut set, mut others] = [TaskSet::default(), TaskSet::default()];
            members(own).for_each(|member| set.insert(member));
            members(other).for_each(|member| others.insert(member));
            set.insert_all(&others);
            for member in members(own).chain(members(other)).collect::<BTreeSet<_>>() {
                assert_eq!(set.first_word().map(|(base, bits)| base + bits.trailing_zeros() as usize), Some(member));
                set.remove(member);
            }
            assert!(set.is_empty());
        }
    }

    #[test]
    fn sets_agree_with_a_tree_set() {
        agrees_with_a_tree_set::<u16>(16);
        for size in [3, 64, 200, 20_000, 1_500_000] {
            agrees_with_a_tree_set::<WideSet>(size);
        }
    }
}

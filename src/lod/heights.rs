//! A set of the heights in one column.

use std::ops::{BitAnd, BitOr, Not};

/// A bit for each block of a dimension, counted from its bottom.
#[derive(Clone, Copy)]
pub(super) struct Heights<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Heights<WORDS> {
    pub(super) const NONE: Self = Self([0; WORDS]);

    /// Adds the heights of the subchunk at `layer` that `bits` has.
    #[inline]
    pub(super) fn add_layer(&mut self, layer: usize, bits: u16) {
        self.0[layer / 4] |= u64::from(bits) << (layer % 4 * 16);
    }

    /// Adds the heights from `low` up to, but not including, `end`.
    #[inline]
    pub(super) fn add(&mut self, low: usize, end: usize) {
        for word in low / 64..end.div_ceil(64) {
            let (from, to) = (low.saturating_sub(word * 64), (end - word * 64).min(64));
            self.0[word] |= u64::MAX << from & u64::MAX >> (64 - to);
        }
    }

    #[inline]
    pub(super) fn has(&self, y: usize) -> bool {
        self.0.get(y / 64).is_some_and(|word| word >> (y % 64) & 1 == 1)
    }

    /// The highest that is less than `end`.
    #[inline]
    pub(super) fn below(&self, end: usize) -> Option<usize> {
        let last = end.checked_sub(1)?;
        let mut word = last / 64;
        let mut bits = self.0[last / 64] & u64::MAX >> (63 - last % 64);
        while bits == 0 {
            word = word.checked_sub(1)?;
            bits = self.0[word];
        }
        Some(word * 64 + bits.ilog2() as usize)
    }

    /// With the heights just above and just below each.
    #[inline]
    pub(super) fn widened(self) -> Self {
        let mut wide = self;
        for word in 0..WORDS {
            wide.0[word] |= self.0[word] << 1 | self.0[word] >> 1;
            if word > 0 {
                wide.0[word] |= self.0[word - 1] >> 63;
                wide.0[word - 1] |= self.0[word] << 63;
            }
        }
        wide
    }
}

impl<const WORDS: usize> BitOr for Heights<WORDS> {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl<const WORDS: usize> BitAnd for Heights<WORDS> {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl<const WORDS: usize> Not for Heights<WORDS> {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(std::array::from_fn(|word| !self.0[word]))
    }
}

//! Chunks that were unloaded lately, for the players who wander back to them.
//!
//! Each is as the store or the generator would give it. It leaves when it is loaded, so it cannot
//! be outdated by what a region does.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Unloaded;
use super::backlog::Place;

#[derive(Default)]
pub(super) struct Recent {
    chunks: FxHashMap<Place, (u64, Unloaded)>,
    by_age: BTreeMap<u64, Place>,
    count: u64,
}

impl Recent {
    pub(super) fn put(&mut self, place: Place, chunk: Unloaded) {
        self.take(place);
        self.count += 1;
        self.chunks.insert(place, (self.count, chunk));
        self.by_age.insert(self.count, place);
    }

    pub(super) fn take(&mut self, place: Place) -> Option<Unloaded> {
        let (number, chunk) = self.chunks.remove(&place)?;
        self.by_age.remove(&number);
        Some(chunk)
    }

    /// Drops the oldest, and returns how many are left.
    pub(super) fn trim(&mut self, limit: usize) -> usize {
        while self.chunks.len() > limit
            && let Some((_, oldest)) = self.by_age.pop_first()
        {
            self.chunks.remove(&oldest);
        }
        self.chunks.len()
    }
}

//! The sum of the last states of all chunks that were ever loaded, in about a bit for each.

use std::collections::BTreeMap;

use crate::model::{Dimension, DimensionId, DistanceGraph, hash};
use crate::sim::tick::DigestChange;

#[derive(Default)]
pub(super) struct Digest {
    pub(super) sum: u64,
    counted: BTreeMap<DimensionId, DistanceGraph>,
}

impl Digest {
    /// A chunk comes back as it left, so `before` is what it has last added.
    pub(super) fn add(&mut self, id: DimensionId, dimension: &Dimension, change: DigestChange) {
        let DigestChange { chunk, before, after } = change;
        let name = hash::of_bytes(dimension.name().as_bytes());
        let counted = self.counted.entry(id).or_default();
        let outdated = if counted.contains(chunk) { hash::combine(name, before) } else { 0 };
        self.sum = self.sum.wrapping_add(hash::combine(name, after)).wrapping_sub(outdated);
        counted.insert(chunk);
    }

    /// What a removed dimension has added stays in the sum.
    pub(super) fn forget(&mut self, id: DimensionId) {
        self.counted.remove(&id);
    }
}

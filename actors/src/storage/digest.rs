//! The sum of the last states of all chunks that were ever loaded, in about a bit for each.

use std::collections::BTreeMap;

use crate::DistanceGraph;
use crate::env::{DimensionId, Env};
use crate::world::{ChunkPos, hash};

/// The hashes of a chunk when a region took it in, and when it let it go.
#[derive(Clone, Copy)]
pub(crate) struct Visit {
    pub(crate) chunk: ChunkPos,
    pub(crate) before: u64,
    pub(crate) after: u64,
}

#[derive(Default)]
pub(super) struct Digest {
    pub(super) sum: u64,
    counted: BTreeMap<DimensionId, DistanceGraph>,
}

impl Digest {
    /// A chunk comes back as it left, so `before` is what its last visit added.
    pub(super) fn add(&mut self, env: &Env, dimension: DimensionId, visits: &[Visit]) {
        let name = hash::of_bytes(env.dimension(dimension).name.name().as_bytes());
        let counted = self.counted.entry(dimension).or_default();
        for Visit { chunk, before, after } in visits.iter().copied() {
            let outdated = if counted.contains(chunk) { hash::combine(name, before) } else { 0 };
            self.sum = self.sum.wrapping_add(hash::combine(name, after)).wrapping_sub(outdated);
            counted.insert(chunk);
        }
    }
}

//! The simulated subchunks that random ticks can do something in, as one flat list.
//!
//! Nearly every random tick picks a block that has none. The list tells that from a bit, without
//! the four cache misses on the way to the block.

use super::ChunkMap;
use crate::model::{BlockState, ChunkPos, QuadMask};

pub(crate) struct TickableCells {
    pub(crate) chunk: ChunkPos,
    pub(crate) subchunk: usize,
    /// It may have more than it should.
    pub(crate) cells: QuadMask,
}

#[derive(Default)]
pub(crate) struct RandomTickIndex {
    /// In order of chunk and subchunk, once it is refreshed.
    all: Vec<TickableCells>,
    /// The chunks whose entries may be missing, or should be gone.
    stale: Vec<ChunkPos>,
    is_shuffled: bool,
}

impl RandomTickIndex {
    pub(crate) fn outdate(&mut self, chunk: ChunkPos) {
        // A halted region never refreshes.
        if self.stale.len() == self.stale.capacity() {
            self.stale.sort_unstable();
            self.stale.dedup();
            self.stale.reserve(self.stale.len());
        }
        self.stale.push(chunk);
    }

    /// Notes a new block with a random tick.
    pub(crate) fn add(&mut self, chunk: ChunkPos, subchunk: usize, cell: usize) {
        match self.all.binary_search_by_key(&(chunk, subchunk), |it| (it.chunk, it.subchunk)) {
            Ok(index) => self.all[index].cells.insert(cell),
            Err(_) => self.outdate(chunk),
        }
    }

    pub(crate) fn absorb(&mut self, mut other: Self) {
        self.all.append(&mut other.all);
        self.stale.append(&mut other.stale);
        self.is_shuffled = true;
    }

    pub(crate) fn split(&mut self, goes: impl Fn(&ChunkPos) -> bool) -> Self {
        Self {
            all: self.all.extract_if(.., |it| goes(&it.chunk)).collect(),
            stale: self.stale.extract_if(.., |it| goes(it)).collect(),
            is_shuffled: self.is_shuffled,
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &TickableCells> {
        self.all.iter()
    }
}

impl ChunkMap {
    pub(crate) fn refresh_random_ticks(&mut self, has_rule: impl Fn(BlockState) -> bool) {
        if self.random_ticks.stale.is_empty() && !self.random_ticks.is_shuffled {
            return;
        }
        let RandomTickIndex { mut all, mut stale, .. } = std::mem::take(&mut self.random_ticks);
        stale.sort_unstable();
        stale.dedup();
        all.retain(|it| stale.binary_search(&it.chunk).is_err());
        for chunk in stale.into_iter().filter(|pos| self.is_simulated(*pos)) {
            let subchunks = self.get(chunk).into_iter().flat_map(|it| it.chunk.subchunks());
            all.extend(subchunks.enumerate().filter_map(|(subchunk, blocks)| {
                let cells = blocks.find(&has_rule)?;
                Some(TickableCells { chunk, subchunk, cells })
            }));
        }
        // It is two sorted lists, which this merges.
        all.sort_by_key(|it| (it.chunk, it.subchunk));
        self.random_ticks.all = all;
    }
}

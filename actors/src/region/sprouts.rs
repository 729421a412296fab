//! The simulated subchunks that random ticks can do something in, as one flat list.
//!
//! Nearly every random tick picks a block that has none. The list tells that from a bit, without
//! the four cache misses on the way to the block.

use super::chunks::Chunks;
use crate::env::Env;
use crate::world::{ChunkPos, QuadMask};

pub(super) struct Sprouts {
    pub(super) chunk: ChunkPos,
    pub(super) subchunk: usize,
    /// It may have more than it should.
    pub(super) cells: QuadMask,
}

#[derive(Default)]
pub(super) struct SproutList {
    /// In order of chunk and subchunk, once it is refreshed.
    all: Vec<Sprouts>,
    /// The chunks whose entries may be missing, or should be gone.
    stale: Vec<ChunkPos>,
    is_shuffled: bool,
}

impl SproutList {
    pub(super) fn outdate(&mut self, chunk: ChunkPos) {
        // A halted region never refreshes.
        if self.stale.len() == self.stale.capacity() {
            self.stale.sort_unstable();
            self.stale.dedup();
            self.stale.reserve(self.stale.len());
        }
        self.stale.push(chunk);
    }

    /// Notes a new block with a random tick.
    pub(super) fn add(&mut self, chunk: ChunkPos, subchunk: usize, cell: usize) {
        match self.all.binary_search_by_key(&(chunk, subchunk), |it| (it.chunk, it.subchunk)) {
            Ok(index) => self.all[index].cells.insert(cell),
            Err(_) => self.outdate(chunk),
        }
    }

    pub(super) fn absorb(&mut self, mut other: Self) {
        self.all.append(&mut other.all);
        self.stale.append(&mut other.stale);
        self.is_shuffled = true;
    }

    pub(super) fn split(&mut self, goes: impl Fn(&ChunkPos) -> bool) -> Self {
        Self {
            all: self.all.extract_if(.., |it| goes(&it.chunk)).collect(),
            stale: self.stale.extract_if(.., |it| goes(it)).collect(),
            is_shuffled: self.is_shuffled,
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Sprouts> {
        self.all.iter()
    }
}

impl Chunks {
    pub(super) fn refresh_sprouts(&mut self, env: &Env) {
        if self.sprouts.stale.is_empty() && !self.sprouts.is_shuffled {
            return;
        }
        let SproutList { mut all, mut stale, .. } = std::mem::take(&mut self.sprouts);
        stale.sort_unstable();
        stale.dedup();
        all.retain(|it| stale.binary_search(&it.chunk).is_err());
        for chunk in stale.into_iter().filter(|pos| self.is_simulated(*pos)) {
            let subchunks = self.get(chunk).into_iter().flat_map(|it| it.chunk.subchunks());
            all.extend(subchunks.enumerate().filter_map(|(subchunk, blocks)| {
                let cells = blocks.find(|state| env.game.random_rule(state).is_some())?;
                Some(Sprouts { chunk, subchunk, cells })
            }));
        }
        // It is two sorted lists, which this merges.
        all.sort_by_key(|it| (it.chunk, it.subchunk));
        self.sprouts.all = all;
    }
}

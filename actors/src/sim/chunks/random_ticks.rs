//! The simulated subchunks that random ticks can do something in, as one flat list.
//!
//! Nearly every random tick picks a block that has none. The list tells that from a bit, without
//! the four cache misses on the way to the block. Where a rule can do nothing, as for grass with no
//! bare dirt near, its blocks are left out, and their chunk can stay packed.

use super::{ChunkMap, LoadedChunk};
use crate::model::{BlockState, Chunk, ChunkPos, QuadMask, Square};

/// Where a chunk's blocks give a rule something to do in random ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WorkExtent {
    /// Nowhere.
    Nowhere,
    /// In that chunk.
    Within,
    /// In the chunks around it too.
    Beside,
}

impl WorkExtent {
    /// For work that comes of the block in `cell`, and reaches as far as the next block.
    pub fn around(cell: usize) -> Self {
        let is_inner = |axis| (1..15).contains(&axis);
        if is_inner(cell % 16) && is_inner(cell / 16 % 16) { Self::Within } else { Self::Beside }
    }
}

/// What a chunk's blocks mean for random ticks.
#[derive(Clone, Copy)]
pub(crate) struct RandomTickSurvey {
    /// It has blocks whose rule is always called.
    pub(crate) always_ticks: bool,
    /// For the other rules. After an edit it may be more than it should.
    pub(crate) work: WorkExtent,
}

#[derive(Clone, Copy)]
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

    pub(crate) fn all(&self) -> &[TickableCells] {
        &self.all
    }
}

impl ChunkMap {
    /// The rules that wait for work may now have some, from `chunk`.
    pub(super) fn wake_random_ticks(&mut self, chunk: ChunkPos, work: WorkExtent) {
        for pos in Square::new(chunk, i32::from(work == WorkExtent::Beside)).chunks() {
            if work != WorkExtent::Nowhere && self.is_simulated(pos) {
                self.random_ticks.outdate(pos);
            }
        }
    }

    /// `ticks` is told whether the chunk is idle: no chunk has work for it.
    pub(crate) fn refresh_random_ticks(
        &mut self,
        survey: impl Fn(&Chunk) -> RandomTickSurvey,
        ticks: impl Fn(BlockState, bool) -> bool,
    ) {
        if self.random_ticks.stale.is_empty() && !self.random_ticks.is_shuffled {
            return;
        }
        let RandomTickIndex { mut all, mut stale, is_shuffled } =
            std::mem::take(&mut self.random_ticks);
        if is_shuffled {
            // It is a few sorted lists, which this merges.
            all.sort_by_key(|it| (it.chunk, it.subchunk));
        }
        stale.sort_unstable();
        stale.dedup();
        let (mut rest, mut new) = (&all[..], Vec::with_capacity(all.len() + stale.len()));
        for chunk in stale {
            new.extend_from_slice(&rest[..rest.partition_point(|it| it.chunk < chunk)]);
            rest = &rest[rest.partition_point(|it| it.chunk <= chunk)..];
            if !self.is_simulated(chunk) {
                continue;
            }
            let mut around = Square::new(chunk, 1).chunks();
            let is_idle = around.all(|pos| match self.work_from(pos, &survey) {
                WorkExtent::Within => pos != chunk,
                work => work == WorkExtent::Nowhere,
            });
            let is_needed = |it: &&LoadedChunk| {
                !is_idle || it.notes.random_ticks.is_none_or(|it| it.always_ticks)
            };
            if let Some(loaded) = self.get(chunk).filter(is_needed) {
                let found = loaded.chunk.find(|state| ticks(state, is_idle));
                new.extend(found.map(|(subchunk, cells)| TickableCells { chunk, subchunk, cells }));
            }
        }
        new.extend_from_slice(rest);
        self.random_ticks.all = new;
    }

    fn work_from(
        &mut self,
        pos: ChunkPos,
        survey: impl Fn(&Chunk) -> RandomTickSurvey,
    ) -> WorkExtent {
        let Some(LoadedChunk { chunk, notes, .. }) = self.get_mut(pos) else {
            return WorkExtent::Nowhere;
        };
        // A copy, so that it stays packed.
        notes.random_ticks.get_or_insert_with(|| survey(&chunk.clone())).work
    }
}

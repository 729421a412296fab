//! A chunk with its eight neighbours, from which its light follows.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{ChunkMap, LoadedChunk};
use crate::model::{Chunk, ChunkPos, Square, hash};

/// Three rows of three. The middle one is always there.
pub(crate) struct Around<'a>([Option<&'a LoadedChunk>; 9], &'a Chunk);

/// Chunks of one moment, so that each is copied once for all of its neighbours.
#[derive(Default)]
pub(crate) struct ChunkCopies(FxHashMap<ChunkPos, Arc<Chunk>>);

impl ChunkMap {
    /// `None` unless all of the nine that lie within `area` are loaded. The others are left out.
    pub(crate) fn around(&self, pos: ChunkPos, area: Square) -> Option<Around<'_>> {
        let mut chunks = [None; 9];
        for (slot, pos) in chunks.iter_mut().zip(Square::new(pos, 1).chunks()) {
            if area.contains(pos) {
                *slot = Some(self.get(pos)?);
            }
        }
        Some(Around(chunks, &chunks[4]?.chunk))
    }
}

impl Around<'_> {
    pub(crate) fn version(&self) -> u64 {
        self.versions().into_iter().fold(0, hash::combine)
    }

    pub(crate) fn versions(&self) -> [u64; 9] {
        self.0.map(|chunk| chunk.map_or(0, |it| it.version))
    }

    /// Solid rock stands in for those that are left out.
    pub(crate) fn copy(&self) -> [Chunk; 9] {
        let rock = || Chunk::of_rock(self.1.pos(), self.1.height());
        self.0.map(|loaded| loaded.map_or_else(rock, |it| it.chunk.clone()))
    }

    pub(crate) fn middle(&self) -> &Chunk {
        self.1
    }

    /// Copies of all but the middle one.
    pub(crate) fn neighbours(&self, copies: &mut ChunkCopies) -> [Option<Arc<Chunk>>; 9] {
        self.0.map(|loaded| {
            let chunk = &loaded.filter(|it| it.chunk.pos() != self.1.pos())?.chunk;
            Some(copies.0.entry(chunk.pos()).or_insert_with(|| Arc::new(chunk.clone())).clone())
        })
    }
}

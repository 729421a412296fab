//! Which tiles can be built, which are being built, and the ones that are kept for other clients.

use std::sync::Arc;

use lru::LruCache;
use rustc_hash::FxBuildHasher;

use crate::model::view::{TileKey, batches_of, children_of};
use crate::model::{Area, BatchPos, DistanceGraph, Overlap};
use crate::ports::Piece;
use crate::sim::protocol::BuildKey;

pub(crate) const CACHE_BYTES: usize = 128 << 20;
/// What a piece costs in the cache beyond its frame.
const PIECE_OVERHEAD_BYTES: usize = 160;

/// How far generation has got in one dimension.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) finished: DistanceGraph,
    /// The finished batches, and those that were given up.
    pub(super) settled: DistanceGraph,
    /// The areas that are being generated.
    pub(super) ranges: Vec<Area>,
}

impl Progress {
    pub(super) fn finished_in(&self, tile: TileKey) -> impl Iterator<Item = BatchPos> {
        let (first, last) = batches_of(tile);
        self.finished.batches_in(Area::rectangle(first.corner(), last.corner()))
    }

    /// Whether generation will still get to `batch`.
    pub(super) fn is_coming(&self, batch: BatchPos) -> bool {
        self.settled.finished(batch) == 0 && self.ranges.iter().any(|it| it.chunks_in(batch) != 0)
    }

    /// One of the batches of `tile` that generation will still get to.
    pub(super) fn coming_in(&self, tile: TileKey) -> Option<BatchPos> {
        let (first, last) = batches_of(tile);
        let Some(children) = children_of(tile) else {
            return self.is_coming(first).then_some(first);
        };
        let is_in_range = self.ranges.iter().any(|it| it.overlap(first, last) != Overlap::None);
        is_in_range.then(|| children.into_iter().find_map(|child| self.coming_in(child)))?
    }
}

/// The pieces that were used last, up to a size.
pub(super) struct Cache {
    builds: LruCache<BuildKey, Arc<[Piece]>, FxBuildHasher>,
    pub(super) bytes: usize,
}

impl Default for Cache {
    fn default() -> Self {
        Self { builds: LruCache::unbounded_with_hasher(FxBuildHasher), bytes: 0 }
    }
}

fn bytes_of(pieces: &[Piece]) -> usize {
    pieces.iter().map(|piece| piece.frame.len() + PIECE_OVERHEAD_BYTES).sum()
}

impl Cache {
    pub(super) fn get(&mut self, build: BuildKey) -> Option<Arc<[Piece]>> {
        self.builds.get(&build).cloned()
    }

    pub(super) fn builds(&self) -> impl Iterator<Item = BuildKey> {
        self.builds.iter().map(|(build, _)| *build)
    }

    pub(super) fn insert(&mut self, build: BuildKey, pieces: Arc<[Piece]>) {
        self.remove(build);
        self.bytes += bytes_of(&pieces);
        self.builds.put(build, pieces);
        while self.bytes > CACHE_BYTES
            && let Some((_, oldest)) = self.builds.pop_lru()
        {
            self.bytes -= bytes_of(&oldest);
        }
    }

    pub(super) fn remove(&mut self, build: BuildKey) {
        self.bytes -= self.builds.pop(&build).map_or(0, |pieces| bytes_of(&pieces));
    }
}

//! The pieces that are kept for other clients.

use std::sync::Arc;

use lru::LruCache;
use rustc_hash::FxBuildHasher;

use crate::ports::Piece;
use crate::sim::protocol::BuildKey;

pub(crate) const CACHE_BYTES: usize = 128 << 20;
/// What a piece costs in the cache beyond its frame.
const PIECE_OVERHEAD_BYTES: usize = 160;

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

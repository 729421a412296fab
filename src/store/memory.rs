//! Keeps changed chunks in memory, for an engine with no world folder.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use chunkloom_actors::ports::{Store, StoreError, StoredChunk};
use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use crate::{ChunkPos, Dimension};

const LIMIT_BYTES: usize = 4 << 30;

pub(crate) struct MemoryStore {
    chunks: DashMap<(Dimension, ChunkPos), Arc<StoredChunk>, FxBuildHasher>,
    bytes: AtomicUsize,
    limit_bytes: usize,
}

impl Default for MemoryStore {
    fn default() -> Self {
        Self { chunks: DashMap::default(), bytes: AtomicUsize::new(0), limit_bytes: LIMIT_BYTES }
    }
}

impl Store for MemoryStore {
    fn load(
        &self,
        dimension: &Dimension,
        pos: ChunkPos,
    ) -> Result<Option<StoredChunk>, StoreError> {
        Ok(self.chunks.get(&(dimension.clone(), pos)).map(|stored| StoredChunk::clone(&stored)))
    }

    fn save(&self, chunks: &[(Dimension, Arc<StoredChunk>)]) -> Result<(), StoreError> {
        for (dimension, stored) in chunks {
            self.bytes.fetch_add(stored.memory_bytes(), Ordering::Relaxed);
            let old = self.chunks.insert((dimension.clone(), stored.chunk.pos()), stored.clone());
            self.bytes.fetch_sub(old.map_or(0, |old| old.memory_bytes()), Ordering::Relaxed);
        }
        if self.bytes.load(Ordering::Relaxed) > self.limit_bytes {
            let limit_mb = self.limit_bytes >> 20;
            return Err(
                format!("changed chunks take more than the {limit_mb} MiB kept in memory").into()
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Chunk;

    #[test]
    fn saving_a_chunk_again_takes_no_more_room_and_the_limit_is_an_error() {
        let chunk = |x| {
            let chunk = Chunk::empty(ChunkPos::new(x, 0), Dimension::END.height());
            let (ticks, entities, data) = Default::default();
            (Dimension::END, Arc::new(StoredChunk { chunk, ticks, entities, data }))
        };
        let store =
            MemoryStore { limit_bytes: chunk(0).1.memory_bytes(), ..MemoryStore::default() };
        store.save(&[chunk(0), chunk(0)]).unwrap();
        assert!(store.load(&Dimension::END, ChunkPos::new(0, 0)).unwrap().is_some());
        assert!(store.load(&Dimension::NETHER, ChunkPos::new(0, 0)).unwrap().is_none());
        assert!(store.save(&[chunk(1)]).is_err());
    }
}

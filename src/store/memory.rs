//! Keeps changed chunks in memory, for an engine with no world folder.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use chunkloom_actors::ports::{ChunkSave, Lookup, SaveBatch, Store, StoreError, StoredChunk};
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
    fn load(&self, dimension: &Dimension, pos: ChunkPos) -> Result<Lookup, StoreError> {
        let stored = self.chunks.get(&(dimension.clone(), pos)).map(|it| StoredChunk::clone(&it));
        Ok(Lookup { stored, ..Lookup::default() })
    }

    fn save(&self, batch: &SaveBatch) -> Result<(), StoreError> {
        for ChunkSave { dimension, stored, .. } in &batch.chunks {
            self.bytes.fetch_add(stored.memory_bytes(), Ordering::Relaxed);
            let old = self.chunks.insert((dimension.clone(), stored.chunk.pos()), stored.clone());
            self.bytes.fetch_sub(old.map_or(0, |old| old.memory_bytes()), Ordering::Relaxed);
        }
        if self.bytes.load(Ordering::Relaxed) > self.limit_bytes {
            let limit = self.limit_bytes >> 20;
            return Err(format!(
                "changed chunks take over {limit} MiB of memory; give a world folder"
            )
            .into());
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
        let batch = |x| {
            let stored = Arc::new(StoredChunk::new(Chunk::empty(
                ChunkPos::new(x, 0),
                Dimension::END.height(),
            )));
            let chunks =
                vec![ChunkSave { dimension: Dimension::END, stored, blocks_changed: true }];
            SaveBatch { chunks, ..SaveBatch::default() }
        };
        let limit_bytes = batch(0).chunks[0].stored.memory_bytes();
        let store = MemoryStore { limit_bytes, ..MemoryStore::default() };
        store.save(&batch(0)).and_then(|()| store.save(&batch(0))).unwrap();
        assert!(store.load(&Dimension::END, ChunkPos::new(0, 0)).unwrap().stored.is_some());
        assert!(store.load(&Dimension::NETHER, ChunkPos::new(0, 0)).unwrap().stored.is_none());
        assert!(store.save(&batch(1)).is_err());
    }
}

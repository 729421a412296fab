//! Keeps changed chunks, players and tiles in memory, for an engine with no world folder.

mod players;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use chunkloom_actors::model::{BatchPos, DistanceGraph};
use chunkloom_actors::ports::{
    ChunkSave, Lookup, Occupancy, SaveBatch, Store, StoreError, StoredChunk, StoredLand,
    StoredPlayer, TileSave,
};
use dashmap::DashMap;
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::players::PackedPlayers;
use crate::{ChunkPos, Dimension};

const LIMIT_BYTES: usize = 4 << 30;
const TILE_LIMIT_BYTES: usize = 1 << 30;

/// A tile can be made again, so past the limit the oldest are dropped.
#[derive(Default)]
struct Tiles {
    by_batch: FxHashMap<(Dimension, BatchPos), Arc<[u8]>>,
    by_age: VecDeque<(Dimension, BatchPos)>,
    bytes: usize,
    /// The batches that have ever been edited, and those whose last edit is in no tile.
    edited: BTreeMap<Dimension, DistanceGraph>,
    outdated: FxHashSet<(Dimension, BatchPos)>,
}

impl Tiles {
    fn save(&mut self, save: &TileSave) {
        let key = (save.dimension.clone(), save.batch);
        if save.is_current {
            self.outdated.remove(&key);
        } else {
            self.edited.entry(key.0.clone()).or_default().insert_batch(key.1, u16::MAX);
            self.outdated.insert(key.clone());
        }
        if let Some(tile) = &save.tile {
            self.insert(key, tile.clone(), TILE_LIMIT_BYTES);
        }
    }

    fn remove(&mut self, dimension: &Dimension) {
        self.edited.remove(dimension);
        self.outdated.retain(|key| key.0 != *dimension);
        self.by_age.retain(|key| key.0 != *dimension);
        let own = self.by_batch.extract_if(|key, _| key.0 == *dimension);
        self.bytes -= own.map(|(_, tile)| tile.len()).sum::<usize>();
    }

    fn insert(&mut self, key: (Dimension, BatchPos), tile: Arc<[u8]>, limit_bytes: usize) {
        self.bytes += tile.len();
        match self.by_batch.insert(key.clone(), tile) {
            Some(old) => self.bytes -= old.len(),
            None => self.by_age.push_back(key),
        }
        while self.bytes > limit_bytes
            && let Some(oldest) = self.by_age.pop_front()
        {
            self.bytes -= self.by_batch.remove(&oldest).map_or(0, |tile| tile.len());
        }
    }
}

pub(crate) struct MemoryStore {
    chunks: DashMap<(Dimension, ChunkPos), Arc<StoredChunk>, FxBuildHasher>,
    bytes: AtomicUsize,
    players: Mutex<PackedPlayers>,
    tiles: Mutex<Tiles>,
    limit_bytes: usize,
}

impl Default for MemoryStore {
    fn default() -> Self {
        Self {
            chunks: DashMap::default(),
            players: Mutex::default(),
            tiles: Mutex::default(),
            bytes: AtomicUsize::new(0),
            limit_bytes: LIMIT_BYTES,
        }
    }
}

impl Store for MemoryStore {
    fn load(&self, dimension: &Dimension, pos: ChunkPos) -> Result<Lookup, StoreError> {
        let stored = self.chunks.get(&(dimension.clone(), pos)).map(|it| StoredChunk::clone(&it));
        Ok(Lookup { stored, ..Lookup::default() })
    }

    fn is_blank(
        &self,
        dimension: &Dimension,
        batch: BatchPos,
        chunks: u16,
    ) -> Result<bool, StoreError> {
        Ok(batch.chunks(chunks).all(|pos| !self.chunks.contains_key(&(dimension.clone(), pos))))
    }

    fn load_tile(
        &self,
        dimension: &Dimension,
        batch: BatchPos,
    ) -> Result<Option<Arc<[u8]>>, StoreError> {
        Ok(self.tiles.lock().by_batch.get(&(dimension.clone(), batch)).cloned())
    }

    fn land(&self, dimension: &Dimension) -> Result<StoredLand, StoreError> {
        let Tiles { by_batch, edited, outdated, .. } = &*self.tiles.lock();
        let mut tiles = DistanceGraph::default();
        for key in by_batch.keys().filter(|key| key.0 == *dimension && !outdated.contains(key)) {
            tiles.insert_batch(key.1, u16::MAX);
        }
        Ok(StoredLand { chunks: edited.get(dimension).cloned().unwrap_or_default(), tiles })
    }

    fn load_player(&self, name: &str) -> Result<Option<StoredPlayer>, StoreError> {
        self.players.lock().get(name)
    }

    /// It lasts for one run.
    fn players_of_run(&self, _: u64) -> Result<Vec<StoredPlayer>, StoreError> {
        self.players.lock().all()
    }

    fn caches(&self) -> Vec<Occupancy> {
        vec![
            Occupancy::new("changed_chunks", self.bytes.load(Ordering::Relaxed), self.limit_bytes),
            Occupancy::new("offline_players", self.players.lock().bytes, players::LIMIT_BYTES),
            Occupancy::new("unsaved_tiles", self.tiles.lock().bytes, TILE_LIMIT_BYTES),
        ]
    }

    fn save(&self, batch: &SaveBatch) -> Result<(), StoreError> {
        batch.tiles.iter().for_each(|save| self.tiles.lock().save(save));
        for ChunkSave { dimension, stored, .. } in &batch.chunks {
            self.bytes.fetch_add(stored.memory_bytes(), Ordering::Relaxed);
            let old = self.chunks.insert((dimension.clone(), stored.chunk.pos()), stored.clone());
            self.bytes.fetch_sub(old.map_or(0, |old| old.memory_bytes()), Ordering::Relaxed);
        }
        for removed in &batch.removed {
            self.tiles.lock().remove(removed);
            self.chunks.retain(|(dimension, _), stored| {
                let freed = if dimension == removed { stored.memory_bytes() } else { 0 };
                self.bytes.fetch_sub(freed, Ordering::Relaxed);
                dimension != removed
            });
        }
        if self.bytes.load(Ordering::Relaxed) > self.limit_bytes {
            let limit = self.limit_bytes >> 20;
            return Err(format!(
                "changed chunks take over {limit} MiB of memory; give a world folder"
            )
            .into());
        }
        batch.players.iter().try_for_each(|player| self.players.lock().insert(player))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Chunk;

    #[test]
    fn the_oldest_tiles_make_room() {
        let mut tiles = Tiles::default();
        [0, 1, 1, 2]
            .into_iter()
            .for_each(|x| tiles.insert((Dimension::END, BatchPos::new(x, 0)), [0; 10].into(), 25));
        assert_eq!(
            (tiles.bytes, tiles.by_batch.contains_key(&(Dimension::END, BatchPos::new(0, 0)))),
            (20, false)
        );
    }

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

//! What is not in the store yet.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::env::{DimensionId, Env};
use crate::ports::{ChunkSave, SaveBatch, SavedTime, StoredChunk, StoredPlayer};
use crate::world::{ChunkPos, EntityId};

pub(super) type Place = (DimensionId, ChunkPos);

struct Version {
    /// Tells the store which of two chunks had an entity last.
    number: u64,
    stored: Arc<StoredChunk>,
    blocks_changed: bool,
}

#[derive(Default)]
pub(super) struct Backlog {
    waiting: FxHashMap<Place, Version>,
    /// The chunks of the save that is under way.
    saving: Option<FxHashMap<Place, Version>>,
    versions: u64,
    despawned: Vec<EntityId>,
    players: BTreeMap<Arc<str>, StoredPlayer>,
}

impl Backlog {
    pub(super) fn push(&mut self, place: Place, stored: Arc<StoredChunk>, blocks_changed: bool) {
        self.versions += 1;
        let replaces_change = self.waiting.get(&place).is_some_and(|old| old.blocks_changed);
        let blocks_changed = blocks_changed || replaces_change;
        self.waiting.insert(place, Version { number: self.versions, stored, blocks_changed });
    }

    pub(super) fn push_others(&mut self, despawned: Vec<EntityId>, players: Vec<StoredPlayer>) {
        self.despawned.extend(despawned);
        self.players.extend(players.into_iter().map(|player| (player.name.clone(), player)));
    }

    /// The newest contents of a chunk, if the store may not have them.
    pub(super) fn latest(&self, place: Place) -> Option<&Arc<StoredChunk>> {
        let version = self.waiting.get(&place).or_else(|| self.saving.as_ref()?.get(&place));
        version.map(|version| &version.stored)
    }

    pub(super) fn is_saving(&self) -> bool {
        self.saving.is_some()
    }

    pub(super) fn has_waiting(&self) -> bool {
        !(self.waiting.is_empty() && self.despawned.is_empty() && self.players.is_empty())
    }

    /// The chunks that wait or are being saved.
    pub(super) fn chunk_count(&self) -> usize {
        self.waiting.len() + self.saving.as_ref().map_or(0, FxHashMap::len)
    }

    /// All that waits, as one save. No other may be under way.
    pub(super) fn begin_save(&mut self, env: &Env, time: SavedTime, checkpoint: bool) -> SaveBatch {
        let mut versions: Vec<_> =
            self.saving.insert(std::mem::take(&mut self.waiting)).iter().collect();
        versions.sort_unstable_by_key(|(_, version)| version.number);
        let chunks = versions.into_iter().map(|((dimension, _), version)| ChunkSave {
            dimension: env.dimension(*dimension).name.clone(),
            stored: version.stored.clone(),
            blocks_changed: version.blocks_changed,
        });
        SaveBatch {
            chunks: chunks.collect(),
            despawned: std::mem::take(&mut self.despawned),
            players: std::mem::take(&mut self.players).into_values().collect(),
            time: Some(time),
            checkpoint,
        }
    }

    pub(super) fn finish_save(&mut self) {
        self.saving = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::{Chunk, Dimension};

    #[test]
    fn a_chunk_whose_save_is_queued_has_its_latest_contents() {
        let (env, place) = (Env::of_nothing(), (DimensionId(0), ChunkPos::new(1, 2)));
        let version = |n: u8| {
            let mut stored = StoredChunk::new(Chunk::empty(place.1, Dimension::OVERWORLD.height()));
            stored.data.push(("version".to_owned(), vec![n]));
            Arc::new(stored)
        };
        let latest = |backlog: &Backlog| backlog.latest(place).map(|it| it.data[0].1[0]);
        let mut backlog = Backlog::default();
        backlog.push(place, version(1), true);
        backlog.push(place, version(2), false);
        let batch = backlog.begin_save(&env, SavedTime::default(), false);
        assert!(batch.chunks.len() == 1 && batch.chunks[0].blocks_changed);
        assert_eq!(latest(&backlog), Some(2));
        backlog.push(place, version(3), false);
        backlog.finish_save();
        assert_eq!(latest(&backlog), Some(3));
        assert!(!backlog.begin_save(&env, SavedTime::default(), false).chunks[0].blocks_changed);
        backlog.finish_save();
        assert_eq!(latest(&backlog), None);
    }
}

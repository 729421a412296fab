//! What is not in the store yet.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::model::{ChunkPos, DimensionId, Dimensions, EntityId};
use crate::ports::{
    ChunkSave, EncodedChunk, LetterId, SaveBatch, SavedTime, StoredChunk, StoredEntity,
    StoredGlobals, StoredLetter, StoredPlayer, StraySave, TileSave,
};
use crate::sim::protocol::{BatchKey, BatchResult, GeneratedBatch};

/// An encoded chunk takes about this much less memory and time to save.
const ENCODED_PER_CHUNK: usize = 8;

pub(super) type Place = (DimensionId, ChunkPos);

struct Version {
    /// Tells the store which of two chunks had an entity last.
    number: u64,
    stored: Arc<StoredChunk>,
    blocks_changed: bool,
}

#[derive(Default)]
struct WaitingTile {
    tile: Option<Arc<[u8]>>,
    is_current: bool,
    is_whole: bool,
}

#[derive(Default)]
struct Overtaken {
    chunks: u16,
    by_edit: bool,
}

#[derive(Default)]
pub(super) struct Backlog {
    waiting: FxHashMap<Place, Version>,
    /// Chunks that are as generated. Nothing depends on them, so any later save may take them.
    unedited: FxHashMap<Place, Version>,
    unedited_by_number: BTreeMap<u64, Place>,
    /// The chunks of the save that is under way.
    saving: Option<FxHashMap<Place, Version>>,
    /// Chunks from workers, with their entities. No load sees them: it generates the same anew,
    /// and what it hands over then replaces them.
    encoded: FxHashMap<Place, (EncodedChunk, Option<ChunkSave>)>,
    versions: u64,
    tiles: FxHashMap<BatchKey, WaitingTile>,
    /// The batches that background generation is making, with what regions have handed over since.
    overtaken: FxHashMap<BatchKey, Overtaken>,
    /// The entities that may be in no waiting chunk, each with the number of its version.
    strays: FxHashMap<EntityId, (u64, DimensionId, StoredEntity)>,
    despawned: Vec<EntityId>,
    players: BTreeMap<Arc<str>, StoredPlayer>,
    /// The players of the save that is under way.
    saving_players: BTreeMap<Arc<str>, StoredPlayer>,
    pub(super) sent: Vec<StoredLetter>,
    pub(super) received: Vec<LetterId>,
    pub(super) globals: Option<StoredGlobals>,
    removed: Vec<DimensionId>,
    /// The dimensions that the save that is under way deletes.
    removing: Vec<DimensionId>,
}

impl Backlog {
    pub(super) fn push(&mut self, place: Place, stored: Arc<StoredChunk>, blocks_changed: bool) {
        self.note_new_version(place);
        let replaces_new =
            self.encoded.remove(&place).is_some() | self.take_unedited(place).is_some();
        let replaces_change = self.waiting.get(&place).is_some_and(|old| old.blocks_changed);
        let blocks_changed = blocks_changed || replaces_change || replaces_new;
        let version = Version { number: self.versions, stored, blocks_changed };
        if let Some(old) = self.waiting.insert(place, version) {
            // One that has left the chunk since may have changed together with something that
            // still waits, so its record must not go with the old version.
            for entity in &old.stored.entities {
                if self.strays.get(&entity.id).is_none_or(|(number, ..)| *number < old.number) {
                    self.strays.insert(entity.id, (old.number, place.0, entity.clone()));
                }
            }
        }
    }

    pub(super) fn push_unedited(&mut self, place: Place, stored: Arc<StoredChunk>) {
        if self.waiting.contains_key(&place) || self.encoded.contains_key(&place) {
            return self.push(place, stored, true);
        }
        self.note_new_version(place);
        self.take_unedited(place);
        self.unedited
            .insert(place, Version { number: self.versions, stored, blocks_changed: true });
        self.unedited_by_number.insert(self.versions, place);
    }

    fn note_new_version(&mut self, (dimension, chunk): Place) {
        self.versions += 1;
        if let Some(overtaken) = self.overtaken.get_mut(&(dimension, chunk.batch())) {
            overtaken.chunks |= chunk.bit_in_batch();
        }
    }

    fn take_unedited(&mut self, place: Place) -> Option<Version> {
        self.unedited.remove(&place).inspect(|it| _ = self.unedited_by_number.remove(&it.number))
    }

    /// Makes an unedited chunk a part of the next save.
    fn hasten(&mut self, place: Place) {
        if let Some(version) = self.take_unedited(place) {
            self.waiting.insert(place, version);
        }
    }

    /// Makes the `count` oldest unedited chunks a part of the next save.
    pub(super) fn hasten_oldest(&mut self, count: usize) {
        let oldest: Vec<_> = self.unedited_by_number.values().take(count).copied().collect();
        oldest.into_iter().for_each(|place| self.hasten(place));
    }

    /// A mark for all that it has been given so far.
    pub(super) fn mark(&self) -> u64 {
        self.versions
    }

    /// Whether the next save has all that came before `mark`.
    pub(super) fn next_save_reaches(&self, mark: u64) -> bool {
        self.unedited_by_number.keys().next().is_none_or(|oldest| *oldest > mark)
    }

    pub(super) fn push_stray(&mut self, dimension: DimensionId, entity: StoredEntity) {
        self.versions += 1;
        self.strays.insert(entity.id, (self.versions, dimension, entity));
    }

    pub(super) fn push_despawned(&mut self, id: EntityId) {
        self.despawned.push(id);
    }

    pub(super) fn push_player(&mut self, player: StoredPlayer) {
        self.players.insert(player.name.clone(), player);
    }

    /// What waits of the dimension is saved all the same, since only the store knows which entities
    /// have their last record there.
    pub(super) fn push_removal(&mut self, dimension: DimensionId) {
        self.overtaken.retain(|(of, _), _| *of != dimension);
        self.unedited.retain(|(of, _), _| *of != dimension);
        self.unedited_by_number.retain(|_, (of, _)| *of != dimension);
        self.removed.push(dimension);
    }

    pub(super) fn is_removing(&self, dimension: DimensionId) -> bool {
        self.removed.contains(&dimension) || self.removing.contains(&dimension)
    }

    /// Marks the tile of an edited chunk as stale, in the same save as the chunk.
    pub(super) fn push_edit(&mut self, (dimension, chunk): Place) {
        self.tiles.entry((dimension, chunk.batch())).or_default().is_current = false;
        self.overtaken.entry((dimension, chunk.batch())).and_modify(|it| it.by_edit = true);
    }

    pub(super) fn begin_batch(&mut self, batch: BatchKey) {
        self.overtaken.insert(batch, Overtaken::default());
    }

    /// A chunk that a region has handed over since the batch began is newer, and stays.
    pub(super) fn push_batch(&mut self, result: BatchResult) {
        let BatchResult { batch, made, is_whole } = result;
        let GeneratedBatch { tile, generated, remote, has_unsaved_edits, .. } = made;
        let mut remote = remote.unwrap_or_default();
        let Overtaken { chunks, by_edit } = self.overtaken.remove(&batch).unwrap_or_default();
        for stored in generated.into_iter().filter(|it| chunks & it.chunk.pos().bit_in_batch() == 0)
        {
            self.push((batch.0, stored.chunk.pos()), Arc::new(stored), true);
        }
        for chunk in remote.encoded.into_iter().filter(|it| chunks & it.pos.bit_in_batch() == 0) {
            let residents =
                remote.residents.extract_if(.., |it| it.stored.chunk.pos() == chunk.pos).next();
            self.encoded.insert((batch.0, chunk.pos), (chunk, residents));
        }
        // The tile may say that all its chunks are saved.
        batch.1.chunks(u16::MAX).for_each(|chunk| self.hasten((batch.0, chunk)));
        self.tiles.insert(
            batch,
            WaitingTile { tile: Some(tile), is_current: !(has_unsaved_edits || by_edit), is_whole },
        );
    }

    /// The newest record of a player, if the store may not have it.
    pub(super) fn player(&self, name: &str) -> Option<&StoredPlayer> {
        self.players.get(name).or_else(|| self.saving_players.get(name))
    }

    pub(super) fn player_count(&self) -> usize {
        self.players.len() + self.saving_players.len()
    }

    /// The newest contents of a chunk, if the store may not have them.
    pub(super) fn latest(&self, place: Place) -> Option<&Arc<StoredChunk>> {
        let waiting = self.waiting.get(&place).or_else(|| self.unedited.get(&place));
        let version = waiting.or_else(|| self.saving.as_ref()?.get(&place));
        version.map(|version| &version.stored)
    }

    pub(super) fn has_removal(&self) -> bool {
        !self.removed.is_empty()
    }

    pub(super) fn is_saving(&self) -> bool {
        self.saving.is_some()
    }

    pub(super) fn has_waiting(&self) -> bool {
        !(self.waiting.is_empty()
            && self.unedited.is_empty()
            && self.tiles.is_empty()
            && self.strays.is_empty()
            && self.despawned.is_empty()
            && self.players.is_empty()
            && self.sent.is_empty()
            && self.received.is_empty()
            && self.globals.is_none())
    }

    /// The chunks that wait or are being saved, and the tiles that wait.
    pub(super) fn chunk_count(&self) -> usize {
        self.waiting.len()
            + self.unedited.len()
            + self.tiles.len()
            + self.encoded.len() / ENCODED_PER_CHUNK
            + self.saving.as_ref().map_or(0, FxHashMap::len)
    }

    /// All that waits but the unedited chunks, as one save. No other may be under way.
    pub(super) fn begin_save(
        &mut self,
        dimensions: &Dimensions,
        time: SavedTime,
        checkpoint: bool,
    ) -> SaveBatch {
        let mut versions: Vec<_> =
            self.saving.insert(std::mem::take(&mut self.waiting)).iter().collect();
        versions.sort_unstable_by_key(|(_, version)| version.number);
        for (_, Version { number, stored, .. }) in &versions {
            for entity in &stored.entities {
                if self.strays.get(&entity.id).is_some_and(|(stray, ..)| stray < number) {
                    self.strays.remove(&entity.id);
                }
            }
        }
        let strays = self.strays.drain().map(|(_, (_, dimension, entity))| StraySave {
            dimension: dimensions.name(dimension),
            entity,
        });
        self.saving_players = std::mem::take(&mut self.players);
        let chunks = versions.into_iter().map(|((dimension, _), version)| ChunkSave {
            dimension: dimensions.name(*dimension),
            stored: version.stored.clone(),
            blocks_changed: version.blocks_changed,
        });
        let tiles = self.tiles.drain().map(
            |((dimension, batch), WaitingTile { tile, is_current, is_whole })| TileSave {
                dimension: dimensions.name(dimension),
                batch,
                tile,
                is_current,
                is_whole,
            },
        );
        let (encoded, residents): (_, Vec<_>) = self.encoded.drain().map(|(_, it)| it).unzip();
        self.removing = std::mem::take(&mut self.removed);
        SaveBatch {
            sent: std::mem::take(&mut self.sent),
            received: std::mem::take(&mut self.received),
            globals: self.globals.take(),
            removed: self.removing.iter().map(|id| dimensions.name(*id)).collect(),
            tiles: tiles.collect(),
            chunks: residents.into_iter().flatten().chain(chunks).collect(),
            encoded,
            despawned: std::mem::take(&mut self.despawned),
            strays: strays.collect(),
            players: self.saving_players.values().cloned().collect(),
            time: Some(time),
            checkpoint,
            is_awaited: checkpoint,
        }
    }

    pub(super) fn finish_save(&mut self) {
        self.saving = None;
        self.saving_players.clear();
        self.removing.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Chunk, Dimension};

    #[test]
    fn a_chunk_whose_save_is_queued_has_its_latest_contents() {
        let (dimensions, place) = (
            Dimensions::new([(Dimension::OVERWORLD, Dimension::OVERWORLD.height())]),
            (DimensionId(0), ChunkPos::new(1, 2)),
        );
        let version = |n: u8| {
            let mut stored = StoredChunk::new(Chunk::empty(place.1, Dimension::OVERWORLD.height()));
            stored.data.push(("version".to_owned(), vec![n]));
            Arc::new(stored)
        };
        let latest = |backlog: &Backlog| backlog.latest(place).map(|it| it.data[0].1[0]);
        let mut backlog = Backlog::default();
        backlog.push(place, version(1), true);
        backlog.push(place, version(2), false);
        let batch = backlog.begin_save(&dimensions, SavedTime::default(), false);
        assert!(batch.chunks.len() == 1 && batch.chunks[0].blocks_changed);
        assert_eq!(latest(&backlog), Some(2));
        backlog.push(place, version(3), false);
        backlog.finish_save();
        assert_eq!(latest(&backlog), Some(3));
        assert!(
            !backlog.begin_save(&dimensions, SavedTime::default(), false).chunks[0].blocks_changed
        );
        backlog.finish_save();
        assert_eq!(latest(&backlog), None);

        let batch = (place.0, place.1.batch());
        backlog.begin_batch(batch);
        backlog.push(place, version(4), true);
        backlog.push_edit(place);
        let (tile, generated) = (Arc::default(), vec![StoredChunk::clone(&version(0))]);
        let made =
            GeneratedBatch { tile, generated, remote: None, damaged: 0, has_unsaved_edits: false };
        backlog.push_batch(BatchResult { batch, made, is_whole: true });
        assert_eq!(latest(&backlog), Some(4), "background generation has overwritten an edit");
        assert!(!backlog.begin_save(&dimensions, SavedTime::default(), false).tiles[0].is_current);
    }

    #[test]
    fn unedited_chunks_go_oldest_first_and_one_that_is_edited_goes_with_its_blocks() {
        let height = Dimension::OVERWORLD.height();
        let dimensions = Dimensions::new([(Dimension::OVERWORLD, height)]);
        let place = |x| (DimensionId(0), ChunkPos::new(x, 0));
        let chunk = |x| Arc::new(StoredChunk::new(Chunk::empty(place(x).1, height)));
        let mut backlog = Backlog::default();
        (0..5).for_each(|x| backlog.push_unedited(place(x), chunk(x)));
        let mark = backlog.mark();
        backlog.push_unedited(place(5), chunk(5));
        backlog.push(place(3), chunk(3), false);
        let mut save = || {
            backlog.hasten_oldest(2);
            let reaches = backlog.next_save_reaches(mark);
            let batch = backlog.begin_save(&dimensions, SavedTime::default(), false);
            backlog.finish_save();
            assert!(batch.chunks.iter().all(|it| it.blocks_changed));
            (batch.chunks.iter().map(|it| it.stored.chunk.pos().x).collect::<Vec<_>>(), reaches)
        };
        assert_eq!([save(), save()], [(vec![0, 1, 3], false), (vec![2, 4], true)]);
        assert!(backlog.latest(place(5)).is_some() && backlog.has_waiting());
    }
}

//! Where a world is kept.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{LetterId, Occupancy, StoredGlobals, StoredLetter};
use crate::model::{
    BatchPos, BlockPos, Chunk, ChunkPos, Dimension, DistanceGraph, EncodedData, EntityId,
    EntityKind, Motion, PlayerRecord, Position, Registry, Weather, data, hash,
};

/// Why a [`Store`] could not read or write. It ends the run.
pub type StoreError = Box<dyn std::error::Error + Send + Sync>;

/// Keeps a world. Its methods may block, and are never called from a tick.
pub trait Store: Send + Sync + 'static {
    /// What is kept for a chunk. Several threads call this at once.
    ///
    /// # Errors
    /// If the disk fails. A damaged chunk is no error.
    fn load(&self, dimension: &Dimension, pos: ChunkPos) -> Result<Lookup, StoreError>;

    /// Whether it surely has nothing of these chunks of `batch`, so that a worker may make them.
    ///
    /// # Errors
    /// If the disk fails.
    fn is_blank(
        &self,
        _dimension: &Dimension,
        _batch: BatchPos,
        _chunks: u16,
    ) -> Result<bool, StoreError> {
        Ok(false)
    }

    /// Saves all of `batch`, or none of it. One call runs at a time.
    ///
    /// # Errors
    /// If it cannot be kept.
    fn save(&self, batch: &SaveBatch) -> Result<(), StoreError>;

    /// The last tile that was saved for a batch, unless the store had no room to keep it. It may
    /// be in another form that the engine's [`LodFormat`](super::LodFormat) reads.
    ///
    /// # Errors
    /// If the disk fails.
    fn load_tile(
        &self,
        dimension: &Dimension,
        batch: BatchPos,
    ) -> Result<Option<Arc<[u8]>>, StoreError>;

    /// What of a dimension a generator's samples cannot stand for, and which tiles are current.
    ///
    /// # Errors
    /// If the disk fails.
    fn land(&self, _dimension: &Dimension) -> Result<StoredLand, StoreError> {
        Ok(StoredLand::default())
    }

    /// What other programs have changed since the last call. `None` if they never can.
    ///
    /// # Errors
    /// If the disk fails.
    fn changed_land(&self) -> Result<Option<Vec<ChangedLand>>, StoreError> {
        Ok(None)
    }

    /// The last that was saved of a player.
    ///
    /// # Errors
    /// If the disk fails.
    fn load_player(&self, name: &str) -> Result<Option<StoredPlayer>, StoreError>;

    /// Every player whose last record has this [`StoredPlayer::run`], in any order.
    ///
    /// # Errors
    /// If the disk fails.
    fn players_of_run(&self, run: u64) -> Result<Vec<StoredPlayer>, StoreError>;

    /// Whether an entity is kept, in any chunk. A store that cannot outlive a crash need not know.
    ///
    /// # Errors
    /// If the disk fails.
    fn has_entity(&self, _id: EntityId) -> Result<bool, StoreError> {
        Ok(false)
    }

    /// Notes that a dimension is built from the assets with this fingerprint from `game_time` on.
    ///
    /// # Errors
    /// If the disk fails.
    fn record_assets(
        &self,
        _dimension: &Dimension,
        _fingerprint: &str,
        _game_time: u64,
    ) -> Result<(), StoreError> {
        Ok(())
    }

    /// What it keeps in memory, in bytes.
    fn caches(&self) -> Vec<Occupancy> {
        Vec::new()
    }

    /// Lets go of its files, after the last save.
    ///
    /// # Errors
    /// If the disk fails.
    fn close(&self) -> Result<(), StoreError> {
        Ok(())
    }
}

/// What a [`Store`] has for one chunk.
#[derive(Debug, Default)]
pub struct Lookup {
    /// `None` if it must be generated.
    pub stored: Option<StoredChunk>,
    /// Whether `stored` was read from a file.
    pub from_disk: bool,
    /// Whether a damaged chunk was found, reported and passed over.
    pub damaged: bool,
    /// The entities and data of a chunk whose blocks are not stored.
    pub residents: Option<(Vec<StoredEntity>, EncodedData)>,
}

/// What one save writes.
#[derive(Clone, Default)]
pub struct SaveBatch {
    /// Oldest first, so an entity that is in two of them belongs to the later one.
    pub chunks: Vec<ChunkSave>,
    /// New chunks from workers. Only a store that outlives the engine gets any.
    pub encoded: Vec<EncodedChunk>,
    /// Entities that are saved without their chunks. They are newer than all of `chunks`.
    pub strays: Vec<StraySave>,
    /// Entities that are no more. One that is merely missing from its chunk has moved, and is
    /// kept until it is saved elsewhere.
    pub despawned: Vec<EntityId>,
    /// Tiles, and what is known of whether they are current.
    pub tiles: Vec<TileSave>,
    /// Players as they are now.
    pub players: Vec<StoredPlayer>,
    /// Messages that have been sent.
    pub sent: Vec<StoredLetter>,
    /// Messages that have been accepted. Some may be among `sent`.
    pub received: Vec<LetterId>,
    /// The global data and the added dimensions, if either has changed.
    pub globals: Option<StoredGlobals>,
    /// Dimensions of which nothing is to be kept, not even what is in this batch.
    pub removed: Vec<Dimension>,
    /// The time now, if it has changed.
    pub time: Option<SavedTime>,
    /// Someone waits for this save, so files that may lag behind are brought up to date too.
    pub checkpoint: bool,
    /// Someone waits for this save or a later one, so it may take all the cores.
    pub is_awaited: bool,
}

/// One chunk of a [`SaveBatch`].
#[derive(Clone)]
pub struct ChunkSave {
    /// Its dimension.
    pub dimension: Dimension,
    /// Its contents.
    pub stored: Arc<StoredChunk>,
    /// False if only its entities and data have changed.
    pub blocks_changed: bool,
}

/// A live entity in a [`SaveBatch`]. It is kept in the chunk at its position, but is not loaded
/// with that chunk until the world is next opened.
#[derive(Clone)]
pub struct StraySave {
    /// Its dimension.
    pub dimension: Dimension,
    /// The entity.
    pub entity: StoredEntity,
}

/// A chunk that is ready to be written.
#[derive(Clone)]
pub struct EncodedChunk {
    /// Its dimension.
    pub dimension: Dimension,
    /// Its place.
    pub pos: ChunkPos,
    /// In the store's own format.
    pub bytes: Vec<u8>,
}

/// One batch's tile in a [`SaveBatch`].
#[derive(Clone)]
pub struct TileSave {
    /// Its dimension.
    pub dimension: Dimension,
    /// Its batch.
    pub batch: BatchPos,
    /// `None` if only `is_current` has changed.
    pub tile: Option<Arc<[u8]>>,
    /// Whether it shows the saved chunks. If not, the batch is unfinished when the world is next opened.
    pub is_current: bool,
    /// False if some of its chunks are saved only in this tile.
    pub is_whole: bool,
}

/// How far a stored dimension has been generated.
#[derive(Default)]
pub struct StoredProgress {
    /// The batches that need no more work.
    pub tiles: DistanceGraph,
    /// The chunks that are saved whole.
    pub chunks: DistanceGraph,
}

/// What distant terrain must take from a [`Store`].
#[derive(Default)]
pub struct StoredLand {
    /// The chunks that it had when it was opened, and the batches that were edited since.
    pub chunks: DistanceGraph,
    /// The batches with a current tile.
    pub tiles: DistanceGraph,
}

/// A file of chunks that another program has written, added or deleted.
pub struct ChangedLand {
    /// Its dimension.
    pub dimension: Dimension,
    /// All the batches that it covers, each with the chunks that it has now.
    pub batches: Vec<(BatchPos, u16)>,
}

/// A world's clocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedTime {
    /// The ticks since the world began.
    pub game_time: u64,
    /// The time of day.
    pub day_time: u32,
    /// The weather.
    pub weather: Weather,
    /// How many engines have saved to the world. After a crash a tick's number can come up
    /// again, and this keeps the ids of the entities that it spawns unique.
    pub runs: u64,
}

/// What an engine takes over from a stored world.
#[derive(Default)]
pub struct Resumed {
    /// By dimension.
    pub progress: BTreeMap<Dimension, StoredProgress>,
    /// Where time goes on from.
    pub time: SavedTime,
    /// The global data and the added dimensions.
    pub globals: StoredGlobals,
    /// The messages that nobody has accepted yet.
    pub letters: Vec<StoredLetter>,
}

/// A player who is not in the world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredPlayer {
    /// The name.
    pub name: Arc<str>,
    /// The dimension.
    pub dimension: Dimension,
    /// The position and the game's data.
    pub entity: StoredEntity,
    /// Which of the world's engines saved this, counted from 1. It is 0 if that is not known.
    #[serde(default)]
    pub run: u64,
    /// The mean tick rate of the player's visit, once that has ended in real time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tps: Option<f64>,
}

impl StoredPlayer {
    /// A record of no particular run.
    pub fn new(
        name: Arc<str>,
        dimension: Dimension,
        position: Position,
        data: EncodedData,
    ) -> Self {
        let entity =
            StoredEntity::new(EntityId::of_player(&name), EntityKind::PLAYER, position, data);
        Self { name, dimension, entity, run: 0, tps: None }
    }

    pub(crate) fn record(&self) -> PlayerRecord {
        let (name, dimension) = (self.name.clone(), self.dimension.clone());
        let (position, facing) = (self.entity.position, self.entity.motion.facing);
        PlayerRecord { name, dimension, position, facing, tps: self.tps }
    }

    /// Its share of the world's digest.
    pub(crate) fn digest(&self) -> u64 {
        hash::combine(hash::of_bytes(self.dimension.name().as_bytes()), self.entity.digest())
    }
}

/// A chunk with all that is kept with it.
#[derive(Clone, Debug)]
pub struct StoredChunk {
    /// Its blocks.
    pub chunk: Chunk,
    /// Its pending block ticks, each with the number of ticks that it still has to wait.
    pub ticks: Vec<(BlockPos, u32)>,
    /// The entities in it, without players.
    pub entities: Vec<StoredEntity>,
    /// The game's data.
    pub data: EncodedData,
    /// What the store read and the engine has no use for. It goes back to the store unchanged.
    pub foreign: Option<Arc<dyn Any + Send + Sync>>,
}

impl StoredChunk {
    /// Just blocks.
    pub fn new(chunk: Chunk) -> Self {
        Self { chunk, ticks: Vec::new(), entities: Vec::new(), data: Vec::new(), foreign: None }
    }

    /// Whether it has entities or data.
    pub fn has_residents(&self) -> bool {
        !(self.entities.is_empty() && self.data.is_empty())
    }

    /// About how much memory this takes.
    pub fn memory_bytes(&self) -> usize {
        let data = self.entities.iter().map(|entity| &entity.data).chain([&self.data]).flatten();
        self.chunk.memory_bytes()
            + size_of_val(&self.ticks[..])
            + size_of_val(&self.entities[..])
            + data.map(|(key, bytes)| key.len() + bytes.len()).sum::<usize>()
    }

    /// Its share of the world's digest. `blocks` is the hash of its blocks, if that is known.
    pub(crate) fn digest(&self, blocks: Option<u64>, registry: &Registry) -> u64 {
        let blocks = blocks.unwrap_or_else(|| self.chunk.digest(registry));
        let ticks = self
            .ticks
            .iter()
            .map(|(pos, delay)| hash::combine(pos.bits_in_chunk(), u64::from(*delay)));
        let parts = ticks.chain(self.entities.iter().map(StoredEntity::digest));
        data::digest(hash::combine(blocks, parts.fold(0, u64::wrapping_add)), &self.data)
    }
}

/// An entity that is not in the world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredEntity {
    /// Its UUID.
    pub id: EntityId,
    /// The name of its kind.
    pub kind: String,
    /// Where its feet are.
    pub position: Position,
    /// The game's data.
    pub data: EncodedData,
    /// Its facing and velocity.
    #[serde(default, skip_serializing_if = "Motion::is_unset")]
    pub motion: Motion,
}

impl StoredEntity {
    /// One that faces south and stands still.
    pub fn new(id: EntityId, kind: EntityKind, position: Position, data: EncodedData) -> Self {
        Self { id, kind: kind.name().to_owned(), position, data, motion: Motion::default() }
    }

    pub(crate) fn digest(&self) -> u64 {
        let Position { x, y, z } = self.position;
        let start = hash::combine(self.id.hash(), hash::of_bytes(self.kind.as_bytes()));
        // Adding zero turns -0.0 into 0.0, which is the same place.
        let placed =
            [x, y, z].iter().fold(start, |sum, axis| hash::combine(sum, (axis + 0.0).to_bits()));
        data::digest(self.motion.digest(placed), &self.data)
    }
}

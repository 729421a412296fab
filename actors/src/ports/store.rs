//! Where changed chunks go when they are unloaded.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::world::{
    BlockPos, Chunk, ChunkPos, Dimension, EncodedData, EntityId, Position, Registry, data, hash,
};

/// Why a [`Store`] could not read or write. It ends the run.
pub type StoreError = Box<dyn std::error::Error + Send + Sync>;

/// Keeps chunks. Its methods may block, and are never called from a tick.
pub trait Store: Send + Sync + 'static {
    /// The chunk as it was last saved. Several threads call this at once.
    ///
    /// # Errors
    /// If it is there and cannot be read.
    fn load(&self, dimension: &Dimension, pos: ChunkPos)
    -> Result<Option<StoredChunk>, StoreError>;

    /// Saves all of `chunks`. One call runs at a time.
    ///
    /// # Errors
    /// If they cannot be kept.
    fn save(&self, chunks: &[(Dimension, Arc<StoredChunk>)]) -> Result<(), StoreError>;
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
}

impl StoredChunk {
    /// Whether there is anything here but blocks.
    pub fn has_extras(&self) -> bool {
        !(self.ticks.is_empty() && self.entities.is_empty() && self.data.is_empty())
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
}

impl StoredEntity {
    pub(crate) fn digest(&self) -> u64 {
        let Position { x, y, z } = self.position;
        let start = hash::combine(self.id.hash(), hash::of_bytes(self.kind.as_bytes()));
        // Adding zero turns -0.0 into 0.0, which is the same place.
        let placed =
            [x, y, z].iter().fold(start, |sum, axis| hash::combine(sum, (axis + 0.0).to_bits()));
        data::digest(placed, &self.data)
    }
}

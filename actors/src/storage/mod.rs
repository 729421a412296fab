//! The storage actor: it saves what regions hand it, and keeps the hashes behind the digest.
//! Every load passes through it, so a chunk whose save is still queued comes back as it left.

mod actor;
mod backlog;
mod digest;
mod recent;

use std::sync::Arc;

pub(crate) use actor::{FULL_BACKLOG_CHUNKS, Message, StorageActor};
pub(crate) use digest::Visit;

use crate::horizon::BatchKey;
use crate::ports::{Delivery, StoredChunk, StoredPlayer};
use crate::world::{ChunkPos, EntityId};

/// What a region has for the store.
#[derive(Default)]
pub(crate) struct Changes {
    /// Each with whether its blocks or block ticks differ from the stored ones.
    pub(crate) chunks: Vec<(Arc<StoredChunk>, bool)>,
    /// Those of them whose blocks were edited.
    pub(crate) edited: Vec<ChunkPos>,
    /// The chunks that were unloaded with nothing to save.
    pub(crate) unchanged: Vec<Unloaded>,
    /// What all the unloaded chunks add to the digest.
    pub(crate) visits: Vec<Visit>,
    /// Entities that have been saved before, and are no more.
    pub(crate) despawned: Vec<EntityId>,
    pub(crate) players: Vec<StoredPlayer>,
}

pub(crate) struct Unloaded {
    pub(crate) stored: StoredChunk,
    pub(crate) blocks_digest: Option<u64>,
}

/// What background generation has for the store.
pub(crate) struct BatchResult {
    pub(crate) batch: BatchKey,
    pub(crate) tile: Arc<[u8]>,
    /// The new chunks that are to be saved whole.
    pub(crate) generated: Vec<StoredChunk>,
    /// Or those that a worker has made.
    pub(crate) remote: Delivery,
    pub(crate) has_unsaved_edits: bool,
    /// False if some of its chunks are saved only in the tile.
    pub(crate) is_whole: bool,
}

impl Changes {
    pub(crate) fn is_empty(&self) -> bool {
        self.chunks.is_empty()
            && self.unchanged.is_empty()
            && self.visits.is_empty()
            && self.despawned.is_empty()
            && self.players.is_empty()
    }
}

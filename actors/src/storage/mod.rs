//! The storage actor: it saves what regions unload, and keeps the hashes behind the digest.
//! Every load passes through it, so a chunk whose save is still queued comes back as it left.

mod actor;
mod backlog;

use std::sync::Arc;

pub(crate) use actor::{Message, StorageActor};

use crate::ports::StoredChunk;
use crate::world::ChunkPos;

/// A chunk that a region has let go.
pub(crate) struct Unloaded {
    pub(crate) pos: ChunkPos,
    /// Its share of the digest, if the engine keeps one.
    pub(crate) digest: Option<u64>,
    /// `None` if loading it again gives the same.
    pub(crate) changed: Option<Arc<StoredChunk>>,
}

//! The traits that the kernel is given.

mod generator;
mod source;
mod store;
mod system;

use generator::generate_whole;
pub use generator::{ChunkDraft, GenerateError, Generator, Scratch, generate};
pub use source::{ChunkSource, Fetched};
pub use store::{
    ChunkSave, Lookup, Resumed, SaveBatch, SavedTime, Store, StoreError, StoredChunk, StoredEntity,
    StoredPlayer,
};
pub use system::{BlockHandler, ChunkSystem, EntitySystem, MAX_REACH, RegionData};

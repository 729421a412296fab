//! The traits that the kernel is given.

mod generator;
mod lod;
mod sample;
mod source;
mod store;
mod system;

use generator::generate_whole;
pub use generator::{ChunkDraft, FastPath, GenerateError, Generator, Scratch, generate};
pub use lod::{LodFormat, Notice, Piece, TileSource};
pub use sample::{TileDraft, drafted, tile_draft};
pub use source::{ChunkSource, Fetched};
pub use store::{
    ChunkSave, Lookup, Resumed, SaveBatch, SavedTime, Store, StoreError, StoredChunk, StoredEntity,
    StoredPlayer, StoredProgress, TileSave,
};
pub use system::{BlockHandler, ChunkSystem, EntitySystem, MAX_REACH, RegionData};

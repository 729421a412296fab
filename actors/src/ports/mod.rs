//! The traits that the kernel is given.

mod cache;
mod feature;
mod generator;
mod lod;
mod sample;
mod site;
mod source;
mod staged;
mod store;
mod system;
mod workers;

pub use cache::{Cache, CacheLimits};
pub use feature::{Feature, FeatureContext};
use generator::generate_whole;
pub use generator::{
    ChunkDraft, FastPath, GenerateError, Generator, Notebook, Reload, Scratch, generate,
};
pub use lod::{LodFormat, Notice, Piece, TileSource};
pub use sample::{TileDraft, drafted, tile_draft};
pub use site::{Building, Site, Street};
pub use source::{ChunkSource, Fetched};
pub use staged::{STAGE_CACHE, Staged, Stillness};
pub use store::{
    ChunkSave, EncodedChunk, Lookup, Resumed, SaveBatch, SavedTime, Store, StoreError, StoredChunk,
    StoredEntity, StoredPlayer, StoredProgress, TileSave,
};
pub use system::{BlockHandler, ChunkSystem, EntitySystem, MAX_REACH, RegionData};
pub use workers::{Delivery, Order, Receipt, WorkerReading, Workers, WorkersReading};

//! The traits that the kernel is given: generator, store, tile format and workers. They know
//! nothing of regions, ticks or actors.

mod cache;
mod feature;
mod featured;
mod generator;
mod generators;
mod globals;
mod lod;
mod occupancy;
mod sample;
mod site;
mod source;
mod store;
mod workers;

pub use cache::Cache;
pub use feature::{Feature, FeatureContext};
pub use featured::{FeatureGenerator, GenerationPause};
use generator::generate_whole;
pub use generator::{
    ChunkDraft, FastPath, GenerateError, Generator, PlanStore, Reload, Scratch, drafted_chunk,
    generate,
};
pub(crate) use generators::Generators;
pub use globals::{LetterId, StoredGlobals, StoredLetter};
pub use lod::{LodFormat, Notice, Piece, TileSource};
pub use occupancy::Occupancy;
pub use sample::{TileDraft, drafted, tile_draft};
pub use site::{Building, Site, Street};
pub use source::{ChunkSource, Fetched};
pub use store::{
    ChangedLand, ChunkSave, EncodedChunk, Lookup, Resumed, SaveBatch, SavedTime, Store, StoreError,
    StoredChunk, StoredEntity, StoredLand, StoredPlayer, StoredProgress, StraySave, TileSave,
};
pub use workers::{BatchDelivery, BatchOrder, OnDelivery, WorkerReading, Workers, WorkersReading};

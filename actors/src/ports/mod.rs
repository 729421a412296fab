//! The traits that the kernel is given.

mod generator;
mod store;
mod system;

pub(crate) use generator::generate_whole;
pub use generator::{ChunkDraft, GenerateError, Generator, Scratch, generate};
pub use store::{Store, StoreError, StoredChunk, StoredEntity};
pub use system::{BlockHandler, ChunkSystem, EntitySystem, MAX_REACH, RegionData};

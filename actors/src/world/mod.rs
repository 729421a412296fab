//! The world's vocabulary: coordinates, block states, chunks and entities.

mod area;
mod biome;
mod block;
mod block_entity;
mod chunk;
mod coords;
pub(crate) mod data;
mod dimension;
mod entity;
pub mod hash;
pub mod raw;
mod registry;
mod square;
mod subchunk;
mod vanilla;
pub mod view;

pub use area::{Area, BatchPos, Overlap};
pub use biome::Biome;
pub use block::{BlockDef, BlockError, BlockState};
pub use block_entity::{BlockEntity, MAX_TAG_DEPTH, Tag};
pub use chunk::Chunk;
pub use coords::{BlockPos, ChunkPos, MAX_COORDINATE, Position, SectionPos, SectionShift, Spot};
pub use data::{Data, DataMap, EncodedData};
pub use dimension::{Dimension, DimensionError, HeightRange};
pub use entity::{Entity, EntityId, EntityKind, EntityView};
pub use registry::Registry;
pub use square::Square;
pub(crate) use subchunk::QuadMask;
pub use subchunk::Subchunk;

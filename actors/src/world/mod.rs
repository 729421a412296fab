//! The world's vocabulary: coordinates, block states and chunks.

mod biome;
mod block;
mod block_entity;
mod chunk;
mod coords;
mod dimension;
pub mod hash;
mod registry;
mod square;
mod subchunk;
mod vanilla;

pub use biome::Biome;
pub use block::{BlockDef, BlockError, BlockState};
pub use block_entity::{BlockEntity, Tag};
pub use chunk::Chunk;
pub use coords::{BlockPos, ChunkPos, MAX_COORDINATE, Position, SectionPos, SectionShift};
pub use dimension::{Dimension, DimensionError, HeightRange};
pub use registry::Registry;
pub use square::Square;
pub use subchunk::Subchunk;

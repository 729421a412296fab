#![doc = include_str!("../README.md")]

mod observe;
mod worldgen;

pub use chunkloom_actors::ports::{ChunkDraft, GenerateError, Generator};
pub use chunkloom_actors::settings::{Clock, RegionSettings, SettingsError, WorldSettings};
pub use chunkloom_actors::world::hash::Random;
pub use chunkloom_actors::world::{
    Biome, BlockDef, BlockEntity, BlockError, BlockPos, BlockState, Chunk, ChunkPos, Dimension,
    DimensionError, HeightRange, MAX_COORDINATE, Position, Registry, Tag,
};
pub use worldgen::{Flat, Terrain};

/// What the benchmarks need. None of it is promised to users.
#[doc(hidden)]
pub mod internals {
    pub use chunkloom_actors::ports::{Scratch, generate};

    pub use crate::worldgen::fields::Volume;
}

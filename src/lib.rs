#![doc = include_str!("../README.md")]

pub use chunkloom_actors::ports::{ChunkDraft, GenerateError, Generator};
pub use chunkloom_actors::settings::{Clock, RegionSettings, SettingsError, WorldSettings};
pub use chunkloom_actors::world::hash::Random;
pub use chunkloom_actors::world::{
    Biome, BlockDef, BlockEntity, BlockError, BlockPos, BlockState, Chunk, ChunkPos, Dimension,
    DimensionError, HeightRange, MAX_COORDINATE, Position, Registry, Tag,
};

#![doc = include_str!("../README.md")]

#[doc(hidden)]
pub mod cli;
mod scenario;

pub use chunkloom_actors::ports::{ChunkDraft, GenerateError, Generator};
pub use chunkloom_actors::settings::{Clock, RegionSettings, SettingsError, WorldSettings};
pub use chunkloom_actors::world::hash::Random;
pub use chunkloom_actors::world::{
    Biome, BlockDef, BlockEntity, BlockError, BlockPos, BlockState, Chunk, ChunkPos, Dimension,
    DimensionError, HeightRange, MAX_COORDINATE, Position, Registry, Tag,
};

pub use crate::scenario::{Report, Scenario, ScenarioError, report};

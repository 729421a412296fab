#![doc = include_str!("../README.md")]
// Some inner parts serve only the binary or the workers.
#![cfg_attr(not(all(feature = "cli", feature = "nats")), allow(dead_code, unused_imports))]

mod block_rules;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod engine;
mod format;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz;
mod lod;
mod net;
mod observe;
mod rules;
mod scenario;
mod store;
mod worldgen;

pub use chunkloom_actors::model::hash::Random;
pub use chunkloom_actors::model::light::{ChunkLight, LightLevel};
pub use chunkloom_actors::model::settings::{
    Clock, GenerationSettings, LodSettings, RegionSettings, SettingsError, WorldSettings,
};
pub use chunkloom_actors::model::view::{Detail, TileKey, View};
pub use chunkloom_actors::model::{
    Biome, BlockDef, BlockEntity, BlockError, BlockHit, BlockPos, BlockState, BoundingBox, Cause,
    CauseKind, Chunk, ChunkPos, ChunkSnapshot, Data, DataError, DataMap, DataValue, Dimension,
    DimensionError, EntityId, EntityKind, EntityView, Error, Event, Face, Facing, HeightRange,
    MAX_COORDINATE, MigrationError, OldData, PalettedSubchunk, PlayerRecord, Pose, Position,
    Recipient, RegionId, RegionInfo, Registry, Spot, Tag, Vector, Weather,
};
pub use chunkloom_actors::ports::{
    Building, ChunkDraft, FastPath, Feature, FeatureContext, GenerateError, Generator, Reload,
    Site, Street, TileDraft,
};
pub use chunkloom_actors::sim::game::{
    Answer, Audience, BackgroundScheduler, ChunkSystem, ClientMove, Context, DataChange, Entity,
    EntityScheduler, EntitySystem, Feed, FeedEvent, GameMessage, GlobalContext, GlobalScheduler,
    MessageInfo, PlaceScheduler, PlayerUpdate, PlayerUpdates, Presence, RegionData, SharedMoves,
    TaskError, TaskHandle, UpdateRun,
};
pub use chunkloom_actors::sim::{Events, Summary};
pub use chunkloom_actors::telemetry::{Spread, Statistics};
pub use chunkloom_actors::{Hold, Player};

pub use crate::engine::{
    Builder, DistantChunk, DistantChunks, Engine, Metrics, RegionLoad, supervision,
};
pub use crate::lod::{FullChunk, Run, Tile};
pub use crate::net::lod::{LodClient, LodError, LodFigures, LodRequest, LodServer, LodUpdate};
#[cfg(feature = "minecraft")]
pub use crate::net::minecraft;
#[cfg(feature = "nats")]
pub use crate::net::workers::{Broker, BrokerError, BrokerSettings, Job, Worker};
#[cfg(feature = "dashboard")]
pub use crate::observe::Dashboard;
pub use crate::rules::{MOB, Rule};
pub use crate::scenario::{Report, RunError, Scenario, ScenarioError, report};
pub use crate::worldgen::{
    AssetError, Cities, CitiesError, CityProfile, Earth, EarthError, EarthSettings, Flat,
    ProfileError, Terrain, TileEncoding,
};

/// What the tests and benchmarks need. None of it is promised to users.
#[doc(hidden)]
pub mod internals {
    pub use chunkloom_actors::model::{CacheLimits, Options, STAGE_CACHE};
    pub use chunkloom_actors::ports::{FeatureGenerator, PlanStore, Scratch, generate};

    pub use crate::engine::{config, simulate, tune};
    pub use crate::store::{Fault, FaultInjector};
    pub use crate::worldgen::fields::Volume;

    /// The range of every number of a city's profile, by name.
    pub fn city_ranges() -> Vec<(&'static str, std::ops::RangeInclusive<f64>)> {
        crate::CityProfile::ranges()
    }
}

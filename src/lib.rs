#![doc = include_str!("../README.md")]
// Some inner parts serve only the binary or the workers.
#![cfg_attr(not(all(feature = "cli", feature = "nats")), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod engine;
mod format;
mod light;
mod lod;
mod net;
mod observe;
mod rules;
mod scenario;
mod store;
mod worldgen;

pub use chunkloom_actors::bonds::{Cause, CauseKind};
pub use chunkloom_actors::ports::{
    Building, ChunkDraft, ChunkSystem, EntitySystem, FastPath, Feature, FeatureContext,
    GenerateError, Generator, RegionData, Reload, Site, Street, TileDraft,
};
pub use chunkloom_actors::regioniser::RegionId;
pub use chunkloom_actors::settings::{
    Clock, GenerationSettings, LodSettings, RegionSettings, SettingsError, WorldSettings,
};
pub use chunkloom_actors::task::{
    BackgroundScheduler, EntityScheduler, GlobalScheduler, PlaceScheduler, TaskError, TaskHandle,
};
pub use chunkloom_actors::world::hash::Random;
pub use chunkloom_actors::world::view::{Detail, TileKey, View};
pub use chunkloom_actors::world::{
    Biome, BlockDef, BlockEntity, BlockError, BlockPos, BlockState, Chunk, ChunkPos, Data, DataMap,
    Dimension, DimensionError, Entity, EntityId, EntityKind, EntityView, HeightRange,
    MAX_COORDINATE, Position, Registry, Spot, Tag,
};
pub use chunkloom_actors::{
    Context, Error, Event, Events, Feed, FeedEvent, GlobalContext, Hold, Player, PlayerRecord,
    Presence, RegionInfo, Spread, Statistics, Summary, Weather,
};

pub use crate::engine::{Builder, Engine, Metrics, supervision};
pub use crate::lod::{FullChunk, Run, Tile};
pub use crate::net::lod::{LodClient, LodError, LodFigures, LodRequest, LodServer, LodUpdate};
#[cfg(feature = "nats")]
pub use crate::net::workers::{Broker, BrokerError, BrokerSettings, Job, Worker};
#[cfg(feature = "dashboard")]
pub use crate::observe::Dashboard;
pub use crate::rules::{MOB, Rule};
pub use crate::scenario::{Report, RunError, Scenario, ScenarioError, report};
pub use crate::worldgen::{
    AssetError, Cities, CitiesError, CityProfile, Earth, EarthError, EarthSettings, Flat,
    ProfileError, Terrain,
};

/// What the tests and benchmarks need. None of it is promised to users.
#[doc(hidden)]
pub mod internals {
    pub use chunkloom_actors::Options;
    pub use chunkloom_actors::ports::{
        CacheLimits, Notebook, STAGE_CACHE, Scratch, Staged, generate,
    };

    pub use crate::engine::{config, tune};
    pub use crate::worldgen::fields::Volume;
}

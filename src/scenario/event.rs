//! The things that `[[events]]` can do.

use std::fmt;
use std::time::Duration;

use chunkloom_actors::settings::{GenerationSettings, LodSettings};
use chunkloom_actors::world::view::Detail;
use chunkloom_actors::world::{BlockPos, BlockState, ChunkPos, Dimension, Registry};

use super::script::Spot;
use crate::format::input::error::{Origin, ScenarioError};

#[derive(Debug, PartialEq)]
pub(crate) struct Event {
    pub(crate) tick: u64,
    pub(crate) dimension: Dimension,
    pub(crate) action: Action,
}

/// Every `BlockPos` here is within its dimension's height.
#[derive(Debug, PartialEq)]
pub(crate) enum Action {
    SetBlock {
        pos: BlockPos,
        block: BlockName,
    },
    /// Both corners are included, and `min` is the lesser on every axis.
    Fill {
        min: BlockPos,
        max: BlockPos,
        block: BlockName,
    },
    Probe {
        pos: BlockPos,
    },
    Spawn {
        spot: Spot,
        count: u32,
    },
    /// The region at `spot` spends `per_tick` on each of its next `ticks` ticks.
    Lag {
        spot: Spot,
        per_tick: Duration,
        ticks: u64,
    },
    Panic {
        spot: Spot,
    },
    Save,
    PauseGeneration,
    ResumeGeneration,
    Configure(Change),
    ReloadAssets,
}

/// A new value, within its limits, for one key of `[generation]` or `[lod]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Change {
    Generation(GenerationChange),
    Lod(LodChange),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum GenerationChange {
    Enabled(bool),
    Radius(u32),
    MaxActiveTasks(u32),
    MaxQueueSize(u32),
    MaxRate(u32),
    MinTps(f64),
    SaveNormalChunks(bool),
    FastPath(bool),
}

impl GenerationChange {
    pub(super) fn apply(self, settings: &mut GenerationSettings) {
        match self {
            Self::Enabled(value) => settings.enabled = value,
            Self::Radius(value) => settings.radius = value,
            Self::MaxActiveTasks(value) => settings.max_active_tasks = value,
            Self::MaxQueueSize(value) => settings.max_queue_size = value,
            Self::MaxRate(value) => settings.max_rate = value,
            Self::MinTps(value) => settings.min_tps = value,
            Self::SaveNormalChunks(value) => settings.save_normal_chunks = value,
            Self::FastPath(value) => settings.fast_path = value,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LodChange {
    Enabled(bool),
    Radius(u32),
    Detail(Detail),
    UpdateInterval(u64),
    MaxBandwidth(u64),
    MaxClients(u32),
}

impl LodChange {
    pub(super) fn apply(self, settings: &mut LodSettings) {
        match self {
            Self::Enabled(value) => settings.enabled = value,
            Self::Radius(value) => settings.radius = value,
            Self::Detail(value) => settings.detail = value,
            Self::UpdateInterval(value) => settings.update_interval_ticks = value,
            Self::MaxBandwidth(value) => settings.max_bandwidth = value,
            Self::MaxClients(value) => settings.max_clients = value,
        }
    }
}

impl Action {
    /// The first and last of the rectangle of chunks that it is at.
    pub(super) fn corners(&self) -> Option<(ChunkPos, ChunkPos)> {
        Some(match self {
            Self::Fill { min, max, .. } => (min.chunk(), max.chunk()),
            Self::SetBlock { pos, .. } | Self::Probe { pos } => (pos.chunk(), pos.chunk()),
            Self::Spawn { spot, .. } | Self::Lag { spot, .. } | Self::Panic { spot } => {
                (spot.chunk(), spot.chunk())
            }
            Self::Save
            | Self::PauseGeneration
            | Self::ResumeGeneration
            | Self::Configure(_)
            | Self::ReloadAssets => {
                return None;
            }
        })
    }

    /// Whether it acts at once, and so must come before the work that its tick's joins and moves start.
    pub(super) fn is_control(&self) -> bool {
        use Action::{Configure, PauseGeneration, ReloadAssets, ResumeGeneration};
        matches!(self, PauseGeneration | ResumeGeneration | Configure(_) | ReloadAssets)
    }

    pub(super) fn block(&self) -> Option<&BlockName> {
        match self {
            Self::SetBlock { block, .. } | Self::Fill { block, .. } => Some(block),
            _ => None,
        }
    }
}

/// A block that is still text, because only the engine's registry knows an embedder's blocks.
pub(crate) struct BlockName {
    pub(super) text: String,
    pub(super) origin: Origin,
}

impl BlockName {
    pub(crate) fn resolve(&self, registry: &Registry) -> Result<BlockState, ScenarioError> {
        registry.block(&self.text).map_err(|error| {
            let message = error.to_string();
            let example = "write it as in Minecraft's commands: minecraft:oak_log[axis=x]";
            let (cause, advice) = message.rsplit_once("; ").unwrap_or((&message, example));
            self.origin.error(cause, advice)
        })
    }
}

impl PartialEq for BlockName {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl fmt::Debug for BlockName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

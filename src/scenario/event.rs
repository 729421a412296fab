//! The things that `[[events]]` can do.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use chunkloom_actors::model::settings::{GenerationSettings, LodSettings};
use chunkloom_actors::model::{
    BlockPos, BlockState, ChunkPos, Dimension, HeightRange, Registry, Square,
};

use super::script::Spot;
use crate::format::input::error::{Origin, ScenarioError};

#[derive(Debug, PartialEq)]
pub(crate) struct Event {
    pub(crate) tick: u64,
    pub(crate) dimension: Dimension,
    pub(crate) action: Action,
}

/// A height that an event names.
#[derive(Clone)]
pub(crate) struct NamedHeight {
    pub(super) y: i32,
    pub(super) origin: Origin,
}

/// The lowest and the highest in each dimension.
pub(crate) type NamedHeights = BTreeMap<Dimension, [NamedHeight; 2]>;

impl NamedHeight {
    pub(super) fn refusal(&self, dimension: &Dimension, height: HeightRange) -> ScenarioError {
        self.origin.error(
            format!("`{dimension}` has no blocks at y = {}", self.y),
            format!(
                "the order is [x, y, z], and y is from {} to {}",
                height.min_y(),
                height.max_y()
            ),
        )
    }
}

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
    /// The chunks within `radius` of `spot` are loaded and simulated, with no player.
    KeepLoaded {
        spot: Spot,
        radius: u8,
        ticks: u64,
    },
    Save,
    PauseGeneration,
    ResumeGeneration,
    ConfigureGeneration(Change<GenerationSettings>),
    ConfigureLod(Change<LodSettings>),
    ReloadAssets,
}

/// A new value, within its limits, for one key of the settings `S`.
#[derive(Debug)]
pub(crate) struct Change<S> {
    pub(super) key: &'static str,
    /// The defaults, but for that key.
    pub(super) changed: S,
    /// Copies that key's field from the second argument to the first.
    pub(super) copy: fn(&mut S, &S),
}

impl<S> Change<S> {
    pub(super) fn apply(&self, settings: &mut S) {
        (self.copy)(settings, &self.changed);
    }
}

impl<S: PartialEq> PartialEq for Change<S> {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && self.changed == other.changed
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
            Self::KeepLoaded { spot, radius, .. } => {
                let square = Square::new(spot.chunk(), (*radius).into());
                (square.min(), square.max())
            }
            Self::Save
            | Self::PauseGeneration
            | Self::ResumeGeneration
            | Self::ConfigureGeneration(_)
            | Self::ConfigureLod(_)
            | Self::ReloadAssets => {
                return None;
            }
        })
    }

    /// Whether it acts at once, and so must come before the work that its tick's joins and moves start.
    pub(super) fn is_control(&self) -> bool {
        use Action::*;
        matches!(
            self,
            PauseGeneration
                | ResumeGeneration
                | ConfigureGeneration(_)
                | ConfigureLod(_)
                | ReloadAssets
        )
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

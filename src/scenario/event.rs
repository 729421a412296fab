//! The things that `[[events]]` can do.

use std::fmt;
use std::time::Duration;

use chunkloom_actors::world::{BlockPos, BlockState, Dimension, Registry};

use super::error::{Origin, ScenarioError};
use super::script::Spot;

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
}

impl Action {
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

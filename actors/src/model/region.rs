//! How a region is named and described, and why it merged or split.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::Serialize;

use super::Dimension;

/// Names a region. No two regions of one engine ever have the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct RegionId(pub(crate) u64);

impl RegionId {
    /// The id as a number, counted from 1.
    pub const fn get(self) -> u64 {
        self.0
    }
}

impl fmt::Display for RegionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Gives out region ids. Clones share one count.
#[derive(Clone, Default)]
pub struct RegionIds(Arc<AtomicU64>);

impl RegionIds {
    pub(crate) fn next(&self) -> RegionId {
        RegionId(self.0.fetch_add(1, Ordering::Relaxed) + 1)
    }
}

/// A region at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegionInfo {
    /// Its id.
    pub id: RegionId,
    /// Its dimension.
    pub dimension: Dimension,
    /// The names of its players, sorted.
    pub players: Vec<Arc<str>>,
    /// How many sections it owns, buffer and dead sections included.
    pub sections: usize,
    /// How many chunks it has loaded.
    pub chunks: usize,
    /// How many entities it has, without players.
    pub entities: usize,
    /// False if it has halted, or is hung. Of a hung region only `sections` is known.
    pub ticking: bool,
}

impl RegionInfo {
    /// All that is known without asking the region.
    pub(crate) fn of_sections(id: RegionId, dimension: Dimension, sections: usize) -> Self {
        Self {
            id,
            dimension,
            players: Vec::new(),
            sections,
            chunks: 0,
            entities: 0,
            ticking: false,
        }
    }
}

/// Why regions merged or split.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Cause {
    /// What happened.
    pub kind: CauseKind,
    /// Who did it, unless it was a task or a hold.
    pub player: Option<Arc<str>>,
    /// Where the ticket came to, or went from: east, in blocks.
    pub x: i32,
    /// South, in blocks.
    pub z: i32,
    /// The nearest other player on each side, where there is one.
    pub others: Vec<Arc<str>>,
}

/// What a ticket did, to merge regions or to split one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CauseKind {
    /// A player joined.
    Joined,
    /// A player moved.
    Moved,
    /// A player teleported.
    Teleported,
    /// A player left.
    Left,
    /// A task, a hold or an entity's teleport took a ticket, or let one go.
    Work,
    /// No single ticket is known to have done it.
    #[default]
    Unknown,
}

//! Every figure that an engine keeps. To add one, give it a field here, and count it where it arises.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Distribution, Statistics};
use crate::model::RegionId;

/// An engine's figures at one moment. Timings here include the warm-up.
#[derive(Clone, Default)]
pub struct Figures {
    /// Its counts.
    pub statistics: Statistics,
    /// The players who are online.
    pub players: u64,
    /// The ticks of all regions.
    pub ticks: Ticks,
    /// The time to save.
    pub saves: Distribution,
    /// What background generation is doing.
    pub generation_status: GenerationStatus,
    /// Its batches that are being made.
    pub batches_in_flight: u64,
    /// It grows whenever a map's tiles may have changed.
    pub land_changes: u64,
    /// Clients of distant terrain, in this process or not.
    pub lod_clients: u64,
    /// Those of them that are in another process.
    pub(crate) remote_clients: u64,
    /// The batches that are being made, or wait for another try.
    pub(crate) batches_queued: u64,
    /// When the save that is under way began.
    pub(crate) saving_since: Option<Instant>,
    pub(crate) urgent_chunks: u64,
    pub(crate) unsaved_chunks: u64,
    pub(crate) unloaded_chunks: u64,
    pub(crate) unloaded_chunks_limit: u64,
    pub(crate) cached_tile_bytes: u64,
    /// The regions that have not kept up over their last 20 ticks, with their rates.
    pub(crate) slow_rates: FxHashMap<RegionId, f64>,
    /// Why a tile that a client wants could not be built, until it has been.
    pub(crate) horizon_failure: Option<String>,
}

impl Figures {
    pub(crate) fn note_peaks(&mut self) {
        self.statistics.note_peaks(self.players);
    }
}

/// Every region's ticks.
#[derive(Clone, Default)]
pub struct Ticks {
    /// How long they took.
    pub time: Distribution,
    /// How late they started.
    pub lateness: Distribution,
    /// How long their chunks took to arrive.
    pub chunk_wait: Distribution,
    /// The time in each phase of a tick, in their order.
    pub phases: Vec<Duration>,
}

/// What background generation is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GenerationStatus {
    /// No client wants more.
    #[default]
    Idle,
    /// It is making batches.
    Running,
    /// A slow region holds it back.
    Throttled,
    /// It was told to pause.
    Paused,
    /// It is turned off.
    Disabled,
}

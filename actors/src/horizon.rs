//! What the generation actor and the network actor both know about distant terrain.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use dashmap::DashMap;
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::env::{DimensionId, Options};
use crate::ports::LodFormat;
use crate::regioniser::RegionId;
use crate::runtime::Activity;
use crate::settings::{GenerationSettings, LodSettings};
use crate::world::{Area, BatchPos};

pub(crate) type BatchKey = (DimensionId, BatchPos);

/// Names a client for as long as it is connected.
pub(crate) type ClientId = u64;

/// The settings that can change while the engine runs.
#[derive(Clone, Debug, Default)]
pub(crate) struct LiveSettings {
    pub(crate) generation: GenerationSettings,
    pub(crate) lod: LodSettings,
    pub(crate) paused: bool,
}

/// What one client asks of background generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Demand {
    pub(crate) dimension: DimensionId,
    /// `None` if nothing is generated for it.
    pub(crate) generates: Option<Area>,
    pub(crate) sees: Area,
}

/// What has become of a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BatchNews {
    Finished,
    /// It was made again, because its chunks have changed or its tile was lost.
    Refreshed,
    Failed,
}

pub(crate) struct Horizon {
    pub(crate) format: Arc<dyn LodFormat>,
    pub(crate) settings: Mutex<LiveSettings>,
    /// Counted apart from the ticks' activity, so that no lockstep tick waits for it.
    pub(crate) activity: Arc<Activity>,
    /// The tiles that the store may not have yet.
    pub(crate) unsaved_tiles: DashMap<BatchKey, Arc<[u8]>, FxBuildHasher>,
    /// The regions that have not kept up over their last 20 ticks, with their rates.
    pub(crate) slow_regions: Mutex<FxHashMap<RegionId, f64>>,
    /// Why a tile that a client wants could not be built, until it has been.
    pub(crate) failure: Mutex<Option<String>>,
    clients: AtomicU64,
}

impl Horizon {
    pub(crate) fn new(format: Arc<dyn LodFormat>, options: &Options) -> Self {
        let (generation, lod) = (options.generation.clone(), options.lod.clone());
        let settings = Mutex::new(LiveSettings { generation, lod, paused: false });
        let (unsaved_tiles, slow_regions, failure, clients) = Default::default();
        Self {
            format,
            settings,
            activity: Activity::new(options.jitter_seed),
            unsaved_tiles,
            slow_regions,
            failure,
            clients,
        }
    }

    pub(crate) fn next_client(&self) -> ClientId {
        self.clients.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(crate) fn slowest_tps(&self) -> Option<f64> {
        self.slow_regions.lock().values().copied().reduce(f64::min)
    }
}

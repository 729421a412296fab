//! All of an engine's meters at one moment. Taking them asks no actor, so it works in a hang.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

use super::{ActorKind, ActorReading, Distribution, RuntimeReading, Ticks};
use crate::ports::{Generator, WorkersReading};
use crate::settings::{Clock, TICKS_PER_SECOND};
use crate::shared::Shared;
use crate::stats::Statistics;
use crate::{events, network, region, storage};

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

/// How full a queue or a cache is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fill {
    /// What it is.
    pub name: &'static str,
    /// What it holds.
    pub used: u64,
    /// `None` if the bound follows from something else, such as the number of regions.
    pub limit: Option<u64>,
}

impl Fill {
    /// `used` of `limit`.
    pub fn new(name: &'static str, used: usize, limit: usize) -> Self {
        Self { name, used: used as u64, limit: Some(limit as u64) }
    }
}

/// A pool of threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct PoolReading {
    /// Its threads, with those that are hung.
    pub threads: usize,
    /// The jobs that wait for one.
    pub waiting: usize,
    /// The time that its threads have been in jobs.
    pub busy: Duration,
    /// The share of the last second or so that they were.
    pub utilisation: f64,
}

/// An engine's meters.
pub struct Readings {
    /// Its counts.
    pub statistics: Statistics,
    /// The ticks since the world began.
    pub game_time: u64,
    /// The players who are online.
    pub players: u64,
    /// The slowest region's recent rate. `None` on the lockstep clock.
    pub tps_min: Option<f64>,
    /// The regions that do not keep up.
    pub slow_regions: usize,
    /// The ticks of all regions.
    pub ticks: Ticks,
    /// The names of a tick's phases.
    pub phases: Vec<String>,
    /// The threads that tick.
    pub tick_pool: PoolReading,
    /// The threads that generate.
    pub generation_pool: PoolReading,
    /// What background generation is doing.
    pub generation_status: GenerationStatus,
    /// Its batches that are being made.
    pub batches_in_flight: u64,
    /// Batches that have been made, or made again after an edit.
    pub tiles_made: u64,
    /// The time to generate a chunk, by generator.
    pub generated: BTreeMap<String, Distribution>,
    /// `None` if it has no broker.
    pub workers: Option<WorkersReading>,
    /// The time to save.
    pub saves: Distribution,
    /// Clients of distant terrain, in this process or not.
    pub lod_clients: u64,
    /// In items.
    pub queues: Vec<Fill>,
    /// In bytes.
    pub caches: Vec<Fill>,
    /// The generators' caches, in entries. Those of one name are added up.
    pub plan_caches: Vec<Fill>,
    /// By kind.
    pub actors: Vec<ActorReading>,
    /// The runtime.
    pub runtime: RuntimeReading,
}

impl Readings {
    pub(crate) fn of(shared: &Shared) -> Self {
        let (meters, env, levels) = (&shared.meters, &shared.env, &shared.meters.levels);
        let mut generated = BTreeMap::<_, Distribution>::new();
        for (id, times) in env.dimension_ids().zip(&meters.generated) {
            let name = env.dimension(id).generator.name().to_owned();
            generated.entry(name).or_default().add(&times.lock());
        }
        let mut caches = shared.store.caches();
        let cached = levels.cached_tile_bytes.get() as usize;
        caches.push(Fill::new("lod_tiles", cached, network::CACHE_BYTES));

        let mut slow = shared.horizon.slow_regions.lock().clone();
        for (region, running) in shared.tick_pool.running() {
            slow.extend(region::stalled_tps(running).map(|tps| (region, tps)));
        }
        let tps_min = slow.values().copied().fold(TICKS_PER_SECOND as f64, f64::min);
        let (tick_pool, generation_pool) = (shared.tick_pool.read(), shared.generation_pool.read());
        // Each lock is let go before the next is taken.
        let ticks = meters.ticks.lock().clone();
        let generation_status = *meters.generation_status.lock();
        let saves = meters.saves.lock().clone();
        let runtime = meters.runtime.lock().read();
        Self {
            statistics: shared.stats.counts(),
            game_time: shared.time().game_time,
            players: levels.players.get(),
            tps_min: (env.clock == Clock::Realtime).then_some(tps_min),
            slow_regions: slow.len(),
            ticks,
            phases: region::phase_names(env),
            tick_pool,
            generation_pool,
            generation_status,
            batches_in_flight: levels.batches_in_flight.get(),
            tiles_made: levels.tiles_made.get(),
            generated,
            workers: shared.workers.as_ref().map(|workers| workers.read()),
            saves,
            lod_clients: levels.local_clients.get() + levels.remote_clients.get(),
            queues: queues(shared, &tick_pool, &generation_pool),
            caches,
            plan_caches: plan_caches(shared),
            actors: ActorKind::ALL.map(|(kind, name)| meters.actor(kind).read(name)).into(),
            runtime,
        }
    }
}

fn plan_caches(Shared { env, .. }: &Shared) -> Vec<Fill> {
    let mut sums = BTreeMap::<_, Fill>::new();
    for fill in env.dimension_ids().flat_map(|id| env.dimension(id).generator.caches()) {
        let add = |sum: &mut Fill| {
            sum.used += fill.used;
            sum.limit = sum.limit.zip(fill.limit).map(|(sum, limit)| sum.saturating_add(limit));
        };
        sums.entry(fill.name).and_modify(add).or_insert(fill);
    }
    sums.into_values().collect()
}

fn queues(shared: &Shared, tick_pool: &PoolReading, generation_pool: &PoolReading) -> Vec<Fill> {
    let (levels, settings) = (&shared.meters.levels, shared.horizon.settings.lock().clone());
    let fill = |name, used, limit| Fill { name, used, limit };
    vec![
        Fill::new("tasks", shared.env.tasks.waiting(), shared.env.max_tasks),
        fill("due_ticks", tick_pool.waiting as u64, None),
        fill("generation_jobs", generation_pool.waiting as u64, None),
        fill("urgent_chunks", levels.urgent_chunks.get(), None),
        fill(
            "background_chunks",
            levels.batches_queued.get() * 16,
            Some(settings.generation.max_queue_size.into()),
        ),
        fill(
            "unsaved_chunks",
            levels.unsaved_chunks.get(),
            Some(storage::FULL_BACKLOG_CHUNKS as u64),
        ),
        Fill::new(
            "unloaded_chunks",
            levels.recent_chunks.get() as usize,
            shared.recent_chunks_limit(),
        ),
        fill("remote_clients", levels.remote_clients.get(), Some(settings.lod.max_clients.into())),
        Fill::new("fullest_subscriber", shared.subscribers.fullest(), events::CAPACITY),
        Fill::new("fullest_feed", shared.meters.fullest_feed(), region::FEED_CAPACITY),
    ]
}

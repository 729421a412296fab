//! All of an engine's figures at one moment. Taking them asks no actor, so it works in a hang.

use std::collections::BTreeMap;
use std::time::Duration;

use super::Kernel;
use crate::model::settings::{Clock, MAX_MESSAGE_BYTES, TICKS_PER_SECOND};
use crate::ports::{Generator, Occupancy, WorkersReading};
use crate::runtime::HostReading;
use crate::sim::game::FEED_CAPACITY;
use crate::sim::protocol::EVENT_CAPACITY;
use crate::sim::sources::SUMMARY_BYTES;
use crate::sim::tick::phase_names;
use crate::sim::{Health, TILE_CACHE_BYTES, unsaved_chunks_limit};
use crate::telemetry::{Distribution, Figures};

/// The [`Figures`] that an engine counts, to which it dereferences, with those that are looked up.
pub struct Readings {
    figures: Figures,
    /// Its threads and actors.
    pub host: HostReading,
    /// The ticks since the world began.
    pub game_time: u64,
    /// The slowest region's recent rate. `None` on the lockstep clock.
    pub tps_min: Option<f64>,
    /// The regions that do not keep up.
    pub slow_regions: usize,
    /// Those of them that have halted.
    pub halted_regions: usize,
    /// Those of them that are hung.
    pub hung_regions: usize,
    /// The longest of the long ticks that have not ended.
    pub long_tick: Option<Duration>,
    /// For how long the save that is under way has run.
    pub saving_time: Duration,
    /// The names of a tick's phases.
    pub phases: Vec<String>,
    /// The time to generate a chunk, by generator.
    pub generated: BTreeMap<String, Distribution>,
    /// `None` if it has no broker.
    pub workers: Option<WorkersReading>,
    /// In items.
    pub queues: Vec<Occupancy>,
    /// In bytes.
    pub caches: Vec<Occupancy>,
    /// The generators' caches, in entries. Those of one name are added up.
    pub plan_caches: Vec<Occupancy>,
}

impl std::ops::Deref for Readings {
    type Target = Figures;

    fn deref(&self) -> &Figures {
        &self.figures
    }
}

impl Kernel {
    /// Its figures now.
    pub fn readings(&self) -> Readings {
        let (env, observed) = (self.env(), &self.observed);
        let mut generated = observed.telemetry.generation_times();
        for (_, generator) in observed.sources.generators.all() {
            generated.entry(generator.name().to_owned()).or_default();
        }
        let figures = observed.telemetry.figures().clone();
        let (judge, monitors) = (self.judge(), observed.monitors.all());
        let conditions = monitors.iter().map(|(region, monitor)| judge(*region, monitor));
        let slow: Vec<_> = conditions.filter(|it| it.is_slow() || it.long_tick.is_some()).collect();
        let tps_min = slow.iter().filter_map(|it| it.tps).fold(TICKS_PER_SECOND as f64, f64::min);
        let count = |health| slow.iter().filter(|it| it.health == health).count();
        let mut caches = observed.sources.store.caches();
        caches.push(Occupancy::new(
            "lod_tiles",
            figures.cached_tile_bytes as usize,
            TILE_CACHE_BYTES,
        ));
        let summaries = self.observed.sources.summaries.bytes();
        caches.push(Occupancy::new("lod_summaries", summaries, SUMMARY_BYTES));
        caches.push(Occupancy::new("messages", env.mail.bytes(), MAX_MESSAGE_BYTES));
        let host = self.connection.host.read();
        Readings {
            game_time: self.game_time(),
            tps_min: (env.clock == Clock::Realtime).then_some(tps_min),
            slow_regions: slow.len(),
            halted_regions: count(Health::Halted),
            hung_regions: count(Health::Hung),
            long_tick: slow.iter().filter_map(|it| it.long_tick).max(),
            saving_time: self.saving_time(),
            phases: phase_names(env),
            generated,
            workers: observed.workers.as_ref().map(|workers| workers.read()),
            queues: self.queues(&figures, &host),
            caches,
            plan_caches: self.plan_caches(),
            host,
            figures,
        }
    }

    fn plan_caches(&self) -> Vec<Occupancy> {
        let mut sums = BTreeMap::<_, Occupancy>::new();
        for cache in self.observed.sources.generators.all().iter().flat_map(|(_, it)| it.caches()) {
            let add = |sum: &mut Occupancy| {
                sum.used += cache.used;
                sum.limit =
                    sum.limit.zip(cache.limit).map(|(sum, limit)| sum.saturating_add(limit));
            };
            sums.entry(cache.name).and_modify(add).or_insert(cache);
        }
        sums.into_values().collect()
    }

    fn queues(&self, figures: &Figures, host: &HostReading) -> Vec<Occupancy> {
        let (env, settings) = (self.env(), self.settings.lock().clone());
        let queue = |name, used, limit| Occupancy { name, used, limit };
        let background_limit = Some(settings.generation.max_queue_size.into());
        vec![
            Occupancy::new("tasks", env.tasks.waiting(), env.max_tasks),
            queue("due_ticks", host.tick_pool.waiting as u64, None),
            queue("generation_jobs", host.generation_pool.waiting as u64, None),
            queue("urgent_chunks", figures.urgent_chunks, None),
            queue("background_chunks", figures.batches_queued * 16, background_limit),
            queue(
                "unsaved_chunks",
                figures.unsaved_chunks,
                Some(unsaved_chunks_limit(figures.statistics.chunks_loaded)),
            ),
            queue("unloaded_chunks", figures.unloaded_chunks, Some(figures.unloaded_chunks_limit)),
            queue("remote_clients", figures.remote_clients, Some(settings.lod.max_clients.into())),
            Occupancy::new(
                "fullest_subscriber",
                self.observed.subscribers.fullest(),
                EVENT_CAPACITY,
            ),
            Occupancy::new("fullest_feed", self.connection.fullest_feed(), FEED_CAPACITY),
        ]
    }
}

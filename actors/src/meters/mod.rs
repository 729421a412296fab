//! What an engine measures about itself as it runs. Unlike the statistics, it has no warm-up.

mod actors;
mod distribution;
mod readings;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;

pub use self::actors::{ActorKind, ActorReading, RuntimeReading};
pub(crate) use self::actors::{ActorMeter, Metered, RuntimeMeter, Waiting};
pub use self::distribution::Distribution;
pub use self::readings::{Fill, GenerationStatus, PoolReading, Readings};
use crate::env::Env;
use crate::region::FeedQueue;
use crate::stats::TickTiming;

/// How much of something there is now. One actor sets it.
#[derive(Default)]
pub(crate) struct Level(AtomicU64);

impl Level {
    pub(crate) fn set(&self, amount: usize) {
        self.0.store(amount as u64, Ordering::Relaxed);
    }

    pub(crate) fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Default)]
pub(crate) struct Levels {
    pub(crate) players: Level,
    pub(crate) urgent_chunks: Level,
    pub(crate) batches_in_flight: Level,
    pub(crate) batches_queued: Level,
    pub(crate) unsaved_chunks: Level,
    pub(crate) recent_chunks: Level,
    pub(crate) local_clients: Level,
    pub(crate) remote_clients: Level,
    pub(crate) cached_tile_bytes: Level,
    pub(crate) tiles_made: Level,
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
    /// The time in each phase, in the order of [`Readings::phases`].
    pub phases: Vec<Duration>,
}

impl Ticks {
    pub(crate) fn record(&mut self, timing: TickTiming, phases: &[Duration], waits: &[Duration]) {
        self.time.record(timing.took);
        timing.late.into_iter().for_each(|late| self.lateness.record(late));
        waits.iter().for_each(|wait| self.chunk_wait.record(*wait));
        self.phases.iter_mut().zip(phases).for_each(|(total, phase)| *total += *phase);
    }
}

pub(crate) struct Meters {
    actors: [Arc<ActorMeter>; ActorKind::ALL.len()],
    runtime: Mutex<RuntimeMeter>,
    pub(crate) levels: Levels,
    pub(crate) ticks: Mutex<Ticks>,
    /// The time to generate a chunk, by dimension.
    pub(crate) generated: Vec<Mutex<Distribution>>,
    pub(crate) saves: Mutex<Distribution>,
    pub(crate) generation_status: Mutex<GenerationStatus>,
    feeds: Mutex<Vec<Weak<FeedQueue>>>,
}

impl Meters {
    pub(crate) fn new(env: &Env) -> Self {
        let phases = vec![Duration::ZERO; crate::region::phase_names(env).len()];
        Self {
            actors: Default::default(),
            runtime: Mutex::new(RuntimeMeter::of_current()),
            levels: Levels::default(),
            ticks: Mutex::new(Ticks { phases, ..Ticks::default() }),
            generated: env.dimension_ids().map(|_| Mutex::default()).collect(),
            saves: Mutex::default(),
            generation_status: Mutex::default(),
            feeds: Mutex::default(),
        }
    }

    pub(crate) fn actor(&self, kind: ActorKind) -> &Arc<ActorMeter> {
        &self.actors[kind as usize]
    }

    pub(crate) fn watch_feed(&self, feed: &Arc<FeedQueue>) {
        let mut feeds = self.feeds.lock();
        if feeds.len() == feeds.capacity() {
            feeds.retain(|feed| feed.strong_count() > 0);
        }
        feeds.push(Arc::downgrade(feed));
    }

    fn fullest_feed(&self) -> usize {
        self.feeds.lock().iter().filter_map(Weak::upgrade).map(|it| it.len()).max().unwrap_or(0)
    }
}

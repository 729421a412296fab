//! Measures each kind of actor, and the runtime that they are on.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio_metrics::{RuntimeIntervals, RuntimeMonitor, TaskMetrics, TaskMonitor};

use crate::sim::protocol::Address;
use crate::telemetry::Distribution;

/// All actors of one kind share their figures.
const KINDS: [&str; 8] =
    ["root", "global", "regioniser", "region", "generation", "network", "client", "storage"];

pub(crate) struct Meters {
    actors: [Arc<ActorMeter>; KINDS.len()],
    runtime: Mutex<RuntimeMeter>,
}

impl Meters {
    /// For an engine on the current runtime.
    pub(crate) fn new() -> Self {
        Self { actors: Default::default(), runtime: Mutex::new(RuntimeMeter::of_current()) }
    }

    pub(crate) fn root(&self) -> &Arc<ActorMeter> {
        &self.actors[0]
    }

    pub(crate) fn of(&self, address: Address) -> &Arc<ActorMeter> {
        &self.actors[match address {
            Address::Global => 1,
            Address::Regioniser(_) => 2,
            Address::Region(_) => 3,
            Address::Generation => 4,
            Address::Lod => 5,
            Address::Client(_) => 6,
            Address::Storage => 7,
        }]
    }

    pub(crate) fn read(&self) -> (Vec<ActorReading>, RuntimeReading) {
        let actors = self.actors.iter().zip(KINDS).map(|(meter, name)| meter.read(name));
        (actors.collect(), self.runtime.lock().read())
    }
}

#[derive(Default)]
pub(crate) struct ActorMeter {
    depth: AtomicU64,
    wait: Mutex<Distribution>,
    /// ractor has no hook for the task that it spawns, so each handler is instrumented.
    pub(crate) handlers: TaskMonitor,
}

/// The figures of one kind of actor.
pub struct ActorReading {
    /// The kind's name.
    pub name: &'static str,
    /// The messages in its mailboxes.
    pub depth: u64,
    /// How long messages were in a mailbox.
    pub wait: Distribution,
    /// What tokio-metrics has seen of its handlers.
    pub handlers: TaskMetrics,
}

impl ActorMeter {
    pub(crate) fn enqueue(self: &Arc<Self>) -> Waiting {
        self.depth.fetch_add(1, Ordering::Relaxed);
        Waiting { meter: self.clone(), since: Instant::now() }
    }

    fn read(&self, name: &'static str) -> ActorReading {
        let (depth, wait) = (self.depth.load(Ordering::Relaxed), self.wait.lock().clone());
        ActorReading { name, depth, wait, handlers: self.handlers.cumulative() }
    }
}

/// One message's place in a mailbox, until it is handled or dropped.
pub(crate) struct Waiting {
    meter: Arc<ActorMeter>,
    since: Instant,
}

impl Waiting {
    pub(crate) fn end(self, now: Instant) {
        self.meter.wait.lock().record(now.saturating_duration_since(self.since));
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        self.meter.depth.fetch_sub(1, Ordering::Relaxed);
    }
}

/// The tokio runtime that an engine is on, since the engine started.
#[derive(Clone, Copy, Default)]
pub struct RuntimeReading {
    /// Its threads.
    pub workers: usize,
    /// Its tasks.
    pub tasks: usize,
    /// The tasks that wait in its shared queue.
    pub queue_depth: usize,
    /// The time that its threads have worked.
    pub busy: Duration,
    /// How often one has gone to sleep.
    pub parks: u64,
}

struct RuntimeMeter(RuntimeIntervals, RuntimeReading);

impl RuntimeMeter {
    fn of_current() -> Self {
        let monitor = RuntimeMonitor::new(&tokio::runtime::Handle::current());
        Self(monitor.intervals(), RuntimeReading::default())
    }

    fn read(&mut self) -> RuntimeReading {
        if let Some(interval) = self.0.next() {
            self.1 = RuntimeReading {
                workers: interval.workers_count,
                tasks: interval.live_tasks_count,
                queue_depth: interval.global_queue_depth,
                busy: self.1.busy + interval.total_busy_duration,
                parks: self.1.parks + interval.total_park_count,
            };
        }
        self.1
    }
}

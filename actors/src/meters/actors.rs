//! Measures each kind of actor, and the runtime that they are on.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use ractor::{Actor, ActorProcessingErr, ActorRef, SupervisionEvent};
use tokio_metrics::{RuntimeIntervals, RuntimeMonitor, TaskMetrics, TaskMonitor};

use super::Distribution;

/// The kinds of actor. All of one kind share their figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is named for its actor")]
pub enum ActorKind {
    Root,
    Global,
    Regioniser,
    Region,
    Generation,
    Network,
    Client,
    Storage,
}

impl ActorKind {
    pub(super) const ALL: [(Self, &str); 8] = [
        (Self::Root, "root"),
        (Self::Global, "global"),
        (Self::Regioniser, "regioniser"),
        (Self::Region, "region"),
        (Self::Generation, "generation"),
        (Self::Network, "network"),
        (Self::Client, "client"),
        (Self::Storage, "storage"),
    ];
}

#[derive(Default)]
pub(crate) struct ActorMeter {
    depth: AtomicU64,
    wait: Mutex<Distribution>,
    handlers: TaskMonitor,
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

    pub(super) fn read(&self, name: &'static str) -> ActorReading {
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
    pub(crate) fn end(self) {
        let waited = self.since.elapsed();
        self.meter.wait.lock().record(waited);
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        self.meter.depth.fetch_sub(1, Ordering::Relaxed);
    }
}

/// An actor whose handler tokio-metrics watches. ractor has no hook for the task that it spawns.
pub(crate) struct Metered<A>(pub(crate) A, pub(crate) Arc<ActorMeter>);

impl<A: Actor> Actor for Metered<A> {
    type Msg = A::Msg;
    type State = A::State;
    type Arguments = A::Arguments;

    fn pre_start(
        &self,
        myself: ActorRef<A::Msg>,
        arguments: A::Arguments,
    ) -> impl Future<Output = Result<A::State, ActorProcessingErr>> + Send {
        self.0.pre_start(myself, arguments)
    }

    fn post_start(
        &self,
        myself: ActorRef<A::Msg>,
        state: &mut A::State,
    ) -> impl Future<Output = Result<(), ActorProcessingErr>> + Send {
        self.0.post_start(myself, state)
    }

    fn post_stop(
        &self,
        myself: ActorRef<A::Msg>,
        state: &mut A::State,
    ) -> impl Future<Output = Result<(), ActorProcessingErr>> + Send {
        self.0.post_stop(myself, state)
    }

    fn handle(
        &self,
        myself: ActorRef<A::Msg>,
        message: A::Msg,
        state: &mut A::State,
    ) -> impl Future<Output = Result<(), ActorProcessingErr>> + Send {
        self.1.handlers.instrument(self.0.handle(myself, message, state))
    }

    fn handle_supervisor_evt(
        &self,
        myself: ActorRef<A::Msg>,
        event: SupervisionEvent,
        state: &mut A::State,
    ) -> impl Future<Output = Result<(), ActorProcessingErr>> + Send {
        self.0.handle_supervisor_evt(myself, event, state)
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

pub(crate) struct RuntimeMeter(RuntimeIntervals, RuntimeReading);

impl RuntimeMeter {
    pub(super) fn of_current() -> Self {
        let monitor = RuntimeMonitor::new(&tokio::runtime::Handle::current());
        Self(monitor.intervals(), RuntimeReading::default())
    }

    pub(super) fn read(&mut self) -> RuntimeReading {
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

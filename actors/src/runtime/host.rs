//! What an engine's handle needs of whoever runs its state machines.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;

use super::{ActorReading, PoolReading, RuntimeReading};
use crate::model::{Error, RegionId};
use crate::sim::Summary;
use crate::sim::game::Timer;
use crate::sim::protocol::{Action, Activities};

/// Real actors on real threads, or the simulator.
pub(crate) trait Host: Send + Sync {
    fn act(&self, action: Action);

    fn timer(&self) -> &dyn Timer;

    fn activities(&self) -> &Activities;

    /// Shuts the engine down in order. It does so also if the future is dropped.
    fn shut_down(self: Arc<Self>) -> BoxFuture<'static, Result<Summary, Error>>;

    /// The same, with nobody to hear how it went.
    fn stop(&self);

    /// The ticks that are running, each with how long it has.
    fn running_ticks(&self) -> Vec<(RegionId, Duration)>;

    fn read(&self) -> HostReading;
}

/// How busy the threads and the actors are.
#[derive(Default)]
pub struct HostReading {
    /// The threads that tick.
    pub tick_pool: PoolReading,
    /// The threads that generate.
    pub generation_pool: PoolReading,
    /// By kind.
    pub actors: Vec<ActorReading>,
    /// The runtime.
    pub runtime: RuntimeReading,
}

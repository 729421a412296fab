//! The root actor: it starts the others, watches the pools, and shuts down in order.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use ractor::{Actor, ActorCell, ActorProcessingErr, ActorRef, SupervisionEvent};
use tokio::sync::oneshot;
use tokio::task::JoinSet;

use super::actor::MachineActor;
use super::router::Router;
use crate::model::{Error, RegionId};
use crate::runtime::{Host, HostReading, TokioTimer};
use crate::sim::Summary;
use crate::sim::assembly::Actors;
use crate::sim::game::Timer;
use crate::sim::protocol::{
    Action, Activities, Address, GlobalMessage, JobKind, Lifecycle, Machine,
};
use crate::sim::shutdown::Shutdown;
use crate::sim::watchdog::Watchdog;

const WATCHDOG_PERIOD: Duration = Duration::from_millis(250);

/// An engine's actors, as its handle sees them.
pub(crate) struct Shell {
    router: Arc<Router>,
    root: ActorRef<ShutDown>,
    lifecycle: Arc<Lifecycle>,
}

impl Shell {
    pub(crate) async fn start(
        actors: Actors,
        supervisor: Option<ActorCell>,
    ) -> Result<Self, Error> {
        let Actors { machines, activities, subscribers, shutdown, watchdog } = actors;
        let (env, lifecycle) = (&shutdown.env, shutdown.lifecycle.clone());
        let router = Router::start(
            env.threads,
            env.jitter_seed,
            activities,
            subscribers,
            lifecycle.clone(),
        )?;
        let root = Root { router: router.clone(), shutdown, tasks: JoinSet::new() };
        let arguments = (root, machines, watchdog);
        let started = match supervisor {
            Some(supervisor) => Actor::spawn_linked(None, RootActor, arguments, supervisor).await,
            None => Actor::spawn(None, RootActor, arguments).await,
        };
        let (root, _) = started.map_err(|error| Error::Setup(format!("cannot start: {error}")))?;
        Ok(Self { router, root, lifecycle })
    }

    pub(crate) fn root(&self) -> ActorCell {
        self.root.get_cell()
    }
}

impl Host for Shell {
    fn act(&self, action: Action) {
        self.router.act(action);
    }

    fn timer(&self) -> &dyn Timer {
        &TokioTimer
    }

    fn activities(&self) -> &Activities {
        &self.router.activities
    }

    fn shut_down(self: Arc<Self>) -> BoxFuture<'static, Result<Summary, Error>> {
        let (reply, answer) = oneshot::channel();
        self.root.cast(ShutDown(reply)).ok();
        Box::pin(async move {
            let summary = answer.await.unwrap_or_else(|_| Err(self.lifecycle.why_stopped()));
            self.root.wait(None).await.ok();
            summary
        })
    }

    fn stop(&self) {
        self.root.stop(None);
    }

    fn running_ticks(&self) -> Vec<(RegionId, Duration)> {
        let ticks = self.router.tick_pool.running().into_iter();
        let of_region = |(kind, time)| match kind {
            JobKind::Tick(region) => Some((region, time)),
            _ => None,
        };
        ticks.filter_map(of_region).collect()
    }

    fn read(&self) -> HostReading {
        let Router { tick_pool, generation_pool, meters, .. } = &*self.router;
        let (actors, runtime) = meters.read();
        HostReading {
            tick_pool: tick_pool.read(),
            generation_pool: generation_pool.read(),
            actors,
            runtime,
        }
    }
}

struct ShutDown(oneshot::Sender<Result<Summary, Error>>);

struct RootActor;

struct Root {
    router: Arc<Router>,
    shutdown: Shutdown,
    /// Dropping the set ends the timers and the watchdog.
    tasks: JoinSet<()>,
}

impl Root {
    async fn shut_down(&self) -> Result<Summary, Error> {
        let summary = self.shutdown.run(|message| self.router.send(message));
        let summary = self.router.meters.root().handlers.instrument(summary).await;
        self.close();
        summary
    }

    fn close(&self) {
        self.shutdown.finish();
        self.router.close();
    }
}

/// Also when the root is killed, as it is when a host's supervisor stops.
impl Drop for Root {
    fn drop(&mut self) {
        self.close();
    }
}

impl Actor for RootActor {
    type Msg = ShutDown;
    type State = Root;
    type Arguments = (Root, Vec<(Address, Box<dyn Machine>)>, Watchdog);

    async fn pre_start(
        &self,
        myself: ActorRef<ShutDown>,
        (mut root, machines, watchdog): Self::Arguments,
    ) -> Result<Root, ActorProcessingErr> {
        for (address, machine) in machines {
            MachineActor::start(&root.router, address, machine, myself.get_cell()).await?;
        }
        let router = root.router.clone();
        root.tasks.spawn(async move { router.timers.run(|message| router.send(message)).await });
        root.tasks.spawn(watch_pools(root.router.clone(), watchdog));
        // Otherwise nothing is saved, and no supervisor or task handle hears, until someone asks.
        let lifecycle = root.shutdown.lifecycle.clone();
        root.tasks.spawn(async move {
            lifecycle.failed().await;
            myself.stop(None);
        });
        root.router.send(GlobalMessage::Start.into());
        Ok(root)
    }

    async fn handle(
        &self,
        myself: ActorRef<ShutDown>,
        ShutDown(reply): ShutDown,
        root: &mut Root,
    ) -> Result<(), ActorProcessingErr> {
        myself.stop(None);
        reply.send(root.shut_down().await).ok();
        Ok(())
    }

    /// A host that stops this actor gets the same orderly end as one that calls `shutdown`, and
    /// a host's supervisor sees a fault as this actor's failure.
    async fn post_stop(
        &self,
        _: ActorRef<ShutDown>,
        root: &mut Root,
    ) -> Result<(), ActorProcessingErr> {
        if !root.shutdown.lifecycle.has_stopped() {
            root.shut_down().await?;
        }
        Ok(root.shutdown.lifecycle.check_fault()?)
    }

    /// Only regions are restarted. The others hold what cannot be made again, such as unsaved
    /// chunks, so going on without it would hide a loss.
    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<ShutDown>,
        event: SupervisionEvent,
        root: &mut Root,
    ) -> Result<(), ActorProcessingErr> {
        if let SupervisionEvent::ActorFailed(_, error) = event {
            let fault = Error::Fault(format!("one of the engine's actors failed: {error}"));
            root.shutdown.lifecycle.fail(fault);
        }
        Ok(())
    }
}

async fn watch_pools(router: Arc<Router>, watchdog: Watchdog) {
    loop {
        tokio::time::sleep(WATCHDOG_PERIOD.min(watchdog.hang_limit)).await;
        for pool in [&router.tick_pool, &router.generation_pool] {
            pool.sample();
            let hung = pool.find_hung(|kind| watchdog.limit(kind));
            hung.into_iter().for_each(|kind| watchdog.note_hung(kind));
            pool.abandon_hung(|kind| watchdog.gives_up(kind));
        }
    }
}

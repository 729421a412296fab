//! The root actor: the order of starting and of shutting down, and the watchdog.

use std::sync::Arc;
use std::time::Duration;

use ractor::{Actor, ActorProcessingErr, ActorRef, SupervisionEvent};
use tokio::sync::oneshot;
use tokio::task::JoinSet;

use crate::Error;
use crate::events::Event;
use crate::generation::{GENERATION_PATIENCE, GenerationActor, Land};
use crate::global::{self, GlobalActor, PlayerRecord};
use crate::meters::ActorKind;
use crate::network::NetworkActor;
use crate::ports::Resumed;
use crate::regioniser::RegioniserActor;
use crate::runtime::{Envelope, Mailbox};
use crate::shared::{Addresses, Shared};
use crate::stats::Statistics;
use crate::storage::{self, StorageActor};

const WATCHDOG_PERIOD: Duration = Duration::from_millis(250);

/// How an engine ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The game time at which it stopped.
    pub game_time: u64,
    /// Its counts and timings, as they were before anything was unloaded for the shutdown.
    pub statistics: Statistics,
    /// Every player who has joined since it started, in order of name.
    pub players: Vec<PlayerRecord>,
    /// A hash of the last state of every chunk that was ever loaded, of the entities and of the
    /// players, if the builder asked for it. On the lockstep clock it is repeatable.
    pub digest: Option<u64>,
}

pub(crate) struct ShutDown(pub(crate) oneshot::Sender<Result<Summary, Error>>);

pub(crate) struct RootActor;

pub(crate) struct Root {
    shared: Arc<Shared>,
    /// Dropping the set ends the watchdog.
    _watchdog: JoinSet<()>,
}

/// Also when the root is killed, as it is when a host's supervisor stops.
impl Drop for Root {
    fn drop(&mut self) {
        self.shared.close();
    }
}

impl Actor for RootActor {
    type Msg = Envelope<ShutDown>;
    type State = Root;
    type Arguments = (Arc<Shared>, Resumed);

    async fn pre_start(
        &self,
        myself: ActorRef<Envelope<ShutDown>>,
        (shared, mut resumed): Self::Arguments,
    ) -> Result<Root, ActorProcessingErr> {
        let mut watchdog = JoinSet::new();
        watchdog.spawn(watch_pools(shared.clone()));
        watchdog.spawn(stop_on_fault(shared.clone(), myself.clone()));
        let root = Root { shared: shared.clone(), _watchdog: watchdog };
        let (parent, activity) = (|| Some(myself.get_cell()), &shared.activity);
        let meter = |kind| shared.meters.actor(kind);
        let storage = StorageActor(shared.clone());
        let storage = Mailbox::spawn(storage, (), parent(), meter(ActorKind::Storage)).await?;
        let land = |id| {
            Land::resume(
                resumed.progress.remove(&shared.env.dimension(id).name).unwrap_or_default(),
            )
        };
        let lands: Vec<_> = shared.env.dimension_ids().map(land).collect();
        let finished = lands.iter().map(|land| land.finished.clone()).collect();
        let generation = GenerationActor(shared.clone());
        let generation =
            Mailbox::spawn(generation, lands, parent(), meter(ActorKind::Generation)).await?;
        let network = NetworkActor(shared.clone());
        let network =
            Mailbox::spawn(network, finished, parent(), meter(ActorKind::Network)).await?;
        let mut regionisers = Vec::new();
        for dimension in shared.env.dimension_ids() {
            let (arguments, meter) = ((shared.clone(), dimension), meter(ActorKind::Regioniser));
            let regioniser = Mailbox::spawn(RegioniserActor, arguments, parent(), meter).await?;
            regionisers.push(regioniser.counted(activity));
        }
        let arguments = (shared.clone(), resumed.players);
        let global =
            Mailbox::spawn(GlobalActor, arguments, parent(), meter(ActorKind::Global)).await?;
        shared.addresses.get_or_init(|| Addresses {
            global,
            storage: storage.counted(activity),
            background: generation.counted(&shared.horizon.activity),
            generation: generation.counted(activity),
            network: network.counted(&shared.horizon.activity),
            regionisers,
        });
        Ok(root)
    }

    async fn handle(
        &self,
        myself: ActorRef<Envelope<ShutDown>>,
        envelope: Self::Msg,
        root: &mut Root,
    ) -> Result<(), ActorProcessingErr> {
        let (ShutDown(reply), _) = envelope.open().await;
        myself.stop(None);
        let summary = shut_down(&root.shared).await;
        root.shared.close();
        reply.send(summary).ok();
        Ok(())
    }

    /// A host that stops this actor gets the same orderly end as one that calls `shutdown`, and
    /// a host's supervisor sees a fault as this actor's failure.
    async fn post_stop(
        &self,
        _: ActorRef<Envelope<ShutDown>>,
        root: &mut Root,
    ) -> Result<(), ActorProcessingErr> {
        if !root.shared.life.borrow().stopped {
            shut_down(&root.shared).await?;
        }
        Ok(root.shared.check_fault()?)
    }

    /// Only regions are restarted. The others hold what cannot be made again, such as unsaved
    /// chunks, so going on without it would hide a loss.
    async fn handle_supervisor_evt(
        &self,
        myself: ActorRef<Envelope<ShutDown>>,
        event: SupervisionEvent,
        root: &mut Root,
    ) -> Result<(), ActorProcessingErr> {
        if let SupervisionEvent::ActorFailed(_, error) = event {
            root.shared.fail(Error::Fault(format!("one of the engine's actors failed: {error}")));
            myself.stop(None);
        }
        Ok(())
    }
}

async fn shut_down(shared: &Shared) -> Result<Summary, Error> {
    async fn ask<T>(shared: &Shared, send: impl FnOnce(oneshot::Sender<T>)) -> Result<T, Error> {
        let (reply, answer) = oneshot::channel();
        send(reply);
        answer.await.map_err(|_| shared.check_fault().err().unwrap_or(Error::ShutDown))
    }
    shared.life.send_modify(|life| life.stopping = true);
    let statistics =
        ask(shared, |reply| shared.tell_global(global::Message::WindDown(reply))).await;
    let flushed = ask(shared, |reply| shared.storage().send(storage::Message::Flush(reply))).await;
    let store = shared.store.clone();
    let closed =
        tokio::task::spawn_blocking(move || store.close().map_err(|it| it.to_string())).await;
    if let Err(reason) = closed.map_err(|error| error.to_string()).flatten() {
        shared.fail(Error::Fault(format!("cannot close the world: {reason}")));
    }
    shared.check_fault().and(flushed?)?;
    let chunks =
        ask(shared, |reply| shared.storage().send(storage::Message::Digest(reply))).await?;
    let (players, digest) =
        ask(shared, |reply| shared.tell_global(global::Message::Records(reply))).await?;
    let statistics = Statistics { chunks_saved: shared.stats.read().chunks_saved, ..statistics? };
    let digest = shared.env.digest.then_some(chunks.wrapping_add(digest));
    Ok(Summary { game_time: shared.time().game_time, statistics, players, digest })
}

/// Otherwise nothing is saved, and no supervisor or task handle hears, until someone asks.
async fn stop_on_fault(shared: Arc<Shared>, root: ActorRef<Envelope<ShutDown>>) {
    shared.life.subscribe().wait_for(|life| life.fault.is_some()).await.ok();
    root.stop(None);
}

async fn watch_pools(shared: Arc<Shared>) {
    let limit = shared.env.hang_limit;
    loop {
        tokio::time::sleep(WATCHDOG_PERIOD.min(limit)).await;
        shared.tick_pool.sample();
        shared.generation_pool.sample();
        for region in shared.tick_pool.find_hung(limit) {
            tracing::warn!(%region, ?limit, "a region's tick has not ended; a new thread takes its place");
            shared.emit(Event::RegionHung { region });
        }
        for (dimension, chunk) in
            shared.generation_pool.find_hung(limit * GENERATION_PATIENCE).into_iter().flatten()
        {
            let dimension = &shared.env.dimension(dimension).name;
            shared.fail(Error::Fault(format!(
                "the generator of the {dimension} hangs at or near chunk {chunk}"
            )));
        }
        shared.generation_pool.abandon_hung();
        if shared.life.borrow().stopping {
            for region in shared.tick_pool.abandon_hung() {
                shared.fail(Error::Fault(format!(
                    "region {region} is hung, so its changes are not saved; all other regions are"
                )));
            }
        }
    }
}

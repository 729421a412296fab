//! The handle that starts, asks and stops an engine. It decides nothing, and does not know whether
//! real actors or the simulator answer it.

mod assets;
mod connection;
mod health;
mod player;
mod readings;
mod saved_terrain;
mod survey;
mod viewer;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use futures_channel::{mpsc, oneshot};
use futures_util::StreamExt;
use parking_lot::Mutex;
use ractor::ActorCell;

use self::connection::Connection;
pub use self::player::Player;
pub use self::readings::Readings;
pub use self::saved_terrain::SavedTerrain;
pub use self::viewer::{Frame, Frames, ViewRequest, Viewer};
use crate::model::settings::{Clock, GenerationSettings, LodSettings, within};
use crate::model::{
    BlockPos, Chunk, ChunkPos, Dimension, DimensionId, EntityId, Error, Event, HeightRange,
    Options, PlayerRecord, Registry, Spot, guarded,
};
use crate::ports::{Generator, Site};
use crate::runtime::Host;
use crate::shell::Shell;
use crate::sim::assembly::{Assembly, Observed};
use crate::sim::game::{
    BackgroundScheduler, EntityScheduler, Env, GlobalScheduler, PlaceScheduler, PlaceTask,
    PlaceWork, Presence, Sender, Task, TaskHandle, Work,
};
use crate::sim::protocol::{
    BackgroundMessage, GlobalMessage, GlobalRequest, Lifecycle, LiveSettings, LodMessage, Message,
    RegioniserMessage, StorageMessage,
};
use crate::sim::territory::Ticket;
use crate::sim::{Config, Events, Summary};
use crate::telemetry::Statistics;

/// A running set of actors. Dropping it shuts them down in the background.
///
/// `chunkloom::Engine` wraps it, and documents each method.
pub struct Kernel {
    connection: Arc<Connection>,
    observed: Observed,
    /// `None` in the simulator.
    root: Option<ActorCell>,
    settings: Mutex<LiveSettings>,
    /// One reload at a time, so that the assets that were read last are those that stay.
    reloading: Arc<Mutex<()>>,
    clients: AtomicU64,
}

#[expect(missing_docs, reason = "`chunkloom::Engine` documents each of these")]
impl Kernel {
    pub async fn start(config: Config, supervisor: Option<ActorCell>) -> Result<Self, Error> {
        let Assembly { env, lifecycle, actors, observed } = Assembly::new(config, Instant::now())?;
        let shell = Shell::start(actors, supervisor).await?;
        let root = Some(shell.root());
        Ok(Self::new((env, lifecycle), observed, Arc::new(shell), root))
    }

    pub(crate) fn new(
        (env, lifecycle): (Arc<Env>, Arc<Lifecycle>),
        observed: Observed,
        host: Arc<dyn Host>,
        root: Option<ActorCell>,
    ) -> Self {
        Self {
            settings: Mutex::new(LiveSettings::of(&env)),
            connection: Arc::new(Connection::new(env, lifecycle, host)),
            observed,
            root,
            reloading: Arc::default(),
            clients: AtomicU64::new(0),
        }
    }

    fn env(&self) -> &Env {
        &self.connection.env
    }

    fn locate(&self, dimension: &Dimension, in_bounds: bool) -> Result<DimensionId, Error> {
        self.env().dimensions.locate(dimension, in_bounds)
    }

    pub fn root(&self) -> Option<ActorCell> {
        self.root.clone()
    }

    pub fn registry(&self) -> &Arc<Registry> {
        &self.env().game.registry
    }

    pub fn game_time(&self) -> u64 {
        self.observed.clock.time().game_time
    }

    pub fn statistics(&self) -> Statistics {
        self.observed.telemetry.statistics()
    }

    pub fn options(&self) -> &Options {
        self.env()
    }

    pub fn dimensions(&self) -> Vec<Dimension> {
        self.env().dimensions.open()
    }

    pub fn height(&self, dimension: &Dimension) -> Result<HeightRange, Error> {
        Ok(self.env().dimensions.info(self.locate(dimension, true)?).height)
    }

    pub fn generator(&self, dimension: &Dimension) -> Option<Arc<dyn Generator>> {
        Some(self.observed.sources.generators.get(self.locate(dimension, true).ok()?).ok()?)
    }

    /// Why a client lacks distant terrain, if some cannot be built just now.
    pub fn horizon_failure(&self) -> Option<String> {
        self.observed.telemetry.figures().horizon_failure.clone()
    }

    pub fn site(&self, dimension: &Dimension, pos: ChunkPos) -> Result<Site, Error> {
        self.locate(dimension, pos.is_in_bounds())?;
        let generator =
            self.generator(dimension).ok_or_else(|| Error::UnknownDimension(dimension.clone()))?;
        guarded(|| generator.site(pos)).map_err(|panic| {
            Error::Generator(format!("the site of chunk {pos} of the {dimension} failed: {panic}"))
        })
    }

    pub fn subscribe(&self, filter: fn(&Event) -> bool) -> Events {
        self.observed.subscribers.subscribe(filter)
    }

    pub fn presence(&self, id: EntityId) -> Presence {
        self.env().inboxes.presence(id)
    }

    pub async fn join(
        &self,
        name: &str,
        dimension: &Dimension,
        spot: Spot,
        view_distance: Option<u32>,
    ) -> Result<Player, Error> {
        let place = (self.locate(dimension, spot.is_in_bounds())?, spot);
        let view_distance = view_distance.map(player::check_view_distance).transpose()?;
        let join = |reply| global(GlobalRequest::Join(name.into(), place, view_distance, reply));
        let inbox = self.connection.ask(join).await??;
        Ok(Player { connection: self.connection.clone(), id: EntityId::of_player(name), inbox })
    }

    pub async fn last_seen(&self, name: &str) -> Result<Option<PlayerRecord>, Error> {
        self.connection.ask(|reply| global(GlobalRequest::LastSeen(name.into(), reply))).await?
    }

    pub async fn save(&self) -> Result<(), Error> {
        let (connection, env) = (&self.connection, self.env());
        connection.lifecycle.check_running()?;
        let (receipt, mut handed_over) = mpsc::unbounded();
        for dimension in env.dimensions.ids().filter(|_| env.durable) {
            connection
                .send(Message::Regioniser(dimension, RegioniserMessage::Save(receipt.clone())));
        }
        connection.send(GlobalMessage::Save(receipt));
        let all_answered =
            connection.until(connection.now() + env.hang_limit, handed_over.next()).await;
        let flushed = connection.request(|reply| StorageMessage::Flush(reply).into()).await;
        flushed.map_err(|_| connection.lifecycle.why_stopped())??;
        all_answered.map(drop).ok_or(Error::RegionHung)
    }

    pub async fn step(&self) -> Result<(), Error> {
        if self.env().clock != Clock::Lockstep {
            return Err(Error::NotLockstep);
        }
        self.connection.ask(|reply| global(GlobalRequest::Step(reply))).await?
    }

    pub async fn reached(&self, game_time: u64) -> Result<(), Error> {
        self.connection.while_running(self.observed.clock.reached(game_time)).await
    }

    pub async fn chunk(&self, dimension: &Dimension, pos: ChunkPos) -> Result<Chunk, Error> {
        let dimension = self.locate(dimension, pos.is_in_bounds())?;
        let read = |reply| Message::Regioniser(dimension, RegioniserMessage::Read(pos, reply));
        self.connection.ask(read).await?
    }

    pub fn hold(
        &self,
        dimension: &Dimension,
        center: ChunkPos,
        radius: u32,
    ) -> Result<Hold, Error> {
        within("radius", radius, 0, 32)?;
        let dimension = self.locate(dimension, center.is_in_bounds())?;
        // A hold is a task that is never due, with a larger ticket.
        let handle = self.sender().send(|promise, sequence| {
            let task = Task::new(promise, sequence, u64::MAX, |_| None);
            let ticket = Ticket::area(center, radius as u8);
            Work::Place(dimension, PlaceWork::Task(PlaceTask { ticket, task }))
        });
        handle.map(Hold)
    }

    pub fn configure_generation(
        &self,
        change: impl FnOnce(&mut GenerationSettings),
    ) -> Result<(), Error> {
        self.configure(|settings| change(&mut settings.generation))
    }

    pub fn configure_lod(&self, change: impl FnOnce(&mut LodSettings)) -> Result<(), Error> {
        self.configure(|settings| change(&mut settings.lod))
    }

    pub fn max_lod_clients(&self) -> u32 {
        self.settings.lock().lod.max_clients
    }

    pub fn set_generation_paused(&self, paused: bool) {
        // The settings were valid, and still are.
        self.configure(|settings| settings.paused = paused).ok();
    }

    /// The lock is held until the message is sent, so that changes arrive in their order.
    fn configure(&self, change: impl FnOnce(&mut LiveSettings)) -> Result<(), Error> {
        let mut settings = self.settings.lock();
        let mut changed = settings.clone();
        change(&mut changed);
        changed.generation.validate().and(changed.lod.validate())?;
        self.env().promotes.fetch_or(!changed.generation.save_normal_chunks, Ordering::Relaxed);
        self.connection.send(LodMessage::Configure(Box::new(changed.clone())));
        *settings = changed;
        Ok(())
    }

    pub async fn horizon_settled(&self) -> Result<(), Error> {
        self.connection.send(BackgroundMessage::Hurry);
        let (reply, settled) = oneshot::channel();
        self.connection.host.activities().horizon.when_idle(|| _ = reply.send(()));
        self.connection.while_running(settled).await
    }

    fn sender(&self) -> Sender<'_> {
        Sender::Outside(&*self.connection)
    }

    pub fn at(&self, dimension: &Dimension, pos: BlockPos) -> PlaceScheduler<'_> {
        PlaceScheduler { sender: self.sender(), dimension: dimension.clone(), pos }
    }

    pub fn on_entity(&self, id: EntityId) -> EntityScheduler<'_> {
        EntityScheduler { sender: self.sender(), id }
    }

    pub fn global(&self) -> GlobalScheduler<'_> {
        GlobalScheduler { sender: self.sender() }
    }

    pub fn background(&self) -> BackgroundScheduler<'_> {
        BackgroundScheduler { sender: self.sender() }
    }

    pub async fn shutdown(&self) -> Result<Summary, Error> {
        self.connection.host.clone().shut_down().await
    }

    /// What a shutdown could still find out, if it has failed because a region was hung.
    pub fn summary_after_hang(&self) -> Option<Summary> {
        let summary = self.observed.summary.get()?;
        let has_left_a_region = !self.observed.monitors.all().is_empty();
        (has_left_a_region && summary.statistics.hangs > 0)
            .then(|| Summary { digest: None, ..summary.clone() })
    }
}

fn global(request: GlobalRequest) -> Message {
    GlobalMessage::Request(request).into()
}

impl Drop for Kernel {
    fn drop(&mut self) {
        self.connection.host.stop();
    }
}

/// Keeps an area loaded and simulated with no player in it, until it is dropped.
#[derive(Debug)]
#[must_use = "the area is let go when this is dropped"]
pub struct Hold(TaskHandle<()>);

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

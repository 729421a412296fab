//! The handle through which everything outside talks to the actors.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use ractor::ActorCell;
use tokio::sync::oneshot;

use crate::address::{Inbox, Presence};
use crate::env::{Config, Options};
use crate::events::{Event, Events};
use crate::global::PlayerRecord;
use crate::horizon::LiveSettings;
use crate::meters::{ActorKind, Readings};
use crate::network::{Frames, ViewRequest, Viewer};
use crate::ports::{Generator, Piece, Site};
use crate::post::{Input, Mail, PlaceTask, Post};
use crate::region::{Feed, RegionInfo, Ticket};
use crate::root::{RootActor, ShutDown, Summary};
use crate::runtime::{Mailbox, guarded};
use crate::settings::{Clock, GenerationSettings, LodSettings, within};
use crate::shared::Shared;
use crate::stats::Statistics;
use crate::survey::{self, Survey};
use crate::task::{
    BackgroundScheduler, EntityScheduler, GlobalScheduler, PlaceScheduler, Sender, Task, TaskHandle,
};
use crate::world::view::TileKey;
use crate::world::{BlockPos, Chunk, ChunkPos, Dimension, EntityId, Registry, Spot};
use crate::{Error, assets, generation, global, network, regioniser, storage};

/// A running set of actors. Dropping it shuts them down in the background.
///
/// `chunkloom::Engine` wraps it, and documents each method.
pub struct Kernel {
    shared: Arc<Shared>,
    root: Mailbox<ShutDown>,
    /// The horizon's activity wakes one waiter, so they take turns.
    settling: tokio::sync::Mutex<()>,
}

#[expect(missing_docs, reason = "`chunkloom::Engine` documents each of these")]
impl Kernel {
    pub async fn start(config: Config, supervisor: Option<ActorCell>) -> Result<Self, Error> {
        let (shared, resumed) = Shared::new(config)?;
        let (arguments, meter) = ((shared.clone(), resumed), shared.meters.actor(ActorKind::Root));
        let started = Mailbox::spawn(RootActor, arguments, supervisor, meter).await;
        let root = started.map_err(|error| Error::Setup(format!("cannot start: {error}")))?;
        Ok(Self { shared, root, settling: tokio::sync::Mutex::default() })
    }

    pub fn root(&self) -> ActorCell {
        self.root.actor.get_cell()
    }

    pub fn registry(&self) -> &Arc<Registry> {
        &self.shared.env.game.registry
    }

    pub fn game_time(&self) -> u64 {
        self.shared.time().game_time
    }

    pub fn statistics(&self) -> Statistics {
        self.shared.stats.read()
    }

    pub fn options(&self) -> &Options {
        &self.shared.env
    }

    pub fn dimensions(&self) -> Vec<Dimension> {
        let env = &self.shared.env;
        env.dimension_ids().map(|id| env.dimension(id).name.clone()).collect()
    }

    pub fn generator(&self, dimension: &Dimension) -> Option<&dyn Generator> {
        let env = &self.shared.env;
        Some(&*env.dimension(env.locate(dimension, true).ok()?).generator)
    }

    /// Why a client lacks distant terrain, if some cannot be built just now.
    pub fn horizon_failure(&self) -> Option<String> {
        self.shared.horizon.failure.lock().clone()
    }

    pub fn site(&self, dimension: &Dimension, pos: ChunkPos) -> Result<Site, Error> {
        let env = &self.shared.env;
        let generator = &env.dimension(env.locate(dimension, pos.is_in_bounds())?).generator;
        guarded(|| generator.site(pos)).map_err(|panic| {
            Error::Generator(format!("the site of chunk {pos} of the {dimension} failed: {panic}"))
        })
    }

    pub async fn reload_assets(&self) -> Result<(), Error> {
        self.off_the_runtime(assets::reload).await
    }

    pub async fn clear_caches(&self) -> Result<(), Error> {
        self.off_the_runtime(assets::clear_caches).await
    }

    async fn off_the_runtime(&self, work: fn(&Shared) -> Result<(), Error>) -> Result<(), Error> {
        self.shared.check_running()?;
        let shared = self.shared.clone();
        tokio::task::spawn_blocking(move || work(&shared)).await.map_err(|_| self.why_stopped())?
    }

    pub fn readings(&self) -> Readings {
        Readings::of(&self.shared)
    }

    pub fn survey(
        &self,
        patience: Duration,
    ) -> impl Future<Output = Result<Survey, Error>> + Send + use<> {
        survey::survey(self.shared.clone(), patience)
    }

    pub async fn tile(
        &self,
        dimension: &Dimension,
        key: TileKey,
        exact: bool,
    ) -> Result<Piece, Error> {
        survey::tile(self.shared.clone(), self.shared.env.locate(dimension, true)?, key, exact)
            .await
    }

    pub fn subscribe(&self, filter: fn(&Event) -> bool) -> Events {
        self.shared.subscribers.subscribe(filter)
    }

    pub fn presence(&self, id: EntityId) -> Presence {
        self.shared.env.addresses.presence(id)
    }

    /// Sends a question, and waits for its answer or for the engine to fail.
    async fn ask<T>(&self, send: impl FnOnce(oneshot::Sender<T>)) -> Result<T, Error> {
        self.shared.check_running()?;
        let (reply, answer) = oneshot::channel();
        send(reply);
        answer.await.map_err(|_| self.why_stopped())
    }

    fn why_stopped(&self) -> Error {
        self.shared.check_fault().err().unwrap_or(Error::ShutDown)
    }

    pub async fn join(
        &self,
        name: &str,
        dimension: &Dimension,
        spot: Spot,
    ) -> Result<Player, Error> {
        let dimension = self.shared.env.locate(dimension, spot.is_in_bounds())?;
        let join = |reply| global::Message::Join(name.into(), dimension, spot, reply);
        let inbox = self.ask(|reply| self.shared.tell_global(join(reply))).await??;
        Ok(Player { shared: self.shared.clone(), id: EntityId::of_player(name), inbox })
    }

    pub async fn last_seen(&self, name: &str) -> Result<Option<PlayerRecord>, Error> {
        self.ask(|reply| self.shared.tell_global(global::Message::LastSeen(name.into(), reply)))
            .await
    }

    pub async fn save(&self) -> Result<(), Error> {
        self.shared.check_running()?;
        let mut handed_over = self.shared.save_regions();
        let all_answered =
            tokio::time::timeout(self.shared.env.hang_limit, handed_over.recv()).await;
        let (reply, answer) = oneshot::channel();
        self.shared.storage().send(storage::Message::Flush(reply));
        answer.await.map_err(|_| self.why_stopped())??;
        all_answered.map(drop).map_err(|_| Error::RegionHung)
    }

    pub async fn step(&self) -> Result<(), Error> {
        if self.shared.env.clock != Clock::Lockstep {
            return Err(Error::NotLockstep);
        }
        self.ask(|reply| self.shared.tell_global(global::Message::Step(reply))).await?
    }

    pub async fn reached(&self, game_time: u64) -> Result<(), Error> {
        let (mut time, mut life) = (self.shared.time.subscribe(), self.shared.life.subscribe());
        tokio::select! {
            biased;
            _ = life.wait_for(|life| life.stopping || life.fault.is_some()) => {}
            _ = time.wait_for(|time| time.game_time >= game_time) => return Ok(()),
        }
        Err(self.why_stopped())
    }

    pub async fn chunk(&self, dimension: &Dimension, pos: ChunkPos) -> Result<Chunk, Error> {
        let dimension = self.shared.env.locate(dimension, pos.is_in_bounds())?;
        let regioniser = self.shared.regioniser(dimension);
        self.ask(|reply| regioniser.send(regioniser::Message::Read(pos, reply))).await?
    }

    /// The question is sent at once, so the answer is of this moment whenever it is awaited.
    pub fn regions(&self) -> impl Future<Output = Result<Vec<RegionInfo>, Error>> + Send + use<> {
        let deadline = tokio::time::Instant::now() + self.shared.env.hang_limit;
        let ask = |dimension| {
            let (reply, answer) = oneshot::channel();
            self.shared.regioniser(dimension).send(regioniser::Message::Describe(reply));
            answer
        };
        let answers: Vec<_> = self.shared.env.dimension_ids().map(ask).collect();
        async move {
            let mut regions = Vec::new();
            for answer in answers {
                for (outline, full) in answer.await.map_err(|_| Error::ShutDown)? {
                    let full = tokio::time::timeout_at(deadline, full).await;
                    regions.push(full.ok().and_then(Result::ok).unwrap_or(outline));
                }
            }
            regions.sort_by_key(|region| region.id);
            Ok(regions)
        }
    }

    pub fn hold(
        &self,
        dimension: &Dimension,
        center: ChunkPos,
        radius: u32,
    ) -> Result<Hold, Error> {
        within("radius", radius, 0, 32)?;
        let dimension = self.shared.env.locate(dimension, center.is_in_bounds())?;
        // A hold is a task that is never due, with a larger ticket.
        let handle = self.sender().send(|promise, stamp| {
            let task = Task::new(promise, stamp, u64::MAX, |_| None);
            Post::Place(
                dimension,
                Mail::Task(PlaceTask { ticket: Ticket::area(center, radius as u8), task }),
            )
        });
        handle.map(Hold)
    }

    pub async fn connect(&self, request: ViewRequest) -> Result<(Viewer, Frames), Error> {
        Viewer::connect(&self.shared, request).await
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

    pub fn set_generation_paused(&self, paused: bool) {
        // The settings were valid, and still are.
        self.configure(|settings| settings.paused = paused).ok();
    }

    /// The lock is held until the message is sent, so that changes arrive in their order.
    fn configure(&self, change: impl FnOnce(&mut LiveSettings)) -> Result<(), Error> {
        let mut settings = self.shared.horizon.settings.lock();
        let mut changed = settings.clone();
        change(&mut changed);
        changed.generation.validate().and(changed.lod.validate())?;
        self.shared
            .env
            .promotes
            .fetch_or(!changed.generation.save_normal_chunks, Ordering::Relaxed);
        self.shared.network().send(network::Message::Configure(changed.clone()));
        *settings = changed;
        Ok(())
    }

    pub async fn horizon_settled(&self) -> Result<(), Error> {
        let (_turn, mut life) = (self.settling.lock().await, self.shared.life.subscribe());
        self.shared.background().send(generation::Message::Background(generation::News::Hurry));
        tokio::select! {
            biased;
            _ = life.wait_for(|life| life.stopping || life.fault.is_some()) => {}
            () = self.shared.horizon.activity.settled() => return Ok(()),
        }
        Err(self.why_stopped())
    }

    fn sender(&self) -> Sender<'_> {
        Sender::Outside(&self.shared)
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
        let (reply, answer) = oneshot::channel();
        self.root.send(ShutDown(reply));
        let summary = answer.await.unwrap_or_else(|_| Err(self.why_stopped()));
        self.root.actor.wait(None).await.ok();
        summary
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        self.root.actor.stop(None);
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

/// A player who has joined. Clones stand for the same visit, which lasts until [`Self::leave`].
///
/// What is sent to a player reaches its region in order. Moves, teleports and the leave apply at
/// the start of a tick, and that tick's tasks run after them.
#[derive(Clone)]
pub struct Player {
    shared: Arc<Shared>,
    id: EntityId,
    inbox: Arc<Inbox>,
}

impl Player {
    /// The player's UUID, which follows from the name.
    pub fn id(&self) -> EntityId {
        self.id
    }

    fn send(&self, input: Input) -> Result<(), Error> {
        self.shared.check_running()?;
        if self.inbox.push(input) { Ok(()) } else { Err(Error::PlayerLeft) }
    }

    /// Moves the player within its dimension, however far.
    ///
    /// # Errors
    /// If the place is not in the world, the player has left, or the engine has shut down.
    pub fn move_to(&self, spot: impl Into<Spot>) -> Result<(), Error> {
        let spot = spot.into();
        if spot.is_in_bounds() { self.send(Input::Move(spot)) } else { Err(Error::OutOfBounds) }
    }

    /// Moves the player to any dimension. The handle finishes when it is in a loaded chunk there.
    ///
    /// # Errors
    /// As for [`Self::move_to`], and if the task queue is full.
    pub fn teleport(
        &self,
        dimension: &Dimension,
        spot: impl Into<Spot>,
    ) -> Result<TaskHandle<()>, Error> {
        let spot = spot.into();
        let dimension = self.shared.env.locate(dimension, spot.is_in_bounds())?;
        let (promise, handle) = self.shared.env.tasks.promise()?;
        self.send(Input::Teleport(dimension, spot, promise)).map(|()| handle)
    }

    /// Schedules work on the player, such as what its client has asked for.
    pub fn tasks(&self) -> EntityScheduler<'_> {
        EntityScheduler { sender: Sender::Visit(&self.shared, &self.inbox), id: self.id }
    }

    /// Opens the stream of what the player sees, from the next tick on. It ends any earlier one.
    pub fn feed(&self) -> Feed {
        let (feed, queue) = Feed::open();
        self.shared.meters.watch_feed(&queue);
        self.inbox.open_feed(queue);
        feed
    }

    /// Takes the player out of the world at the start of its next tick. Its data is kept for its
    /// next join, and its waiting tasks end with [`TargetGone`](crate::task::TaskError::TargetGone).
    pub fn leave(&self) {
        self.inbox.push(Input::Leave);
    }
}

impl std::fmt::Debug for Player {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Player").field(&self.id).finish()
    }
}

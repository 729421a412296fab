//! The builder and the handle that wire the kernel to generators, rules and a store.

mod backups;
mod batch;
mod builder;
mod distant;
mod height;
mod metrics;
mod parts;
mod pregen;
pub(crate) mod process;
mod region_load;
pub mod supervision;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use chunkloom_actors::model::settings::MAX_FILL_BLOCKS;
use chunkloom_actors::model::{Contained, guarded};
use chunkloom_actors::{Frames, Kernel, ViewRequest, Viewer};

pub(crate) use self::batch::make_batch;
pub use self::builder::{Builder, config, simulate, tune};
pub use self::distant::{DistantChunk, DistantChunks};
pub(crate) use self::height::WantedHeight;
pub use self::metrics::Metrics;
pub(crate) use self::parts::{Parts, Stores};
pub(crate) use self::pregen::{Pregen, Pregenerated};
pub use self::region_load::RegionLoad;
use crate::{
    BackgroundScheduler, BlockPos, BlockState, Chunk, ChunkPos, Dimension, EntityId,
    EntityScheduler, Error, Event, Events, GenerationSettings, GlobalScheduler, HeightRange, Hold,
    LodSettings, PlaceScheduler, Player, PlayerRecord, Presence, RegionInfo, Registry, Site, Spot,
    Statistics, Summary, TaskHandle,
};

/// A running world. Clones are handles to the same one, and two engines share nothing.
///
/// Requests that change the world return at once, and take effect in the next tick. End it with
/// [`Self::shutdown`]; dropping the last handle does the same in the background, unobserved.
#[derive(Clone)]
pub struct Engine(Arc<Kernel>, Arc<Extensions>);

/// What is shown beside the kernel's own figures.
#[derive(Default)]
struct Extensions {
    metrics: Vec<OwnMetrics>,
    connections: OnceLock<Box<dyn Fn() -> Vec<Connection> + Send + Sync>>,
}

/// How a real client's connection is doing.
pub(crate) struct Connection {
    pub(crate) player: Arc<str>,
    pub(crate) ping: Option<Duration>,
    pub(crate) bytes: u64,
}

/// Adds a game's own metrics to the engine's.
type OwnMetrics = Contained<Box<dyn Fn(&mut Metrics) + Send + Sync>>;

impl Engine {
    /// A builder for a world of `terrain` on the lockstep clock, with no rules.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// The dimensions that there are now: the builder's, and then those that were
    /// [added](crate::GlobalContext::add_dimension).
    pub fn dimensions(&self) -> Vec<Dimension> {
        self.0.dimensions()
    }

    /// The heights at which `dimension` has blocks in this engine.
    ///
    /// # Errors
    /// If the engine has no such dimension.
    pub fn height(&self, dimension: &Dimension) -> Result<HeightRange, Error> {
        self.0.height(dimension)
    }

    /// The engine's blocks and biomes.
    pub fn registry(&self) -> &Registry {
        self.0.registry()
    }

    /// The ticks since the world began. On the lockstep clock it is the next tick's number.
    pub fn game_time(&self) -> u64 {
        self.0.game_time()
    }

    /// Runs `ticks` ticks of the lockstep clock.
    ///
    /// # Errors
    /// On the real-time clock, after a shutdown, and if the engine cannot go on.
    pub async fn step(&self, ticks: u64) -> Result<(), Error> {
        for _ in 0..ticks {
            self.0.step().await?;
        }
        Ok(())
    }

    /// Waits until game time is at least `game_time`.
    ///
    /// # Errors
    /// If the engine shuts down first, or cannot go on.
    pub async fn reached(&self, game_time: u64) -> Result<(), Error> {
        self.0.reached(game_time).await
    }

    /// Adds a player, who lands in the next tick. One who has been here before gets their data back.
    ///
    /// # Errors
    /// If the name is online, the place is not in the world, or the engine is full or shut down.
    pub async fn join(
        &self,
        name: &str,
        dimension: &Dimension,
        spot: impl Into<Spot>,
    ) -> Result<Player, Error> {
        self.0.join(name, dimension, spot.into(), None).await
    }

    /// As [`Self::join`], for a player with [a view distance of their own](Player::set_view_distance).
    ///
    /// # Errors
    /// As for [`Self::join`], and if the distance is over 32.
    pub async fn join_with_view_distance(
        &self,
        name: &str,
        dimension: &Dimension,
        spot: impl Into<Spot>,
        view_distance: u32,
    ) -> Result<Player, Error> {
        self.0.join(name, dimension, spot.into(), Some(view_distance)).await
    }

    /// Where a player was when they last left, or were last saved by an earlier engine. Join them
    /// there to let them go on.
    ///
    /// # Errors
    /// If the engine has shut down.
    pub async fn last_seen(&self, name: &str) -> Result<Option<PlayerRecord>, Error> {
        self.0.last_seen(name).await
    }

    /// Keeps the chunks within `radius` of `center` loaded and simulated, from the next tick on.
    ///
    /// # Errors
    /// If the radius is over 32, the place is not in the world, or the engine has shut down.
    pub fn hold(
        &self,
        dimension: &Dimension,
        center: ChunkPos,
        radius: u32,
    ) -> Result<Hold, Error> {
        self.0.hold(dimension, center, radius)
    }

    /// A copy of a chunk as it is between two ticks. It needs no tick, and loads nothing: a chunk
    /// that no region has is read from the store or generated.
    ///
    /// # Errors
    /// If the place is not in the world, the chunk cannot be made, or the engine has shut down.
    pub async fn chunk(&self, dimension: &Dimension, pos: ChunkPos) -> Result<Chunk, Error> {
        self.0.chunk(dimension, pos).await
    }

    /// One block of [`Self::chunk`].
    ///
    /// # Errors
    /// As for [`Self::chunk`].
    pub async fn block(&self, dimension: &Dimension, pos: BlockPos) -> Result<BlockState, Error> {
        self.chunk(dimension, pos.chunk()).await?.block(pos).ok_or(Error::OutOfBounds)
    }

    /// What the generator has planned for a chunk: a city, a street, a building. It generates
    /// nothing, but may work out plans on this thread, and waits while assets are switched.
    ///
    /// # Errors
    /// If the place is not in the world, or the generator panics.
    pub fn site(&self, dimension: &Dimension, pos: ChunkPos) -> Result<Site, Error> {
        self.0.site(dimension, pos)
    }

    /// Sets a block in the next tick, loading its chunk if need be.
    ///
    /// # Errors
    /// If the place is not in the world, the queue is full, or the engine has shut down.
    pub fn set_block(
        &self,
        dimension: &Dimension,
        pos: BlockPos,
        state: BlockState,
    ) -> Result<TaskHandle<()>, Error> {
        check_in_world(self.height(dimension)?, pos)?;
        self.at(dimension, pos).run(move |context| _ = context.set_block(pos, state))
    }

    /// Sets every block of the box with these two corners in the next tick. It returns a handle
    /// for each chunk.
    ///
    /// # Errors
    /// As for [`Self::set_block`], and if the box has more than 16,777,216 blocks.
    pub fn fill(
        &self,
        dimension: &Dimension,
        from: BlockPos,
        to: BlockPos,
        state: BlockState,
    ) -> Result<Vec<TaskHandle<()>>, Error> {
        let (low, high) = from.corners(to);
        let height = self.height(dimension)?;
        check_in_world(height, low).and(check_in_world(height, high))?;
        let sides = [high.x - low.x, high.y - low.y, high.z - low.z];
        if sides.iter().map(|side| *side as u64 + 1).product::<u64>() > MAX_FILL_BLOCKS {
            return Err(Error::FillTooLarge);
        }
        let mut handles = Vec::new();
        for chunk in low.chunk().up_to(high.chunk()) {
            let (first, last) = (chunk.block(0, low.y, 0), chunk.block(15, high.y, 15));
            let from = BlockPos::new(first.x.max(low.x), low.y, first.z.max(low.z));
            let to = BlockPos::new(last.x.min(high.x), high.y, last.z.min(high.z));
            let sent =
                self.at(dimension, from).run(move |context| _ = context.fill(from, to, state));
            handles.push(sent.inspect_err(|_| handles.iter().for_each(TaskHandle::cancel))?);
        }
        Ok(handles)
    }

    /// Schedules work at a place.
    pub fn at(&self, dimension: &Dimension, pos: BlockPos) -> PlaceScheduler<'_> {
        self.0.at(dimension, pos)
    }

    /// Schedules work on an entity, or teleports it.
    pub fn on_entity(&self, id: EntityId) -> EntityScheduler<'_> {
        self.0.on_entity(id)
    }

    /// Schedules work in the global tick.
    pub fn global(&self) -> GlobalScheduler<'_> {
        self.0.global()
    }

    /// Schedules a future, beside the ticks.
    pub fn background(&self) -> BackgroundScheduler<'_> {
        self.0.background()
    }

    /// Whether an entity is in a region, in transit, or gone.
    pub fn presence(&self, id: EntityId) -> Presence {
        self.0.presence(id)
    }

    /// Every event from now on.
    pub fn subscribe(&self) -> Events {
        self.subscribe_to(|_| true)
    }

    /// The events that `filter` accepts. It runs inside the engine, so it must be quick. If it
    /// panics, that is logged, and the event is accepted.
    pub fn subscribe_to(&self, filter: fn(&Event) -> bool) -> Events {
        self.0.subscribe(filter)
    }

    /// Every region as it is when this is called, in order of id. It waits for running ticks to
    /// end, for 5 s at most.
    ///
    /// # Errors
    /// If the engine has shut down.
    pub fn regions(&self) -> impl Future<Output = Result<Vec<RegionInfo>, Error>> + Send + use<> {
        self.0.regions()
    }

    /// The region that the player called `name` is in, or `None` if they are in none. It waits a
    /// quarter of a second at most for running ticks.
    ///
    /// # Errors
    /// If the engine has shut down.
    pub async fn region_of(&self, name: &str) -> Result<Option<RegionLoad>, Error> {
        RegionLoad::of_player(&self.0, name).await
    }

    /// Changes background generation while it runs.
    ///
    /// # Errors
    /// If a setting is past its limit. Then nothing changes.
    pub fn configure_generation(
        &self,
        change: impl FnOnce(&mut GenerationSettings),
    ) -> Result<(), Error> {
        self.0.configure_generation(change)
    }

    /// Changes how distant terrain is sent, also for the clients that are connected.
    ///
    /// # Errors
    /// If a setting is past its limit. Then nothing changes.
    pub fn configure_lod(&self, change: impl FnOnce(&mut LodSettings)) -> Result<(), Error> {
        self.0.configure_lod(change)
    }

    /// Has every generator read its assets anew. The switch waits for the chunks in progress and
    /// holds new ones back, so no chunk sees two versions. Chunks that exist stay as they are.
    ///
    /// # Errors
    /// [`Error::Generator`] if any assets are not valid. Then no generator changes, and the engine
    /// goes on. Also if the world folder cannot record the change, or the engine has shut down.
    pub async fn reload_assets(&self) -> Result<(), Error> {
        self.0.reload_assets().await
    }

    /// Has every generator forget its plans, once its chunks in progress are done. No block changes.
    ///
    /// # Errors
    /// If a generator panics, or the engine has shut down.
    pub async fn clear_caches(&self) -> Result<(), Error> {
        self.0.clear_caches().await
    }

    /// Starts no more background batches. Players' chunks still load, and edits still reach clients.
    pub fn pause_generation(&self) {
        self.0.set_generation_paused(true);
    }

    /// Undoes [`Self::pause_generation`].
    pub fn resume_generation(&self) {
        self.0.set_generation_paused(false);
    }

    /// Waits until no background generation can go on, and the clients in this process have read
    /// all that there is for them. They must be read meanwhile.
    ///
    /// # Errors
    /// If the engine shuts down first, or cannot go on.
    pub async fn horizon_settled(&self) -> Result<(), Error> {
        self.0.horizon_settled().await
    }

    pub(crate) fn kernel(&self) -> &Kernel {
        &self.0
    }

    pub(crate) async fn connect(&self, request: ViewRequest) -> Result<(Viewer, Frames), Error> {
        self.0.connect(request).await
    }

    /// The counts and timings so far.
    pub fn statistics(&self) -> Statistics {
        self.0.statistics()
    }

    /// Reads the metrics. It asks no actor, so it answers at once, also while a region is hung.
    pub fn metrics(&self) -> Metrics {
        self.with_own_metrics(Metrics::of(&self.0.readings()))
    }

    /// Only those of [`Builder::metrics`].
    pub(crate) fn own_metrics(&self) -> Metrics {
        self.with_own_metrics(Metrics::empty())
    }

    /// Has the dashboard show what `list` gives. Only the first call counts.
    pub(crate) fn show_connections(
        &self,
        list: impl Fn() -> Vec<Connection> + Send + Sync + 'static,
    ) {
        self.1.connections.get_or_init(|| Box::new(list));
    }

    pub(crate) fn connections(&self) -> Vec<Connection> {
        self.1.connections.get().map(|list| list()).unwrap_or_default()
    }

    fn with_own_metrics(&self, mut metrics: Metrics) -> Metrics {
        for add in &self.1.metrics {
            if let Err(panic) = guarded(|| add(&mut metrics)) {
                tracing::error!(panic, "the game panicked as it added its metrics");
            }
        }
        metrics
    }

    /// Saves the world as it is between two ticks, and returns once that is safe from a crash.
    /// Those who are in transit are saved too. The ticks go on meanwhile. With no world folder there is nothing to do.
    ///
    /// # Errors
    /// If the disk fails, a region is hung, or the engine has shut down.
    pub async fn save(&self) -> Result<(), Error> {
        self.0.save().await
    }

    /// Stops the ticks, lands teleports, runs the tasks that are due, saves, and ends the actors.
    /// Tasks that are not yet due end with [`TaskError::ShutDown`](crate::TaskError::ShutDown).
    ///
    /// # Errors
    /// If it was shut down before, or if something could not be generated or saved. A region
    /// whose tick has run for 5 s is not waited for: the others are saved, and the error names it.
    pub async fn shutdown(&self) -> Result<Summary, Error> {
        self.0.shutdown().await
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Engine").field("game_time", &self.game_time()).finish_non_exhaustive()
    }
}

fn check_in_world(height: HeightRange, pos: BlockPos) -> Result<(), Error> {
    let inside = pos.is_in_bounds() && height.contains(pos.y);
    if inside { Ok(()) } else { Err(Error::OutOfBounds) }
}

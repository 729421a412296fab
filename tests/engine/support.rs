//! A small flat world, and ways to wait for it that work on both clocks.

use std::ops::Deref;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use chunkloom::{
    BlockPos, BlockState, Builder, ChunkPos, ChunkSystem, Clock, Context, Data, DataMap, Dimension,
    Engine, Entity, EntityId, EntityKind, EntitySystem, EntityView, Error, Event, Events, Flat,
    Hold, Player, Position, RegionId, TaskError, TaskHandle,
};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

pub(crate) const OVERWORLD: &Dimension = &Dimension::OVERWORLD;
pub(crate) const NETHER: &Dimension = &Dimension::NETHER;
pub(crate) const CLOCKS: [Clock; 2] = [Clock::Lockstep, Clock::Realtime];

/// On the ground, in the middle of a chunk in the middle of a section.
pub(crate) const HOME: BlockPos = ChunkPos::new(8, 8).block(8, 64, 8);
/// Six sections east, and so in a region of its own.
pub(crate) const AWAY: BlockPos = HOME.offset(6 * 256, 0, 0);
/// While this is held, [`HOME`] and [`AWAY`] are in one region.
pub(crate) const BRIDGE: BlockPos = HOME.offset(3 * 256, 0, 0);

/// An entity that no rule moves.
pub(crate) const CRATE: EntityKind = EntityKind::new("test:crate");

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Count(pub(crate) u32);

impl Data for Count {
    const KEY: &'static str = "test:count";
}

/// Players see 3x3 chunks. Chunks unload, and regions split, as soon as they can.
pub(crate) fn flat() -> Builder {
    Engine::builder()
        .threads(2)
        .generator(Dimension::OVERWORLD, Flat)
        .generator(Dimension::NETHER, Flat)
        .entity_kind(CRATE)
        .world(|world| (world.view_distance, world.unload_delay_ticks) = (1, 0))
        .regions(|regions| regions.max_dead_fraction = 0.0)
}

pub(crate) fn block(text: &str) -> BlockState {
    BlockState::vanilla(text).unwrap()
}

pub(crate) async fn guarded<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(60), future).await.expect("this hangs")
}

pub(crate) fn drain(events: &mut Events) -> Vec<Event> {
    std::iter::from_fn(|| events.try_next()).map(|(_, event)| event).collect()
}

pub(crate) struct World(pub(crate) Engine);

impl Deref for World {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        &self.0
    }
}

impl World {
    pub(crate) async fn start(builder: Builder) -> Self {
        Self(builder.start().await.unwrap())
    }

    pub(crate) async fn ticks(&self, ticks: u64) {
        match guarded(self.step(ticks)).await {
            Err(Error::NotLockstep) => guarded(self.reached(self.game_time() + ticks)).await,
            stepped => stepped,
        }
        .unwrap();
    }

    pub(crate) async fn until(&self, mut is_done: impl FnMut() -> bool) {
        guarded(async {
            while !is_done() {
                self.ticks(1).await;
            }
        })
        .await;
    }

    pub(crate) async fn outcome<T>(&self, handle: TaskHandle<T>) -> Result<T, TaskError> {
        self.until(|| handle.is_finished()).await;
        handle.await
    }

    pub(crate) async fn run_at<T: Send + 'static>(
        &self,
        pos: BlockPos,
        task: impl FnOnce(&mut Context<'_>) -> T + Send + 'static,
    ) -> T {
        self.outcome(self.at(OVERWORLD, pos).run(task).unwrap()).await.unwrap()
    }

    pub(crate) async fn run_on<T: Send + 'static>(
        &self,
        id: EntityId,
        task: impl FnOnce(&mut Entity, &mut Context<'_>) -> T + Send + 'static,
    ) -> T {
        self.outcome(self.on_entity(id).run(task).unwrap()).await.unwrap()
    }

    /// Joins, and waits for the landing.
    pub(crate) async fn player(&self, name: &str, pos: BlockPos) -> Player {
        let player = self.join(name, OVERWORLD, pos.foot()).await.unwrap();
        self.run_on(player.id(), |_, _| ()).await;
        player
    }

    pub(crate) fn keep(&self, pos: BlockPos, radius: u32) -> Hold {
        self.hold(OVERWORLD, pos.chunk(), radius).unwrap()
    }

    pub(crate) async fn spawn(&self, kind: EntityKind, pos: BlockPos) -> EntityId {
        self.run_at(pos, move |it| it.spawn(kind, pos.foot(), DataMap::default()).unwrap()).await
    }

    /// The entities of `kind` that are loaded within 8 chunks of `pos`.
    pub(crate) async fn find(&self, kind: EntityKind, pos: BlockPos) -> Vec<EntityView> {
        self.run_at(pos, move |context| {
            context.entities_near(pos.foot(), 200.0).filter(|it| it.kind == kind).collect()
        })
        .await
    }

    pub(crate) async fn place_of(&self, id: EntityId) -> (Dimension, Position) {
        self.run_on(id, |entity, context| (context.dimension().clone(), entity.position())).await
    }

    pub(crate) async fn region_at(&self, pos: BlockPos) -> RegionId {
        self.run_at(pos, |context| context.region()).await
    }

    pub(crate) fn put(&self, pos: BlockPos, text: &str) {
        self.set_block(OVERWORLD, pos, self.registry().block(text).unwrap()).unwrap();
    }

    pub(crate) async fn get(&self, pos: BlockPos) -> BlockState {
        guarded(self.block(OVERWORLD, pos)).await.unwrap()
    }

    /// Joins the regions at [`HOME`] and [`AWAY`], for as long as the result lives.
    pub(crate) async fn merge(&self) -> Hold {
        let (merges, bridge) = (self.statistics().merges, self.keep(BRIDGE, 0));
        self.until(|| self.statistics().merges > merges).await;
        bridge
    }

    pub(crate) async fn split(&self, bridge: Hold) {
        let splits = self.statistics().splits;
        drop(bridge);
        self.until(|| self.statistics().splits > splits).await;
    }
}

/// A list that the engine's threads write and a test reads.
#[derive(Clone)]
pub(crate) struct Log<T>(Arc<Mutex<Vec<T>>>);

impl<T: Clone> Log<T> {
    /// Two handles to one list.
    pub(crate) fn pair() -> (Self, Self) {
        let log = Self(Arc::default());
        (log.clone(), log)
    }

    /// Returns the new length.
    pub(crate) fn push(&self, item: T) -> usize {
        let mut items = self.0.lock().unwrap();
        items.push(item);
        items.len()
    }

    pub(crate) fn all(&self) -> Vec<T> {
        self.0.lock().unwrap().clone()
    }
}

/// Stops the threads that come to its [`Barrier`], until it is dropped.
pub(crate) struct Gate {
    _closed: mpsc::Sender<()>,
    arrived: watch::Receiver<bool>,
}

pub(crate) struct Barrier {
    closed: Mutex<mpsc::Receiver<()>>,
    arrived: watch::Sender<bool>,
}

pub(crate) fn gate() -> (Gate, Barrier) {
    let ((sender, receiver), (tell, hear)) = (mpsc::channel(), watch::channel(false));
    (Gate { _closed: sender, arrived: hear }, Barrier { closed: receiver.into(), arrived: tell })
}

impl Gate {
    pub(crate) async fn reached(&mut self) {
        guarded(self.arrived.wait_for(|arrived| *arrived)).await.unwrap();
    }
}

impl Barrier {
    pub(crate) fn wait(&self) {
        self.arrived.send_replace(true);
        self.closed.lock().unwrap().recv().ok();
    }
}

/// A chunk system with this reach.
pub(crate) struct EachChunk<F>(pub(crate) u32, pub(crate) F);

impl<F: Fn(&mut Context<'_>) + Send + Sync + 'static> ChunkSystem for EachChunk<F> {
    fn name(&self) -> &str {
        "each chunk"
    }

    fn reach(&self) -> u32 {
        self.0
    }

    fn tick(&self, context: &mut Context<'_>) {
        self.1(context);
    }
}

/// An entity system for this kind.
pub(crate) struct Each<F>(pub(crate) EntityKind, pub(crate) F);

impl<F: Fn(&mut Entity, &mut Context<'_>) + Send + Sync + 'static> EntitySystem for Each<F> {
    fn name(&self) -> &str {
        "each entity"
    }

    fn kind(&self) -> EntityKind {
        self.0
    }

    fn tick(&self, entity: &mut Entity, context: &mut Context<'_>) {
        self.1(entity, context);
    }
}

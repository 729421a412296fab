//! Chunks whose region changes while they are being generated, in real time.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use chunkloom::internals::tune;
use chunkloom::{
    ChunkDraft, ChunkPos, Clock, Dimension, Engine, Event, Events, GenerateError, Generator,
    Player, RegionId, Spot,
};
use tokio::sync::Notify;

/// Only a test that has failed waits this long.
const PATIENCE: Duration = Duration::from_secs(120);
/// In the middle of a section, so that a player here has the smallest region there is.
const HOME: ChunkPos = ChunkPos::new(8, 8);

#[derive(Default)]
struct Log {
    chunks: Mutex<Vec<ChunkPos>>,
    began: Notify,
}

/// Blocks in its first chunk until the sender is dropped.
struct Stalled(Mutex<mpsc::Receiver<()>>, Arc<Log>);

impl Generator for Stalled {
    fn name(&self) -> &str {
        "stalled"
    }

    fn base(&self, draft: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        self.1.chunks.lock().unwrap().push(draft.pos());
        self.1.began.notify_one();
        self.0.lock().unwrap().recv().ok();
        Ok(())
    }
}

struct World {
    engine: Engine,
    events: Events,
    log: Arc<Log>,
    stall: Option<mpsc::Sender<()>>,
}

fn spot(chunk: ChunkPos) -> Spot {
    chunk.block(8, 64, 8).foot().into()
}

fn view(center: ChunkPos) -> impl Iterator<Item = ChunkPos> {
    center.offset(-1, -1).up_to(center.offset(1, 1))
}

impl World {
    /// A world with a player at [`HOME`], whose first batch is stuck in the generator.
    async fn stalled() -> (Self, Player, RegionId) {
        let ((stall, stalled), log) = (mpsc::channel(), Arc::<Log>::default());
        let builder = Engine::builder()
            .clock(Clock::Realtime)
            .threads(1)
            .world(|world| (world.view_distance, world.unload_delay_ticks) = (1, 0))
            .regions(|regions| regions.max_dead_fraction = 0.0)
            .generator(Dimension::OVERWORLD, Stalled(Mutex::new(stalled), log.clone()));
        let engine = tune(builder, |options| options.hang_limit = PATIENCE).start().await.unwrap();
        let mut world = Self { events: engine.subscribe(), engine, log, stall: Some(stall) };
        let (player, region) = world.join("first", HOME).await;
        tokio::time::timeout(PATIENCE, world.log.began.notified()).await.unwrap();
        (world, player, region)
    }

    async fn join(&mut self, name: &str, chunk: ChunkPos) -> (Player, RegionId) {
        let player = self.engine.join(name, &Dimension::OVERWORLD, spot(chunk)).await.unwrap();
        let region = self.region_after_move(&player).await;
        (player, region)
    }

    async fn wait_for<T>(&mut self, mut pick: impl FnMut(Event) -> Option<T>) -> T {
        loop {
            let next = tokio::time::timeout(PATIENCE, self.events.next()).await;
            if let Some(found) = pick(next.expect("the event never came").unwrap().1) {
                return found;
            }
        }
    }

    async fn region_after_move(&mut self, who: &Player) -> RegionId {
        self.wait_for(|event| match event {
            Event::PlayerMoved { player, to, .. } if player == who.id() => Some(to),
            _ => None,
        })
        .await
    }

    async fn end_of(&mut self, ending: RegionId) {
        let is_end = |event| matches!(event, Event::RegionEnded { region, .. } if region == ending);
        self.wait_for(|event| is_end(event).then_some(())).await;
    }

    /// Lets the generator go on, and waits until just these views have loaded, each chunk once.
    async fn expect_views(&mut self, centers: &[ChunkPos]) {
        self.stall = None;
        let mut missing: BTreeSet<_> = centers.iter().copied().flat_map(view).collect();
        self.wait_for(|event| {
            if let Event::ChunkLoaded { chunk, .. } = event {
                assert!(missing.remove(&chunk), "chunk {chunk} is not wanted, or came twice");
            }
            missing.is_empty().then_some(())
        })
        .await;
    }

    async fn chunks_of(&self, region: RegionId) -> usize {
        self.engine.regions().await.unwrap().iter().find(|it| it.id == region).unwrap().chunks
    }

    /// Every chunk that the generator began. A shutdown waits for all that are still wanted.
    async fn generated(mut self) -> Vec<ChunkPos> {
        self.stall = None;
        self.engine.shutdown().await.unwrap();
        self.log.chunks.lock().unwrap().clone()
    }
}

#[tokio::test]
async fn a_batch_reaches_the_region_that_absorbed_its_own() {
    let (mut world, first, absorbed) = World::stalled().await;
    let (second, survivor) = world.join("second", ChunkPos::new(80, 0)).await;
    assert_ne!(survivor, absorbed);
    second.move_to(spot(ChunkPos::new(64, 0))).unwrap();
    assert_eq!(world.region_after_move(&first).await, survivor);
    world.expect_views(&[HOME, ChunkPos::new(64, 0)]).await;
    assert_eq!(world.chunks_of(survivor).await, 18);
    assert_eq!(world.generated().await.len(), 18);
}

#[tokio::test]
async fn a_batch_reaches_the_part_that_split_off_with_its_place() {
    let (mut world, first, whole) = World::stalled().await;
    let (bridge, _) = world.join("bridge", ChunkPos::new(56, 8)).await;
    assert_eq!(world.join("far", ChunkPos::new(96, 0)).await.1, whole);
    bridge.leave();
    let part = world.region_after_move(&first).await;
    world.expect_views(&[HOME, ChunkPos::new(96, 0)]).await;
    assert_eq!((world.chunks_of(part).await, world.chunks_of(whole).await), (9, 9));
    assert_eq!(world.generated().await.len(), 18);
}

#[tokio::test]
async fn a_region_in_the_place_of_one_that_died_gets_each_chunk_once() {
    let (mut world, first, dead) = World::stalled().await;
    first.leave();
    world.end_of(dead).await;
    let (_second, heir) = world.join("second", HOME).await;
    world.expect_views(&[HOME]).await;
    assert_eq!(world.chunks_of(heir).await, 9);
}

#[tokio::test]
async fn a_batch_is_cancelled_when_its_player_has_left() {
    let (mut world, first, region) = World::stalled().await;
    first.leave();
    world.end_of(region).await;
    assert_eq!(world.generated().await, [HOME]);
}

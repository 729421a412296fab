//! A store that does not keep up.

use std::sync::{Arc, RwLock};
use std::time::Duration;

use chunkloom::{Engine, WorldSettings};
use chunkloom_actors::Kernel;
use chunkloom_actors::model::{BatchPos, ChunkPos, Dimension, Spot};
use chunkloom_actors::ports::{
    ChunkDraft, GenerateError, Generator, Lookup, Resumed, SaveBatch, Store, StoreError,
    StoredPlayer,
};
use chunkloom_actors::sim::Config;
use tokio::runtime::Runtime;

use crate::support::guarded;

struct Air;

impl Generator for Air {
    fn name(&self) -> &str {
        "air"
    }

    fn base(&self, _: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        Ok(())
    }
}

/// Its saves wait while the lock is taken.
struct Stalling(Arc<RwLock<()>>);

impl Store for Stalling {
    fn load(&self, _: &Dimension, _: ChunkPos) -> Result<Lookup, StoreError> {
        Ok(Lookup::default())
    }

    fn load_tile(&self, _: &Dimension, _: BatchPos) -> Result<Option<Arc<[u8]>>, StoreError> {
        Ok(None)
    }

    fn load_player(&self, _: &str) -> Result<Option<StoredPlayer>, StoreError> {
        Ok(None)
    }

    fn players_of_run(&self, _: u64) -> Result<Vec<StoredPlayer>, StoreError> {
        Ok(Vec::new())
    }

    fn save(&self, _: &SaveBatch) -> Result<(), StoreError> {
        drop(self.0.read());
        Ok(())
    }
}

fn start(runtime: &Runtime, disk: &Arc<RwLock<()>>, change: fn(&mut WorldSettings)) -> Arc<Kernel> {
    let builder = Engine::builder().generator(Dimension::OVERWORLD, Air).world(change);
    let config = runtime.block_on(chunkloom::internals::config(builder)).unwrap();
    let store = Arc::new(Stalling(disk.clone()));
    let config = Config { store, resumed: Some(Resumed::default()), ..config };
    Arc::new(runtime.block_on(Kernel::start(config, None)).unwrap())
}

#[test]
fn loads_pass_an_autosave_of_any_size() {
    let (runtime, disk) = (Runtime::new().unwrap(), Arc::new(RwLock::new(())));
    let stalled = disk.write().unwrap();
    let kernel = start(&runtime, &disk, |it| (it.view_distance, it.autosave_ticks) = (32, 2));
    runtime.block_on(guarded(async {
        let spot = |chunks: i32| Spot::surface(f64::from(chunks * 16), 0.0);
        let player = kernel.join("a", &Dimension::OVERWORLD, spot(0), None).await.unwrap();
        for step in 0..8 {
            player.move_to(spot(step)).unwrap();
            kernel.step().await.unwrap();
        }
    }));
    let counts = kernel.statistics();
    assert_eq!((counts.chunks_generated, counts.chunks_saved), (65 * 72, 0));
    drop(stalled);
    assert_eq!(runtime.block_on(kernel.shutdown()).unwrap().statistics.chunks_saved, 65 * 72);
}

#[test]
fn a_slow_disk_pushes_back_on_generation() {
    let (runtime, disk) = (Runtime::new().unwrap(), Arc::new(RwLock::new(())));
    let stalled = disk.write().unwrap();
    let kernel = start(&runtime, &disk, |it| it.unload_delay_ticks = 0);
    let engine = kernel.clone();
    let journey = runtime.spawn(async move {
        let player =
            engine.join("a", &Dimension::OVERWORLD, Spot::surface(0.0, 0.0), None).await.unwrap();
        for stop in 0..40 {
            player.move_to(Spot::surface(f64::from(stop) * 1000.0, 0.0)).unwrap();
            engine.step().await.unwrap();
        }
        engine.shutdown().await.unwrap()
    });
    while kernel.statistics().chunks_generated < 4096 {
        std::thread::sleep(Duration::from_millis(5));
    }
    std::thread::sleep(Duration::from_millis(300));
    assert!(kernel.statistics().chunks_generated < 4096 + 3 * 441 && !journey.is_finished());
    drop(stalled);
    assert_eq!(runtime.block_on(journey).unwrap().statistics.chunks_saved, 40 * 441);
}

//! The horizon shows stored and edited land, wherever generation has got to.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use chunkloom::{
    BlockPos, Builder, ChunkDraft, ChunkPos, Dimension, Engine, FastPath, Flat, GenerateError,
    Generator, LodClient, LodRequest, LodUpdate, TileDraft,
};

use crate::horizon_support::*;
use crate::support::*;

/// Some 2 km from the origin.
const TOWER: BlockPos = BlockPos::new(2005, 150, 5);

fn small() -> Builder {
    flat().generation(|generation| generation.radius = 4)
}

/// Saves a world whose only chunk has one block at the tower's top.
async fn save_tower(folder: &Path, name: &str) {
    let world = World::start(small().world_folder(folder)).await;
    world.put(TOWER, name);
    world.ticks(1).await;
    world.shutdown().await.unwrap();
}

/// The level and the top block of the column over the tower.
fn seen(engine: &Engine, client: &LodClient) -> Option<(u8, Option<String>)> {
    let key = client.tile_at(TOWER.x, TOWER.z)?;
    let tile = client.tile(key, engine.registry()).unwrap().unwrap();
    let [x, z] = [TOWER.x, TOWER.z].map(|axis| (axis >> key.level).rem_euclid(64) as usize);
    let top = tile.column(x, z).first().map(|run| engine.registry().name(run.block));
    Some((key.level, top.map(|name| name.replace("minecraft:", ""))))
}

/// Reads until `client` is up to date, and fails if it ever has anything but `name` over the tower.
async fn assert_only_ever(engine: &Engine, client: &mut LodClient, name: &str) -> u8 {
    while !matches!(guarded(client.next()).await.unwrap(), LodUpdate::UpToDate) {
        assert!(seen(engine, client).is_none_or(|(_, top)| top.as_deref() == Some(name)));
    }
    seen(engine, client).unwrap().0
}

#[tokio::test(flavor = "multi_thread")]
async fn a_base_shows_at_every_level_and_no_sample_ever_stands_for_it() {
    let base = tempfile::tempdir().unwrap();
    save_tower(base.path(), "gold_block").await;
    let mut levels = Vec::new();
    for distance in [8, 28, 56, 100, 200, 400, 800, 1600, 3500] {
        let world =
            World::start(small().generation(|it| it.enabled = false).base(base.path())).await;
        let center = TOWER.chunk().offset(distance, 0);
        let request = LodRequest::new(OVERWORLD, center).radius(distance as u32 + 4);
        let mut client = world.lod_client(request).await.unwrap();
        levels.push(assert_only_ever(&world, &mut client, "gold_block").await);
        let counts = world.statistics();
        assert_eq!(
            (counts.stored_chunks, counts.stored_chunks_shown, counts.background_completed),
            (1, 1, 0)
        );
    }
    assert_eq!(levels, [0, 1, 2, 3, 4, 5, 6, 7, 8]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_tower_that_is_built_out_of_sight_appears_and_survives_a_restart() {
    for saves_chunks in [true, false] {
        let folder = tempfile::tempdir().unwrap();
        let builder = || small().generation(|it| it.save_normal_chunks = saves_chunks);
        let world = World::start(builder().world_folder(folder.path())).await;
        world.put(TOWER, "gold_block");
        world.ticks(1).await;
        let mut client = client_at(&world, ORIGIN).await;
        guarded(client.until_up_to_date()).await.unwrap();
        assert_eq!(seen(&world, &client), Some((3, Some("gold_block".into()))));
        world.put(TOWER, "iron_block");
        world.ticks(1).await;
        catch_up(&world, &mut client).await;
        assert_eq!(seen(&world, &client), Some((3, Some("iron_block".into()))));
        world.shutdown().await.unwrap();

        let world = World::start(builder().world_folder(folder.path())).await;
        assert_only_ever(&world, &mut client_at(&world, ORIGIN).await, "iron_block").await;
    }
}

const TOWERS_FILE: &str = "region/r.3.0.mca";

#[tokio::test(flavor = "multi_thread")]
async fn the_tiles_of_a_base_are_kept_until_its_files_change_or_it_is_gone() {
    let [base, folder] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    // Whether the tile was there from the start.
    let look = async |builder: Builder, name| {
        let world = World::start(builder.world_folder(folder.path())).await;
        let counts = world.statistics();
        assert_only_ever(&world, &mut client_at(&world, ORIGIN).await, name).await;
        world.shutdown().await.unwrap();
        counts.stored_chunks == counts.stored_chunks_shown
    };
    for name in ["gold_block", "iron_block"] {
        save_tower(base.path(), name).await;
        assert!(!look(small().base(base.path()), name).await);
        assert!(look(small().base(base.path()), name).await);
    }
    assert!(!folder.path().join(TOWERS_FILE).exists(), "looking has saved chunks");
    look(small(), "grass_block").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_base_that_changes_under_a_running_engine_is_sent_again() {
    let [base, gold, iron] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    save_tower(gold.path(), "gold_block").await;
    save_tower(iron.path(), "iron_block").await;
    std::fs::create_dir(base.path().join("region")).unwrap();
    let world = World::start(small().base(base.path())).await;
    let mut client = client_at(&world, ORIGIN).await;
    assert_only_ever(&world, &mut client, "grass_block").await;
    for (from, name) in [(gold, "gold_block"), (iron, "iron_block")] {
        std::fs::rename(from.path().join(TOWERS_FILE), base.path().join(TOWERS_FILE)).unwrap();
        while seen(&world, &client) != Some((3, Some(name.into()))) {
            guarded(client.next()).await.unwrap();
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_file_of_our_own_that_another_program_has_written_is_noticed() {
    let [folder, other] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    save_tower(folder.path(), "gold_block").await;
    // The second save moves the chunk within its file, as any writer's would.
    save_tower(other.path(), "gold_block").await;
    save_tower(other.path(), "iron_block").await;
    for name in ["gold_block", "iron_block"] {
        let world = World::start(small().world_folder(folder.path())).await;
        assert_only_ever(&world, &mut client_at(&world, ORIGIN).await, name).await;
        world.shutdown().await.unwrap();
        std::fs::copy(other.path().join(TOWERS_FILE), folder.path().join(TOWERS_FILE)).unwrap();
    }
}

/// Flat land, whose samples are counted, and wait at a barrier.
struct Sampled(Arc<AtomicU64>, Barrier);

impl Generator for Sampled {
    fn name(&self) -> &str {
        "sampled"
    }

    fn base(&self, draft: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        Flat.base(draft)
    }

    fn fast_path(&self) -> FastPath {
        FastPath::Final
    }

    fn sample(&self, draft: &mut TileDraft<'_>) -> Result<(), GenerateError> {
        self.0.fetch_add(1, Ordering::Relaxed);
        self.1.wait();
        Flat.sample(draft)
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_tiles_of_viewers_who_have_left_are_not_built() {
    let (samples, (mut gate, barrier)) = (Arc::<AtomicU64>::default(), gate());
    let generator = Sampled(samples.clone(), barrier);
    let world = World::start(flat().generator(Dimension::OVERWORLD, generator)).await;
    let mut crowd = Vec::new();
    for n in 1..=50 {
        crowd.push(client_at(&world, ChunkPos::new(n * 5000, 0)).await);
    }
    gate.reached().await;
    drop(crowd);
    let mut last = client_at(&world, ORIGIN).await;
    drop(gate);
    catch_up(&world, &mut last).await;
    // A thread may have begun one, and one that sleeps there is given a stand-in.
    let wasted = samples.load(Ordering::Relaxed) - last.tiles().count() as u64;
    assert!(wasted < 50, "{wasted} tiles were built for nobody");
}

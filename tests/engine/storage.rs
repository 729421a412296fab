//! Engines that stop, and others that go on from their world folders.

use std::path::Path;

use chunkloom::internals::tune;
use chunkloom::{
    Builder, ChunkDraft, Clock, Dimension, Error, Flat, GenerateError, Generator, Rule,
};

use crate::support::*;

fn in_folder(folder: &Path) -> Builder {
    flat().world_folder(folder)
}

#[tokio::test(flavor = "multi_thread")]
async fn an_edit_that_is_queued_and_a_teleport_under_way_are_there_after_a_stop() {
    for clock in CLOCKS {
        let folder = tempfile::tempdir().unwrap();
        let world = World::start(in_folder(folder.path()).clock(clock)).await;
        let player = world.player("ada", HOME).await;
        world.run_on(player.id(), |entity, _| entity.data_mut().insert(Count(3))).await;
        world.put(AWAY, "gold_block");
        player.teleport(NETHER, BRIDGE.foot()).unwrap();
        let stopped = guarded(world.shutdown()).await.unwrap();

        let world = World::start(in_folder(folder.path())).await;
        assert_eq!(
            (world.game_time(), world.get(AWAY).await),
            (stopped.game_time, block("gold_block"))
        );
        let last = world.last_seen("ada").await.unwrap().unwrap();
        assert_eq!((&last.dimension, last.position), (NETHER, BRIDGE.foot()));
        let player = world.join("ada", &last.dimension, last.position).await.unwrap();
        let found = world.run_on(player.id(), |entity, context| {
            (
                entity.data().get::<Count>().copied(),
                context.entities_near(entity.position(), 99.0).count(),
            )
        });
        assert_eq!(found.await, (Some(Count(3)), 1));
        assert!(world.find(chunkloom::EntityKind::PLAYER, HOME).await.is_empty());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn entities_data_and_block_ticks_go_on_where_they_stopped() {
    let folder = tempfile::tempdir().unwrap();
    let builder = || in_folder(folder.path()).rules([Rule::Water]);
    let world = World::start(builder()).await;
    let _hold = world.keep(HOME, 1);
    let (kept, despawned) = (world.spawn(CRATE, HOME).await, world.spawn(CRATE, HOME).await);
    world.run_at(HOME, |context| context.update_chunk_data(|count: &mut Count| count.0 = 8)).await;
    world.save().await.unwrap();
    assert!(world.run_at(HOME, move |context| context.despawn(despawned)).await);
    world.put(HOME, "water");
    world.ticks(2).await;
    world.shutdown().await.unwrap();

    let world = World::start(builder()).await;
    let _hold = world.keep(HOME, 1);
    world.ticks(3).await;
    assert_eq!(world.get(HOME.offset(1, 0, 0)).await, block("air"));
    world.ticks(1).await;
    assert_eq!(world.get(HOME.offset(1, 0, 0)).await, block("water[level=1]"));
    assert_eq!(world.find(CRATE, HOME).await.iter().map(|it| it.id).collect::<Vec<_>>(), [kept]);
    assert_eq!(world.run_at(HOME, |context| context.chunk_data().copied()).await, Some(Count(8)));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_halted_region_is_saved_and_so_are_the_others_beside_a_hung_one() {
    let folder = tempfile::tempdir().unwrap();
    let builder = in_folder(folder.path()).clock(Clock::Realtime);
    let world = World::start(tune(builder, |options| options.hang_limit /= 5)).await;
    let _hold = world.keep(HOME, 0);
    world.put(HOME, "gold_block");
    for restarts in 1..=3 {
        world.run_at(HOME, |context| context.fail_region("a test")).await;
        world.until(|| world.statistics().restarts == restarts).await;
    }
    let (mut gate, barrier) = gate();
    world.at(OVERWORLD, AWAY).run(move |_| barrier.wait()).unwrap();
    gate.reached().await;
    assert_eq!(guarded(world.save()).await, Err(Error::RegionHung));
    world.put(HOME.offset(0, 0, 9000), "iron_block");
    assert!(
        matches!(guarded(world.shutdown()).await, Err(Error::Fault(why)) if why.contains("hung"))
    );

    let world = World::start(in_folder(folder.path())).await;
    assert_eq!(world.get(HOME).await, block("gold_block"));
    assert_eq!(world.get(HOME.offset(0, 0, 9000)).await, block("iron_block"));
}

struct Versioned(u32, &'static str);

impl Generator for Versioned {
    fn name(&self) -> &str {
        "versioned"
    }

    fn version(&self) -> u32 {
        self.0
    }

    fn settings(&self) -> String {
        self.1.to_owned()
    }

    fn base(&self, draft: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        draft.fill_layers(64, 64, block(["stone", "dirt"][self.0 as usize]));
        Ok(())
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_newer_generator_leaves_stored_chunks_and_other_settings_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let with = |generator| in_folder(folder.path()).generator(Dimension::OVERWORLD, generator);
    let world = World::start(with(Versioned(0, "hills = 2"))).await;
    world.run_at(HOME, |_| ()).await;
    let second = with(Versioned(0, "hills = 2")).start().await;
    assert!(matches!(second, Err(Error::World(why)) if why.contains("in use")));
    world.shutdown().await.unwrap();

    let other = with(Versioned(0, "hills = 3")).start().await;
    assert!(
        matches!(other, Err(Error::World(why)) if why.contains("hills = 2") && why.contains("hills = 3"))
    );
    let world = World::start(with(Versioned(1, "hills = 2")).generator(Dimension::END, Flat)).await;
    assert_eq!((world.get(HOME).await, world.get(AWAY).await), (block("stone"), block("dirt")));
    let manifest = std::fs::read_to_string(folder.path().join("chunkloom.json")).unwrap();
    assert!(manifest.contains(r#""version": 1"#), "{manifest}");
}

#[tokio::test(flavor = "multi_thread")]
async fn in_real_time_every_region_saves_in_every_period() {
    let folder = tempfile::tempdir().unwrap();
    let builder =
        in_folder(folder.path()).clock(Clock::Realtime).world(|it| it.autosave_ticks = 10);
    let world = World::start(builder).await;
    let _holds = [world.keep(HOME, 1), world.keep(AWAY, 1)];
    world.until(|| world.statistics().chunks_saved == 18).await;
    [HOME, AWAY].into_iter().for_each(|pos| world.put(pos, "gold_block"));
    world.until(|| world.statistics().chunks_saved == 20).await;
    assert_eq!(world.statistics().chunks_loaded, 18);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_region_that_waits_to_merge_with_a_hung_one_still_saves() {
    let folder = tempfile::tempdir().unwrap();
    let builder =
        in_folder(folder.path()).clock(Clock::Realtime).world(|it| it.autosave_ticks = 40);
    let world = World::start(builder).await;
    let _holds = [world.keep(HOME, 0), world.keep(AWAY, 0)];
    world.until(|| world.statistics().chunks_saved == 2).await;
    let (mut gate, barrier) = gate();
    world.at(OVERWORLD, AWAY).run(move |_| barrier.wait()).unwrap();
    gate.reached().await;
    world.run_at(HOME, |context| context.set_block(HOME, block("gold_block"))).await;
    let _bridge = world.keep(BRIDGE, 0);
    world.until(|| world.statistics().chunks_saved == 3).await;
    assert_eq!(world.statistics().merges, 0);
}

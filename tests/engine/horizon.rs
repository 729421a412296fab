//! Distant terrain, as its clients see it.

use std::time::{Duration, Instant};

use chunkloom::{BlockPos, ChunkPos, Detail, Dimension, LodRequest, LodUpdate};

use crate::horizon_support::*;
use crate::support::*;

/// The chunks of a disc of radius 32.
const DISC: u64 = 3152;

#[tokio::test(flavor = "multi_thread")]
async fn no_holes() {
    let world = World::start(flat().generation(|generation| generation.radius = 24)).await;
    let (player, mut client) =
        (world.player("ada", HOME).await, client_at(&world, HOME.chunk()).await);
    let _hold = world.keep(AWAY, 0);
    for step in 0..12 {
        // The regions that background batches read from merge and split meanwhile.
        let (at, bridge) =
            (HOME.offset(step * 80, 0, 0), (step % 2 == 0).then(|| world.keep(BRIDGE, 0)));
        player.move_to(at.foot()).unwrap();
        world.put(ChunkPos::new(at.chunk().x + 3, 9).block(0, 100 + step, 0), "gold_block");
        client.move_to(OVERWORLD, at.chunk()).await.unwrap();
        world.ticks(2).await;
        guarded(client.next()).await.unwrap();
        assert!(client.figures().horizon.is_none() || client.tile_at(at.x, at.z).is_some());
        drop(bridge);
    }
    catch_up(&world, &mut client).await;
    assert_eq!(client.view().unwrap().radius, 256);
    assert_shows_the_world(&world, &client, 64).await;
    assert!(client.tiles().count() < 450, "what it no longer needs was not forgotten");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_late_joiner_of_a_reopened_world_gets_the_whole_disc_with_nothing_generated_again() {
    for saves_chunks in [true, false] {
        let (folder, steps) = (tempfile::tempdir().unwrap(), Steps::of("stone"));
        let builder = || {
            steps
                .world(32)
                .world_folder(folder.path())
                .generation(|it| it.save_normal_chunks = saves_chunks)
        };
        let world = World::start(builder()).await;
        catch_up(&world, &mut client_at(&world, ORIGIN).await).await;
        let counts = world.shutdown().await.unwrap().statistics;
        let expected = if saves_chunks { (DISC, DISC, 0) } else { (DISC, 0, DISC) };
        assert_eq!(
            (counts.background_completed, counts.chunks_saved, counts.skipped_saves),
            expected
        );

        let world = World::start(builder()).await;
        steps.take_calls();
        world.ticks(20).await;
        let mut client = client_at(&world, ORIGIN).await;
        catch_up(&world, &mut client).await;
        assert_eq!((steps.take_calls(), world.statistics().background_skipped), (0, 0));
        assert_shows_the_world(&world, &client, 32).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn tiles_are_made_again_after_an_unseen_edit_and_for_a_newer_generator() {
    let (folder, mut steps) = (tempfile::tempdir().unwrap(), Steps::of("stone"));
    let start = async |steps: &Steps| {
        let builder = steps.world(8).world_folder(folder.path());
        World::start(builder.generation(|it| it.save_normal_chunks = false)).await
    };
    for (edit, completed) in [(true, 208), (false, 15), (false, 207)] {
        let world = start(&steps).await;
        let mut client = client_at(&world, ORIGIN).await;
        catch_up(&world, &mut client).await;
        assert_shows_the_world(&world, &client, 8).await;
        drop(client);
        if edit {
            world.put(BlockPos::new(16, 90, 0), "gold_block");
        } else {
            (steps.block, steps.version) = ("dirt", 2);
        }
        assert_eq!(world.shutdown().await.unwrap().statistics.background_completed, completed);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn chunks_that_a_player_comes_near_or_that_are_edited_are_promoted() {
    let folder = tempfile::tempdir().unwrap();
    let builder = Steps::of("stone").world(16).world_folder(folder.path());
    let world = World::start(builder.generation(|it| it.save_normal_chunks = false)).await;
    let mut client = client_at(&world, ORIGIN).await;
    catch_up(&world, &mut client).await;
    world.player("ada", BlockPos::new(0, 64, 0)).await;
    world.put(ChunkPos::new(10, 0).block(0, 90, 0), "gold_block");
    world.ticks(1).await;
    catch_up(&world, &mut client).await;
    let counts = world.shutdown().await.unwrap().statistics;
    assert_eq!(counts.promoted, 7 * 7 + 1);
    let list = std::fs::read(folder.path().join("voxy_gen_overworld.bin")).unwrap();
    assert_eq!(list[..4], 50i32.to_be_bytes());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_slow_reader_costs_the_others_nothing_and_ends_with_no_hole() {
    let world = World::start(Steps::of("stone").world(32)).await;
    let (mut slow, mut fast) = (client_at(&world, ORIGIN).await, client_at(&world, ORIGIN).await);
    guarded(fast.until_up_to_date()).await.unwrap();
    let unread = world.statistics().lod_messages - fast.figures().messages;
    assert!(
        unread <= 32 + 16 && fast.figures().messages > 100,
        "{unread} frames wait for the slow one"
    );
    catch_up(&world, &mut slow).await;
    assert_shows_the_world(&world, &slow, 32).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_change_of_dimension_with_data_in_flight_mixes_nothing_up() {
    let world = World::start(
        Steps::of("stone").world(20).generator(Dimension::NETHER, Steps::of("netherrack")),
    )
    .await;
    let mut client = client_at(&world, ORIGIN).await;
    for dimension in [NETHER, OVERWORLD, NETHER, OVERWORLD] {
        client.move_to(dimension, ORIGIN).await.unwrap();
        let mut tiles = 0;
        while tiles < 10 {
            let LodUpdate::Tile(key) = guarded(client.next()).await.unwrap() else { continue };
            let (tile, shown) = (
                client.tile(key, world.registry()).unwrap().unwrap(),
                &client.view().unwrap().dimension,
            );
            let expected = block(if shown == NETHER { "netherrack" } else { "stone" });
            assert!((0..64).flat_map(|n| tile.column(n, n)).all(|run| run.block == expected));
            tiles += usize::from(shown == dimension);
        }
    }
    catch_up(&world, &mut client).await;
    assert_shows_the_world(&world, &client, 20).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_far_teleport_recentres_the_work() {
    let world = World::start(Steps::of("stone").world(4096)).await;
    let mut client = world.lod_client(LodRequest::new(OVERWORLD, ORIGIN).radius(8)).await.unwrap();
    for center in [ORIGIN, ChunkPos::new(-900_000, 1_000_000)] {
        client.move_to(OVERWORLD, center).await.unwrap();
        // Millions of chunks are open around the old centre, so only new work can end this.
        guarded(client.until_up_to_date()).await.unwrap();
        assert_shows_the_world(&world, &client, 8).await;
    }
    assert!(client.tile_at(0, 0).is_none());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_void_finishes_and_then_nothing_happens() {
    let void = Steps::of("air");
    let world = World::start(void.world(32)).await;
    let mut client = client_at(&world, ORIGIN).await;
    catch_up(&world, &mut client).await;
    let before = world.statistics();
    assert_eq!(
        (before.background_completed, before.background_remaining, void.take_calls()),
        (DISC, 0, DISC)
    );
    world.ticks(100).await;
    assert!(tokio::time::timeout(Duration::from_millis(300), client.next()).await.is_err());
    // A timer or a message that kept itself going would count as work, and this would not end.
    guarded(world.horizon_settled()).await.unwrap();
    assert_eq!((world.statistics().lod_messages, void.take_calls()), (before.lod_messages, 0));
    assert_shows_the_world(&world, &client, 32).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn two_players_far_apart_advance_at_about_the_same_rate() {
    let world =
        World::start(Steps::of("stone").world(128).generation(|it| it.max_active_tasks = 4)).await;
    world.pause_generation();
    let mut clients =
        [client_at(&world, ORIGIN).await, client_at(&world, ChunkPos::new(50_000, 0)).await];
    let [one, other] = &mut clients;
    world.resume_generation();
    while one.tiles().count() < 40 {
        tokio::select! {
            read = guarded(one.next()) => read.unwrap(),
            read = guarded(other.next()) => read.unwrap(),
        };
    }
    world.pause_generation();
    tokio::join!(catch_up(&world, one), catch_up(&world, other));
    let finished = |client: &chunkloom::LodClient| {
        client.tiles().map(|tile| 1u32 << (2 * tile.level)).sum::<u32>()
    };
    assert!(finished(other) * 4 >= finished(one) * 3 && finished(one) * 4 >= finished(other) * 3);
    assert!(world.statistics().background_remaining > 0);
    assert_shows_the_world_near(&world, other).await;
}

/// The centre's own column, for a view that is not complete.
async fn assert_shows_the_world_near(world: &World, client: &chunkloom::LodClient) {
    let corner = client.view().unwrap().center.block(0, 0, 0);
    let tile = client
        .tile(client.tile_at(corner.x, corner.z).unwrap(), world.registry())
        .unwrap()
        .unwrap();
    let top = world.chunk(OVERWORLD, corner.chunk()).await.unwrap().top_block(corner.x, corner.z);
    assert_eq!(tile.column(0, 0).first().map(|run| (run.top, run.block)), top);
}

#[tokio::test(flavor = "multi_thread")]
async fn edits_arrive_together_also_in_a_pause_and_when_a_place_becomes_all_air() {
    let world = World::start(Steps::of("stone").world(8)).await;
    let mut client = client_at(&world, ORIGIN).await;
    catch_up(&world, &mut client).await;
    world.pause_generation();
    let before = client.figures().messages;
    world.fill(OVERWORLD, BlockPos::new(0, 0, 0), BlockPos::new(63, 40, 63), block("air")).unwrap();
    world.ticks(1).await;
    let LodUpdate::Tile(key) = guarded(client.next()).await.unwrap() else {
        panic!("no tile came")
    };
    let tile = client.tile(key, world.registry()).unwrap().unwrap();
    assert!((0..64 * 64).all(|n| tile.column(n % 64, n / 64).is_empty()));
    catch_up(&world, &mut client).await;
    assert_eq!(
        client.figures().messages,
        before + 2,
        "one tile, and the word that it is up to date"
    );
    assert_shows_the_world(&world, &client, 8).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_client_is_not_up_to_date_until_it_has_the_edits_from_before_it_came() {
    let world = World::start(Steps::of("stone").world(8)).await;
    catch_up(&world, &mut client_at(&world, ORIGIN).await).await;
    world
        .fill(OVERWORLD, BlockPos::new(-40, 90, -40), BlockPos::new(40, 90, 40), block("dirt"))
        .unwrap();
    world.ticks(1).await;
    let mut client = client_at(&world, ORIGIN).await;
    while guarded(client.next()).await.unwrap() != LodUpdate::UpToDate {}
    assert_shows_the_world(&world, &client, 8).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn full_detail_has_the_blocks_and_the_light_of_a_torch_across_a_border() {
    let world = World::start(flat().generation(|it| it.radius = 8)).await;
    let mut client =
        world.lod_client(LodRequest::new(OVERWORLD, ORIGIN).detail(Detail::Full)).await.unwrap();
    catch_up(&world, &mut client).await;
    world.put(BlockPos::new(0, 64, 5), "torch");
    world.ticks(1).await;
    catch_up(&world, &mut client).await;
    let figures = client.figures();
    assert_eq!((client.chunks().count(), figures.missing, figures.duplicates), (208, 0, 0));
    for pos in client.chunks() {
        let (shown, real) = (
            client.chunk(pos, world.registry()).unwrap().unwrap(),
            world.chunk(OVERWORLD, pos).await.unwrap(),
        );
        assert_eq!(shown.chunk().digest(world.registry()), real.digest(world.registry()));
    }
    let beside = client.chunk(ChunkPos::new(-1, 0), world.registry()).unwrap().unwrap();
    assert_eq!(beside.block_light(BlockPos::new(-2, 64, 5)), Some(12));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_batch_that_keeps_failing_counts_as_failed_and_as_missing() {
    let mut steps = Steps::of("stone");
    steps.fails_at = Some(ChunkPos::new(5, 1));
    let world = World::start(steps.world(8)).await;
    let mut client = client_at(&world, ORIGIN).await;
    catch_up(&world, &mut client).await;
    let counts = world.shutdown().await.unwrap().statistics;
    assert_eq!(
        (counts.background_completed, counts.background_failed, client.figures().missing),
        (192, 16, 16)
    );
}

/// Only lower bounds on time, which no slow machine can break.
#[tokio::test(flavor = "multi_thread")]
async fn caps_on_rate_and_bandwidth_hold() {
    for (rate, bandwidth) in [(400, 0), (0, 8000)] {
        let builder = Steps::of("stone").world(8).generation(|it| it.max_rate = rate);
        let (world, began) =
            (World::start(builder.lod(|it| it.max_bandwidth = bandwidth)).await, Instant::now());
        let mut client = client_at(&world, ORIGIN).await;
        catch_up(&world, &mut client).await;
        let least_s =
            if rate > 0 { (208.0 - 16.0) / 400.0 } else { client.figures().bytes as f64 / 8000.0 };
        assert!(
            began.elapsed().as_secs_f64() >= least_s && least_s > 0.1,
            "{:?} for {least_s}",
            began.elapsed()
        );
    }
}

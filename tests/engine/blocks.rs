//! Holding areas, reading and writing blocks, and a game's own blocks.

use chunkloom::{BlockDef, BlockPos, BlockState, Context, Error, TaskError};

use crate::support::*;

#[tokio::test]
async fn hold_keeps_an_area_loaded_until_it_is_dropped_and_the_delay_is_over() {
    let world = World::start(flat().world(|it| it.unload_delay_ticks = 5)).await;
    let (wide, _narrow) = (world.keep(HOME, 2), world.keep(HOME, 0));
    world.ticks(20).await;
    assert_eq!(world.statistics().chunks_loaded, 25);
    drop(wide);
    world.ticks(5).await;
    assert_eq!(world.statistics().chunks_loaded, 25);
    world.ticks(1).await;
    let regions = world.regions().await.unwrap();
    assert_eq!(regions.iter().map(|it| it.chunks).collect::<Vec<_>>(), [1]);
    assert!(matches!(world.hold(OVERWORLD, HOME.chunk(), 33), Err(Error::Settings(_))));
}

#[tokio::test]
async fn read_needs_no_tick_and_loads_nothing() {
    let world = World::start(flat()).await;
    assert_eq!(world.get(HOME.offset(0, -1, 0)).await, block("grass_block"));
    assert_eq!((world.game_time(), world.statistics().regions_created), (0, 0));
    assert_eq!(world.block(OVERWORLD, HOME.offset(0, 1000, 0)).await, Err(Error::OutOfBounds));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn write_is_read_back_at_once_and_after_its_chunk_has_unloaded() {
    for clock in CLOCKS {
        let world = World::start(flat().clock(clock)).await;
        for text in ["glass", "oak_log[axis=x]", "air"] {
            let written = world.set_block(OVERWORLD, HOME, block(text)).unwrap();
            world.outcome(written).await.unwrap();
            assert_eq!(world.get(HOME).await, block(text));
            world.until(|| world.statistics().regions == 0).await;
            assert_eq!(world.get(HOME).await, block(text));
        }
    }
}

#[tokio::test]
async fn fill_covers_its_box_across_chunks_and_nothing_else() {
    let world = World::start(flat()).await;
    let (low, high) = (BlockPos::new(-3, 70, -17), BlockPos::new(16, 71, 2));
    assert_eq!(world.fill(OVERWORLD, high, low, block("glass")).unwrap().len(), 9);
    world.ticks(1).await;
    let mut glass = Vec::new();
    for pos in low.chunk().up_to(high.chunk()) {
        let chunk = world.chunk(OVERWORLD, pos).await.unwrap();
        let cells = (0..1024).map(|n| pos.block(n % 16, 69 + n / 256, n / 16 % 16));
        glass.extend(cells.filter(|pos| chunk.block(*pos) == Some(block("glass"))));
    }
    assert_eq!(glass.len(), 20 * 2 * 20);
    assert!(glass.iter().all(|pos| pos.corners(low).0 == low && pos.corners(high).1 == high));
}

#[tokio::test]
async fn write_that_is_refused_changes_nothing() {
    let (world, glass) = (World::start(flat().max_tasks(3)).await, block("glass"));
    let refusal = |to| world.fill(OVERWORLD, HOME, to, glass).unwrap_err();
    assert_eq!(refusal(HOME.offset(5000, 0, 5000)), Error::FillTooLarge);
    assert_eq!(refusal(HOME.offset(0, 1000, 0)), Error::OutOfBounds);
    assert_eq!(refusal(BlockPos::new(i32::MIN, 64, i32::MAX)), Error::OutOfBounds);
    assert_eq!(refusal(HOME.offset(100, 0, 0)), Error::QueueFull(3));
    world.ticks(1).await;
    let cancelled = world.set_block(OVERWORLD, HOME, glass).unwrap();
    cancelled.cancel();
    world.ticks(1).await;
    assert_eq!(cancelled.await, Err(TaskError::Cancelled));
    assert_eq!(world.get(HOME).await, BlockState::AIR);
}

#[tokio::test]
async fn custom_block_keeps_its_traits_and_gets_a_tick_after_a_change_beside_it() {
    let mut builder = flat();
    let lamp = BlockDef::new("test:lamp").property("flips", 0..4).solid(false);
    let lamp = builder.register_block(lamp.opacity(2).light(9).map_colour([1, 2, 3])).unwrap();
    let (log, ticked) = Log::pair();
    let note = move |pos, state, it: &mut Context<'_>| _ = ticked.push((it.tick(), pos, state));
    let world = World::start(builder.on_scheduled_tick("test:lamp", Some(3), note)).await;
    let blocks = world.registry();
    assert_eq!(blocks.describe(lamp), "test:lamp[flips=0]");
    assert_eq!((blocks.is_solid(lamp), blocks.opacity(lamp), blocks.light(lamp)), (false, 2, 9));
    assert_eq!(blocks.map_colour(lamp), Some([1, 2, 3]));

    let (_hold, flipped) = (world.keep(HOME, 0), blocks.with(lamp, "flips", "2").unwrap());
    world.put(HOME, "test:lamp[flips=2]");
    for pos in [HOME.offset(1, 0, 0), HOME.offset(1, 1, 0)] {
        world.ticks(10).await;
        world.put(pos, "stone");
    }
    world.ticks(10).await;
    assert_eq!(log.all(), [(3, HOME, flipped), (13, HOME, flipped)]);
}

#[tokio::test]
async fn custom_block_gets_random_ticks_at_the_set_speed() {
    for speed in [0, 3] {
        let mut builder = flat().world(|it| it.random_tick_speed = speed);
        let moss = builder.register_block(BlockDef::new("test:moss")).unwrap();
        let (log, ticked) = Log::pair();
        let builder = builder.on_random_tick("test:moss", move |pos, _, _| _ = ticked.push(pos));
        let (world, chunk) = (World::start(builder).await, HOME.chunk());
        let _hold = world.keep(HOME, 0);
        world.fill(OVERWORLD, chunk.block(0, 80, 0), chunk.block(15, 95, 15), moss).unwrap();
        world.ticks(10).await;
        assert_eq!(log.all().len(), speed as usize * 10);
    }
}

//! The built-in rules for blocks.

use chunkloom::{BlockPos, BlockState, ChunkPos, Context, MOB, Rule};

use crate::support::*;

/// On the ground, where four chunks and four sections meet.
const CORNER: BlockPos = ChunkPos::new(16, 16).block(0, 64, 0);

fn water(level: i32) -> BlockState {
    block(&format!("water[level={level}]"))
}

/// Checks the ground around `source`: a diamond of water that gets shallower outwards, or none.
async fn assert_pool(world: &World, source: BlockPos, is_wet: bool) {
    let check = move |context: &mut Context<'_>| {
        for (x, z) in (-9..=9).flat_map(|x| (-9..=9).map(move |z: i32| (x, z))) {
            let steps = i32::abs(x) + z.abs();
            let expected = if is_wet && steps <= 7 { water(steps) } else { BlockState::AIR };
            assert_eq!(context.block(source.offset(x, 0, z)), Some(expected), "at {x}, {z}");
        }
    };
    world.run_at(source, check).await;
}

async fn column(world: &World, foot: BlockPos, height: i32) -> Vec<BlockState> {
    let chunk = world.chunk(OVERWORLD, foot.chunk()).await.unwrap();
    (0..height).map(|y| chunk.block(foot.offset(0, y, 0)).unwrap()).collect()
}

#[tokio::test]
async fn water_spreads_seven_blocks_across_chunk_borders_and_drains() {
    let world = World::start(flat().rules([Rule::Water])).await;
    let _hold = world.keep(CORNER, 1);
    world.put(CORNER, "water");
    world.ticks(50).await;
    assert_pool(&world, CORNER, true).await;
    world.put(CORNER, "air");
    world.ticks(100).await;
    assert_pool(&world, CORNER, false).await;
}

#[tokio::test]
async fn water_falls_spreads_where_it_lands_and_drains_from_the_top() {
    let world = World::start(flat().rules([Rule::Water])).await;
    let (_hold, spring) = (world.keep(HOME, 1), HOME.offset(0, 4, 0));
    world.put(spring, "water");
    world.ticks(100).await;
    assert_eq!(
        column(&world, HOME, 6).await,
        [8, 8, 8, 8, 0].map(water).into_iter().chain([BlockState::AIR]).collect::<Vec<_>>()
    );
    assert_eq!(world.get(HOME.offset(4, 2, 0)).await, BlockState::AIR);
    assert_ne!(world.get(HOME.offset(7, 0, 0)).await, BlockState::AIR);
    world.put(spring, "air");
    world.ticks(200).await;
    assert_pool(&world, HOME, false).await;
    assert_eq!(column(&world, HOME, 6).await, [BlockState::AIR; 6]);
}

#[tokio::test]
async fn water_waits_at_the_edge_of_its_region_and_goes_on_in_the_next() {
    let world = World::start(flat().rules([Rule::Water])).await;
    let (source, first) = (CORNER.offset(3, 0, 3), world.keep(CORNER, 0));
    world.put(source, "water");
    world.ticks(60).await;
    assert_eq!(world.get(source.offset(-3, 0, 0)).await, water(3));
    assert_eq!(world.get(source.offset(-4, 0, 0)).await, BlockState::AIR);
    drop(first);
    world.until(|| world.statistics().regions == 0).await;

    let _second = world.keep(CORNER, 1);
    world.ticks(60).await;
    assert_pool(&world, source, true).await;
}

#[tokio::test]
async fn water_spreads_and_drains_while_its_regions_merge_and_split() {
    let world = World::start(flat().rules([Rule::Water])).await;
    let _holds = [world.keep(HOME, 1), world.keep(AWAY, 1)];
    for (text, is_wet) in [("water", true), ("air", false)] {
        [HOME, AWAY].into_iter().for_each(|pos| world.put(pos, text));
        world.ticks(1).await;
        for _ in 0..50 {
            world.split(world.merge().await).await;
        }
        assert_pool(&world, HOME, is_wet).await;
        assert_pool(&world, AWAY, is_wet).await;
    }
}

#[tokio::test]
async fn sand_and_gravel_fall_in_order_through_water_and_none_is_lost() {
    let world = World::start(flat().rules([Rule::Water, Rule::FallingBlocks])).await;
    let _hold = world.keep(HOME, 1);
    world.put(HOME.offset(1, 3, 0), "water");
    let stack = ["sand", "gravel", "gravel", "red_sand", "sand", "gravel"];
    for (y, text) in [12, 13, 14, 20, 22, 40].into_iter().zip(stack) {
        world.put(HOME.offset(0, y, 0), text);
    }
    world.ticks(4).await;
    assert_eq!(world.get(HOME.offset(0, 37, 0)).await, block("gravel"), "a block a tick");
    world.ticks(60).await;
    let mut expected = stack.map(block).to_vec();
    expected.resize(45, BlockState::AIR);
    assert_eq!(column(&world, HOME, 45).await, expected);

    world.put(HOME.offset(0, -1, 0), "air");
    world.ticks(20).await;
    assert_eq!(column(&world, HOME.offset(0, -1, 0), 45).await, expected);
}

#[tokio::test]
async fn grass_spreads_to_bare_dirt_and_dies_under_cover() {
    let builder = flat().rules([Rule::Plants]).world(|it| it.random_tick_speed = 1024);
    let world = World::start(builder).await;
    let _hold = world.keep(HOME, 0);
    let cases = [
        ("dirt", "air", "grass_block"),
        ("dirt", "stone", "dirt"),
        ("grass_block", "stone", "dirt"),
        ("grass_block", "water", "dirt"),
        ("grass_block", "glass", "grass_block"),
    ];
    for (x, (ground, cover, _)) in (-4..).step_by(2).zip(cases) {
        world.put(HOME.offset(x, -1, 0), ground);
        world.put(HOME.offset(x, 0, 0), cover);
    }
    world.ticks(100).await;
    for (x, (_, cover, expected)) in (-4..).step_by(2).zip(cases) {
        assert_eq!(world.get(HOME.offset(x, -1, 0)).await, block(expected), "under {cover}");
    }
}

/// Chunks with nothing for grass to do are skipped, so each way of getting work must be noticed.
#[tokio::test]
async fn grass_spreads_over_a_border_to_dirt_that_is_new_or_was_stored() {
    for is_stored in [false, true] {
        let builder = flat().rules([Rule::Plants]).world(|it| it.random_tick_speed = 1024);
        let world = World::start(builder).await;
        let (ground, west) = (CORNER.offset(0, -1, 0), CORNER.offset(-8, 0, 8));
        world.fill(OVERWORLD, ground, ground.offset(15, 0, 15), block("stone")).unwrap();
        world
            .until(|| world.statistics().regions_created > 0 && world.statistics().regions == 0)
            .await;
        let dirt = ground.offset(0, 0, 8);
        if is_stored {
            world.put(dirt, "dirt");
            world.ticks(5).await;
            assert_eq!((world.statistics().regions, world.get(dirt).await), (0, block("dirt")));
        }
        let _hold = world.keep(west, 1);
        world.ticks(5).await;
        if !is_stored {
            world.put(dirt, "dirt");
        }
        world.ticks(200).await;
        assert_eq!(world.get(dirt).await, block("grass_block"));
    }
}

#[tokio::test]
async fn grass_of_either_kind_that_was_covered_before_its_chunk_was_loaded_dies() {
    for grass in ["grass_block", "grass_block[snowy=true]"] {
        let builder = flat().rules([Rule::Plants]).world(|it| it.random_tick_speed = 1024);
        let world = World::start(builder).await;
        let ground = HOME.offset(0, -1, 0);
        world.put(ground, grass);
        world.put(HOME, "stone");
        world.ticks(5).await;
        assert_eq!((world.statistics().regions, world.get(ground).await), (0, block(grass)));
        let _hold = world.keep(HOME, 0);
        world.ticks(100).await;
        assert_eq!(world.get(ground).await, block("dirt"));
    }
}

#[tokio::test]
async fn crops_grow_until_they_are_ripe() {
    let builder = flat().rules([Rule::Plants]).world(|it| it.random_tick_speed = 4096);
    let world = World::start(builder).await;
    let _hold = world.keep(HOME, 0);
    let crops = [("wheat", 7), ("carrots", 7), ("potatoes", 7), ("beetroots", 3)];
    for (x, (crop, _)) in (0..).zip(crops) {
        world.put(HOME.offset(x, -1, 0), "farmland");
        world.put(HOME.offset(x, 0, 0), crop);
    }
    world.ticks(80).await;
    for (x, (crop, age)) in (0..).zip(crops) {
        assert_eq!(world.get(HOME.offset(x, 0, 0)).await, block(&format!("{crop}[age={age}]")));
    }
}

#[tokio::test]
async fn only_chunks_within_the_simulation_distance_tick() {
    let builder = flat().rules([Rule::FallingBlocks, Rule::Plants]).world(|it| {
        (it.view_distance, it.simulation_distance, it.random_tick_speed) = (2, 1, 1024);
    });
    let world = World::start(builder).await;
    let (ann, near, far) =
        (world.player("ann", HOME).await, HOME.offset(16, 0, 0), HOME.offset(32, 0, 0));
    for pos in [near, far] {
        world.put(pos.offset(0, 3, 0), "sand");
        world.put(pos.offset(2, 0, 0), "stone");
    }
    let has_ticked = async |pos: BlockPos| {
        [
            world.get(pos).await == block("sand"),
            world.get(pos.offset(2, -1, 0)).await == block("dirt"),
        ]
    };
    world.ticks(40).await;
    assert_eq!((has_ticked(near).await, has_ticked(far).await), ([true; 2], [false; 2]));
    ann.move_to(near.foot()).unwrap();
    world.ticks(40).await;
    assert_eq!(has_ticked(far).await, [true; 2]);
}

#[tokio::test]
async fn each_rule_is_optional_and_works_alone() {
    for chosen in Rule::ALL.iter().copied().map(Some).chain([None]) {
        let settings = |it: &mut chunkloom::WorldSettings| it.random_tick_speed = 1024;
        let world = World::start(flat().rules(chosen.as_slice()).world(settings)).await;
        world.player("ann", HOME).await;
        let (spring, sand, cover) = (HOME, HOME.offset(0, 1, 12), HOME.offset(0, 0, -12));
        for (pos, text) in [(spring, "water"), (sand, "sand"), (cover, "stone")] {
            world.put(pos, text);
        }
        world.ticks(30).await;
        let acted = [
            (Rule::Water, world.get(spring.offset(1, 0, 0)).await != BlockState::AIR),
            (Rule::FallingBlocks, world.get(sand).await == BlockState::AIR),
            (Rule::Plants, world.get(cover.offset(0, -1, 0)).await == block("dirt")),
            (Rule::Mobs, !world.find(MOB, HOME).await.is_empty()),
        ];
        let acted: Vec<_> = acted.into_iter().filter(|it| it.1).map(|it| it.0).collect();
        assert_eq!(acted, chosen.as_slice());
    }
}

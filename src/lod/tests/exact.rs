//! Tiles that are reduced from chunks.

use std::ops::RangeInclusive;

use super::*;
use crate::BlockPos;

const ORIGIN: BatchPos = BatchPos::new(0, 0);

fn fill(world: &World, chunks: &mut [Chunk], [xs, ys, zs]: [RangeInclusive<i32>; 3], block: &str) {
    let state = world.registry.block(block).unwrap();
    for (x, z) in xs.flat_map(|x| zs.clone().map(move |z| (x, z))) {
        for y in ys.clone() {
            chunks[(z / 16 * 4 + x / 16) as usize].set_block(BlockPos::new(x, y, z), state);
        }
    }
}

/// Each run as `top..bottom block sky_light/block_light`.
fn spell(world: &World, tile: &Tile, x: usize, z: usize) -> String {
    let runs = tile.column(x, z).iter().map(|it| {
        let name = world.registry.name(it.block).replace("minecraft:", "");
        format!("{}..{} {name} {}/{}", it.top, it.bottom, it.sky_light, it.block_light)
    });
    runs.collect::<Vec<_>>().join(", ")
}

#[test]
fn a_tile_has_what_shows_and_nothing_that_is_buried() {
    let world = World::flat();
    let mut chunks = world.chunks(ORIGIN.corner(), 4);
    for (place, block) in [
        ([2..=4, 40..=50, 2..=4], "air"),
        ([3..=3, 55..=55, 3..=3], "gold_ore"),
        ([10..=12, -30..=63, 10..=12], "water"),
        ([20..=20, 68..=69, 2..=2], "oak_leaves"),
        ([15..=15, 64..=64, 6..=6], "torch"),
        ([30..=30, 64..=90, 2..=2], "bricks"),
        ([30..=30, 91..=319, 2..=2], "obsidian"),
        ([40..=44, 50..=63, 2..=4], "air"),
        ([20..=62, 150..=155, 20..=62], "end_stone"),
    ] {
        fill(&world, &mut chunks, place, block);
    }
    let tile = reduce(ORIGIN, &chunks, &world.registry);
    let column = |x, z| spell(&world, &tile, x, z);
    assert_eq!(column(3, 3), "63..-64 grass_block 15/0");
    assert_eq!(column(11, 11), "63..-30 water 15/5, -31..-64 stone 0/0");
    assert_eq!(column(20, 2), "69..68 oak_leaves 15/0, 63..-64 grass_block 14/5");
    assert_eq!(column(16, 6), "63..-64 grass_block 15/13");
    assert_eq!(column(30, 2), "319..91 obsidian 15/0, 90..-64 bricks 15/0");
    assert_eq!(column(45, 3), "63..63 grass_block 15/0, 62..60 dirt 15/0, 59..-64 stone 15/0");
    assert_eq!(column(41, 41), "155..150 end_stone 15/0, 63..-64 grass_block 0/0");
}

#[test]
fn terrain_survives_reduction_and_encoding_with_no_gap_in_it() {
    for (dimension, batch) in [
        (Dimension::OVERWORLD, BatchPos::new(-3, 2)),
        (Dimension::OVERWORLD, BatchPos::new(468_000, -468_000)),
        (Dimension::NETHER, BatchPos::new(1, -1)),
        (Dimension::END, BatchPos::new(-1, 0)),
    ] {
        let world = World::terrain(1, &dimension);
        let chunks = world.chunks(batch.corner(), 4);
        let tile = reduce(batch, &chunks, &world.registry);
        assert_eq!(world.decode(tile.key(), &tile.encode(&world.registry)), tile);
        for (x, z) in (0..64).flat_map(|x| (0..64).map(move |z| (x, z))) {
            let chunk = &chunks[z / 16 * 4 + x / 16];
            let runs = tile.column(x, z);
            let at = |y| batch.corner().block(x as i32, y, z as i32);
            assert_eq!(
                runs.first().map(|it| (it.top, it.block)),
                chunk.top_block(at(0).x, at(0).z)
            );
            for run in runs {
                assert_eq!(chunk.block(at(run.top)), Some(run.block));
                assert_eq!(chunk.biome(at(run.top)), Some(run.biome));
            }
            for y in dimension.height().min_y()..=dimension.height().max_y() {
                let is_air = chunk.block(at(y)).unwrap().is_air();
                let is_in_run = runs.iter().any(|run| (run.bottom..=run.top).contains(&y));
                let is_cave = is_air && is_in_run && dimension == Dimension::OVERWORLD;
                assert!(is_air != is_in_run || is_cave, "{dimension} at {:?}", at(y));
            }
        }
    }
}

#[test]
fn air_is_a_tiny_tile() {
    let world = World::terrain(1, &Dimension::END);
    let key = TileKey { level: 0, x: 6, z: 0 };
    let payload = world.reduced(BatchPos::new(6, 0));
    assert!(payload.bytes.len() < 200, "{}", payload.bytes.len());
    assert!(world.decode(key, &payload).columns().all(<[_]>::is_empty));
    assert_eq!(world.exact(key), payload);
}

#[test]
fn a_tower_shows_at_every_level_and_the_rest_is_sampled_or_empty() {
    let world = World::flat();
    let mut chunks = world.chunks(ORIGIN.corner(), 4);
    fill(&world, &mut chunks, [37..=37, 64..=200, 21..=21], "bricks");
    fill(&world, &mut chunks, [0..=0, 64..=64, 0..=0], "poppy");
    let tower = reduce(ORIGIN, &chunks, &world.registry);
    let plain = world.reduced(ORIGIN);
    let stored =
        |batch| if batch == ORIGIN { tower.encode(&world.registry) } else { plain.clone() };
    for level in 1..=8 {
        let key = TileKey { level, x: 0, z: 0 };
        let finished = [BatchPos::new(1, 0), ORIGIN];
        let tile = world.decode(key, &world.assemble(key, &finished, stored));
        assert!(spell(&world, &tile, 37 >> level, 21 >> level).starts_with("200..-64 bricks"));
        assert_eq!(tile.columns().filter(|runs| runs[0].top == 63).count(), 4095);
        assert!(!tile.is_exact() && tile.columns().all(|runs| runs.last().unwrap().bottom == -64));

        let reduced = |batch| Ok(Arc::from(stored(batch).bytes));
        let source = TileSource {
            sampler: None,
            finished: &finished,
            unknown: &[],
            reduced: &reduced,
            summary: None,
        };
        let bare = assemble(key, &source, 0, world.dimension.height(), &world.registry).unwrap();
        let filled = world.decode(key, &bare).columns().filter(|runs| !runs.is_empty()).count();
        assert_eq!(filled, (8192 >> (2 * level)).max(1));
    }
    let key = TileKey { level: 1, x: 0, z: 0 };
    assert!(world.decode(key, &world.assemble(key, &batches(key), stored)).is_exact());
}

#[test]
fn a_version_follows_the_contents_and_not_the_registry() {
    let version = |first: &str, block: &str| {
        let world = World::flat();
        world.registry.block(first).unwrap();
        let mut chunks = world.chunks(ORIGIN.corner(), 4);
        fill(&world, &mut chunks, [1..=1, 64..=64, 1..=1], block);
        reduce(ORIGIN, &chunks, &world.registry).encode(&world.registry).version
    };
    assert_eq!(version("mod:a", "mod:b"), version("mod:b", "mod:b"));
    assert_ne!(version("mod:a", "mod:a"), version("mod:b", "mod:b"));
}

//! The fast path, beside the chunks that it stands for.

use super::*;
use crate::Run;

/// The share of the columns of the tiles `keys` for which `agree(sampled, exact)` holds.
fn shares<const N: usize>(
    world: &World,
    keys: &[TileKey],
    agree: impl Fn(&[Run], &[Run]) -> [bool; N],
) -> [f64; N] {
    let mut counts = [0; N];
    for key in keys {
        let [sampled, exact] =
            [world.sampled(*key), world.exact(*key)].map(|it| world.decode(*key, &it));
        assert!(exact.is_exact() && !sampled.is_exact());
        for (sampled, exact) in sampled.columns().zip(exact.columns()) {
            counts
                .iter_mut()
                .zip(agree(sampled, exact))
                .for_each(|(sum, it)| *sum += u32::from(it));
        }
    }
    counts.map(|count| f64::from(count) / 4096.0 / keys.len() as f64)
}

/// Whether the height, the top block and the biome agree.
fn surfaces(world: &World, slack: u32) -> impl Fn(&[Run], &[Run]) -> [bool; 3] {
    move |sampled, exact| {
        let is_bulky = |it: &&Run| world.registry.opacity(it.block) > 0;
        match [sampled, exact].map(|runs| runs.iter().find(is_bulky)) {
            [Some(a), Some(b)] => {
                [a.top.abs_diff(b.top) <= slack, a.block == b.block, a.biome == b.biome]
            }
            [a, b] => [a.is_none() && b.is_none(); 3],
        }
    }
}

#[track_caller]
fn assert_at_least<const N: usize>(shares: [f64; N], least: [f64; N]) {
    assert!(shares.iter().zip(least).all(|(share, least)| *share >= least), "{shares:?}");
}

#[test]
fn the_near_overworld_is_sampled_down_to_its_trees() {
    let world = World::terrain(1, &Dimension::OVERWORLD);
    let mut keys: Vec<_> = (-8..8).map(|at| TileKey { level: 0, x: at * 17, z: at * at }).collect();
    keys.push(TileKey { level: 0, x: -468_000, z: 468_000 });
    assert_at_least(shares(&world, &keys, surfaces(&world, 1)), [0.99, 0.99, 0.98]);
}

#[test]
fn the_far_overworld_is_sampled_close_to_its_heights() {
    let world = World::terrain(7, &Dimension::OVERWORLD);
    let keys = [(1, 9, -4), (2, -1, 0), (2, 5, 3), (3, 1, -2)].map(|(level, x, z)| TileKey {
        level,
        x,
        z,
    });
    assert_at_least(shares(&world, &keys, surfaces(&world, 4)), [0.8, 0.8, 0.95]);
}

#[test]
fn the_nether_and_the_end_are_sampled_inside_and_underneath() {
    for (dimension, x) in [(Dimension::NETHER, 3), (Dimension::END, 0), (Dimension::END, 21)] {
        let world = World::terrain(1, &dimension);
        let keys = [TileKey { level: 0, x: x * 2, z: -1 }, TileKey { level: 1, x, z: 0 }];
        let agree = |sampled: &[Run], exact: &[Run]| {
            let has = |runs: &[Run], y| runs.iter().any(|run| (run.bottom..=run.top).contains(&y));
            let wrong = (0..128).filter(|y| has(sampled, *y) != has(exact, *y)).count();
            [wrong <= 4, surfaces(&world, 1)(sampled, exact)[2]]
        };
        assert_at_least(shares(&world, &keys, agree), [0.9, 0.95]);
    }
}

#[test]
fn every_level_can_be_sampled_at_the_edge_of_the_world() {
    for dimension in [Dimension::OVERWORLD, Dimension::NETHER, Dimension::END] {
        let world = World::terrain(2, &dimension);
        for level in 0..=8 {
            let key = TileKey { level, x: 468_749 >> level, z: -468_750 >> level };
            let tile = world.decode(key, &world.sampled(key));
            let floor = Some(dimension.height().min_y());
            let is_closed = tile.columns().all(|runs| runs.last().map(|it| it.bottom) == floor);
            assert_eq!(is_closed, dimension != Dimension::END, "{dimension} at level {level}");
        }
    }
}

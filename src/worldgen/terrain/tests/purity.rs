//! A chunk depends on the seed, the dimension and the position, and on nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::thread;

use chunkloom_actors::model::{Biome, hash, raw};
use pulp::Arch;

use super::*;

fn places() -> Vec<ChunkPos> {
    let centres = [(0, 0), (FAR, FAR), (-FAR, -FAR), (FAR, -FAR), (-FAR, FAR)];
    let around = |(x, z)| grid(ChunkPos::new(x, z), 1, 1).chain(grid(ChunkPos::new(x, z), 1, 29));
    centres.into_iter().flat_map(around).collect()
}

fn contents(world: &World, places: &[ChunkPos]) -> BTreeMap<ChunkPos, (u64, [Option<Biome>; 16])> {
    let describe = |chunk: Chunk| {
        let biome = |cell: usize| {
            chunk.biome(chunk.pos().block(cell as i32 % 4 * 4, 64, cell as i32 / 4 * 4))
        };
        (chunk.pos(), (raw::hash_blocks(&chunk, &world.registry), std::array::from_fn(biome)))
    };
    world.chunks(places.iter().copied()).into_iter().map(describe).collect()
}

fn digest(world: &World) -> u64 {
    contents(world, &places()).values().fold(0, |sum, (digest, _)| hash::combine(sum, *digest))
}

#[test]
fn generation_is_pure_forwards_backwards_shuffled_and_in_parallel() {
    for dimension in &DIMENSIONS {
        let world = World::new(7, dimension);
        let mut places = places();
        let forwards = contents(&world, &places);
        places.reverse();
        assert_eq!(contents(&World::new(7, dimension), &places), forwards);
        places.sort_by_key(|pos| hash::mix(pos.bits()));
        assert_eq!(contents(&world, &places), forwards);
        let parallel: BTreeMap<_, _> = thread::scope(|scope| {
            let workers: Vec<_> =
                places.chunks(12).map(|share| scope.spawn(|| contents(&world, share))).collect();
            workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
        });
        assert_eq!(parallel, forwards);
    }
}

#[test]
fn the_portable_kernels_make_the_same_chunks() {
    for dimension in &DIMENSIONS {
        let terrain = Terrain::with_arch(7, dimension, Arch::Scalar);
        let portable = World { terrain, ..World::new(7, dimension) };
        assert_eq!(digest(&portable), digest(&World::new(7, dimension)));
    }
}

/// A change that is meant to alter terrain must also raise `Generator::version`, once released.
#[test]
fn every_machine_and_build_makes_the_same_chunks() {
    let digests = DIMENSIONS.map(|dimension| digest(&World::new(7, &dimension)));
    assert_eq!(digests, [0x99704b62b887c313, 0xded82b0490ee5209, 0xe3f28e282c46821f]);
}

#[test]
fn every_bit_of_the_seed_and_the_name_of_the_dimension_matter() {
    let seeds = [0, 1, -1, 1 << 32, u32::MAX.into(), i64::MIN, i64::MAX];
    let mut worlds: Vec<_> = seeds.map(|seed| World::new(seed, &Dimension::OVERWORLD)).into();
    worlds.extend(["moon", "mars"].map(|name| World::new(0, &name.parse().unwrap())));
    let origin = |world: &World| world.chunks([ChunkPos::new(0, 0)])[0].digest(&world.registry);
    assert_eq!(worlds.iter().map(origin).collect::<BTreeSet<_>>().len(), worlds.len());
}

#[test]
fn no_position_or_height_range_causes_a_panic() {
    let edges = [i32::MIN, i32::MIN >> 4, i32::MAX >> 4, i32::MAX];
    for kind in &DIMENSIONS {
        for dimension in &DIMENSIONS {
            let world = World { terrain: Terrain::new(3, kind), ..World::new(3, dimension) };
            assert_eq!(world.chunks(edges.map(|edge| ChunkPos::new(edge, edge))).len(), 4);
        }
    }
}

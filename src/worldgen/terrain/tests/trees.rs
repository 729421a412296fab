//! Trees are whole, whichever chunks they span.

use rustc_hash::{FxHashMap, FxHashSet};

use super::*;
use crate::worldgen::blocks::Block::{self, *};
use crate::worldgen::terrain::Variant;
use crate::worldgen::trees::{REACH, Tree};

fn plans(world: &World, pos: ChunkPos) -> Vec<Tree> {
    match &world.terrain.variant {
        Variant::Overworld(overworld) => {
            overworld.chunk_shape(pos, &Default::default()).trees().collect()
        }
        Variant::Nether(nether) => nether.chunk_shape(pos).trees().collect(),
        Variant::End(end) => end.chunk_shape(pos).trees().collect(),
    }
}

/// Checks every tree that `pos` plans against the chunks around it. Returns those that span several.
fn check_trees(world: &World, pos: ChunkPos) -> Vec<Tree> {
    let mut trees = plans(world, pos);
    if trees.is_empty() {
        return trees;
    }
    let chunks: FxHashMap<_, _> = grid(pos, 1, 1).zip(world.chunks(grid(pos, 1, 1))).collect();
    let soils = [Dirt, Podzol, CrimsonNylium, WarpedNylium, EndStone].map(Block::state);
    trees.retain(|tree| {
        let home = &chunks[&tree.foot.chunk()];
        let ground = home.block(tree.foot.offset(0, -1, 0)).unwrap();
        assert!(soils.contains(&ground), "{tree:?} is on {}", world.registry.name(ground));
        assert!(!soils.contains(&home.block(tree.foot).unwrap()), "{tree:?} is buried");
        let mut spans_chunks = false;
        tree.blocks(|[dx, dy, dz], block| {
            let at = tree.foot.offset(dx, dy, dz);
            let found = chunks[&at.chunk()].block(at).unwrap();
            assert!(dx.abs().max(dz.abs()) <= REACH, "{tree:?} reaches too far");
            // The ground or another tree may have got there first.
            let is_there = world.registry.is_solid(found) || found == Water.state();
            assert!(is_there, "{tree:?} lacks {block:?} at {at}");
            spans_chunks |= found == block.state() && at.chunk() != home.pos();
        });
        spans_chunks
    });
    trees
}

#[test]
fn every_species_stands_on_the_ground_and_is_whole_across_borders() {
    let mut species = FxHashSet::default();
    for (dimension, radius) in DIMENSIONS.iter().zip([7, 2, 3]) {
        let world = World::new(1, dimension);
        for centre in [ChunkPos::new(0, 0), ChunkPos::new(500 - FAR, FAR - 500)] {
            let spanning = grid(centre, radius, 67).flat_map(|pos| check_trees(&world, pos));
            species.extend(spanning.map(|tree| tree.species));
        }
    }
    assert_eq!(species.len(), 15, "{species:?}");
}

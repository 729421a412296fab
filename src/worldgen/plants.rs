//! Things that grow in one column: grass, flowers, cacti, kelp and the like.

use std::ops::RangeInclusive;

use chunkloom_actors::model::hash::Random;

use super::blocks::Block::{self, *};
use super::canvas::Canvas;
use super::column::Column;
use super::{SEA_LEVEL, habitat};

/// Perhaps grows one of the habitat's plants at `x`, `z`. Trees must be drawn first.
#[inline]
pub(super) fn grow(canvas: &mut Canvas, x: i32, z: i32, column: &Column) {
    let mut random = Random::new(column.random_bits);
    let Some(plant) = habitat::pick(column.habitat.plants, random.below(1000)) else { return };
    let y = column.top + 1;
    let depth = if column.is_dry { 0 } else { SEA_LEVEL - column.top };
    let ground = canvas.get(x, column.top, z);
    if ground.is_open() || !can_grow(canvas, plant, ground, [x, y, z]) {
        return;
    }
    let mut stalk = |heights: RangeInclusive<i32>, stem, tip| {
        let height = random.between(*heights.start(), *heights.end());
        let medium = canvas.get(x, y, z);
        if (y..y + height).all(|y| canvas.get(x, y, z) == medium) {
            (y..y + height - 1).for_each(|y| canvas.set(x, y, z, stem));
            canvas.set(x, y + height - 1, z, tip);
        }
    };
    match plant {
        TallGrass => stalk(2..=2, TallGrass, TallGrassTop),
        Cactus | SugarCane => stalk(2..=3, plant, plant),
        Basalt => stalk(1..=5, Basalt, Basalt),
        Bamboo => stalk(6..=14, Bamboo, BambooTop),
        Kelp if depth > 5 => stalk(2..=(depth - 3).min(18), KelpPlant, Kelp),
        Seagrass if depth > 1 => canvas.set(x, y, z, Seagrass),
        BrainCoral | TubeCoral | HornCoral if depth > 4 => stalk(1..=3, plant, plant),
        LilyPad if !column.is_dry && canvas.get(x, SEA_LEVEL + 1, z) == Air => {
            canvas.set(x, SEA_LEVEL + 1, z, plant)
        }
        Kelp | Seagrass | BrainCoral | TubeCoral | HornCoral | LilyPad => {}
        Poppy | Cornflower => canvas.set(x, y, z, flower(plant, column.patch)),
        _ => canvas.set(x, y, z, plant),
    }
}

#[inline]
fn can_grow(canvas: &Canvas, plant: Block, ground: Block, [x, y, z]: [i32; 3]) -> bool {
    let beside =
        |y| [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(dx, dz)| canvas.get(x + dx, y, z + dz));
    let room = canvas.get(x, y, z);
    match plant {
        Kelp | Seagrass | BrainCoral | TubeCoral | HornCoral | LilyPad => room == Water,
        _ if room != Air => false,
        // A cactus breaks beside any block, and what lies past the chunk's border is not known.
        Cactus => {
            let inside = (1..15).contains(&x) && (1..15).contains(&z) && (x + z) % 2 == 0;
            inside && matches!(ground, Sand | RedSand) && (y..y + 3).all(|y| beside(y) == [Air; 4])
        }
        SugarCane => matches!(ground, Sand | Grass) && beside(y - 1).contains(&Water),
        DeadBush => matches!(ground, Sand | RedSand | Terracotta),
        Fire | SoulFire | Basalt | CrimsonRoots | WarpedRoots => ground != Magma,
        _ => matches!(ground, Grass | Podzol | CoarseDirt | Mud),
    }
}

/// Flowers grow in drifts of one kind, which also keeps a subchunk's palette short.
fn flower(usual: Block, patch: f32) -> Block {
    match (usual, patch) {
        (Poppy, ..-0.5) => Dandelion,
        (Poppy, 0.9..) => OxeyeDaisy,
        (Cornflower, ..-0.5) => Allium,
        _ => usual,
    }
}

//! Veins of ore, and the ragged edge of the bedrock.

use std::ops::RangeInclusive;

use chunkloom_actors::model::hash::Random;

use super::blocks::Block::{self, *};
use super::canvas::Canvas;

/// One kind of vein.
pub(super) struct Ore {
    /// What it is in ordinary rock, and in deepslate.
    blocks: [Block; 2],
    heights: RangeInclusive<i32>,
    /// In each chunk. Those that fall in the air are lost.
    veins: u32,
    /// The length of the random walk that draws a vein, up to 16.
    steps: u32,
}

const fn ore(blocks: [Block; 2], heights: RangeInclusive<i32>, veins: u32, steps: u32) -> Ore {
    Ore { blocks, heights, veins, steps }
}

pub(super) const OVERWORLD: &[Ore] = &[
    ore([CoalOre, DeepslateCoalOre], 0..=200, 30, 14),
    ore([IronOre, DeepslateIronOre], -56..=62, 14, 9),
    ore([IronOre, DeepslateIronOre], 96..=240, 12, 9),
    ore([CopperOre, DeepslateCopperOre], 0..=47, 6, 12),
    ore([GoldOre, DeepslateGoldOre], -60..=24, 4, 8),
    ore([LapisOre, DeepslateLapisOre], -48..=24, 3, 7),
    ore([RedstoneOre, DeepslateRedstoneOre], -62..=-8, 6, 8),
    ore([DiamondOre, DeepslateDiamondOre], -62..=-24, 3, 5),
    ore([EmeraldOre; 2], 112..=240, 8, 1),
];

pub(super) const NETHER: &[Ore] = &[
    ore([NetherQuartzOre; 2], 10..=117, 16, 12),
    ore([NetherGoldOre; 2], 10..=117, 9, 8),
    ore([Magma; 2], 26..=36, 4, 16),
    ore([AncientDebris; 2], 8..=22, 1, 2),
];

/// Puts veins into the rock. A vein ends at the chunk's border, which it is too small to betray.
pub(super) fn scatter(canvas: &mut Canvas, ores: &[Ore], random: &mut Random) {
    let skyline = canvas.skyline();
    for ore in ores {
        for _ in 0..ore.veins {
            let y = random.between(*ore.heights.start(), *ore.heights.end());
            let (place, turns) = (random.bits(), random.bits());
            if y < skyline {
                vein(canvas, ore, [place as i32 & 15, y, (place >> 4) as i32 & 15], turns);
            }
        }
    }
}

fn vein(canvas: &mut Canvas, ore: &Ore, [mut x, mut y, mut z]: [i32; 3], mut turns: u64) {
    const MOVES: [[i32; 3]; 8] = [
        [1, 0, 0],
        [-1, 0, 0],
        [0, 1, 0],
        [0, -1, 0],
        [0, 0, 1],
        [0, 0, -1],
        [1, 0, 1],
        [-1, 0, -1],
    ];
    for _ in 0..ore.steps {
        canvas.change(x, y, z, |rock| match rock {
            Stone | Granite | Diorite | Andesite | Netherrack => ore.blocks[0],
            Deepslate | Tuff => ore.blocks[1],
            other => other,
        });
        let [dx, dy, dz] = MOVES[turns as usize % 8];
        x += dx;
        y += dy;
        z += dz;
        turns /= 8;
    }
}

/// A whole layer of bedrock at `y`, which thins out over three more, upwards if `direction` is 1.
pub(super) fn bedrock(canvas: &mut Canvas, y: i32, direction: i32, random: &mut Random) {
    let mut thickness = [0; 256];
    for eight in thickness.as_chunks_mut().0 {
        *eight = (random.bits() & 0x0303_0303_0303_0303).to_le_bytes();
    }
    for depth in 0..4 {
        let Some(layer) = canvas.layer(y + direction * i32::from(depth)) else { continue };
        for (cell, thickness) in layer.iter_mut().zip(thickness) {
            *cell = if thickness >= depth { Bedrock as u8 } else { *cell };
        }
    }
}

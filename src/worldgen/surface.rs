//! Soil, sand, snow and ice: what covers the rock of an overworld column.

use super::SEA_LEVEL;
use super::blocks::Block::{self, *};
use super::canvas::Canvas;
use super::column::Column;
use super::habitat::Soil;

/// Ground steeper than this is bare rock.
const CLIFF_SLOPE: f32 = 1.35;

/// The beds of a mesa, from the bottom up. They repeat.
const STRATA: [(Block, i32); 10] = [
    (Terracotta, 3),
    (OrangeTerracotta, 2),
    (Terracotta, 1),
    (YellowTerracotta, 2),
    (BrownTerracotta, 1),
    (Terracotta, 3),
    (RedTerracotta, 2),
    (WhiteTerracotta, 1),
    (OrangeTerracotta, 3),
    (RedTerracotta, 1),
];

/// What covers `column`.
#[inline]
pub(super) fn soil(column: &Column) -> Soil {
    let Soil { top, under } = column.habitat.soil;
    // A little chance in each threshold frays the edges of cliffs and patches.
    let fray = f32::from((column.random_bits >> 32) as u8) / 255.0 - 0.5;
    let is_cliff = column.slope + 0.4 * fray > CLIFF_SLOPE;
    match top {
        RedSand if is_cliff || column.top > 84 => Soil { top: Terracotta, under },
        Sand if is_cliff => Soil { top: Sandstone, under },
        _ if is_cliff => Soil { top: Stone, under: Stone },
        Grass if column.is_under_sea() => Soil { top: Mud, under },
        _ if column.patch + 1.1 * fray > 1.1 => Soil { top: column.habitat.patches, under },
        _ => Soil { top, under },
    }
}

/// Covers the rock at `x`, `z`, and freezes the water over it if it is cold.
#[inline]
pub(super) fn cover(canvas: &mut Canvas, x: i32, z: i32, column: &Column) {
    let soil = soil(column);
    let (top_depth, depth) = match soil.under {
        Sandstone => (3, 6),
        Terracotta => (1, (column.top - SEA_LEVEL).max(4)),
        _ => (1, 3 + (column.random_bits >> 40 & 1) as i32),
    };
    for y in (column.top - depth + 1..=column.top).rev() {
        let block = if y > column.top - top_depth { soil.top } else { soil.under };
        let block = if block == Terracotta { stratum(y) } else { block };
        if canvas.get(x, y, z).is_open() {
            canvas.change(x, y + 1, z, Block::firm);
            break;
        }
        canvas.set(x, y, z, block);
    }
    if canvas.get(x, column.top - depth, z).is_open() {
        canvas.change(x, column.top - depth + 1, z, Block::firm);
    }
    if is_iced(column) {
        canvas.set(x, SEA_LEVEL, z, Ice);
    }
}

/// The block that [`cover`] puts at the top of `column`.
#[inline]
pub(super) fn top_block(column: &Column) -> Block {
    match soil(column).top {
        Terracotta => stratum(column.top),
        other => other,
    }
}

/// Whether there is water over `column`, and ice on that.
#[inline]
pub(super) fn is_iced(column: &Column) -> bool {
    // Over deep water, lanes of open sea part the ice into floes.
    let is_lane = column.patch.abs() < 0.012 * (SEA_LEVEL - 8 - column.top) as f32;
    column.habitat.frozen && column.is_under_sea() && !is_lane
}

pub(super) fn holds_snow(ground: Block) -> bool {
    matches!(ground, Grass | Sand | Gravel)
}

/// Some boughs stay bare, so that a winter forest still reads as a forest from above.
pub(super) fn has_snowy_bough(column: &Column) -> bool {
    column.random_bits >> 41 & 3 == 0
}

/// Lays snow on the ground at `x`, `z`, and on the tree above it.
pub(super) fn snow(canvas: &mut Canvas, x: i32, z: i32, column: &Column) {
    let ground = canvas.get(x, column.top, z);
    if holds_snow(ground) && canvas.get(x, column.top + 1, z) == Air {
        canvas.set(x, column.top + 1, z, SnowLayer);
        canvas.set(x, column.top, z, if ground == Grass { SnowyGrass } else { ground });
    }
    let highest = (column.top + 1..=canvas.skyline()).rfind(|y| canvas.get(x, *y, z) != Air);
    if let Some(y) =
        highest.filter(|y| canvas.get(x, *y, z).is_foliage() && has_snowy_bough(column))
    {
        canvas.set(x, y + 1, z, SnowLayer);
    }
}

fn stratum(y: i32) -> Block {
    let mut rest = y.rem_euclid(STRATA.iter().map(|(_, thickness)| thickness).sum());
    let bed = STRATA.iter().find(|(_, thickness)| {
        rest -= thickness;
        rest < 0
    });
    bed.map_or(Terracotta, |(block, _)| *block)
}

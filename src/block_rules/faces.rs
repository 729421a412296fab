//! How much of a block's face is filled, which decides what can be fixed to it.

use std::ops::Range;

use super::block::Block;
use super::catalogue::Family;
use crate::{BoundingBox, Face, Position};

/// A rectangle of a face, in sixteenths of a block. On the top and the bottom it is x, then z.
pub(crate) type Patch = [Range<u8>; 2];

pub(crate) const WHOLE: Patch = [0..16, 0..16];
pub(crate) const CENTRE: Patch = [7..9, 7..9];
const RIM: [Patch; 4] = [[0..16, 0..2], [0..16, 14..16], [0..2, 0..16], [14..16, 0..16]];

/// Whether the block's collision boxes, taken together, fill `patch` of its `face`.
pub(crate) fn covers(block: Block<'_>, face: Face, [across, along]: Patch) -> bool {
    let middle = |pixel: u8| (f64::from(pixel) + 0.5) / 16.0;
    let is_filled = |u, v| {
        let point = just_inside(face, middle(u), middle(v));
        block.boxes().iter().any(|it| contains(it, point))
    };
    is_cube(block) || across.into_iter().all(|u| along.clone().all(|v| is_filled(u, v)))
}

fn just_inside(face: Face, u: f64, v: f64) -> Position {
    const NEAR: f64 = 0.001;
    match face {
        Face::Down => Position::new(u, NEAR, v),
        Face::Up => Position::new(u, 1.0 - NEAR, v),
        Face::North => Position::new(u, v, NEAR),
        Face::South => Position::new(u, v, 1.0 - NEAR),
        Face::West => Position::new(NEAR, v, u),
        Face::East => Position::new(1.0 - NEAR, v, u),
    }
}

fn contains(BoundingBox { min, max }: &BoundingBox, point: Position) -> bool {
    (min.x..max.x).contains(&point.x)
        && (min.y..max.y).contains(&point.y)
        && (min.z..max.z).contains(&point.z)
}

fn bears(block: Block<'_>, face: Face, patch: Patch) -> bool {
    // Entities sink into these a little, but blocks do not.
    let is_soft_cube = matches!(block.name(), "soul_sand" | "mud") || block.has("layers", "8");
    is_soft_cube || (block.family() != Family::Leaves && covers(block, face, patch))
}

/// Whether all of the face bears weight, as a ladder or a door needs.
pub(crate) fn is_sturdy(block: Block<'_>, face: Face) -> bool {
    bears(block, face, WHOLE)
}

/// Whether the middle of the face bears weight, as a torch or a lantern needs.
pub(crate) fn has_sturdy_centre(block: Block<'_>, face: Face) -> bool {
    bears(block, face, CENTRE)
}

/// Whether the edge of the top bears weight, as a rail needs.
pub(crate) fn has_sturdy_rim(block: Block<'_>) -> bool {
    RIM.into_iter().all(|patch| bears(block, Face::Up, patch))
}

pub(crate) fn is_cube(block: Block<'_>) -> bool {
    let (low, high) = (Position::new(0.0, 0.0, 0.0), Position::new(1.0, 1.0, 1.0));
    block.boxes() == [BoundingBox { min: low, max: high }]
}

//! Blocks that fill two places: doors, beds, tall plants and extended pistons.

use super::block::Block;
use super::catalogue::Family;
use super::direction::Direction;
use crate::Face;

/// The side on which the rest of `block` is, if it has two halves.
pub(crate) fn other_side(block: Block<'_>) -> Option<Face> {
    let is_seedling =
        block.name() == "pitcher_crop" && matches!(block.get("age"), Some("0" | "1" | "2"));
    match block.get("half") {
        Some("lower") if !is_seedling => Some(Face::Up),
        Some("upper") => Some(Face::Down),
        _ if block.has("part", "foot") || block.flag("extended") => block.facing(),
        _ if block.has("part", "head") || block.name() == "piston_head" => {
            block.facing().map(Face::opposite)
        }
        _ => None,
    }
}

/// Whether `other`, which is on the `side` of `block`, is its other half.
pub(crate) fn are_pair(block: Block<'_>, side: Face, other: Block<'_>) -> bool {
    let is_piston = |it: Block<'_>| it.name().contains("piston");
    (block.name() == other.name() || (is_piston(block) && is_piston(other)))
        && other_side(block) == Some(side)
        && other_side(other) == Some(side.opposite())
}

/// The top of a door or a plant, or the head of a bed, that is placed along with `first`.
pub(crate) fn second_half(first: Block<'_>) -> Block<'_> {
    match first.family() {
        Family::Bed => first.with("part", "head"),
        _ => first.with("half", "upper"),
    }
}

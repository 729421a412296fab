//! Chests, which join in pairs.

use super::site::Site;
use crate::Face;
use crate::block_rules::block::Block;
use crate::block_rules::direction::Direction;

/// The side on which the other half of a double chest is.
fn joined_side(chest: Block<'_>) -> Option<Face> {
    match chest.get("type")? {
        "left" => chest.facing().map(Face::right),
        "right" => chest.facing().map(Face::left),
        _ => None,
    }
}

fn joined(chest: Block<'_>, side: Face) -> Block<'_> {
    chest.with("type", if chest.facing() == Some(side.left()) { "left" } else { "right" })
}

/// A new chest. A player who sneaks joins it only to the chest whose side they click.
pub(super) fn placed<'a>(chest: Block<'a>, site: &Site<'_, 'a>) -> Block<'a> {
    let facing_of_single = |side: Face| {
        let other = site.beside(side)?;
        let is_single = other.name() == chest.name() && other.has("type", "single");
        other.facing().filter(|it| is_single && side.is_horizontal() && it.axis() != side.axis())
    };
    let facing = site.heading().opposite();
    let partner = if site.click.is_sneaking {
        let side = site.click.face.opposite();
        facing_of_single(side).map(|facing| (side, facing))
    } else {
        let mut sides = [facing.right(), facing.left()].into_iter();
        sides.find(|side| facing_of_single(*side) == Some(facing)).map(|side| (side, facing))
    };
    match partner {
        Some((side, facing)) => joined(chest.with_facing(facing), side),
        None => chest.with_facing(facing),
    }
}

/// `chest` once the block on its `side` has become `other`.
pub(super) fn updated<'a>(chest: Block<'a>, side: Face, other: Block<'_>) -> Block<'a> {
    let is_partner = other.name() == chest.name()
        && other.facing() == chest.facing()
        && joined_side(other) == Some(side.opposite());
    match joined_side(chest) {
        None if is_partner => joined(chest, side),
        Some(joined) if joined == side && !is_partner => chest.with("type", "single"),
        _ => chest,
    }
}

//! Blocks that are fixed to a floor, a wall or a ceiling, and look different on each.

use super::items;
use super::site::Site;
use crate::Face;
use crate::block_rules::block::Block;
use crate::block_rules::catalogue::Family;
use crate::block_rules::direction::{self, Direction};
use crate::block_rules::faces::is_sturdy;
use crate::block_rules::support;

pub(super) fn is_mounted(block: Block<'_>) -> bool {
    matches!(
        block.family(),
        Family::Switch | Family::Lantern | Family::WallFixture | Family::Multiface
    ) || matches!(block.name(), "grindstone" | "bell" | "cocoa" | "pointed_dripstone")
        || items::wall_variant(block).is_some()
}

/// `block` fixed to the best side that will hold it.
pub(super) fn mounted<'a>(block: Block<'a>, site: &Site<'_, 'a>) -> Option<Block<'a>> {
    let mut states = site.sides().into_iter().filter_map(|side| match side {
        _ if block.family() == Family::Multiface => covering(block, side, site),
        Face::Down => on_floor(block, site),
        Face::Up => on_ceiling(block, site),
        _ => on_wall(block, side, site),
    });
    states.find(|state| support::is_supported(*state, site.pos, site.draft))
}

fn on_floor<'a>(block: Block<'a>, site: &Site<'_, 'a>) -> Option<Block<'a>> {
    let sixteenth = direction::sector(site.click.facing, 16);
    match (block.family(), block.name()) {
        (Family::HangingSign | Family::WallFixture, _) | (_, "cocoa") => None,
        (Family::Sign | Family::Banner, _) => Some(rotated(block, sixteenth + 8)),
        // A head's rotation counts from the opposite side to a sign's.
        (Family::Head, _) => Some(rotated(block, sixteenth)),
        (_, "pointed_dripstone") => Some(block.with("vertical_direction", "up")),
        _ => Some(attached(block, "floor").with_facing(site.heading())),
    }
}

fn on_ceiling<'a>(block: Block<'a>, site: &Site<'_, 'a>) -> Option<Block<'a>> {
    match (block.family(), block.name()) {
        (Family::HangingSign, _) => Some(hanging_sign(block, site)),
        (Family::Lantern, _) => Some(block.with_flag("hanging", true)),
        (Family::Switch, _) | (_, "grindstone" | "bell") => {
            Some(attached(block, "ceiling").with_facing(site.heading()))
        }
        (_, "pointed_dripstone") => Some(block.with("vertical_direction", "down")),
        _ => None,
    }
}

fn on_wall<'a>(block: Block<'a>, side: Face, site: &Site<'_, 'a>) -> Option<Block<'a>> {
    let block = items::wall_variant(block).unwrap_or(block);
    let outward = block.with("face", "wall").with_facing(side.opposite());
    let is_wall = |side: Face| site.beside(side).is_some_and(|it| is_sturdy(it, side.opposite()));
    match (block.family(), block.name()) {
        (Family::Lantern, _) | (_, "pointed_dripstone") => None,
        (Family::WallHead, _) => (!site.beside(side)?.is_replaceable()).then_some(outward),
        // It sticks out from the wall, so it is held by an end and not by its back.
        (Family::WallHangingSign, _) => {
            let is_sign = |end| site.beside(end).is_some_and(|it| it.family() == block.family());
            let is_held =
                [side.left(), side.right()].into_iter().any(|it| is_wall(it) || is_sign(it));
            (is_held && side.axis() != site.click.face.axis()).then_some(outward)
        }
        (_, "cocoa") => Some(block.with_facing(side)),
        (_, "bell") => {
            let walls = if is_wall(side.opposite()) { "double_wall" } else { "single_wall" };
            Some(attached(block, walls).with_facing(side))
        }
        _ => Some(outward),
    }
}

/// Bells call the property `attachment`, and the others call it `face`.
fn attached<'a>(block: Block<'a>, surface: &str) -> Block<'a> {
    block.with("face", surface).with("attachment", surface)
}

fn rotated(block: Block<'_>, sixteenths: usize) -> Block<'_> {
    block.with("rotation", &(sixteenths % 16).to_string())
}

/// On two chains it lies square to the grid. Where they meet in a point, it can turn freely.
fn hanging_sign<'a>(sign: Block<'a>, site: &Site<'_, 'a>) -> Block<'a> {
    let is_wide = |it: Block<'_>| is_sturdy(it, Face::Down) || it.name().ends_with("hanging_sign");
    if !site.click.is_sneaking && site.beside(Face::Up).is_some_and(is_wide) {
        return rotated(sign, direction::sector(site.click.facing, 4) * 4 + 8);
    }
    rotated(sign, direction::sector(site.click.facing, 16) + 8).with_flag("attached", true)
}

/// A vine or lichen that covers `side`, as well as what it covers there already.
fn covering<'a>(block: Block<'a>, side: Face, site: &Site<'_, 'a>) -> Option<Block<'a>> {
    let block = if site.old.name() == block.name() { site.old } else { block };
    let is_free = block.has(side.name(), "false");
    (is_free && support::can_cling(block, site.pos, side, site.draft)?)
        .then(|| block.with_flag(side.name(), true))
}

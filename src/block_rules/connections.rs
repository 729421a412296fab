//! Blocks whose shape follows from their neighbours: fences, panes, walls, stairs and wires.

use super::block::Block;
use super::catalogue::Family;
use super::direction::{Direction, HORIZONTAL};
use super::draft::Draft;
use super::faces::{CENTRE, Patch, covers, is_sturdy};
use super::plants;
use crate::{BlockPos, Face};

/// `block` in the shape that it takes at `pos`. An arm towards an unloaded chunk stays as it is.
pub(crate) fn shaped<'a>(block: Block<'a>, pos: BlockPos, draft: &Draft<'a>) -> Block<'a> {
    match (block.family(), block.name()) {
        (Family::Fence | Family::Pane, _) | (_, "tripwire") => {
            HORIZONTAL.into_iter().fold(block, |block, side| match draft.beside(pos, side) {
                Some(other) => block.with_flag(side.name(), connects(block, side, other)),
                None => block,
            })
        }
        (Family::Wall, _) => wall(block, pos, draft),
        (Family::Stairs, _) => block.with("shape", corner(block, pos, draft).unwrap_or("straight")),
        (Family::Gate, _) => {
            let ends = block.facing().into_iter().flat_map(|it| [it.left(), it.right()]);
            let mut posts = ends.filter_map(|side| draft.beside(pos, side));
            block.with_flag("in_wall", posts.any(|it| it.family() == Family::Wall))
        }
        (_, "grass_block" | "podzol" | "mycelium") => {
            let above = draft.beside(pos, Face::Up).map(Block::name);
            block.with_flag("snowy", matches!(above, Some("snow" | "snow_block" | "powder_snow")))
        }
        (_, "redstone_wire") => wire(block, pos, draft),
        _ => plants::tip_or_stem(block, pos, draft),
    }
}

fn connects(block: Block<'_>, side: Face, other: Block<'_>) -> bool {
    let is_wooden = |fence: Block<'_>| fence.name() != "nether_brick_fence";
    match (block.family(), other.family()) {
        _ if block.name() == "tripwire" => match other.name() {
            "tripwire_hook" => other.facing() == Some(side.opposite()),
            name => name == "tripwire",
        },
        (Family::Fence, Family::Fence) => is_wooden(block) == is_wooden(other),
        (Family::Pane | Family::Wall, Family::Pane | Family::Wall) => true,
        (Family::Fence | Family::Wall, Family::Gate) => {
            other.facing().is_some_and(|it| it.axis() != side.axis())
        }
        (_, Family::ShulkerBox) => false,
        _ => match other.name() {
            "barrier" | "melon" | "pumpkin" | "carved_pumpkin" | "jack_o_lantern" => false,
            _ => is_sturdy(other, side.opposite()),
        },
    }
}

fn wall<'a>(mut wall: Block<'a>, pos: BlockPos, draft: &Draft<'a>) -> Block<'a> {
    let above = draft.beside(pos, Face::Up);
    for side in HORIZONTAL {
        let Some(other) = draft.beside(pos, side) else { continue };
        let height = match above {
            _ if !connects(wall, side, other) => "none",
            Some(above) if covers(above, Face::Down, arm(side)) => "tall",
            _ => "low",
        };
        wall = wall.with(side.name(), height);
    }
    wall.with_flag("up", has_post(wall, above))
}

/// The strip from the middle of a wall to its `side`.
fn arm(side: Face) -> Patch {
    match side {
        Face::North => [7..9, 0..9],
        Face::South => [7..9, 7..16],
        Face::West => [0..9, 7..9],
        _ => [7..16, 7..9],
    }
}

fn has_post(wall: Block<'_>, above: Option<Block<'_>>) -> bool {
    let arms = |height| HORIZONTAL.map(|side| wall.has(side.name(), height));
    let [south, west, north, east] = arms("none").map(|is_missing| !is_missing);
    if north != south || west != east || !(north || west) {
        return true;
    }
    let Some(above) = above else { return false };
    let is_tall_run = matches!(arms("tall"), [true, _, true, _] | [_, true, _, true]);
    match above.family() {
        Family::Wall if above.flag("up") => true,
        _ if is_tall_run => false,
        Family::Torch | Family::Sign | Family::Banner | Family::PressurePlate => true,
        _ => covers(above, Face::Down, CENTRE),
    }
}

fn corner(stairs: Block<'_>, pos: BlockPos, draft: &Draft<'_>) -> Option<&'static str> {
    let facing = stairs.facing()?;
    let facing_at = |side| {
        let other = draft.beside(pos, side)?;
        let is_level = other.family() == Family::Stairs && other.get("half") == stairs.get("half");
        other.facing().filter(|_| is_level)
    };
    let turn_at = |side| facing_at(side).filter(|it| it.axis() != facing.axis());
    // A stair does not turn away from one that continues its row.
    let is_row_end = |side| facing_at(side) != Some(facing);
    if let Some(turn) = turn_at(facing).filter(|it| is_row_end(it.opposite())) {
        return Some(if turn == facing.left() { "outer_left" } else { "outer_right" });
    }
    let turn = turn_at(facing.opposite()).filter(|it| is_row_end(*it))?;
    Some(if turn == facing.left() { "inner_left" } else { "inner_right" })
}

fn wire<'a>(wire: Block<'a>, pos: BlockPos, draft: &Draft<'a>) -> Block<'a> {
    let link = |side| wire_link(pos, side, draft);
    HORIZONTAL.into_iter().fold(wire, |wire, side| {
        // With nothing to turn towards, a wire runs straight on; alone, it makes a cross.
        let runs_on = || link(side.left()).is_none() && link(side.right()).is_none();
        let value = link(side).unwrap_or_else(|| if runs_on() { "side" } else { "none" });
        wire.with(side.name(), value)
    })
}

fn wire_link(pos: BlockPos, side: Face, draft: &Draft<'_>) -> Option<&'static str> {
    let next = side.beside(pos);
    let other = draft.get(next)?;
    let has_wire = |step| draft.beside(next, step).is_some_and(|it| it.name() == "redstone_wire");
    if has_wire(Face::Up) && !draft.beside(pos, Face::Up).is_some_and(Block::is_opaque) {
        return Some(if is_sturdy(other, side.opposite()) { "up" } else { "side" });
    }
    let is_linked = match other.name() {
        "redstone_wire" | "redstone_block" | "redstone_torch" | "redstone_wall_torch" => true,
        "comparator" | "daylight_detector" | "detector_rail" | "target" | "tripwire_hook" => true,
        "repeater" => other.facing().is_some_and(|it| it.axis() == side.axis()),
        "observer" => other.facing() == Some(side),
        _ => matches!(other.family(), Family::Switch | Family::PressurePlate),
    };
    (is_linked || (has_wire(Face::Down) && !other.is_opaque())).then_some("side")
}

//! Which way round a new block goes.

use super::chests;
use super::site::Site;
use crate::Face;
use crate::block_rules::block::Block;
use crate::block_rules::catalogue::Family;
use crate::block_rules::direction::Direction;
use crate::block_rules::faces::is_cube;

/// `block` turned as the click asks.
pub(super) fn oriented<'a>(block: Block<'a>, site: &Site<'_, 'a>) -> Block<'a> {
    let heading = site.heading();
    let face = site.click.face;
    match block.family() {
        Family::Slab => block.with("type", site.half()),
        Family::Stairs => block.with_facing(heading).with("half", site.half()),
        Family::Door => block.with_facing(heading).with("hinge", hinge(site)),
        Family::Trapdoor if face.is_horizontal() && !site.is_clicked() => {
            block.with_facing(face).with("half", site.half())
        }
        Family::Trapdoor => {
            let half = if face == Face::Up { "bottom" } else { "top" };
            block.with_facing(heading.opposite()).with("half", half)
        }
        Family::Bed | Family::Gate => block.with_facing(heading),
        Family::Chest => chests::placed(block, site),
        Family::Crystal | Family::ShulkerBox => block.with_facing(face),
        Family::Leaves => block.with_flag("persistent", true),
        Family::Rail if heading.axis() == "x" => block.with("shape", "east_west"),
        _ => oriented_by_name(block, site),
    }
}

fn oriented_by_name<'a>(block: Block<'a>, site: &Site<'_, 'a>) -> Block<'a> {
    let heading = site.heading();
    let face = site.click.face;
    match block.name() {
        "piston"
        | "sticky_piston"
        | "dispenser"
        | "dropper"
        | "barrel"
        | "command_block"
        | "chain_command_block"
        | "repeating_command_block" => block.with_facing(site.sight().opposite()),
        "observer" => block.with_facing(site.sight()),
        "anvil" | "chipped_anvil" | "damaged_anvil" => block.with_facing(heading.right()),
        "campfire" | "soul_campfire" | "decorated_pot" | "calibrated_sculk_sensor" => {
            block.with_facing(heading)
        }
        "hopper" if face.is_horizontal() => block.with_facing(face.opposite()),
        "hopper" => block.with_facing(Face::Down),
        "lightning_rod" => block.with_facing(face),
        // On the tip of another rod, it goes tip to tip.
        "end_rod" => match site.beside(face.opposite()) {
            Some(rod) if rod.name() == "end_rod" && rod.facing() == Some(face) => {
                block.with_facing(face.opposite())
            }
            _ => block.with_facing(face),
        },
        "crafter" => match site.sight() {
            Face::Down => with_front(block, Face::Up, heading),
            sight => with_front(block, sight.opposite(), heading.opposite()),
        },
        "jigsaw" => with_front(block, face, heading.opposite()),
        "mangrove_propagule" => block.with("age", "4"),
        "scaffolding" => block.with("distance", "0"),
        // Nearly all that is left has an axis, or faces the player, or has neither property.
        _ => block.with("axis", face.axis()).with_facing(heading.opposite()),
    }
}

/// `top` counts only if the front points up or down.
fn with_front(block: Block<'_>, front: Face, top: Face) -> Block<'_> {
    let top = if front.is_horizontal() { Face::Up } else { top };
    block.with("orientation", &format!("{}_{}", front.name(), top.name()))
}

/// A door mirrors one beside it, or else hangs on the more solid side, or else on the clicked one.
fn hinge(site: &Site<'_, '_>) -> &'static str {
    let (left, right) = (site.heading().left(), site.heading().right());
    let has_door = |side| {
        site.beside(side).is_some_and(|it| it.family() == Family::Door && it.has("half", "lower"))
    };
    let cubes = |side| {
        let frame = [site.pos, Face::Up.beside(site.pos)].map(|pos| site.draft.beside(pos, side));
        frame.into_iter().flatten().filter(|it| is_cube(*it)).count()
    };
    let prefers = |side, other| (has_door(other) && !has_door(side)) || cubes(side) > cubes(other);
    let is_right = prefers(right, left)
        || (!prefers(left, right) && right.component(site.cursor_from_middle()) > 0.0);
    if is_right { "right" } else { "left" }
}

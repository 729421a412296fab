//! What a player does to a block that is already there: breaking it, or opening and closing it.

use super::click::Click;
use super::neighbours;
use crate::BlockPos;
use crate::block_rules::catalogue::Family;
use crate::block_rules::direction::{self, Direction};
use crate::block_rules::draft::{Changes, Draft, Surroundings};
use crate::block_rules::halves;

/// What changes when the block at `pos` is broken. `None` for air, fluids and unloaded places.
pub(crate) fn destroy(pos: BlockPos, world: &Surroundings<'_>) -> Option<Changes> {
    let mut draft = Draft::new(world);
    let block = draft.get(pos).filter(|it| !it.state.is_air() && !it.is_fluid())?;
    draft.set(pos, block.remains());
    neighbours::update(&mut draft);
    Some(draft.into_changes())
}

/// What changes on a right click on a door, a trapdoor, a gate or a lever. `None` if the block does
/// nothing.
///
/// Sneaking is not looked at, since it keeps a block from being used only if a hand holds an item.
pub(crate) fn operate(click: Click, world: &Surroundings<'_>) -> Option<Changes> {
    let mut draft = Draft::new(world);
    let old = draft.get(click.pos)?;
    let heading = direction::heading(click.facing);
    let opens = !old.flag("open");
    let new = match (old.family(), old.name()) {
        (_, "iron_door" | "iron_trapdoor") => return None,
        (_, "lever") => old.with_flag("powered", !old.flag("powered")),
        (Family::Gate, _) if opens && old.facing() == Some(heading.opposite()) => {
            old.with_facing(heading).with_flag("open", true)
        }
        (Family::Door | Family::Trapdoor | Family::Gate, _) => old.with_flag("open", opens),
        _ => return None,
    };
    draft.set(click.pos, new);
    if let Some(side) = halves::other_side(old)
        && let Some(other) = draft.beside(click.pos, side)
        && halves::are_pair(old, side, other)
    {
        draft.set(side.beside(click.pos), other.with_flag("open", opens));
    }
    neighbours::update(&mut draft);
    Some(draft.into_changes())
}

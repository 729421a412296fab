//! Spreads a change to the blocks around it, and from those to theirs.

use std::collections::VecDeque;

use super::chests;
use crate::block_rules::block::Block;
use crate::block_rules::catalogue::Family;
use crate::block_rules::direction::{ALL, Direction, HORIZONTAL};
use crate::block_rules::draft::Draft;
use crate::block_rules::{connections, halves, support};
use crate::{BlockPos, Face};

/// How many changes may pass on to their neighbours. It is enough for a column as tall as the
/// overworld.
const MAX_STEPS: usize = 512;

/// Reshapes or removes the neighbours of all that has changed in `draft`.
pub(super) fn update(draft: &mut Draft<'_>) {
    let mut queue: VecDeque<_> = draft.changed_places().collect();
    for _ in 0..MAX_STEPS {
        let Some(changed) = queue.pop_front() else { return };
        for side in ALL {
            let pos = side.beside(changed);
            let Some(old) = draft.get(pos) else { continue };
            let new = updated(old, pos, side.opposite(), draft);
            if new.state != old.state {
                draft.set(pos, new);
                queue.push_back(pos);
            }
        }
        update_sloping_wires(changed, draft);
    }
}

/// `block` once its neighbour on `side` has changed.
fn updated<'a>(block: Block<'a>, pos: BlockPos, side: Face, draft: &Draft<'a>) -> Block<'a> {
    let Some(other) = draft.beside(pos, side) else { return block };
    // Only the side that changed is judged, since generated and imported worlds are full of blocks
    // that no player could have placed.
    let has_lost_half =
        halves::other_side(block) == Some(side) && !halves::are_pair(block, side, other);
    let has_lost_support =
        support::supporting_side(block) == Some(side) && !support::is_supported(block, pos, draft);
    match block.family() {
        _ if has_lost_half || has_lost_support => block.remains(),
        Family::Chest => chests::updated(block, side, other),
        Family::Multiface => support::clinging(block, pos, draft),
        Family::Fence | Family::Pane | Family::Stairs if !side.is_horizontal() => block,
        _ if block.get("snowy").is_some() && side != Face::Up => block,
        _ => connections::shaped(block, pos, draft),
    }
}

/// Redstone wire also links to wire a step up or down, which shares no face with it.
fn update_sloping_wires(changed: BlockPos, draft: &mut Draft<'_>) {
    for side in HORIZONTAL {
        for pos in [Face::Up, Face::Down].map(|step| step.beside(side.beside(changed))) {
            let Some(old) = draft.get(pos).filter(|it| it.name() == "redstone_wire") else {
                continue;
            };
            let new = connections::shaped(old, pos, draft);
            if new.state != old.state {
                draft.set(pos, new);
            }
        }
    }
}

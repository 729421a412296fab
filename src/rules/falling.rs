//! Blocks that fall.

use crate::{BlockPos, BlockState, Context};

pub(super) const BLOCKS: [&str; 3] = ["sand", "red_sand", "gravel"];

/// Moves the block down by one. That change schedules its next tick.
pub(super) fn fall(pos: BlockPos, state: BlockState, context: &mut Context<'_>) {
    let below = pos.offset(0, -1, 0);
    match context.block(below) {
        Some(under) if context.registry().is_solid(under) => {}
        Some(_) => {
            context.set_blocks_if_unchanged(&[(pos, BlockState::AIR), (below, state)]);
        }
        // Nothing is under the bottom of the world.
        None => {
            context.set_block(pos, BlockState::AIR);
        }
    }
}

//! A torch with nothing under it falls.

use chunkloom::{BlockPos, BlockState, Context};

/// It is called a tick after the torch or a neighbour has changed, so each fall leads to the next.
pub(crate) fn fall(pos: BlockPos, torch: BlockState, context: &mut Context<'_>) {
    let below = pos.offset(0, -1, 0);
    if context.block(below).is_some_and(BlockState::is_air) {
        context.set_blocks_if_unchanged(&[(pos, BlockState::AIR), (below, torch)]);
    }
}

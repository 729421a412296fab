//! Land claims, which are data of chunks, and the building that they guard.

use chunkloom::{BlockPos, BlockState, ChunkPos, Context, Data, Entity, Error};
use serde::{Deserialize, Serialize};

use super::{chests, dungeon, gold};

const ARM_BLOCKS: f64 = 6.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Owner(pub(crate) String);

impl Data for Owner {
    const KEY: &'static str = "survival:owner";
}

fn is_anothers(chunk: ChunkPos, player: &Entity, context: &Context<'_>) -> bool {
    let owner = context.chunk_data_at::<Owner>(chunk);
    owner.is_some_and(|Owner(owner)| player.name().is_none_or(|name| **name != **owner))
}

/// Claims the chunk that the player is in, unless it is another's or borders on another's.
pub(crate) fn claim(player: &Entity, context: &mut Context<'_>) {
    let mut around = context.chunk().offset(-1, -1).up_to(context.chunk().offset(1, 1));
    if !around.any(|chunk| is_anothers(chunk, player, context))
        && let Some(name) = player.name().map(ToString::to_string)
    {
        context.update_chunk_data(|Owner(owner)| *owner = name);
    }
}

pub(crate) fn may_touch(pos: BlockPos, player: &Entity, context: &Context<'_>) -> bool {
    (pos.foot() - player.position()).length() <= ARM_BLOCKS
        && !is_anothers(pos.chunk(), player, context)
        && !dungeon::is_dungeon(context.dimension())
}

/// Places or breaks a block. A chest that makes way spills its gold.
pub(crate) fn build(
    pos: BlockPos,
    state: BlockState,
    context: &mut Context<'_>,
) -> Result<(), Error> {
    let Some(old) = context.block(pos) else { return Ok(()) };
    let stays = context.registry().is_same_block(old, state);
    let spilled = if stays { 0 } else { chests::gold_in(pos, context)? };
    if spilled == 0 || gold::spawn_drop(spilled, pos.foot(), context) {
        context.set_block(pos, state);
    }
    Ok(())
}

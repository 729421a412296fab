//! Chests. Their gold is typed data in a block entity, which no bystander is sent.

use chunkloom::{BlockEntity, BlockPos, Context, Data, Entity, Error};
use serde::{Deserialize, Serialize};

use super::gold::{self, Purse};

pub(crate) const CHEST: &str = "minecraft:chest";

/// An event for the one player who has looked in.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Contents(pub(crate) u64);

impl Data for Contents {
    const KEY: &'static str = "survival:contents";
}

pub(crate) fn gold_in(pos: BlockPos, context: &Context<'_>) -> Result<u64, Error> {
    let purse = context.block_entity(pos).map(BlockEntity::get::<Purse>).transpose()?;
    Ok(purse.flatten().unwrap_or_default().gold)
}

/// Puts gold in, or with a negative `amount` takes it out. One call changes both the chest and the
/// player, so they are saved together.
pub(crate) fn transfer(
    player: &mut Entity,
    pos: BlockPos,
    amount: i64,
    context: &mut Context<'_>,
) -> Result<(), Error> {
    let is_chest = context.block(pos).is_some_and(|it| &*context.registry().name(it) == CHEST);
    let in_chest = gold_in(pos, context)?.checked_add_signed(amount).filter(|_| is_chest);
    let Some((in_chest, in_purse)) = in_chest.zip(gold::of(player).checked_sub_signed(amount))
    else {
        return Ok(());
    };
    let mut chest = BlockEntity::new(CHEST);
    chest.insert(&Purse { gold: in_chest })?;
    if context.set_block_entity(pos, chest) {
        *gold::of(player) = in_purse;
    }
    context.tell(player.id(), &Contents(in_chest))
}

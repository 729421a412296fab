//! What a client may ask for. A server decodes these from its socket.

use chunkloom::{
    BlockPos, BlockState, Context, Dimension, Entity, EntityId, Error, Player, Position,
};

use super::health::{self, Health};
use super::{SPAWN, chests, dungeon, gold, land, zombies};

#[allow(dead_code, reason = "the evening in `main.rs` does not need them all")]
pub(crate) enum Command {
    Attack(EntityId),
    /// Air breaks a block.
    Build(BlockPos, BlockState),
    ClaimLand,
    /// A negative amount comes out of the chest.
    Store(BlockPos, i64),
    Throw(u64, Position),
    Pay(String, u64),
    EnterDungeon(String),
    FinishDungeon,
    Respawn,
}

/// A task on the player runs wherever the player is by then, and reaches no further than 8 chunks.
pub(crate) fn submit(player: &Player, command: Command) -> Result<(), Error> {
    player.tasks().run(|player, context| obey(player, command, context)).map(drop)
}

pub(crate) fn obey(
    player: &mut Entity,
    command: Command,
    context: &mut Context<'_>,
) -> Result<(), Error> {
    let is_alive = health::is_alive(player.data().get());
    match command {
        Command::Respawn if player.data().get() == Some(&Health(0)) => {
            player.data_mut().insert(Health::FULL);
            context.on_entity(player.id()).teleport(&Dimension::OVERWORLD, SPAWN)?;
        }
        Command::Respawn => {}
        _ if !is_alive => {}
        Command::Build(pos, _) | Command::Store(pos, _)
            if !land::may_touch(pos, player, context) => {}
        Command::Build(pos, state) => land::build(pos, state, context)?,
        Command::Store(pos, amount) => chests::transfer(player, pos, amount, context)?,
        Command::Attack(zombie) => zombies::attack(player, zombie, context),
        Command::ClaimLand => land::claim(player, context),
        Command::Throw(gold, at) => gold::throw(player, gold, at, context),
        Command::Pay(to, gold) => gold::pay(player, &to, gold, context),
        Command::EnterDungeon(party) => dungeon::enter(player, &party, context)?,
        Command::FinishDungeon => dungeon::finish(context)?,
    }
    Ok(())
}

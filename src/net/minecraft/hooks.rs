//! Where a game has its say.

use super::avatar::{Avatar, FULL_HEALTH};
use super::profile::Profile;
use crate::{Answer, BlockPos, BlockState, Context, Entity, EntityId};

/// What a click is about to do. A hook may change `blocks`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// The block that is broken, placed or used.
    pub pos: BlockPos,
    /// The [slot](Avatar::slot) of the hand that clicks.
    pub slot: u8,
    /// Every block that is to be set, with the other half of a door, and fences that connect.
    pub blocks: Vec<(BlockPos, BlockState)>,
}

/// A game's answers to what clients do. Every method has a default.
///
/// Those with a [`Context`] run as a task on the player, after the gateway has checked the reach and
/// the game mode. What they do themselves stands even if they refuse, and a panic undoes it as for
/// any task. The others run on the gateway's threads and must not block; a panic there ends that connection.
#[allow(unused_variables, reason = "the names document the methods")]
pub trait Hooks: Send + Sync + 'static {
    /// A client has logged in, and the settings let it in.
    ///
    /// # Errors
    /// The reason to show it, if it may not play.
    fn admit(&self, profile: &Profile) -> Result<(), String> {
        Ok(())
    }

    /// A client says `text`, which may be changed before everyone hears it.
    fn on_chat(&self, profile: &Profile, text: &mut String) -> Answer {
        Answer::Accept
    }

    /// A client's player has landed in the world.
    fn on_join(&self, player: &mut Entity, context: &mut Context<'_>) {}

    /// A block is about to be broken, or a bucket filled.
    fn on_break(&self, edit: &mut Edit, player: &mut Entity, context: &mut Context<'_>) -> Answer {
        Answer::Accept
    }

    /// A block is about to be placed, or a bucket emptied. Nothing is taken from the inventory.
    fn on_place(&self, edit: &mut Edit, player: &mut Entity, context: &mut Context<'_>) -> Answer {
        Answer::Accept
    }

    /// A player who is not sneaking has clicked a block with the right button. `blocks` is empty
    /// unless it is a door or the like. If it stays empty and the hook accepts, what is in hand is placed.
    fn on_use(&self, edit: &mut Edit, player: &mut Entity, context: &mut Context<'_>) -> Answer {
        Answer::Accept
    }

    /// A player strikes `target`. If the hook accepts, the target flinches. Damage is up to the hook.
    fn on_attack(
        &self,
        target: EntityId,
        player: &mut Entity,
        context: &mut Context<'_>,
    ) -> Answer {
        Answer::Accept
    }

    /// A dead player asks to live again. The default gives them their health back, where they are.
    fn on_respawn(&self, player: &mut Entity, context: &mut Context<'_>) {
        Avatar::of(player).set_health(FULL_HEALTH);
    }
}

/// A game with no rules of its own.
impl Hooks for () {}

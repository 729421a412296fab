//! Gold, the game's one item. All of it comes from the treasury, and none is ever lost or doubled.

use chunkloom::{
    Answer, Context, Data, DataMap, Entity, EntityKind, EntitySystem, GameMessage, GlobalContext,
    MessageInfo, MigrationError, OldData, Position, Recipient,
};
use serde::{Deserialize, Serialize};

use super::health::{self, Health};

/// Gold that lies on the ground.
pub(crate) const DROP: EntityKind = EntityKind::new("survival:drop");
pub(crate) const FIRST_GOLD: u64 = 100;
const PICKUP_BLOCKS: f64 = 1.5;

/// The gold of a player, a drop or a chest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Purse {
    pub(crate) gold: u64,
}

impl Data for Purse {
    const KEY: &'static str = "survival:purse";
    const VERSION: u32 = 1;

    /// Version 0 was a bare number of ingots, each worth nine.
    fn migrate(old: OldData<'_>) -> Result<Self, MigrationError> {
        Ok(Self { gold: u64::from(old.read::<u32>()?) * 9 })
    }
}

pub(crate) fn of(entity: &mut Entity) -> &mut u64 {
    &mut entity.data_mut().get_or_default::<Purse>().gold
}

/// Global data: how much gold there is in the world.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Treasury {
    pub(crate) paid_out: u64,
}

impl Data for Treasury {
    const KEY: &'static str = "survival:treasury";
}

/// Gold on its way. A message is saved together with what its sender changed, and is accepted once.
#[derive(Serialize, Deserialize)]
pub(crate) struct Payment {
    gold: u64,
}

impl Data for Payment {
    const KEY: &'static str = "survival:payment";
}

impl GameMessage for Payment {
    /// This is also how a payment to an unknown name comes back to the payer.
    fn on_entity(self, _: &MessageInfo, player: &mut Entity, _: &mut Context<'_>) -> Answer {
        *of(player) += self.gold;
        Answer::Accept
    }
}

/// Pays a player who may be in another region, in another dimension, or offline.
pub(crate) fn pay(player: &mut Entity, to: &str, gold: u64, context: &mut Context<'_>) {
    if gold <= *of(player) && context.send(Recipient::player(to), &Payment { gold }).is_ok() {
        *of(player) -= gold;
    }
}

pub(crate) fn pay_out(to: &Recipient, gold: u64, context: &mut GlobalContext<'_>) -> Answer {
    context.data_mut().get_or_default::<Treasury>().paid_out += gold;
    // A refusal undoes the line above.
    context.send(to.clone(), &Payment { gold }).map_or(Answer::Refuse, |()| Answer::Accept)
}

/// Tells the treasury of a new player.
#[derive(Serialize, Deserialize)]
pub(crate) struct Newcomer;

impl Data for Newcomer {
    const KEY: &'static str = "survival:newcomer";
}

impl GameMessage for Newcomer {
    fn on_global(self, info: &MessageInfo, context: &mut GlobalContext<'_>) -> Answer {
        pay_out(&info.from, FIRST_GOLD, context)
    }
}

pub(crate) struct Welcoming;

impl EntitySystem for Welcoming {
    fn name(&self) -> &str {
        "welcoming"
    }

    fn kind(&self) -> EntityKind {
        EntityKind::PLAYER
    }

    fn tick(&self, player: &mut Entity, context: &mut Context<'_>) {
        let is_new = player.data().get::<Health>().is_none();
        if is_new && context.send(Recipient::Global, &Newcomer).is_ok() {
            player.data_mut().insert(Health::FULL);
        }
    }
}

/// False if gold cannot lie there. It never lies in a dungeon, which would take it along.
pub(crate) fn spawn_drop(gold: u64, at: Position, context: &mut Context<'_>) -> bool {
    !super::dungeon::is_dungeon(context.dimension())
        && context.spawn(DROP, at, DataMap::default().with(Purse { gold })).is_ok()
}

pub(crate) fn throw(player: &mut Entity, gold: u64, at: Position, context: &mut Context<'_>) {
    if (1..=*of(player)).contains(&gold) && spawn_drop(gold, at, context) {
        *of(player) -= gold;
    }
}

pub(crate) struct PickingUp;

impl EntitySystem for PickingUp {
    fn name(&self) -> &str {
        "picking up"
    }

    fn kind(&self) -> EntityKind {
        EntityKind::PLAYER
    }

    fn tick(&self, player: &mut Entity, context: &mut Context<'_>) {
        if !health::is_alive(player.data().get()) {
            return;
        }
        for drop in
            context.entities_near(player.position(), PICKUP_BLOCKS).filter(|it| it.kind == DROP)
        {
            // Several players may ask in one tick. The first claim despawns it, so no other runs.
            context.claim([player.id(), drop.id], |[player, drop], context| {
                *of(player) += *of(drop);
                context.despawn(drop.id());
            });
        }
    }
}

//! What the gateway keeps with a player in the world, and the events that it sends through it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{GameMode, tables};
use crate::{BlockPos, Context, Data, Entity, EntityId, Error};

/// The slots of a player's inventory, as the game numbers them.
pub(super) const SLOTS: u8 = 46;
pub(super) const HOTBAR: std::ops::Range<u8> = 36..45;
pub(super) const OFF_HAND: u8 = 45;
/// From the feet up.
const ARMOUR: [u8; 4] = [8, 7, 6, 5];
pub(super) const FULL_HEALTH: f32 = 20.0;

/// A stack of one of Minecraft's items, with no enchantments or other components.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    name: String,
    count: u8,
}

impl Item {
    /// `None` if Minecraft 1.21.1 has no such item, or `count` is 0. A stack holds 99 at most.
    pub fn new(name: &str, count: u64) -> Option<Self> {
        Self::numbered(tables::item_number(name)?.into(), count)
    }

    pub(super) fn numbered(number: usize, count: u64) -> Option<Self> {
        let name = tables::item_name(number).filter(|name| count > 0 && *name != "air")?;
        Some(Self { name: name.to_owned(), count: count.min(99) as u8 })
    }

    /// Its name, without `minecraft:`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many there are.
    pub fn count(&self) -> u8 {
        self.count
    }

    pub(super) fn for_client(&self) -> Option<(u16, u8)> {
        Some((tables::item_number(&self.name)?, self.count))
    }
}

/// What only a player's own client is told.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct OwnState {
    pub(super) game_mode: Option<GameMode>,
    pub(super) is_flying: bool,
    pub(super) health: Option<f32>,
    pub(super) slots: BTreeMap<u8, Item>,
    /// Counted from the hotbar's start.
    pub(super) selected: u8,
    /// Counts the changes of slots that the client has not made itself. Its own are not sent back,
    /// since it may have made more by then.
    pub(super) revision: u32,
}

impl Data for OwnState {
    const KEY: &'static str = "chunkloom:minecraft_player";
}

impl OwnState {
    pub(super) fn hand(&self, is_off_hand: bool) -> u8 {
        if is_off_hand { OFF_HAND } else { HOTBAR.start + self.selected.min(8) }
    }

    pub(super) fn put(&mut self, slot: u8, item: Option<Item>) {
        match item {
            Some(item) if slot < SLOTS => self.slots.insert(slot, item),
            _ => self.slots.remove(&slot),
        };
    }

    pub(super) fn resend_slots(&mut self) {
        self.revision = self.revision.wrapping_add(1);
    }

    pub(super) fn is_dead(&self) -> bool {
        self.health.is_some_and(|health| health <= 0.0)
    }
}

/// What all who see a player are told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Appearance {
    pub(super) is_sneaking: bool,
    pub(super) is_sprinting: bool,
    pub(super) is_invisible: bool,
    pub(super) is_left_handed: bool,
    pub(super) skin_parts: u8,
    /// The items' numbers: main hand, off hand, and armour from the feet up.
    pub(super) equipment: [Option<u16>; 6],
}

impl Data for Appearance {
    const KEY: &'static str = "chunkloom:minecraft_appearance";
}

/// It reaches clients in order with the changes of blocks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Happening {
    Swung {
        by: EntityId,
        is_off_hand: bool,
    },
    Hurt(EntityId),
    Broken {
        by: EntityId,
        pos: BlockPos,
        state: u32,
    },
    /// The click with this sequence has been dealt with.
    Acknowledged(i32),
    /// A block that the client may have guessed wrongly, with the id of its state.
    Unchanged(BlockPos, u32),
    SignPlaced(BlockPos),
    /// All that the client did before it was given a new player has been dealt with.
    CaughtUp,
    Message(String),
}

impl Data for Happening {
    const KEY: &'static str = "chunkloom:minecraft_event";
}

/// A player's game mode, health and inventory, for a system, a task or a hook. They are saved with
/// the player, and changes reach the client when the tick ends.
pub struct Avatar<'a>(&'a mut Entity);

impl<'a> Avatar<'a> {
    /// That of `player`.
    pub fn of(player: &'a mut Entity) -> Self {
        Self(player)
    }

    fn state(&self) -> Option<&OwnState> {
        self.0.data().get()
    }

    /// `None` for a player who has never joined from a Minecraft client.
    pub fn game_mode(&self) -> Option<GameMode> {
        self.state()?.game_mode
    }

    /// Sets the game mode.
    pub fn set_game_mode(&mut self, mode: GameMode) {
        self.change(|own| {
            own.game_mode = Some(mode);
            own.is_flying =
                mode == GameMode::Spectator || own.is_flying && mode == GameMode::Creative;
        });
    }

    /// In half hearts, from 0 to 20.
    pub fn health(&self) -> f32 {
        self.state().and_then(|own| own.health).unwrap_or(FULL_HEALTH)
    }

    /// At 0 the client shows the death screen, until the health rises again.
    pub fn set_health(&mut self, health: f32) {
        let health = health.clamp(0.0, FULL_HEALTH);
        if health != self.health() && !health.is_nan() {
            self.change(|own| own.health = Some(health));
        }
    }

    /// The game numbers the slots: 5 to 8 are armour, 9 to 35 the bag, 36 to 44 the hotbar, and 45
    /// the off hand.
    pub fn slot(&self, slot: u8) -> Option<&Item> {
        self.state()?.slots.get(&slot)
    }

    /// Fills or empties a [slot](Self::slot).
    pub fn set_slot(&mut self, slot: u8, item: Option<Item>) {
        if self.slot(slot) != item.as_ref() {
            self.change(|own| {
                own.put(slot, item);
                own.resend_slots();
            });
        }
    }

    /// The slot that is in the main hand.
    pub fn held_slot(&self) -> u8 {
        self.state().map_or(HOTBAR.start, |own| own.hand(false))
    }

    pub(super) fn change(&mut self, change: impl FnOnce(&mut OwnState)) {
        let own: &mut OwnState = self.0.data_mut().get_or_default();
        change(own);
        let [feet, legs, chest, head] = ARMOUR;
        let shown = [own.hand(false), OFF_HAND, feet, legs, chest, head];
        let is_invisible = own.game_mode == Some(GameMode::Spectator);
        let number = |slot| Some(own.slots.get(&slot).filter(|_| !is_invisible)?.for_client()?.0);
        let equipment = shown.map(number);
        let appearance = self.appearance();
        appearance.equipment = equipment;
        appearance.is_invisible = is_invisible;
    }

    pub(super) fn appearance(&mut self) -> &mut Appearance {
        self.0.data_mut().get_or_default()
    }
}

/// Puts `text` in the chat of a player in reach, from a tick. From elsewhere, use
/// [`Clients::send`](super::Clients::send).
///
/// # Errors
/// As for [`Context::tell`].
pub fn send_message(context: &mut Context<'_>, player: EntityId, text: &str) -> Result<(), Error> {
    context.tell(player, &Happening::Message(text.to_owned()))
}

/// Has an entity in reach flinch, for all who see it.
///
/// # Errors
/// If it is not in reach.
pub fn show_hurt(context: &mut Context<'_>, entity: EntityId) -> Result<(), Error> {
    let place = context.entity(entity).ok_or(Error::OutOfReach)?.position.block();
    context.announce(place, &Happening::Hurt(entity))
}

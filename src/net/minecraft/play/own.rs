//! The packets that tell a client of its own game mode, health and inventory.

use super::sky::write_game_event;
use crate::net::minecraft::GameMode;
use crate::net::minecraft::avatar::{FULL_HEALTH, Item, OwnState, SLOTS};
use crate::net::minecraft::protocol::Frames;
use crate::net::minecraft::protocol::ids::play;

/// `old` is `None` for a client that has just been given a new player.
pub(super) fn write_own_state(old: Option<&OwnState>, new: &OwnState, out: &mut Frames) {
    const MODE_CHANGES: u8 = 3;
    let mode = new.game_mode.unwrap_or_default();
    if old.is_some_and(|old| old.game_mode != new.game_mode) {
        write_game_event(MODE_CHANGES, f32::from(mode as u8), out);
    }
    if old.is_none_or(|old| old.game_mode != new.game_mode) {
        write_abilities(mode, new.is_flying, out);
    }
    if old.is_none_or(|old| old.revision != new.revision) {
        out.packet(play::INVENTORY, |it| {
            let item = |slot| new.slots.get(&slot).and_then(Item::for_client);
            it.bytes(&[0, 0]).list(0..SLOTS, |it, slot| it.item(item(slot))).item(None)
        });
    }
    if old.is_none() {
        out.packet(play::HELD_SLOT, |it| it.byte(new.selected));
    }
    if old.is_none_or(|old| old.health != new.health) {
        // Nobody goes hungry.
        out.packet(play::HEALTH, |it| {
            it.float(new.health.unwrap_or(FULL_HEALTH)).count(20).float(5.0)
        });
    }
}

fn write_abilities(mode: GameMode, is_flying: bool, out: &mut Frames) {
    const INVULNERABLE: u8 = 1;
    const FLYING: u8 = 2;
    const MAY_FLY: u8 = 4;
    const BREAKS_AT_ONCE: u8 = 8;
    let flags = match mode {
        GameMode::Creative if is_flying => INVULNERABLE | MAY_FLY | BREAKS_AT_ONCE | FLYING,
        GameMode::Creative => INVULNERABLE | MAY_FLY | BREAKS_AT_ONCE,
        GameMode::Spectator => INVULNERABLE | MAY_FLY | FLYING,
        _ => 0,
    };
    out.packet(play::ABILITIES, |it| it.byte(flags).float(0.05).float(0.1));
}

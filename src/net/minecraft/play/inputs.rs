//! From a client's packets to calls on its player.

use std::time::Instant;

use super::clicks::Hand;
use super::{MAX_TASKS, Request, Session, engine_view_distance};
use crate::format::text::printable;
use crate::net::minecraft::GameMode;
use crate::net::minecraft::avatar::{
    Appearance, Avatar, Happening, Item, OFF_HAND, OwnState, SLOTS,
};
use crate::net::minecraft::ending::Ending;
use crate::net::minecraft::protocol::ids::play;
use crate::net::minecraft::protocol::{ClientSettings, Dig, Frames, Incoming, plain_text};
use crate::{Answer, BlockPos, Facing, Position};

/// A completion may go through every player's name.
const PACKETS_PER_COMPLETION: usize = 10;
const MAX_REQUESTS: usize = 256;
/// A player this far below the lowest block is brought back.
const VOID_BLOCKS: i32 = 64;

impl Session {
    /// `weight` is the number of packets that it counts as.
    pub(crate) fn handle(
        &mut self,
        (packet, weight): (Incoming, usize),
        now: Instant,
        out: &mut Frames,
    ) -> Result<(), Ending> {
        let extra =
            if matches!(packet, Incoming::Complete { .. }) { PACKETS_PER_COMPLETION } else { 0 };
        let is_behind = self.tasks.len() >= MAX_TASKS || self.requests.len() >= MAX_REQUESTS;
        if !self.packets.take((weight + extra) as f64, now) || is_behind {
            return Err(Ending::flood());
        }
        match packet {
            Incoming::Move(position, facing) => self.follow((position, facing), now, out)?,
            Incoming::ConfirmTeleport(id) => self.movement.confirm(id),
            Incoming::KeepAlive(id) => {
                if self.keep_alive.note_answer(id, now) {
                    self.show_in_tab_list();
                }
            }
            Incoming::Ping(id) => out.packet(play::PONG, |it| it.long(id)),
            Incoming::BatchReceived(rate) => self.chunks.note_answer(rate, now),
            Incoming::Settings(settings) => self.configure(settings)?,
            Incoming::Sneaking(is_on) => self.change_appearance(move |it| it.is_sneaking = is_on),
            Incoming::Sprinting(is_on) => self.change_appearance(move |it| it.is_sprinting = is_on),
            Incoming::Swing { is_off_hand } => self.swing(is_off_hand),
            Incoming::Chat(text) if self.may_speak(now, out) => self.say(&text),
            Incoming::Command(line) if self.may_speak(now, out) => {
                self.requests.push_back(Request::Command(line));
            }
            Incoming::Complete { id, text } => self.complete(id, &text, out),
            Incoming::Payload(channel, data) if self.shared.settings.voxy => {
                self.voxy.hear(&channel, &data)
            }
            Incoming::Pong(id) => self.voxy.note_pong(id),
            Incoming::Respawn => self.ask_to_respawn(),
            other => self.handle_hands(other),
        }
        Ok(())
    }

    fn handle_hands(&mut self, packet: Incoming) {
        match packet {
            Incoming::Flying(is_on) => {
                self.change_own(move |own| {
                    own.is_flying = is_on && own.game_mode == Some(GameMode::Creative)
                });
            }
            Incoming::SelectSlot(slot @ 0..9) => {
                self.change_own(move |own| own.selected = slot as u8)
            }
            Incoming::SetSlot(slot, item) if (1..SLOTS.into()).contains(&slot) => {
                let item = item.and_then(|(number, count)| Item::numbered(number, count as u64));
                self.change_own(move |own| match own.game_mode {
                    Some(GameMode::Creative) => own.put(slot as u8, item),
                    _ => own.resend_slots(),
                });
            }
            // Nothing is moved about in an inventory, so what the client has done is undone.
            Incoming::ClickSlot => self.change_own(OwnState::resend_slots),
            Incoming::Dig { action, pos, sequence } => self.dig(action, pos, sequence),
            Incoming::UseBlock { is_off_hand, pos, face, cursor, sequence } => {
                self.click(is_off_hand, Some(sequence), move |mut hand| {
                    let guessed = [pos, face.beside(pos)];
                    let is_done = hand.use_block(pos, face, cursor).is_some();
                    hand.acknowledge(sequence, if is_done { &[] } else { &guessed });
                });
            }
            Incoming::UseItem { is_off_hand, facing, sequence } => {
                self.click(is_off_hand, Some(sequence), move |mut hand| {
                    hand.use_item(facing);
                    hand.acknowledge(sequence, &[]);
                });
            }
            Incoming::Attack(number) => {
                if let Some(target) = self.entities.with_number(number) {
                    self.click(false, None, move |mut hand| _ = hand.attack(target));
                }
            }
            Incoming::WriteSign { pos, lines } if self.open_sign == Some(pos) => {
                self.open_sign = None;
                self.click(false, None, move |mut hand| hand.write_sign(pos, &lines));
            }
            _ => {}
        }
    }

    fn follow(
        &mut self,
        reported: (Option<Position>, Option<Facing>),
        now: Instant,
        out: &mut Frames,
    ) -> Result<(), Ending> {
        let Some(accepted) = self.movement.follow(reported, now, out) else { return Ok(()) };
        if let Some((dimension, height)) = &self.world
            && accepted.position.y < f64::from(height.min_y() - VOID_BLOCKS)
            && !std::mem::replace(&mut self.is_falling_out, true)
        {
            self.requests.push_back(Request::Rescue(dimension.clone()));
        }
        Ok(self.player.report_move(accepted)?)
    }

    fn configure(&mut self, settings: ClientSettings) -> Result<(), Ending> {
        self.change_appearance(move |it| {
            it.skin_parts = settings.skin_parts;
            it.is_left_handed = settings.is_left_handed;
        });
        let distance = engine_view_distance(settings.view_distance, &self.shared.settings);
        Ok(self.player.set_view_distance(distance)?)
    }

    fn change_appearance(&mut self, change: impl FnOnce(&mut Appearance) + Send + 'static) {
        self.run(None, |player, _| change(Avatar::of(player).appearance()));
    }

    fn change_own(&mut self, change: impl FnOnce(&mut OwnState) + Send + 'static) {
        self.run(None, |player, _| Avatar::of(player).change(change));
    }

    fn click(
        &mut self,
        is_off_hand: bool,
        sequence: Option<i32>,
        act: impl FnOnce(Hand<'_, '_>) + Send + 'static,
    ) {
        let hooks = self.shared.hooks.clone();
        self.run(sequence, move |player, context| {
            act(Hand::new(&*hooks, is_off_hand, player, context))
        });
    }

    fn dig(&mut self, action: Dig, pos: BlockPos, sequence: i32) {
        match action {
            Dig::Start | Dig::Finish => self.click(false, Some(sequence), move |mut hand| {
                let is_done = hand.dig(pos, action == Dig::Finish).is_some();
                hand.acknowledge(sequence, (!is_done).then_some(pos).as_slice());
            }),
            Dig::DropOne | Dig::DropStack => self.change_own(move |own| {
                // Nothing lies on the ground, so only one who can take it again may lose it.
                let slot = own.hand(false);
                if let (Some(GameMode::Creative), Some(held)) =
                    (own.game_mode, own.slots.get(&slot))
                {
                    let left = if action == Dig::DropOne { held.count() - 1 } else { 0 };
                    own.put(slot, Item::new(held.name(), left.into()));
                }
                own.resend_slots();
            }),
            Dig::SwapHands => self.change_own(|own| {
                let slot = own.hand(false);
                let [main, off] = [slot, OFF_HAND].map(|slot| own.slots.remove(&slot));
                own.put(slot, off);
                own.put(OFF_HAND, main);
                own.resend_slots();
            }),
            Dig::Other => {}
        }
    }

    fn swing(&mut self, is_off_hand: bool) {
        if !std::mem::replace(&mut self.has_swung, true) {
            self.run(None, move |player, context| {
                let swung = Happening::Swung { by: player.id(), is_off_hand };
                context.announce(player.position().block(), &swung).ok();
            });
        }
    }

    fn ask_to_respawn(&mut self) {
        let hooks = self.shared.hooks.clone();
        self.run(None, move |player, context| {
            if player.data().get().is_some_and(OwnState::is_dead) {
                hooks.on_respawn(player, context);
            }
        });
    }

    fn may_speak(&mut self, now: Instant, out: &mut Frames) -> bool {
        let may = self.slot.profile.is_operator || self.chat.take(1.0, now);
        if !may {
            self.send_message("You are writing too fast, so that was not sent", Some("red"), out);
        }
        may
    }

    fn say(&self, text: &str) {
        let (profile, mut text) = (&self.slot.profile, plain_text(text));
        if !text.trim().is_empty()
            && self.shared.hooks.on_chat(profile, &mut text) == Answer::Accept
        {
            tracing::info!("<{}> {}", profile.name, printable(&text));
            self.shared.clients.broadcast(&format!("<{}> {text}", profile.name));
        }
    }

    fn complete(&self, id: i32, text: &str, out: &mut Frames) {
        let shared = &self.shared;
        let is_operator = self.slot.profile.is_operator;
        let choices =
            shared.commands.complete(text, is_operator, (&shared.engine, &shared.clients));
        let start = text.rfind(' ').map_or(usize::from(text.starts_with('/')), |space| space + 1);
        let [start, length] = [&text[..start], &text[start..]].map(|it| it.encode_utf16().count());
        out.packet(play::SUGGESTIONS, |it| {
            it.var_int(id).count(start).count(length);
            it.list(&choices, |it, choice| it.string(&plain_text(choice)).bool(false))
        });
    }
}

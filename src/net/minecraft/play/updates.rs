//! From the engine's updates to frames.

use super::Session;
use super::chunks::{write_block, write_unload};
use super::entities::write_skin;
use super::movement::stop_at_walls;
use super::own::write_own_state;
use super::sky::{Sky, write_game_event};
use crate::net::minecraft::avatar::{Appearance, Avatar, Happening, OwnState};
use crate::net::minecraft::protocol::ids::play;
use crate::net::minecraft::protocol::{Frames, Writer};
use crate::net::minecraft::tables::level_name;
use crate::net::minecraft::view::EncodedMoves;
use crate::{
    BlockPos, DataChange, DataValue, Dimension, EntityId, EntityView, HeightRange, PlayerUpdate,
    Pose, UpdateRun, Vector,
};

const CHUNKS_FOLLOW: u8 = 13;
const BLOCK_BREAKS: i32 = 2001;
/// The event that gives a client an operator's shortcuts, such as the one for game modes.
const OPERATOR_LEVEL: u8 = 28;

impl Session {
    pub(crate) fn update(&mut self, run: UpdateRun, out: &mut Frames) {
        if let Some(held) = &mut self.first_updates {
            let has_ended = matches!(run, UpdateRun::One(PlayerUpdate::TickEnded { .. }));
            if let UpdateRun::One(PlayerUpdate::EntityData(id, DataChange::Set(value))) = &run
                && *id == self.player.id()
                && let Ok(Some(stored)) = value.get::<OwnState>()
            {
                self.own =
                    OwnState { game_mode: stored.game_mode.or(self.own.game_mode), ..stored };
                self.movement.set_mode(self.own.game_mode.unwrap_or_default());
            }
            held.push(run);
            let is_own = |run: &UpdateRun| matches!(run, UpdateRun::One(PlayerUpdate::EntityAppeared(it, _)) if it.id == self.player.id());
            let is_complete = has_ended && held.iter().any(is_own);
            let held = self.first_updates.take_if(|_| is_complete);
            return held.into_iter().flatten().for_each(|run| self.update(run, out));
        }
        match run {
            UpdateRun::One(update) => self.apply(update, out),
            UpdateRun::Moves(moves) => {
                let threshold = self.shared.settings.compression_threshold;
                let encoded = EncodedMoves::of(&moves, &self.shared.numbers, threshold);
                self.entities.move_many(&encoded, moves.part(), self.number.value, out);
            }
        }
    }

    fn apply(&mut self, update: PlayerUpdate, out: &mut Frames) {
        let shared = &self.shared;
        match update {
            PlayerUpdate::Reset(dimension, height) => self.reset(dimension, height, out),
            PlayerUpdate::ViewMoved(center, radius) => self.chunks.move_view(center, radius, out),
            PlayerUpdate::ChunkEntered(snapshot) => {
                self.chunks.enter(snapshot, &shared.chunks, out)
            }
            PlayerUpdate::ChunkRelit(snapshot) => self.chunks.relight(snapshot, &shared.chunks),
            PlayerUpdate::ChunkLeft(pos) => self.chunks.leave(pos, out),
            PlayerUpdate::BlockChanged(pos, state) => {
                let shown = shared.looks.block(state, shared.engine.registry());
                self.chunks.change_block(pos, shown, out);
            }
            PlayerUpdate::BlockEntityChanged(pos, new) => {
                self.chunks.change_block_entity(pos, new, out)
            }
            PlayerUpdate::EntityAppeared(view, name) => self.show(&view, name.as_deref(), out),
            PlayerUpdate::EntityMoved(now, from) => self.entities.move_one(&now, &from, out),
            PlayerUpdate::EntityData(id, DataChange::Set(value)) => self.show_data(id, &value, out),
            PlayerUpdate::EntityGone(id) => self.hide(id, out),
            PlayerUpdate::Event(event) => {
                if let Ok(Some(happening)) = event.get() {
                    self.show_happening(happening, out);
                }
            }
            PlayerUpdate::Corrected { sequence, position, facing, velocity, .. } => {
                self.is_falling_out = false;
                self.movement.correct(sequence, Pose { position, facing }, out);
                if velocity != Vector::ZERO {
                    let [x, y, z] =
                        [velocity.x, velocity.y, velocity.z].map(|it| (it * 8000.0) as i16);
                    out.packet(play::VELOCITY, |it| {
                        it.var_int(self.number.value).short(x).short(y).short(z)
                    });
                }
            }
            PlayerUpdate::TickEnded { game_time, day_time, weather, .. } => {
                self.sky.update(game_time, day_time, weather, out);
                self.has_swung = false;
                let path = self.movement.take_path();
                if !path.is_empty() {
                    self.run(None, move |player, context| stop_at_walls(&path, player, context));
                }
            }
            _ => {}
        }
    }

    fn reset(&mut self, dimension: Dimension, height: HeightRange, out: &mut Frames) {
        self.entities.ids().into_iter().for_each(|id| self.hide(id, out));
        let chunks = self.chunks.reset();
        self.movement.pose = None;
        match self.world.replace((dimension.clone(), height)) {
            None => self.log_in(out),
            Some((old, _)) if old == dimension => {
                chunks.into_iter().for_each(|it| write_unload(it, out))
            }
            Some(_) => {
                self.voxy.start_afresh();
                self.respawn(out);
            }
        }
    }

    fn write_world<'w>(&self, out: &'w mut Writer) -> &'w mut Writer {
        const NO_EARLIER_MODE: u8 = 0xff;
        let Some((dimension, height)) = &self.world else { return out };
        out.count(self.shared.registries.dimension_type(dimension, *height));
        out.string(&level_name(dimension)).long(0).byte(self.mode() as u8).byte(NO_EARLIER_MODE);
        // It is neither a debug world nor a flat one, with no place of death, and no portal to wait for.
        out.bytes(&[0; 4])
    }

    fn log_in(&mut self, out: &mut Frames) {
        let (shared, profile) = (&self.shared, &self.slot.profile);
        out.packet(play::LOGIN, |it| {
            let view = shared.settings.view_distance as usize;
            it.int(self.number.value).bool(false);
            it.list(shared.engine.dimensions(), |it, dimension| it.string(&level_name(&dimension)));
            it.count(shared.settings.max_players as usize).count(view).count(view);
            // Full debug information, a death screen, and no limit on recipes. Chat is not signed.
            self.write_world(it.bool(false).bool(true).bool(false)).bool(false)
        });
        shared.commands.write_tree(out, profile.is_operator);
        self.show_in_tab_list();
        self.tab_list.catch_up(&shared.clients, out);
        shared.clients.announce(&format!("{} joined the game", profile.name), Some("yellow"));
        self.write_new_player(out);
    }

    /// The client makes a new player. It keeps its chunks and entities if the dimension is the same.
    fn respawn(&mut self, out: &mut Frames) {
        out.packet(play::RESPAWN, |it| self.write_world(it).byte(0));
        self.write_new_player(out);
        // Its latest changes of slots may still be on their way to the player.
        self.run(None, |player, context| {
            context.tell(player.id(), &Happening::CaughtUp).ok();
            // The new player stands, and never says that it has stopped crouching or running.
            let mut avatar = Avatar::of(player);
            avatar.appearance().is_sneaking = false;
            avatar.appearance().is_sprinting = false;
        });
    }

    fn write_new_player(&mut self, out: &mut Frames) {
        self.sky = Sky::default();
        self.open_sign = None;
        write_own_state(None, &self.own, out);
        self.write_own_skin(out);
        if self.slot.profile.is_operator {
            out.packet(play::ENTITY_EVENT, |it| it.int(self.number.value).byte(OPERATOR_LEVEL));
        }
        let spawn = BlockPos { y: 64, ..self.shared.spawns.center() };
        out.packet(play::SPAWN_POINT, |it| it.block_pos(spawn).float(0.0));
        self.movement.put_back(out);
        write_game_event(CHUNKS_FOLLOW, 0.0, out);
    }

    fn write_own_skin(&self, out: &mut Frames) {
        out.packet(play::METADATA, |it| {
            write_skin(it.var_int(self.number.value), &self.appearance)
        });
    }

    fn show(&mut self, view: &EntityView, name: Option<&str>, out: &mut Frames) {
        if view.id == self.player.id() {
            return;
        }
        let shared = &self.shared;
        let uuid = match name {
            Some(name) => self.tab_list.introduce(name, &shared.clients, out),
            None => view.id.as_u128(),
        };
        let number = shared.numbers.of(view.id);
        let is_scripted = name.is_some() && !number.is_client();
        self.entities.add(view, (number, uuid), shared.looks.entity(view.kind), out);
        if is_scripted {
            self.entities.dress(
                view.id,
                &Appearance { skin_parts: 127, ..Appearance::default() },
                out,
            );
        }
    }

    fn hide(&mut self, id: EntityId, out: &mut Frames) {
        if let Some(uuid) = self.entities.remove(id, out) {
            self.tab_list.lose_sight_of(uuid, out);
        }
    }

    fn show_data(&mut self, id: EntityId, value: &DataValue, out: &mut Frames) {
        match value.get::<Appearance>() {
            Ok(Some(appearance)) if id != self.player.id() => {
                self.entities.dress(id, &appearance, out)
            }
            Ok(Some(new)) => {
                let old = std::mem::replace(&mut self.appearance, new);
                if (old.skin_parts, old.is_left_handed) != (new.skin_parts, new.is_left_handed) {
                    self.write_own_skin(out);
                }
            }
            _ => {
                if let Ok(Some(own)) = value.get() {
                    self.show_own_state(own, out);
                }
            }
        }
    }

    fn show_own_state(&mut self, new: OwnState, out: &mut Frames) {
        let game_mode = new.game_mode.or(self.own.game_mode);
        let old = std::mem::replace(&mut self.own, OwnState { game_mode, ..new });
        if old.game_mode != game_mode {
            self.movement.set_mode(self.mode());
            self.show_in_tab_list();
            // A client reads from the list whether it is a spectator.
            self.tab_list.catch_up(&self.shared.clients, out);
        }
        match old.is_dead() && !self.own.is_dead() {
            true => self.respawn(out),
            false => write_own_state(Some(&old), &self.own, out),
        }
    }

    fn show_happening(&mut self, happening: Happening, out: &mut Frames) {
        let (own, registry) = (self.player.id(), self.shared.engine.registry());
        let shown = |id| self.shared.looks.block(registry.state(id).unwrap_or_default(), registry);
        match happening {
            Happening::Swung { by, is_off_hand } => {
                if let Some(number) = self.entities.number(by) {
                    out.packet(play::ANIMATION, |it| {
                        it.var_int(number).byte(if is_off_hand { 3 } else { 0 })
                    });
                }
            }
            Happening::Hurt(id) => {
                if let Some(number) =
                    self.entities.number(id).or((id == own).then_some(self.number.value))
                {
                    out.packet(play::HURT, |it| it.var_int(number).float(0.0));
                }
            }
            Happening::Broken { by, pos, state } if by != own => out
                .packet(play::WORLD_EVENT, |it| {
                    it.int(BLOCK_BREAKS).block_pos(pos).int(shown(state) as i32).bool(false)
                }),
            Happening::Acknowledged(sequence) => {
                self.acknowledged = self.acknowledged.max(Some(sequence))
            }
            Happening::Unchanged(pos, state) if self.chunks.is_current(pos.chunk()) => {
                write_block(pos, shown(state), out);
            }
            Happening::SignPlaced(pos) => {
                self.open_sign = Some(pos);
                out.packet(play::SIGN_EDITOR, |it| it.block_pos(pos).bool(true));
            }
            Happening::CaughtUp => write_own_state(None, &self.own, out),
            Happening::Message(text) => self.send_message(&text, None, out),
            Happening::Broken { .. } | Happening::Unchanged(..) => {}
        }
    }
}

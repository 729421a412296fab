//! The entities that one client sees.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::net::minecraft::avatar::Appearance;
use crate::net::minecraft::protocol::ids::play;
use crate::net::minecraft::protocol::{Frames, Writer};
use crate::net::minecraft::view::{
    EncodedMoves, EntityLook, EntityNumber, angle, shown_pose, write_move, write_teleport,
};
use crate::{EntityId, EntityKind, EntityView, Pose};

/// The index and the type of each field of metadata that is used.
const FLAGS: [u8; 2] = [0, 0];
const POSE: [u8; 2] = [6, 21];
const ITEM: [u8; 2] = [8, 7];
const SKIN_PARTS: [u8; 2] = [17, 0];
const MAIN_HAND: [u8; 2] = [18, 0];
const END: u8 = 0xff;

struct Known {
    number: Arc<EntityNumber>,
    /// Apart, since a crowd's clients know millions of mobs between them.
    player: Option<Box<KnownPlayer>>,
}

struct KnownPlayer {
    uuid: u128,
    equipment: [Option<u16>; 6],
}

/// The client's own player is not among them.
#[derive(Default)]
pub(super) struct Entities {
    known: FxHashMap<EntityId, Known>,
    /// While the client is behind, moves are not sent. This has where each mover has got to, by
    /// number, so a slow client costs memory for its entities and not for their steps.
    skipped: Option<FxHashMap<i32, Pose>>,
}

impl Entities {
    pub(super) fn add(
        &mut self,
        view: &EntityView,
        (number, uuid): (Arc<EntityNumber>, u128),
        look: EntityLook,
        out: &mut Frames,
    ) {
        let (yaw, pitch) = (angle(view.facing.yaw), angle(view.facing.pitch));
        out.packet(play::SPAWN_ENTITY, |it| {
            it.var_int(number.value).uuid(uuid).var_int(look.kind).position(view.position);
            // It has no data and no velocity.
            it.bytes(&[pitch, yaw, yaw]).bytes(&[0; 7])
        });
        if let Some(item) = look.item {
            out.packet(play::METADATA, |it| {
                it.var_int(number.value).bytes(&ITEM).item(Some((item, 1))).byte(END)
            });
        }
        let player = (view.kind == EntityKind::PLAYER)
            .then(|| Box::new(KnownPlayer { uuid, equipment: [None; 6] }));
        self.known.insert(view.id, Known { number, player });
    }

    /// Returns its UUID, if it is a player.
    pub(super) fn remove(&mut self, id: EntityId, out: &mut Frames) -> Option<u128> {
        let Known { number, player } = self.known.remove(&id)?;
        if self.known.len() < self.known.capacity() / 8 {
            self.known.shrink_to(self.known.len() * 2 + 64);
        }
        if let Some(skipped) = &mut self.skipped {
            skipped.remove(&number.value);
        }
        out.packet(play::REMOVE_ENTITIES, |it| it.count(1).var_int(number.value));
        Some(player?.uuid)
    }

    pub(super) fn ids(&self) -> Vec<EntityId> {
        self.known.keys().copied().collect()
    }

    pub(super) fn number(&self, id: EntityId) -> Option<i32> {
        Some(self.known.get(&id)?.number.value)
    }

    pub(super) fn with_number(&self, number: i32) -> Option<EntityId> {
        self.known.iter().find(|(_, known)| known.number.value == number).map(|(id, _)| *id)
    }

    pub(super) fn move_one(&mut self, now: &EntityView, from: &Pose, out: &mut Frames) {
        let Some(Known { number, .. }) = self.known.get(&now.id) else { return };
        match &mut self.skipped {
            Some(skipped) => _ = skipped.insert(number.value, shown_pose(number, now, from)),
            None => _ = write_move(out, number, now, from),
        }
    }

    pub(super) fn move_many(
        &mut self,
        moves: &EncodedMoves,
        part: std::ops::Range<usize>,
        own: i32,
        out: &mut Frames,
    ) {
        match &mut self.skipped {
            Some(skipped) => {
                skipped.extend(moves.poses[part].iter().copied().filter(|it| it.0 != own))
            }
            None => moves.copy(part, own, out),
        }
    }

    pub(super) fn skip_moves(&mut self) {
        self.skipped.get_or_insert_default();
    }

    pub(super) fn resume_moves(&mut self, out: &mut Frames) {
        for (number, pose) in self.skipped.take().into_iter().flatten() {
            write_teleport(out, number, pose);
        }
    }

    pub(super) fn dress(&mut self, id: EntityId, new: &Appearance, out: &mut Frames) {
        let Some(Known { number, player: Some(player) }) = self.known.get_mut(&id) else { return };
        let flags = [(new.is_sneaking, 2), (new.is_sprinting, 8), (new.is_invisible, 32)];
        let flags = flags.iter().filter(|(is_set, _)| *is_set).map(|(_, bit)| bit).sum();
        out.packet(play::METADATA, |it| {
            let pose = if new.is_sneaking { 5 } else { 0 };
            write_skin(
                it.var_int(number.value).bytes(&FLAGS).byte(flags).bytes(&POSE).byte(pose),
                new,
            )
        });
        if std::mem::replace(&mut player.equipment, new.equipment) != new.equipment {
            out.packet(play::EQUIPMENT, |it| {
                it.var_int(number.value);
                for (slot, item) in (0..).zip(new.equipment) {
                    // The top bit says that another follows.
                    it.byte(if slot < 5 { slot | 128 } else { slot }).item(item.map(|id| (id, 1)));
                }
                it
            });
        }
    }
}

/// The last fields of a player's metadata, which its own client needs too.
pub(super) fn write_skin<'w>(out: &'w mut Writer, appearance: &Appearance) -> &'w mut Writer {
    let out = out.bytes(&SKIN_PARTS).byte(appearance.skin_parts);
    out.bytes(&MAIN_HAND).bool(!appearance.is_left_handed).byte(END)
}

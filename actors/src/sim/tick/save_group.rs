//! What calls have changed together, and must therefore reach the disk together.
//!
//! A call that moves gold from a chest to a player puts both into its region's group. When a member
//! leaves the region, by unloading, travelling or a split, the whole group is saved with it. What
//! a call changes alone, as most do, joins no group.

use rustc_hash::FxHashSet;

use super::StoreUpdate;
use crate::model::{ChunkPos, EntityId};
use crate::ports::{LetterId, StoredLetter};
use crate::sim::game::Effect;

/// What the store keeps as one record.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Record {
    Chunk(ChunkPos),
    Entity(EntityId),
}

#[derive(Default)]
pub(super) struct SaveGroup {
    members: FxHashSet<Record>,
    /// Former members whose records must go.
    pub(super) despawned: Vec<EntityId>,
    /// The messages that members have sent. The group is saved before they leave the region, so
    /// that no recipient is ever saved with something that its sender still has.
    pub(super) sent: Vec<StoredLetter>,
    /// The messages that members have accepted.
    pub(super) received: Vec<LetterId>,
}

impl SaveGroup {
    /// Notes one call, which may have changed its `subject`, and has asked for `effects`.
    pub(super) fn add_call(
        &mut self,
        origin: ChunkPos,
        subject: Option<Record>,
        effects: &[Effect],
    ) {
        let is_tied =
            |it: &Effect| matches!(it, Effect::Claim(_) | Effect::Send(..) | Effect::Received(_));
        // What is tied to a message or a claim is a member even if it is the only record.
        let subject = match effects.iter().any(is_tied) {
            true => {
                subject.or(Some(Record::Chunk(origin))).inspect(|it| _ = self.members.insert(*it))
            }
            false => subject,
        };
        let mut first = subject;
        let mut add = |record| {
            let first = *first.get_or_insert(record);
            if record != first {
                self.members.extend([first, record]);
            }
        };
        for effect in effects {
            match effect {
                Effect::SetBlock(pos, _)
                | Effect::SetBlockEntity(pos, _)
                | Effect::ScheduleTick(pos, _) => add(Record::Chunk(pos.chunk())),
                Effect::Replace(blocks) => {
                    blocks.iter().for_each(|(pos, ..)| add(Record::Chunk(pos.chunk())));
                }
                Effect::Fill(low, high, _) => {
                    low.chunk().up_to(high.chunk()).for_each(|pos| add(Record::Chunk(pos)));
                }
                Effect::ChunkData(pos, _) => add(Record::Chunk(*pos)),
                Effect::Spawn(entity) => add(Record::Entity(entity.id)),
                Effect::Despawn(id) => add(Record::Entity(*id)),
                Effect::Claim(claim) => {
                    claim.ids.iter().for_each(|id| add(Record::Entity(*id)));
                    add(Record::Chunk(origin));
                }
                Effect::RegionData(..)
                | Effect::Send(..)
                | Effect::Received(_)
                | Effect::Event(_) => {}
            }
        }
    }

    pub(super) fn contains(&self, record: Record) -> bool {
        self.members.contains(&record)
    }

    /// True if it was a member.
    pub(super) fn remove(&mut self, record: Record) -> bool {
        self.members.remove(&record)
    }

    pub(super) fn chunks(&self) -> impl Iterator<Item = ChunkPos> {
        self.members.iter().filter_map(|record| match record {
            Record::Chunk(pos) => Some(*pos),
            Record::Entity(_) => None,
        })
    }

    pub(super) fn absorb(&mut self, mut other: Self) {
        self.members.extend(other.members);
        self.despawned.append(&mut other.despawned);
        self.sent.append(&mut other.sent);
        self.received.append(&mut other.received);
    }

    /// What must be saved with the members.
    pub(super) fn into_updates(self) -> impl Iterator<Item = StoreUpdate> {
        let sent = self.sent.into_iter().map(|letter| StoreUpdate::Sent(Box::new(letter)));
        let despawned = self.despawned.into_iter().map(StoreUpdate::Despawned);
        despawned.chain(sent).chain(self.received.into_iter().map(StoreUpdate::Received))
    }
}

//! Reads of what other entities and chunks hold, as it was when the phase began.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::index::EntityIndex;
use super::{Context, Entity};
use crate::model::{ChunkPos, Data, DataMap, EntityId, EntityKind};

/// A region's entities, as a call sees them.
#[derive(Clone, Copy)]
pub(crate) struct Others<'a> {
    pub(super) index: &'a EntityIndex,
    /// Those on either side of the ones that the phase may change.
    before: &'a [Entity],
    after: &'a [Entity],
    /// The slot of the entity that the call is for.
    own: Option<u32>,
}

impl<'a> Others<'a> {
    pub(super) fn new(index: &'a EntityIndex, before: &'a [Entity], after: &'a [Entity]) -> Self {
        Self { index, before, after, own: None }
    }

    /// For a call on the `number`-th of the entities that are lent.
    #[inline]
    pub(crate) fn besides(self, number: usize) -> Self {
        Self { own: Some((self.before.len() + number) as u32), ..self }
    }

    fn get(self, slot: usize) -> Option<&'a Entity> {
        let first_after = self.index.views().len() - self.after.len();
        self.before.get(slot).or_else(|| self.after.get(slot.checked_sub(first_after)?))
    }
}

/// Whose data the calls of the running phase change at once, with copies of it if they read it.
#[derive(Default)]
pub(crate) enum Peers {
    #[default]
    None,
    Entities(EntityKind, Option<FxHashMap<EntityId, DataMap>>),
    Chunks(Option<FxHashMap<ChunkPos, DataMap>>),
}

const UNDECLARED: &str =
    "this system reads the data of others that it is called for, so its `reads_peers` must be true";

impl<'a> Context<'a> {
    /// The slot of another entity in reach.
    fn other(&self, id: EntityId) -> Option<usize> {
        let Others { index, own, .. } = self.others;
        let slot = index.slot_of(id).filter(|slot| own != Some(*slot as u32))?;
        self.reaches(index.views()[slot].position.chunk()).then_some(slot)
    }

    /// The name of another player who is in reach.
    pub fn entity_name(&self, id: EntityId) -> Option<&'a Arc<str>> {
        let slot = self.other(id)?;
        self.others.get(slot).map_or(self.others.index.name(slot), Entity::name)
    }

    /// The value of type `T` that another entity in reach had when the phase began. The call's own
    /// entity, and those that it has claimed, give `None`: read them directly.
    ///
    /// # Panics
    /// In a system for that entity's kind, unless [it says so](super::EntitySystem::reads_peers).
    pub fn entity_data<T: Data>(&self, id: EntityId) -> Option<&'a T> {
        let slot = self.other(id)?;
        match &self.world.peers {
            Peers::Entities(kind, copies) if *kind == self.others.index.views()[slot].kind => {
                copies.as_ref().expect(UNDECLARED).get(&id)?.get()
            }
            _ => self.others.get(slot)?.data.get(),
        }
    }

    /// The value of type `T` that a chunk in reach had when the phase began. For the call's own
    /// chunk this is [`Self::chunk_data`].
    ///
    /// # Panics
    /// For another chunk in a chunk system, unless [it says so](super::ChunkSystem::reads_peers).
    pub fn chunk_data_at<T: Data>(&self, chunk: ChunkPos) -> Option<&T> {
        match &self.world.peers {
            _ if chunk == self.origin => self.chunk_data(),
            Peers::Chunks(copies) => copies
                .as_ref()
                .expect(UNDECLARED)
                .get(&chunk)
                .filter(|_| self.reaches(chunk))?
                .get(),
            _ => self.loaded(chunk)?.data.get(),
        }
    }

    /// The world's value of type `T`, as the global tick had left it when this tick began.
    pub fn global_data<T: Data>(&self) -> Option<&'a T> {
        self.world.globals.data.get()
    }
}

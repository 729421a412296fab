//! Reads of what other entities and chunks hold, as it was when the phase began.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Context, Entity};
use crate::model::{ChunkPos, Data, DataMap, EntityId, EntityKind};

/// A region's entities in order of id, without the one that the call is for.
#[derive(Clone, Copy)]
pub(crate) struct Others<'a>(&'a [Entity], &'a [Entity]);

impl<'a> Others<'a> {
    pub(crate) fn all(entities: &'a [Entity]) -> Self {
        Self(entities, &[])
    }

    /// The entity at `index`, and the rest.
    #[inline]
    pub(crate) fn split(entities: &'a mut [Entity], index: usize) -> (&'a mut Entity, Self) {
        let (before, rest) = entities.split_at_mut(index);
        let (own, after) = rest.split_at_mut(1);
        (&mut own[0], Self(before, after))
    }

    fn get(self, id: EntityId) -> Option<&'a Entity> {
        let find = |part: &'a [Entity]| part.get(part.binary_search_by_key(&id, Entity::id).ok()?);
        find(self.0).or_else(|| find(self.1))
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
    fn other(&self, id: EntityId) -> Option<&'a Entity> {
        self.entity(id).and(self.others.get(id))
    }

    /// The name of another player who is in reach.
    pub fn entity_name(&self, id: EntityId) -> Option<&'a Arc<str>> {
        self.other(id)?.name()
    }

    /// The value of type `T` that another entity in reach had when the phase began. The call's own
    /// entity, and those that it has claimed, give `None`: read them directly.
    ///
    /// # Panics
    /// In a system for that entity's kind, unless [it says so](super::EntitySystem::reads_peers).
    pub fn entity_data<T: Data>(&self, id: EntityId) -> Option<&'a T> {
        let entity = self.other(id)?;
        match &self.world.peers {
            Peers::Entities(kind, copies) if *kind == entity.kind => {
                copies.as_ref().expect(UNDECLARED).get(&id)?.get()
            }
            _ => entity.data.get(),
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

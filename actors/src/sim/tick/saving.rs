//! What a region hands to storage: chunks that it unloads, and copies of what it keeps.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::save_group::Record;
use super::{Output, Region};
use crate::model::{ChunkPos, DimensionId, EntityId};
use crate::ports::{
    LetterId, StoredChunk, StoredEntity, StoredGlobals, StoredLetter, StoredPlayer,
};
use crate::sim::chunks::LoadedChunk;
use crate::sim::game::{Entity, Env, TaskError};

/// One thing that a region has for storage.
pub(crate) enum StoreUpdate {
    Chunk {
        stored: Arc<StoredChunk>,
        /// Whether its blocks or block ticks differ from the stored ones.
        blocks_changed: bool,
        /// Whether that outdates its tile.
        edited: bool,
    },
    Unchanged(Box<UnchangedChunk>),
    Digest(DigestChange),
    /// An entity that is saved without its chunk, with the dimension that it is in or bound for.
    Stray(DimensionId, StoredEntity),
    /// An entity that has been saved before, and is no more.
    Despawned(EntityId),
    Player(Box<StoredPlayer>),
    Sent(Box<StoredLetter>),
    Received(LetterId),
    /// These two come from the global actor.
    Globals(Box<StoredGlobals>),
    DimensionRemoved,
}

/// A chunk that was unloaded with nothing to save.
pub(crate) struct UnchangedChunk {
    pub(crate) stored: StoredChunk,
    pub(crate) chunk_digest: Option<u64>,
}

/// The hashes of a chunk when a region took it in, and when it let it go.
#[derive(Clone, Copy)]
pub(crate) struct DigestChange {
    pub(crate) chunk: ChunkPos,
    pub(crate) before: u64,
    pub(crate) after: u64,
}

type Residents = FxHashMap<ChunkPos, Vec<StoredEntity>>;

impl Region {
    /// Copies all that has changed since it was last saved. The copies share their blocks with
    /// the chunks, so this takes little time. Those who are still to land were saved as they set off.
    pub(crate) fn save(&mut self, env: &Env) {
        let (dimension, out) = (self.world.dimension, &mut self.out);
        let mut residents = Residents::default();
        for entity in &mut self.entities {
            let home = entity.position.chunk();
            if entity.tracking.player.is_none() && self.world.chunks.get(home).is_some() {
                residents.entry(home).or_default().push(out.encode(env, dimension, entity));
            } else {
                out.save_entity(env, dimension, entity);
            }
        }
        for loaded in self.world.chunks.loaded_mut() {
            let entities = residents.remove(&loaded.chunk.pos()).unwrap_or_default();
            out.save_chunk(env, dimension, loaded, entities);
        }
        out.updates.extend(std::mem::take(&mut out.save_group).into_updates());
    }

    /// Copies what is left here of the save group, because a member or a message is leaving the region.
    pub(super) fn save_group(&mut self, env: &Env) {
        let (dimension, out) = (self.world.dimension, &mut self.out);
        let group = std::mem::take(&mut out.save_group);
        let loaded = group.chunks().filter(|pos| self.world.chunks.get(*pos).is_some());
        let mut residents: Residents = loaded.map(|pos| (pos, Vec::new())).collect();
        for entity in &mut self.entities {
            let home = residents.get_mut(&entity.position.chunk());
            match home.filter(|_| entity.tracking.player.is_none()) {
                Some(home) => home.push(out.encode(env, dimension, entity)),
                None if group.contains(Record::Entity(entity.id)) => {
                    out.save_entity(env, dimension, entity);
                }
                None => {}
            }
        }
        for (pos, entities) in residents {
            if let Some(loaded) = self.world.chunks.get_mut(pos) {
                out.save_chunk(env, dimension, loaded, entities);
            }
        }
        out.updates.extend(group.into_updates());
    }

    /// Sends `chunks` to storage with the entities in them, whose tasks end with `why`.
    pub(super) fn unload(&mut self, env: &Env, chunks: Vec<LoadedChunk>, why: &TaskError) {
        if chunks.is_empty() {
            return;
        }
        let (dimension, out) = (self.world.dimension, &mut self.out);
        let mut residents: Residents =
            chunks.iter().map(|loaded| (loaded.chunk.pos(), Vec::new())).collect();
        let mut member_goes = false;
        self.entities.retain_mut(|entity| {
            let home = residents.get_mut(&entity.position.chunk());
            let Some(home) = home.filter(|_| entity.tracking.player.is_none()) else { return true };
            home.push(out.encode(env, dimension, entity));
            member_goes |= out.save_group.contains(Record::Entity(entity.id));
            entity.retire(env, why);
            out.counts.entities_change -= 1;
            false
        });
        self.world.index.invalidate();
        out.counts.chunks_change -= chunks.len() as i64;
        for mut loaded in chunks {
            let (chunk, chunk_digest) = (loaded.chunk.pos(), loaded.chunk_digest);
            let entities = residents.remove(&chunk).unwrap_or_default();
            member_goes |= out.save_group.contains(Record::Chunk(chunk));
            loaded.chunk.compact();
            let needs_saving = needs_saving(&loaded, &entities);
            let stored = out.encode_chunk(env, dimension, &mut loaded, entities);
            if env.digest {
                let before = loaded.first_digest;
                let after = stored.digest(chunk_digest, &env.game.registry);
                out.updates.push(StoreUpdate::Digest(DigestChange { chunk, before, after }));
            }
            out.updates.push(match needs_saving {
                true => mark_saved(&mut loaded, stored),
                false => StoreUpdate::Unchanged(Box::new(UnchangedChunk { stored, chunk_digest })),
            });
        }
        if member_goes {
            self.save_group(env);
        }
    }
}

impl Output {
    fn encode(&mut self, env: &Env, dimension: DimensionId, entity: &mut Entity) -> StoredEntity {
        entity.tracking.was_stored = true;
        let stored = entity.stored();
        self.note_entity_errors(env, dimension, entity);
        stored
    }

    fn encode_chunk(
        &mut self,
        env: &Env,
        dimension: DimensionId,
        loaded: &mut LoadedChunk,
        mut entities: Vec<StoredEntity>,
    ) -> StoredChunk {
        entities.extend(loaded.dormant.iter().cloned());
        let ticks = loaded.ticks.as_ref().map_or_else(Vec::new, |ticks| ticks.remaining());
        let data = loaded.data.encode();
        self.note_data_errors(env, dimension, loaded.chunk.pos(), None, loaded.data.take_errors());
        let chunk = loaded.chunk.clone();
        StoredChunk { chunk, ticks, entities, data, foreign: loaded.foreign.clone() }
    }

    /// Saves an entity without its chunk, as being in `dimension`.
    pub(super) fn save_entity(&mut self, env: &Env, dimension: DimensionId, entity: &mut Entity) {
        let update = match entity.stored_player(env, dimension) {
            Some(player) => StoreUpdate::Player(Box::new(player)),
            None => StoreUpdate::Stray(dimension, self.encode(env, dimension, entity)),
        };
        self.note_entity_errors(env, dimension, entity);
        self.updates.push(update);
    }

    fn save_chunk(
        &mut self,
        env: &Env,
        dimension: DimensionId,
        loaded: &mut LoadedChunk,
        entities: Vec<StoredEntity>,
    ) {
        if needs_saving(loaded, &entities) {
            let stored = self.encode_chunk(env, dimension, loaded, entities);
            self.updates.push(mark_saved(loaded, stored));
        }
    }
}

fn needs_saving(loaded: &LoadedChunk, entities: &[StoredEntity]) -> bool {
    loaded.dirty
        || loaded.had_residents
        || loaded.ticks.is_some()
        || !entities.is_empty()
        || !loaded.data.is_empty()
}

/// Notes that storage gets `stored`, which is a copy of `loaded`.
pub(super) fn mark_saved(loaded: &mut LoadedChunk, stored: StoredChunk) -> StoreUpdate {
    // Block ticks are stored with the blocks, and count down, so they outdate them at once.
    let has_ticks = !stored.ticks.is_empty();
    let blocks_changed = std::mem::replace(&mut loaded.dirty, has_ticks) || has_ticks;
    loaded.had_residents = stored.has_residents();
    let edited = std::mem::take(&mut loaded.edited);
    StoreUpdate::Chunk { stored: Arc::new(stored), blocks_changed, edited }
}

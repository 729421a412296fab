//! What a region hands to storage: chunks that it unloads, and copies of what it keeps.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::save_group::Record;
use super::{Output, Region};
use crate::model::settings::Clock;
use crate::model::{ChunkPos, DimensionId, EntityId, RegionId, hash};
use crate::ports::{
    LetterId, StoredChunk, StoredEntity, StoredGlobals, StoredLetter, StoredPlayer,
};
use crate::sim::chunks::{ChunkNotes, LoadedChunk};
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
    /// A new chunk that is as the generator would make it again, so that no other save needs it.
    Unedited(Arc<StoredChunk>),
    Unchanged(Box<UnchangedChunk>),
    Digest(DigestChange),
    /// An entity that is saved without its chunk, with the dimension that it is in or bound for.
    Stray(DimensionId, Box<StoredEntity>),
    /// An entity that has been saved before, and is no more.
    Despawned(EntityId),
    Player(Box<StoredPlayer>),
    Sent(Box<StoredLetter>),
    Received(LetterId),
    /// These two come from the global actor.
    Globals(Box<StoredGlobals>),
    DimensionRemoved,
}

/// A chunk that was unloaded, and has nothing more to save.
pub(crate) struct UnchangedChunk {
    pub(crate) stored: StoredChunk,
    pub(crate) notes: ChunkNotes,
}

/// The hashes of a chunk when a region took it in, and when it let it go.
#[derive(Clone, Copy)]
pub(crate) struct DigestChange {
    pub(crate) chunk: ChunkPos,
    pub(crate) before: u64,
    pub(crate) after: u64,
}

type Residents = FxHashMap<ChunkPos, Vec<StoredEntity>>;

/// In real time each region has its own moment in the period, so that the disk has steady work.
pub(super) fn first_autosave(env: &Env, id: RegionId, game_time: u64) -> u64 {
    match env.world.autosave_ticks {
        period @ 1.. if env.durable && env.clock == Clock::Realtime => {
            game_time.saturating_add(1 + hash::mix(id.get()) % period)
        }
        _ => u64::MAX,
    }
}

impl Region {
    pub(super) fn is_autosave_due(&self) -> bool {
        self.world.time.game_time >= self.autosave_at
    }

    pub(crate) fn autosave_if_due(&mut self, env: &Env, game_time: u64) {
        if game_time >= self.autosave_at {
            let period = env.world.autosave_ticks;
            let periods = (game_time - self.autosave_at) / period + 1;
            self.autosave_at = self.autosave_at.saturating_add(periods * period);
            self.save(env);
        }
    }

    /// Copies all that has changed since it was last saved. The copies share their blocks with
    /// the chunks, so this takes little time. Those who are still to land were saved as they set off.
    pub(crate) fn save(&mut self, env: &Env) {
        let (dimension, out) = (self.world.dimension, &mut self.out);
        let mut residents = Residents::default();
        for entity in self.entities.iter_mut() {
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
        for entity in self.entities.iter_mut() {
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
        let may_return = *why != TaskError::ShutDown;
        let mut member_goes = false;
        let goes = |it: &Entity| {
            it.tracking.player.is_none() && residents.contains_key(&it.position.chunk())
        };
        for mut entity in self.entities.remove_if(goes) {
            let home = residents.entry(entity.position.chunk()).or_default();
            home.push(out.encode(env, dimension, &mut entity));
            member_goes |= out.save_group.contains(Record::Entity(entity.id));
            entity.retire(env, why);
            out.counts.entities_change -= 1;
        }
        out.counts.chunks_change -= chunks.len() as i64;
        for mut loaded in chunks {
            let chunk = loaded.chunk.pos();
            let hash_anew = || env.digest.then(|| loaded.chunk.digest(&env.game.registry));
            loaded.notes.digest = loaded.notes.digest.or_else(hash_anew);
            let entities = residents.remove(&chunk).unwrap_or_default();
            member_goes |= out.save_group.contains(Record::Chunk(chunk));
            loaded.pack();
            let notes = loaded.notes;
            let needs_saving = needs_saving(&loaded, &entities);
            let stored = out.encode_chunk(env, dimension, &mut loaded, entities);
            if env.digest {
                let before = loaded.first_digest;
                let after = stored.digest(notes.digest, &env.game.registry);
                out.updates.push(StoreUpdate::Digest(DigestChange { chunk, before, after }));
            }
            // Reading it back from a disk would cost as much as generating it.
            let is_worth_keeping =
                env.durable && !stored.has_residents() && stored.ticks.is_empty();
            out.updates.extend(needs_saving.then(|| mark_saved(&mut loaded, stored.clone())));
            if may_return && (!needs_saving || is_worth_keeping) {
                let chunk = UnchangedChunk { stored, notes };
                out.updates.push(StoreUpdate::Unchanged(Box::new(chunk)));
            }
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
            None => StoreUpdate::Stray(dimension, Box::new(self.encode(env, dimension, entity))),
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
    let had_residents = std::mem::replace(&mut loaded.had_residents, stored.has_residents());
    let is_plain = !(has_ticks || had_residents || loaded.had_residents);
    if std::mem::take(&mut loaded.is_as_generated) && is_plain {
        return StoreUpdate::Unedited(Arc::new(stored));
    }
    let edited = std::mem::take(&mut loaded.edited);
    StoreUpdate::Chunk { stored: Arc::new(stored), blocks_changed, edited }
}

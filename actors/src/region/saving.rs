//! What a region hands to storage: chunks that it unloads, and copies of those that it keeps.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Region;
use super::chunks::LoadedChunk;
use crate::env::Env;
use crate::generation::Gather;
use crate::ports::{StoredChunk, StoredEntity};
use crate::post::Mail;
use crate::storage::{Changes, Unloaded, Visit};
use crate::task::TaskError;
use crate::world::ChunkPos;

impl Region {
    /// Copies all that has changed since it was last saved. The copies share their blocks with
    /// the chunks, so this takes little time.
    pub(super) fn save(&mut self, env: &Env) {
        let (dimension, changes) =
            (&env.dimension(self.world.dimension).name, &mut self.out.changes);
        let mut residents = FxHashMap::<ChunkPos, Vec<StoredEntity>>::default();
        for entity in &mut self.entities {
            match entity.stored_player(dimension) {
                Some(player) => changes.players.push(player),
                None if self.world.chunks.get(entity.position.chunk()).is_some() => {
                    entity.tether.was_stored = true;
                    residents.entry(entity.position.chunk()).or_default().push(entity.stored());
                }
                None => {}
            }
        }
        for mail in &self.mail {
            if let Mail::Arrival(entity, _) = mail {
                changes.players.extend(entity.stored_player(dimension));
            }
        }
        for loaded in self.world.chunks.loaded_mut() {
            let entities = residents.remove(&loaded.chunk.pos()).unwrap_or_default();
            if loaded.needs_saving(&entities) {
                let stored = loaded.stored(entities);
                loaded.hand_over(stored, changes);
            }
        }
    }

    /// Gives background generation copies of the chunks that are loaded here.
    pub(super) fn supply(&self, gather: &mut Gather) {
        let mut has_unsaved_edits = false;
        gather.fill(|pos| {
            let loaded = self.world.chunks.get(pos)?;
            has_unsaved_edits |= loaded.edited;
            Some(loaded.chunk.clone())
        });
        gather.has_unsaved_edits = has_unsaved_edits;
    }

    /// Sends `chunks` to storage with the entities in them, whose tasks end with `why`.
    pub(super) fn unload(&mut self, env: &Env, chunks: Vec<LoadedChunk>, why: &TaskError) {
        if chunks.is_empty() {
            return;
        }
        let mut residents: FxHashMap<ChunkPos, Vec<StoredEntity>> =
            chunks.iter().map(|loaded| (loaded.chunk.pos(), Vec::new())).collect();
        self.entities.retain_mut(|entity| {
            let home = residents.get_mut(&entity.position.chunk());
            let Some(home) = home.filter(|_| entity.tether.player.is_none()) else { return true };
            home.push(entity.stored());
            entity.retire(env, why);
            self.out.counts.entities_change -= 1;
            false
        });
        self.world.index.invalidate();
        self.out.counts.chunks_change -= chunks.len() as i64;
        for mut loaded in chunks {
            let entities = residents.remove(&loaded.chunk.pos()).unwrap_or_default();
            loaded.chunk.compact();
            let (needs_saving, stored) = (loaded.needs_saving(&entities), loaded.stored(entities));
            let blocks_digest = loaded.blocks_digest;
            if env.digest {
                let (before, after) =
                    (loaded.first_digest, stored.digest(blocks_digest, &env.game.registry));
                self.out.changes.visits.push(Visit { chunk: stored.chunk.pos(), before, after });
            }
            if needs_saving {
                loaded.hand_over(stored, &mut self.out.changes);
            } else {
                self.out.changes.unchanged.push(Unloaded { stored, blocks_digest });
            }
        }
    }
}

impl LoadedChunk {
    fn needs_saving(&self, entities: &[StoredEntity]) -> bool {
        self.dirty
            || self.had_residents
            || self.ticks.is_some()
            || !entities.is_empty()
            || !self.data.is_empty()
    }

    fn stored(&self, mut entities: Vec<StoredEntity>) -> StoredChunk {
        entities.extend(self.dormant.iter().cloned());
        let ticks = self.ticks.as_ref().map_or_else(Vec::new, |ticks| ticks.remaining());
        let (chunk, foreign) = (self.chunk.clone(), self.foreign.clone());
        StoredChunk { chunk, ticks, entities, data: self.data.encode(), foreign }
    }

    fn hand_over(&mut self, stored: StoredChunk, changes: &mut Changes) {
        // Block ticks are stored with the blocks, and count down, so they outdate them at once.
        let has_ticks = !stored.ticks.is_empty();
        let blocks_changed = std::mem::replace(&mut self.dirty, has_ticks) || has_ticks;
        self.had_residents = stored.has_residents();
        changes.edited.extend(std::mem::take(&mut self.edited).then_some(stored.chunk.pos()));
        changes.chunks.push((Arc::new(stored), blocks_changed));
    }
}

//! Chunks coming into a region and going out of it, with their entities.

use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::Region;
use super::block_ticks::BlockTicks;
use super::chunks::LoadedChunk;
use crate::env::Env;
use crate::events::Event;
use crate::generation::Delivery;
use crate::ports::{StoredChunk, StoredEntity};
use crate::settings::Clock;
use crate::storage::Unloaded;
use crate::task::TaskError;
use crate::world::{Chunk, ChunkPos, DataMap, Entity};

impl Region {
    /// How many chunks one tick may move, at `per_player` each.
    fn budget(&self, env: &Env, per_player: u32) -> usize {
        match env.clock {
            Clock::Lockstep => usize::MAX,
            Clock::Realtime => self.players().count().max(1).saturating_mul(per_player as usize),
        }
    }

    /// Loads the chunks that have arrived. With `all`, the budget does not apply.
    pub(super) fn load(&mut self, env: &Env, now: Instant, all: bool) {
        let budget = if all { usize::MAX } else { self.budget(env, env.world.load_budget) };
        let dimension = &env.dimension(self.world.dimension).name;
        let (entities, out) = (&mut self.entities, &mut self.out);
        let known_entities = entities.len();
        self.world.chunks.take_in(budget, |want, delivery| {
            out.counts.chunks_change += 1;
            out.counts.waits.push(now.saturating_duration_since(want.since));
            out.events
                .push(Event::ChunkLoaded { dimension: dimension.clone(), chunk: delivery.pos() });
            unpack(env, delivery, entities)
        });
        if self.entities.len() > known_entities {
            self.out.counts.entities_change += (self.entities.len() - known_entities) as i64;
            self.sort_entities();
        }
    }

    /// Unloads the chunks whose delay is over.
    pub(super) fn unload_expired(&mut self, env: &Env) {
        let budget = self.budget(env, env.world.unload_budget);
        let expired = self.world.chunks.expire(self.world.clock, budget, &mut self.out.releases);
        self.unload(env, expired, &TaskError::TargetGone);
    }

    /// Empties the region: its chunks go to be saved, and its players leave.
    pub(super) fn close(&mut self, env: &Env, now: Instant) {
        self.admit(env, now);
        let chunks = self.world.chunks.expire_all();
        self.unload(env, chunks, &TaskError::ShutDown);
        for entity in std::mem::take(&mut self.entities) {
            self.see_out(env, entity, &TaskError::ShutDown);
        }
    }

    fn unload(&mut self, env: &Env, chunks: Vec<LoadedChunk>, why: &TaskError) {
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
        for loaded in chunks {
            let entities = residents.remove(&loaded.chunk.pos()).unwrap_or_default();
            self.out.unloads.extend(pack(env, loaded, entities));
        }
    }
}

fn unpack(env: &Env, delivery: Delivery, entities: &mut Vec<Entity>) -> LoadedChunk {
    // What is taken out of the chunk now must not be in it when it is next loaded.
    let dirty = delivery.stored.has_extras();
    let StoredChunk { chunk, ticks: pending, entities: residents, data } = delivery.stored;
    let mut dormant = Vec::new();
    for stored in residents {
        let Some(kind) = env.game.kind_named(&stored.kind) else {
            dormant.push(stored);
            continue;
        };
        let entity = Entity::new(stored.id, kind, stored.position, DataMap::decode(stored.data));
        env.addresses.insert(entity.id, entity.tether.inbox.clone());
        entities.push(entity);
    }
    let mut ticks: Option<Box<BlockTicks>> = None;
    for (pos, delay_ticks) in pending {
        ticks.get_or_insert_default().schedule(pos, delay_ticks);
    }
    let (tickable, data) = (tickable_subchunks(env, &chunk), DataMap::decode(data));
    LoadedChunk {
        chunk,
        tickable,
        ticks,
        data,
        dormant,
        dirty,
        blocks_digest: delivery.blocks_digest,
    }
}

/// `None` if storage has no need to hear of it.
fn pack(env: &Env, loaded: LoadedChunk, mut entities: Vec<StoredEntity>) -> Option<Unloaded> {
    entities.extend(loaded.dormant);
    let ticks = loaded.ticks.map_or_else(Vec::new, |ticks| ticks.remaining());
    let stored = StoredChunk { chunk: loaded.chunk, ticks, entities, data: loaded.data.encode() };
    let pos = stored.chunk.pos();
    let digest = env.digest.then(|| stored.digest(loaded.blocks_digest, &env.game.registry));
    let changed = (loaded.dirty || stored.has_extras()).then(|| Arc::new(stored));
    (digest.is_some() || changed.is_some()).then_some(Unloaded { pos, digest, changed })
}

pub(super) fn tickable_subchunks(env: &Env, chunk: &Chunk) -> u32 {
    let bits = chunk.subchunks().iter().enumerate().map(|(index, subchunk)| {
        let ticks = subchunk.palette().iter().any(|state| env.game.random_rule(*state).is_some());
        u32::from(ticks) << index
    });
    bits.sum()
}

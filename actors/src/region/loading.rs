//! Chunks coming into a region and going out of it, with their entities.

use std::time::Instant;

use super::Region;
use super::block_ticks::BlockTicks;
use super::chunks::LoadedChunk;
use crate::env::Env;
use crate::events::Event;
use crate::generation::Delivery;
use crate::ports::StoredChunk;
use crate::settings::Clock;
use crate::task::TaskError;
use crate::world::{DataMap, Entity};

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
}

fn unpack(env: &Env, delivery: Delivery, entities: &mut Vec<Entity>) -> LoadedChunk {
    let (stored, generated, registry) = (delivery.stored, delivery.generated, &env.game.registry);
    let blocks_digest =
        delivery.blocks_digest.or_else(|| env.digest.then(|| stored.chunk.digest(registry)));
    let first_digest = if env.digest { stored.digest(blocks_digest, registry) } else { 0 };
    // What is taken out of the chunk now must not be in it when it is next loaded.
    let had_residents = stored.has_residents();
    let dirty = !stored.ticks.is_empty() || (generated && env.durable);
    let StoredChunk { chunk, ticks: pending, entities: residents, data, foreign } = stored;
    let mut dormant = Vec::new();
    for stored in residents {
        let Some(kind) = env.game.kind_named(&stored.kind) else {
            dormant.push(stored);
            continue;
        };
        let mut entity =
            Entity::new(stored.id, kind, stored.position, DataMap::decode(stored.data));
        entity.tether.was_stored = true;
        env.addresses.insert(entity.id, entity.tether.inbox.clone());
        entities.push(entity);
    }
    let mut ticks: Option<Box<BlockTicks>> = None;
    for (pos, delay_ticks) in pending {
        ticks.get_or_insert_default().schedule(pos, delay_ticks);
    }
    LoadedChunk {
        chunk,
        ticks,
        data: DataMap::decode(data),
        dormant,
        foreign,
        dirty,
        edited: false,
        had_residents,
        blocks_digest,
        first_digest,
    }
}

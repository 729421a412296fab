//! Chunks coming into a region and going out of it, with their entities.

use std::time::Instant;

use super::Region;
use super::saving::mark_saved;
use crate::model::settings::Clock;
use crate::model::{DataMap, Event, hash};
use crate::ports::StoredChunk;
use crate::sim::chunks::{BlockTicks, ChunkDelivery, LoadedChunk};
use crate::sim::game::{Entity, Env, TaskError};

impl Region {
    /// How many chunks one tick may move, at `per_player` each.
    fn budget(&self, env: &Env, per_player: u32) -> usize {
        match env.clock {
            Clock::Lockstep => usize::MAX,
            Clock::Realtime => {
                self.entities.players().len().max(1).saturating_mul(per_player as usize)
            }
        }
    }

    /// Loads the chunks that have arrived. With `all`, the budget does not apply.
    pub(super) fn load(&mut self, env: &Env, now: Instant, all: bool) {
        let budget = if all { usize::MAX } else { self.budget(env, env.world.load_budget) };
        let dimension = &self.world.info.name;
        let (mut entities, out) = (Vec::new(), &mut self.out);
        self.world.chunks.take_in(budget, |need, delivery| {
            out.counts.chunks_change += 1;
            out.changed.loaded.push(delivery.pos());
            out.counts.waits.push(now.saturating_duration_since(need.since));
            out.events
                .push(Event::ChunkLoaded { dimension: dimension.clone(), chunk: delivery.pos() });
            // Until it is saved, a crash would have its generator leave the same entities again,
            // whatever has become of them.
            let is_saved_now =
                env.durable && delivery.generated && !delivery.stored.entities.is_empty();
            let copy = is_saved_now.then(|| delivery.stored.clone());
            let mut loaded = unpack(env, delivery, &mut entities);
            out.updates.extend(copy.map(|stored| mark_saved(&mut loaded, stored)));
            loaded
        });
        if !entities.is_empty() {
            self.out.counts.entities_change += entities.len() as i64;
            self.entities.add(entities);
        }
    }

    /// Unloads the chunks whose delay is over.
    pub(super) fn unload_expired(&mut self, env: &Env) {
        let budget = self.budget(env, env.world.unload_budget);
        let expired =
            self.world.chunks.expire(self.world.clock, budget, &mut self.territory.releases);
        self.unload(env, expired, &TaskError::TargetGone);
    }

    /// Empties the region: its chunks go to be saved, and its players leave.
    pub(crate) fn close(&mut self, env: &Env, now: Instant) {
        self.admit(env, now);
        let chunks = self.world.chunks.expire_all();
        self.unload(env, chunks, &TaskError::ShutDown);
        for entity in std::mem::take(&mut self.entities).into_vec() {
            self.remove_entity(env, entity, &TaskError::ShutDown);
        }
        self.save_group(env);
    }
}

fn unpack(env: &Env, delivery: ChunkDelivery, entities: &mut Vec<Entity>) -> LoadedChunk {
    let (stored, generated, registry) = (delivery.stored, delivery.generated, &env.game.registry);
    let mut notes = delivery.notes;
    notes.digest = notes.digest.or_else(|| env.digest.then(|| stored.chunk.digest(registry)));
    let first_digest = if env.digest { stored.digest(notes.digest, registry) } else { 0 };
    // What is taken out of the chunk now must not be in it when it is next loaded.
    let had_residents = stored.has_residents();
    let dirty = !stored.ticks.is_empty() || (generated && env.durable);
    let is_as_generated = generated && env.durable && stored.ticks.is_empty();
    let StoredChunk { mut chunk, ticks: pending, entities: residents, data, foreign } = stored;
    chunk.pack();
    let mut dormant = Vec::new();
    for stored in residents {
        let Some(kind) = env.game.kind_named(&stored.kind) else {
            dormant.push(stored);
            continue;
        };
        let mut entity =
            Entity::new(stored.id, kind, stored.position, DataMap::decode(stored.data));
        entity.motion = stored.motion;
        entity.tracking.was_stored = true;
        env.inboxes.insert(entity.id, entity.tracking.inbox.clone());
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
        dormant: dormant.into(),
        foreign,
        dirty,
        is_as_generated,
        edited: false,
        had_residents,
        notes,
        first_digest,
        version: hash::combine(0, env.next_number()),
        light: Default::default(),
    }
}

//! Makes the changes that calls have asked for, once their phase is over.

use super::save_group::Record;
use super::{Region, StoreUpdate};
use crate::model::{BlockEntity, BlockPos, BlockState, EntityId, guarded};
use crate::sim::chunks::WorkExtent;
use crate::sim::game::{Change, Effect, Entity, Env, TaskError, TickChanges, Work, World};

const SELF_AND_NEIGHBOURS: [(i32, i32, i32); 7] =
    [(0, 0, 0), (0, -1, 0), (0, 1, 0), (-1, 0, 0), (1, 0, 0), (0, 0, -1), (0, 0, 1)];

impl Region {
    /// Calls are made in order of position or id, so their effects are in that order already.
    pub(super) fn apply_effects(&mut self, env: &Env) {
        if self.out.calls.effects.is_empty() {
            return;
        }
        let mut effects = std::mem::take(&mut self.out.calls.effects);
        let (world, out) = (&mut self.world, &mut self.out);
        let (mut spawned, mut despawned) = (Vec::new(), Vec::new());
        let mut claims = Vec::new();
        for effect in effects.drain(..) {
            match effect {
                Effect::SetBlock(pos, state) => world.set_block(env, &mut out.changed, pos, state),
                Effect::Replace(changes) => {
                    if changes.iter().all(|(pos, old, _)| world.block(*pos) == Some(*old)) {
                        changes.iter().for_each(|(pos, _, new)| {
                            world.set_block(env, &mut out.changed, *pos, *new)
                        });
                    }
                }
                Effect::Fill(low, high, state) => {
                    world.fill(env, &mut out.changed, low, high, state)
                }
                Effect::SetBlockEntity(pos, entity) => {
                    world.set_block_entity(env, &mut out.changed, pos, *entity);
                }
                Effect::ScheduleTick(pos, delay_ticks) => world.schedule_tick(pos, delay_ticks),
                Effect::Spawn(entity) => spawned.push(*entity),
                Effect::Despawn(id) => despawned.push(id),
                Effect::ChunkData(pos, change) => {
                    let changed = world
                        .chunks
                        .get_mut(pos)
                        .map(|it| guarded(|| change.into_inner()(&mut it.data)));
                    if let Some(Err(reason)) = changed {
                        out.note_panic(world, "a change of chunk data", pos, reason);
                    }
                    if env.game.visibility.shows_data() {
                        out.changed.note(Change::ChunkData(pos));
                    }
                }
                Effect::RegionData(pos, change) => {
                    if let Err(reason) = guarded(|| change.into_inner()(&mut self.data)) {
                        out.note_panic(world, "a change of region data", pos, reason);
                    }
                }
                Effect::Claim(claim) => claims.push(claim),
                Effect::Send(letter) => {
                    out.save_group.sent.extend(env.durable.then(|| letter.stored.clone()));
                    out.calls.sent.work.push((letter.sequence, Work::Letter(letter)));
                }
                Effect::Received(id) => out.save_group.received.extend(env.durable.then_some(id)),
                Effect::Event(event) => out.changed.note(*event),
            }
        }
        self.out.calls.effects = effects;
        self.despawn(env, despawned);
        self.spawn(env, spawned);
        claims.into_iter().for_each(|claim| self.run_claim(env, *claim));
    }

    fn spawn(&mut self, env: &Env, spawned: Vec<Entity>) {
        if !spawned.is_empty() {
            self.out.counts.entities_change += spawned.len() as i64;
            spawned.iter().for_each(|it| env.inboxes.insert(it.id, it.tracking.inbox.clone()));
            self.entities.add(spawned);
        }
    }

    fn despawn(&mut self, env: &Env, ids: Vec<EntityId>) {
        if ids.is_empty() {
            return;
        }
        let mut slots: Vec<_> =
            ids.into_iter().filter_map(|id| self.entities.slot_of(id)).collect();
        slots.sort_unstable();
        slots.dedup();
        let at = self.ticket_time(env, self.world.tick_began);
        for mut entity in self.entities.remove(&slots) {
            self.world.chunks.move_ticket(entity.tracking.ticket, None, at);
            entity.retire(env, &TaskError::TargetGone);
            let has_record = env.durable && entity.tracking.was_stored;
            match self.out.save_group.remove(Record::Entity(entity.id)) {
                _ if !has_record => {}
                true => self.out.save_group.despawned.push(entity.id),
                false => self.out.updates.push(StoreUpdate::Despawned(entity.id)),
            }
            self.out.counts.entities_change -= 1;
        }
    }
}

impl World {
    fn set_block(
        &mut self,
        env: &Env,
        changed: &mut TickChanges,
        pos: BlockPos,
        state: BlockState,
    ) {
        let Some(loaded) = self.chunks.get_mut(pos.chunk()) else { return };
        let entity = loaded.chunk.block_entity(pos).cloned();
        let Some(old) = loaded.chunk.set_block(pos, state).filter(|old| *old != state) else {
            return;
        };
        self.chunks.note_edit(pos.chunk(), WorkExtent::around(pos.cell()));
        if env.game.random_rule(state).is_some() {
            let subchunk = self.info.height.subchunk_of(pos.y);
            self.chunks.random_ticks.add(pos.chunk(), subchunk, pos.cell());
        }
        changed.blocks.push((pos, state));
        if let Some(entity) = entity.filter(|_| env.game.registry.is_same_block(old, state)) {
            self.set_block_entity(env, changed, pos, entity);
        }
        for (dx, dy, dz) in SELF_AND_NEIGHBOURS {
            self.notify(env, pos.offset(dx, dy, dz));
        }
    }

    fn set_block_entity(
        &mut self,
        env: &Env,
        changed: &mut TickChanges,
        pos: BlockPos,
        entity: BlockEntity,
    ) {
        let Some(loaded) = self.chunks.get_mut(pos.chunk()) else { return };
        let visibility = &env.game.visibility;
        let shown = visibility.of_block_entity(&entity);
        if loaded.chunk.block_entity(pos).is_none_or(|old| visibility.of_block_entity(old) != shown)
        {
            changed.note(Change::BlockEntity(pos, Box::new(shown)));
        }
        loaded.chunk.set_block_entity(pos, entity);
        loaded.note_change();
        changed.chunks.push(pos.chunk());
    }

    fn fill(
        &mut self,
        env: &Env,
        changed: &mut TickChanges,
        low: BlockPos,
        high: BlockPos,
        state: BlockState,
    ) {
        for pos in low.chunk().up_to(high.chunk()) {
            let Some(loaded) = self.chunks.get_mut(pos) else { continue };
            let before = loaded.chunk.clone();
            loaded.chunk.fill(low, high, state);
            for (pos, entity) in before.block_entities() {
                if before.block(pos).is_some_and(|old| env.game.registry.is_same_block(old, state))
                {
                    loaded.chunk.set_block_entity(pos, entity.clone());
                }
            }
            self.chunks.note_edit(pos, WorkExtent::Beside);
            self.chunks.random_ticks.outdate(pos);
            changed.chunks.push(pos);
            changed.note(Change::Filled(pos));
        }
        let height = self.info.height;
        let (bottom, top) = (low.y.max(height.min_y()), high.y.min(height.max_y()));
        let on_face = |value, low, high| value <= low || value >= high;
        for y in bottom.saturating_sub(1)..=top.saturating_add(1) {
            for z in low.z - 1..=high.z + 1 {
                for x in low.x - 1..=high.x + 1 {
                    if on_face(y, bottom, top)
                        || on_face(z, low.z, high.z)
                        || on_face(x, low.x, high.x)
                    {
                        self.notify(env, BlockPos::new(x, y, z));
                    }
                }
            }
        }
    }

    /// Tells the block at `pos` that it, or one beside it, has changed.
    fn notify(&mut self, env: &Env, pos: BlockPos) {
        let rule = self.block(pos).and_then(|state| env.game.scheduled_rule(state));
        if let Some(delay_ticks) = rule.and_then(|rule| rule.delay_ticks) {
            self.schedule_tick(pos, delay_ticks);
        }
    }

    fn schedule_tick(&mut self, pos: BlockPos, delay_ticks: u32) {
        let Some(loaded) = self.chunks.get_mut(pos.chunk()) else { return };
        let first = loaded.ticks.is_none();
        loaded.ticks.get_or_insert_default().schedule(pos, delay_ticks.max(1));
        if first {
            self.chunks.with_block_ticks.insert(pos.chunk());
        }
    }
}

//! The phases of a tick. Each calls the game's code in order of position or id.

use std::sync::atomic::Ordering;

use rustc_hash::FxHashMap;

use super::context::Call;
use super::holders::leave_trail;
use super::profile::Phase;
use super::sprouts::Sprouts;
use super::{Context, Output, Region, TickInput, World};
use crate::env::Env;
use crate::game::System;
use crate::ports::{BlockHandler, ChunkSystem, EntitySystem, MAX_REACH};
use crate::post::{PlaceTask, Source};
use crate::runtime::guarded;
use crate::settings::Clock;
use crate::task::{Ran, Scope, Task, TaskError};
use crate::world::hash::{self, Random};
use crate::world::{BlockPos, BlockState, ChunkPos, DataMap, Entity};

const PLACE_TASKS: u32 = 1;
const ENTITY_TASKS: u32 = 2;
const BLOCK_TICKS: u32 = 3;
const RANDOM_TICKS: u32 = 4;
const FIRST_SYSTEM: u32 = 5;

/// The number of the phase in which inputs are taken. Shutdown's rounds all have one tick's
/// number, so each numbers its phases apart.
pub(super) fn first_phase(last_round: Option<u32>) -> u32 {
    last_round.map_or(0, |round| (round + 1) << 24)
}

impl World {
    #[inline]
    fn source(&self, env: &Env, phase: u32, subject: u64, call: u32) -> Source {
        Source { phase, subject: hash::combine(env.dimension(self.dimension).salt, subject), call }
    }

    /// Runs one call. If it panics, what it asked for is undone and the tick goes on.
    #[inline]
    fn call(
        &self,
        env: &Env,
        out: &mut Output,
        (name, call): (&str, Call),
        own_data: Option<&mut DataMap>,
        work: impl FnOnce(&mut Context<'_>) -> Result<(), String>,
    ) {
        let (effects, posts) = (out.effects.len(), out.outbox.posts.len());
        let was_failing = out.failure.is_some();
        let mut context = Context::new(env, self, out, call, own_data);
        if let Err(reason) = work(&mut context) {
            out.effects.truncate(effects);
            out.failure.take_if(|_| !was_failing);
            out.outbox.recall(posts);
            out.note_panic(env, self, name, call.origin, reason);
        }
    }

    /// Runs one call that may move `entity`, and undoes a move that goes too far.
    #[inline]
    fn call_on(
        &self,
        env: &Env,
        out: &mut Output,
        (name, call): (&str, Call),
        entity: &mut Entity,
        work: impl FnOnce(&mut Entity, &mut Context<'_>) -> Result<(), String>,
    ) {
        let before = entity.position;
        self.call(env, out, (name, call), None, |context| work(entity, context));
        let now_in = entity.position.chunk();
        let may_enter =
            || call.origin.distance(now_in) <= call.reach && self.chunks.get(now_in).is_some();
        if !entity.position.is_in_bounds() || (now_in != call.origin && !may_enter()) {
            entity.position = before;
        }
    }

    fn call_block(
        &self,
        env: &Env,
        out: &mut Output,
        (phase, number): (u32, u32),
        (pos, state): (BlockPos, BlockState),
        handler: &dyn BlockHandler,
    ) {
        let source =
            self.source(env, phase, hash::combine(pos.chunk().bits(), pos.bits_in_chunk()), number);
        let name =
            if phase == BLOCK_TICKS { "a scheduled block tick" } else { "a random block tick" };
        let call = Call { origin: pos.chunk(), reach: 1, source };
        self.call(env, out, (name, call), None, |context| guarded(|| handler(pos, state, context)));
    }
}

/// Runs a task, and says whether it is to run again.
fn run_task(task: &mut Task, scope: Scope<'_, '_>, again: &mut bool) -> Result<(), String> {
    match task.run(scope) {
        Ran::Panicked(reason) => return Err(reason),
        ran => *again = matches!(ran, Ran::Again),
    }
    Ok(())
}

impl Region {
    /// A real-time tick, which waits for nothing.
    pub(super) fn whole_tick(&mut self, env: &Env, input: TickInput) {
        self.admit(env, input.now);
        self.take_inputs(env, input.now, first_phase(None));
        self.world.chunks.request(self.world.dimension, &mut self.out.loads);
        self.profile.lap(Phase::Inputs);
        self.tick(env, input);
    }

    /// All of a tick after its inputs.
    pub(super) fn tick(&mut self, env: &Env, input: TickInput) {
        (self.world.time, self.world.tick_began) = (input.time, input.now);
        let unique = if env.clock == Clock::Realtime { env.next_number() } else { 0 };
        self.world.id_salt = hash::combine(env.earlier_runs, unique);
        self.load(env, input.now, input.last_round.is_some());
        self.land(env, input.now);
        self.profile.lap(Phase::Chunks);
        self.drop_dead_tasks(env);
        self.run_place_tasks(env, first_phase(input.last_round) + PLACE_TASKS);
        self.run_entity_tasks(env, first_phase(input.last_round) + ENTITY_TASKS, input);
        self.profile.lap(Phase::Tasks);
        if input.last_round.is_none() {
            if !self.halted {
                self.run_rules(env);
            }
            self.unload_expired(env);
            self.profile.lap(Phase::Chunks);
        }
        self.update_players(env, input);
        self.profile.lap(Phase::Players);
        self.world.clock += u64::from(input.last_round.is_none());
    }

    fn run_rules(&mut self, env: &Env) {
        self.run_block_ticks(env);
        self.profile.lap(Phase::BlockTicks);
        self.run_random_ticks(env);
        self.profile.lap(Phase::RandomTicks);
        for (phase, system) in (FIRST_SYSTEM..).zip(&env.game.systems) {
            self.world.index.refresh(&self.entities);
            match system {
                System::Entities(system) => self.run_entity_system(env, phase, &**system),
                System::Chunks(system) => self.run_chunk_system(env, phase, &**system),
            }
            self.apply_effects(env);
            self.profile.lap_system((phase - FIRST_SYSTEM) as usize);
        }
        self.advance_block_ticks();
    }

    /// Lets go of the tasks that were cancelled, and in a halted region, of all.
    fn drop_dead_tasks(&mut self, env: &Env) {
        let cancellations = env.tasks.cancellations();
        if std::mem::replace(&mut self.cancellations_seen, cancellations) == cancellations
            && !self.halted
        {
            return;
        }
        let (at, halted) = (self.ticket_time(env, self.world.tick_began), self.halted);
        // A hold is the one task that simulates. Its area stays, as a player's does.
        let is_dead =
            |it: &PlaceTask| it.task.is_cancelled() || (halted && it.ticket.simulated().is_none());
        for (_, dead) in self.tasks.extract_if(.., |_, it| is_dead(it)) {
            leave_trail(&mut self.trails, env, (dead.ticket, None), at.expires, None);
            self.world.chunks.move_ticket(Some(dead.ticket), None, at);
            dead.task.fail(TaskError::RegionHalted);
        }
        for entity in &mut self.entities {
            let dead = entity.tether.tasks.extract_if(.., |task| halted || task.is_cancelled());
            dead.for_each(|task| task.fail(TaskError::RegionHalted));
        }
    }

    fn run_place_tasks(&mut self, env: &Env, phase: u32) {
        let clock = self.world.clock;
        let due = self.tasks.iter().take_while(|((due, _), _)| *due <= clock);
        let ready = due.filter(|(_, it)| self.world.chunks.get(it.ticket.center).is_some());
        let keys: Vec<_> = ready.map(|(key, _)| *key).collect();
        let mut calls = FxHashMap::<ChunkPos, u32>::default();
        for key in keys {
            let Some(mut waiting) = self.tasks.remove(&key) else { continue };
            let origin = waiting.ticket.center;
            let number = calls.entry(origin).and_modify(|number| *number += 1).or_default();
            let source = self.world.source(env, phase, origin.bits(), *number);
            let (call, mut again) = (Call { origin, reach: MAX_REACH, source }, false);
            self.world.index.refresh(&self.entities);
            self.world.call(env, &mut self.out, ("a task", call), None, |context| {
                run_task(&mut waiting.task, Scope::Place(context), &mut again)
            });
            self.apply_effects(env);
            if again {
                self.tasks
                    .insert((clock.saturating_add(waiting.task.period_ticks), key.1), waiting);
            } else {
                let at = self.ticket_time(env, self.world.tick_began);
                leave_trail(&mut self.trails, env, (waiting.ticket, None), at.expires, None);
                self.world.chunks.move_ticket(Some(waiting.ticket), None, at);
            }
        }
    }

    /// An entity's tasks count its own ticks down, so no merge or teleport changes a delay.
    fn run_entity_tasks(&mut self, env: &Env, phase: u32, input: TickInput) {
        let mut due = Vec::new();
        for entity in self.entities.iter_mut().filter(|entity| !entity.tether.tasks.is_empty()) {
            let (tether, first) = (&mut entity.tether, due.len());
            if self.world.chunks.get(entity.position.chunk()).is_some() {
                let tasks = tether.tasks.extract_if(.., |task| task.skip_ticks == 0);
                due.extend(tasks.map(|task| (entity.id, task)));
                due[first..].sort_by_key(|(_, task)| task.stamp);
            }
            if input.last_round.is_none() {
                tether
                    .tasks
                    .iter_mut()
                    .for_each(|it| it.skip_ticks = it.skip_ticks.saturating_sub(1));
            }
        }
        let mut last = None;
        for (id, mut task) in due {
            let number = last.filter(|(last, _)| *last == id).map_or(0, |(_, number)| number + 1);
            last = Some((id, number));
            let Ok(index) = self.entities.binary_search_by_key(&id, |entity| entity.id) else {
                task.fail(TaskError::TargetGone);
                continue;
            };
            self.world.index.refresh(&self.entities);
            let entity = &mut self.entities[index];
            let source = self.world.source(env, phase, id.hash(), number);
            let call = Call { origin: entity.position.chunk(), reach: MAX_REACH, source };
            let mut again = false;
            self.world.call_on(env, &mut self.out, ("a task", call), entity, |entity, context| {
                run_task(&mut task, Scope::Entity(entity, context), &mut again)
            });
            if again {
                // No tick passes at shutdown, so there a repeating task is not due again.
                task.skip_ticks = task.period_ticks - u64::from(input.last_round.is_none());
                entity.tether.tasks.push(task);
            }
            self.world.index.update(index, entity);
            self.apply_effects(env);
        }
    }

    fn run_block_ticks(&mut self, env: &Env) {
        let mut due = Vec::new();
        for pos in self.ticking_chunks() {
            let ticks = self.world.chunks.get_mut(pos).and_then(|loaded| loaded.ticks.as_mut());
            ticks.into_iter().for_each(|ticks| ticks.take_due(&mut due));
        }
        self.world.index.refresh(&self.entities);
        for pos in due {
            let Some(state) = self.world.block(pos) else { continue };
            if let Some(rule) = env.game.scheduled_rule(state) {
                self.world.call_block(
                    env,
                    &mut self.out,
                    (BLOCK_TICKS, 0),
                    (pos, state),
                    &*rule.handler,
                );
            }
        }
        self.apply_effects(env);
    }

    fn ticking_chunks(&self) -> Vec<ChunkPos> {
        let chunks = &self.world.chunks;
        chunks.with_block_ticks.iter().copied().filter(|pos| chunks.is_simulated(*pos)).collect()
    }

    fn advance_block_ticks(&mut self) {
        for pos in self.ticking_chunks() {
            let Some(loaded) = self.world.chunks.get_mut(pos) else { continue };
            match &mut loaded.ticks {
                Some(ticks) if !ticks.is_empty() => ticks.advance(),
                _ => {
                    loaded.ticks = None;
                    self.world.chunks.with_block_ticks.remove(&pos);
                }
            }
        }
    }

    fn run_random_ticks(&mut self, env: &Env) {
        self.world.index.refresh(&self.entities);
        self.world.chunks.refresh_sprouts(env);
        let (world, dimension) = (&self.world, env.dimension(self.world.dimension));
        let (tick_hash, height) =
            (hash::combine(dimension.salt, world.clock), dimension.name.height());
        let mut picked = Vec::new();
        for Sprouts { chunk, subchunk, cells } in world.chunks.sprouts.iter() {
            // Each subchunk has its own stream, so an entry too many changes nothing.
            let mut random =
                Random::new(hash::combine(tick_hash, chunk.bits()) ^ ((*subchunk as u64) << 56));
            for number in 0..env.world.random_tick_speed {
                let cell = random.below(4096) as usize;
                if cells.contains(cell) {
                    picked.push((
                        number,
                        chunk.cell(height.floor_of(*subchunk), cell),
                        BlockState::AIR,
                    ));
                }
            }
        }
        // Apart from the calls, so that the cache misses of one overlap those of the next.
        picked
            .iter_mut()
            .for_each(|(_, pos, state)| *state = world.block(*pos).unwrap_or_default());
        for (number, pos, state) in picked {
            if let Some(handler) = env.game.random_rule(state) {
                world.call_block(env, &mut self.out, (RANDOM_TICKS, number), (pos, state), handler);
            }
        }
        self.apply_effects(env);
    }

    fn run_entity_system(&mut self, env: &Env, phase: u32, system: &dyn EntitySystem) {
        let (world, name, kind) = (&self.world, system.name(), system.kind());
        let reach = system.reach().min(MAX_REACH);
        let mut moved = false;
        for entity in self.entities.iter_mut().filter(|entity| entity.kind == kind) {
            let before = entity.position;
            if world.chunks.is_simulated(before.chunk()) {
                let source = world.source(env, phase, entity.id.hash(), 0);
                let call = Call { origin: before.chunk(), reach, source };
                world.call_on(env, &mut self.out, (name, call), entity, |entity, context| {
                    guarded(|| system.tick(entity, context))
                });
                moved |= entity.position != before;
            }
        }
        if moved {
            self.world.index.invalidate();
        }
    }

    fn run_chunk_system(&mut self, env: &Env, phase: u32, system: &dyn ChunkSystem) {
        let (name, reach) = (system.name(), system.reach().min(MAX_REACH));
        let simulated: Vec<_> = self.world.chunks.simulated.iter().copied().collect();
        for origin in simulated {
            // The call reads the chunks and writes this one's data, so that is lent apart.
            let mut data = DataMap::default();
            self.swap_chunk_data(origin, &mut data);
            let call =
                Call { origin, reach, source: self.world.source(env, phase, origin.bits(), 0) };
            self.world.call(env, &mut self.out, (name, call), Some(&mut data), |context| {
                guarded(|| system.tick(context))
            });
            self.swap_chunk_data(origin, &mut data);
        }
    }

    fn swap_chunk_data(&mut self, pos: ChunkPos, data: &mut DataMap) {
        if let Some(loaded) = self.world.chunks.get_mut(pos) {
            std::mem::swap(&mut loaded.data, data);
        }
    }

    fn update_players(&mut self, env: &Env, input: TickInput) {
        if self.players().any(|player| player.viewer.is_some()) {
            self.world.index.refresh(&self.entities);
        }
        self.out.counts.players = 0;
        for entity in &mut self.entities {
            let tether = &mut entity.tether;
            let (Some(player), Some(ticket)) = (&mut tether.player, tether.ticket) else {
                continue;
            };
            self.out.counts.players += 1;
            if let Some(interval) = input.interval {
                player.measured_ticks += u64::from(!self.halted);
                player.measured_time += interval;
            }
            let place = Some((self.world.dimension, ticket.center));
            if env.promotes.load(Ordering::Relaxed)
                && std::mem::replace(&mut player.promoted_at, place) != place
            {
                self.out.approached.push(ticket.center);
            }
            player.viewer.take_if(|viewer| viewer.is_abandoned());
            if let Some(viewer) = &mut player.viewer {
                viewer.update(env, &self.world, &self.out, ticket.loaded());
            }
        }
        let Output { changed_blocks, rewritten_chunks, edited_chunks, .. } = &mut self.out;
        edited_chunks.extend(changed_blocks.drain(..).map(|(pos, _)| pos.chunk()));
        edited_chunks.append(rewritten_chunks);
        edited_chunks.sort_unstable();
        edited_chunks.dedup();
    }
}

//! The phases of a tick. Each calls the game's code in order of position or id.

use std::time::Instant;

use rustc_hash::FxHashMap;

use super::calls::Caller;
use super::profile::Phase;
use super::{Output, Region, TickInput};
use crate::model::hash::{self, Random};
use crate::model::settings::Clock;
use crate::model::{BlockPos, BlockState, ChunkPos, DataMap, EntityKind, Standing, guarded};
use crate::sim::chunks::TickableCells;
use crate::sim::game::{
    BlockHandler, Change, ChunkSystem, Context, EntitySystem, Env, MAX_REACH, Others, Peers,
    PlaceTask, Ran, Scope, Subject, System, Task, TaskError,
};

const PLACE_TASKS: u32 = 1;
const ENTITY_TASKS: u32 = 2;
const BLOCK_TICKS: u32 = 3;
const RANDOM_TICKS: u32 = 4;
const FIRST_SYSTEM: u32 = 5;

/// What a task's panic is put down to.
const TASK: &str = "a task";

/// The number of the phase in which inputs are taken. Shutdown's rounds all have one tick's
/// number, so each numbers its phases apart.
fn first_phase(last_round: Option<u32>) -> u32 {
    last_round.map_or(0, |round| (round + 1) << 24)
}

fn call_block(
    caller: Caller<'_>,
    out: &mut Output,
    (pos, state): (BlockPos, BlockState),
    number: u32,
    handler: &dyn BlockHandler,
) {
    let subject = hash::combine(pos.chunk().bits(), pos.bits_in_chunk());
    let call = caller.prepare(pos.chunk(), subject, number);
    caller.call(out, call, None, |context| guarded(|| handler(pos, state, context))).ok();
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
    /// The first half of a lockstep tick. Merges follow it.
    pub(crate) fn inputs_stage(&mut self, env: &Env, now: Instant, last_round: Option<u32>) {
        self.admit(env, now);
        self.take_inputs(env, now, first_phase(last_round));
    }

    /// Takes in what has come, and asks for the chunks that the tickets now want.
    pub(crate) fn request_chunks(&mut self, env: &Env, now: Instant) {
        self.admit(env, now);
        self.world.chunks.request(self.world.dimension, &mut self.out.loads);
    }

    /// A real-time tick, which waits for nothing.
    pub(crate) fn whole_tick(&mut self, env: &Env, input: TickInput<'_>) {
        self.inputs_stage(env, input.now, None);
        self.request_chunks(env, input.now);
        self.profile.lap(Phase::Inputs, input);
        self.tick(env, input);
    }

    /// All of a tick after its inputs.
    pub(crate) fn tick(&mut self, env: &Env, input: TickInput<'_>) {
        self.world.time = input.time;
        self.world.tick_began = input.now;
        env.globals.refresh(&mut self.world.globals);
        let unique = if env.clock == Clock::Realtime { env.next_number() } else { 0 };
        self.world.id_salt = hash::combine(env.earlier_runs, unique);
        self.load(env, input.now, input.last_round.is_some());
        self.land(env);
        self.profile.lap(Phase::Chunks, input);
        self.drop_dead_tasks(env);
        self.run_place_tasks(env, first_phase(input.last_round) + PLACE_TASKS);
        self.run_entity_tasks(env, first_phase(input.last_round) + ENTITY_TASKS, input);
        self.profile.lap(Phase::Tasks, input);
        if input.last_round.is_none() {
            if !self.halted {
                self.run_rules(env, input);
            }
            self.unload_expired(env);
            self.profile.lap(Phase::Chunks, input);
        }
        if !self.out.save_group.sent.is_empty() {
            self.save_group(env);
        }
        self.update_players(env, input);
        self.profile.lap(Phase::Players, input);
        self.world.clock += u64::from(input.last_round.is_none());
    }

    fn run_rules(&mut self, env: &Env, input: TickInput<'_>) {
        self.run_block_ticks(env);
        self.profile.lap(Phase::BlockTicks, input);
        self.run_random_ticks(env);
        self.profile.lap(Phase::RandomTicks, input);
        for (phase, system) in (FIRST_SYSTEM..).zip(&env.game.systems) {
            self.world.index.refresh(&self.entities);
            match &*system.subject {
                Subject::Entities(kind, rule) => {
                    self.run_entity_system(env, (phase, system), *kind, &**rule);
                }
                Subject::Chunks(rule) => self.run_chunk_system(env, (phase, system), &**rule),
            }
            self.world.peers = Peers::None;
            self.apply_effects(env);
            self.profile.lap_system((phase - FIRST_SYSTEM) as usize, input);
        }
        self.advance_block_ticks();
    }

    /// Lets go of the tasks that were cancelled, and in a halted region or a closing dimension, of all.
    fn drop_dead_tasks(&mut self, env: &Env) {
        let cancellations = env.tasks.cancellations();
        let is_closing = self.world.info.standing() != Standing::Open;
        if std::mem::replace(&mut self.cancellations_seen, cancellations) == cancellations
            && !(self.halted || is_closing)
        {
            return;
        }
        let halted = self.halted;
        // A hold is the one task that simulates. Its area stays, as a player's does.
        let is_dead =
            |it: &PlaceTask| it.task.is_cancelled() || (halted && it.ticket.simulated().is_none());
        let dead: Vec<_> = self.tasks.extract_if(.., |_, it| is_closing || is_dead(it)).collect();
        for (_, PlaceTask { ticket, task }) in dead {
            self.release_ticket(env, ticket, None);
            task.fail(if is_closing {
                TaskError::DimensionRemoved
            } else {
                TaskError::RegionHalted
            });
        }
        for entity in &mut self.entities {
            let dead = entity.tracking.tasks.extract_if(.., |task| halted || task.is_cancelled());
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
            self.world.index.refresh(&self.entities);
            let (world, others) = (&self.world, Others::all(&self.entities));
            let caller = Caller { env, world, others, name: TASK, phase, reach: MAX_REACH };
            let call = caller.prepare(origin, origin.bits(), *number);
            let mut again = false;
            let result = caller.call(&mut self.out, call, None, |context| {
                run_task(&mut waiting.task, Scope::Place(context), &mut again)
            });
            self.apply_effects(env);
            if again && result.is_ok() {
                self.tasks
                    .insert((clock.saturating_add(waiting.task.period_ticks), key.1), waiting);
                continue;
            }
            self.release_ticket(env, waiting.ticket, None);
            if let Err(error) = result {
                waiting.task.fail(error);
            }
        }
    }

    /// An entity's tasks count its own ticks down, so no merge or teleport changes a delay.
    fn run_entity_tasks(&mut self, env: &Env, phase: u32, input: TickInput<'_>) {
        let mut due = Vec::new();
        for entity in self.entities.iter_mut().filter(|entity| !entity.tracking.tasks.is_empty()) {
            let (tracking, first) = (&mut entity.tracking, due.len());
            if self.world.chunks.get(entity.position.chunk()).is_some() {
                let tasks = tracking.tasks.extract_if(.., |task| task.skip_ticks == 0);
                due.extend(tasks.map(|task| (entity.id, task)));
                due[first..].sort_by_key(|(_, task)| task.sequence);
            }
            if input.last_round.is_none() {
                tracking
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
            let (entity, others) = Others::split(&mut self.entities, index);
            let caller =
                Caller { env, world: &self.world, others, name: TASK, phase, reach: MAX_REACH };
            let mut again = false;
            let result = caller.call_on(&mut self.out, entity, number, |entity, context| {
                run_task(&mut task, Scope::Entity(entity, context), &mut again)
            });
            if let Err(error) = result {
                task.fail(error);
            } else if again {
                // No tick passes at shutdown, so there a repeating task is not due again.
                task.skip_ticks = task.period_ticks - u64::from(input.last_round.is_none());
                entity.tracking.tasks.push(task);
            }
            self.world.index.update(index, entity);
            self.apply_effects(env);
        }
    }

    fn run_block_ticks(&mut self, env: &Env) {
        let mut due = Vec::new();
        for pos in self.ticking_chunks() {
            if let Some(ticks) = self.world.chunks.get_mut(pos).and_then(|it| it.ticks.as_mut()) {
                ticks.take_due(&mut due);
            }
        }
        self.world.index.refresh(&self.entities);
        let name = "a scheduled block tick";
        let others = Others::all(&self.entities);
        let caller = Caller { env, world: &self.world, others, name, phase: BLOCK_TICKS, reach: 1 };
        for pos in due {
            let Some(state) = self.world.block(pos) else { continue };
            if let Some(rule) = env.game.scheduled_rule(state) {
                call_block(caller, &mut self.out, (pos, state), 0, &*rule.handler);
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
        self.world.chunks.refresh_random_ticks(|state| env.game.random_rule(state).is_some());
        let world = &self.world;
        let tick_hash = hash::combine(world.salt, world.clock);
        let height = world.info.height;
        let mut picked = Vec::new();
        for TickableCells { chunk, subchunk, cells } in world.chunks.random_ticks.iter() {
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
        let name = "a random block tick";
        let others = Others::all(&self.entities);
        let caller = Caller { env, world, others, name, phase: RANDOM_TICKS, reach: 1 };
        for (number, pos, state) in picked {
            if let Some(handler) = env.game.random_rule(state) {
                call_block(caller, &mut self.out, (pos, state), number, handler);
            }
        }
        self.apply_effects(env);
    }

    fn run_entity_system(
        &mut self,
        env: &Env,
        (phase, System { name, reach, reads_peers, .. }): (u32, &System),
        kind: EntityKind,
        rule: &dyn EntitySystem,
    ) {
        let peers = self.entities.iter_mut().filter(|entity| entity.kind == kind);
        let copies = reads_peers.then(|| peers.map(|it| (it.id, it.data.copy())).collect());
        self.world.peers = Peers::Entities(kind, copies);
        let mut moved = false;
        for index in 0..self.entities.len() {
            let entity = &self.entities[index];
            if entity.kind == kind && self.world.chunks.is_simulated(entity.position.chunk()) {
                let (entity, others) = Others::split(&mut self.entities, index);
                let before = (entity.position, entity.motion);
                let caller = Caller { env, world: &self.world, others, name, phase, reach: *reach };
                let tick =
                    |it: &mut _, context: &mut Context<'_>| guarded(|| rule.tick(it, context));
                caller.call_on(&mut self.out, entity, 0, tick).ok();
                moved = moved || (entity.position, entity.motion) != before;
            }
        }
        if moved {
            self.world.index.invalidate();
        }
    }

    fn run_chunk_system(
        &mut self,
        env: &Env,
        (phase, System { name, reach, reads_peers, .. }): (u32, &System),
        rule: &dyn ChunkSystem,
    ) {
        let peers = self.world.chunks.loaded_mut().filter(|loaded| !loaded.data.is_empty());
        let copies =
            reads_peers.then(|| peers.map(|it| (it.chunk.pos(), it.data.copy())).collect());
        self.world.peers = Peers::Chunks(copies);
        let simulated: Vec<_> = self.world.chunks.simulated.iter().copied().collect();
        for origin in simulated {
            // The call reads the chunks and writes this one's data, so that is lent apart.
            let mut data = DataMap::default();
            self.swap_chunk_data(origin, &mut data);
            let others = Others::all(&self.entities);
            let caller = Caller { env, world: &self.world, others, name, phase, reach: *reach };
            let call = caller.prepare(origin, origin.bits(), 0);
            let tick = |context: &mut Context<'_>| guarded(|| rule.tick(context));
            caller.call(&mut self.out, call, Some(&mut data), tick).ok();
            if env.game.visibility.shows_data() && data.take_change() {
                self.out.changed.note(Change::ChunkData(origin));
            }
            self.swap_chunk_data(origin, &mut data);
        }
    }

    fn swap_chunk_data(&mut self, pos: ChunkPos, data: &mut DataMap) {
        if let Some(loaded) = self.world.chunks.get_mut(pos) {
            std::mem::swap(&mut loaded.data, data);
        }
    }
}

//! The phases that run a game's rules: block ticks, random ticks and systems.
//!
//! Their effects are made in order of position or id, whatever the order of their calls.

use super::calls::Caller;
use super::profile::Phase;
use super::runs::Runs;
use super::{Output, Region, TickInput};
use crate::model::hash::{self, Random};
use crate::model::{BlockPos, BlockState, ChunkPos, DataMap, EntityKind, guarded};
use crate::sim::chunks::{LoadedChunk, TickableCells};
use crate::sim::game::{
    BlockHandler, CallOutput, Change, ChunkSystem, Context, Entity, EntitySystem, Env, Lent,
    Others, Peers, Start, Subject, System, World,
};

const BLOCK_TICKS: u32 = 3;
const RANDOM_TICKS: u32 = 4;
const FIRST_SYSTEM: u32 = 5;

/// The blocks of this many calls are read before any of them is made. Then the processor waits for
/// all that memory at once, and not for one piece after another.
const READ_AHEAD: usize = 32;

/// Calls the handler that `rule` finds for the block at `start`, if there is one.
fn call_block<'a>(
    caller: Caller<'_>,
    out: &mut Output,
    (start, number): (&Start<'_>, u32),
    rule: impl FnOnce(BlockState) -> Option<&'a dyn BlockHandler>,
) {
    let pos = start.pos;
    let Some(state) = start.subchunk.map(|subchunk| subchunk.get(pos.cell())) else { return };
    let Some(handler) = rule(state) else { return };
    let subject = hash::combine(pos.chunk().bits(), pos.bits_in_chunk());
    let call = caller.prepare(pos.chunk(), subject, number);
    let tick = |context: &mut Context<'_>| guarded(|| handler(pos, state, context));
    caller.starting_at(start).call(out, call, None, tick).ok();
}

#[inline]
fn call_entity(caller: Caller<'_>, out: &mut Output, entity: &mut Entity, rule: &dyn EntitySystem) {
    let tick = |it: &mut _, context: &mut Context<'_>| guarded(|| rule.tick(it, context));
    caller.call_on(out, entity, 0, tick).ok();
    let CallOutput { effects, callers, .. } = &mut out.calls;
    if effects.len() > callers.len() {
        callers.resize(effects.len(), entity.id);
    }
}

impl Region {
    pub(super) fn run_rules(&mut self, env: &Env, input: TickInput<'_>) {
        if !self.world.chunks.with_block_ticks.is_empty() {
            self.run_block_ticks(env, input);
            self.profile.lap(Phase::BlockTicks, input);
        }
        self.run_random_ticks(env, input);
        self.profile.lap(Phase::RandomTicks, input);
        for (index, system) in env.game.systems.iter().enumerate() {
            match &*system.subject {
                Subject::Entities(kind, rule) => {
                    self.run_entity_system(env, input, (index, system), *kind, &**rule);
                }
                Subject::Chunks(rule) => {
                    self.run_chunk_system(env, input, (index, system), &**rule)
                }
            }
            self.world.peers = Peers::None;
            self.apply_effects(env);
            self.profile.lap(Phase::System(index), input);
        }
        self.advance_block_ticks();
    }

    /// Its parts, for a phase whose calls may change the entities of the kind `lent`.
    fn begin_phase<'a>(
        &'a mut self,
        input: TickInput<'a>,
        phase: Phase,
        lent: Option<EntityKind>,
    ) -> (Runs<'a>, (&'a World, Others<'a>), Lent<'a>) {
        input.monitor.enter(phase);
        let (runner, is_long) = (input.runner, self.profile.is_long(phase));
        let slots = lent.map_or(0..0, |kind| self.entities.of_kind(kind));
        let (lent, others) = self.entities.lend(slots);
        let runs = Runs { runner, is_long, region_data: &self.data, out: &mut self.out };
        (runs, (&self.world, others), lent)
    }

    fn run_block_ticks(&mut self, env: &Env, input: TickInput<'_>) {
        let mut due = Vec::new();
        for pos in self.ticking_chunks() {
            if let Some(ticks) = self.world.chunks.get_mut(pos).and_then(|it| it.ticks.as_mut()) {
                ticks.take_due(&mut due);
            }
        }
        let (runs, seen @ (world, _), _) = self.begin_phase(input, Phase::BlockTicks, None);
        runs.each(&due[..], |run| {
            let caller = Caller::new(env, seen, ("a scheduled block tick", BLOCK_TICKS, 1));
            let caller = caller.with(run.region_data);
            for due in run.subjects.chunks(READ_AHEAD) {
                let starts = read_ahead(due.iter().copied(), |chunk| world.chunks.get(chunk));
                for start in starts.iter().flatten() {
                    let rule = |state| Some(&*env.game.scheduled_rule(state)?.handler);
                    call_block(caller, run.out, (start, 0), rule);
                }
            }
        });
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

    fn run_random_ticks(&mut self, env: &Env, input: TickInput<'_>) {
        let survey = |chunk: &_| env.game.survey_random_ticks(chunk);
        self.world.chunks.refresh_random_ticks(survey, |state, is_idle| {
            env.game.ticks_at_random(state, is_idle)
        });
        let (runs, seen @ (world, _), _) = self.begin_phase(input, Phase::RandomTicks, None);
        runs.each(world.chunks.random_ticks.all(), |run| {
            let caller = Caller::new(env, seen, ("a random block tick", RANDOM_TICKS, 1));
            let caller = caller.with(run.region_data);
            let picked = pick_blocks(env, world, run.subjects);
            for picked in picked.chunks(READ_AHEAD) {
                let places = picked.iter().map(|(pos, _)| *pos);
                let starts = read_ahead(places, |chunk| world.chunks.get(chunk));
                for (start, (_, number)) in starts.iter().zip(picked) {
                    let Some(start) = start else { continue };
                    call_block(caller, run.out, (start, *number), |state| {
                        env.game.random_rule(state)
                    });
                }
            }
        });
        self.apply_effects(env);
    }

    fn run_entity_system(
        &mut self,
        env: &Env,
        input: TickInput<'_>,
        (index, System { name, reach, reads_peers, .. }): (usize, &System),
        kind: EntityKind,
        rule: &dyn EntitySystem,
    ) {
        let slots = self.entities.of_kind(kind);
        let peers = self.entities[slots].iter_mut();
        let copies = reads_peers.then(|| peers.map(|it| (it.id, it.data.copy())).collect());
        self.world.peers = Peers::Entities(kind, copies);
        let (runs, (world, others), lent) =
            self.begin_phase(input, Phase::System(index), Some(kind));
        let about = (&**name, FIRST_SYSTEM + index as u32, *reach);
        runs.each(lent, |run| {
            let (mut numbers, mut views) = (run.first.., run.subjects.1.iter_mut());
            for entities in run.subjects.0.chunks_mut(READ_AHEAD) {
                let places = entities.iter().map(|entity| entity.position.block());
                let starts = read_ahead(places, |chunk| world.chunks.get_simulated(chunk));
                DataMap::prefetch(entities.iter().map(Entity::data));
                for ((entity, start), number) in entities.iter_mut().zip(&starts).zip(&mut numbers)
                {
                    if let Some(start) = start {
                        let caller = Caller::new(env, (world, others.besides(number)), about);
                        call_entity(
                            caller.with(run.region_data).starting_at(start),
                            run.out,
                            entity,
                            rule,
                        );
                    }
                    if let Some(view) = views.next() {
                        *view = entity.view();
                    }
                }
            }
        });
        self.entities.take_back();
        let CallOutput { effects, callers, .. } = &mut self.out.calls;
        if !callers.is_sorted() {
            let mut all: Vec<_> = callers.iter().zip(effects.drain(..)).collect();
            all.sort_by_key(|(caller, _)| *caller);
            effects.extend(all.into_iter().map(|(_, effect)| effect));
        }
        callers.clear();
    }

    fn run_chunk_system(
        &mut self,
        env: &Env,
        input: TickInput<'_>,
        (index, System { name, reach, reads_peers, .. }): (usize, &System),
        rule: &dyn ChunkSystem,
    ) {
        let peers = self.world.chunks.loaded_mut().filter(|loaded| !loaded.data.is_empty());
        let copies =
            reads_peers.then(|| peers.map(|it| (it.chunk.pos(), it.data.copy())).collect());
        self.world.peers = Peers::Chunks(copies);
        // A call reads the chunks and writes its own one's data, so that is lent apart.
        let simulated = self.world.chunks.simulated.iter();
        let mut lent: Vec<_> = simulated.map(|pos| (*pos, DataMap::default())).collect();
        lent.iter_mut().for_each(|(pos, data)| self.swap_chunk_data(*pos, data));
        let (runs, seen, _) = self.begin_phase(input, Phase::System(index), None);
        runs.each(&mut lent[..], |run| {
            let caller = Caller::new(env, seen, (name, FIRST_SYSTEM + index as u32, *reach));
            let caller = caller.with(run.region_data);
            for (origin, data) in run.subjects {
                let call = caller.prepare(*origin, origin.bits(), 0);
                let tick = |context: &mut Context<'_>| guarded(|| rule.tick(context));
                caller.call(run.out, call, Some(data), tick).ok();
            }
        });
        for (pos, data) in &mut lent {
            if env.game.visibility.shows_data() && data.take_change() {
                self.out.changed.note(Change::ChunkData(*pos));
            }
            self.swap_chunk_data(*pos, data);
        }
    }

    fn swap_chunk_data(&mut self, pos: ChunkPos, data: &mut DataMap) {
        if let Some(loaded) = self.world.chunks.get_mut(pos) {
            std::mem::swap(&mut loaded.data, data);
        }
    }
}

/// The blocks that this tick picks and that may have a rule, each with the number of its draw.
fn pick_blocks(env: &Env, world: &World, subchunks: &[TickableCells]) -> Vec<(BlockPos, u32)> {
    let (tick_hash, height) = (hash::combine(world.salt, world.clock), world.info.height);
    let mut picked = Vec::with_capacity(subchunks.len() / 2);
    for TickableCells { chunk, subchunk, cells } in subchunks {
        // Each subchunk has its own stream, so an entry too many changes nothing.
        let mut random =
            Random::new(hash::combine(tick_hash, chunk.bits()) ^ ((*subchunk as u64) << 56));
        for number in 0..env.world.random_tick_speed {
            let cell = random.below(4096) as usize;
            if cells.contains(cell) {
                picked.push((chunk.cell(height.floor_of(*subchunk), cell), number));
            }
        }
    }
    picked
}

/// Finds what holds each of up to [`READ_AHEAD`] `places`, one step for all of them at a time.
#[inline]
fn read_ahead<'a>(
    places: impl ExactSizeIterator<Item = BlockPos>,
    find: impl Fn(ChunkPos) -> Option<&'a LoadedChunk>,
) -> [Option<Start<'a>>; READ_AHEAD] {
    let mut all = [None; READ_AHEAD];
    let starts = &mut all[..places.len()];
    for (start, pos) in starts.iter_mut().zip(places) {
        *start = find(pos.chunk()).map(|loaded| Start { pos, loaded, subchunk: None });
    }
    for Start { pos, loaded: LoadedChunk { chunk, .. }, subchunk } in starts.iter_mut().flatten() {
        *subchunk = chunk.subchunk(chunk.height().subchunk_of(pos.y));
    }
    for Start { pos, subchunk, .. } in starts.iter().flatten() {
        subchunk.inspect(|subchunk| subchunk.prefetch(pos.cell()));
    }
    all
}

//! The phases of a tick, in their order.

use std::time::Instant;

use super::profile::Phase;
use super::{Region, TickInput};
use crate::model::hash;
use crate::model::settings::Clock;
use crate::sim::game::Env;

const PLACE_TASKS: u32 = 1;
const ENTITY_TASKS: u32 = 2;

/// The number of the phase in which inputs are taken. Shutdown's rounds all have one tick's
/// number, so each numbers its phases apart.
fn first_phase(last_round: Option<u32>) -> u32 {
    last_round.map_or(0, |round| (round + 1) << 24)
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
        input.monitor.enter(Phase::Inputs);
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
        input.monitor.enter(Phase::Chunks);
        self.load(env, input.now, input.last_round.is_some());
        self.land(env, input);
        self.publish_status(input);
        self.profile.lap(Phase::Chunks, input);
        input.monitor.enter(Phase::Tasks);
        self.drop_dead_tasks(env);
        self.run_place_tasks(env, first_phase(input.last_round) + PLACE_TASKS);
        self.run_entity_tasks(env, first_phase(input.last_round) + ENTITY_TASKS, input);
        self.profile.lap(Phase::Tasks, input);
        if input.last_round.is_none() {
            if !self.is_halted() {
                self.run_rules(env, input);
            }
            input.monitor.enter(Phase::Chunks);
            self.unload_expired(env);
            self.profile.lap(Phase::Chunks, input);
        }
        input.monitor.enter(Phase::Players);
        if !self.out.save_group.sent.is_empty() {
            self.save_group(env);
        }
        self.update_players(env, input);
        self.profile.lap(Phase::Players, input);
        self.world.clock += u64::from(input.last_round.is_none());
    }
}

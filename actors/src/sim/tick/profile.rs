//! Where a region's ticks spend their time. Nothing in the simulation depends on it.

use std::time::{Duration, Instant};

use super::TickInput;
use crate::model::settings::TICK;
use crate::sim::game::Env;

const OWN_PHASES: [&str; 6] =
    ["inputs", "chunks", "tasks", "block ticks", "random ticks", "players"];
/// The mean forgets in about this long.
const MEMORY: Duration = Duration::from_secs(1);
/// A few times what it takes to start a thread.
const LONG_PHASE_MS: f64 = 0.25;

#[derive(Clone, Copy)]
pub(super) enum Phase {
    Inputs,
    Chunks,
    Tasks,
    BlockTicks,
    RandomTicks,
    Players,
    System(usize),
}

impl Phase {
    fn index(self) -> usize {
        match self {
            Self::Inputs => 0,
            Self::Chunks => 1,
            Self::Tasks => 2,
            Self::BlockTicks => 3,
            Self::RandomTicks => 4,
            Self::Players => 5,
            Self::System(index) => OWN_PHASES.len() + index,
        }
    }
}

/// The engine's own phases, and then the systems.
pub(crate) fn phase_names(env: &Env) -> Vec<String> {
    let systems = env.game.systems.iter().map(|system| &*system.name);
    OWN_PHASES.into_iter().chain(systems).map(str::to_owned).collect()
}

#[derive(Default)]
pub(crate) struct Profile {
    lap_began: Option<Instant>,
    /// By phase, in the last tick.
    pub(crate) last: Vec<Duration>,
    /// By phase, over the recent ticks.
    pub(super) mean_ms: Vec<f64>,
    /// A bit for each phase that was long in the last tick, and is so in the mean. After 64 they share.
    long_phases: u64,
    ticks: u64,
}

impl Profile {
    pub(crate) fn begin_tick(&mut self, env: &Env, now: Instant) {
        self.lap_began = Some(now);
        self.last.clear();
        self.last.resize(OWN_PHASES.len() + env.game.systems.len(), Duration::ZERO);
    }

    /// Puts the time since the last lap down to `phase`.
    pub(super) fn lap(&mut self, phase: Phase, input: TickInput<'_>) {
        if let Some(began) = &mut self.lap_began {
            let now = input.runner.now();
            self.last[phase.index()] += now - std::mem::replace(began, now);
        }
    }

    pub(super) fn is_long(&self, phase: Phase) -> bool {
        self.long_phases >> (phase.index() % 64) & 1 == 1
    }

    pub(crate) fn end_tick(&mut self, took: Duration) {
        self.lap_began = None;
        self.ticks += 1;
        let weight = took.max(TICK).div_duration_f64(MEMORY).clamp(0.0, 1.0);
        let weight = weight.max(1.0 / self.ticks as f64);
        self.mean_ms.resize(self.last.len(), 0.0);
        self.long_phases = 0;
        for (index, (mean, last)) in self.mean_ms.iter_mut().zip(&self.last).enumerate() {
            let last = last.as_secs_f64() * 1e3;
            *mean += weight * (last - *mean);
            self.long_phases |= u64::from(mean.min(last) >= LONG_PHASE_MS) << (index % 64);
        }
    }

    /// The region has split, so the next tick says more than all before it.
    pub(super) fn start_over(&mut self) {
        self.ticks = 0;
    }
}

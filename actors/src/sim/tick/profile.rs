//! Where a region's ticks spend their time. Nothing in the simulation depends on it.

use std::time::{Duration, Instant};

use super::TickInput;
use crate::model::settings::TICK;
use crate::sim::game::Env;

const OWN_PHASES: [&str; 6] =
    ["inputs", "chunks", "tasks", "block ticks", "random ticks", "players"];
/// A mean is of the ticks in this long, so a long one is forgotten as soon.
const WINDOW: Duration = Duration::from_secs(1);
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
    pub(super) fn index(self) -> usize {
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
    /// By phase, over the last window, or over the first so far.
    pub(super) mean_ms: Vec<f64>,
    window: Window,
    has_whole_window: bool,
    /// Whether a window has ended since anyone asked.
    has_news: bool,
    /// A bit for each phase that was long in the last tick, and is so in the mean. After 64 they share.
    long_phases: u64,
}

#[derive(Default)]
struct Window {
    /// By phase.
    sums_ms: Vec<f64>,
    ticks: u32,
    time: Duration,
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
        let Window { sums_ms, ticks, time } = &mut self.window;
        *ticks += 1;
        *time += took.max(TICK);
        let is_whole = *time >= WINDOW;
        sums_ms.resize(self.last.len(), 0.0);
        self.mean_ms.resize(self.last.len(), 0.0);
        self.long_phases = 0;
        for (index, (sum, mean)) in sums_ms.iter_mut().zip(&mut self.mean_ms).enumerate() {
            let last = self.last[index].as_secs_f64() * 1e3;
            *sum += last;
            let so_far = *sum / f64::from(*ticks);
            if is_whole || !self.has_whole_window {
                *mean = so_far;
            }
            let is_long = mean.max(so_far).min(last) >= LONG_PHASE_MS;
            self.long_phases |= u64::from(is_long) << (index % 64);
        }
        self.has_news |= is_whole || (*ticks == 1 && !self.has_whole_window);
        self.has_whole_window |= is_whole;
        if is_whole {
            self.begin_window();
        }
    }

    fn begin_window(&mut self) {
        self.window.sums_ms.clear();
        self.window.ticks = 0;
        self.window.time = Duration::ZERO;
    }

    pub(super) fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.has_news)
    }

    /// The region has merged or split, so the next tick says more than all before it.
    pub(super) fn start_over(&mut self) {
        self.has_whole_window = false;
        self.begin_window();
    }
}

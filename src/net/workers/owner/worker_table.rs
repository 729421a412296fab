//! The workers that have answered one job's calls.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use chunkloom_actors::ports::WorkerReading;

use crate::format::text::{clipped, printable};
use crate::net::workers::message::{MAX_WINDOW, Status, WorkerId, WorkerStage};

/// A worker that is not heard for this long is gone, and an order that none mentions is lost.
pub(super) const SILENCE_TIMEOUT: Duration = Duration::from_secs(3);
/// How long batches wait for a worker that is getting ready.
pub(super) const PREPARATION_TIMEOUT: Duration = Duration::from_secs(10);
const DISMISSAL_PERIOD: Duration = Duration::from_secs(60);
const MAX_WORKERS: usize = 1024;

struct WorkerState {
    name: String,
    stage: WorkerStage,
    joined: Instant,
    heard: Instant,
    /// Until when, and why.
    dismissed: Option<(Instant, String)>,
    chunks: u64,
    /// The chunks since the rate was last worked out.
    recent: u64,
    rate: f64,
}

impl WorkerState {
    fn window(&self) -> usize {
        match self.stage {
            WorkerStage::Ready(window) if self.dismissed.is_none() => window.min(MAX_WINDOW),
            _ => 0,
        }
    }
}

#[derive(Default)]
pub(super) struct WorkerTable(BTreeMap<WorkerId, WorkerState>);

impl WorkerTable {
    pub(super) fn handle_status(&mut self, status: &Status, now: Instant) {
        if self.0.len() >= MAX_WORKERS && !self.0.contains_key(&status.worker) {
            return;
        }
        let state = self.0.entry(status.worker).or_insert_with(|| WorkerState {
            name: printable(&clipped(&status.name, 64)),
            stage: WorkerStage::Preparing,
            joined: now,
            heard: now,
            dismissed: None,
            chunks: 0,
            recent: 0,
            rate: 0.0,
        });
        let stage = match &status.stage {
            WorkerStage::Refused(why) => WorkerStage::Refused(printable(&clipped(why, 400))),
            other => other.clone(),
        };
        match (&stage, &state.name) {
            _ if stage == state.stage => {}
            (WorkerStage::Ready(_), name) => tracing::info!("the worker {name} has joined"),
            (WorkerStage::Refused(why), name) => {
                tracing::warn!("the worker {name} refuses the job: {why}")
            }
            (WorkerStage::Leaving, name) => tracing::info!("the worker {name} has left"),
            (WorkerStage::Preparing, _) => {}
        }
        state.stage = stage;
        state.heard = now;
    }

    pub(super) fn credit(&mut self, worker: WorkerId, chunks: u64) {
        if let Some(state) = self.0.get_mut(&worker) {
            state.chunks += chunks;
            state.recent += chunks;
        }
    }

    pub(super) fn dismiss(&mut self, worker: WorkerId, why: &str, now: Instant) {
        if let Some(state) = self.0.get_mut(&worker).filter(|it| it.dismissed.is_none()) {
            let why = printable(&clipped(why, 400));
            tracing::warn!("the worker {} gets no batches for a minute: {why}", state.name);
            state.dismissed = Some((now + DISMISSAL_PERIOD, why));
        }
    }

    /// Forgets those that have gone silent, and works out the rates over the `elapsed` time.
    pub(super) fn review(&mut self, now: Instant, elapsed: Duration) {
        self.0.retain(|_, state| {
            state.dismissed.take_if(|(until, _)| *until <= now);
            // An average that forgets within a few seconds.
            let seconds = elapsed.as_secs_f64();
            state.rate = (state.rate + std::mem::take(&mut state.recent) as f64) / (1.0 + seconds);
            let is_silent = now.saturating_duration_since(state.heard) >= SILENCE_TIMEOUT;
            if is_silent && state.window() > 0 {
                tracing::warn!("the worker {} has gone silent", state.name);
            }
            !is_silent
        });
    }

    pub(super) fn capacity(&self) -> usize {
        self.0.values().map(WorkerState::window).sum()
    }

    pub(super) fn is_coming(&self, now: Instant) -> bool {
        let is_coming = |it: &WorkerState| {
            it.stage == WorkerStage::Preparing && now < it.joined + PREPARATION_TIMEOUT
        };
        self.0.values().any(is_coming)
    }

    /// Whether its replies are looked at.
    pub(super) fn is_trusted(&self, worker: WorkerId) -> bool {
        self.0.get(&worker).is_some_and(|it| it.dismissed.is_none())
    }

    pub(super) fn dismissed(&self) -> Vec<WorkerId> {
        self.0.iter().filter(|(_, state)| state.dismissed.is_some()).map(|(id, _)| *id).collect()
    }

    pub(super) fn readings(&self) -> impl Iterator<Item = (WorkerId, WorkerReading)> {
        self.0.iter().map(|(id, state)| {
            let reason = match (&state.dismissed, &state.stage) {
                (Some((_, why)), _) | (_, WorkerStage::Refused(why)) => Some(why.clone()),
                _ => None,
            };
            let name = state.name.clone();
            let is_working = state.window() > 0;
            (
                *id,
                WorkerReading { name, is_working, reason, chunks: state.chunks, rate: state.rate },
            )
        })
    }
}

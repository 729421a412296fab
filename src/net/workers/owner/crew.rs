//! The workers that have answered one job's calls.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use chunkloom_actors::ports::WorkerReading;

use crate::format::text::{clipped, printable};
use crate::net::workers::message::{MAX_WINDOW, Stage, Status, WorkerId};

/// A worker that is not heard for this long is gone, and an order that none mentions is lost.
pub(super) const SILENCE: Duration = Duration::from_secs(3);
/// How long batches wait for a worker that is getting ready.
pub(super) const PREPARATION: Duration = Duration::from_secs(10);
const DISMISSAL: Duration = Duration::from_secs(60);
const MAX_WORKERS: usize = 1024;

struct Hand {
    name: String,
    stage: Stage,
    joined: Instant,
    heard: Instant,
    /// Until when, and why.
    dismissed: Option<(Instant, String)>,
    chunks: u64,
    /// The chunks since the rate was last worked out.
    recent: u64,
    rate: f64,
}

impl Hand {
    fn window(&self) -> usize {
        match self.stage {
            Stage::Ready(window) if self.dismissed.is_none() => window.min(MAX_WINDOW),
            _ => 0,
        }
    }
}

#[derive(Default)]
pub(super) struct Crew(BTreeMap<WorkerId, Hand>);

impl Crew {
    pub(super) fn hear(&mut self, status: &Status, now: Instant) {
        if self.0.len() >= MAX_WORKERS && !self.0.contains_key(&status.worker) {
            return;
        }
        let hand = self.0.entry(status.worker).or_insert_with(|| Hand {
            name: printable(&clipped(&status.name, 64)),
            stage: Stage::Preparing,
            joined: now,
            heard: now,
            dismissed: None,
            chunks: 0,
            recent: 0,
            rate: 0.0,
        });
        let stage = match &status.stage {
            Stage::Refused(why) => Stage::Refused(printable(&clipped(why, 400))),
            other => other.clone(),
        };
        match (&stage, &hand.name) {
            _ if stage == hand.stage => {}
            (Stage::Ready(_), name) => tracing::info!("the worker {name} has joined"),
            (Stage::Refused(why), name) => {
                tracing::warn!("the worker {name} refuses the job: {why}")
            }
            (Stage::Leaving, name) => tracing::info!("the worker {name} has left"),
            (Stage::Preparing, _) => {}
        }
        (hand.stage, hand.heard) = (stage, now);
    }

    pub(super) fn credit(&mut self, worker: WorkerId, chunks: u64) {
        self.0
            .entry(worker)
            .and_modify(|it| (it.chunks, it.recent) = (it.chunks + chunks, it.recent + chunks));
    }

    pub(super) fn dismiss(&mut self, worker: WorkerId, why: &str, now: Instant) {
        if let Some(hand) = self.0.get_mut(&worker).filter(|it| it.dismissed.is_none()) {
            let why = printable(&clipped(why, 400));
            tracing::warn!("the worker {} gets no batches for a minute: {why}", hand.name);
            hand.dismissed = Some((now + DISMISSAL, why));
        }
    }

    /// Forgets those that have gone silent, and works out the rates over the `elapsed` time.
    pub(super) fn review(&mut self, now: Instant, elapsed: Duration) {
        self.0.retain(|_, hand| {
            hand.dismissed.take_if(|(until, _)| *until <= now);
            // An average that forgets within a few seconds.
            let seconds = elapsed.as_secs_f64();
            hand.rate = (hand.rate + std::mem::take(&mut hand.recent) as f64) / (1.0 + seconds);
            let is_silent = now.saturating_duration_since(hand.heard) >= SILENCE;
            if is_silent && hand.window() > 0 {
                tracing::warn!("the worker {} has gone silent", hand.name);
            }
            !is_silent
        });
    }

    pub(super) fn capacity(&self) -> usize {
        self.0.values().map(Hand::window).sum()
    }

    pub(super) fn is_coming(&self, now: Instant) -> bool {
        let is_coming = |it: &Hand| it.stage == Stage::Preparing && now < it.joined + PREPARATION;
        self.0.values().any(is_coming)
    }

    /// Whether its replies are looked at.
    pub(super) fn is_trusted(&self, worker: WorkerId) -> bool {
        self.0.get(&worker).is_some_and(|it| it.dismissed.is_none())
    }

    pub(super) fn dismissed(&self) -> Vec<WorkerId> {
        self.0.iter().filter(|(_, hand)| hand.dismissed.is_some()).map(|(id, _)| *id).collect()
    }

    pub(super) fn readings(&self) -> impl Iterator<Item = (WorkerId, WorkerReading)> {
        self.0.iter().map(|(id, hand)| {
            let reason = match (&hand.dismissed, &hand.stage) {
                (Some((_, why)), _) | (_, Stage::Refused(why)) => Some(why.clone()),
                _ => None,
            };
            let (name, is_working) = (hand.name.clone(), hand.window() > 0);
            (*id, WorkerReading { name, is_working, reason, chunks: hand.chunks, rate: hand.rate })
        })
    }
}

//! The one account of every region's health. Regions write it as they tick, and anyone reads it
//! without asking them, so it holds while one is hung.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;

use super::profile::Phase;
use super::{RegionStatus, phase_names};
use crate::model::settings::{Clock, TICKS_PER_SECOND};
use crate::model::{DimensionId, RegionId};
use crate::sim::game::Env;

/// Above this, a region's rate differs from 20 only by its timer's jitter.
pub(crate) const SLOW_TPS: f64 = 19.8;
/// A tick that has run for this long says more than those before it.
const LONG_TICK: Duration = Duration::from_millis(250);
/// After this long with no new tick, the rate of the last ones no longer holds.
const STALL: Duration = Duration::from_secs(1);

/// Whether a region ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    /// It does.
    #[default]
    Ticking,
    /// Its next tick is long overdue, for want of a thread or for a merge.
    Waiting,
    /// It has failed too often.
    Halted,
    /// Its tick does not end.
    Hung,
}

impl Health {
    /// Whether someone must look into it.
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Halted | Self::Hung)
    }
}

/// How a region is doing at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Condition {
    /// Whether it ticks.
    pub health: Health,
    /// Why it does not, or what its long tick is doing.
    pub reason: Option<String>,
    /// Its recent rate, in real time.
    pub tps: Option<f64>,
    /// For how long its tick has run, if that is long.
    pub long_tick: Option<Duration>,
}

impl Condition {
    /// Whether it fails to keep up.
    pub fn is_slow(&self) -> bool {
        self.health != Health::Ticking || self.tps.is_some_and(|tps| tps < SLOW_TPS)
    }
}

/// What one region has last said of itself.
pub(crate) struct Monitor {
    pub(crate) dimension: DimensionId,
    record: Mutex<Record>,
    /// These two are written within every tick, so they take no lock.
    phase: AtomicUsize,
    chunks: AtomicUsize,
}

struct Record {
    status: RegionStatus,
    is_asked: bool,
    /// When its last real-time tick ended, or else when it started.
    ticked_at: Instant,
    /// How long that tick took.
    took: Duration,
    tps: Option<f64>,
}

impl Monitor {
    pub(crate) fn new(dimension: DimensionId, now: Instant) -> Self {
        let status = RegionStatus::default();
        let record = Mutex::new(Record {
            status,
            is_asked: false,
            ticked_at: now,
            took: Duration::ZERO,
            tps: None,
        });
        Self { dimension, record, phase: 0.into(), chunks: 0.into() }
    }

    /// False if the last question is unanswered, so that questions do not pile up in a hang.
    pub(crate) fn ask(&self) -> bool {
        !std::mem::replace(&mut self.record.lock().is_asked, true)
    }

    pub(crate) fn answer(&self, status: RegionStatus) {
        self.publish(status);
        self.record.lock().is_asked = false;
    }

    pub(crate) fn publish(&self, status: RegionStatus) {
        self.count_chunks(status.chunks);
        self.record.lock().status = status;
    }

    pub(crate) fn note_tick(&self, started: Instant, took: Duration, tps: Option<f64>) {
        let mut record = self.record.lock();
        record.ticked_at = started + took;
        record.took = took;
        record.tps = tps;
    }

    pub(super) fn enter(&self, phase: Phase) {
        self.phase.store(phase.index(), Ordering::Relaxed);
    }

    pub(super) fn count_chunks(&self, chunks: usize) {
        self.chunks.store(chunks, Ordering::Relaxed);
    }

    pub(crate) fn status(&self) -> RegionStatus {
        let chunks = self.chunks.load(Ordering::Relaxed);
        RegionStatus { chunks, ..self.record.lock().status.clone() }
    }
}

/// The monitors of all the regions that have not ended.
pub(crate) struct Monitors {
    by_region: Mutex<BTreeMap<RegionId, Arc<Monitor>>>,
    phases: Vec<String>,
    is_real_time: bool,
    hang_limit: Duration,
}

impl Monitors {
    pub(crate) fn new(env: &Env) -> Self {
        Self {
            by_region: Mutex::default(),
            phases: phase_names(env),
            is_real_time: env.clock == Clock::Realtime,
            hang_limit: env.hang_limit,
        }
    }

    pub(crate) fn add(&self, region: RegionId, monitor: Arc<Monitor>) {
        self.by_region.lock().insert(region, monitor);
    }

    pub(crate) fn remove(&self, region: RegionId) {
        self.by_region.lock().remove(&region);
    }

    /// In order of id.
    pub(crate) fn all(&self) -> Vec<(RegionId, Arc<Monitor>)> {
        self.by_region.lock().iter().map(|(id, monitor)| (*id, monitor.clone())).collect()
    }

    /// The phase or the system that a region's tick is in.
    pub(crate) fn phase_of(&self, region: RegionId) -> Option<&str> {
        Some(self.phase(self.by_region.lock().get(&region)?))
    }

    fn phase(&self, monitor: &Monitor) -> &str {
        &self.phases[monitor.phase.load(Ordering::Relaxed)]
    }

    /// `running` is for how long its tick has run, if it is in one.
    pub(crate) fn condition(
        &self,
        monitor: &Monitor,
        running: Option<Duration>,
        now: Instant,
    ) -> Condition {
        let record = monitor.record.lock();
        if let Some(reason) = &record.status.halt_reason {
            let reason = Some(format!("it kept failing: {reason}"));
            let tps = self.is_real_time.then_some(0.0);
            return Condition { health: Health::Halted, reason, tps, long_tick: None };
        }
        let idle = now.saturating_duration_since(record.ticked_at);
        let stalled = Some(running.unwrap_or(idle)).filter(|it| self.is_real_time && *it >= STALL);
        // The recorded rate counts ticks as they start, and so knows nothing of long ones since.
        let since_start = record.took + idle;
        let ticks = TICKS_PER_SECOND as f64;
        let slowed = (self.is_real_time && since_start >= LONG_TICK)
            .then(|| ticks / (ticks / record.tps.unwrap_or(ticks) + since_start.as_secs_f64()));
        let rates = record
            .tps
            .into_iter()
            .chain(slowed)
            .chain(stalled.map(|time| time.as_secs_f64().recip()));
        let tps = rates.reduce(f64::min).map(|tps| tps.min(ticks));
        let long_tick = running.filter(|time| *time >= LONG_TICK.min(self.hang_limit));
        let (health, reason) = match (long_tick, stalled) {
            (Some(time), _) => {
                let (seconds, phase) = (time.as_secs_f64(), self.phase(monitor));
                let health = if time >= self.hang_limit { Health::Hung } else { Health::Ticking };
                (health, Some(format!("its tick has run for {seconds:.1} s, and is in {phase}")))
            }
            (None, Some(time)) => {
                let (seconds, what) = (time.as_secs_f64(), "a thread or a merge");
                (Health::Waiting, Some(format!("it has waited {seconds:.1} s for {what}")))
            }
            (None, None) => (Health::Ticking, None),
        };
        Condition { health, reason, tps, long_tick }
    }
}

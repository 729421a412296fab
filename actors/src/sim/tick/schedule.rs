//! A region's real-time deadlines, and the rate that it has held.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::model::RegionId;
use crate::model::settings::{TICK, TICKS_PER_SECOND};
use crate::telemetry::Rate;

const WINDOW: Duration = Duration::from_secs(5);
const RECENT_TICKS: usize = 20;
/// A shorter life says more about one timer's jitter than about a rate.
const SHORTEST_LIFE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(crate) struct TickSchedule {
    pub(crate) next_tick: Instant,
    /// When the last ticks began.
    recent: VecDeque<Instant>,
    /// When measured ticks began, back to the last one that is a whole window old.
    starts: VecDeque<Instant>,
}

impl TickSchedule {
    /// Regions that start together are spread over a tick, so that they do not queue for threads.
    pub(crate) fn new(region: RegionId, now: Instant) -> Self {
        let golden_fraction =
            (region.get().wrapping_mul(0x9e37_79b9) & 0xffff_ffff) as f64 / 2f64.powi(32);
        Self {
            next_tick: now + TICK.mul_f64(golden_fraction),
            recent: VecDeque::new(),
            starts: VecDeque::new(),
        }
    }

    /// Notes a tick that began at `start`. The deadlines that passed before it are dropped.
    pub(crate) fn ticked(&mut self, start: Instant) {
        let missed = start.saturating_duration_since(self.next_tick).as_nanos() / TICK.as_nanos();
        self.next_tick += TICK * (missed as u32 + 1);
        self.recent.drain(..self.recent.len().saturating_sub(RECENT_TICKS));
        self.recent.push_back(start);
    }

    pub(crate) fn last_start(&self) -> Option<Instant> {
        self.recent.back().copied()
    }

    /// The mean rate of the last 20 ticks. A region that is younger counts once it is a second old.
    pub(crate) fn recent_tps(&self) -> Option<f64> {
        let span = self.recent.back()?.duration_since(*self.recent.front()?);
        let is_known = span >= SHORTEST_LIFE || self.recent.len() > RECENT_TICKS;
        is_known.then(|| (self.recent.len() - 1) as f64 / span.as_secs_f64())
    }

    /// Counts a tick that began at `start` towards the rate.
    pub(crate) fn measure(&mut self, start: Instant) -> Option<Rate> {
        self.starts.push_back(start);
        self.rate_until(start).filter(|rate| matches!(rate, Rate::OverFiveSeconds(_)))
    }

    /// The rate up to `now`, when the region ends or is not ticking.
    pub(crate) fn rate_until(&mut self, now: Instant) -> Option<Rate> {
        // A tick that is merely not due yet is not missing.
        let end = (*self.starts.back()?).max(now.checked_sub(TICK)?);
        while self.starts.get(1).is_some_and(|start| end.duration_since(*start) >= WINDOW) {
            self.starts.pop_front();
        }
        let span = end.duration_since(self.starts[0]);
        let rate =
            ((self.starts.len() - 1) as f64 / span.as_secs_f64()).min(TICKS_PER_SECOND as f64);
        match span {
            _ if span >= WINDOW => Some(Rate::OverFiveSeconds(rate)),
            _ if span >= SHORTEST_LIFE => Some(Rate::OverItsLife(rate)),
            _ => None,
        }
    }

    pub(crate) fn absorb(&mut self, absorbed: &Self) {
        // The later deadline wins, so that neither side runs faster than 20 ticks a second.
        self.next_tick = self.next_tick.max(absorbed.next_tick);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn schedule() -> (TickSchedule, Instant) {
        let schedule = TickSchedule::new(RegionId(0), Instant::now());
        let start = schedule.next_tick;
        (schedule, start)
    }

    #[test]
    fn a_late_region_drops_ticks_and_never_bursts() {
        let (mut schedule, start) = schedule();
        schedule.ticked(start + Duration::from_millis(3));
        assert_eq!(schedule.next_tick, start + TICK);
        schedule.ticked(start + Duration::from_millis(1010));
        assert_eq!(schedule.next_tick, start + Duration::from_millis(1050));
    }

    #[test]
    fn the_rate_is_taken_over_five_seconds_and_falls_in_a_hang() {
        let (mut schedule, start) = schedule();
        let rates: Vec<_> =
            (0..=25).map(|n| schedule.measure(start + Duration::from_millis(200) * n)).collect();
        assert_eq!((rates[24], rates[25]), (None, Some(Rate::OverFiveSeconds(5.0))));
        assert_eq!(
            schedule.rate_until(start + Duration::from_secs(11)),
            Some(Rate::OverFiveSeconds(0.0))
        );
    }
}

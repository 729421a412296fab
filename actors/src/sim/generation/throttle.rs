//! When the next background batch may start: `max_rate`, and the throttle for slow regions.

use std::time::{Duration, Instant};

use crate::model::settings::{GenerationSettings, TICKS_PER_SECOND};

/// Throttled generation still starts a batch this often, so one slow region cannot stop it.
const TRICKLE: Duration = Duration::from_secs(1);
/// How often a throttle looks whether the regions have recovered.
const RECHECK: Duration = Duration::from_millis(250);
/// How much of a late timer's delay `max_rate` makes up for. No more, so a pause causes no burst.
const TIMER_SLACK: Duration = Duration::from_millis(5);

#[derive(Default)]
pub(super) struct Throttle {
    /// When the last batch started, by the rate's own account.
    last_start: Option<Instant>,
    /// While it is throttled, up to when that time has been counted.
    throttled_until: Option<Instant>,
    pub(super) throttled: Duration,
}

impl Throttle {
    /// `slowest_tps` is `None` if every region keeps up, or nothing is to be generated.
    pub(super) fn observe(
        &mut self,
        settings: &GenerationSettings,
        slowest_tps: Option<f64>,
        now: Instant,
    ) {
        // It resumes only half-way back to full speed, so that it does not flutter.
        let limit = match self.throttled_until {
            Some(_) if settings.min_tps > 0.0 => settings.min_tps.midpoint(TICKS_PER_SECOND as f64),
            _ => settings.min_tps,
        };
        self.throttled += self.throttled_until.map_or(Duration::ZERO, |until| now - until);
        self.throttled_until = slowest_tps.filter(|tps| *tps < limit).map(|_| now);
    }

    pub(super) fn is_throttled(&self) -> bool {
        self.throttled_until.is_some()
    }

    fn next_start(&self, settings: &GenerationSettings) -> Option<Instant> {
        let by_rate = match settings.max_rate {
            0 => Duration::ZERO,
            rate => Duration::from_secs_f64(16.0 / f64::from(rate)),
        };
        Some(
            self.last_start?
                + by_rate.max(self.throttled_until.map_or(Duration::ZERO, |_| TRICKLE)),
        )
    }

    /// When to ask again, if no batch may start now.
    pub(super) fn wait(&self, settings: &GenerationSettings, now: Instant) -> Option<Instant> {
        let next = self.next_start(settings).filter(|next| *next > now)?;
        Some(self.throttled_until.map_or(next, |_| next.min(now + RECHECK)))
    }

    pub(super) fn start(&mut self, settings: &GenerationSettings, now: Instant) {
        let on_time = self.next_start(settings).filter(|due| *due + TIMER_SLACK >= now);
        self.last_start = Some(on_time.unwrap_or(now));
    }
}

//! How the moments of one log are put before a person.

use jiff::Timestamp;
use jiff::tz::Offset;

use super::times::MS_PER_TICK;

pub(super) const HOUR_MS: i64 = 3_600_000;

/// A log's span, and what its times stand for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Calendar {
    pub(super) earliest_ms: i64,
    pub(super) latest_ms: i64,
    pub(super) dates: Dates,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dates {
    /// The times count from an unknown moment, as ticks do.
    Absent,
    /// Dates without a zone, which are held as UTC.
    Local,
    /// With the zone of the earliest row. Epoch numbers are in UTC.
    Zoned(Offset),
}

impl Calendar {
    pub(super) fn has_dates(&self) -> bool {
        self.dates != Dates::Absent
    }

    pub(super) fn zone(&self) -> Offset {
        match self.dates {
            Dates::Zoned(zone) => zone,
            Dates::Absent | Dates::Local => Offset::UTC,
        }
    }

    /// `ms` as `from` and `to` take it.
    pub(super) fn spell(&self, ms: i64) -> String {
        let Some(instant) = Timestamp::from_millisecond(ms).ok().filter(|_| self.has_dates())
        else {
            return format!("{}s", (ms - self.earliest_ms) as f64 / 1000.0);
        };
        match self.dates {
            Dates::Zoned(Offset::UTC) => instant.to_string(),
            Dates::Zoned(zone) => instant.display_with_offset(zone).to_string(),
            Dates::Absent | Dates::Local => Offset::UTC.to_datetime(instant).to_string(),
        }
    }

    /// The latest moment up to `ms` that reads back as [`Self::spell`] writes it.
    pub(super) fn spellable(&self, ms: i64) -> i64 {
        match self.has_dates() {
            true => ms,
            false => ms - (ms - self.earliest_ms).rem_euclid(MS_PER_TICK as i64),
        }
    }

    /// When the log's first hour starts, and which hour of its day that is.
    pub(super) fn first_hour(&self) -> (i64, usize) {
        if !self.has_dates() {
            return (self.earliest_ms, 0);
        }
        let local = self.earliest_ms + i64::from(self.zone().seconds()) * 1000;
        let hour = local.div_euclid(HOUR_MS).rem_euclid(24);
        (self.earliest_ms - local.rem_euclid(HOUR_MS), hour as usize)
    }

    /// The name of the log's day number `index`, from 0.
    pub(super) fn day(&self, index: usize) -> String {
        let instant = Timestamp::from_millisecond(self.earliest_ms + index as i64 * 24 * HOUR_MS);
        match instant.ok().filter(|_| self.has_dates()) {
            Some(instant) => self.zone().to_datetime(instant).strftime("%a %Y-%m-%d").to_string(),
            None => format!("day {}", index + 1),
        }
    }
}

//! What `check` says of a log.

use std::fmt;
use std::ops::Range;

use serde::Serialize;
use serde_json::{Map, Value};

use super::calendar::{Calendar, Dates, HOUR_MS};
use super::online::{OnlineCounts, OnlineTimes};
use super::times::MS_PER_TICK;
use crate::format::text::{counted, grouped, printable, span};

const MAX_DAYS_SHOWN: usize = 62;

/// The whole of a log, and its window. Moments are spelled as `from` and `to` take them.
#[derive(Clone, Debug, Serialize)]
pub(in crate::scenario) struct Summary {
    pub(in crate::scenario) trace: String,
    file: String,
    /// The header that was taken for each role.
    #[serde(skip)]
    pub(in crate::scenario) columns: Map<String, Value>,
    #[serde(flatten)]
    whole: Extent,
    pub(super) window: Option<Extent>,
    hours: Vec<Hour>,
    #[serde(skip)]
    calendar: Calendar,
    /// The time of tick 0.
    #[serde(skip)]
    pub(super) start_ms: i64,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Extent {
    from: String,
    to: String,
    span_s: f64,
    rows: u64,
    players: usize,
}

#[derive(Clone, Debug, Serialize)]
struct Hour {
    from: String,
    peak: usize,
    distinct: usize,
}

impl Extent {
    pub(super) fn new(calendar: &Calendar, ms: Range<i64>, rows: u64, players: usize) -> Self {
        let span_s = (ms.end - ms.start) as f64 / 1000.0;
        Self { from: calendar.spell(ms.start), to: calendar.spell(ms.end), span_s, rows, players }
    }
}

impl Summary {
    pub(super) fn new(
        (trace, file): (&str, &str),
        calendar: Calendar,
        whole: Extent,
        (online, counts): (&OnlineTimes, &OnlineCounts),
    ) -> Self {
        let (start, _) = calendar.first_hour();
        let count = ((calendar.latest_ms - start) / HOUR_MS) as usize + 1;
        let figures = counts.peaks(start, count).into_iter().zip(online.distinct(start, count));
        let hours = figures.zip(0..).map(|((peak, distinct), hour)| Hour {
            from: calendar.spell(start + hour * HOUR_MS),
            peak,
            distinct,
        });
        let (trace, file) = (trace.to_owned(), file.to_owned());
        Self {
            trace,
            file,
            columns: Map::new(),
            whole,
            window: None,
            hours: hours.collect(),
            start_ms: calendar.earliest_ms,
            calendar,
        }
    }

    /// The second of the log that `tick` plays.
    pub(in crate::scenario) fn time_of(&self, tick: u64) -> String {
        let ms = self.start_ms + (tick * MS_PER_TICK) as i64;
        let origin = if self.calendar.has_dates() { 0 } else { self.calendar.earliest_ms };
        self.calendar.spell(ms - (ms - origin).rem_euclid(1000))
    }

    /// Which column was taken for what, as `columns` would say it. It is safe to print.
    pub(in crate::scenario) fn columns(&self) -> Option<String> {
        let pairs: Vec<_> =
            self.columns.iter().map(|(role, header)| format!("{role} = {header}")).collect();
        (!pairs.is_empty()).then(|| printable(&pairs.join(", ")))
    }

    /// A row of 24 hours for each day on which anyone played.
    fn chart(
        &self,
        f: &mut fmt::Formatter<'_>,
        title: &str,
        figure: fn(&Hour) -> usize,
    ) -> fmt::Result {
        let mut hours = vec![None; self.calendar.first_hour().1];
        hours.extend(self.hours.iter().map(|hour| Some(figure(hour))));
        let width = self.whole.players.to_string().len().max(2) + 1;
        let clock = match self.calendar.dates {
            Dates::Absent => "from the earliest row".to_owned(),
            Dates::Local => "of the day".to_owned(),
            Dates::Zoned(zone) if zone.is_zero() => "of the day, UTC".to_owned(),
            Dates::Zoned(zone) => format!("of the day, UTC{zone}"),
        };
        write!(f, "\n  {title}, by hour {clock}\n{:16}", "")?;
        (0..24).try_for_each(|hour| write!(f, "{:>width$}", format!("{hour:02}")))?;
        let is_played = |day: &[Option<usize>]| day.iter().flatten().any(|count| *count > 0);
        let mut days = hours.chunks(24).enumerate().filter(|(_, day)| is_played(day));
        for (index, day) in days.by_ref().take(MAX_DAYS_SHOWN) {
            write!(f, "\n  {:14}", self.calendar.day(index))?;
            for count in day {
                write!(f, "{:>width$}", count.map(|it| it.to_string()).unwrap_or_default())?;
            }
        }
        match days.count() as u64 {
            0 => writeln!(f),
            more => writeln!(f, "\n  and {}, which --json lists", counted(more, "more day")),
        }
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ticks = (self.span_s * 1000.0 / MS_PER_TICK as f64).round() as u64;
        write!(f, "{} to {} ({})", self.from, self.to, span(ticks))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "the log {} (traces.{})\n", printable(&self.file), printable(&self.trace))?;
        self.columns().map_or(Ok(()), |columns| writeln!(f, "   columns  {columns}"))?;
        writeln!(f, "      span  {}", self.whole)?;
        writeln!(f, "      rows  {}", grouped(self.whole.rows))?;
        writeln!(f, "   players  {}", grouped(self.whole.players as u64))?;
        if let Some(window) = &self.window {
            let rows = window.rows;
            let players = window.players as u64;
            let rows = counted(rows, "row");
            let players = counted(players, "player");
            writeln!(f, "    window  {window}: {rows}, {players}")?;
        }
        self.chart(f, "peak players", |hour| hour.peak)?;
        self.chart(f, "distinct players", |hour| hour.distinct)
    }
}

//! The part of a log that is played: `from`, `to`, `for` and `busiest`.

use std::ops::Range;

use super::calendar::Calendar;
use super::online::OnlineCounts;
use super::times::{MS_PER_TICK, Times};
use crate::format::input::error::{Problem, ScenarioError, SourceLocation};
use crate::format::text::quoted;

/// A window as it was written.
#[derive(Clone, PartialEq)]
pub(in crate::scenario) struct Window {
    pub(in crate::scenario) from: Option<Edge>,
    pub(in crate::scenario) to: Option<Edge>,
    pub(in crate::scenario) length_ticks: Option<u64>,
    pub(in crate::scenario) busiest_ticks: Option<u64>,
    /// Of the first of its keys.
    pub(in crate::scenario) place: SourceLocation,
}

#[derive(Clone, PartialEq)]
pub(in crate::scenario) enum Edge {
    /// From the log's earliest row.
    Ticks(u64),
    /// It stays text until the log has shown its zone, and its order of day and month.
    Date(String, SourceLocation),
}

impl Edge {
    fn ms(&self, calendar: &Calendar, times: &Times<'_>) -> Result<i64, ScenarioError> {
        let (text, place) = match self {
            Self::Ticks(ticks) => return Ok(calendar.earliest_ms + (ticks * MS_PER_TICK) as i64),
            Self::Date(text, place) => (text, place),
        };
        let ms = match calendar.has_dates() {
            true => times.clone().edge(text, calendar.zone()),
            false => Err(Problem::new(
                format!("{} is a date, but the log's times have no dates", quoted(text)),
                format!("write a time from its earliest row, such as \"90m\"; {}", span(calendar)),
            )),
        };
        ms.map_err(|problem| problem.at(place.clone()))
    }
}

impl Window {
    /// The times that it covers. The start is not before the log's.
    pub(super) fn resolve(
        &self,
        calendar: &Calendar,
        times: &Times<'_>,
        counts: &OnlineCounts,
    ) -> Result<Range<i64>, ScenarioError> {
        let [from, to] =
            [&self.from, &self.to].map(|it| it.as_ref().map(|it| it.ms(calendar, times)));
        let (from, to) = (from.transpose()?, to.transpose()?);
        if let Some((from, to)) = from.zip(to).filter(|(from, to)| from >= to) {
            let (from, to) = (calendar.spell(from), calendar.spell(to));
            let cause = format!("the window's `to`, {to}, is not after its `from`, {from}");
            let advice = format!("make `to` the later of the two; {}", span(calendar));
            return Err(Problem::new(cause, advice).at(self.place.clone()));
        }
        let start = from.unwrap_or(i64::MIN).max(calendar.earliest_ms);
        let by_length = self.length_ticks.map(|ticks| start + (ticks * MS_PER_TICK) as i64);
        let end = to.into_iter().chain(by_length).fold(i64::MAX, i64::min);
        if start > calendar.latest_ms || end <= start {
            return Err(self.empty(calendar));
        }
        let Some(ticks) = self.busiest_ticks else { return Ok(start..end) };
        let length = (ticks * MS_PER_TICK) as i64;
        let start = calendar.spellable(counts.busiest(length, start..end.min(calendar.latest_ms)));
        Ok(start..end.min(start + length))
    }

    pub(super) fn empty(&self, calendar: &Calendar) -> ScenarioError {
        let advice = format!("move or widen it; {}", span(calendar));
        Problem::new("the log has no rows in this window", advice).at(self.place.clone())
    }
}

fn span(calendar: &Calendar) -> String {
    let [first, last] = [calendar.earliest_ms, calendar.latest_ms].map(|ms| calendar.spell(ms));
    format!("the log runs from {first} to {last}")
}

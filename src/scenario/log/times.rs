//! A log's times: ticks, epoch numbers and date-times, all as milliseconds.

use jiff::civil::{Date, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::Options;
use super::calendar::Dates;
use super::columns::{Cells, Role, folded};
use super::numbers::Numbers;
use crate::format::input::error::Problem;
use crate::format::text::quoted;

pub(super) const MS_PER_TICK: u64 = 50;
/// About 30,000 years, so that the difference of two times cannot overflow.
const MAX_MS: f64 = 1e15;
/// From 1973 to 9999. A smaller number counts from something else, such as a server's start.
const EPOCH_MS: std::ops::Range<i64> = 100_000_000_000..250_000_000_000_000;
/// 1 January 1970, as a spreadsheet's serial date.
const EPOCH_SERIAL: f64 = 25_569.0;
/// From 2009 to 2064.
const SERIAL_DATES: std::ops::Range<f64> = 40_000.0..60_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::scenario) enum TimeUnit {
    Ticks,
    Milliseconds,
    Seconds,
    /// A spreadsheet's serial dates.
    Days,
}

impl TimeUnit {
    fn ms(self) -> f64 {
        match self {
            Self::Ticks => MS_PER_TICK as f64,
            Self::Milliseconds => 1.0,
            Self::Seconds => 1000.0,
            Self::Days => 86_400_000.0,
        }
    }

    fn of_header(header: &str) -> Option<Self> {
        let key = folded(header);
        if key.contains("tick") || key == "gametime" {
            Some(Self::Ticks)
        } else if key.contains("milli") || key.ends_with("ms") {
            Some(Self::Milliseconds)
        } else if key.contains("sec") || header.ends_with("_s") || header.ends_with("(s)") {
            Some(Self::Seconds)
        } else {
            None
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::scenario) enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone)]
pub(super) struct Times<'a> {
    options: &'a Options,
    unit: Option<TimeUnit>,
    /// As given, or as shown by an earlier date.
    order: Option<DateOrder>,
    /// The earliest date-time so far, and its zone.
    earliest: Option<(i64, Option<Offset>)>,
    has_assumed_seconds: bool,
    pub(super) has_assumed_days: bool,
    /// Of the times that were taken as seconds: the least, the greatest, and the most decimals.
    as_seconds: (f64, f64, usize),
}

impl<'a> Times<'a> {
    pub(super) fn new(options: &'a Options, header: &str) -> Self {
        let unit = options.time_unit.or_else(|| TimeUnit::of_header(header));
        Self {
            options,
            unit,
            order: options.date_order,
            earliest: None,
            has_assumed_seconds: false,
            has_assumed_days: false,
            as_seconds: (f64::MAX, f64::MIN, 0),
        }
    }

    pub(super) fn parse(
        &mut self,
        cells: &Cells<'_>,
        numbers: &Numbers<'_>,
    ) -> Result<i64, Problem> {
        let text = cells[Role::Time as usize].unwrap_or_default();
        let is_time_of_day = text.bytes().take(3).any(|byte| byte == b':');
        match cells[Role::Date as usize] {
            Some(date) if is_time_of_day => self.date_time(&format!("{date} {text}")),
            None if is_time_of_day => Err(Problem::new(
                format!("the time {} has no date", quoted(text)),
                format!("add a column of dates: {}", self.options.naming(Role::Date, "NAME")),
            )),
            _ if text.contains(':') => self.date_time(text),
            _ => self.number(numbers.parse(text).ok_or_else(|| malformed(text))?, text),
        }
    }

    /// What the times of a log that starts at `earliest_ms` stand for.
    pub(super) fn dates(&self, earliest_ms: i64) -> Dates {
        match (self.earliest, self.unit) {
            (Some((_, zone)), _) => zone.map_or(Dates::Local, Dates::Zoned),
            _ if !EPOCH_MS.contains(&earliest_ms) => Dates::Absent,
            (_, Some(TimeUnit::Ticks)) => Dates::Absent,
            (_, Some(TimeUnit::Days)) => Dates::Local,
            _ => Dates::Zoned(Offset::UTC),
        }
    }

    /// A window's date or date-time, which is in `zone` unless it has its own.
    pub(super) fn edge(&mut self, text: &str, zone: Offset) -> Result<i64, Problem> {
        let midnight = if text.contains(':') { "" } else { " 00:00" };
        Ok(self.instant(&format!("{}{midnight}", text.trim()), zone)?.0)
    }

    /// Whether the times that were taken as seconds all lie among a spreadsheet's dates, close together
    /// and finer than a millisecond.
    pub(super) fn are_days_after_all(&self) -> bool {
        let (least, greatest, decimals) = self.as_seconds;
        decimals > 3 && SERIAL_DATES.contains(&least) && greatest - least < 31.0
    }

    pub(super) fn warning(&self) -> Option<String> {
        if self.has_assumed_days {
            return Some(days_warning(self.options));
        }
        self.has_assumed_seconds.then(|| {
            let remedy = self.options.setting("time_unit", "ticks");
            format!(
                "the times have no unit and are taken as seconds; if they are ticks, use {remedy}"
            )
        })
    }

    fn number(&mut self, number: f64, text: &str) -> Result<i64, Problem> {
        let decimals = text.rsplit_once(['.', ',']).map_or(0, |(_, decimals)| decimals.len());
        // The epoch's units are a thousand times apart, so a time's size tells them apart.
        let ms = match (self.unit, number.abs()) {
            (Some(TimeUnit::Days), _) => (number - EPOCH_SERIAL) * TimeUnit::Days.ms(),
            (Some(unit), _) => number * unit.ms(),
            (None, 1e17..) => number / 1e6,
            (None, 1e14..) => number / 1e3,
            (None, 1e11..) => number,
            (None, 1e9..) => number * 1e3,
            (None, _)
                if SERIAL_DATES.contains(&number) && decimals > 3 && !self.has_assumed_seconds =>
            {
                (self.unit, self.has_assumed_days) = (Some(TimeUnit::Days), true);
                return self.number(number, text);
            }
            (None, _) => {
                let (least, greatest, most_decimals) = self.as_seconds;
                self.as_seconds =
                    (least.min(number), greatest.max(number), most_decimals.max(decimals));
                self.has_assumed_seconds = true;
                number * 1e3
            }
        };
        if ms.abs() <= MAX_MS { Ok(ms.round() as i64) } else { Err(malformed(text)) }
    }

    fn date_time(&mut self, text: &str) -> Result<i64, Problem> {
        let (ms, zone) = self.instant(text, Offset::UTC)?;
        let earliest = self.earliest.get_or_insert((ms, zone));
        if earliest.1.is_some() != zone.is_some() {
            let cause = "some of the log's date-times have a zone and some have none";
            return Err(Problem::new(cause, "give them all a zone, or none"));
        }
        *earliest = (ms, zone).min(*earliest);
        Ok(ms)
    }

    /// The moment that `text` spells, and the zone that it names. Without one it is in `zone`.
    fn instant(&mut self, text: &str, zone: Offset) -> Result<(i64, Option<Offset>), Problem> {
        let iso;
        let pieces = match Pieces::parse(text) {
            Ok(pieces) => pieces,
            Err(_) => {
                iso = self.as_iso(text)?;
                Pieces::parse(&iso).map_err(|_| malformed(text))?
            }
        };
        let offset = pieces.to_numeric_offset();
        let local = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
        let instant = offset.unwrap_or(zone).to_timestamp(local);
        Ok((instant.map_err(|_| malformed(text))?.as_millisecond(), offset))
    }

    /// Respells such as `31/01/2024 1:05:00 PM +0100`.
    fn as_iso(&mut self, text: &str) -> Result<String, Problem> {
        let (before, after) = text.split_once(':').ok_or_else(|| malformed(text))?;
        let (date, hour) = before.rsplit_once([' ', 'T', '_']).ok_or_else(|| malformed(text))?;
        let hour: u8 = hour.parse().map_err(|_| malformed(text))?;
        let after = after.to_uppercase().replace(char::is_whitespace, "");
        let hour = match (after.contains("AM"), after.contains("PM")) {
            (false, false) => hour,
            (_, is_afternoon) => hour % 12 + 12 * u8::from(is_afternoon),
        };
        let after = after.replace("AM", "").replace("PM", "").replace("GMT", "UTC");
        let after = after.replace("UTC+", "+").replace("UTC-", "-").replace("UTC", "Z");
        let date = self.date(date.trim_end_matches([' ', ',']))?.ok_or_else(|| malformed(text))?;
        Ok(format!("{date}T{hour:02}:{after}"))
    }

    fn date(&mut self, text: &str) -> Result<Option<Date>, Problem> {
        let parts: Vec<_> =
            text.split(['/', '.', '-']).map(|it| it.trim().parse::<i16>()).collect();
        let [Ok(first), Ok(second), Ok(third)] = parts[..] else {
            let formats = ["%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"];
            return Ok(formats.iter().find_map(|format| Date::strptime(format, text).ok()));
        };
        let (year, month, day) = match (first, third) {
            (1000.., _) => (first, second, third),
            (_, ..1000) => return Ok(None),
            _ => match self.order(text, first, second)? {
                DateOrder::DayFirst => (third, second, first),
                DateOrder::MonthFirst => (third, first, second),
            },
        };
        let small = |number: i16| i8::try_from(number).unwrap_or(0);
        Ok(Date::new(year, small(month), small(day)).ok())
    }

    fn order(&mut self, text: &str, first: i16, second: i16) -> Result<DateOrder, Problem> {
        match self.order {
            Some(order) => Ok(order),
            None if first > 12 || text.contains('.') => Ok(*self.order.insert(DateOrder::DayFirst)),
            None if second > 12 => Ok(*self.order.insert(DateOrder::MonthFirst)),
            None if first == second => Ok(DateOrder::DayFirst),
            None => Err(Problem::new(
                format!("the date {} may have its day or its month first", quoted(text)),
                format!("say which with {}, or `mdy`", self.options.setting("date_order", "dmy")),
            )),
        }
    }
}

/// Whether `text` is a date or a date-time, with either its day or its month first.
pub(in crate::scenario) fn is_date(text: &str) -> bool {
    [DateOrder::DayFirst, DateOrder::MonthFirst].into_iter().any(|order| {
        let options = Options { date_order: Some(order), ..Options::default() };
        Times::new(&options, "").edge(text, Offset::UTC).is_ok()
    })
}

pub(super) fn days_warning(options: &Options) -> String {
    let remedy = options.setting("time_unit", "s");
    format!("the times are taken as a spreadsheet's dates; if they are seconds, use {remedy}")
}

pub(super) fn days_or_seconds(options: &Options) -> Problem {
    let [days, seconds] = ["days", "s"].map(|unit| options.setting("time_unit", unit));
    let cause = "the times may be a spreadsheet's dates, or seconds";
    Problem::new(cause, format!("say which with {days} or {seconds}"))
}

fn malformed(text: &str) -> Problem {
    let cause = match text {
        "" => "the time is empty".to_owned(),
        _ => format!("{} is not a time", quoted(text)),
    };
    Problem::new(cause, "write ticks, epoch seconds or milliseconds, or 2025-10-09 08:53:20")
}

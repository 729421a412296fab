//! Movement logs, as servers, mods and spreadsheets save them.
//!
//! `lines` feeds `delimited`, `json` or `server`, which find the `columns` and hand each row's cells to
//! `rows`. That parses `numbers` and `times`, and at the end `tracks` puts the rows in order.
//!
//! The first pass over a log gathers its `online`, for the `summary` and the `window`. Without a
//! window that pass also fills `window_rows`; with one, a second pass does.

mod cache;
mod calendar;
mod columns;
mod delimited;
mod gaps;
mod json;
mod lines;
mod numbers;
mod online;
mod rows;
mod server;
mod summary;
#[cfg(test)]
mod tests;
mod times;
mod tracks;
mod window;
mod window_rows;
#[cfg(test)]
mod window_tests;
mod worlds;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::sync::Arc;

use chunkloom_actors::model::Dimension;

pub(super) use self::cache::LogCache;
pub(super) use self::columns::Role;
pub(crate) use self::gaps::gap_line;
use self::lines::Lines;
use self::rows::Rows;
pub(super) use self::summary::Summary;
pub(super) use self::times::{DateOrder, TimeUnit, is_date};
pub(super) use self::window::{Edge, Window};
use self::window_rows::MAX_ROWS;
pub(super) use self::worlds::Worlds;
pub(crate) use self::worlds::dimension_named;
use super::script::Track;
use crate::format::input::error::{Problem, ScenarioError, SourceLocation};

/// The keys of one `[traces.NAME]`.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Options {
    pub(super) trace: String,
    /// Whether the trace was given on the command line, so that advice should name flags.
    pub(super) is_from_flags: bool,
    /// By role. An empty name says that the log has no such column.
    pub(super) columns: [Option<String>; Role::COUNT],
    pub(super) gap_ticks: u64,
    /// In blocks a second.
    pub(super) teleport_speed: f64,
    pub(super) time_unit: Option<TimeUnit>,
    pub(super) date_order: Option<DateOrder>,
    pub(super) decimal: Option<char>,
    pub(super) window: Option<Window>,
    /// Blocks for each unit of x and z.
    pub(super) scale: Option<f64>,
    pub(super) worlds: Worlds,
}

impl Options {
    /// How this user would set `key`.
    fn setting(&self, key: &str, value: &str) -> String {
        match self.is_from_flags {
            true => format!("`--set traces.{}.{key}={value}`", self.trace),
            false => format!("`{key} = \"{value}\"` under `[traces.{}]`", self.trace),
        }
    }

    /// The same for a `value` that is no text.
    fn table_setting(&self, key: &str, value: &str) -> String {
        match self.is_from_flags {
            true => format!("`--set 'traces.{}.{key}={value}'`", self.trace),
            false => format!("`{key} = {value}` under `[traces.{}]`", self.trace),
        }
    }

    /// How this user would name the column for `role`.
    fn naming(&self, role: Role, name: &str) -> String {
        match self.is_from_flags {
            true => format!("`--column {role}={name}`"),
            false => format!("`columns = {{ {role} = \"{name}\" }}`"),
        }
    }
}

/// A log that has been read. Tick 0 is the earliest row in its window.
pub(super) struct Log {
    /// In the order of their names. The player of a log with no player column has none.
    pub(super) players: Vec<(Option<String>, Track)>,
    /// What the tracks' dimension indices stand for.
    pub(super) dimensions: Vec<Dimension>,
    pub(super) last_tick: u64,
    pub(super) warnings: Vec<String>,
    /// Which window `busiest` has picked.
    pub(super) note: Option<String>,
    pub(super) summary: Arc<Summary>,
}

/// Reads the log in `source` as a stream. Errors call it `name`.
pub(super) fn read(
    mut source: impl Read + Seek,
    name: &str,
    options: &Options,
) -> Result<Log, ScenarioError> {
    let mut rows = Rows::new(options);
    let start = source.stream_position();
    let Some(window) = &options.window else {
        pass(&mut source, name, &mut rows, options)?;
        if rows.times.are_days_after_all() {
            return read_as_days(source, start, name, options);
        }
        let (summary, _) = rows.survey(name)?;
        return rows.finish(name, summary);
    };
    let once_only = |error: io::Error| {
        let cause =
            format!("a window needs two passes over the log, but {name} allows one: {error}");
        Problem::new(cause, "save the log to a file, in place of a pipe").at(window.place.clone())
    };
    let start = start.map_err(once_only)?;
    pass(&mut source, name, &mut rows, options)?;
    if rows.times.are_days_after_all() {
        return read_as_days(source, Ok(start), name, options);
    }
    let (summary, counts) = rows.survey(name)?;
    rows.narrow(window, counts)?;
    // A server may still be adding to the file, and both passes must see the same rows.
    let length = source.stream_position().map_err(once_only)?.saturating_sub(start);
    source.seek(io::SeekFrom::Start(start)).map_err(once_only)?;
    pass(source.take(length), name, &mut rows, options)?;
    rows.finish(name, summary)
}

/// Reads a log again whose first time, such as 45939.5, did not show that it is a spreadsheet's date.
fn read_as_days(
    mut source: impl Read + Seek,
    start: io::Result<u64>,
    name: &str,
    options: &Options,
) -> Result<Log, ScenarioError> {
    if start.and_then(|start| source.seek(io::SeekFrom::Start(start))).is_err() {
        return Err(times::days_or_seconds(options).at(SourceLocation::whole(name)));
    }
    let mut log =
        read(source, name, &Options { time_unit: Some(TimeUnit::Days), ..options.clone() })?;
    log.warnings.push(times::days_warning(options));
    Ok(log)
}

/// Refuses a file that is past the limit of rows. Counting its lines takes a twentieth of the time
/// that reading them would.
pub(super) fn check_length(
    file: &File,
    name: &str,
    options: &Options,
) -> Result<(), ScenarioError> {
    // The shortest row has six bytes, and gzip packs at most 1,032 bytes into one.
    const LEAST_BYTES: u64 = MAX_ROWS * 6;
    let unreadable = |error: io::Error| lines::unreadable(&error).at(SourceLocation::whole(name));
    let metadata = file.metadata().map_err(unreadable)?;
    if options.window.is_some() || !metadata.is_file() || metadata.len() < LEAST_BYTES / 1032 {
        return Ok(());
    }
    let mut file = file;
    let lines = Lines::open(file, name)?;
    let may_be_past = lines.is_gzip || metadata.len() >= LEAST_BYTES;
    // One line is the header.
    if may_be_past && lines.has_more_than(MAX_ROWS + 1) {
        return Err(window_rows::too_many_rows().at(SourceLocation::whole(name)));
    }
    file.rewind().map_err(unreadable)
}

fn pass(
    source: impl Read,
    name: &str,
    rows: &mut Rows<'_>,
    options: &Options,
) -> Result<(), ScenarioError> {
    let mut lines = Lines::open(source, name)?;
    if lines.advance()? {
        match lines.text().trim_start().as_bytes() {
            [b'{', ..] => json::read(&mut lines, rows, options)?,
            _ if server::Entry::parse(lines.text()).is_some() => {
                server::read(&mut lines, rows, options)?
            }
            [b'['] | [b'[', b'{', ..] => {
                let advice = "write one object on each line; `jq -c '.[]'` converts it";
                return Err(
                    lines.error(Problem::new("this is a JSON array, not JSON Lines", advice))
                );
            }
            _ => delimited::read(&mut lines, rows, options)?,
        }
    }
    rows.gaps = lines.gaps;
    Ok(())
}

fn no_rows(name: &str) -> ScenarioError {
    let advice = "a log needs a header and at least one row with a time, x and z";
    Problem::new("the log has no rows", advice).at(SourceLocation::whole(name))
}

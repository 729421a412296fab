//! Movement logs, as servers, mods and spreadsheets save them.
//!
//! `lines` feeds `delimited` or `json`, which find the `columns` and hand each row's cells to
//! `rows`. That parses `numbers` and `times`, and at the end `tracks` puts the rows in order.

mod columns;
mod delimited;
mod json;
mod lines;
mod numbers;
mod rows;
#[cfg(test)]
mod tests;
mod times;
mod tracks;

use std::io::Read;

use chunkloom_actors::world::Dimension;

pub(super) use self::columns::Role;
use self::lines::Lines;
use self::rows::Rows;
pub(super) use self::times::{DateOrder, TimeUnit};
use super::error::{Place, Problem, ScenarioError};
use super::script::Track;

/// The keys of one `[traces.NAME]`.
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
}

impl Options {
    /// How this user would set `key`.
    fn setting(&self, key: &str, value: &str) -> String {
        match self.is_from_flags {
            true => format!("`--set traces.{}.{key}={value}`", self.trace),
            false => format!("`{key} = \"{value}\"` under `[traces.{}]`", self.trace),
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

/// A log that has been read. Tick 0 is its earliest row.
pub(super) struct Log {
    /// In the order of their names. The player of a log with no player column has none.
    pub(super) players: Vec<(Option<String>, Track)>,
    /// What the tracks' dimension indices stand for.
    pub(super) dimensions: Vec<Dimension>,
    pub(super) last_tick: u64,
    pub(super) warnings: Vec<String>,
}

/// Reads the log in `source` as a stream. Errors call it `name`.
pub(super) fn read(source: impl Read, name: &str, options: &Options) -> Result<Log, ScenarioError> {
    let mut lines = Lines::open(source, name)?;
    let mut rows = Rows::new(options);
    if lines.advance()? {
        match lines.text().trim_start().as_bytes() {
            [b'{', ..] => json::read(&mut lines, &mut rows, options)?,
            [b'['] | [b'[', b'{', ..] => {
                let advice = "write one object on each line; `jq -c '.[]'` converts it";
                return Err(
                    lines.error(Problem::new("this is a JSON array, not JSON Lines", advice))
                );
            }
            _ => delimited::read(&mut lines, &mut rows, options)?,
        }
    }
    rows.finish(name)
}

fn no_rows(name: &str) -> ScenarioError {
    let advice = "a log needs a header and at least one row with a time, x and z";
    Problem::new("the log has no rows", advice).at(Place::whole(name))
}

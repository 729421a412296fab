//! The lines with which a recording says that it lost sight of everyone, or of one player:
//! `// gap TIME` and `// gap TIME NAME`.

use jiff::Timestamp;
use rustc_hash::FxHashMap;

use super::tracks::Row;

/// Times in milliseconds.
#[derive(Default)]
pub(super) struct Gaps {
    of_all: Vec<i64>,
    by_player: FxHashMap<String, Vec<i64>>,
}

/// The line that marks a gap.
pub(crate) fn gap_line(time: Timestamp, player: Option<&str>) -> String {
    format!("// gap {time:.3}{}\n", player.map(|name| format!(" {name}")).unwrap_or_default())
}

impl Gaps {
    /// Whether `line` marks one. A spreadsheet may have quoted it, or filled up its row.
    pub(super) fn read(&mut self, line: &str) -> bool {
        let Some(rest) = line.trim_start_matches([' ', '"']).strip_prefix("// gap ") else {
            return false;
        };
        let rest = rest.trim_end_matches([',', ';', '\t', '|', ' ', '"']);
        let (time, player) = rest.split_once(' ').unwrap_or((rest, ""));
        let Ok(time) = time.parse::<Timestamp>() else { return false };
        let times = match player {
            "" => &mut self.of_all,
            _ => self.by_player.entry(player.to_owned()).or_default(),
        };
        times
            .insert(times.partition_point(|it| *it < time.as_millisecond()), time.as_millisecond());
        true
    }

    /// Has each of a player's `rows`, which are in order, end a visit if a gap follows it.
    pub(super) fn mark(&self, player: Option<&str>, rows: &mut [Row]) {
        let own = player.and_then(|name| self.by_player.get(name));
        for time in self.of_all.iter().chain(own.into_iter().flatten()) {
            if let Some(before) = rows.partition_point(|row| row.ms <= *time).checked_sub(1) {
                rows[before].ends_visit = true;
            }
        }
    }
}

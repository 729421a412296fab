//! The lines with which a recording says that it lost sight of everyone, or of one player:
//! `// gap TIME` and `// gap TIME NAME`.

use jiff::Timestamp;
use rustc_hash::FxHashMap;

use super::tracks::Row;

/// What ends the first cell of a row.
const ENDS: [char; 5] = [',', ';', '\t', '|', '"'];
const MAX_ENDS: usize = 8;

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
    /// Whether `line` marks one. A spreadsheet may have quoted it, or added cells to its row.
    pub(super) fn read(&mut self, line: &str) -> bool {
        let Some(rest) = line.trim_start_matches([' ', '"']).strip_prefix("// gap ") else {
            return false;
        };
        let (time, rest) =
            rest.split_at(rest.find(|it| it == ' ' || ENDS.contains(&it)).unwrap_or(rest.len()));
        let Ok(time) = time.parse::<Timestamp>().map(|it| it.as_millisecond()) else {
            return false;
        };
        let note =
            |times: &mut Vec<i64>| times.insert(times.partition_point(|it| *it < time), time);
        match rest.strip_prefix(' ').filter(|it| !it.trim().is_empty()) {
            None => note(&mut self.of_all),
            // A name may have such a character too, so it may end at any of them.
            Some(rest) => {
                for end in
                    rest.match_indices(ENDS).map(|it| it.0).take(MAX_ENDS).chain([rest.len()])
                {
                    note(self.by_player.entry(rest[..end].trim().to_owned()).or_default());
                }
            }
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_is_read_whatever_a_spreadsheet_has_added_to_its_row() {
        for rest in ["", ",,,", "\";;note", "\t\t12"] {
            let mut gaps = Gaps::default();
            assert!(gaps.read(&format!("// gap 1970-01-01T00:00:01.500Z{rest}")));
            assert!(gaps.read(&format!("// gap 1970-01-01T00:00:02.000Z Lee, Ann{rest}")));
            assert_eq!((&gaps.of_all, gaps.by_player["Lee, Ann"][0]), (&vec![1500], 2000));
        }
    }
}

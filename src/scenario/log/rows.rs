//! From the cells of each row to compact rows, by player.

use chunkloom_actors::settings::MAX_PLAYERS;
use chunkloom_actors::world::Dimension;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::columns::{Cells, Layout, Role, folded, not_unicode};
use super::numbers::Numbers;
use super::times::{MS_PER_TICK, Times};
use super::tracks::{self, Row};
use super::{Log, Options, no_rows};
use crate::scenario::USUAL_DIMENSIONS;
use crate::scenario::error::{Place, Problem, ScenarioError};
use crate::scenario::fields::{COORDINATE_LIMIT, is_coordinate};
use crate::scenario::read::{check_name, too_many_players};
use crate::scenario::script::DimensionIndex;
use crate::scenario::text::{counted, listed, quoted};
use crate::scenario::time::MAX_TICKS;

const MAX_ROWS: u64 = 100_000_000;
/// How many ways of spelling a world are remembered, to save parsing them again.
const MAX_WORLD_SPELLINGS: usize = 4096;
const DAY_MS: u64 = 86_400_000;

pub(super) struct Rows<'a> {
    options: &'a Options,
    numbers: Numbers<'a>,
    times: Times<'a>,
    players: Vec<(Option<String>, Vec<Row>)>,
    player_indices: FxHashMap<String, usize>,
    dimensions: Vec<Dimension>,
    dimension_indices: FxHashMap<String, DimensionIndex>,
    count: u64,
    earliest_ms: i64,
    latest_ms: i64,
    /// The columns without a role that hold words, with the word in the first row.
    unused: Vec<(String, String)>,
    warnings: Vec<String>,
}

impl<'a> Rows<'a> {
    pub(super) fn new(options: &'a Options) -> Self {
        Self {
            options,
            numbers: Numbers::new(options, b','),
            times: Times::new(options, ""),
            players: Vec::new(),
            player_indices: FxHashMap::default(),
            dimensions: Vec::new(),
            dimension_indices: FxHashMap::default(),
            count: 0,
            earliest_ms: i64::MAX,
            latest_ms: i64::MIN,
            unused: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub(super) fn begin(&mut self, layout: &Layout, delimiter: u8) {
        self.numbers = Numbers::new(self.options, delimiter);
        self.times = Times::new(self.options, layout.header(Role::Time).unwrap_or_default());
    }

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Takes the header and the first value of each column that has no role.
    pub(super) fn note_unused<'b>(&mut self, columns: impl Iterator<Item = (&'b str, &'b str)>) {
        let words = columns.filter(|(_, it)| !it.is_empty() && self.numbers.parse(it).is_none());
        self.unused = words.map(|(header, word)| (header.to_owned(), word.to_owned())).collect();
    }

    pub(super) fn note_cut_off(&mut self, line: u64) {
        self.warnings.push(format!("the last line, {line}, is cut off, and is left out"));
    }

    /// Whether the cell for `role` seems to be only the start of a value.
    pub(super) fn looks_cut(&self, role: Role, cells: &Cells<'_>) -> bool {
        let text = cells[role as usize].unwrap_or_default();
        let starts = |known: &String| known.starts_with(text);
        match role {
            _ if self.is_empty() => false,
            Role::Player => {
                !self.player_indices.contains_key(text) && self.player_indices.keys().any(starts)
            }
            Role::Dimension => {
                !self.dimension_indices.contains_key(text)
                    && self.dimension_indices.keys().any(starts)
            }
            Role::Time | Role::Date => match self.times.clone().parse(cells, &self.numbers) {
                Ok(ms) => ms < self.earliest_ms && ms.abs_diff(self.earliest_ms) > 365 * DAY_MS,
                Err(_) => text.chars().next().is_none_or(|c| c.is_ascii_digit()),
            },
            Role::X | Role::Y | Role::Z => matches!(text, "" | "-"),
        }
    }

    /// Adds the row on `line`. One that is refused adds no player, dimension or time.
    pub(super) fn push(&mut self, cells: &Cells<'_>, line: u64) -> Result<(), Problem> {
        if self.count == MAX_ROWS {
            let advice = "cut the log to the hours of interest";
            return Err(Problem::new("the log is past the limit of 100 million rows", advice));
        }
        let ms = self.times.parse(cells, &self.numbers)?;
        let (earliest_ms, latest_ms) = (self.earliest_ms.min(ms), self.latest_ms.max(ms));
        if latest_ms.abs_diff(earliest_ms) > MAX_TICKS * MS_PER_TICK {
            let cause = "this row's time is more than the limit of 6.8 years from an earlier row's";
            return Err(Problem::new(cause, "check that every time has the same unit"));
        }
        let [x, y, z] = [Role::X, Role::Y, Role::Z].map(|role| self.coordinate(role, cells));
        let (x, y, z) = (x?, y?, z?);
        let dimension = self.dimension(cells[Role::Dimension as usize].unwrap_or("overworld"))?;
        let player = self.player(cells[Role::Player as usize])?;
        for role in [Role::X, Role::Z] {
            self.numbers.observe(cells[role as usize].unwrap_or_default(), line);
        }
        let rows = &mut self.players[player].1;
        // Doubling could waste as much memory as the rows take.
        if rows.len() == rows.capacity() {
            rows.reserve_exact(rows.len() / 4 + 4);
        }
        rows.push(Row { ms, x, y, z, dimension });
        (self.earliest_ms, self.latest_ms, self.count) = (earliest_ms, latest_ms, self.count + 1);
        Ok(())
    }

    /// NaN if the log has no such column.
    fn coordinate(&self, role: Role, cells: &Cells<'_>) -> Result<f64, Problem> {
        let Some(text) = cells[role as usize] else { return Ok(f64::NAN) };
        match self.numbers.parse(text) {
            Some(number) if is_coordinate(number) => Ok(number),
            Some(_) => {
                let cause = format!("{role} is {}, which is outside the world", quoted(text));
                Err(Problem::new(cause, COORDINATE_LIMIT))
            }
            None => Err(self.numbers.refusal(role.name(), text)),
        }
    }

    fn dimension(&mut self, text: &str) -> Result<DimensionIndex, Problem> {
        if let Some(index) = self.dimension_indices.get(text) {
            return Ok(*index);
        }
        let dimension = composed(text)?.replace(' ', "_").parse().map_err(|_| {
            let advice = "use up to 64 letters, digits, `_`, `-` and `.`";
            Problem::new(format!("{} cannot name a dimension", quoted(text)), advice)
        })?;
        let index = self.dimensions.iter().position(|it| *it == dimension).unwrap_or_else(|| {
            self.dimensions.push(dimension);
            self.dimensions.len() - 1
        });
        let index = DimensionIndex::try_from(index).map_err(|_| {
            let advice = format!("choose the column with {}", self.naming(Role::Dimension));
            Problem::new("the log is past the limit of 256 dimensions", advice)
        })?;
        if self.dimension_indices.len() < MAX_WORLD_SPELLINGS {
            self.dimension_indices.insert(text.to_owned(), index);
        }
        Ok(index)
    }

    fn player(&mut self, text: Option<&str>) -> Result<usize, Problem> {
        if let Some(index) = self.player_indices.get(text.unwrap_or_default()) {
            return Ok(*index);
        }
        let name = text.map(composed).transpose()?;
        name.as_deref().map_or(Ok(()), check_name)?;
        let next = self.players.len();
        let index = *self.player_indices.entry(name.clone().unwrap_or_default()).or_insert(next);
        if index == MAX_PLAYERS {
            return Err(too_many_players());
        }
        if index == next {
            self.players.push((name, Vec::new()));
        }
        Ok(index)
    }

    fn naming(&self, role: Role) -> String {
        self.options.naming(role, "NAME")
    }

    pub(super) fn finish(mut self, name: &str) -> Result<Log, ScenarioError> {
        if self.is_empty() {
            return Err(no_rows(name));
        }
        if let Some((problem, line)) = self.numbers.doubt() {
            return Err(problem.at(Place::line(name, line, "")));
        }
        self.players.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut builder =
            tracks::Builder::new(self.options, &self.dimensions, self.earliest_ms, self.latest_ms);
        let players = std::mem::take(&mut self.players).into_iter();
        let players: Vec<_> = players.map(|(name, rows)| (name, builder.track(rows))).collect();
        let (last_tick, clashes) = (builder.last_tick(), builder.clashes);
        self.warnings.extend(self.times.warning());
        self.warnings.extend(builder.warning());
        self.check_player_column(players[0].0.is_some(), clashes)
            .map_err(|problem| problem.at(Place::whole(name)))?;
        self.check_dimension_column();
        self.check_twins(&players);
        Ok(Log { players, dimensions: self.dimensions, last_tick, warnings: self.warnings })
    }

    /// A player column that was not recognised would make one player of a whole server.
    fn check_player_column(&mut self, has_column: bool, clashes: u64) -> Result<(), Problem> {
        let is_settled = has_column || self.options.columns[Role::Player as usize].is_some();
        let headers: Vec<_> = self.unused.iter().map(|(header, _)| header).collect();
        let (naming, rows) = (self.naming(Role::Player), counted(clashes, "row"));
        if !is_settled && clashes > 0 && !headers.is_empty() {
            let none = self.options.naming(Role::Player, "");
            return Err(Problem::new(
                format!("no column is known to name the player, and {rows} clash in time"),
                format!(
                    "choose from {} with {naming}, or say there is none: {none}",
                    listed(&headers)
                ),
            ));
        }
        if !is_settled && (clashes > 0 || !headers.is_empty()) {
            self.warnings.push(format!("every row is taken as one player's; if not, use {naming}"));
        }
        if clashes > 0 {
            let kept = "one is kept for each time";
            self.warnings.push(format!("{rows} put a player in a second place at once; {kept}"));
        }
        Ok(())
    }

    fn check_dimension_column(&mut self) {
        let is_world = |word: &str| word.parse().is_ok_and(|it| USUAL_DIMENSIONS.contains(&it));
        if self.options.columns[Role::Dimension as usize].is_none()
            && self.dimension_indices.keys().all(|spelling| spelling == "overworld")
            && let Some((header, _)) = self.unused.iter().find(|(_, word)| is_world(word))
        {
            let naming = self.options.naming(Role::Dimension, header);
            self.warnings.push(format!("a column of worlds is ignored; to use it, add {naming}"));
        }
    }

    /// Names that differ only in case or punctuation may be one player's.
    fn check_twins<T>(&mut self, players: &[(Option<String>, T)]) {
        let mut seen = FxHashMap::default();
        let mut names = players.iter().filter_map(|(name, _)| name.as_deref());
        let twins = names.find_map(|name| Some((seen.insert(folded(name), name)?, name)));
        if let Some((first, second)) = twins {
            let (first, second) = (quoted(first), quoted(second));
            self.warnings.push(format!("{first} and {second} are taken as two players"));
        }
    }
}

/// `text` with its accents in one spelling, whichever system saved it.
fn composed(text: &str) -> Result<String, Problem> {
    match text.contains(char::REPLACEMENT_CHARACTER) {
        true => Err(not_unicode()),
        false => Ok(text.nfc().collect()),
    }
}

//! From the cells of each row to compact rows, by player.

mod finish;

use chunkloom_actors::model::Dimension;
use chunkloom_actors::model::settings::MAX_PLAYERS;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::Options;
use super::columns::{Cells, Layout, Role, not_unicode};
use super::gaps::Gaps;
use super::numbers::Numbers;
use super::online::OnlineTimes;
use super::times::{MS_PER_TICK, Times};
use super::tracks::Row;
use super::window_rows::WindowRows;
use super::worlds::WorldNumbers;
use crate::format::input::error::Problem;
use crate::format::input::fields::{COORDINATE_LIMIT, is_coordinate};
use crate::format::input::time::MAX_TICKS;
use crate::format::text::quoted;
use crate::scenario::player_limits::{check_name, too_many_players};
use crate::scenario::script::DimensionIndex;

/// How many ways of spelling a world are remembered, to save parsing them again.
const MAX_WORLD_SPELLINGS: usize = 4096;
const DAY_MS: u64 = 86_400_000;

pub(super) struct Rows<'a> {
    options: &'a Options,
    numbers: Numbers<'a>,
    pub(super) times: Times<'a>,
    pub(super) gaps: Gaps,
    world_numbers: WorldNumbers,
    /// The header that was taken for each role. A server's log has none.
    columns: Vec<(Role, String)>,
    is_server_log: bool,
    /// Players in a web map's answers whose position is not in this map.
    placeless: u64,
    names: Vec<Option<String>>,
    player_indices: FxHashMap<String, usize>,
    dimensions: Vec<Dimension>,
    dimension_indices: FxHashMap<String, DimensionIndex>,
    /// `None` once the first pass is over.
    online: Option<OnlineTimes>,
    /// `None` until the window is known.
    window_rows: Option<WindowRows>,
    /// These three are of the whole log.
    count: u64,
    earliest_ms: i64,
    latest_ms: i64,
    /// The columns without a role that hold words, with the word in the first row.
    unused: Vec<(String, String)>,
    cut_off_line: Option<u64>,
    warnings: Vec<String>,
}

impl<'a> Rows<'a> {
    pub(super) fn new(options: &'a Options) -> Self {
        Self {
            options,
            numbers: Numbers::new(options, b','),
            times: Times::new(options, ""),
            gaps: Gaps::default(),
            world_numbers: WorldNumbers::default(),
            columns: Vec::new(),
            is_server_log: false,
            placeless: 0,
            names: Vec::new(),
            player_indices: FxHashMap::default(),
            dimensions: Vec::new(),
            dimension_indices: FxHashMap::default(),
            online: Some(OnlineTimes::new(options.gap_ticks)),
            window_rows: options
                .window
                .is_none()
                .then(|| WindowRows::new(i64::MIN..i64::MAX, options.gap_ticks)),
            count: 0,
            earliest_ms: i64::MAX,
            latest_ms: i64::MIN,
            unused: Vec::new(),
            cut_off_line: None,
            warnings: Vec::new(),
        }
    }

    pub(super) fn begin(&mut self, layout: &Layout, delimiter: u8) {
        self.numbers = Numbers::new(self.options, delimiter);
        self.times = Times::new(self.options, layout.header(Role::Time).unwrap_or_default());
        self.world_numbers =
            layout.header(Role::Dimension).map(WorldNumbers::of_header).unwrap_or_default();
        let taken = |role| Some((role, layout.header(role)?.to_owned()));
        self.columns = Role::ALL.into_iter().filter_map(taken).collect();
    }

    pub(super) fn note_server_log(&mut self) {
        self.columns.clear();
        self.is_server_log = true;
    }

    pub(super) fn note_placeless(&mut self) {
        self.placeless += 1;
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
        self.cut_off_line = Some(line);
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
        self.push_row(cells, line, false)
    }

    /// As [`Self::push`], for a log that says when a visit ends.
    pub(super) fn push_row(
        &mut self,
        cells: &Cells<'_>,
        line: u64,
        ends_visit: bool,
    ) -> Result<(), Problem> {
        let ms = self.times.parse(cells, &self.numbers)?;
        // The first pass has checked the rest of the row.
        if self.window_rows.as_ref().is_some_and(|window_rows| !window_rows.reach.contains(&ms)) {
            return Ok(());
        }
        let earliest_ms = self.earliest_ms.min(ms);
        let latest_ms = self.latest_ms.max(ms);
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
        if let Some(window_rows) = &mut self.window_rows {
            window_rows.offer(
                player,
                Row { ms, x, y, z, dimension, ends_visit },
                &self.dimensions,
            )?;
        }
        if let Some(online) = &mut self.online {
            online.see(player, ms);
            self.earliest_ms = earliest_ms;
            self.latest_ms = latest_ms;
            self.count += 1;
        }
        Ok(())
    }

    /// NaN if the log has no such column.
    fn coordinate(&self, role: Role, cells: &Cells<'_>) -> Result<f64, Problem> {
        let Some(text) = cells[role as usize] else { return Ok(f64::NAN) };
        let scale = self.options.scale.filter(|_| role != Role::Y).unwrap_or(1.0);
        match self.numbers.parse(text).map(|number| number * scale) {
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
        let dimension =
            self.options.worlds.resolve(&composed(text)?, self.world_numbers, self.options)?;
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
        let next = self.names.len();
        let index = *self.player_indices.entry(name.clone().unwrap_or_default()).or_insert(next);
        if index == MAX_PLAYERS {
            return Err(too_many_players());
        }
        if index == next {
            self.names.push(name);
        }
        Ok(index)
    }

    fn naming(&self, role: Role) -> String {
        self.options.naming(role, "NAME")
    }
}

/// `text` with its accents in one spelling, whichever system saved it.
fn composed(text: &str) -> Result<String, Problem> {
    match text.contains(char::REPLACEMENT_CHARACTER) {
        true => Err(not_unicode()),
        false => Ok(text.nfc().collect()),
    }
}

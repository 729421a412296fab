//! What follows a pass over a log: the checks that need every row, the window and the tracks.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Rows;
use crate::format::input::error::{Problem, ScenarioError, SourceLocation};
use crate::format::text::{counted, listed, quoted};
use crate::scenario::USUAL_DIMENSIONS;
use crate::scenario::log::calendar::Calendar;
use crate::scenario::log::columns::{Role, folded, is_in_chunks};
use crate::scenario::log::online::OnlineCounts;
use crate::scenario::log::summary::{Extent, Summary};
use crate::scenario::log::window_rows::WindowRows;
use crate::scenario::log::{Log, Window, no_rows, times, tracks};

impl Rows<'_> {
    fn calendar(&self) -> Calendar {
        let Self { earliest_ms, latest_ms, .. } = *self;
        Calendar { earliest_ms, latest_ms, dates: self.times.dates(earliest_ms) }
    }

    /// Ends the first pass.
    pub(in crate::scenario::log) fn survey(
        &mut self,
        name: &str,
    ) -> Result<(Summary, OnlineCounts), ScenarioError> {
        let online = self.online.take().filter(|_| !self.is_empty());
        let online = online.ok_or_else(|| no_rows(name))?;
        if let Some((problem, line)) = self.numbers.doubt() {
            return Err(problem.at(SourceLocation::line(name, line, "")));
        }
        if let Some(line) = self.cut_off_line {
            self.warnings.push(format!("the last line, {line}, is cut off, and is left out"));
        }
        if self.placeless > 0 {
            let rows = counted(self.placeless, "position");
            self.warnings.push(format!(
                "{rows} of players who are hidden, or in another map's world, are left out"
            ));
        }
        let is_chunks = |(role, header): &(Role, String)| *role == Role::X && is_in_chunks(header);
        if self.options.scale.is_none() && self.columns.iter().any(is_chunks) {
            let remedy = self.options.table_setting("scale", "16");
            self.warnings
                .push(format!("x and z are taken as blocks; if they are chunks, use {remedy}"));
        }
        if online.is_coarse {
            let effect = "players per hour and `busiest` take a longer `gap`";
            self.warnings.push(format!("the log has millions of separate visits, so {effect}"));
        }
        let calendar = self.calendar();
        let counts = online.counts();
        let span = self.earliest_ms..self.latest_ms;
        let whole = Extent::new(&calendar, span, self.count, self.names.len());
        let mut summary =
            Summary::new((&self.options.trace, name), calendar, whole, (&online, &counts));
        summary.columns = self
            .columns
            .iter()
            .map(|(role, header)| (role.name().to_owned(), header.clone().into()))
            .collect();
        Ok((summary, counts))
    }

    /// Makes the next pass keep the rows of `window`.
    pub(in crate::scenario::log) fn narrow(
        &mut self,
        window: &Window,
        counts: OnlineCounts,
    ) -> Result<(), ScenarioError> {
        let window = window.resolve(&self.calendar(), &self.times, &counts)?;
        self.window_rows = Some(WindowRows::new(window, self.options.gap_ticks));
        Ok(())
    }

    pub(in crate::scenario::log) fn finish(
        mut self,
        name: &str,
        mut summary: Summary,
    ) -> Result<Log, ScenarioError> {
        let calendar = self.calendar();
        let written = self.options.window.as_ref();
        let empty = || written.map_or_else(|| no_rows(name), |it| it.empty(&calendar));
        let window_rows = self
            .window_rows
            .take()
            .filter(|window_rows| window_rows.count > 0)
            .ok_or_else(empty)?;
        let window = window_rows.window.clone();
        let rows = window_rows.count;
        let has_names = self.names[0].is_some();
        summary.start_ms = window_rows.earliest_ms;
        let played = window_rows.earliest_ms..window.end;
        let mut builder =
            tracks::Builder::new(self.options, &self.dimensions, played, self.latest_ms);
        let players = std::mem::take(&mut self.names).into_iter().zip(window_rows.into_rows());
        let track = |(name, rows): (Option<String>, _)| {
            let track = builder.track(rows, |rows| self.gaps.mark(name.as_deref(), rows))?;
            Some((name, track))
        };
        let mut players: Vec<_> = players.filter_map(track).collect();
        players.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let last_tick = builder.last_tick();
        let clashes = builder.clashes;
        self.warnings.extend(self.times.warning());
        // Seconds that are taken for days put every row far from the last.
        if self.times.has_assumed_days && builder.is_mostly_joins() {
            return Err(times::days_or_seconds(self.options).at(SourceLocation::whole(name)));
        }
        let only_logins =
            "a server's log has a position only at each login, where the player then stays";
        let sparseness =
            if self.is_server_log { Some(only_logins.to_owned()) } else { builder.sparseness() };
        self.warnings.extend(
            sparseness.map(|why| format!("the log is too sparse to show how players group: {why}")),
        );
        self.check_player_column(has_names, clashes)
            .map_err(|it| it.at(SourceLocation::whole(name)))?;
        self.check_dimension_column();
        self.check_twins(&players);
        let covered = window.start..window.end.min(self.latest_ms);
        summary.window = written.map(|_| Extent::new(&calendar, covered, rows, players.len()));
        let note = written.and_then(|it| it.busiest_ticks).map(|_| {
            let (from, to) = (calendar.spell(window.start), calendar.spell(window.end));
            format!("the busiest window is from = \"{from}\", to = \"{to}\"")
        });
        let Self { dimensions, warnings, .. } = self;
        Ok(Log { players, dimensions, last_tick, warnings, note, summary: Arc::new(summary) })
    }

    /// A player column that was not recognised would make one player of a whole server.
    fn check_player_column(&mut self, has_column: bool, clashes: u64) -> Result<(), Problem> {
        let is_settled = has_column || self.options.columns[Role::Player as usize].is_some();
        let headers: Vec<_> = self.unused.iter().map(|(header, _)| header).collect();
        let naming = self.naming(Role::Player);
        let rows = counted(clashes, "row");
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
            let window_rows = "one is kept for each time";
            self.warnings
                .push(format!("{rows} put a player in a second place at once; {window_rows}"));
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
            let first = quoted(first);
            let second = quoted(second);
            self.warnings.push(format!("{first} and {second} are taken as two players"));
        }
    }
}

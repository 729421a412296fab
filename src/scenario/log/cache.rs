//! Logs that have been read, kept for other scenarios that need them.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::{Log, Options};
use crate::format::input::error::{Problem, ScenarioError, SourceLocation};
use crate::scenario::script::Track;

/// Some 640 MB. Past this the oldest logs make room, and are read again if they are needed.
const MAX_POINTS: usize = 20_000_000;

#[derive(Default)]
pub(in crate::scenario) struct LogCache {
    logs: VecDeque<(PathBuf, Options, Log)>,
    /// Those that have been read, and so are empty.
    pipes: Vec<PathBuf>,
    /// Whether tracks are copied with their first point only, which is enough to check a scenario.
    pub(in crate::scenario) first_points_only: bool,
}

impl LogCache {
    /// A copy of the log at `path`, from `read` if it is not here yet.
    pub(in crate::scenario) fn get_or_read(
        &mut self,
        path: &Path,
        options: &Options,
        read: impl FnOnce() -> Result<Log, ScenarioError>,
    ) -> Result<Log, ScenarioError> {
        if let Some((.., log)) = self.logs.iter().find(|it| it.0 == path && it.1 == *options) {
            return Ok(self.copy(log));
        }
        if self.pipes.iter().any(|pipe| pipe == path) {
            let cause = "this log is a pipe, and other options need it to be read again";
            return Err(
                Problem::new(cause, "save it to a file").at(SourceLocation::whole(path.display()))
            );
        }
        self.pipes.extend((!path.is_file()).then(|| path.to_owned()));
        while self.points() > MAX_POINTS {
            self.logs.pop_front();
        }
        let log = read()?;
        let copy = self.copy(&log);
        self.logs.push_back((path.to_owned(), options.clone(), log));
        Ok(copy)
    }

    fn points(&self) -> usize {
        let players = self.logs.iter().flat_map(|(.., log)| &log.players);
        players.map(|(_, track)| track.points.len()).sum()
    }

    fn copy(&self, log: &Log) -> Log {
        let players = log.players.iter().map(|(name, Track { points, leave_tick })| {
            let points = if self.first_points_only { &points[..1] } else { points };
            (name.clone(), Track { points: points.to_vec(), leave_tick: *leave_tick })
        });
        Log {
            players: players.collect(),
            dimensions: log.dimensions.clone(),
            last_tick: log.last_tick,
            warnings: log.warnings.clone(),
            note: log.note.clone(),
            summary: log.summary.clone(),
        }
    }
}

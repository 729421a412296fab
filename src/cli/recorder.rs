//! `--record`: where Minecraft clients are, as a movement log that `replay` reads.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use super::{CliError, files, output};
use crate::minecraft::{Client, Clients};
use crate::{Dimension, Position};

const HEADER: &str = "time,player,world,x,y,z\n";
const PERIOD: Duration = Duration::from_millis(500);
/// One who stands still gets a row this often, well within the silence that counts as a leave.
const STILL_PERIODS: u64 = 10;

pub(super) struct Recorder {
    file: File,
    path: PathBuf,
    /// The last sample of each client, with whether it was written. One that was left out is
    /// written after all when its client moves on, so that a replay waits as long.
    last: BTreeMap<Arc<str>, (Sample, bool)>,
    has_failed: bool,
}

struct Sample {
    time: Timestamp,
    place: (Dimension, Position),
}

impl Recorder {
    /// An earlier recording is continued. Any other file is left as it is.
    pub(super) fn open(path: &Path) -> Result<Self, CliError> {
        let refuse = |why: &dyn std::fmt::Display| {
            CliError::input(
                format!("cannot record to {}: {why}", path.display()),
                "choose another file",
            )
        };
        let opened = File::options().read(true).append(true).create(true).open(path);
        let mut file = opened.map_err(|error| refuse(&error))?;
        match Self::lacks(&mut file).map_err(|error| refuse(&error))? {
            Some(text) => file.write_all(text.as_bytes()).map_err(|error| refuse(&error))?,
            None => return Err(refuse(&"it holds something other than a recording")),
        }
        Ok(Self { file, path: path.to_owned(), last: BTreeMap::new(), has_failed: false })
    }

    /// What must be written before the next row.
    fn lacks(file: &mut File) -> std::io::Result<Option<&'static str>> {
        if file.metadata()?.len() == 0 {
            return Ok(Some(HEADER));
        }
        let (mut start, mut last) = (Vec::new(), [0]);
        Read::take(&*file, HEADER.len() as u64).read_to_end(&mut start)?;
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
        Ok((start == HEADER.as_bytes()).then_some(if last == *b"\n" { "" } else { "\n" }))
    }

    /// It never ends.
    pub(super) async fn follow(&mut self, clients: &Clients) {
        let mut timer = tokio::time::interval(PERIOD);
        timer.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        for round in 0_u64.. {
            timer.tick().await;
            self.sample(clients, round.is_multiple_of(STILL_PERIODS));
        }
    }

    /// Writes a row for each client that has moved or left, or with `is_for_all`, for every one.
    pub(super) fn sample(&mut self, clients: &Clients, is_for_all: bool) {
        let (time, mut rows) = (Timestamp::now(), String::new());
        let mut row = |name: &str, Sample { time, place: (dimension, at) }: &Sample| {
            writeln!(rows, "{time:.3},{name},{dimension},{:.2},{:.2},{:.2}", at.x, at.y, at.z).ok();
        };
        let mut before = std::mem::take(&mut self.last);
        for Client { profile, dimension, position, .. } in clients.list() {
            let now = Sample { time, place: (dimension, position) };
            let last = before.remove(&profile.name);
            let has_moved = last.as_ref().is_none_or(|(last, _)| last.place != now.place);
            if let Some((last, false)) = last.filter(|_| has_moved) {
                row(&profile.name, &last);
            }
            if has_moved || is_for_all {
                row(&profile.name, &now);
            }
            self.last.insert(profile.name.clone(), (now, has_moved || is_for_all));
        }
        for (name, (last, _)) in before {
            row(&name, &Sample { time, place: clients.left_at(&name).unwrap_or(last.place) });
        }
        // A row that is cut short must stay the last.
        if !self.has_failed
            && let Err(error) = tokio::task::block_in_place(|| self.file.write_all(rows.as_bytes()))
        {
            self.has_failed = true;
            output::note(&files::failure(&self.path, &error));
        }
    }
}

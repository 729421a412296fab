//! `--record`: where Minecraft clients are, as a movement log that `replay` reads.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;

use super::{CliError, files, output};
use crate::Position;
use crate::minecraft::{Client, Clients};

const HEADER: &str = "time,player,world,x,y,z\n";
const PERIOD: Duration = Duration::from_millis(500);
/// One who stands still gets a row this often, well within the silence that counts as a leave.
const STILL_PERIODS: u64 = 10;

pub(super) struct Recorder {
    file: File,
    path: PathBuf,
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
        Ok(Self { file, path: path.to_owned() })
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

    /// Ends only if the file cannot be written.
    pub(super) async fn follow(mut self, clients: &Clients) {
        let mut timer = tokio::time::interval(PERIOD);
        timer.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let mut before: Vec<(Timestamp, Client, bool)> = Vec::new();
        for round in 0_u64.. {
            timer.tick().await;
            let rows = rows(&mut before, clients.list(), round.is_multiple_of(STILL_PERIODS));
            if let Err(error) = tokio::task::block_in_place(|| self.file.write_all(rows.as_bytes()))
            {
                return output::note(&files::failure(&self.path, &error));
            }
        }
    }
}

/// `before` has the last sample of each client, with whether it was written. One that was left out
/// is written after all when its client moves on or leaves, so that a replay waits as long.
fn rows(
    before: &mut Vec<(Timestamp, Client, bool)>,
    online: Vec<Client>,
    is_for_all: bool,
) -> String {
    let (now, mut text) = (Timestamp::now(), String::new());
    let mut row = |time: Timestamp, client: &Client| {
        let (name, Position { x, y, z }) = (&client.profile.name, client.position);
        writeln!(text, "{time:.3},{name},{},{x:.2},{y:.2},{z:.2}", client.dimension).ok();
    };
    let places = |all: &mut dyn Iterator<Item = &Client>| -> rustc_hash::FxHashMap<_, _> {
        all.map(|it| (it.profile.uuid, (it.dimension.clone(), it.position))).collect()
    };
    let (old, new) = (places(&mut before.iter().map(|it| &it.1)), places(&mut online.iter()));
    let is_still = |client: &Client| old.get(&client.profile.uuid) == new.get(&client.profile.uuid);
    for (time, client, is_written) in before.drain(..) {
        if !is_written && !is_still(&client) {
            row(time, &client);
        }
    }
    for client in online {
        let is_due = is_for_all || !is_still(&client);
        if is_due {
            row(now, &client);
        }
        before.push((now, client, is_due));
    }
    text
}

//! The file of a recording: a movement log that `replay` reads, which is only ever added to.

use std::borrow::Cow;
use std::fmt::{Display, Write as _};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::{CliError, files};
use crate::Position;
use crate::scenario::gap_line;

const HEADER: &str = "time,player,world,x,y,z\n";
/// Far more than a row takes.
const TAIL_BYTES: u64 = 4096;

pub(super) struct MovementLog {
    file: File,
    path: PathBuf,
    /// Whether it had no rows when it was opened.
    pub(super) is_new: bool,
    unwritten: String,
}

impl MovementLog {
    /// An earlier recording is continued, if it has the same `pseudonyms`: none, or those of the
    /// key with this fingerprint. Any other file is left as it is.
    pub(super) fn open(path: &Path, pseudonyms: Option<&str>) -> Result<Self, CliError> {
        if path.extension().is_some_and(|it| it == "gz") {
            let cause = format!("cannot record to {}: a recording is plain text", path.display());
            return Err(CliError::input(cause, "name it FILE.csv, and compress it afterwards"));
        }
        let note = pseudonyms.map(|key| format!("// pseudonyms {key}\n")).unwrap_or_default();
        let opened = File::options().read(true).append(true).create(true).open(path);
        let prepared = opened.and_then(|mut file| Ok((prepare(&mut file, &note)?, file)));
        let (is_new, file) = prepared.map_err(|error| {
            CliError::input(
                format!("cannot record to {}: {error}", path.display()),
                "choose another file; one with pseudonyms goes on only with the key that began it",
            )
        })?;
        Ok(Self { file, path: path.to_owned(), is_new, unwritten: String::new() })
    }

    pub(super) fn add_row(
        &mut self,
        time: Timestamp,
        player: &str,
        world: impl Display,
        at: Position,
    ) {
        let player: Cow<_> = match player.contains([',', '"']) {
            true => format!("\"{}\"", player.replace('"', "\"\"")).into(),
            false => player.into(),
        };
        writeln!(self.unwritten, "{time:.3},{player},{world},{:.2},{:.2},{:.2}", at.x, at.y, at.z)
            .ok();
    }

    /// Says that everyone, or one player, was out of sight until just before `time`.
    pub(super) fn add_gap(&mut self, time: Timestamp, player: Option<&str>) {
        self.unwritten += &gap_line(time - std::time::Duration::from_millis(1), player);
    }

    pub(super) fn write(&mut self) -> Result<(), CliError> {
        let text = std::mem::take(&mut self.unwritten);
        self.file.write_all(text.as_bytes()).map_err(|error| files::failure(&self.path, &error))
    }
}

/// Makes `file` ready for a row, and says whether it has none yet.
fn prepare(file: &mut File, note: &str) -> io::Result<bool> {
    file.try_lock().map_err(|_| io::Error::other("another process is recording to it"))?;
    let (length, head) = (file.metadata()?.len(), format!("{HEADER}{note}"));
    if length == 0 {
        return file.write_all(head.as_bytes()).map(|()| true);
    }
    let (mut start, mut tail) = (Vec::new(), Vec::new());
    Read::take(&*file, TAIL_BYTES).read_to_end(&mut start)?;
    // An editor may have saved it since.
    let start = String::from_utf8_lossy(&start).replace(['\r', '\u{feff}'], "");
    let Some(rest) = start.strip_prefix(HEADER) else {
        return Err(io::Error::other("it holds something other than a recording"));
    };
    if !rest.starts_with(note) || (note.is_empty() && rest.starts_with("// pseudonyms")) {
        return Err(io::Error::other(
            "it was begun with other names: real ones, or other pseudonyms",
        ));
    }
    file.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES)))?;
    file.read_to_end(&mut tail)?;
    let last = tail.rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    if is_whole(&String::from_utf8_lossy(last)) {
        file.write_all(b"\n")?;
    } else {
        // A crash has cut it off, and it could be read as another place.
        file.set_len(length - last.len() as u64)?;
    }
    Ok(rest == note)
}

/// Whether a row that has no line's end has all its fields, and both decimals of the last.
fn is_whole(row: &str) -> bool {
    row.matches(',').count() >= 5
        && row
            .rsplit([',', '.'])
            .next()
            .is_some_and(|it| it.len() == 2 && row[..row.len() - 2].ends_with('.'))
}

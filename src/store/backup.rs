//! A copy of a world folder as it is between two saves, also while an engine has it open.
//!
//! Most files are copied while saves go on. Then saves wait, and what has changed is copied again.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::disk::about;
use super::world::lock;
use super::world::manifest::Manifest;
use crate::Error;

/// A backup makes the first. The engine renames it to the second, and once it has saved, to the last.
const REQUEST_FILES: [&str; 3] = ["backup.asked", "backup.saving", "backup.saved"];
const ANSWER_TIMEOUT: Duration = Duration::from_secs(3);
const SAVE_TIMEOUT: Duration = Duration::from_secs(300);
/// A file that was written this shortly before it was copied may change again with the same time.
const TIME_STEP: Duration = Duration::from_millis(2100);
const MAX_DEPTH: usize = 32;

/// What a backup has copied.
pub(crate) struct Backup {
    pub(crate) files: usize,
    pub(crate) bytes: u64,
    /// True if an engine has the world and did not save when asked.
    pub(crate) lacks_latest_changes: bool,
    pub(crate) is_over_base: bool,
}

/// A backup's wish for a save, which an engine has taken on.
pub(crate) struct SaveRequest([PathBuf; 3]);

impl SaveRequest {
    fn of(root: &Path) -> Self {
        Self(REQUEST_FILES.map(|name| root.join(name)))
    }

    pub(crate) fn take(root: &Path) -> Option<Self> {
        let [asked, saving, _] = REQUEST_FILES.map(|name| root.join(name));
        fs::rename(asked, saving).ok().map(|()| Self::of(root))
    }

    pub(crate) fn confirm(self) {
        fs::rename(&self.0[1], &self.0[2]).ok();
    }

    /// Returns whether an engine has saved.
    fn make(root: &Path) -> bool {
        let request = Self::of(root);
        let [asked, saving, saved] = &request.0;
        let wait_while = |file: &Path, timeout| {
            let deadline = Instant::now() + timeout;
            while file.exists() && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(20));
            }
        };
        request.0.iter().for_each(|file| _ = fs::remove_file(file));
        if File::create(asked).is_ok() {
            wait_while(asked, ANSWER_TIMEOUT);
            wait_while(saving, SAVE_TIMEOUT);
        }
        fs::remove_file(asked).ok();
        fs::remove_file(saved).is_ok()
    }
}

impl Drop for SaveRequest {
    fn drop(&mut self) {
        fs::remove_file(&self.0[1]).ok();
    }
}

/// Copies the world at `root` to `to`, which is there only once it is whole.
pub(crate) fn backup(root: &Path, to: &Path) -> Result<Backup, Error> {
    let Some(manifest) = Manifest::read(root)? else {
        let root = root.display();
        return Err(Error::World(format!(
            "{root} is not a chunkloom world; give the folder of --world"
        )));
    };
    let partial = make_partial_folder(root, to)?;
    // With no engine, this keeps one from starting.
    let reader = lock::for_reading(root);
    let lacks_latest_changes = reader.is_err() && !SaveRequest::make(root);
    let mut copier = Copier { from: root, to: &partial, copied: BTreeMap::new() };
    if let Err(error) = copier.copy_all().and_then(|()| publish(&partial, to)) {
        fs::remove_dir_all(&partial).ok();
        return Err(Error::Fault(format!("the backup has failed: {error}")));
    }
    Ok(Backup {
        files: copier.copied.len(),
        bytes: copier.copied.values().map(|(stamp, _)| stamp.length).sum(),
        lacks_latest_changes,
        is_over_base: manifest.over_base,
    })
}

fn make_partial_folder(root: &Path, to: &Path) -> Result<PathBuf, Error> {
    let refuse = |why: &dyn std::fmt::Display| {
        let advice = "give a new folder outside the world, in one that exists";
        Error::World(format!("cannot back up to {}: {why}; {advice}", to.display()))
    };
    if to.exists() && !fs::read_dir(to).is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(refuse(&"it is there already, and is left as it is"));
    }
    let whole = std::path::absolute(to).map_err(|error| refuse(&error))?;
    let (parent, name) =
        whole.parent().zip(whole.file_name()).ok_or_else(|| refuse(&"it has no name"))?;
    let parent = parent.canonicalize().map_err(|error| refuse(&error))?;
    if root.canonicalize().is_ok_and(|root| parent.starts_with(root)) {
        return Err(refuse(&"it is inside the world"));
    }
    let mut name = name.to_owned();
    name.push(format!(".partial-{}", std::process::id()));
    let partial = parent.join(name);
    fs::create_dir(&partial).map_err(|error| refuse(&error))?;
    Ok(partial)
}

fn publish(partial: &Path, to: &Path) -> io::Result<()> {
    let files = list(partial)?.into_keys();
    let all = files.flat_map(|file| file.ancestors().map(Path::to_owned).collect::<Vec<_>>());
    for path in all.collect::<std::collections::BTreeSet<_>>() {
        File::open(partial.join(&path))?.sync_all().map_err(about(&path))?;
    }
    fs::rename(partial, to).map_err(about(to))?;
    partial.parent().map_or(Ok(()), |parent| File::open(parent)?.sync_all())
}

#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    length: u64,
    modified: SystemTime,
}

struct Copier<'a> {
    from: &'a Path,
    to: &'a Path,
    /// Each file as it was, with whether any change must show in that.
    copied: BTreeMap<PathBuf, (Stamp, bool)>,
}

impl Copier<'_> {
    fn copy_all(&mut self) -> io::Result<()> {
        // The second pass catches up with what was saved during the first.
        self.copy_changes()?;
        self.copy_changes()?;
        for _ in 0..3 {
            let _no_saves = lock::for_saving(self.from).map_err(about(self.from))?;
            if self.copy_changes()? == list(self.from)? {
                return Ok(());
            }
        }
        Err(io::Error::other("its files keep changing; stop the program that writes them"))
    }

    /// Returns the files that there were.
    fn copy_changes(&mut self) -> io::Result<BTreeMap<PathBuf, Stamp>> {
        let (began, files) = (SystemTime::now(), list(self.from)?);
        for (gone, _) in self.copied.extract_if(.., |file, _| !files.contains_key(file)) {
            fs::remove_file(self.to.join(gone))?;
        }
        for (file, stamp) in &files {
            if self.copied.get(file) == Some(&(*stamp, true)) {
                continue;
            }
            let (from, to) = (self.from.join(file), self.to.join(file));
            to.parent().map_or(Ok(()), fs::create_dir_all)?;
            // An earlier copy of a file that is read-only would be in the way.
            fs::remove_file(&to).ok();
            match fs::copy(&from, &to) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    _ = self.copied.remove(file)
                }
                copied => {
                    copied.map_err(about(&from))?;
                    self.copied.insert(file.clone(), (*stamp, stamp.modified + TIME_STEP < began));
                }
            }
        }
        Ok(files)
    }
}

/// The files under `root` by their paths from it, without locks and requests.
fn list(root: &Path) -> io::Result<BTreeMap<PathBuf, Stamp>> {
    let is_left_out = |path: &Path| {
        let names = [lock::FILE, lock::SESSION_FILE, "lost+found"];
        names.iter().chain(&REQUEST_FILES).any(|name| path == Path::new(name))
    };
    let (mut files, mut open) = (BTreeMap::new(), vec![PathBuf::new()]);
    while let Some(path) = open.pop() {
        let whole = root.join(&path);
        let metadata = match fs::metadata(&whole) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && !whole.is_symlink() => {
                continue;
            }
            found => found.map_err(about(&whole))?,
        };
        if metadata.is_file() {
            files.insert(path, Stamp { length: metadata.len(), modified: metadata.modified()? });
        } else if path.components().count() > MAX_DEPTH {
            return Err(io::Error::other(format!("{} leads in a circle", whole.display())));
        } else if metadata.is_dir() {
            for entry in fs::read_dir(&whole).map_err(about(&whole))? {
                open.extend(Some(path.join(entry?.file_name())).filter(|it| !is_left_out(it)));
            }
        }
    }
    Ok(files)
}

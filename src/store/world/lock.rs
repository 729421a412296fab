//! Keeps a second process out of a world. The system lets go of the lock when a process dies.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;

use crate::Error;
use crate::store::disk::{Disk, open_if_there};

pub(in crate::store) const FILE: &str = "chunkloom.lock";
/// Minecraft's. The file outlasts its server, and then means nothing.
pub(in crate::store) const SESSION_FILE: &str = "session.lock";
/// A process that has just been killed keeps its lock until its last write is over.
const LOCK_TIMEOUT: Duration = Duration::from_secs(1);

/// Both locks of a world that is being written.
pub(super) struct WriteLock {
    /// It goes first: the next engine of this process must not find it still open.
    _session: File,
    _own: File,
}

pub(super) fn for_writing(disk: &Disk, root: &Path) -> Result<WriteLock, Error> {
    // Closing any handle of a file ends the record locks of its whole process. So `session.lock` is
    // opened only by who has the other lock, or if nobody can have that yet, so as to write nothing.
    let is_theirs = root.join(SESSION_FILE).exists() && !root.join(FILE).exists();
    let early = is_theirs.then(|| lock_session(disk, root)).transpose()?;
    let own = disk.open(&root.join(FILE)).map_err(super::cannot_open)?;
    with_retries(|| own.try_lock()).map_err(|error| refusal(root, error))?;
    Ok(WriteLock { _session: early.map_or_else(|| lock_session(disk, root), Ok)?, _own: own })
}

/// Java takes an `fcntl` record lock, which `flock`, and so [`File::try_lock`], does not see.
fn lock_session(disk: &Disk, root: &Path) -> Result<File, Error> {
    let path = root.join(SESSION_FILE);
    let file = disk.open(&path).map_err(super::cannot_open)?;
    let lock = || match fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive) {
        Err(Errno::AGAIN | Errno::ACCESS) => Err(TryLockError::WouldBlock),
        locked => locked.map_err(|error| TryLockError::Error(error.into())),
    };
    with_retries(lock).map_err(|error| match error {
        TryLockError::WouldBlock => Error::World(format!(
            "{} is held, so a Minecraft server or game has this world open; stop that first",
            path.display()
        )),
        other => refusal(root, other),
    })?;
    Ok(file)
}

/// Readers may share a world, and they make no lock file where there is none.
pub(in crate::store) fn for_reading(root: &Path) -> Result<Option<File>, Error> {
    let Some(file) = open_if_there(&root.join(FILE)).map_err(super::cannot_open)? else {
        return Ok(None);
    };
    with_retries(|| file.try_lock_shared()).map_err(|error| refusal(root, error))?;
    Ok(Some(file))
}

/// Held while a world's files change, and by a backup while they must not. It is a lock on the
/// folder itself, and waits for its turn.
pub(in crate::store) fn for_saving(root: &Path) -> std::io::Result<File> {
    let folder = File::open(root)?;
    folder.lock()?;
    Ok(folder)
}

fn with_retries(try_lock: impl Fn() -> Result<(), TryLockError>) -> Result<(), TryLockError> {
    let deadline = Instant::now() + LOCK_TIMEOUT;
    loop {
        match try_lock() {
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                std::thread::sleep(LOCK_TIMEOUT / 100)
            }
            locked => return locked,
        }
    }
}

fn refusal(root: &Path, error: TryLockError) -> Error {
    Error::World(match error {
        TryLockError::WouldBlock => {
            format!(
                "{} is locked: it is in use by another process or engine; stop that first",
                root.display()
            )
        }
        TryLockError::Error(error) => format!("cannot lock {}: {error}", root.display()),
    })
}

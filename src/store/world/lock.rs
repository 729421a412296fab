//! Keeps a second process out of a world. The system lets go of the lock when a process dies.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::Error;
use crate::store::disk::{Disk, open_if_there};

pub(in crate::store) const FILE: &str = "chunkloom.lock";
/// A process that has just been killed keeps its lock until its last write is over.
const LOCK_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) fn for_writing(disk: &Disk, root: &Path) -> Result<File, Error> {
    let file = disk.open(&root.join(FILE)).map_err(super::cannot_open)?;
    with_retries(|| file.try_lock()).map_err(|error| refusal(root, error))?;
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

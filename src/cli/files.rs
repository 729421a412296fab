//! The files that commands write beside their results.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::CliError;

/// Catches a mistyped path before the work rather than after it. `taken` are the command's other
/// files, which it must not overwrite.
pub(super) fn check(flag: &str, path: &Path, taken: &[PathBuf]) -> Result<(), CliError> {
    let whole = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let why = match path.parent().filter(|folder| !folder.as_os_str().is_empty()) {
        _ if path.is_dir() => "it is a folder",
        Some(folder) if !folder.is_dir() => "its folder does not exist",
        _ if taken.iter().any(|other| whole(other) == whole(path)) => {
            "this command uses it already"
        }
        _ => return Ok(()),
    };
    let cause = format!("cannot write {}: {why}", path.display());
    Err(CliError::input(cause, format!("give {flag} a file of its own, in a folder that exists")))
}

/// What it holds is left until the run has started.
pub(super) fn open(path: &Path) -> Result<File, CliError> {
    File::options().write(true).create(true).truncate(false).open(path).map_err(|error| {
        CliError::input(format!("cannot write {}: {error}", path.display()), "choose another file")
    })
}

pub(super) fn save(path: &Path, bytes: &[u8]) -> Result<(), CliError> {
    std::fs::write(path, bytes).map_err(|error| failure(path, &error))
}

pub(super) fn failure(path: &Path, error: &io::Error) -> CliError {
    CliError::Fault(format!("cannot write {}: {error}", path.display()))
}

//! `chunkloom assets`.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::process::ExitCode;

use super::{CliError, files, output};
use crate::format::text::{counted, printable};
use crate::worldgen::cities::assets;

const ADVICE: &str = "give a new or empty folder; nothing was written";

pub(super) fn write(dir: &Path) -> Result<ExitCode, CliError> {
    let mut missing = Vec::new();
    for (name, text) in assets::builtin() {
        let path = dir.join(name);
        if !is_there(&path, text)? {
            missing.push((path, text));
        }
    }
    fs::create_dir_all(dir).map_err(|error| {
        CliError::input(format!("cannot make {}: {error}", dir.display()), ADVICE)
    })?;
    for (path, text) in &missing {
        let folder = path.parent().unwrap_or(dir);
        fs::create_dir_all(folder).map_err(|error| files::failure(folder, &error))?;
        files::save(path, text.as_bytes())?;
    }
    let kept = match assets::builtin().count() - missing.len() {
        0 => String::new(),
        count => format!(", which had {count} already"),
    };
    let written = counted(missing.len() as u64, "file");
    let dir = printable(&dir.to_string_lossy());
    output::print(&format_args!("Wrote {written} to {dir}{kept}\n"))?;
    Ok(ExitCode::SUCCESS)
}

/// Whether `path` holds `text` already. Anything else there is refused.
fn is_there(path: &Path, text: &str) -> Result<bool, CliError> {
    let is_same = || {
        fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() == text.len() as u64)
            && fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes())
    };
    let cause = match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        Err(error) => format!("cannot write {}: {error}", path.display()),
        Ok(_) if is_same() => return Ok(true),
        Ok(_) => format!("{} differs from the built-in file", path.display()),
    };
    Err(CliError::input(cause, ADVICE))
}

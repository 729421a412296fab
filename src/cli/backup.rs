//! `chunkloom backup`.

use std::path::Path;
use std::process::ExitCode;

use super::{CliError, output};
use crate::format::text::{counted, printable, size};

pub(super) fn backup(world: &Path, to: &Path) -> Result<ExitCode, CliError> {
    let backup = crate::store::backup::backup(world, to)?;
    if backup.lacks_latest_changes {
        output::note(
            &"warning: the program that has the world did not save when asked, so this is the world as of its last save",
        );
    }
    if backup.is_over_base {
        output::note(&"note: this world lies over a base, which is not in the backup");
    }
    let (files, to) = (counted(backup.files as u64, "file"), printable(&to.to_string_lossy()));
    output::print(&format_args!("{to}: {files}, {}\n", size(backup.bytes)))?;
    Ok(ExitCode::SUCCESS)
}

//! `chunkloom init` and `chunkloom completions`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use super::args::Cli;
use super::{CliError, files, output};
use crate::format::text::printable;

pub(super) fn init(path: &Path) -> Result<ExitCode, CliError> {
    files::check("init", path, &[])?;
    let shown = printable(&path.to_string_lossy());
    let mut file = File::create_new(path).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => CliError::input(
            format!("{shown} is there already, and is left as it is"),
            "give another name: chunkloom init FILE",
        ),
        _ => CliError::input(format!("cannot write {shown}: {error}"), "choose another file"),
    })?;
    file.write_all(include_bytes!("starter.toml")).map_err(|error| files::failure(path, &error))?;
    output::print(&format_args!("Wrote {shown}. Play it with `chunkloom run {shown}`\n"))?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn completions(shell: Shell) -> Result<ExitCode, CliError> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "chunkloom", &mut script);
    output::print(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS)
}

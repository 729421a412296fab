//! The command line. It is public only so that the binary can call it.

mod args;
mod assets;
mod error;
mod files;
mod gateway;
mod inspect;
mod map;
mod network;
mod output;
mod pregen;
mod recorder;
mod run;
mod setup;
mod signals;
mod sweep;
mod table;
mod watch;
mod workers;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

use chunkloom_actors::model::Registry;
use clap::Parser;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::FmtSpan;

use self::args::{Cli, Command, Overrides, Threads};
use self::error::CliError;
use crate::format::text::suggestion;
use crate::scenario::{Estimate, Scenario};
use crate::{Builder, Dimension, Engine};

const USUAL_LOGS: &str =
    "warn,chunkloom::net::workers=info,chunkloom::net::minecraft=info,async_nats=off";

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let filter = std::env::var("RUST_LOG").ok().filter(|it| !it.is_empty());
    tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::builder().parse_lossy(filter.as_deref().unwrap_or(USUAL_LOGS)))
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .with_span_events(FmtSpan::CLOSE)
        .log_internal_errors(false)
        .init();
    crate::engine::process::raise_file_limit();
    dispatch(std::env::args_os()).unwrap_or_else(|error| {
        output::note(&error);
        error.exit_code()
    })
}

fn dispatch(arguments: impl Iterator<Item = OsString>) -> Result<ExitCode, CliError> {
    let command = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli.command,
        Err(error) if error.use_stderr() => return Err(error.into()),
        Err(help) => return output::print(&help.render()).map(|()| ExitCode::SUCCESS),
    };
    match command {
        Command::Run { scenario, flags } => run::run(&scenario, &flags),
        Command::Serve { scenario, flags } => run::serve(scenario.as_deref(), flags),
        Command::Replay { log, columns, flags } => run::replay(&log, &columns, &flags),
        Command::Check { scenario, overrides, json } => check(&scenario, &overrides, json),
        Command::Sweep { scenario, vary, flags } => sweep::sweep(&scenario, &vary, &flags),
        Command::Pregen(args) => pregen::pregen(&args),
        Command::Inspect(args) => inspect::inspect(&args),
        Command::Map(args) => map::map(&args),
        Command::Watch(args) => watch::watch(&args),
        Command::Worker(args) => workers::worker(&args),
        Command::Init { file } => setup::init(&file),
        Command::Completions { shell } => setup::completions(shell),
        Command::Assets { dir } => assets::write(&dir),
    }
}

fn check(path: &Path, overrides: &Overrides, json: bool) -> Result<ExitCode, CliError> {
    let scenario = accept(Scenario::load(path, &overrides.texts())?)?;
    scenario.check_heights(&Builder::default())?;
    output::result(&Estimate::of(&scenario), json)?;
    if let Some(cause) = shortage(&scenario, false) {
        output::note(&format_args!("warning: {cause}"));
    }
    Ok(ExitCode::SUCCESS)
}

/// Why `scenario` does not fit in the memory that this process may have, if it does not.
fn shortage(scenario: &Scenario, has_folder: bool) -> Option<String> {
    Estimate::shortage(scenario, has_folder, crate::engine::process::memory_limit_bytes()?)
}

/// A builder with the seed and the generators of `scenario`, for work on one of its dimensions.
fn builder_for(
    scenario: &Scenario,
    dimension: &Dimension,
    threads: &Threads,
) -> Result<Builder, CliError> {
    if scenario.dimension(dimension).is_none() {
        let cause = format!("the scenario has no dimension `{dimension}`");
        return Err(CliError::input(
            cause,
            suggestion(dimension.name(), &scenario.dimension_names()),
        ));
    }
    Ok(scenario.apply_to(Engine::builder().threads(threads.count()))?)
}

/// Finishes checking `scenario` for the built-in game, and prints its warnings.
fn accept(scenario: Scenario) -> Result<Scenario, CliError> {
    scenario.check_blocks(&Registry::default())?;
    remarks(&scenario).for_each(|line| output::note(&line));
    Ok(scenario)
}

/// The warnings and notes of `scenario`, as lines to print.
fn remarks(scenario: &Scenario) -> impl Iterator<Item = String> {
    let warnings = scenario.warnings().iter().map(|warning| format!("warning: {warning}"));
    warnings.chain(scenario.notes.iter().map(|note| format!("note: {note}")))
}

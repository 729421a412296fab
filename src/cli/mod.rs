//! The command line. It is public only so that the binary can call it.

mod advise;
mod args;
mod assets;
mod backup;
mod error;
mod files;
mod gateway;
mod inspect;
mod logging;
mod map;
mod movement_log;
mod network;
mod output;
mod pregen;
mod pseudonyms;
mod record;
mod recorder;
mod run;
mod setup;
mod signals;
mod sweep;
mod table;
mod watch;
mod workers;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use chunkloom_actors::model::Registry;
use clap::Parser;

use self::args::{Cli, Command, Overrides, Threads};
use self::error::CliError;
use crate::format::text::suggestion;
use crate::scenario::compare::Comparison;
use crate::scenario::{Estimate, Scenario};
use crate::{Builder, Dimension, Engine};

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    dispatch(std::env::args_os()).unwrap_or_else(|error| {
        output::note(&error);
        error.exit_code()
    })
}

fn dispatch(arguments: impl Iterator<Item = OsString>) -> Result<ExitCode, CliError> {
    let Cli { command, log_format } = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => return Err(error.into()),
        Err(help) => return output::print(&help.render()).map(|()| ExitCode::SUCCESS),
    };
    logging::start(log_format);
    crate::engine::process::raise_file_limit();
    match command {
        Command::Run { scenario, flags } => run::run(&scenario, &flags),
        Command::Serve { scenario, flags } => run::serve(scenario.as_deref(), flags),
        Command::Replay { log, columns, flags } => run::replay(&log, &columns, &flags),
        Command::Check { scenario, overrides, json } => check(&scenario, &overrides, json),
        Command::Sweep { scenario, vary, flags } => sweep::sweep(&scenario, &vary, &flags),
        Command::Record(args) => record::record(&args),
        Command::Advise(args) => advise::advise(&args),
        Command::Compare { old, new, limits, json } => compare(&old, &new, &limits, json),
        Command::Backup { world, to } => backup::backup(&world, &to),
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

fn compare(old: &Path, new: &Path, limits: &[String], json: bool) -> Result<ExitCode, CliError> {
    let comparison = Comparison::of(old, new, limits)?;
    comparison.warnings.iter().for_each(|it| output::note(&format_args!("warning: {it}")));
    output::result(&comparison, json)?;
    Ok(ExitCode::from(u8::from(!comparison.passed)))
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

//! `chunkloom run` and `chunkloom replay`.

use std::path::Path;
use std::process::ExitCode;

use indicatif::ProgressBar;

use super::args::RunFlags;
use super::{CliError, accept, files, network, output, signals};
use crate::scenario::{Controls, Outcome, Outputs, REPLAY_TICKET_MARGIN, Scenario};
use crate::{Engine, Rule};

pub(super) fn run(path: &Path, flags: &RunFlags) -> Result<ExitCode, CliError> {
    play(&load(flags, |overrides| Ok(Scenario::load(path, overrides)?))?, flags)
}

pub(super) fn replay(
    log: &Path,
    columns: &[String],
    flags: &RunFlags,
) -> Result<ExitCode, CliError> {
    let columns: Vec<_> = columns.iter().map(String::as_str).collect();
    let scenario = load(flags, |overrides| Ok(Scenario::replay(log, &columns, overrides)?))?;
    let margin = scenario.world.ticket_margin;
    output::note(&match margin {
        REPLAY_TICKET_MARGIN => format!("note: replay sets ticket_margin = {margin}, as in Folia"),
        _ => format!("note: ticket_margin = {margin}; Folia's is about {REPLAY_TICKET_MARGIN}"),
    });
    play(&scenario, flags)
}

fn load(
    flags: &RunFlags,
    read: impl FnOnce(&[&str]) -> Result<Scenario, CliError>,
) -> Result<Scenario, CliError> {
    let clock = flags.clock.as_ref().map(|clock| format!("clock={clock}"));
    let mut overrides = flags.overrides.texts();
    overrides.extend(clock.as_deref());
    accept(read(&overrides)?)
}

fn play(scenario: &Scenario, flags: &RunFlags) -> Result<ExitCode, CliError> {
    if scenario.skips_saves() {
        output::note(
            &"note: save_normal_chunks = false, so chunks that are generated only for distant terrain are not saved as chunks",
        );
    }
    let progress = output::progress(scenario.duration_ticks(), "ticks");
    let outcome = execute(scenario, flags, &progress);
    progress.finish_and_clear();
    let Outcome { report, html, events_failure } = outcome?;
    output::result(&report, flags.json)?;
    if let Some((path, html)) = flags.html.as_ref().zip(html) {
        files::save(path, html.as_bytes())?;
    }
    if let Some((path, error)) = flags.events.as_ref().zip(events_failure) {
        return Err(files::failure(path, &error));
    }
    Ok(if report.passed { ExitCode::SUCCESS } else { ExitCode::from(1) })
}

/// Runs `scenario` to a judged report. `progress` counts ticks.
fn execute(scenario: &Scenario, flags: &RunFlags, bar: &ProgressBar) -> Result<Outcome, CliError> {
    let progress = |ticks| bar.set_position(ticks);
    let announce = || {
        bar.finish_and_clear();
        output::note(&"the scenario is over; Ctrl-C stops the engine");
    };
    let needs_engine = [
        ("--world or --base", !flags.folders.is_empty()),
        ("--dashboard", flags.dashboard.is_some()),
        ("--listen", flags.listen.is_some()),
        ("--hold", flags.hold),
    ];
    if let Some((flag, _)) = needs_engine.iter().find(|it| it.1 && scenario.regions_only) {
        let cause = format!("{flag} needs an engine, and `regions_only` starts none");
        return Err(CliError::input(cause, "leave it out; --html shows the regions afterwards"));
    }
    let mut taken = scenario.files.clone();
    for (flag, path) in [("--html", &flags.html), ("--events", &flags.events)] {
        path.iter().try_for_each(|path| files::check(flag, path, &taken))?;
        taken.extend(path.clone());
    }
    signals::runtime()?.block_on(async {
        let (stop, hold) = (signals::stop_request()?, flags.hold.then_some(&announce as _));
        let listener =
            flags.listen.as_ref().map(|at| network::listen(at, &flags.token)).transpose()?;
        let outputs = Outputs {
            dashboard: flags.dashboard.as_ref().map(network::dashboard).transpose()?,
            events: flags.events.as_deref().map(files::open).transpose()?,
            html: flags.html.is_some(),
        };
        let builder = flags
            .folders
            .give_to(Engine::builder().threads(flags.threads.count()).rules(Rule::ALL));
        Ok(scenario
            .run_with(builder, Controls { progress: &progress, stop, hold, listener, outputs })
            .await?)
    })
}

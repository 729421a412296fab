//! `chunkloom run`, `serve` and `replay`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use indicatif::ProgressBar;
use tokio::sync::Notify;

use super::args::RunFlags;
use super::{CliError, accept, files, gateway, network, output, signals};
use crate::scenario::{Controls, Outputs, REPLAY_TICKET_MARGIN, RunOutput, Scenario};
use crate::{Engine, Rule};

const MINECRAFT_PORT: &str = "25565";

pub(super) fn run(path: &Path, flags: &RunFlags) -> Result<ExitCode, CliError> {
    play(&load(flags, |overrides| Ok(Scenario::load(path, overrides)?))?, flags)
}

pub(super) fn serve(path: Option<&Path>, mut flags: RunFlags) -> Result<ExitCode, CliError> {
    flags.minecraft = flags.minecraft.or_else(|| MINECRAFT_PORT.parse().ok());
    let mut scenario = load(&flags, |overrides| match path {
        Some(path) => Ok(Scenario::load(path, overrides)?),
        None => Ok(Scenario::of_world(flags.folders.world.as_deref(), overrides)?),
    })?;
    check_flags(&scenario, &flags)?;
    if flags.folders.world.is_none() {
        output::note(&"note: with no --world, nothing is saved");
    }
    scenario.make_endless();
    play_checked(&scenario, &flags, &ProgressBar::hidden())
}

pub(super) fn replay(
    log: &Path,
    columns: &[String],
    flags: &RunFlags,
) -> Result<ExitCode, CliError> {
    let columns: Vec<_> = columns.iter().map(String::as_str).collect();
    let scenario = load(flags, |overrides| Ok(Scenario::replay(log, &columns, overrides)?))?;
    scenario.log_columns().for_each(|it| output::note(&format_args!("note: the columns are {it}")));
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
    let clock = clock(flags);
    let mut overrides = flags.overrides.texts();
    overrides.extend(clock.as_deref());
    accept(read(&overrides)?)
}

/// `--clock`, as an override. Minecraft clients need real time.
pub(super) fn clock(flags: &RunFlags) -> Option<String> {
    let clock = flags.clock.as_deref().or(flags.minecraft.as_ref().map(|_| "realtime"));
    clock.map(|clock| format!("clock={clock}"))
}

pub(super) fn saving_note(scenario: &Scenario) -> Option<&'static str> {
    scenario.skips_saves().then_some(
        "note: save_normal_chunks = false, so chunks that are generated only for distant terrain are not saved as chunks",
    )
}

fn play(scenario: &Scenario, flags: &RunFlags) -> Result<ExitCode, CliError> {
    check_flags(scenario, flags)?;
    // A bar would be drawn over what is typed and what clients say.
    let progress = match flags.minecraft {
        Some(_) => ProgressBar::hidden(),
        None => output::progress(scenario.duration_ticks(), "ticks"),
    };
    play_checked(scenario, flags, &progress)
}

fn play_checked(
    scenario: &Scenario,
    flags: &RunFlags,
    progress: &ProgressBar,
) -> Result<ExitCode, CliError> {
    if let Some(note) = saving_note(scenario) {
        output::note(&note);
    }
    let outcome = execute(scenario, flags, progress, signals::stop_request);
    progress.finish_and_clear();
    let outcome = outcome?;
    // After a hang-up there may be no terminal, and the files are all that is left.
    output::result(&outcome.report, flags.json).and(save(&outcome, flags))?;
    Ok(if outcome.report.passed { ExitCode::SUCCESS } else { ExitCode::from(1) })
}

/// Checks that `flags` suit `scenario`.
pub(super) fn check_flags(scenario: &Scenario, flags: &RunFlags) -> Result<(), CliError> {
    let needs_engine = [
        ("--world or --base", !flags.folders.is_empty()),
        ("--dashboard", flags.dashboard.is_some()),
        ("--listen", flags.listen.is_some()),
        ("--minecraft", flags.minecraft.is_some()),
        ("--hold", flags.hold),
        ("--nats", flags.nats.url.is_some()),
    ];
    if let Some((flag, _)) = needs_engine.iter().find(|it| it.1 && scenario.regions_only) {
        let cause = format!("{flag} needs an engine, and `regions_only` starts none");
        return Err(CliError::input(cause, "leave it out; --html shows the regions afterwards"));
    }
    if flags.minecraft.is_some() && flags.clock.as_deref() == Some("lockstep") {
        return Err(CliError::input(
            "Minecraft clients need real time",
            "leave out --clock lockstep",
        ));
    }
    if flags.record.is_some() && flags.minecraft.is_none() {
        return Err(CliError::input(
            "--record writes what Minecraft clients do",
            "add --minecraft 25565",
        ));
    }
    if let Some(cause) = (!flags.no_memory_check)
        .then(|| super::shortage(scenario, flags.folders.world.is_some()))
        .flatten()
    {
        let advice = "use fewer players or a shorter view_distance, or regions_only = true; --no-memory-check starts it anyway";
        return Err(CliError::input(cause, advice));
    }
    check_files(&scenario.files, flags)
}

/// Checks that the files which `flags` name can be written, and are none of the `inputs`.
pub(super) fn check_files(inputs: &[PathBuf], flags: &RunFlags) -> Result<(), CliError> {
    let mut taken = inputs.to_vec();
    for (flag, path) in
        [("--html", &flags.html), ("--events", &flags.events), ("--record", &flags.record)]
    {
        if let Some(path) = path {
            files::check(flag, path, &taken)?;
            taken.push(path.clone());
        }
    }
    Ok(())
}

/// Writes the HTML report. It says if that or the events could not be written, or the run ended in
/// a fault.
pub(super) fn save(outcome: &RunOutput, flags: &RunFlags) -> Result<(), CliError> {
    if let Some((path, html)) = flags.html.as_ref().zip(outcome.html.as_ref()) {
        files::save(path, html.as_bytes())?;
    }
    match flags.events.as_ref().zip(outcome.events_failure.as_ref()) {
        Some((path, error)) => Err(files::failure(path, error)),
        None => outcome.fault.clone().map_or(Ok(()), |fault| Err(fault.into())),
    }
}

/// Runs `scenario` to a judged report. `bar` counts ticks. `stop` is called inside the run's
/// runtime, for a future that ends the run early.
pub(super) fn execute<F: Future<Output = ()>>(
    scenario: &Scenario,
    flags: &RunFlags,
    bar: &ProgressBar,
    stop: impl FnOnce() -> Result<F, CliError>,
) -> Result<RunOutput, CliError> {
    let progress = |ticks| bar.set_position(ticks);
    let announce = |verdict: String| {
        bar.finish_and_clear();
        verdict.lines().filter(|line| !line.is_empty()).for_each(|line| output::note(&line));
        output::note(&"the scenario is over; Ctrl-C stops the engine");
    };
    signals::runtime()?.block_on(async {
        let builder = Engine::builder().threads(flags.threads.count()).rules(Rule::ALL);
        let builder = flags.nats.apply_to(flags.folders.apply_to(builder)).await?;
        let (signal, command) = (stop()?, Arc::new(Notify::new()));
        let prepare = |address| gateway::prepare(scenario, flags, address, command.clone());
        let gateway = flags.minecraft.as_ref().map(prepare).transpose()?;
        let stop = async {
            tokio::select! {
                () = signal => {}
                () = command.notified() => {}
            }
        };
        let hold = flags.hold.then_some(&announce as _);
        let listener =
            flags.listen.as_ref().map(|at| network::listen(at, &flags.token)).transpose()?;
        let outputs = Outputs {
            dashboard: flags.dashboard.as_ref().map(network::dashboard).transpose()?,
            events: flags.events.as_deref().map(files::open).transpose()?,
            html: flags.html.is_some(),
        };
        Ok(scenario
            .run_with(
                builder,
                Controls { progress: &progress, stop, hold, listener, outputs, gateway },
            )
            .await?)
    })
}

//! `chunkloom sweep`.

use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use chunkloom_actors::model::Registry;
use rustc_hash::{FxHashMap, FxHashSet};
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

use super::args::RunFlags;
use super::table::{Row, Table};
use super::{CliError, output, remarks, run, signals};
use crate::format::text::{grouped, quoted};
use crate::scenario::report::Costs;
use crate::scenario::{Axis, Choice, Scenario, Template};

const MAX_COMBINATIONS: usize = 10_000;

struct Combination<'a> {
    /// From 1.
    number: usize,
    is_last: bool,
    choices: Vec<(&'a Axis, &'a Choice)>,
}

pub(super) fn sweep(path: &Path, vary: &[String], flags: &RunFlags) -> Result<ExitCode, CliError> {
    if flags.minecraft.is_some() {
        return Err(CliError::input("a sweep takes no Minecraft clients", "use `run` or `serve`"));
    }
    let axes = axes(vary, flags)?;
    let grid = grid(&axes)?;
    let clock = run::clock(flags);
    let mut overrides = flags.overrides.texts();
    overrides.extend(clock.as_deref());
    let mut template = Template::load(path, &overrides)?;
    let has_expectations = check(&mut template, &grid, flags)?;

    // It outlives the runs' own runtimes, so that a signal between two of them is not lost.
    let listener = signals::runtime()?;
    let stop = CancellationToken::new();
    let request = listener.block_on(async { signals::stop_request() })?;
    let stopper = stop.clone();
    listener.spawn(async move {
        request.await;
        stopper.cancel();
    });

    let mut fits = Fits::default();
    let mut table = Table { rows: Vec::new(), planned: grid.len(), has_expectations };
    let ended = grid.iter().take_while(|_| !stop.is_cancelled()).try_for_each(|combination| {
        let scenario = fits.scenario(combination, &mut template, &listener);
        let played = scenario.and_then(|it| combination.play(&it, flags, &stop, &mut table.rows));
        played.map_err(|error| combination.with_context(error))
    });
    if ended.is_ok() || !table.rows.is_empty() {
        output::result(&table, flags.json)?;
    }
    ended?;
    let is_failure = table.met() == 0 || table.rows.len() < table.planned;
    Ok(ExitCode::from(u8::from(has_expectations && is_failure)))
}

/// The costs that `cost.observed` gives, by the values of the varied keys that bear on them.
#[derive(Default)]
struct Fits(FxHashMap<Vec<String>, Option<Costs>>);

impl Fits {
    /// A reading is of the server that the scenario describes, and not of each that is tried.
    fn scenario(
        &mut self,
        combination: &Combination<'_>,
        template: &mut Template,
        runtime: &Runtime,
    ) -> Result<Scenario, CliError> {
        let mut scenario = template.fill(&combination.choices)?;
        if !scenario.has_reading() {
            return Ok(scenario);
        }
        let mut prices = combination.choices.clone();
        prices.retain(|(axis, _)| axis.path[0] == "cost" && axis.path != ["cost", "cores"]);
        let costs = match self.0.entry(prices.iter().map(|(_, it)| it.text.clone()).collect()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let fit = |scenario: &Scenario| runtime.block_on(scenario.fitted_costs());
                // A scenario may be whole only with its varied keys.
                new.insert(
                    template.fill(&prices).and_then(|it| fit(&it)).or_else(|_| fit(&scenario))?,
                )
            }
        };
        if let Some(costs) = costs {
            scenario.adopt_costs(costs);
        }
        Ok(scenario)
    }
}

fn axes(vary: &[String], flags: &RunFlags) -> Result<Vec<Axis>, CliError> {
    let axes = vary.iter().map(|it| Axis::parse(it)).collect::<Result<Vec<_>, _>>()?;
    for (index, axis) in axes.iter().enumerate() {
        // A later table would replace an earlier key of its own, whose values would do nothing.
        if let Some(earlier) = axes[..index].iter().find(|it| it.path.starts_with(&axis.path)) {
            let cause = format!("{} is varied twice", quoted(&earlier.key));
            return Err(CliError::input(cause, "give all its values to one --vary"));
        }
        if flags.clock.is_some() && axis.path == ["clock"] {
            return Err(CliError::input("`clock` is both fixed and varied", "leave out --clock"));
        }
    }
    Ok(axes)
}

/// The first axis varies slowest.
fn grid(axes: &[Axis]) -> Result<Vec<Combination<'_>>, CliError> {
    let count = axes.iter().fold(1_usize, |count, it| count.saturating_mul(it.choices.len()));
    if count > MAX_COMBINATIONS {
        let limit = grouped(MAX_COMBINATIONS as u64);
        let cause = format!("this sweep is past the limit of {limit} combinations");
        return Err(CliError::input(cause, "vary fewer keys, or give them fewer values"));
    }
    let combination = |index: usize| {
        let mut stride = count;
        let choices = axes.iter().map(|axis| {
            stride /= axis.choices.len();
            (axis, &axis.choices[index / stride % axis.choices.len()])
        });
        Combination { number: index + 1, is_last: index + 1 == count, choices: choices.collect() }
    };
    Ok((0..count).map(combination).collect())
}

/// Checks every combination, prints each of their warnings once, and says whether any of them
/// has expectations.
fn check(
    template: &mut Template,
    grid: &[Combination<'_>],
    flags: &RunFlags,
) -> Result<bool, CliError> {
    run::check_files(&[], flags)?;
    let mut lines = Vec::new();
    let mut seen = FxHashSet::default();
    let mut has_expectations = false;
    let registry = Registry::default();
    for combination in grid {
        let mut check = || {
            let scenario = template.fill_for_checking(&combination.choices)?;
            scenario.check_blocks(&registry)?;
            run::check_flags(&scenario, &combination.flags(flags))?;
            Ok(scenario)
        };
        let scenario = check().map_err(|error| combination.with_context(error))?;
        let remarks = remarks(&scenario).chain(run::saving_note(&scenario).map(str::to_owned));
        lines.extend(remarks.filter(|line| seen.insert(line.clone())));
        has_expectations |= scenario.has_expectations();
    }
    lines.iter().for_each(output::note);
    Ok(has_expectations)
}

impl Combination<'_> {
    /// Adds its row to `rows`, unless it is interrupted.
    fn play(
        &self,
        scenario: &Scenario,
        flags: &RunFlags,
        stop: &CancellationToken,
        rows: &mut Vec<Row>,
    ) -> Result<(), CliError> {
        let flags = self.flags(flags);
        let bar = output::progress(scenario.duration_ticks(), "ticks");
        bar.set_prefix(format!("ticks of combination {}", self.number));
        let outcome = run::execute(scenario, &flags, &bar, || Ok(stop.cancelled()));
        bar.finish_and_clear();
        let outcome = outcome?;
        let saved = run::save(&outcome, &flags);
        if !outcome.report.run.interrupted {
            rows.push(Row::new(&self.choices, outcome.report));
        }
        saved
    }

    /// The sweep's flags, with files and a world of its own.
    fn flags(&self, shared: &RunFlags) -> RunFlags {
        let mut flags = shared.clone();
        for path in flags.html.iter_mut().chain(&mut flags.events) {
            *path = numbered(path, self.number);
        }
        if let Some(folder) = &mut flags.folders.world {
            folder.push(self.number.to_string());
        }
        flags.hold &= self.is_last;
        flags
    }

    fn with_context(&self, error: CliError) -> CliError {
        let values = self.choices.iter().map(|(axis, it)| format!("{}={}", axis.key, it.text));
        let values = values.collect::<Vec<_>>().join(", ");
        CliError::Within(Box::new(error), format!("in combination {}: {values}", self.number))
    }
}

/// `r.html` as `r-1.html`.
fn numbered(path: &Path, number: usize) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number}"));
    if let Some(extension) = path.extension() {
        name.push(".");
        name.push(extension);
    }
    path.with_file_name(name)
}

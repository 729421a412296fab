//! Scenarios: who is where and what happens when, read from TOML and movement logs, and the
//! report of what came of it.

#[cfg(feature = "cli")]
pub(crate) mod advice;
#[cfg(feature = "cli")]
pub(crate) mod compare;
mod estimate;
mod event;
mod expect;
mod forecast;
mod generator;
mod log;
mod overrides;
mod player_limits;
mod read;
pub mod report;
mod run;
pub(crate) mod script;
mod stored;
mod template;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chunkloom_actors::model::settings::{
    Clock, GenerationSettings, LodSettings, RegionSettings, WorldSettings,
};
use chunkloom_actors::model::{Dimension, Registry};

pub(crate) use self::estimate::Estimate;
pub(crate) use self::event::{Action, Event};
use self::expect::Expectation;
use self::forecast::CostSpec;
use self::generator::{DimensionSpec, GeneratorSpec};
pub(crate) use self::log::{dimension_named, gap_line};
pub(crate) use self::player_limits::check_name;
pub use self::report::Report;
pub use self::run::RunError;
pub(crate) use self::run::{Controls, Outputs, RunOutput, StartGateway};
use self::script::{Program, Script};
pub(crate) use self::template::{Axis, Choice, Template};
use crate::format::input::document::{Node, Value};
use crate::format::input::error::Origin;
pub use crate::format::input::error::ScenarioError;
use crate::format::text;
use crate::net::gateway_settings;

/// The margin with which regions form as they do in Folia.
pub(crate) const REPLAY_TICKET_MARGIN: u32 = 12;

/// A checked scenario, with its movement logs read. Cloning it does not copy the logs.
///
/// Each constructor takes `overrides`: `KEY=VALUE` texts as the command line's `--set` takes them.
///
/// ```
/// let text = "[swarms.bots]\ncount = 3";
/// let scenario = chunkloom::Scenario::from_text(text, &["duration=10s"])?;
/// assert_eq!(scenario.duration_ticks(), 200);
/// assert_eq!(scenario.player_names(), ["bots-0", "bots-1", "bots-2"]);
/// # Ok::<(), chunkloom::ScenarioError>(())
/// ```
#[derive(Clone)]
pub struct Scenario {
    name: String,
    /// As it was written, signed or not.
    seed: i128,
    pub(crate) clock: Clock,
    pub(crate) regions_only: bool,
    cost: Option<CostSpec>,
    pub(crate) world: WorldSettings,
    pub(crate) regions: RegionSettings,
    pub(crate) generation: GenerationSettings,
    pub(crate) lod: LodSettings,
    pub(crate) minecraft: gateway_settings::Settings,
    /// Whether it is served until it is stopped, which is then no interruption.
    pub(crate) is_endless: bool,
    /// The overworld, and every dimension that is declared or used, in `Dimension`'s order.
    pub(crate) dimensions: Vec<DimensionSpec>,
    heights: event::NamedHeights,
    pub(crate) warmup_ticks: u64,
    /// Ascending, without repeats.
    pub(crate) snapshot_ticks: Vec<u64>,
    program: Arc<Program>,
    expectations: Vec<Expectation>,
    warnings: Vec<String>,
    /// What was chosen for its author. Each is safe to print.
    pub(crate) notes: Vec<String>,
    logs: Vec<Arc<log::Summary>>,
    /// The scenario's file and its logs.
    pub(crate) files: Vec<PathBuf>,
}

/// The dimensions that exist on first use.
const USUAL_DIMENSIONS: [Dimension; 3] = [Dimension::OVERWORLD, Dimension::NETHER, Dimension::END];

impl Scenario {
    /// Reads the scenario file at `path`, and the logs that it names.
    ///
    /// # Errors
    /// The first thing that is wrong in the file, an override or a log.
    pub fn load(path: impl AsRef<Path>, overrides: &[&str]) -> Result<Self, ScenarioError> {
        let path = path.as_ref();
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut scenario = Self::finish(Node::load(path)?, overrides, &stem(path), folder)?;
        scenario.files.push(path.to_owned());
        Ok(scenario)
    }

    /// Reads a scenario from `text`. Paths in it are relative to the working directory.
    ///
    /// # Errors
    /// The first thing that is wrong in the text, an override or a log.
    pub fn from_text(text: &str, overrides: &[&str]) -> Result<Self, ScenarioError> {
        Self::finish(Node::parse("<scenario>", text)?, overrides, "scenario", Path::new(""))
    }

    /// The scenario that replays one movement log, as the trace `log`, with `ticket_margin = 12`.
    /// `columns` are texts such as `time=NAME`, for the columns that cannot be recognised.
    ///
    /// # Errors
    /// The first thing that is wrong in the log, a column or an override.
    pub fn replay(
        log: impl AsRef<Path>,
        columns: &[&str],
        overrides: &[&str],
    ) -> Result<Self, ScenarioError> {
        let log = log.as_ref();
        let document = Self::replay_document("replay", log, columns)?;
        Self::finish(document, overrides, &stem(log), Path::new(""))
    }

    /// Errors name `command`.
    fn replay_document(command: &str, log: &Path, columns: &[&str]) -> Result<Node, ScenarioError> {
        let origin = Origin::flag(command, &log.to_string_lossy());
        let mut document = Node::new("scenario", Value::Table(Vec::new()), &origin);
        let mut set = |path: &[&str], value, origin: &_| {
            overrides::insert(&mut document, path, value, origin)
        };
        set(&["world", "ticket_margin"], Value::Integer(REPLAY_TICKET_MARGIN.into()), &origin)?;
        set(&["traces", "log", "file"], Value::Path(log.to_owned()), &origin)?;
        for column in columns {
            let origin = Origin::flag("--column", column);
            let Some((role, name)) = column.split_once('=') else {
                let cause = format!("{} is not ROLE=NAME", text::quoted(column));
                return Err(origin.error(cause, "write it as --column time=NAME"));
            };
            set(&["traces", "log", "columns", role.trim()], Value::Text(name.into()), &origin)?;
        }
        Ok(document)
    }

    fn finish(
        mut document: Node,
        overrides: &[&str],
        name: &str,
        folder: &Path,
    ) -> Result<Self, ScenarioError> {
        for assignment in overrides {
            overrides::apply(&mut document, assignment)?;
        }
        read::scenario(&document, name, folder, None)
    }

    /// Has it go on past its `duration`. It must not have been cloned.
    pub(crate) fn make_endless(&mut self) {
        let program = Arc::get_mut(&mut self.program).expect("only clones share a program");
        program.duration_ticks = crate::format::input::time::MAX_TICKS;
        self.is_endless = true;
    }

    /// Its `name`, or else its file's name without the extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The world's seed. A negative one is given in two's complement.
    pub fn seed(&self) -> u64 {
        self.seed as u64
    }

    /// How many ticks it runs.
    pub fn duration_ticks(&self) -> u64 {
        self.program.duration_ticks
    }

    /// Named players, then swarms, then the players of each log in the order of their names.
    pub fn player_names(&self) -> &[String] {
        &self.program.names
    }

    /// What was accepted but may not be what its author meant. Each is safe to print.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Checks that `registry` knows every block that an event names, and the generators' files.
    ///
    /// # Errors
    /// The first block that it does not know, or the first file that cannot be used.
    pub fn check_blocks(&self, registry: &Registry) -> Result<(), ScenarioError> {
        self.dimensions.iter().try_for_each(|spec| spec.make(0, registry).map(drop))?;
        let mut blocks = self.program.events.iter().filter_map(|event| event.action.block());
        blocks.try_for_each(|block| block.resolve(registry).map(drop))
    }

    /// For each log with columns, which was taken for what.
    pub(crate) fn log_columns(&self) -> impl Iterator<Item = String> {
        self.logs.iter().filter_map(|log| log.columns())
    }

    pub(crate) fn has_expectations(&self) -> bool {
        !self.expectations.is_empty()
    }

    /// Whether chunks that are generated only for distant terrain go unsaved, at any time.
    pub(crate) fn skips_saves(&self) -> bool {
        let is_ever_set = self.program.events.iter().any(|event| {
            matches!(&event.action, Action::ConfigureGeneration(it) if !it.changed.save_normal_chunks)
        });
        !self.regions_only && (!self.generation.save_normal_chunks || is_ever_set)
    }

    /// What generates `dimension`, if it is one of this scenario's or of the usual three.
    pub(crate) fn dimension(&self, dimension: &Dimension) -> Option<DimensionSpec> {
        let listed = self.dimensions.iter().find(|spec| spec.dimension == *dimension).cloned();
        let is_usual = USUAL_DIMENSIONS.contains(dimension);
        listed.or_else(|| is_usual.then(|| DimensionSpec::implicit(dimension.clone())))
    }

    /// The names that [`Self::dimension`] knows.
    pub(crate) fn dimension_names(&self) -> Vec<String> {
        let listed = self.dimensions.iter().map(|spec| spec.dimension.clone());
        let all: BTreeSet<_> = listed.chain(USUAL_DIMENSIONS).collect();
        all.into_iter().map(String::from).collect()
    }

    /// The inputs of a run, from tick 0.
    pub(crate) fn script(&self) -> Script {
        Script::new(self.program.clone())
    }

    /// A report that holds only what is known before the run.
    pub(crate) fn blank_report(&self) -> Report {
        Report {
            format: report::FORMAT,
            scenario: self.name.clone(),
            seed: self.seed,
            clock: self.clock,
            regions_only: self.regions_only,
            run: report::RunStats {
                planned_ticks: (!self.is_endless).then(|| self.duration_ticks()),
                ..Default::default()
            },
            ..Report::default()
        }
    }

    /// Fills in `expectations` and `passed` from the rest of `report`. An outcome that it has
    /// already stands.
    pub(crate) fn judge(&self, report: &mut Report) {
        let settled = std::mem::take(&mut report.expectations);
        report.expectations = expect::evaluate(&self.expectations, report);
        for outcome in settled {
            let is_same =
                |it: &&mut report::Outcome| it.key == outcome.key && it.rule == outcome.rule;
            if let Some(own) = report.expectations.iter_mut().find(is_same) {
                *own = outcome;
            }
        }
        let is_cut_short =
            report.run.ended_hung || (report.run.interrupted && self.has_expectations());
        report.passed = !is_cut_short && report.expectations.iter().all(|outcome| outcome.passed);
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

impl fmt::Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scenario")
            .field("name", &self.name)
            .field("duration_ticks", &self.duration_ticks())
            .field("players", &self.player_names().len())
            .finish_non_exhaustive()
    }
}

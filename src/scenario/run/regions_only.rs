//! `regions_only`: plays a scenario on an [`RegionsOnly`], from one change to the next.

use std::pin::pin;
use std::time::Instant;

use chunkloom_actors::model::{Options, hash};
use chunkloom_actors::sim::Load;
use chunkloom_actors::sim::regions_only::RegionsOnly;
use futures_util::FutureExt;

use super::highlights::Highlights;
use super::observers::{self, RunOutput};
use super::threads::{ForecastThread, ScriptInputs, script_inputs};
use super::{Controls, RunError, figures};
use crate::engine::process;
use crate::observe::{EventDescriber, EventLog, Frame, Recording, RunInfo, Sample};
use crate::scenario::forecast::{Forecaster, end_of_second};
use crate::scenario::report::{Costs, PlayerState, Snapshot};
use crate::scenario::script::{Input, Spot};
use crate::scenario::{Action, Report, Scenario, ScenarioError};
use crate::{BlockPos, Dimension, Position};

/// With no terrain there is no surface, so a player on it is put where `flat` would.
const SURFACE_Y: f64 = 64.0;
/// How many ticks are run between looks at the progress bar and at Ctrl-C.
const TICKS_PER_TURN: u32 = 256;

/// The script and the regions_only that it drives.
struct RegionsOnlyRun<'a> {
    scenario: &'a Scenario,
    dimensions: Vec<Dimension>,
    script_inputs: ScriptInputs,
    regions_only: RegionsOnly,
    /// Where each player was last, with the dimension's index.
    places: Vec<Option<(usize, Position)>>,
    name_hashes: Vec<u64>,
    /// Of who entered which chunk in which tick.
    digest: u64,
    /// The next tick to run.
    next: u64,
}

impl<'a> RegionsOnlyRun<'a> {
    fn new(scenario: &'a Scenario) -> Self {
        let dimensions: Vec<_> =
            scenario.dimensions.iter().map(|it| it.dimension.clone()).collect();
        let names = scenario.player_names();
        Self {
            scenario,
            regions_only: RegionsOnly::new(
                (&scenario.world, &scenario.regions),
                &dimensions,
                names,
            ),
            dimensions,
            script_inputs: script_inputs(scenario.script().by_chunks()),
            places: vec![None; names.len()],
            name_hashes: names.iter().map(|name| hash::of_bytes(name.as_bytes())).collect(),
            digest: 0,
            next: 0,
        }
    }

    /// Runs the next tick that has a change. It returns that tick and the last one that is like it.
    fn advance(&mut self) -> Option<(u64, u64)> {
        let tick = self.next;
        let end = self.scenario.duration_ticks();
        if tick == end {
            return None;
        }
        let (_, inputs) = self.script_inputs.next_if(|(due, _)| *due == tick).unwrap_or_default();
        inputs.iter().for_each(|input| self.apply(tick, input));
        self.regions_only.step(tick);
        self.next = self
            .script_inputs
            .peek()
            .map(|it| it.0)
            .into_iter()
            .chain(self.regions_only.next_due())
            .fold(end, u64::min);
        Some((tick, self.next - 1))
    }

    fn index(&self, dimension: &Dimension) -> usize {
        self.dimensions
            .binary_search(dimension)
            .expect("a scenario lists the dimensions that it uses")
    }

    fn apply(&mut self, tick: u64, input: &Input) {
        match input {
            Input::Join { player, dimension, spot } => {
                let dimension = self.index(dimension);
                self.places[*player] = None;
                let position = self.place(tick, *player, Some(dimension), spot);
                self.regions_only.join(*player, dimension, position);
            }
            Input::Move { player, spot } => {
                let position = self.place(tick, *player, None, spot);
                self.regions_only.move_to(*player, None, position);
            }
            Input::Teleport { player, dimension, spot } => {
                let dimension = Some(self.index(dimension));
                let position = self.place(tick, *player, dimension, spot);
                self.regions_only.move_to(*player, dimension, position);
            }
            Input::Leave { player } => {
                self.digest =
                    self.digest.wrapping_add(hash::combine(self.name_hashes[*player], tick));
                self.regions_only.leave(*player);
            }
            Input::Build { player, x, z, .. } => {
                let dimension = self.places[*player].map_or(0, |(dimension, _)| dimension);
                self.regions_only.hold(dimension, BlockPos::new(*x, 0, *z).chunk(), tick);
            }
            Input::Event(event) => {
                let Some((first, last)) = event.action.corners() else { return };
                let lasts = if let Action::Lag { ticks, .. } = event.action { ticks } else { 0 };
                let dimension = self.index(&event.dimension);
                first
                    .up_to(last)
                    .for_each(|chunk| self.regions_only.hold(dimension, chunk, tick + lasts));
            }
        }
    }

    fn place(
        &mut self,
        tick: u64,
        player: usize,
        dimension: Option<usize>,
        spot: &Spot,
    ) -> Position {
        let position = Position::new(spot.x, spot.y.unwrap_or(SURFACE_Y), spot.z);
        let before = self.places[player].map(|(dimension, position)| (dimension, position.chunk()));
        let dimension = dimension.or(before.map(|it| it.0)).unwrap_or(0);
        self.places[player] = Some((dimension, position));
        if before != Some((dimension, position.chunk())) {
            let step = [tick, dimension as u64, position.chunk().bits()];
            self.digest = self
                .digest
                .wrapping_add(step.into_iter().fold(self.name_hashes[player], hash::combine));
        }
        position
    }

    fn loads(&self) -> Vec<Load> {
        self.regions_only.loads().collect()
    }

    /// Records the samples and frames that are due up to `last`, or with `is_end`, at `last`.
    fn record(&self, recording: &mut Recording, last: u64, is_end: bool) {
        let sample = |tick| {
            Sample::counts(tick, &self.regions_only.statistics(), self.regions_only.online())
        };
        let frame = |tick| Frame::new(tick, self.regions_only.survey(), &self.scenario.regions);
        while recording.next_sample() <= last {
            recording.add_sample(sample(recording.next_sample()));
        }
        while recording.next_frame() <= last {
            recording.add_frame(frame(recording.next_frame()));
        }
        if is_end {
            recording.add_sample(sample(last));
            recording.add_frame(frame(last));
        }
    }

    fn fill(&self, report: &mut Report) {
        figures::counts(report, &self.regions_only.statistics());
        let mut digest = self.digest;
        for (player, place) in self.places.iter().enumerate() {
            let Some((dimension, Position { x, y, z })) = *place else { continue };
            let bits = [x, y, z].map(f64::to_bits);
            digest =
                digest.wrapping_add(bits.into_iter().fold(self.name_hashes[player], hash::combine));
            let dimension = self.dimensions[dimension].to_string();
            let state = PlayerState { dimension, x, y, z, ..PlayerState::default() };
            report.players.insert(self.scenario.player_names()[player].clone(), state);
        }
        report.digest = format!("{digest:016x}");
    }
}

impl Scenario {
    /// The costs of `[cost]`, fitted to the regions_only's regions at the time of `observed`.
    pub(super) async fn fitted_costs(&self) -> Result<Option<Costs>, ScenarioError> {
        let Some(spec) = &self.cost else { return Ok(None) };
        let Some(observed) = &spec.observed else { return spec.fitted(&[]).map(Some) };
        let mut play = RegionsOnlyRun::new(self);
        play.regions_only.events = None;
        while play.advance().is_some_and(|(_, last)| last < observed.tick) {
            tokio::task::consume_budget().await;
        }
        spec.fitted(&play.loads()).map(Some)
    }

    pub(super) async fn run_regions_only(
        &self,
        controls: Controls<'_, impl Future<Output = ()>>,
    ) -> Result<RunOutput, RunError> {
        let usage = (Instant::now(), process::cpu_time());
        let costs = self.fitted_costs().await?;
        let mut forecast_thread =
            costs.map(|costs| ForecastThread::start(Forecaster::new(self, costs)));
        let outputs = controls.outputs;
        let mut stop = pin!(controls.stop);
        let mut recording = outputs.html.then(|| Recording::new(5));
        let mut event_log =
            (outputs.html || outputs.events.is_some()).then(|| EventLog::new(outputs.events));
        let mut highlights = Highlights::default();
        let mut describer = EventDescriber::default();
        let mut play = RegionsOnlyRun::new(self);
        let mut report = self.blank_report();
        let mut turn = 0;
        let mut snapshot_ticks = self.snapshot_ticks.iter().copied().peekable();

        while let Some((tick, last)) = play.advance() {
            for event in play.regions_only.events.iter_mut().flat_map(|events| events.drain(..)) {
                highlights.handle(tick, event.clone());
                if let Some((event_log, entry)) =
                    event_log.as_mut().zip(describer.describe(tick, event))
                {
                    event_log.add(entry);
                }
            }
            play.regions_only.events.take_if(|_| event_log.is_none() && highlights.is_full());
            while let Some(tick) = snapshot_ticks.next_if(|at| *at <= last) {
                let regions = play.regions_only.regions().iter().map(figures::region).collect();
                report.snapshots.push(Snapshot { tick, regions });
            }
            turn = (turn + 1) % TICKS_PER_TURN;
            if turn == 0 {
                (controls.progress)(last + 1);
                tokio::task::yield_now().await;
                report.run.interrupted = stop.as_mut().now_or_never().is_some();
            }
            let is_end = report.run.interrupted || last + 1 == self.duration_ticks();
            let forecast_tick = if is_end { end_of_second(last) } else { last };
            if let Some(thread) = &mut forecast_thread {
                thread.add_loads(|| play.loads(), forecast_tick);
            }
            if let Some(recording) = &mut recording {
                play.record(recording, last, is_end);
            }
            report.run.ticks = last + 1;
            if is_end {
                break;
            }
        }

        let forecaster = match forecast_thread {
            Some(forecast_thread) => Some(forecast_thread.finish().await?),
            None => None,
        };
        play.fill(&mut report);
        figures::usage(&mut report, usage);
        report.highlights = highlights.finish();
        if let Some(event_log) = &mut event_log {
            event_log.flush();
        }
        let (world, regions) = (self.world.clone(), self.regions.clone());
        let options = Options { world, regions, threads: 1, ..Options::default() };
        let run = self.describe(RunInfo::new(&options, play.dimensions, Vec::new()));
        Ok(observers::conclude(
            self,
            report,
            forecaster,
            (&run, recording, event_log),
            &Default::default(),
        ))
    }
}

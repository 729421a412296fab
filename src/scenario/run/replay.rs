//! Plays a script on a [`RegionsOnly`], from one change to the next.

use std::iter::Peekable;

use chunkloom_actors::model::hash;
use chunkloom_actors::sim::Load;
use chunkloom_actors::sim::regions_only::RegionsOnly;

use super::figures;
use super::threads::{ScriptInputs, busy_ticks};
use crate::observe::{Frame, Recording, Sample};
use crate::scenario::report::PlayerState;
use crate::scenario::script::{Input, Spot};
use crate::scenario::{Action, Report, Scenario};
use crate::{BlockPos, Dimension, Position};

/// With no terrain there is no surface, so a player on it is put where `flat` would.
const SURFACE_Y: f64 = 64.0;

/// A script, and the regions that it drives.
pub(in crate::scenario) struct Replay<'a> {
    scenario: &'a Scenario,
    pub(super) dimensions: Vec<Dimension>,
    script_inputs: Peekable<ScriptInputs>,
    pub(in crate::scenario) regions_only: RegionsOnly,
    /// Where each player was last, with the dimension's index.
    places: Vec<Option<(usize, Position)>>,
    name_hashes: Vec<u64>,
    /// Of who entered which chunk in which tick.
    digest: u64,
    /// The next tick to run.
    next: u64,
}

impl<'a> Replay<'a> {
    /// One that tells of no events, and needs no other thread.
    pub(in crate::scenario) fn quiet(scenario: &'a Scenario) -> Self {
        let mut replay = Self::new(scenario, Box::new(busy_ticks(scenario.script().by_chunks())));
        replay.regions_only.events = None;
        replay
    }

    pub(super) fn new(scenario: &'a Scenario, script_inputs: ScriptInputs) -> Self {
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
            script_inputs: script_inputs.peekable(),
            places: vec![None; names.len()],
            name_hashes: names.iter().map(|name| hash::of_bytes(name.as_bytes())).collect(),
            digest: 0,
            next: 0,
        }
    }

    /// Runs the next tick that has a change. It returns that tick and the last one that is like it.
    pub(in crate::scenario) fn advance(&mut self) -> Option<(u64, u64)> {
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
                if let Action::KeepLoaded { spot, radius, ticks } = event.action {
                    let dimension = self.index(&event.dimension);
                    let until = tick + ticks.max(1);
                    return self.regions_only.hold_area(dimension, spot.chunk(), radius, until);
                }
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

    /// Runs on until the regions are as they are after `tick`.
    pub(in crate::scenario) fn reach(&mut self, tick: u64) {
        while self.next <= tick && self.advance().is_some() {}
    }

    pub(in crate::scenario) fn loads(&self) -> Vec<Load> {
        self.regions_only.loads(self.scenario.sight()).collect()
    }

    /// Records the samples and frames that are due up to `last`, or with `is_end`, at `last`.
    pub(super) fn record(&self, recording: &mut Recording, last: u64, is_end: bool) {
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

    pub(super) fn fill(&self, report: &mut Report) {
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

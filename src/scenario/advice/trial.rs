//! One hour of a log under one choice of settings, which can be priced in many ways.

use chunkloom_actors::sim::Load;
use serde::Serialize;

use super::GOAL_TPS;
use crate::scenario::Scenario;
use crate::scenario::forecast::{Forecaster, Point, end_of_second};
use crate::scenario::report::{Costs, Forecast};
use crate::scenario::run::Replay;

/// No more than this many times the players are tried.
pub(super) const MAX_GROWTH: f64 = 8.0;
/// A little more work than the cores can do may cost only a few players their rate.
const OVERLOAD: f64 = 1.1;

/// The settings that change how players group, as Folia names them.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub(super) struct Settings {
    pub(super) grid_exponent: u32,
    pub(super) view_distance: u32,
    pub(super) simulation_distance: u32,
}

impl Settings {
    pub(super) fn of(Scenario { world, regions, .. }: &Scenario) -> Self {
        Self {
            grid_exponent: regions.section_shift,
            view_distance: world.view_distance,
            simulation_distance: world.simulation_distance.min(world.view_distance),
        }
    }
}

pub(super) struct Trial {
    pub(super) scenario: Scenario,
    /// The regions, each time with the last tick for which they stay so.
    pub(super) seconds: Vec<(Vec<Load>, u64)>,
}

impl Trial {
    pub(super) fn run(scenario: &Scenario, settings: Settings) -> Self {
        let mut scenario = scenario.clone();
        scenario.regions.single = false;
        scenario.regions.section_shift = settings.grid_exponent;
        scenario.world.view_distance = settings.view_distance;
        scenario.world.simulation_distance = settings.simulation_distance;
        let (mut replay, mut seconds, mut due) =
            (Replay::quiet(&scenario), Vec::new(), end_of_second(0));
        while let Some((_, last)) = replay.advance() {
            let until =
                if last + 1 == scenario.duration_ticks() { end_of_second(last) } else { last };
            if due <= until {
                due = end_of_second(until + 1);
                seconds.push((replay.loads(), until));
            }
        }
        drop(replay);
        Self { scenario, seconds }
    }

    pub(super) fn forecast(&self, costs: &Costs) -> (Forecast, Vec<Point>) {
        let mut forecaster = Forecaster::new(&self.scenario, costs.clone());
        self.seconds.iter().for_each(|(loads, tick)| forecaster.add_loads(loads, *tick));
        forecaster.finish()
    }

    /// The rate that 95% of player-time beats.
    pub(super) fn tps(&self, costs: &Costs) -> f64 {
        self.forecast(costs).0.regions.tps_p5.unwrap_or(0.0)
    }

    /// False if the work is more than the cores could do at the goal, however it were divided.
    pub(super) fn could_meet(&self, costs: &Costs) -> bool {
        let most_ms = f64::from(costs.cores) * 1000.0 / GOAL_TPS;
        let (mut overloaded, mut all, mut from) = (0, 0, 0);
        for (loads, until) in &self.seconds {
            let player_ticks = players(loads) as u64 * (until + 1 - from);
            let work_ms: f64 = loads.iter().map(|load| costs.of(load)).sum();
            overloaded += if work_ms > most_ms * OVERLOAD { player_ticks } else { 0 };
            all += player_ticks;
            from = until + 1;
        }
        overloaded * 10 <= all
    }

    /// The regions when the most players are online.
    pub(super) fn fullest(&self) -> &[Load] {
        let all = self.seconds.iter().map(|(loads, _)| &loads[..]);
        all.max_by_key(|loads| players(loads)).unwrap_or_default()
    }

    /// By how much every region may grow before the goal is missed. It is under 1 if it is missed.
    pub(super) fn growth(&self, costs: &Costs) -> f64 {
        let holds = |factor: f64| {
            // Twice the players make four times the pairs.
            let grown = Costs { pair_ms: costs.pair_ms * factor, ..costs.clone() };
            self.tps(&grown.scaled(factor)) >= GOAL_TPS
        };
        let (mut low, mut high) = if holds(1.0) { (1.0, MAX_GROWTH) } else { (0.01, 1.0) };
        while high / low > 1.01 {
            let middle = f64::sqrt(low * high);
            *(if holds(middle) { &mut low } else { &mut high }) = middle;
        }
        if high == MAX_GROWTH { high } else { low }
    }
}

pub(super) fn players(loads: &[Load]) -> usize {
    loads.iter().map(|load| load.players).sum()
}

//! `[cost]`: what the regions of a run would do on the user's own server.

mod schedule;
mod totals;

use std::collections::BTreeMap;

use chunkloom_actors::model::settings::TICKS_PER_SECOND;
use chunkloom_actors::sim::Load;
use serde::Serialize;

use self::schedule::Demand;
use self::totals::{SecondStats, Totals};
use super::Scenario;
use super::report::{Costs, Forecast, LargestRegion};
use crate::format::input::error::{Origin, ScenarioError};
use crate::observe::units::round_to;

const MAX_POINTS: u64 = 720;
/// While nothing changes, a schedule is run this long, and its last second stands for the rest.
const SETTLING_SECONDS: u64 = 30;

/// `[cost]`, as it was written.
#[derive(Clone)]
pub(super) struct CostSpec {
    pub(super) costs: Costs,
    pub(super) observed: Option<Observed>,
}

/// One reading of the busiest region.
#[derive(Clone)]
pub(super) struct Observed {
    pub(super) tick: u64,
    pub(super) mspt: f64,
    pub(super) origin: Origin,
}

impl Costs {
    fn of(&self, load: &Load) -> f64 {
        self.player_ms * load.players as f64
            + self.entity_ms * load.entities as f64
            + self.chunk_ms * load.chunks as f64
    }
}

impl CostSpec {
    /// The costs that fit the reading, if there is one. `loads` are the regions at its time.
    pub(super) fn fitted(&self, loads: &[Load]) -> Result<Costs, ScenarioError> {
        let Some(Observed { mspt, origin, .. }) = &self.observed else {
            return Ok(self.costs.clone());
        };
        let scale = mspt / loads.iter().map(|load| self.costs.of(load)).fold(0.0, f64::max);
        if !scale.is_finite() {
            let cause = "no region costs anything at the time of `observed`";
            return Err(
                origin.error(cause, "choose a time when players are online, and costs above 0")
            );
        }
        let Costs { cores, player_ms, entity_ms, chunk_ms, .. } = self.costs;
        let [player_ms, entity_ms, chunk_ms] =
            [player_ms, entity_ms, chunk_ms].map(|it| it * scale);
        Ok(Costs { cores, player_ms, entity_ms, chunk_ms, scale })
    }
}

/// One point of the HTML report's charts: the worst of its seconds.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Point {
    tick: u64,
    tps_min: f64,
    mspt_max: f64,
    cores_busy: f64,
    single_tps: f64,
    single_mspt: f64,
}

/// Prices a run's regions second by second.
pub(super) struct Forecaster {
    costs: Costs,
    regions: Totals,
    single: Totals,
    second: u64,
    warmup_seconds: u64,
    seconds_per_point: u64,
    points: Vec<Point>,
    largest: Option<(f64, LargestRegion)>,
}

impl Forecaster {
    pub(super) fn new(scenario: &Scenario, costs: Costs) -> Self {
        let seconds = scenario.duration_ticks().div_ceil(TICKS_PER_SECOND);
        Self {
            regions: Totals::new(costs.cores as usize),
            single: Totals::new(costs.cores as usize),
            costs,
            second: 0,
            warmup_seconds: scenario.warmup_ticks / TICKS_PER_SECOND,
            seconds_per_point: seconds.div_ceil(MAX_POINTS),
            points: Vec::new(),
            largest: None,
        }
    }

    /// The next tick after which the regions' loads are added: the last of a second.
    pub(super) fn next_tick(&self) -> u64 {
        (self.second + 1) * TICKS_PER_SECOND - 1
    }

    /// The regions are `loads`, in order of id, for every second that ends by `tick`.
    pub(super) fn add_loads(&mut self, loads: &[Load], tick: u64) {
        let end = (tick + 1) / TICKS_PER_SECOND;
        let demand = |load: &Load| Demand {
            id: load.region.get(),
            players: load.players,
            cost_ms: self.costs.of(load),
        };
        self.regions.schedule.set(loads.iter().map(demand));
        let mut dimensions = BTreeMap::new();
        for load in loads {
            let whole = dimensions.entry(load.dimension).or_insert(Demand {
                id: load.dimension as u64,
                players: 0,
                cost_ms: 0.0,
            });
            whole.players += load.players;
            whole.cost_ms += self.costs.of(load);
        }
        self.single.schedule.set(dimensions.into_values());
        if end > self.second.max(self.warmup_seconds) {
            self.note_largest(loads);
        }

        let settled = self.second + SETTLING_SECONDS;
        while self.second < end {
            let until = if self.second < settled { self.second + 1 } else { end };
            let weight = until.saturating_sub(self.second.max(self.warmup_seconds));
            let moments = (self.regions.run_second(weight), self.single.run_second(weight));
            self.plot(moments, until);
            self.second = until;
        }
    }

    fn note_largest(&mut self, loads: &[Load]) {
        for load @ &Load { players, entities, chunks, .. } in loads {
            let cost = self.costs.of(load);
            if self.largest.as_ref().is_none_or(|(most, _)| cost > *most) {
                let tick = self.next_tick().max(self.warmup_seconds * TICKS_PER_SECOND);
                let [players, entities, chunks] = [players, entities, chunks].map(|it| it as u64);
                self.largest = Some((cost, LargestRegion { tick, players, entities, chunks }));
            }
        }
    }

    fn plot(&mut self, (regions, single): (SecondStats, SecondStats), until: u64) {
        let (first, last) =
            (self.second / self.seconds_per_point, (until - 1) / self.seconds_per_point);
        let rounded = |figure: f64| round_to(figure, 3);
        for index in first..=last {
            if self.points.len() as u64 == index {
                let tick = index * self.seconds_per_point * TICKS_PER_SECOND;
                let tps = schedule::FULL_TPS;
                self.points.push(Point {
                    tick,
                    tps_min: tps,
                    mspt_max: 0.0,
                    cores_busy: 0.0,
                    single_tps: tps,
                    single_mspt: 0.0,
                });
            }
            let point = &mut self.points[index as usize];
            point.tps_min = point.tps_min.min(rounded(regions.tps_min));
            point.mspt_max = point.mspt_max.max(rounded(regions.mspt_max));
            point.cores_busy = point.cores_busy.max(rounded(regions.cores_busy));
            point.single_tps = point.single_tps.min(rounded(single.tps_min));
            point.single_mspt = point.single_mspt.max(rounded(single.mspt_max));
        }
    }

    pub(super) fn finish(self) -> (Forecast, Vec<Point>) {
        let forecast = Forecast {
            regions: self.regions.outlook(),
            single: self.single.outlook(),
            limit: self.regions.limit(),
            largest: self.largest.map(|(_, region)| region).unwrap_or_default(),
            cost: self.costs,
        };
        (forecast, self.points)
    }
}

/// The last tick of the second that `tick` is in, so that a run's last part-second is forecast too.
pub(super) fn end_of_second(tick: u64) -> u64 {
    (tick + 1).next_multiple_of(TICKS_PER_SECOND) - 1
}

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

/// One reading of a real server's tick.
#[derive(Clone)]
pub(super) struct Observed {
    pub(super) tick: u64,
    pub(super) mspt: f64,
    /// Whether it is of one thread that ticks everything, and not of the busiest region.
    pub(super) is_classic: bool,
    pub(super) origin: Origin,
}

impl Costs {
    pub(super) fn of(&self, load: &Load) -> f64 {
        self.player_ms * load.players as f64
            + self.pair_ms * load.pairs as f64
            + self.entity_ms * load.entities as f64
            + self.chunk_ms * load.chunks as f64
    }

    pub(super) fn scaled(&self, factor: f64) -> Self {
        Self {
            cores: self.cores,
            player_ms: self.player_ms * factor,
            pair_ms: self.pair_ms * factor,
            entity_ms: self.entity_ms * factor,
            chunk_ms: self.chunk_ms * factor,
            scale: self.scale * factor,
        }
    }
}

impl CostSpec {
    /// The costs that fit the reading, if there is one. `loads` are the regions at its time.
    pub(super) fn fitted(&self, loads: &[Load]) -> Result<Costs, ScenarioError> {
        let Some(Observed { mspt, is_classic, origin, .. }) = &self.observed else {
            return Ok(self.costs.clone());
        };
        let ticks = loads.iter().map(|load| self.costs.of(load));
        let scale = mspt / if *is_classic { ticks.sum() } else { ticks.fold(0.0, f64::max) };
        if !scale.is_finite() {
            let cause = "no region costs anything at the time of `observed`";
            return Err(
                origin.error(cause, "choose a time when players are online, and costs above 0")
            );
        }
        Ok(self.costs.scaled(scale))
    }
}

impl Scenario {
    /// Within how many chunks players see each other, if that costs anything.
    pub(super) fn sight(&self) -> Option<u32> {
        self.cost.as_ref().filter(|it| it.costs.pair_ms > 0.0).map(|_| self.world.view_distance)
    }

    pub(crate) fn has_reading(&self) -> bool {
        self.cost.as_ref().is_some_and(|spec| spec.observed.is_some())
    }

    /// Takes costs that were fitted elsewhere, in place of its own reading. It keeps its cores.
    pub(crate) fn adopt_costs(&mut self, fitted: &Costs) {
        if let Some(spec) = &mut self.cost {
            let costs = Costs { cores: spec.costs.cores, ..fitted.clone() };
            *spec = CostSpec { costs, observed: None };
        }
    }
}

/// Keeps something from the time of the forecast's longest tick.
pub(super) struct AtLongestTick<T> {
    costs: Costs,
    warmup_seconds: u64,
    longest_ms: f64,
    pub(super) kept: Option<T>,
}

impl<T> AtLongestTick<T> {
    pub(super) fn new(scenario: &Scenario, costs: Costs) -> Self {
        let warmup_seconds = scenario.warmup_ticks / TICKS_PER_SECOND;
        Self { costs, warmup_seconds, longest_ms: f64::NEG_INFINITY, kept: None }
    }

    /// The regions are `loads` up to `tick`.
    pub(super) fn offer(&mut self, loads: &[Load], tick: u64, make: impl FnOnce(&Load) -> T) {
        let costs = loads.iter().map(|load| (self.costs.of(load), load));
        let longest = costs.reduce(|first, other| if other.0 > first.0 { other } else { first });
        if let Some((ms, load)) = longest.filter(|(ms, _)| *ms > self.longest_ms)
            && (tick + 1) / TICKS_PER_SECOND > self.warmup_seconds
        {
            self.longest_ms = ms;
            self.kept = Some(make(load));
        }
    }
}

/// One point of the HTML report's charts: the worst of its seconds.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Point {
    pub(super) tick: u64,
    pub(super) tps_min: f64,
    mspt_max: f64,
    cores_busy: f64,
    single_tps: f64,
    single_mspt: f64,
    pub(super) classic_tps: f64,
    classic_mspt: f64,
}

/// Prices a run's regions second by second.
pub(super) struct Forecaster {
    costs: Costs,
    regions: Totals,
    single: Totals,
    classic: Totals,
    has_single_regions: bool,
    second: u64,
    warmup_seconds: u64,
    seconds_per_point: u64,
    points: Vec<Point>,
    largest: AtLongestTick<LargestRegion>,
}

impl Forecaster {
    pub(super) fn new(scenario: &Scenario, costs: Costs) -> Self {
        let seconds = scenario.duration_ticks().div_ceil(TICKS_PER_SECOND);
        Self {
            regions: Totals::new(costs.cores as usize),
            single: Totals::new(costs.cores as usize),
            classic: Totals::new(1),
            has_single_regions: scenario.regions.single,
            largest: AtLongestTick::new(scenario, costs.clone()),
            costs,
            second: 0,
            warmup_seconds: scenario.warmup_ticks / TICKS_PER_SECOND,
            seconds_per_point: seconds.div_ceil(MAX_POINTS),
            points: Vec::new(),
        }
    }

    /// The next tick after which the regions' loads are added: the last of a second.
    pub(super) fn next_tick(&self) -> u64 {
        (self.second + 1) * TICKS_PER_SECOND - 1
    }

    /// The regions are `loads`, in order of id, for every second that ends by `tick`.
    pub(super) fn add_loads(&mut self, loads: &[Load], tick: u64) {
        let end = (tick + 1) / TICKS_PER_SECOND;
        self.set_demands(loads);
        if end > self.second {
            let first = self.next_tick().max(self.warmup_seconds * TICKS_PER_SECOND);
            self.largest.offer(loads, tick, |load| LargestRegion {
                tick: first,
                players: load.players as u64,
                entities: load.entities as u64,
                chunks: load.chunks as u64,
            });
        }

        let settled = self.second + SETTLING_SECONDS;
        while self.second < end {
            let until = if self.second < settled { self.second + 1 } else { end };
            let weight = until.saturating_sub(self.second.max(self.warmup_seconds));
            let all = [&mut self.regions, &mut self.single, &mut self.classic];
            let moments = all.map(|totals| totals.run_second(weight));
            self.plot(moments, until);
            self.second = until;
        }
    }

    fn set_demands(&mut self, loads: &[Load]) {
        let demands = |group: fn(&Load) -> u64| {
            let mut groups = BTreeMap::new();
            for load in loads {
                let id = group(load);
                let demand = groups.entry(id).or_insert(Demand { id, players: 0, cost_ms: 0.0 });
                demand.players += load.players;
                demand.cost_ms += self.costs.of(load);
            }
            groups.into_values()
        };
        // One core that ticks whole dimensions is a classic server: it takes each once a tick.
        let by_dimension: fn(&Load) -> u64 =
            if self.costs.cores == 1 { |_| 0 } else { |load| load.dimension as u64 };
        self.classic.schedule.set(demands(|_| 0));
        self.single.schedule.set(demands(by_dimension));
        match self.has_single_regions && self.costs.cores == 1 {
            true => self.regions.schedule.set(demands(|_| 0)),
            false => self.regions.schedule.set(loads.iter().map(|load| Demand {
                id: load.region.get(),
                players: load.players,
                cost_ms: self.costs.of(load),
            })),
        }
    }

    fn plot(&mut self, [regions, single, classic]: [SecondStats; 3], until: u64) {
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
                    classic_tps: tps,
                    classic_mspt: 0.0,
                });
            }
            let point = &mut self.points[index as usize];
            point.tps_min = point.tps_min.min(rounded(regions.tps_min));
            point.mspt_max = point.mspt_max.max(rounded(regions.mspt_max));
            point.cores_busy = point.cores_busy.max(rounded(regions.cores_busy));
            point.single_tps = point.single_tps.min(rounded(single.tps_min));
            point.single_mspt = point.single_mspt.max(rounded(single.mspt_max));
            point.classic_tps = point.classic_tps.min(rounded(classic.tps_min));
            point.classic_mspt = point.classic_mspt.max(rounded(classic.mspt_max));
        }
    }

    pub(super) fn finish(self) -> (Forecast, Vec<Point>) {
        let forecast = Forecast {
            regions: self.regions.outlook(),
            single: self.single.outlook(),
            classic: self.classic.outlook(),
            limit: self.regions.limit(),
            largest: self.largest.kept.unwrap_or_default(),
            cost: self.costs,
        };
        (forecast, self.points)
    }
}

/// The last tick of the second that `tick` is in, so that a run's last part-second is forecast too.
pub(super) fn end_of_second(tick: u64) -> u64 {
    (tick + 1).next_multiple_of(TICKS_PER_SECOND) - 1
}

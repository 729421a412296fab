//! Feeds a forecast from a running engine, whose regions have real entities.

use std::time::Duration;

use chunkloom_actors::sim::{Load, Survey};

use super::observers::Forecasted;
use crate::scenario::Scenario;
use crate::scenario::forecast::{AtLongestTick, CostSpec, Forecaster, end_of_second};
use crate::scenario::report::Costs;
use crate::{Engine, Error};

/// How long a reading waits for a region that is in a tick.
const SURVEY_TIMEOUT: Duration = Duration::from_millis(400);

pub(super) struct ForecastFeed<'a> {
    scenario: &'a Scenario,
    spec: &'a CostSpec,
    /// What a `regions_only` run gives, for a run that ends before `observed`.
    fallback: Costs,
    forecaster: Option<Forecaster>,
    /// The readings from before the costs are known, each with its tick.
    waiting: Vec<(Vec<Load>, u64)>,
    next_tick: u64,
    longest: AtLongestTick<Survey>,
}

impl<'a> ForecastFeed<'a> {
    pub(super) fn new(scenario: &'a Scenario, costs: Option<Costs>) -> Option<Self> {
        let (spec, fallback) = scenario.cost.as_ref().zip(costs)?;
        let forecaster =
            spec.observed.is_none().then(|| Forecaster::new(scenario, fallback.clone()));
        Some(Self {
            scenario,
            spec,
            longest: AtLongestTick::new(scenario, fallback.clone()),
            fallback,
            forecaster,
            waiting: Vec::new(),
            next_tick: end_of_second(0),
        })
    }

    fn observed_tick(&self) -> Option<u64> {
        self.spec.observed.as_ref().map(|it| it.tick).filter(|_| self.forecaster.is_none())
    }

    pub(super) fn next_tick(&self) -> u64 {
        self.observed_tick().map_or(self.next_tick, |tick| tick.min(self.next_tick))
    }

    /// Reads the regions after `tick`, if that is due or the last.
    pub(super) async fn read(
        &mut self,
        engine: &Engine,
        tick: u64,
        is_last: bool,
    ) -> Result<(), Error> {
        if tick < self.next_tick() && !is_last {
            return Ok(());
        }
        let survey = engine.kernel().survey(Some(SURVEY_TIMEOUT)).await?;
        let loads = survey.loads(&engine.kernel().dimensions(), self.scenario.sight());
        if self.observed_tick().is_some_and(|observed| tick >= observed) {
            let costs = self.spec.fitted(&loads).unwrap_or_else(|_| self.fallback.clone());
            self.forecaster = Some(Forecaster::new(self.scenario, costs));
        }
        let until = if is_last { end_of_second(tick) } else { tick };
        self.longest.offer(&loads, until, |_| survey);
        self.waiting.push((loads, until));
        self.next_tick = end_of_second(tick + 1);
        if let Some(forecaster) = &mut self.forecaster {
            self.waiting.drain(..).for_each(|(loads, tick)| forecaster.add_loads(&loads, tick));
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Forecasted {
        let mut forecaster =
            self.forecaster.unwrap_or_else(|| Forecaster::new(self.scenario, self.fallback));
        self.waiting.into_iter().for_each(|(loads, tick)| forecaster.add_loads(&loads, tick));
        Forecasted::new(forecaster, self.longest.kept)
    }
}

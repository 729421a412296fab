//! `regions_only`: a run with no engine.

use std::pin::pin;
use std::time::Instant;

use chunkloom_actors::model::Options;
use futures_util::FutureExt;

use super::highlights::Highlights;
use super::observers::{self, Forecasted, RunOutput};
use super::replay::Replay;
use super::threads::{ForecastThread, script_thread};
use super::{Controls, RunError, figures};
use crate::engine::process;
use crate::observe::{EventDescriber, EventLog, Moment, Recording, RunInfo};
use crate::scenario::forecast::{AtLongestTick, Forecaster, end_of_second};
use crate::scenario::report::{Costs, Snapshot};
use crate::scenario::{Scenario, ScenarioError};

/// How many ticks are run between looks at the progress bar and at Ctrl-C.
const TICKS_PER_TURN: u32 = 256;

impl Scenario {
    /// The costs of `[cost]`, fitted to the regions at the time of `observed`.
    pub(crate) async fn fitted_costs(&self) -> Result<Option<Costs>, ScenarioError> {
        let Some(spec) = &self.cost else { return Ok(None) };
        let Some(observed) = &spec.observed else { return spec.fitted(&[]).map(Some) };
        let mut play = Replay::quiet(self);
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
        let wants_longest = |_: &Costs| controls.outputs.html;
        let mut longest =
            costs.clone().filter(wants_longest).map(|it| AtLongestTick::new(self, it));
        let mut forecast_thread =
            costs.map(|costs| ForecastThread::start(Forecaster::new(self, costs)));
        let outputs = controls.outputs;
        let mut stop = pin!(controls.stop);
        let mut recording = outputs.html.then(|| Recording::new(5));
        let mut event_log =
            (outputs.html || outputs.events.is_some()).then(|| EventLog::new(outputs.events));
        let mut highlights = Highlights::default();
        let mut describer = EventDescriber::default();
        let mut play = Replay::new(self, script_thread(self.script().by_chunks()));
        let mut report = self.blank_report();
        let mut turn = 0;
        let mut snapshot_ticks = self.snapshot_ticks.iter().copied().peekable();

        while let Some((tick, last)) = play.advance() {
            let mut moment = Moment::default();
            for event in play.regions_only.events.iter_mut().flat_map(|events| events.drain(..)) {
                moment.note(&event);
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
            if let Some(thread) = forecast_thread.as_mut().filter(|it| it.is_due(forecast_tick)) {
                let loads = play.loads();
                if let Some(longest) = &mut longest {
                    longest.offer(&loads, forecast_tick, |_| play.regions_only.survey());
                }
                thread.add_loads(loads, forecast_tick);
            }
            if let Some(recording) = &mut recording {
                if recording.wants(&moment) {
                    recording.add_moment(tick, &moment, play.regions_only.survey(), &self.regions);
                }
                play.record(recording, last, is_end);
            }
            report.run.ticks = last + 1;
            if is_end {
                break;
            }
        }

        let forecasted = match forecast_thread {
            Some(it) => Some(Forecasted::new(it.finish().await?, longest.and_then(|it| it.kept))),
            None => None,
        };
        play.fill(&mut report);
        figures::usage(&mut report, usage);
        report.highlights = highlights.take();
        if let Some(event_log) = &mut event_log {
            event_log.flush();
        }
        let (world, regions) = (self.world.clone(), self.regions.clone());
        let options = Options { world, regions, threads: 1, ..Options::default() };
        let run = self.describe(RunInfo::new(&options, play.dimensions, Vec::new()));
        Ok(observers::conclude(
            self,
            report,
            forecasted,
            (&run, recording, event_log),
            &Default::default(),
        ))
    }
}

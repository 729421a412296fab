//! Those who watch a run: the dashboard, the log of events, the HTML report and the forecast.

use std::fs::File;
use std::io;

use chunkloom_actors::sim::Survey;
use serde_json::json;
use tokio::sync::oneshot;

use super::forecast_feed::ForecastFeed;
use crate::format::text::clock_time;
use crate::observe::{
    self, EventLog, EventLogThread, Frame, Pictures, Recorder, Recording, RunInfo,
};
use crate::scenario::forecast::{Forecaster, Point};
use crate::scenario::report::{Costs, Forecast};
use crate::scenario::{Report, Scenario};
use crate::{Engine, Error};

/// What is wanted of a run besides its report.
#[derive(Default)]
pub(crate) struct Outputs {
    #[cfg(feature = "dashboard")]
    pub(crate) dashboard: Option<observe::DashboardSocket>,
    pub(crate) events: Option<File>,
    pub(crate) html: bool,
}

/// A run's report, and what has come of its [`Outputs`].
pub(crate) struct RunOutput {
    pub(crate) report: Report,
    pub(crate) html: Option<String>,
    /// Why the file of events is incomplete.
    pub(crate) events_failure: Option<io::Error>,
    /// Why the engine did not end well, though it could be reported on.
    pub(crate) fault: Option<Error>,
}

/// A forecast, with what its page shows.
pub(super) struct Forecasted {
    forecast: Forecast,
    points: Vec<Point>,
    /// The regions at its longest tick.
    longest: Option<Survey>,
}

impl Forecasted {
    pub(super) fn new(forecaster: Forecaster, longest: Option<Survey>) -> Self {
        let (forecast, points) = forecaster.finish();
        Self { forecast, points, longest }
    }
}

pub(super) struct Observers<'a> {
    scenario: &'a Scenario,
    engine: Engine,
    first_tick: u64,
    run: RunInfo,
    #[cfg(feature = "dashboard")]
    _dashboard: Option<observe::Dashboard>,
    event_log_thread: Option<EventLogThread>,
    recorder: Option<Recorder>,
    pictures: Option<oneshot::Receiver<Pictures>>,
    forecast_feed: Option<ForecastFeed<'a>>,
    forecasted: Option<Forecasted>,
}

impl<'a> Observers<'a> {
    pub(super) fn start(
        scenario: &'a Scenario,
        engine: &Engine,
        outputs: Outputs,
        costs: Option<Costs>,
    ) -> Self {
        let run = scenario.describe(RunInfo::of(engine));
        let has_event_log = outputs.html || outputs.events.is_some();
        Self {
            scenario,
            #[cfg(feature = "dashboard")]
            _dashboard: outputs.dashboard.map(|socket| socket.serve(engine, run.clone())),
            event_log_thread: has_event_log.then(|| EventLogThread::start(engine, outputs.events)),
            recorder: outputs.html.then(|| Recorder::new(engine)),
            pictures: None,
            forecasted: None,
            forecast_feed: ForecastFeed::new(scenario, costs),
            first_tick: engine.game_time(),
            engine: engine.clone(),
            run,
        }
    }

    /// Looks at the world after the last tick that has run, if a look is due or this is the last.
    pub(super) async fn look(&mut self, is_last: bool) -> Result<(), Error> {
        let ticks = (self.engine.game_time() - self.first_tick).min(self.scenario.duration_ticks());
        let tick = ticks.saturating_sub(1);
        if let Some(recorder) = &mut self.recorder {
            recorder.record(tick, is_last).await?;
        }
        match &mut self.forecast_feed {
            Some(forecast_feed) => forecast_feed.read(&self.engine, tick, is_last).await,
            None => Ok(()),
        }
    }

    /// Watches a real-time run, beside the script. It ends only if the engine fails.
    pub(super) async fn follow(&mut self) -> Result<(), Error> {
        loop {
            let due = [
                // Any tick may have something that deserves a frame.
                self.recorder.as_ref().map(|_| self.engine.game_time() - self.first_tick),
                self.forecast_feed.as_ref().map(ForecastFeed::next_tick),
            ];
            let Some(due) =
                due.into_iter().flatten().min().filter(|it| *it < self.scenario.duration_ticks())
            else {
                return std::future::pending().await;
            };
            self.engine.reached(self.first_tick + due + 1).await?;
            self.look(false).await?;
        }
    }

    /// Ends the forecast, if there is one.
    pub(super) fn forecast(&mut self) -> Option<Forecast> {
        if let Some(feed) = self.forecast_feed.take() {
            self.forecasted = Some(feed.finish());
        }
        Some(self.forecasted.as_ref()?.forecast.clone())
    }

    pub(super) fn end_run(&mut self) {
        let order = |it: &Recorder| observe::order_pictures(&self.run, &it.recording, &self.engine);
        self.pictures = self.recorder.as_ref().map(order);
        if let Some(event_log_thread) = &self.event_log_thread {
            event_log_thread.end_run(&self.engine);
        }
    }

    /// The engine must have stopped.
    pub(super) async fn finish(mut self, report: Report) -> Result<RunOutput, Error> {
        self.forecast();
        let event_log = match self.event_log_thread {
            Some(event_log_thread) => Some(event_log_thread.finish().await?),
            None => None,
        };
        let recorded = (&self.run, self.recorder.map(|recorder| recorder.recording), event_log);
        Ok(conclude(
            self.scenario,
            report,
            self.forecasted,
            recorded,
            &self.pictures.and_then(|mut it| it.try_recv().ok()).unwrap_or_default(),
        ))
    }
}

/// Adds the forecast to `report`, judges it, and draws its page.
pub(super) fn conclude(
    scenario: &Scenario,
    mut report: Report,
    forecasted: Option<Forecasted>,
    (run, mut recording, event_log): (&RunInfo, Option<Recording>, Option<EventLog>),
    pictures: &Pictures,
) -> RunOutput {
    let charts = forecasted.map(|Forecasted { forecast, points, longest }| {
        if let Some((recording, survey)) = recording.as_mut().zip(longest) {
            recording.keep(Frame::new(forecast.largest.tick, survey, &scenario.regions));
        }
        let labels = [
            "With regions",
            "With one region for each dimension",
            "On a classic server, with one thread",
            "The limit",
            "Costs",
        ];
        let lines = labels.iter().zip(forecast.lines(clock_time));
        let lines: Vec<_> = lines.map(|(label, (_, text))| format!("{label}: {text}.")).collect();
        let cores = report.forecast.insert(forecast).cost.cores;
        json!({ "lines": lines, "cores": cores, "samples": points })
    });
    scenario.judge(&mut report);
    let html = recording.zip(event_log.as_ref()).map(|(recording, event_log)| {
        observe::report_page((run, &report, &charts), &recording, event_log, pictures)
    });
    RunOutput {
        report,
        html,
        events_failure: event_log.and_then(|event_log| event_log.failure),
        fault: None,
    }
}

impl Scenario {
    pub(in crate::scenario) fn describe(&self, mut run: RunInfo) -> RunInfo {
        run.name = self.name.clone();
        run.seed = self.seed.to_string();
        run.duration_ticks = (!self.is_endless).then(|| self.duration_ticks());
        run
    }
}

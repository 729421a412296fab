//! Those who watch a run: the dashboard, the journal of events and the HTML report.

use std::fs::File;
use std::io;

use crate::observe::{self, Camera, Dashboard, DashboardSocket, RunInfo, Scribe};
use crate::scenario::{Report, Scenario};
use crate::{Engine, Error};

/// What is wanted of a run besides its report.
#[derive(Default)]
pub(crate) struct Outputs {
    pub(crate) dashboard: Option<DashboardSocket>,
    pub(crate) events: Option<File>,
    pub(crate) html: bool,
}

/// A run's report, and what has come of its [`Outputs`].
pub(crate) struct Outcome {
    pub(crate) report: Report,
    pub(crate) html: Option<String>,
    /// Why the file of events is incomplete.
    pub(crate) events_failure: Option<io::Error>,
}

pub(super) struct Observers {
    engine: Engine,
    run: RunInfo,
    _dashboard: Option<Dashboard>,
    scribe: Option<Scribe>,
    pub(super) camera: Option<Camera>,
}

impl Observers {
    pub(super) fn start(scenario: &Scenario, engine: &Engine, outputs: Outputs) -> Self {
        let run = scenario.describe(RunInfo::of(engine));
        let has_journal = outputs.html || outputs.events.is_some();
        Self {
            _dashboard: outputs.dashboard.map(|socket| socket.serve(engine, run.clone())),
            scribe: has_journal.then(|| Scribe::start(engine, outputs.events)),
            camera: outputs.html.then(|| Camera::new(engine)),
            engine: engine.clone(),
            run,
        }
    }

    /// Takes the last frame. If that fails the engine has, and its shutdown says why.
    pub(super) async fn end_scenario(&mut self) {
        if let Some(camera) = &mut self.camera {
            camera.shoot(camera.tick(), true).await.ok();
        }
    }

    pub(super) fn end_run(&self) {
        self.scribe.iter().for_each(|scribe| scribe.end_run(&self.engine));
    }

    /// The engine must have stopped.
    pub(super) async fn finish(self, report: Report) -> Result<Outcome, Error> {
        let Some(scribe) = self.scribe else {
            return Ok(Outcome { report, html: None, events_failure: None });
        };
        let journal = scribe.finish().await?;
        let html = self.camera.map(|camera| {
            observe::report_page(
                (&self.run, &report),
                &camera.recording,
                &journal,
                Some(&self.engine),
            )
        });
        Ok(Outcome { report, html, events_failure: journal.failure })
    }
}

impl Scenario {
    pub(in crate::scenario) fn describe(&self, mut run: RunInfo) -> RunInfo {
        (run.name, run.seed) = (self.name.clone(), self.seed.to_string());
        run.duration_ticks = Some(self.duration_ticks());
        run
    }
}

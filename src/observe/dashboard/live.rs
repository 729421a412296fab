//! What the dashboard knows: the recent past, and a frame that all its viewers share.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chunkloom_actors::ports::WorkersReading;
use chunkloom_actors::telemetry::GenerationStatus;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::history::History;
use super::terrain::Terrain;
use crate::observe::event_log::{self, Entry, EventDescriber};
use crate::observe::frame::{Frame, RunInfo};
use crate::observe::sample::{Sample, Sampler};
use crate::{Clock, Engine, Error, Event};

const SAMPLE_PERIOD: Duration = Duration::from_secs(1);
const MAX_SAMPLES: usize = 600;
/// How often it looks whether a lockstep run has got on far enough for a sample.
const LOCKSTEP_PERIOD: Duration = Duration::from_millis(20);
/// By rank, so that faults outlast other events.
const MAX_EVENTS: [usize; 3] = [1000, 200, 200];
/// However many pages are open, a frame is made no more often than this.
const FRAME_LIFE: Duration = Duration::from_millis(500);
/// How long a frame of a lockstep run waits for a region that is in a tick.
const SURVEY_TIMEOUT: Duration = Duration::from_millis(250);

pub(super) struct Live {
    pub(super) engine: Engine,
    pub(super) run: RunInfo,
    pub(super) terrain: Terrain,
    first_tick: u64,
    samples: Mutex<History<Sample, 1>>,
    /// Of the last second, whether or not it has become a part of the history.
    now: Mutex<Option<Sample>>,
    events: Mutex<History<Entry, 3>>,
    frame: tokio::sync::Mutex<Option<(Instant, Arc<RawValue>)>>,
}

/// How many of each a page has had.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Cursors {
    samples: usize,
    events: usize,
}

#[derive(Serialize)]
pub(super) struct State<'a> {
    instance: &'a str,
    frame: Arc<RawValue>,
    now: Sample,
    generation: Generation,
    workers: Option<WorkersReading>,
    troubles: Vec<String>,
    /// Of real clients, by name.
    connections: BTreeMap<Arc<str>, Connection>,
    samples: Vec<Sample>,
    events: Vec<Entry>,
    next_samples: usize,
    next_events: usize,
    terrain: Vec<u64>,
}

#[derive(Serialize)]
struct Connection {
    ping_ms: Option<u128>,
    bytes: u64,
}

#[derive(Serialize)]
struct Generation {
    status: GenerationStatus,
    completed: u64,
    remaining: u64,
    failed: u64,
    rate: f64,
    eta_s: Option<f64>,
    in_flight: u64,
    stored: u64,
    stored_shown: u64,
}

impl Live {
    pub(super) fn new(engine: &Engine, run: RunInfo) -> Self {
        Self {
            engine: engine.clone(),
            run,
            terrain: Terrain::default(),
            first_tick: engine.game_time(),
            samples: Mutex::new(History::new([MAX_SAMPLES])),
            now: Mutex::default(),
            events: Mutex::new(History::new(MAX_EVENTS)),
            frame: tokio::sync::Mutex::default(),
        }
    }

    fn tick(&self) -> u64 {
        self.engine.game_time() - self.first_tick
    }

    fn is_lockstep(&self) -> bool {
        self.engine.kernel().options().clock == Clock::Lockstep
    }

    /// Keeps the history from this call on, until the engine stops.
    pub(super) fn follow(self: Arc<Self>) -> impl Future<Output = ()> {
        let mut events = event_log::subscribe(&self.engine);
        let samplers = [(); 2].map(|()| Sampler::new(&self.engine));
        async move {
            let mut describer = EventDescriber::default();
            let follow_events = async {
                while let Some((time, event)) = events.next().await {
                    if matches!(event, Event::AssetsReloaded { .. }) {
                        self.terrain.renew();
                    }
                    if let Some(entry) = describer.describe(time - self.first_tick, event) {
                        let rank = entry.rank();
                        self.events.lock().push(entry, rank);
                    }
                }
            };
            let [by_seconds, by_ticks] = samplers;
            // A lockstep run may last any time, so its history is spread over its ticks.
            let planned = self.run.duration_ticks.filter(|_| self.is_lockstep());
            tokio::select! {
                () = follow_events => {}
                () = self.sample_each_second(by_seconds, planned.is_none()) => {}
                () = self.sample_whole_run(by_ticks, planned) => {}
            }
        }
    }

    async fn sample_each_second(&self, mut sampler: Sampler, makes_history: bool) {
        loop {
            tokio::time::sleep(SAMPLE_PERIOD).await;
            let sample = sampler.take(&self.engine, self.tick());
            let before = self.now.lock().replace(sample.clone());
            if makes_history && before.is_none_or(|before| before.tick != sample.tick) {
                self.samples.lock().push(sample, 0);
            }
        }
    }

    async fn sample_whole_run(&self, mut sampler: Sampler, planned_ticks: Option<u64>) {
        let (end, mut last) = (planned_ticks.unwrap_or(0), 0);
        while last < end {
            tokio::time::sleep(LOCKSTEP_PERIOD).await;
            if self.tick() >= end.min(last + end.div_ceil(MAX_SAMPLES as u64)) {
                last = self.tick();
                self.samples.lock().push(sampler.take(&self.engine, last), 0);
            }
        }
        std::future::pending().await
    }

    pub(super) async fn state(&self, seen: Cursors) -> Result<State<'_>, Error> {
        let frame = self.frame().await?;
        let readings = self.engine.kernel().readings();
        let counts = &readings.statistics;
        let (samples, next_samples) = self.samples.lock().after(seen.samples);
        let (events, next_events) = self.events.lock().after(seen.events);
        let now = self.now.lock().clone();
        let connections = self.engine.connections().into_iter().map(|it| {
            (it.player, Connection { ping_ms: it.ping.map(|it| it.as_millis()), bytes: it.bytes })
        });
        Ok(State {
            instance: &self.run.instance,
            frame,
            now: now.unwrap_or_else(|| Sample::levels(self.tick(), &readings)),
            generation: Generation {
                status: readings.generation_status,
                completed: counts.background_completed + counts.background_skipped,
                remaining: counts.background_remaining,
                failed: counts.background_failed,
                rate: counts.background_rate,
                eta_s: counts.background_eta.map(|eta| eta.as_secs_f64()),
                in_flight: readings.batches_in_flight,
                stored: counts.stored_chunks,
                stored_shown: counts.stored_chunks_shown,
            },
            workers: readings.workers.clone(),
            troubles: self.engine.kernel().troubles(),
            connections: connections.collect(),
            samples,
            events,
            next_samples,
            next_events,
            terrain: self.terrain.versions(readings.land_changes),
        })
    }

    async fn frame(&self) -> Result<Arc<RawValue>, Error> {
        let mut latest = self.frame.lock().await;
        if let Some((_, frame)) = latest.as_ref().filter(|(at, _)| at.elapsed() < FRAME_LIFE) {
            return Ok(frame.clone());
        }
        let kernel = self.engine.kernel();
        let tick = self.tick();
        // In real time, regions describe themselves often enough without being asked.
        let survey = kernel.survey(self.is_lockstep().then_some(SURVEY_TIMEOUT)).await?;
        let settings = kernel.options().regions.clone();
        // The chains of a crowd take a while, and the actors need these threads.
        let draw = move || to_raw_value(&Frame::new(tick, survey, &settings)).ok();
        let frame =
            tokio::task::spawn_blocking(draw).await.ok().flatten().ok_or(Error::ShutDown)?;
        Ok(latest.insert((Instant::now(), frame.into())).1.clone())
    }
}

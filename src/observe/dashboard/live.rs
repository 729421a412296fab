//! What the dashboard knows: the recent past, and a frame that all its viewers share.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chunkloom_actors::ports::WorkersReading;
use chunkloom_actors::telemetry::GenerationStatus;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::terrain::Terrain;
use crate::observe::event_log::{self, Entry, EventDescriber};
use crate::observe::frame::{Frame, RunInfo};
use crate::observe::sample::{Sample, Sampler};
use crate::{Engine, Error, Event};

const SAMPLE_PERIOD: Duration = Duration::from_secs(1);
const MAX_SAMPLES: usize = 600;
const MAX_EVENTS: usize = 1000;
/// However many pages are open, the regions are asked no more often than this.
const FRAME_LIFE: Duration = Duration::from_millis(500);
/// How long a frame waits for a region that is in a tick.
const SURVEY_TIMEOUT: Duration = Duration::from_millis(250);

pub(super) struct Live {
    pub(super) engine: Engine,
    pub(super) run: RunInfo,
    pub(super) terrain: Terrain,
    first_tick: u64,
    samples: Mutex<Recent<Sample>>,
    events: Mutex<Recent<Entry>>,
    frame: tokio::sync::Mutex<Option<(Instant, Arc<RawValue>)>>,
}

/// The last items, and how many there have ever been.
struct Recent<T> {
    items: VecDeque<T>,
    total: usize,
}

impl<T: Clone> Recent<T> {
    fn new() -> Mutex<Self> {
        Mutex::new(Self { items: VecDeque::new(), total: 0 })
    }

    fn push(&mut self, item: T, limit: usize) {
        self.items.drain(..self.items.len().saturating_sub(limit - 1));
        self.items.push_back(item);
        self.total += 1;
    }

    /// Those after the first `seen`, and the count to ask with next.
    fn after(&self, seen: usize) -> (Vec<T>, usize) {
        let old = self.items.len().saturating_sub(self.total.saturating_sub(seen));
        (self.items.range(old..).cloned().collect(), self.total)
    }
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
    samples: Vec<Sample>,
    events: Vec<Entry>,
    next_samples: usize,
    next_events: usize,
    terrain: Vec<u64>,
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
            samples: Recent::new(),
            events: Recent::new(),
            frame: tokio::sync::Mutex::default(),
        }
    }

    fn tick(&self) -> u64 {
        self.engine.game_time() - self.first_tick
    }

    /// Keeps the history from this call on, until the engine stops.
    pub(super) fn follow(self: Arc<Self>) -> impl Future<Output = ()> {
        let (mut events, mut sampler) =
            (event_log::subscribe(&self.engine), Sampler::new(&self.engine));
        async move {
            let start = tokio::time::Instant::now() + SAMPLE_PERIOD;
            let mut describer = EventDescriber::default();
            let mut timer = tokio::time::interval_at(start, SAMPLE_PERIOD);
            timer.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
            loop {
                tokio::select! {
                    event = events.next() => {
                        let Some((time, event)) = event else { return };
                        if matches!(event, Event::AssetsReloaded { .. }) {
                            self.terrain.renew();
                        }
                        if let Some(entry) = describer.describe(time - self.first_tick, event) {
                            self.events.lock().push(entry, MAX_EVENTS);
                        }
                    }
                    _ = timer.tick() => {
                        let sample = sampler.take(&self.engine, self.tick());
                        self.samples.lock().push(sample, MAX_SAMPLES);
                    }
                }
            }
        }
    }

    pub(super) async fn state(&self, seen: Cursors) -> Result<State<'_>, Error> {
        let frame = self.frame().await?;
        let readings = self.engine.kernel().readings();
        let counts = &readings.statistics;
        let (samples, next_samples) = self.samples.lock().after(seen.samples);
        let (events, next_events) = self.events.lock().after(seen.events);
        let now = self.samples.lock().items.back().cloned();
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
        let survey = kernel.survey(SURVEY_TIMEOUT).await?;
        let settings = kernel.options().regions.clone();
        // The chains of a crowd take a while, and the actors need these threads.
        let draw = move || to_raw_value(&Frame::new(tick, survey, &settings)).ok();
        let frame =
            tokio::task::spawn_blocking(draw).await.ok().flatten().ok_or(Error::ShutDown)?;
        Ok(latest.insert((Instant::now(), frame.into())).1.clone())
    }
}

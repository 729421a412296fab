//! The parts of a `regions_only` run that can have another core: the script and the forecast.

use std::sync::mpsc::{self, SyncSender};

use chunkloom_actors::sim::Load;
use tokio::task::{JoinHandle, spawn_blocking};

use crate::scenario::forecast::{Forecaster, end_of_second};
use crate::scenario::script::{Input, Script};

/// How many ticks, or seconds, go over in one message, and how many messages may wait.
const BATCH: usize = 256;
const BATCHES: usize = 8;

/// The ticks that have inputs, in order.
pub(super) type ScriptInputs = Box<dyn Iterator<Item = (u64, Vec<Input>)> + Send>;

pub(super) fn busy_ticks(mut script: Script) -> impl Iterator<Item = (u64, Vec<Input>)> {
    std::iter::from_fn(move || {
        let tick = script.next_tick()?;
        let mut inputs = Vec::with_capacity(8);
        script.advance(tick, &mut inputs);
        Some((tick, inputs))
    })
}

pub(super) fn script_thread(script: Script) -> ScriptInputs {
    let (sender, receiver) = mpsc::sync_channel(BATCHES);
    spawn_blocking(move || {
        let mut ticks = busy_ticks(script);
        let batch = || Some(ticks.by_ref().take(BATCH).collect::<Vec<_>>());
        std::iter::from_fn(batch).take_while(|it| !it.is_empty()).all(|it| sender.send(it).is_ok())
    });
    Box::new(receiver.into_iter().flatten())
}

pub(super) struct ForecastThread {
    next_tick: u64,
    batch: Vec<(Vec<Load>, u64)>,
    sender: SyncSender<Vec<(Vec<Load>, u64)>>,
    forecaster: JoinHandle<Forecaster>,
}

impl ForecastThread {
    pub(super) fn start(mut forecaster: Forecaster) -> Self {
        let next_tick = forecaster.next_tick();
        let (sender, receiver) = mpsc::sync_channel::<Vec<(Vec<_>, _)>>(BATCHES);
        let forecaster = spawn_blocking(move || {
            receiver
                .into_iter()
                .flatten()
                .for_each(|(loads, tick)| forecaster.add_loads(&loads, tick));
            forecaster
        });
        Self { next_tick, batch: Vec::new(), sender, forecaster }
    }

    /// Whether a second has ended by `tick`.
    pub(super) fn is_due(&self, tick: u64) -> bool {
        self.next_tick <= tick
    }

    /// As [`Forecaster::add_loads`].
    pub(super) fn add_loads(&mut self, loads: Vec<Load>, tick: u64) {
        self.next_tick = end_of_second(tick + 1);
        self.batch.push((loads, tick));
        if self.batch.len() == BATCH {
            self.sender.send(std::mem::take(&mut self.batch)).ok();
        }
    }

    pub(super) async fn finish(self) -> Result<Forecaster, crate::Error> {
        self.sender.send(self.batch).ok();
        drop(self.sender);
        self.forecaster.await.map_err(|error| crate::Error::Fault(error.to_string()))
    }
}

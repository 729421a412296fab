//! The network actor: what each client of distant terrain has and needs. A child for each client
//! paces what is sent to it.

mod catalogue;
mod client;
mod pacer;
mod scheduler;

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

pub(crate) use self::catalogue::CACHE_BYTES;
use self::pacer::Pacer;
use self::scheduler::{Step, TileScheduler};
use super::protocol::{
    Activity, Address, BackgroundMessage, BuildKey, CLIENTS_WAIT, ClientId, ClientMessage, Frame,
    Gather, JobKind, Lifecycle, LiveSettings, LodMessage, Machine, Message, Outbox, Output,
    Purpose,
};
use super::sources::Sources;
use crate::model::{BatchPos, DistanceGraph, Error, Standing};
use crate::ports::FastPath;
use crate::telemetry::Telemetry;

const RETRY_AFTER: Duration = Duration::from_secs(5);

pub(crate) struct Lod {
    sources: Arc<Sources>,
    lifecycle: Arc<Lifecycle>,
    telemetry: Arc<Telemetry>,
    /// What those wait for who want the horizon settled.
    activity: Arc<Activity>,
    scheduler: TileScheduler,
    /// Whether each client is in this process.
    clients: FxHashMap<ClientId, bool>,
}

impl Machine for Lod {
    fn handle(&mut self, message: Message, now: Instant, out: &mut Outbox) {
        let Message::Lod(message) = message else { return };
        let scheduler = &mut self.scheduler;
        match message {
            LodMessage::Connect { request, reply, .. } if !scheduler.has_room_for(&request) => {
                out.reply(reply, Err(Error::TooManyClients(scheduler.settings.lod.max_clients)));
            }
            LodMessage::Connect { id, request, held, frames, reply } => {
                let bandwidth = scheduler.settings.lod.max_bandwidth;
                let pacer = Pacer::new(id, frames, bandwidth, self.telemetry.clone(), now);
                out.push(Output::Start(Address::Client(id), Box::new(pacer)));
                scheduler.connect(id, request, held);
                self.clients.insert(id, request.is_local);
                self.count_clients();
                out.reply(reply, Ok(()));
            }
            LodMessage::Moved(id, position) => {
                let mut position = position.lock();
                position.is_announced = false;
                let (dimension, center) = (position.dimension, position.center);
                drop(position);
                scheduler.move_client(id, dimension, center);
            }
            LodMessage::Delivered(id) => scheduler.delivered(id),
            LodMessage::Disconnect(id) => {
                scheduler.disconnect(id);
                out.extend(
                    self.clients.remove(&id).map(|_| Message::Client(id, ClientMessage::Close)),
                );
                self.count_clients();
            }
            LodMessage::Configure(settings) => {
                let cap = || ClientMessage::Bandwidth(settings.lod.max_bandwidth);
                out.extend(self.clients.keys().map(|id| Message::Client(*id, cap())));
                out.send(BackgroundMessage::Configure(settings.clone()));
                scheduler.configure(*settings);
            }
            LodMessage::Retry => scheduler.retry(),
            LodMessage::Resample(dimension) => scheduler.resample(dimension),
            LodMessage::Outdated(id, demand, batches) => {
                scheduler.await_refreshes(id, demand, batches)
            }
            LodMessage::DimensionRemoved(dimension) => scheduler.forget(dimension),
            LodMessage::Batch((dimension, _), _)
            | LodMessage::Lost(BuildKey { dimension, .. }, _)
                if self.sources.dimensions.standing(dimension) == Standing::Closed => {}
            LodMessage::Batch(batch, news) => scheduler.hear(batch, news),
            // Builds fail once the store has closed, and that is no news.
            LodMessage::Built(..) | LodMessage::Lost(..)
                if self.lifecycle.check_running().is_err() => {}
            LodMessage::Built(key, pieces) => scheduler.built(key, Some(pieces)),
            LodMessage::Lost(key, batches) => {
                out.send(BackgroundMessage::Lost(batches));
                scheduler.built(key, None);
            }
            LodMessage::Tile { dimension, key, exact, reply } => {
                // Sampling is far quicker than reading the many batches of a coarse tile.
                let samples = self.sources.fast_path(dimension) != FastPath::None;
                let finished = match exact || !samples {
                    true => scheduler.finished_in(dimension, key),
                    false => Vec::new(),
                };
                let sources = self.sources.clone();
                out.run(JobKind::Horizon, now + CLIENTS_WAIT, move |_| {
                    if !reply.is_canceled() {
                        reply.send(sources.build_tile((dimension, key), &finished, samples).0).ok();
                    }
                    None
                });
            }
        }
        let failure = self.scheduler.failure().cloned();
        let mut figures = self.telemetry.figures();
        figures.cached_tile_bytes = self.scheduler.cached_bytes() as u64;
        figures.horizon_failure = failure;
        drop(figures);
        self.scheduler.take_steps().into_iter().for_each(|step| self.take(step, now, out));
    }
}

impl Lod {
    /// `finished` has the finished batches of each dimension.
    pub(crate) fn new(
        sources: Arc<Sources>,
        settings: LiveSettings,
        finished: Vec<DistanceGraph>,
        lifecycle: Arc<Lifecycle>,
        telemetry: Arc<Telemetry>,
        activity: Arc<Activity>,
    ) -> Self {
        let scheduler = TileScheduler::new(sources.clone(), settings, finished);
        Self { sources, lifecycle, telemetry, activity, scheduler, clients: FxHashMap::default() }
    }

    fn count_clients(&self) {
        let remote = self.clients.values().filter(|is_local| !**is_local).count();
        let mut figures = self.telemetry.figures();
        figures.lod_clients = self.clients.len() as u64;
        figures.remote_clients = remote as u64;
    }

    fn take(&self, step: Step, now: Instant, out: &mut Outbox) {
        match step {
            Step::Send(client, bytes) => {
                let Some(is_local) = self.clients.get(&client) else { return };
                let frame = Frame { bytes, _busy: is_local.then(|| self.activity.busy()) };
                out.send(Message::Client(client, ClientMessage::Frame(frame)));
            }
            Step::Build(key, ..) if key.is_full => {
                out.send(Gather::begin(Purpose::FullDetail(key), &self.activity));
            }
            Step::Build(key, finished, samples) => {
                self.build_tile(key, finished, samples, now, out)
            }
            Step::DimensionRemoved(id) => out.send(BackgroundMessage::DimensionRemoved(id)),
            Step::RetryLater => out.send_at(now + RETRY_AFTER, LodMessage::Retry),
            Step::Demand(client, demand) => out.send(BackgroundMessage::Demand(client, demand)),
        }
    }

    fn build_tile(
        &self,
        key: BuildKey,
        finished: Vec<BatchPos>,
        samples: bool,
        now: Instant,
        out: &mut Outbox,
    ) {
        let sources = self.sources.clone();
        out.run(JobKind::Horizon, now + CLIENTS_WAIT, move |_| {
            let (piece, lost) = sources.build_tile((key.dimension, key.tile), &finished, samples);
            Some(Message::Lod(match lost.is_empty() {
                true => LodMessage::Built(key, piece.map(|piece| vec![piece])),
                false => LodMessage::Lost(key, lost),
            }))
        });
    }
}

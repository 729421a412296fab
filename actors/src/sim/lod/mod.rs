//! The network actor: what each client of distant terrain has and needs. A child for each client
//! paces what is sent to it.

mod cache;
mod client;
mod pacer;
mod progress;
mod scheduler;

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

pub(crate) use self::cache::CACHE_BYTES;
use self::pacer::Pacer;
pub(crate) use self::progress::Progress as LodProgress;
use self::scheduler::{Step, TileScheduler};
use super::protocol::{
    Activity, Address, BackgroundMessage, BuildKey, CLIENTS_WAIT, ClientId, ClientMessage, Form,
    Frame, Gather, JobKind, LandOrder, Lifecycle, LiveSettings, LodMessage, Machine, Message,
    Outbox, Output, Purpose, Wanted,
};
use super::sources::{Sources, TileParts};
use crate::model::{Error, Standing, guarded};
use crate::ports::ChangedLand;
use crate::telemetry::Telemetry;

const RETRY_AFTER: Duration = Duration::from_secs(5);
/// For how long after a map has asked for a tile its stored land is worked on.
const MAP_PATIENCE: Duration = Duration::from_secs(10);
/// The least time between two looks at a base's files, which take a hundredth of the time at most.
const CHECK_PERIOD: Duration = Duration::from_secs(2);
const CHECK_TIME_SHARE: u32 = 100;
const LOG_PERIOD: Duration = Duration::from_secs(5);

pub(crate) struct Lod {
    sources: Arc<Sources>,
    lifecycle: Arc<Lifecycle>,
    telemetry: Arc<Telemetry>,
    /// What those wait for who want the horizon settled.
    activity: Arc<Activity>,
    scheduler: TileScheduler,
    /// Whether each client is in this process.
    clients: FxHashMap<ClientId, bool>,
    /// When the progress of stored land was last logged.
    logged_at: Option<Instant>,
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
            LodMessage::CheckStore => self.check_store(now, out),
            LodMessage::StoreChecked(changes, took) => {
                for ChangedLand { dimension, batches } in changes {
                    if let Some(id) = self.sources.dimensions.find(&dimension) {
                        out.send(BackgroundMessage::Changed(
                            id,
                            scheduler.land_changed(id, &batches),
                        ));
                    }
                }
                out.send_at(
                    now + CHECK_PERIOD.max(took * CHECK_TIME_SHARE),
                    LodMessage::CheckStore,
                );
                self.count_stored(now);
            }
            LodMessage::Batch { batch: (dimension, _), .. }
            | LodMessage::Lost(BuildKey { dimension, .. }, _)
                if self.sources.dimensions.standing(dimension) == Standing::Closed => {}
            LodMessage::Batch { batch, news, is_settled } => {
                scheduler.hear(batch, news, is_settled);
                self.count_stored(now);
            }
            // Builds fail once the store has closed, and that is no news.
            LodMessage::Built(key, _) | LodMessage::Lost(key, _)
                if self.lifecycle.check_running().is_err() && key.form != Form::MapTile => {}
            LodMessage::Built(key, pieces) => scheduler.built(key, Some(pieces)),
            LodMessage::Lost(key, batches) => {
                out.send(BackgroundMessage::Lost(batches));
                scheduler.built(key, None);
            }
            LodMessage::Cancelled(key) => scheduler.cancelled(key),
            LodMessage::Tile(dimension, key, reply) => scheduler.map_tile((dimension, key), reply),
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
    /// `progress` has an item for each dimension.
    pub(crate) fn new(
        sources: Arc<Sources>,
        settings: LiveSettings,
        progress: Vec<LodProgress>,
        lifecycle: Arc<Lifecycle>,
        telemetry: Arc<Telemetry>,
        activity: Arc<Activity>,
    ) -> Self {
        let scheduler = TileScheduler::new(sources.clone(), settings, progress);
        let mut counts = telemetry.counts();
        (counts.stored_chunks, counts.stored_chunks_shown) = scheduler.stored_counts();
        drop(counts);
        let clients = FxHashMap::default();
        Self { sources, lifecycle, telemetry, activity, scheduler, clients, logged_at: None }
    }

    fn count_stored(&mut self, now: Instant) {
        let (stored, shown) = self.scheduler.stored_counts();
        let mut counts = self.telemetry.counts();
        counts.stored_chunks = stored;
        let has_grown = std::mem::replace(&mut counts.stored_chunks_shown, shown) < shown;
        drop(counts);
        // Work that is soon over is not worth a line.
        if has_grown && now >= *self.logged_at.get_or_insert(now) + LOG_PERIOD {
            self.logged_at = Some(now);
            tracing::info!("distant terrain has {shown} of the {stored} stored chunks");
        }
    }

    fn check_store(&self, now: Instant, out: &mut Outbox) {
        let store = self.sources.store.clone();
        out.run(JobKind::Disk, now, move |runner| {
            let began = runner.now();
            let changes = guarded(|| store.changed_land().map_err(|it| it.to_string())).flatten();
            // A file may go while its folder is read, and the next look will tell.
            let changes = changes.unwrap_or_else(|reason| {
                tracing::debug!(reason, "cannot look for changes in the base");
                Some(Vec::new())
            });
            Some(LodMessage::StoreChecked(changes?, runner.now() - began).into())
        });
    }

    fn count_clients(&self) {
        let remote = self.clients.values().filter(|is_local| !**is_local).count();
        let mut figures = self.telemetry.figures();
        figures.lod_clients = self.clients.len() as u64;
        figures.remote_clients = remote as u64;
    }

    fn take(&self, step: Step, now: Instant, out: &mut Outbox) {
        match step {
            Step::Send { client, bytes, is_replacement } => {
                let Some(is_local) = self.clients.get(&client) else { return };
                let _busy = is_local.then(|| self.activity.busy());
                let frame = Frame { bytes, is_replacement, _busy };
                out.send(Message::Client(client, ClientMessage::Frame(frame)));
            }
            Step::Answer(reply, answer) => out.reply(reply, answer),
            Step::BuildChunks(key, interest) => {
                let purpose = Purpose::FullDetail(key, Wanted::While(interest));
                out.send(Gather::begin(purpose, &self.activity));
            }
            Step::BuildTile(key, parts, interest) => {
                self.build_tile(key, parts, Wanted::While(interest), now, out)
            }
            Step::Order(BuildKey { dimension, tile, .. }, batches, interest) => {
                let wanted = interest.map_or(Wanted::Until(now + MAP_PATIENCE), Wanted::While);
                out.send(BackgroundMessage::Order(LandOrder { dimension, tile, batches, wanted }));
            }
            Step::DimensionRemoved(id) => out.send(BackgroundMessage::DimensionRemoved(id)),
            Step::RetryLater => out.send_at(now + RETRY_AFTER, LodMessage::Retry),
            Step::Demand(client, demand) => out.send(BackgroundMessage::Demand(client, demand)),
        }
    }

    fn build_tile(
        &self,
        key: BuildKey,
        parts: TileParts,
        wanted: Wanted,
        now: Instant,
        out: &mut Outbox,
    ) {
        let sources = self.sources.clone();
        out.run(JobKind::Horizon, now + CLIENTS_WAIT, move |runner| {
            if !wanted.is_still(runner.now()) {
                return Some(LodMessage::Cancelled(key).into());
            }
            let (piece, lost) = sources.build_tile((key.dimension, key.tile), &parts);
            Some(Message::Lod(match lost.is_empty() {
                true => LodMessage::Built(key, piece.map(|piece| vec![piece])),
                false => LodMessage::Lost(key, lost),
            }))
        });
    }
}

//! Background generation: starts the batches that its [`Scheduler`] picks, here or on other
//! machines, and passes their results to storage and the network actor.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_channel::oneshot;

use super::Jobs;
use super::scheduler::{Completion, Scheduler};
use crate::model::{ChunkPos, DimensionId, Square};
use crate::ports::{BatchOrder, Workers};
use crate::sim::protocol::{
    Action, Activity, Attempt, BackgroundMessage, BatchNews, BatchResult, Busy, CLIENTS_WAIT,
    Cause, Gather, GeneratedBatch, JobKind, LodMessage, NEW_BATCHES_WAIT, Outbox, Purpose,
    StorageMessage, WorldClock,
};

/// How often the rate and the remaining chunks are worked out while there is work.
const PROGRESS_PERIOD: Duration = Duration::from_millis(200);
/// How far beyond a player's view chunks are saved whole.
const PROMOTION_MARGIN: i32 = 2;

pub(crate) struct Background {
    jobs: Arc<Jobs>,
    workers: Option<Arc<dyn Workers>>,
    clock: Arc<WorldClock>,
    /// What those wait for who want the horizon settled.
    activity: Arc<Activity>,
    view_distance: u32,
    /// Whether the store outlives the engine.
    durable: bool,
    scheduler: Scheduler,
    /// The timers that are out. One that is no longer needed is left to ring.
    alarms: BTreeSet<Instant>,
    /// While something will become due with no message, that counts as activity.
    waiting: Option<Busy>,
    /// When progress was last worked out, and the chunks that have been finished since.
    progress: (Instant, u64),
}

impl Background {
    pub(crate) fn new(
        jobs: Arc<Jobs>,
        scheduler: Scheduler,
        workers: Option<Arc<dyn Workers>>,
        (clock, activity): (Arc<WorldClock>, Arc<Activity>),
        (view_distance, durable): (u32, bool),
        now: Instant,
    ) -> Self {
        scheduler.publish_status(&mut jobs.telemetry.figures());
        Self {
            jobs,
            workers,
            clock,
            activity,
            view_distance,
            durable,
            scheduler,
            alarms: BTreeSet::new(),
            waiting: None,
            progress: (now, 0),
        }
    }

    pub(super) fn stop(&mut self) {
        self.waiting = None;
    }

    pub(super) fn handle(&mut self, message: BackgroundMessage, now: Instant, out: &mut Outbox) {
        let is_tick = matches!(message, BackgroundMessage::Ticked { .. });
        match message {
            BackgroundMessage::Demand(client, demand) => {
                self.scheduler.set_demand(client, demand, now);
                if let Some(demand) = demand {
                    out.send(LodMessage::Outdated(
                        client,
                        demand,
                        self.scheduler.outdated_in(demand),
                    ));
                }
            }
            BackgroundMessage::Configure(settings) => self.scheduler.configure(*settings),
            BackgroundMessage::Gathered(gather) => return self.finish(gather, now, out),
            BackgroundMessage::Remote(gather, remote) => match (&gather.purpose, remote) {
                (&Purpose::Batch(attempt), Some(remote)) => {
                    let made = GeneratedBatch {
                        tile: remote.tile.clone(),
                        generated: Vec::new(),
                        remote: Some(*remote),
                        damaged: 0,
                        has_unsaved_edits: gather.has_unsaved_edits,
                    };
                    self.accept(attempt, made, out);
                }
                _ => return self.finish_here(*gather, now, out),
            },
            BackgroundMessage::Made(attempt, Ok(made)) => self.accept(attempt, *made, out),
            BackgroundMessage::Made(attempt, Err(reason)) => {
                self.reject(attempt, &reason, now, out)
            }
            BackgroundMessage::Ticked { dimension, edited, approached } => {
                self.follow(dimension, edited, approached, now);
            }
            BackgroundMessage::Lost(batches) => {
                batches.into_iter().for_each(|it| self.scheduler.lost(it))
            }
            BackgroundMessage::Order(order) => self.scheduler.order(order, now),
            BackgroundMessage::Changed(dimension, batches) => {
                self.jobs.telemetry.figures().land_changes += 1;
                batches.into_iter().for_each(|it| self.scheduler.outdate((dimension, it), now));
            }
            BackgroundMessage::DimensionRemoved(dimension) => self.scheduler.forget(dimension),
            BackgroundMessage::Frontiers(reply) => {
                return out.reply(reply, self.scheduler.frontiers(&self.jobs.sources.dimensions));
            }
            BackgroundMessage::Hurry => self.scheduler.hurry(now),
            BackgroundMessage::Wake => {
                self.alarms.pop_first();
                for attempt in self.scheduler.hung(now) {
                    self.reject(attempt, "it hangs", now, out);
                }
            }
        }
        self.start_batches(now, out);
        if !is_tick {
            self.publish_progress(now);
        }
        self.scheduler.publish_status(&mut self.jobs.telemetry.figures());
        self.set_alarm(out);
    }

    fn start_batches(&mut self, now: Instant, out: &mut Outbox) {
        let slowest_tps =
            self.jobs.telemetry.figures().slow_rates.values().copied().reduce(f64::min);
        self.scheduler.remote_capacity = self.workers.as_ref().map_or(0, |it| it.capacity());
        while let Some(attempt) = self.scheduler.next(slowest_tps, now) {
            out.send(Gather::begin(Purpose::Batch(attempt), &self.activity));
        }
    }

    /// A new batch of which nobody here has anything goes to another machine, if there is one.
    fn finish(&self, gather: Box<Gather>, now: Instant, out: &mut Outbox) {
        let (id, batch) = gather.purpose.batch();
        let is_new =
            is_for_generation(&gather) && gather.chunks.iter().all(|(_, chunk)| chunk.is_none());
        let sources = self.jobs.sources.clone();
        let takes =
            |workers: &Arc<dyn Workers>| is_new && workers.takes(&sources.dimensions.name(id));
        let Some(workers) = self.workers.clone().filter(takes) else {
            return self.finish_here(*gather, now, out);
        };
        let order = BatchOrder {
            batch,
            chunks: u16::MAX,
            game_time: self.clock.time().game_time,
            wants_chunks: self.durable,
            wants_light: false,
            wants_tile: true,
        };
        let (reply, answer) = oneshot::channel();
        out.run(JobKind::Horizon, now + CLIENTS_WAIT, move |_| {
            let dimension = &sources.dimensions.name(id);
            if sources.store.is_blank(dimension, batch, u16::MAX).unwrap_or(false) {
                workers.order(dimension, order, Box::new(|delivery| drop(reply.send(delivery))));
            }
            None
        });
        out.act(Action::SendWhenReady(Box::pin(async {
            let delivery = answer.await.ok().flatten().map(Box::new);
            BackgroundMessage::Remote(gather, delivery).into()
        })));
    }

    fn finish_here(&self, gather: Gather, now: Instant, out: &mut Outbox) {
        let is_new = is_for_generation(&gather);
        let deadline = now + if is_new { NEW_BATCHES_WAIT } else { CLIENTS_WAIT };
        let jobs = self.jobs.clone();
        out.run(JobKind::Horizon, deadline, move |runner| Some(jobs.finish_gather(gather, runner)));
    }

    fn follow(
        &mut self,
        dimension: DimensionId,
        edited: Vec<ChunkPos>,
        approached: Vec<ChunkPos>,
        now: Instant,
    ) {
        let radius = self.view_distance as i32 + PROMOTION_MARGIN;
        let were_stale = self.scheduler.stale_count();
        let edited = edited.into_iter().filter(|it| self.scheduler.edited(dimension, *it, now));
        let mut promoted = edited.count() as u64;
        for center in approached {
            promoted += self.scheduler.approached(dimension, Square::new(center, radius));
        }
        let mut figures = self.jobs.telemetry.figures();
        figures.statistics.promoted += promoted;
        figures.land_changes += (self.scheduler.stale_count() - were_stale) as u64;
    }

    fn accept(&mut self, attempt: Attempt, mut made: GeneratedBatch, out: &mut Outbox) {
        let had_all_chunks = made.generated.is_empty() && made.remote.is_none();
        let completion = self.scheduler.succeeded(attempt, had_all_chunks);
        let Some(Completion { news, is_settled, is_first, keep }) = completion else { return };
        let is_kept = |pos: ChunkPos| keep & pos.bit_in_batch() != 0;
        let (made_count, unkept) = match &mut made.remote {
            Some(delivery) => {
                delivery.encoded.retain(|chunk| is_kept(chunk.pos));
                (16, keep.count_zeros().into())
            }
            None => {
                let made_count = made.generated.len() as u64;
                made.generated.retain(|stored| is_kept(stored.chunk.pos()));
                (made_count, made_count - made.generated.len() as u64)
            }
        };
        let mut figures = self.jobs.telemetry.figures();
        figures.land_changes += 1;
        let counts = &mut figures.statistics;
        counts.chunks_damaged += made.damaged;
        if is_first {
            counts.background_remaining = counts.background_remaining.saturating_sub(16);
            counts.background_completed += made_count;
            counts.background_skipped += 16 - made_count;
            counts.background_remote += if made.remote.is_some() { made_count } else { 0 };
            counts.skipped_saves += unkept;
            self.progress.1 += 16;
        }
        drop(figures);
        if !self.durable {
            made.generated.clear();
        }
        let batch = attempt.batch;
        self.jobs.sources.add_tile(batch, made.tile.clone());
        out.send(StorageMessage::Batch(Box::new(BatchResult {
            batch,
            made,
            is_whole: unkept == 0,
        })));
        out.extend(news.map(|news| LodMessage::Batch { batch, news, is_settled }.into()));
    }

    fn reject(&mut self, attempt: Attempt, reason: &str, now: Instant, out: &mut Outbox) {
        let dimension = self.jobs.sources.dimensions.name(attempt.batch.0);
        let chunk = attempt.batch.1.corner();
        if self.scheduler.failed(attempt, now) {
            tracing::warn!(%dimension, %chunk, reason, "a background batch keeps failing, and is given up");
            self.jobs.telemetry.counts().background_failed += 16;
            let (batch, news) = (attempt.batch, BatchNews::Failed);
            out.send(LodMessage::Batch { batch, news, is_settled: true });
        } else {
            tracing::info!(%dimension, %chunk, reason, "a background batch failed");
        }
    }

    fn publish_progress(&mut self, now: Instant) {
        let (since, chunks) = (now - self.progress.0, self.progress.1);
        let is_asleep = self.scheduler.is_idle() && self.scheduler.next_wake().is_none();
        if since < PROGRESS_PERIOD && !is_asleep && self.waiting.is_some() {
            return;
        }
        self.progress = (now, 0);
        let remaining = self.scheduler.remaining();
        // An average that forgets within a few seconds.
        let weight =
            if is_asleep { 1.0 } else { since.as_secs_f64() / (since.as_secs_f64() + 1.0) };
        let latest = if is_asleep { 0.0 } else { chunks as f64 / since.as_secs_f64().max(1e-3) };
        let mut counts = self.jobs.telemetry.counts();
        counts.background_rate += weight * (latest - counts.background_rate);
        counts.background_eta =
            Duration::try_from_secs_f64(remaining as f64 / counts.background_rate).ok();
        counts.background_remaining = remaining;
        counts.throttled = self.scheduler.throttle.throttled;
    }

    /// An alarm that is earlier than needed will do, which saves a timer for each batch.
    fn set_alarm(&mut self, out: &mut Outbox) {
        let Some(at) = self.scheduler.next_wake() else { return self.stop() };
        self.waiting.get_or_insert_with(|| self.activity.busy());
        if self.alarms.first().is_none_or(|first| at < *first) {
            self.alarms.insert(at);
            out.send_at(at, BackgroundMessage::Wake);
        }
    }
}

fn is_for_generation(gather: &Gather) -> bool {
    matches!(gather.purpose, Purpose::Batch(attempt) if attempt.cause == Cause::Generation)
}

//! The generation actor's shell around the background [`Scheduler`].

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::oneshot;
use tokio::task::AbortHandle;

use super::background::{Land, Scheduler, Verdict};
use super::gather::Made;
use super::{Gather, Message, Permit, Purpose};
use crate::env::DimensionId;
use crate::horizon::{BatchKey, BatchNews, ClientId, Demand, LiveSettings};
use crate::network;
use crate::shared::Shared;
use crate::storage::{self, BatchResult};
use crate::survey::Frontier;
use crate::world::view::TileKey;
use crate::world::{BatchPos, ChunkPos, Square};

/// A batch may take this many times longer than a tick before it counts as hung.
pub(crate) const GENERATION_PATIENCE: u32 = 12;
/// How often the rate and the remaining chunks are worked out while there is work.
const PROGRESS_PERIOD: Duration = Duration::from_millis(200);
/// How far beyond a player's view chunks are saved whole.
const PROMOTION_MARGIN: i32 = 2;

pub(crate) enum News {
    Demand(ClientId, Option<Demand>),
    Configure(LiveSettings),
    Made(Permit, Result<Made, String>),
    /// A region's tick has changed these chunks, and has players that are newly in those.
    Ticked {
        dimension: DimensionId,
        edited: Vec<ChunkPos>,
        approached: Vec<ChunkPos>,
    },
    Lost(Vec<BatchKey>),
    /// Someone waits for all work to end, so edits need not wait for their interval.
    Hurry,
    Wake,
    Chart(oneshot::Sender<Vec<Frontier>>),
    FinishedIn(DimensionId, TileKey, oneshot::Sender<Vec<BatchPos>>),
}

pub(super) struct Driver {
    shared: Arc<Shared>,
    scheduler: Scheduler,
    alarm: Option<(Instant, AbortHandle)>,
    /// When progress was last worked out, and the chunks that have been finished since.
    progress: (Instant, u64),
}

impl Driver {
    pub(super) fn new(shared: Arc<Shared>, lands: Vec<Land>) -> Self {
        let settings = shared.horizon.settings.lock().clone();
        let scheduler =
            Scheduler::new(settings, shared.env.hang_limit * GENERATION_PATIENCE, lands);
        let driver = Self { shared, scheduler, alarm: None, progress: (Instant::now(), 0) };
        driver.publish_status();
        driver
    }

    pub(super) fn hear(&mut self, news: News) {
        if self.shared.check_running().is_err() {
            return self.set_alarm(None);
        }
        let (now, is_tick) = (Instant::now(), matches!(news, News::Ticked { .. }));
        match news {
            News::Demand(client, demand) => {
                self.scheduler.set_demand(client, demand, now);
                if let Some(demand) = demand {
                    let outdated = self.scheduler.outdated_in(demand);
                    self.shared
                        .network()
                        .send(network::Message::Outdated(client, demand, outdated));
                }
            }
            News::Configure(settings) => self.scheduler.configure(settings),
            News::Made(permit, Ok(made)) => self.accept(permit, made),
            News::Made(permit, Err(reason)) => self.reject(permit, &reason, now),
            News::Ticked { dimension, edited, approached } => {
                self.follow(dimension, edited, approached, now)
            }
            News::Lost(batches) => batches.into_iter().for_each(|batch| self.scheduler.lost(batch)),
            News::Chart(reply) => {
                return drop(reply.send(self.scheduler.frontiers(&self.shared.env)));
            }
            News::FinishedIn(dimension, tile, reply) => {
                return drop(reply.send(self.scheduler.finished_in(dimension, tile)));
            }
            News::Hurry => self.scheduler.hurry(now),
            News::Wake => {
                self.alarm.take_if(|(at, _)| *at <= now);
                self.scheduler
                    .hung(now)
                    .into_iter()
                    .for_each(|permit| self.reject(permit, "it hangs", now));
            }
        }
        let slowest_tps = self.shared.horizon.slowest_tps();
        self.scheduler.remote_capacity = self.shared.workers.as_ref().map_or(0, |it| it.capacity());
        while let Some(permit) = self.scheduler.next(slowest_tps, now) {
            Gather::send(&self.shared, Purpose::Batch(permit));
        }
        if !is_tick {
            self.publish_progress(now);
        }
        self.publish_status();
        self.set_alarm(self.scheduler.next_wake());
    }

    fn publish_status(&self) {
        let meters = &self.shared.meters;
        *meters.generation_status.lock() = self.scheduler.status(&meters.levels);
    }

    fn follow(
        &mut self,
        dimension: DimensionId,
        edited: Vec<ChunkPos>,
        approached: Vec<ChunkPos>,
        now: Instant,
    ) {
        let radius = self.shared.env.world.view_distance as i32 + PROMOTION_MARGIN;
        let mut promoted =
            edited.into_iter().filter(|it| self.scheduler.edited(dimension, *it, now)).count()
                as u64;
        for center in approached {
            promoted += self.scheduler.approached(dimension, Square::new(center, radius));
        }
        self.shared.stats.count(|counts| counts.promoted += promoted);
    }

    fn accept(&mut self, permit: Permit, made: Made) {
        let Some(Verdict { news, is_first, keep }) = self.scheduler.succeeded(permit) else {
            return;
        };
        let (Made { tile, mut generated, mut remote, damaged, has_unsaved_edits }, shared) =
            (made, &self.shared);
        let is_kept = |pos: ChunkPos| keep & pos.bit_in_batch() != 0;
        let (made_count, unkept) = match &mut remote {
            Some(delivery) => {
                delivery.encoded.retain(|chunk| is_kept(chunk.pos));
                (16, keep.count_zeros().into())
            }
            None => {
                let made_count = generated.len() as u64;
                generated.retain(|stored| is_kept(stored.chunk.pos()));
                (made_count, made_count - generated.len() as u64)
            }
        };
        shared.stats.count(|counts| {
            counts.chunks_damaged += damaged;
            if is_first {
                counts.background_remaining = counts.background_remaining.saturating_sub(16);
                counts.background_completed += made_count;
                counts.background_skipped += 16 - made_count;
                counts.background_remote += if remote.is_some() { made_count } else { 0 };
                counts.skipped_saves += unkept;
            }
        });
        self.progress.1 += if is_first { 16 } else { 0 };
        if !shared.env.durable {
            generated.clear();
        }
        let tiles_made = &shared.meters.levels.tiles_made;
        tiles_made.set(tiles_made.get() as usize + 1);
        shared.horizon.unsaved_tiles.insert(permit.batch, tile.clone());
        let result = BatchResult {
            batch: permit.batch,
            tile,
            generated,
            remote: remote.unwrap_or_default(),
            has_unsaved_edits,
            is_whole: unkept == 0,
        };
        shared.storage().send(storage::Message::Batch(result));
        if is_first || news == BatchNews::Refreshed {
            shared.network().send(network::Message::Batch(permit.batch, news));
        }
    }

    fn reject(&mut self, permit: Permit, reason: &str, now: Instant) {
        let (dimension, chunk) =
            (&self.shared.env.dimension(permit.batch.0).name, permit.batch.1.corner());
        if self.scheduler.failed(permit, now) {
            tracing::warn!(%dimension, %chunk, reason, "a background batch keeps failing, and is given up");
            self.shared.stats.count(|counts| counts.background_failed += 16);
            self.shared.network().send(network::Message::Batch(permit.batch, BatchNews::Failed));
        } else {
            tracing::info!(%dimension, %chunk, reason, "a background batch failed");
        }
    }

    fn publish_progress(&mut self, now: Instant) {
        let (since, chunks) = (now - self.progress.0, self.progress.1);
        let is_asleep = self.scheduler.is_idle() && self.scheduler.next_wake().is_none();
        if since < PROGRESS_PERIOD && !is_asleep && self.alarm.is_some() {
            return;
        }
        self.progress = (now, 0);
        let (remaining, throttled) = (self.scheduler.remaining(), self.scheduler.brake.throttled);
        self.shared.stats.count(|counts| {
            // An average that forgets within a few seconds.
            let weight =
                if is_asleep { 1.0 } else { since.as_secs_f64() / (since.as_secs_f64() + 1.0) };
            let latest =
                if is_asleep { 0.0 } else { chunks as f64 / since.as_secs_f64().max(1e-3) };
            counts.background_rate += weight * (latest - counts.background_rate);
            counts.background_eta =
                Duration::try_from_secs_f64(remaining as f64 / counts.background_rate).ok();
            (counts.background_remaining, counts.throttled) = (remaining, throttled);
        });
    }

    /// An alarm that is earlier than needed is left to ring, which saves a timer for each batch.
    fn set_alarm(&mut self, wake: Option<Instant>) {
        if self.alarm.as_ref().zip(wake).is_some_and(|((set, _), wake)| *set <= wake) {
            return;
        }
        self.alarm.take().into_iter().for_each(|(_, timer)| timer.abort());
        let Some(at) = wake else { return };
        let (shared, busy) = (Arc::downgrade(&self.shared), self.shared.horizon.activity.busy());
        let timer = tokio::spawn(async move {
            tokio::time::sleep_until(at.into()).await;
            shared
                .upgrade()
                .into_iter()
                .for_each(|it| it.background().send(Message::Background(News::Wake)));
            drop(busy);
        });
        self.alarm = Some((at, timer.abort_handle()));
    }
}

//! Generates an area straight into a world folder, nearest first.
//!
//! It needs no regions and no clock. Threads or workers generate and compress, and the calling
//! thread commits what they send through a bounded channel, so a slow disk slows them down.

mod remote_orders;

use std::iter::Peekable;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use chunkloom_actors::model::{Area, BatchPos, DistanceGraph, Search};
use chunkloom_actors::ports::{BatchDelivery, BatchOrder, ChunkSource, SaveBatch, Store, Workers};
use parking_lot::Mutex;
use serde::Serialize;

use self::remote_orders::{RemoteOrders, Step};
use super::batch::{MadeBatch, make_batch};
use super::{Builder, Stores};
use crate::store::WorldStore;
use crate::{Dimension, Error};

/// A commit waits for several syncs, so commits grow to this size. They start
/// small, so that a run that is killed early has still saved something.
const MOST_COMMIT_BYTES: usize = 16 << 20;
const FIRST_COMMIT_BYTES: usize = 1 << 20;
/// What a chunk counts as at least: it takes a sector however small it is.
const LEAST_CHUNK_BYTES: usize = 2048;
const LONGEST_COMMIT_PERIOD: Duration = Duration::from_secs(5);
/// Enough batches for the workers to go on during a commit.
const CHANNEL_BATCHES: usize = 256;

/// What a pre-generation did.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Pregenerated {
    pub(crate) chunks: u64,
    pub(crate) generated: u64,
    pub(crate) skipped: u64,
    pub(crate) wall_s: f64,
    pub(crate) chunks_per_s: f64,
    /// Of the whole area, so `None` if the run was stopped.
    pub(crate) digest: Option<String>,
    /// Those of the generated chunks that workers made.
    pub(crate) remote: u64,
    pub(crate) damaged: u64,
    pub(crate) syncs: u64,
    pub(crate) interrupted: bool,
}

/// What is to be generated, and how the caller follows and stops it.
pub(crate) struct Pregen<'a> {
    pub(crate) dimension: &'a Dimension,
    pub(crate) area: Area,
    /// Whether new chunks are stored with their light and heightmaps.
    pub(crate) light: bool,
    /// Hears how many chunks are done, and how many there are.
    pub(crate) progress: &'a (dyn Fn(u64, u64) + Sync),
    pub(crate) stop: &'a AtomicBool,
}

/// What the threads and the workers send to be committed.
enum Finished {
    Here(MadeBatch),
    Remote(BatchDelivery),
    Failed(String),
}

/// What all the threads share.
struct WorkQueue<'a, I: Iterator> {
    source: ChunkSource<'a>,
    orders: Mutex<Peekable<I>>,
    workers: Option<&'a dyn Workers>,
    remote_orders: Arc<RemoteOrders>,
    /// Whether a worker, which has only the generator, would make the same of an order.
    is_untouched: &'a (dyn Fn(BatchOrder) -> bool + Sync),
    has_failed: AtomicBool,
}

impl Pregen<'_> {
    /// `builder` must name a world folder.
    pub(crate) fn run(&self, builder: Builder) -> Result<Pregenerated, Error> {
        let began = Instant::now();
        let parts = builder.parts()?;
        let Stores { all, world: Some((world, mut resumed)) } = parts.open_stores()? else {
            return Err(Error::Setup("pre-generation needs a world folder".to_owned()));
        };
        let source = parts.source(&*all, self.dimension)?;
        let chunks = DistanceGraph::default().count_missing(self.area);
        let mut report = Pregenerated { chunks, ..Pregenerated::default() };
        let stored = resumed.progress.remove(self.dimension).unwrap_or_default().chunks;
        let (results, made) = mpsc::sync_channel(CHANNEL_BATCHES);
        let game_time = resumed.time.game_time;
        let wants_light = self.light;
        let workers = parts.workers(&all);
        let order = |(batch, chunks)| BatchOrder {
            batch,
            chunks,
            game_time,
            wants_chunks: true,
            wants_light,
            wants_tile: false,
        };
        let is_untouched = |BatchOrder { batch, chunks, .. }| {
            let around = (0..9).map(|n| BatchPos::new(batch.x + n % 3 - 1, batch.z + n / 3 - 1));
            // Light comes in from neighbours, which may have been edited if they were stored.
            let is_lit_alike =
                || parts.base.is_none() && around.into_iter().all(|it| stored.finished(it) == 0);
            (!wants_light || is_lit_alike())
                && all.is_blank(self.dimension, batch, chunks).unwrap_or(false)
        };
        let queue = &WorkQueue {
            source,
            orders: Mutex::new(plan(self.area, &stored).map(order).peekable()),
            workers: workers.as_deref(),
            remote_orders: Arc::default(),
            is_untouched: &is_untouched,
            has_failed: AtomicBool::new(false),
        };
        let committed = std::thread::scope(|scope| {
            let started = (0..parts.options.threads).try_for_each(|_| {
                let results = results.clone();
                let thread = std::thread::Builder::new().name("pregen".into());
                thread.spawn_scoped(scope, move || self.work(queue, &results)).map(drop)
            });
            drop(results);
            let started =
                started.map_err(|error| Error::Fault(format!("cannot start a thread: {error}")));
            let committed = started.and_then(|()| self.commit_all(&world, made, &mut report));
            queue.has_failed.store(committed.is_err(), Ordering::Relaxed);
            committed
        });
        let listed = committed.as_ref().map_or(Ok(()), |_| world.list_for_voxy(self.dimension));
        let closed = all.close().and(listed.map_err(Into::into));
        let closed =
            closed.map_err(|error| Error::Fault(format!("cannot close the world: {error}")));
        let digest = committed.and_then(|digest| closed.map(|()| digest))?;
        report.interrupted = report.generated + report.skipped < chunks;
        report.digest = (!report.interrupted).then(|| format!("{digest:016x}"));
        report.wall_s = began.elapsed().as_millis().max(1) as f64 / 1000.0;
        report.chunks_per_s = (report.generated as f64 / report.wall_s).round();
        report.syncs = world.syncs();
        Ok(report)
    }

    fn work(
        &self,
        queue: &WorkQueue<'_, impl Iterator<Item = BatchOrder>>,
        results: &SyncSender<Finished>,
    ) {
        while !(self.stop.load(Ordering::Relaxed) || queue.has_failed.load(Ordering::Relaxed)) {
            let workers = queue.workers.filter(|it| it.takes(self.dimension));
            let has_more = queue.orders.lock().peek().is_some();
            let order = match queue.remote_orders.step(has_more, workers.map(Workers::capacity)) {
                Step::MakeHere(order) => order,
                Step::Next => {
                    let Some(order) = queue.orders.lock().next() else { continue };
                    if let Some(workers) = workers.filter(|_| (queue.is_untouched)(order)) {
                        queue.remote_orders.send(workers, self.dimension, order, results);
                        continue;
                    }
                    order
                }
                Step::Wait => continue,
                Step::Done => return,
            };
            results
                .send(make_batch(queue.source, order).map_or_else(Finished::Failed, Finished::Here))
                .ok();
        }
        // The orders that are out hold the channel open.
        if let Some(workers) = queue.workers {
            workers.close();
        }
    }

    /// Returns the digest of all that it was sent. What came before an error is saved.
    fn commit_all(
        &self,
        world: &WorldStore,
        made: Receiver<Finished>,
        report: &mut Pregenerated,
    ) -> Result<u64, Error> {
        let mut pending = SaveBatch::default();
        let mut digest = 0u64;
        let mut bytes = 0;
        let mut limit_bytes = FIRST_COMMIT_BYTES;
        let mut deadline = Instant::now() + LONGEST_COMMIT_PERIOD;
        loop {
            let (new, end) = match made
                .recv_timeout(deadline.saturating_duration_since(Instant::now()))
            {
                Ok(Finished::Here(MadeBatch { delivery, skipped, damaged })) => {
                    report.skipped += skipped;
                    report.damaged += damaged;
                    (delivery, None)
                }
                Ok(Finished::Remote(delivery)) => {
                    report.remote += delivery.encoded.len() as u64;
                    (delivery, None)
                }
                Ok(Finished::Failed(why)) => {
                    (BatchDelivery::default(), Some(Err(Error::Fault(why))))
                }
                Err(RecvTimeoutError::Timeout) => (BatchDelivery::default(), None),
                Err(RecvTimeoutError::Disconnected) => (BatchDelivery::default(), Some(Ok(digest))),
            };
            bytes +=
                new.encoded.iter().map(|it| it.bytes.len().max(LEAST_CHUNK_BYTES)).sum::<usize>();
            bytes += new.residents.iter().map(|it| it.stored.memory_bytes()).sum::<usize>();
            report.generated += new.encoded.len() as u64;
            digest = digest.wrapping_add(new.digest);
            pending.encoded.extend(new.encoded);
            pending.chunks.extend(new.residents);
            (self.progress)(report.generated + report.skipped, report.chunks);
            if end.is_some() || bytes >= limit_bytes || Instant::now() >= deadline {
                let batch = std::mem::take(&mut pending);
                if !batch.encoded.is_empty() {
                    world
                        .save(&batch)
                        .map_err(|error| Error::Fault(format!("cannot save the world: {error}")))?;
                }
                bytes = 0;
                limit_bytes = MOST_COMMIT_BYTES.min(limit_bytes * 2);
                deadline = Instant::now() + LONGEST_COMMIT_PERIOD;
            }
            if let Some(end) = end {
                return end;
            }
        }
    }
}

/// First what is missing, nearest first. Then what was stored already, which is read for the
/// digest, and so is verified too.
fn plan(area: Area, stored: &DistanceGraph) -> impl Iterator<Item = (BatchPos, u16)> {
    let mut missing = Search::new(area);
    let mut all = Search::new(area);
    let nothing = DistanceGraph::default();
    let all = std::iter::from_fn(move || all.next(&nothing));
    let present = all.map(|(batch, chunks)| (batch, chunks & stored.finished(batch)));
    std::iter::from_fn(move || missing.next(stored))
        .chain(present.filter(|(_, chunks)| *chunks != 0))
}

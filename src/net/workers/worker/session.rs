//! A worker's part in one job.
//!
//! Each free slot is one subscription in the job's queue group, for one message. So the broker
//! gives an order only to a worker with room, and a hung worker swallows no more than its slots.

use std::collections::BTreeSet;
use std::sync::Arc;

use async_nats::Subscriber;
use chunkloom_actors::ports::BatchOrder;
use futures_util::StreamExt;
use parking_lot::Mutex;
use tokio::task::{JoinSet, spawn_blocking};

use super::{Job, RunningWorker};
use crate::engine::{Parts, make_batch};
use crate::format::msgpack::parse;
use crate::format::text::{clipped, printable};
use crate::net::workers::message::{
    Call, EncodedBatch, Fragment, JobId, MAX_REPLY_BYTES, MAX_SPECIFICATION_BYTES, OrderId,
    PROTOCOL, QUEUE_GROUP, Reply, Status, WorkerStage, orders_subject, owner_subject,
};
use crate::net::workers::specification::Specification;
use crate::store::MemoryStore;
use crate::worldgen::Recipe;
use crate::{Dimension, GenerateError, MAX_COORDINATE};

/// Enough that a thread does not idle while a reply and the next order cross the network.
const SLOTS_PER_THREAD: usize = 4;
const SPARE_SLOTS: usize = 4;

/// Dropping it ends its work.
pub(super) struct JobSession {
    state: Arc<SessionState>,
    work: JoinSet<()>,
}

struct SessionState {
    running: Arc<RunningWorker>,
    job: JobId,
    stage: Mutex<WorkerStage>,
    held: Mutex<BTreeSet<OrderId>>,
}

/// What makes a job's chunks.
struct BatchMaker(Parts, Dimension);

impl JobSession {
    pub(super) fn new(running: &Arc<RunningWorker>, job: JobId) -> Self {
        let stage = Mutex::new(WorkerStage::Preparing);
        let held = Mutex::default();
        Self {
            state: Arc::new(SessionState { running: running.clone(), job, stage, held }),
            work: JoinSet::new(),
        }
    }

    pub(super) async fn answer(&mut self, call: &Call) {
        while self.work.try_join_next().is_some() {}
        let is_refused = matches!(*self.state.stage.lock(), WorkerStage::Refused(_));
        if call.protocol != PROTOCOL && !is_refused {
            self.state.refuse(&format!(
                "the worker speaks protocol {PROTOCOL}, and the owner {}",
                call.protocol
            ));
        } else if call.dismissed.contains(&self.state.running.id) {
            *self = Self::new(&self.state.running, self.state.job);
        } else if self.work.is_empty() && !is_refused {
            self.work.spawn(self.state.clone().work());
        }
        self.state.report().await;
    }

    pub(super) async fn leave(mut self) {
        self.work.shutdown().await;
        *self.state.stage.lock() = WorkerStage::Leaving;
        self.state.report().await;
    }
}

impl SessionState {
    async fn report(&self) {
        let RunningWorker { id, worker, broker, .. } = &*self.running;
        let stage = self.stage.lock().clone();
        let held = self.held.lock().iter().copied().collect();
        let status = Status { worker: *id, name: worker.name.clone(), stage, held };
        broker.send(owner_subject(self.job, "status"), None, &status).await;
    }

    fn refuse(&self, why: &str) {
        let why = printable(&clipped(why, 400));
        tracing::warn!("a job is refused: {why}");
        *self.stage.lock() = WorkerStage::Refused(why);
    }

    /// If it ends for the network's sake, the next call starts it again.
    async fn work(self: Arc<Self>) {
        let Some(specification) = self.fetch_specification().await else { return };
        let running = self.running.clone();
        let prepared =
            spawn_blocking(move || prepare(&running, &specification).map_err(|it| it.to_string()));
        let maker = match prepared.await.unwrap_or_else(|panic| Err(panic.to_string())) {
            Ok(maker) => Arc::new(maker),
            Err(why) => {
                self.refuse(&why);
                return self.report().await;
            }
        };
        let window = self.running.worker.threads * SLOTS_PER_THREAD + SPARE_SLOTS;
        let mut slots = JoinSet::new();
        for _ in 0..window {
            let Some(slot) = self.open_slot().await else { return };
            slots.spawn(self.clone().serve(slot, maker.clone()));
        }
        *self.stage.lock() = WorkerStage::Ready(window);
        self.report().await;
        slots.join_next().await;
    }

    async fn fetch_specification(&self) -> Option<Vec<u8>> {
        let mut whole = Vec::new();
        loop {
            let subject = owner_subject(self.job, "specification");
            let offset = rmp_serde::to_vec(&whole.len());
            let answer =
                self.running.broker.client.request(subject, offset.ok()?.into()).await.ok()?;
            let fragment: Fragment<'_> = parse(&answer.payload).ok()?;
            if fragment.total > MAX_SPECIFICATION_BYTES {
                self.refuse("its assets are past the limit of 256 MiB");
                return None;
            }
            whole.extend(fragment.bytes);
            if fragment.bytes.is_empty() || whole.len() >= fragment.total {
                return Some(whole);
            }
        }
    }

    async fn open_slot(&self) -> Option<Subscriber> {
        let client = &self.running.broker.client;
        let mut slot =
            client.queue_subscribe(orders_subject(self.job), QUEUE_GROUP.into()).await.ok()?;
        slot.unsubscribe_after(1).await.ok().map(|()| slot)
    }

    async fn serve(self: Arc<Self>, mut slot: Subscriber, maker: Arc<BatchMaker>) -> Option<()> {
        loop {
            let Ok((id, order)) = parse::<(OrderId, BatchOrder)>(&slot.next().await?.payload)
            else {
                slot = self.open_slot().await?;
                continue;
            };
            self.held.lock().insert(id);
            let thread = self.running.threads.clone().acquire_owned().await.ok()?;
            let maker = maker.clone();
            let making = spawn_blocking(move || (make(&maker, order), thread).0);
            let reply = making.await.unwrap_or_else(|panic| failure(&panic.to_string()));
            // First, so that there is room for the order that the reply brings about.
            slot = self.open_slot().await?;
            let RunningWorker { id: from, broker, .. } = &*self.running;
            let subject = owner_subject(self.job, id);
            let most_bytes = broker.fragment_bytes();
            for offset in (0..reply.len()).step_by(most_bytes) {
                broker
                    .send(subject.clone(), None, &Fragment::of(*from, &reply, offset, most_bytes))
                    .await;
            }
            self.held.lock().remove(&id);
        }
    }
}

fn prepare(running: &RunningWorker, specification: &[u8]) -> Result<BatchMaker, GenerateError> {
    let wanted: Specification = parse(specification)?;
    let Specification { seed, dimension, generator, settings, recipe, .. } = wanted.clone();
    let job = Job { seed, dimension: dimension.clone(), generator, settings };
    let mut builder = (running.worker.setup)(&job)?.seed(seed);
    if !builder.has_generator(&dimension) {
        let recipe =
            recipe.ok_or_else(|| format!("the worker lacks the generator `{}`", job.generator))?;
        let generator =
            Recipe::build(&recipe, running.worker.data_folder.as_deref(), builder.registry())?;
        builder = builder.shared_generator(dimension.clone(), Some(generator));
    }
    let usual = dimension.height();
    let (min_y, height) = wanted.height.unwrap_or((usual.min_y(), usual.blocks()));
    let parts = builder.height(dimension.clone(), min_y, height).parts()?;
    wanted.admits(&Specification::of(
        parts.generator(&dimension)?,
        seed,
        &dimension,
        parts.registry(),
    )?)?;
    tracing::info!("working on the {dimension} of a world of {}", printable(&job.generator));
    Ok(BatchMaker(parts, dimension))
}

/// The reply to `order`, which may come from anyone.
fn make(BatchMaker(parts, dimension): &BatchMaker, order: BatchOrder) -> Vec<u8> {
    thread_local! {
        static NOTHING: MemoryStore = MemoryStore::default();
    }
    // Background generation reaches a horizon past a player at the world's edge.
    let is_near = |batch: i32| batch.unsigned_abs() <= MAX_COORDINATE as u32 / 32;
    if !(is_near(order.batch.x) && is_near(order.batch.z))
        || (order.wants_tile && order.chunks != u16::MAX)
    {
        return failure("the order is not valid");
    }
    let made = NOTHING.with(|store| {
        make_batch(parts.source(store, dimension).map_err(|error| error.to_string())?, order)
    });
    match made.map(|it| rmp_serde::to_vec_named(&Reply::Ok(EncodedBatch::new(it.delivery)))) {
        Ok(Ok(reply)) if reply.len() <= MAX_REPLY_BYTES => reply,
        Ok(_) => failure("a batch is past the limit of 32 MiB"),
        Err(why) => failure(&why),
    }
}

fn failure(why: &str) -> Vec<u8> {
    tracing::warn!("a batch has failed: {}", printable(why));
    rmp_serde::to_vec_named(&Reply::Err(clipped(why, 400))).unwrap_or_default()
}

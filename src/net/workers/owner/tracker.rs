//! Which of a job's orders are where: a state machine with no I/O and no clock.
//!
//! An order leaves it exactly once, with the first whole reply or to be made by the owner. So
//! whatever the network loses or repeats, no batch is lost or doubled.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use chunkloom_actors::ports::BatchOrder;

use super::worker_table::{PREPARATION_TIMEOUT, SILENCE_TIMEOUT, WorkerTable};
use crate::net::workers::message::{
    Fragment, MAX_REPLY_BYTES, OrderId, Status, WorkerId, WorkerStage,
};

/// After this an order is taken back, in time for the engine not to count its batch as hung.
pub(super) const ORDER_TIMEOUT: Duration = Duration::from_secs(30);
/// How long the first call waits for its answers.
const DISCOVERY_TIMEOUT: Duration = Duration::from_secs(1);
/// The pause when the broker has found no worker with room.
const BACK_OFF: Duration = Duration::from_millis(20);
/// A batch that has been lost this often may be what kills the workers.
const MOST_LOSSES: u32 = 2;

struct Entry<R> {
    order: BatchOrder,
    receipt: R,
    deadline: Instant,
    /// While it is out: when it counts as lost, unless a worker mentions it.
    lease: Option<Instant>,
    holder: Option<WorkerId>,
    losses: u32,
    /// The reply so far, and whose it is.
    reply: (WorkerId, Vec<u8>),
}

/// `R` is what an order's result is given to.
pub(super) struct OrderTracker<R> {
    pub(super) workers: WorkerTable,
    entries: BTreeMap<OrderId, Entry<R>>,
    waiting: BTreeSet<OrderId>,
    last_id: OrderId,
    /// Until then, workers may yet turn up.
    waits_until: Instant,
    paused_until: Instant,
    reviewed: Instant,
    pub(super) lost: u64,
}

impl<R> OrderTracker<R> {
    pub(super) fn new(now: Instant) -> Self {
        let waits_until = now + PREPARATION_TIMEOUT;
        let paused_until = now;
        let reviewed = now;
        Self {
            workers: WorkerTable::default(),
            entries: BTreeMap::new(),
            waiting: BTreeSet::new(),
            last_id: 0,
            waits_until,
            paused_until,
            reviewed,
            lost: 0,
        }
    }

    /// The first call has gone out.
    pub(super) fn announced(&mut self, now: Instant) {
        self.waits_until = now + DISCOVERY_TIMEOUT;
    }

    /// The broker says that no worker is listening.
    pub(super) fn stop_waiting(&mut self, now: Instant) {
        self.waits_until = now;
    }

    pub(super) fn has_workers(&self, now: Instant) -> bool {
        self.workers.capacity() > 0 || now < self.waits_until || self.workers.is_coming(now)
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn add(&mut self, order: BatchOrder, receipt: R, now: Instant) {
        self.last_id += 1;
        let deadline = now + ORDER_TIMEOUT;
        let reply = (0, Vec::new());
        let entry = Entry { order, receipt, deadline, lease: None, holder: None, losses: 0, reply };
        self.entries.insert(self.last_id, entry);
        self.waiting.insert(self.last_id);
    }

    /// The orders to send now, oldest first.
    pub(super) fn due(&mut self, now: Instant) -> Vec<(OrderId, BatchOrder)> {
        let out = self.entries.len() - self.waiting.len();
        let room =
            if now < self.paused_until { 0 } else { self.workers.capacity().saturating_sub(out) };
        let ids = std::iter::from_fn(|| self.waiting.pop_first()).take(room);
        let send = |id| {
            let entry = self.entries.get_mut(&id)?;
            entry.lease = Some(now + SILENCE_TIMEOUT);
            entry.holder = None;
            Some((id, entry.order))
        };
        ids.filter_map(send).collect()
    }

    /// When [`Self::due`] may have more, though nothing has been heard.
    pub(super) fn pause(&self, now: Instant) -> Option<Instant> {
        (now < self.paused_until).then_some(self.paused_until)
    }

    /// No worker had room for it after all.
    pub(super) fn requeue(&mut self, id: OrderId, now: Instant) {
        if self.entries.get_mut(&id).and_then(|entry| entry.lease.take()).is_some() {
            self.waiting.insert(id);
            self.paused_until = now + BACK_OFF;
        }
    }

    pub(super) fn handle_status(&mut self, status: &Status, now: Instant) {
        self.workers.handle_status(status, now);
        let until = if status.stage == WorkerStage::Leaving { now } else { now + SILENCE_TIMEOUT };
        for id in &status.held {
            if let Some(entry) = self.entries.get_mut(id).filter(|it| it.lease.is_some()) {
                entry.lease = Some(until);
                entry.holder = Some(status.worker);
            }
        }
    }

    /// Gives the order up if `fragment` makes its reply whole. A late answer is as good as any.
    pub(super) fn receive(
        &mut self,
        id: OrderId,
        fragment: &Fragment<'_>,
    ) -> Option<(BatchOrder, R, Vec<u8>)> {
        let is_welcome =
            self.workers.is_trusted(fragment.from) && fragment.total <= MAX_REPLY_BYTES;
        let (from, reply) = &mut self.entries.get_mut(&id).filter(|_| is_welcome)?.reply;
        if fragment.offset == 0 {
            *from = fragment.from;
            *reply = Vec::new();
        }
        if (*from, reply.len()) != (fragment.from, fragment.offset) {
            return None;
        }
        reply.extend(fragment.bytes);
        if reply.len() < fragment.total {
            return None;
        }
        self.waiting.remove(&id);
        self.entries.remove(&id).map(|entry| (entry.order, entry.receipt, entry.reply.1))
    }

    /// Queues again what is lost, and returns what the owner must make itself.
    pub(super) fn review(&mut self, now: Instant) -> Vec<R> {
        self.workers.review(now, now - std::mem::replace(&mut self.reviewed, now));
        for (id, entry) in &mut self.entries {
            if entry.lease.take_if(|until| *until <= now).is_some() {
                entry.losses += 1;
                entry.holder = None;
                self.lost += 1;
                self.waiting.insert(*id);
            }
            if let Some(worker) = entry.holder.filter(|_| entry.deadline <= now) {
                self.workers.dismiss(worker, "it has hung in a batch", now);
            }
        }
        let is_alone = !self.has_workers(now);
        let is_taken_back =
            |_: &_, it: &mut Entry<R>| is_alone || it.losses > MOST_LOSSES || it.deadline <= now;
        let taken = self.entries.extract_if(.., is_taken_back);
        taken.inspect(|(id, _)| _ = self.waiting.remove(id)).map(|(_, it)| it.receipt).collect()
    }

    pub(super) fn take_all(&mut self) -> Vec<R> {
        self.waiting.clear();
        std::mem::take(&mut self.entries).into_values().map(|entry| entry.receipt).collect()
    }
}

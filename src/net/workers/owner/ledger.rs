//! Which of a job's orders are where: a state machine with no I/O and no clock.
//!
//! An order leaves it exactly once, with the first whole reply or to be made by the owner. So
//! whatever the network loses or repeats, no batch is lost or doubled.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use chunkloom_actors::ports::Order;

use super::crew::{Crew, PREPARATION, SILENCE};
use crate::net::workers::message::{MAX_REPLY_BYTES, OrderId, Piece, Stage, Status, WorkerId};

/// After this an order is taken back, in time for the engine not to count its batch as hung.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);
/// How long the first call waits for its answers.
const ROLL_CALL: Duration = Duration::from_secs(1);
/// The pause when the broker has found no worker with room.
const BACK_OFF: Duration = Duration::from_millis(20);
/// A batch that has been lost this often may be what kills the workers.
const MOST_LOSSES: u32 = 2;

struct Entry<R> {
    order: Order,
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
pub(super) struct Ledger<R> {
    pub(super) crew: Crew,
    entries: BTreeMap<OrderId, Entry<R>>,
    waiting: BTreeSet<OrderId>,
    last_id: OrderId,
    /// Until then, workers may yet turn up.
    hopes_until: Instant,
    paused_until: Instant,
    reviewed: Instant,
    pub(super) lost: u64,
}

impl<R> Ledger<R> {
    pub(super) fn new(now: Instant) -> Self {
        let (crew, entries, waiting) = Default::default();
        let (hopes_until, paused_until, reviewed) = (now + PREPARATION, now, now);
        Self { crew, entries, waiting, last_id: 0, hopes_until, paused_until, reviewed, lost: 0 }
    }

    /// The first call has gone out.
    pub(super) fn announced(&mut self, now: Instant) {
        self.hopes_until = now + ROLL_CALL;
    }

    /// The broker says that no worker is listening.
    pub(super) fn give_up_hope(&mut self, now: Instant) {
        self.hopes_until = now;
    }

    pub(super) fn is_staffed(&self, now: Instant) -> bool {
        self.crew.capacity() > 0 || now < self.hopes_until || self.crew.is_coming(now)
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn add(&mut self, order: Order, receipt: R, now: Instant) {
        self.last_id += 1;
        let (deadline, reply) = (now + PATIENCE, (0, Vec::new()));
        let entry = Entry { order, receipt, deadline, lease: None, holder: None, losses: 0, reply };
        self.entries.insert(self.last_id, entry);
        self.waiting.insert(self.last_id);
    }

    /// The orders to send now, oldest first.
    pub(super) fn due(&mut self, now: Instant) -> Vec<(OrderId, Order)> {
        let out = self.entries.len() - self.waiting.len();
        let room =
            if now < self.paused_until { 0 } else { self.crew.capacity().saturating_sub(out) };
        let ids = std::iter::from_fn(|| self.waiting.pop_first()).take(room);
        let send = |id| {
            let entry = self.entries.get_mut(&id)?;
            (entry.lease, entry.holder) = (Some(now + SILENCE), None);
            Some((id, entry.order))
        };
        ids.filter_map(send).collect()
    }

    /// When [`Self::due`] may have more, though nothing has been heard.
    pub(super) fn pause(&self, now: Instant) -> Option<Instant> {
        (now < self.paused_until).then_some(self.paused_until)
    }

    /// No worker had room for it after all.
    pub(super) fn bounced(&mut self, id: OrderId, now: Instant) {
        if self.entries.get_mut(&id).and_then(|entry| entry.lease.take()).is_some() {
            self.waiting.insert(id);
            self.paused_until = now + BACK_OFF;
        }
    }

    pub(super) fn hear(&mut self, status: &Status, now: Instant) {
        self.crew.hear(status, now);
        let until = if status.stage == Stage::Leaving { now } else { now + SILENCE };
        for id in &status.held {
            if let Some(entry) = self.entries.get_mut(id).filter(|it| it.lease.is_some()) {
                (entry.lease, entry.holder) = (Some(until), Some(status.worker));
            }
        }
    }

    /// Gives the order up if `piece` makes its reply whole. A late answer is as good as any.
    pub(super) fn receive(
        &mut self,
        id: OrderId,
        piece: &Piece<'_>,
    ) -> Option<(Order, R, Vec<u8>)> {
        let is_welcome = self.crew.is_trusted(piece.from) && piece.total <= MAX_REPLY_BYTES;
        let (from, reply) = &mut self.entries.get_mut(&id).filter(|_| is_welcome)?.reply;
        if piece.offset == 0 {
            (*from, *reply) = (piece.from, Vec::new());
        }
        if (*from, reply.len()) != (piece.from, piece.offset) {
            return None;
        }
        reply.extend(piece.bytes);
        if reply.len() < piece.total {
            return None;
        }
        self.waiting.remove(&id);
        self.entries.remove(&id).map(|entry| (entry.order, entry.receipt, entry.reply.1))
    }

    /// Queues again what is lost, and returns what the owner must make itself.
    pub(super) fn review(&mut self, now: Instant) -> Vec<R> {
        self.crew.review(now, now - std::mem::replace(&mut self.reviewed, now));
        for (id, entry) in &mut self.entries {
            if entry.lease.take_if(|until| *until <= now).is_some() {
                (entry.losses, entry.holder, self.lost) = (entry.losses + 1, None, self.lost + 1);
                self.waiting.insert(*id);
            }
            if let Some(worker) = entry.holder.filter(|_| entry.deadline <= now) {
                self.crew.dismiss(worker, "it has hung in a batch", now);
            }
        }
        let is_alone = !self.is_staffed(now);
        let is_hopeless =
            |_: &_, it: &mut Entry<R>| is_alone || it.losses > MOST_LOSSES || it.deadline <= now;
        let taken = self.entries.extract_if(.., is_hopeless);
        taken.inspect(|(id, _)| _ = self.waiting.remove(id)).map(|(_, it)| it.receipt).collect()
    }

    pub(super) fn take_all(&mut self) -> Vec<R> {
        self.waiting.clear();
        std::mem::take(&mut self.entries).into_values().map(|entry| entry.receipt).collect()
    }
}

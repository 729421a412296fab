//! Mailboxes that count their messages, so that the lockstep clock knows when all work is done.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use ractor::{Actor, ActorCell, ActorRef, MessagingErr, SpawnErr};
use tokio::sync::Notify;

use crate::meters::{ActorMeter, Metered, Waiting};
use crate::world::hash;

/// Counts the messages and jobs of one engine that are waiting or being worked on.
///
/// Work is counted until all that it causes is counted too, so zero means that nothing more
/// will happen until someone outside asks for it.
#[derive(Default)]
pub(crate) struct Activity {
    count: AtomicUsize,
    idle: Notify,
    /// With a seed, messages are held up at random, to shake out assumptions about timing.
    jitter: Option<AtomicU64>,
}

impl Activity {
    pub(crate) fn new(jitter_seed: Option<u64>) -> Arc<Self> {
        Arc::new(Self { jitter: jitter_seed.map(AtomicU64::new), ..Self::default() })
    }

    pub(crate) fn busy(self: &Arc<Self>) -> Busy {
        self.count.fetch_add(1, Ordering::AcqRel);
        Busy(self.clone())
    }

    /// Waits until nothing is counted. It serves one waiter at a time.
    pub(crate) async fn settled(&self) {
        while self.count.load(Ordering::Acquire) > 0 {
            self.idle.notified().await;
        }
    }

    async fn dawdle(&self) {
        let Some(state) = &self.jitter else { return };
        let roll = hash::combine(0, state.fetch_add(1, Ordering::Relaxed));
        if roll.is_multiple_of(97) {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        for _ in 0..(roll >> 32) % 6 {
            tokio::task::yield_now().await;
        }
    }
}

/// One unit of [`Activity`], until it is dropped.
pub(crate) struct Busy(Arc<Activity>);

impl Drop for Busy {
    fn drop(&mut self) {
        if self.0.count.fetch_sub(1, Ordering::AcqRel) == 1 {
            self.0.idle.notify_one();
        }
    }
}

/// A message on its way.
pub(crate) struct Envelope<M> {
    message: M,
    busy: Busy,
    waiting: Waiting,
}

impl<M> Envelope<M> {
    /// The handler keeps the second value until it has sent all that follows from the first.
    pub(crate) async fn open(self) -> (M, Busy) {
        self.waiting.end();
        self.busy.0.dawdle().await;
        (self.message, self.busy)
    }
}

/// An actor's address.
pub(crate) struct Mailbox<M> {
    pub(crate) actor: ActorRef<Envelope<M>>,
    activity: Arc<Activity>,
    meter: Arc<ActorMeter>,
}

impl<M: Send + 'static> Mailbox<M> {
    /// Starts an actor. Its messages count as an activity of their own, which nobody waits for.
    pub(crate) async fn spawn<A: Actor<Msg = Envelope<M>>>(
        actor: A,
        arguments: A::Arguments,
        supervisor: Option<ActorCell>,
        meter: &Arc<ActorMeter>,
    ) -> Result<Self, SpawnErr> {
        let actor = Metered(actor, meter.clone());
        let (actor, _) = match supervisor {
            Some(supervisor) => Actor::spawn_linked(None, actor, arguments, supervisor).await?,
            None => Actor::spawn(None, actor, arguments).await?,
        };
        Ok(Self::new(actor, meter))
    }

    pub(crate) fn new(actor: ActorRef<Envelope<M>>, meter: &Arc<ActorMeter>) -> Self {
        Self { actor, activity: Activity::new(None), meter: meter.clone() }
    }

    /// The same address, for messages that count as `activity`.
    pub(crate) fn counted(&self, activity: &Arc<Activity>) -> Self {
        Self { actor: self.actor.clone(), activity: activity.clone(), meter: self.meter.clone() }
    }

    /// Gives the message back if the actor has stopped.
    pub(crate) fn try_send(&self, message: M) -> Option<M> {
        let (busy, waiting) = (self.activity.busy(), self.meter.enqueue());
        match self.actor.cast(Envelope { message, busy, waiting }) {
            Err(MessagingErr::SendErr(envelope)) => Some(envelope.message),
            _ => None,
        }
    }

    pub(crate) fn send_after(&self, delay: Duration, message: M) {
        let (activity, meter) = (self.activity.clone(), self.meter.clone());
        let envelope =
            move || Envelope { message, busy: activity.busy(), waiting: meter.enqueue() };
        self.actor.send_after(delay, envelope);
    }

    /// For actors that stop only with the engine. Dropping a message tells whoever waits on it.
    pub(crate) fn send(&self, message: M) {
        self.try_send(message);
    }
}

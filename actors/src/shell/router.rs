//! Does what state machines ask for, with real mailboxes, threads and timers.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use crate::model::{Error, hash};
use crate::runtime::{Envelope, Mailboxes, Meters, Pool, PoolKind, Timers, TokioTimer};
use crate::sim::protocol::{
    Action, Activities, Job, JobEnd, JobKind, Lifecycle, Message, Subscribers,
};

pub(super) struct Router {
    myself: Weak<Self>,
    pub(super) mailboxes: Mailboxes,
    pub(super) timers: Timers,
    pub(super) tick_pool: Pool,
    pub(super) generation_pool: Pool,
    pub(super) meters: Meters,
    pub(super) activities: Activities,
    subscribers: Arc<Subscribers>,
    /// Futures end when the engine does.
    lifecycle: Arc<Lifecycle>,
    runtime: tokio::runtime::Handle,
    /// With a seed, messages are held up at random, to shake out assumptions about timing.
    jitter: Option<AtomicU64>,
}

/// Sends for as long as the router is there, and does not keep it.
fn sender(router: Weak<Router>) -> impl Fn(Message) + Send + Sync + 'static {
    move |message| {
        if let Some(router) = router.upgrade() {
            router.send(message);
        }
    }
}

impl Router {
    /// Starts the pools, of `threads` each.
    pub(super) fn start(
        threads: usize,
        jitter_seed: Option<u64>,
        activities: Activities,
        subscribers: Arc<Subscribers>,
        lifecycle: Arc<Lifecycle>,
    ) -> Result<Arc<Self>, Error> {
        let pool = |kind, router: &Weak<Self>| {
            Pool::new(kind, threads, activities.clone(), sender(router.clone()))
        };
        let router = Arc::new_cyclic(|myself| Self {
            myself: myself.clone(),
            mailboxes: Mailboxes::default(),
            timers: Timers::default(),
            tick_pool: pool(PoolKind::Tick, myself),
            generation_pool: pool(PoolKind::Generation, myself),
            meters: Meters::new(),
            activities: activities.clone(),
            subscribers,
            lifecycle,
            runtime: tokio::runtime::Handle::current(),
            jitter: jitter_seed.map(AtomicU64::new),
        });
        let started = router.tick_pool.start().and_then(|()| router.generation_pool.start());
        started
            .map_err(|error| Error::Setup(format!("cannot start {threads} threads: {error}")))?;
        Ok(router)
    }

    pub(super) fn send(&self, message: Message) {
        let address = message.address();
        let busy = self.activities.count_message(&message);
        let envelope = Envelope { message, busy, waiting: self.meters.of(address).enqueue() };
        if let Some(refused) = self.mailboxes.send(address, envelope)
            && let Some(bounced) = refused.message.bounce()
        {
            self.send(bounced);
        }
    }

    pub(super) fn act(&self, action: Action) {
        match action {
            Action::Send(message) => self.send(message),
            Action::SendAt(at, message, busy) => self.timers.add(at, message, busy),
            Action::SendWhenIdle(message) => {
                let send = sender(self.myself.clone());
                self.activities.ticks.when_idle(move || send(message));
            }
            Action::SendWhenReady(message) => {
                let send = sender(self.myself.clone());
                self.spawn(async move { send(message.await) });
            }
            Action::Run(job) => self.run(job),
            Action::RunTicks(jobs) => self.tick_pool.submit_all(jobs),
            Action::RunWhenDue(job) => self.tick_pool.submit(job, None),
            Action::Spawn(task) => self.spawn(task(Arc::new(TokioTimer))),
            Action::Emit(event) => self.subscribers.emit(&event),
            Action::Call(call) => call(),
        }
    }

    fn run(&self, mut job: Job) {
        let busy = self.activities.count_job(job.kind);
        match job.kind {
            JobKind::Tick(_) => self.tick_pool.submit(job, busy),
            JobKind::Urgent(..) | JobKind::Horizon => self.generation_pool.submit(job, busy),
            JobKind::Disk => {
                let send = sender(self.myself.clone());
                self.runtime.spawn_blocking(move || {
                    job.work.run(&Instant::now);
                    if let JobEnd::Done(Some(result)) = job.work.finish() {
                        send(result);
                    }
                });
            }
        }
    }

    fn spawn(&self, future: impl Future<Output = ()> + Send + 'static) {
        let lifecycle = self.lifecycle.clone();
        self.runtime.spawn(async move {
            tokio::select! {
                () = future => {}
                () = lifecycle.stopped() => {}
            }
        });
    }

    pub(super) async fn jitter(&self) {
        let Some(state) = &self.jitter else { return };
        let roll = hash::combine(0, state.fetch_add(1, Ordering::Relaxed));
        if roll.is_multiple_of(97) {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        for _ in 0..(roll >> 32) % 6 {
            tokio::task::yield_now().await;
        }
    }

    /// Ends the threads, and drops all that is on its way.
    pub(super) fn close(&self) {
        self.tick_pool.close();
        self.generation_pool.close();
        self.timers.close();
        self.mailboxes.close();
    }
}

//! The simulator as the engine's handle sees it: a queue of requests, and a clock.

use std::collections::{BTreeMap, VecDeque};
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_channel::{mpsc, oneshot};
use futures_util::future::{BoxFuture, Either, select};
use futures_util::{FutureExt, StreamExt};
use parking_lot::Mutex;

use crate::model::{Error, RegionId};
use crate::runtime::{Host, HostReading};
use crate::sim::Summary;
use crate::sim::game::Timer;
use crate::sim::protocol::{Action, Activities, Busy, Reply};
use crate::sim::shutdown::Shutdown;

type Stop = Reply<Result<Summary, Error>>;

pub(super) struct VirtualHost {
    activities: Activities,
    shutdown: Shutdown,
    stops: mpsc::UnboundedSender<Stop>,
    state: Mutex<State>,
}

struct State {
    now: Instant,
    /// Messages count as activity from the moment of their sending.
    requests: VecDeque<(Action, Option<Busy>)>,
    sleepers: BTreeMap<Instant, Vec<Reply<()>>>,
    stops: Option<mpsc::UnboundedReceiver<Stop>>,
}

impl VirtualHost {
    pub(super) fn new(now: Instant, activities: Activities, shutdown: Shutdown) -> Arc<Self> {
        let (stops, receiver) = mpsc::unbounded();
        let (requests, sleepers) = (VecDeque::new(), BTreeMap::new());
        let state = Mutex::new(State { now, requests, sleepers, stops: Some(receiver) });
        Arc::new(Self { activities, shutdown, stops, state })
    }

    /// Does the root actor's work: it shuts down when it is asked to, or on a fault.
    pub(super) async fn supervise(self: Arc<Self>) {
        let Some(mut stops) = self.state.lock().stops.take() else { return };
        let reply = match select(pin!(self.shutdown.lifecycle.failed()), stops.next()).await {
            Either::Left(_) => None,
            Either::Right((reply, _)) => reply,
        };
        let summary = self.shutdown.run(|message| self.act(Action::Send(message))).await;
        self.shutdown.finish();
        if let Some(reply) = reply {
            reply.send(summary).ok();
        }
    }

    pub(super) fn next_request(&self) -> Option<(Action, Option<Busy>)> {
        self.state.lock().requests.pop_front()
    }

    pub(super) fn next_wake(&self) -> Option<Instant> {
        self.state.lock().sleepers.keys().next().copied()
    }

    pub(super) fn advance_to(&self, moment: Instant) {
        let state = &mut *self.state.lock();
        state.now = state.now.max(moment);
        // Dropping their senders wakes them.
        state.sleepers.extract_if(..=state.now, |_, _| true).for_each(drop);
    }

    pub(super) fn close(&self) {
        self.shutdown.finish();
        while self.next_request().is_some() {}
    }
}

impl Timer for VirtualHost {
    fn now(&self) -> Instant {
        self.state.lock().now
    }

    fn sleep_until(&self, deadline: Instant) -> BoxFuture<'static, ()> {
        let (sender, woken) = oneshot::channel();
        self.state.lock().sleepers.entry(deadline).or_default().push(sender);
        woken.map(drop).boxed()
    }
}

impl Host for VirtualHost {
    fn act(&self, action: Action) {
        if !self.shutdown.lifecycle.has_stopped() {
            let busy = match &action {
                Action::Send(message) => self.activities.count_message(message),
                _ => None,
            };
            self.state.lock().requests.push_back((action, busy));
        }
    }

    fn timer(&self) -> &dyn Timer {
        self
    }

    fn activities(&self) -> &Activities {
        &self.activities
    }

    fn shut_down(self: Arc<Self>) -> BoxFuture<'static, Result<Summary, Error>> {
        let (reply, answer) = oneshot::channel();
        self.stops.unbounded_send(reply).ok();
        async move { answer.await.unwrap_or_else(|_| Err(self.shutdown.lifecycle.why_stopped())) }
            .boxed()
    }

    fn stop(&self) {
        self.stops.unbounded_send(oneshot::channel().0).ok();
    }

    fn running_ticks(&self) -> Vec<(RegionId, Duration)> {
        Vec::new()
    }

    fn read(&self) -> HostReading {
        HostReading::default()
    }
}

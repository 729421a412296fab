//! Messages that wait for their time. One task serves them all.

use std::collections::BTreeMap;
use std::time::Instant;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::sim::game::Timer;
use crate::sim::protocol::{Busy, Message};

#[derive(Default)]
pub(crate) struct Timers {
    state: Mutex<State>,
    /// There is a new earliest one.
    changed: Notify,
}

#[derive(Default)]
struct State {
    waiting: BTreeMap<(Instant, u64), (Message, Option<Busy>)>,
    added: u64,
    closed: bool,
}

impl Timers {
    pub(crate) fn add(&self, at: Instant, message: Message, busy: Option<Busy>) {
        let mut state = self.state.lock();
        if state.closed {
            return drop(state);
        }
        state.added += 1;
        let key = (at, state.added);
        let is_earliest = state.waiting.first_key_value().is_none_or(|(first, _)| key < *first);
        state.waiting.insert(key, (message, busy));
        drop(state);
        if is_earliest {
            self.changed.notify_one();
        }
    }

    /// Sends each message when it is due, for as long as this is polled.
    pub(crate) async fn run(&self, send: impl Fn(Message)) {
        loop {
            let now = TokioTimer.now();
            let (due, next) = {
                let waiting = &mut self.state.lock().waiting;
                let due: Vec<_> = waiting.extract_if(..=(now, u64::MAX), |_, _| true).collect();
                (due, waiting.first_key_value().map(|((at, _), _)| *at))
            };
            due.into_iter().for_each(|(_, (message, _busy))| send(message));
            match next {
                Some(at) => _ = tokio::time::timeout_at(at.into(), self.changed.notified()).await,
                None => self.changed.notified().await,
            }
        }
    }

    pub(crate) fn close(&self) {
        let closed = State { closed: true, ..State::default() };
        let _waiting = std::mem::replace(&mut *self.state.lock(), closed);
    }
}

/// The clock of the current tokio runtime.
pub(crate) struct TokioTimer;

impl Timer for TokioTimer {
    fn now(&self) -> Instant {
        tokio::time::Instant::now().into_std()
    }

    fn sleep_until(&self, deadline: Instant) -> BoxFuture<'static, ()> {
        Box::pin(async move { tokio::time::sleep_until(deadline.into()).await })
    }
}

//! The way to the actors, which an engine's handle shares with those of its players and viewers.

use std::pin::pin;
use std::sync::{Arc, Weak};
use std::time::Instant;

use futures_channel::oneshot;
use futures_util::future::{Either, select};
use parking_lot::Mutex;

use crate::model::Error;
use crate::model::settings::Clock;
use crate::runtime::Host;
use crate::sim::game::{Env, Outside, Queue, Sequence, Work};
use crate::sim::protocol::{Action, GlobalMessage, Lifecycle, Message, Reply};

pub(super) struct Connection {
    pub(super) env: Arc<Env>,
    pub(super) lifecycle: Arc<Lifecycle>,
    pub(super) host: Arc<dyn Host>,
    feeds: Mutex<Vec<Weak<dyn Backlog>>>,
}

/// A player's feed or updates.
trait Backlog: Send + Sync {
    fn unread(&self) -> usize;
}

impl<T: Send + Sync> Backlog for Queue<T> {
    fn unread(&self) -> usize {
        self.len()
    }
}

impl Connection {
    pub(super) fn new(env: Arc<Env>, lifecycle: Arc<Lifecycle>, host: Arc<dyn Host>) -> Self {
        Self { env, lifecycle, host, feeds: Mutex::default() }
    }

    pub(super) fn send(&self, message: impl Into<Message>) {
        self.host.act(Action::Send(message.into()));
    }

    /// Sends a question now, and returns where its answer will arrive.
    pub(super) fn request<T>(
        &self,
        question: impl FnOnce(Reply<T>) -> Message,
    ) -> oneshot::Receiver<T> {
        let (reply, answer) = oneshot::channel();
        self.send(question(reply));
        answer
    }

    /// Sends a question, and waits for its answer or for the engine to fail.
    pub(super) async fn ask<T>(
        &self,
        question: impl FnOnce(Reply<T>) -> Message,
    ) -> Result<T, Error> {
        self.lifecycle.check_running()?;
        self.request(question).await.map_err(|_| self.lifecycle.why_stopped())
    }

    pub(super) fn now(&self) -> Instant {
        self.host.timer().now()
    }

    /// `None` if `future` is not ready by `deadline`.
    pub(super) async fn until<T>(
        &self,
        deadline: Instant,
        future: impl Future<Output = T>,
    ) -> Option<T> {
        match select(pin!(future), self.host.timer().sleep_until(deadline)).await {
            Either::Left((value, _)) => Some(value),
            Either::Right(_) => None,
        }
    }

    /// Waits for `future`, unless the engine stops taking work first.
    pub(super) async fn while_running(&self, future: impl Future) -> Result<(), Error> {
        match select(pin!(self.lifecycle.interrupted()), pin!(future)).await {
            Either::Left(_) => Err(self.lifecycle.why_stopped()),
            Either::Right(_) => Ok(()),
        }
    }

    pub(super) fn watch_feed<T: Send + Sync + 'static>(&self, feed: &Arc<Queue<T>>) {
        let mut feeds = self.feeds.lock();
        if feeds.len() == feeds.capacity() {
            feeds.retain(|feed| feed.strong_count() > 0);
        }
        feeds.push(Arc::<Queue<T>>::downgrade(feed));
    }

    pub(super) fn fullest_feed(&self) -> usize {
        self.feeds.lock().iter().filter_map(Weak::upgrade).map(|it| it.unread()).max().unwrap_or(0)
    }
}

impl Outside for Connection {
    fn env(&self) -> &Env {
        &self.env
    }

    fn check_running(&self) -> Result<(), Error> {
        self.lifecycle.check_running()
    }

    fn submit(&self, sequence: Sequence, work: Work) {
        if self.env.clock == Clock::Lockstep && matches!(work, Work::Place(..)) {
            self.send(GlobalMessage::Work(vec![(sequence, work)]));
        } else if let Some(action) = Action::deliver(&self.env, sequence, work) {
            self.host.act(action);
        }
    }
}

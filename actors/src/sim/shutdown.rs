//! The order of shutting down.

use std::sync::{Arc, OnceLock};

use futures_channel::oneshot;

use super::game::Env;
use super::protocol::{
    GlobalMessage, GlobalRequest, Lifecycle, Message, Reply, StorageMessage, Subscribers,
    WorldClock,
};
use crate::model::{Error, PlayerRecord};
use crate::ports::Workers;
use crate::telemetry::{Statistics, Telemetry};

/// How an engine ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The game time at which it stopped.
    pub game_time: u64,
    /// Its counts and timings, as they were before anything was unloaded for the shutdown.
    pub statistics: Statistics,
    /// Every player who has joined since it started, in order of name.
    pub players: Vec<PlayerRecord>,
    /// A hash of the last state of every chunk that was ever loaded, of the entities and of the
    /// players, if the builder asked for it. On the lockstep clock it is repeatable.
    pub digest: Option<u64>,
}

pub(crate) struct Shutdown {
    pub(crate) env: Arc<Env>,
    pub(crate) lifecycle: Arc<Lifecycle>,
    pub(crate) clock: Arc<WorldClock>,
    pub(crate) telemetry: Arc<Telemetry>,
    pub(crate) subscribers: Arc<Subscribers>,
    pub(crate) workers: Option<Arc<dyn Workers>>,
    /// How the engine ended, as far as that is known, also after a fault.
    pub(crate) summary: Arc<OnceLock<Summary>>,
}

impl Shutdown {
    /// Ends the regions, saves, and closes the store. Each step is taken even if the last failed,
    /// so that as much is saved as can be.
    pub(crate) async fn run(&self, send: impl Fn(Message)) -> Result<Summary, Error> {
        self.lifecycle.begin_stopping();
        let wind_down = |reply| GlobalMessage::Request(GlobalRequest::WindDown(reply)).into();
        let statistics = self.ask(&send, wind_down).await;
        let flushed = self.ask(&send, |reply| StorageMessage::Flush(reply).into()).await;
        let closed = self.ask(&send, |reply| StorageMessage::Close(reply).into()).await;
        if let Ok(Err(error)) = &closed {
            self.lifecycle.fail(error.clone());
        }
        let summary = closed.flatten().and_then(|(players, digest)| {
            let chunks_saved = self.telemetry.counts().chunks_saved;
            let summary = Summary {
                game_time: self.clock.time().game_time,
                statistics: Statistics { chunks_saved, ..statistics? },
                players,
                digest: self.env.digest.then_some(digest),
            };
            Ok(self.summary.get_or_init(|| summary).clone())
        });
        self.lifecycle.check_fault().and(flushed?).and(summary)
    }

    async fn ask<T>(
        &self,
        send: impl Fn(Message),
        question: impl FnOnce(Reply<T>) -> Message,
    ) -> Result<T, Error> {
        let (reply, answer) = oneshot::channel();
        send(question(reply));
        answer.await.map_err(|_| self.lifecycle.why_stopped())
    }

    /// Tells everyone who still waits that nothing more will happen.
    pub(crate) fn finish(&self) {
        self.lifecycle.finish_stopping();
        if let Some(workers) = &self.workers {
            workers.close();
        }
        self.env.inboxes.close();
        self.env.mail.close();
        self.subscribers.close();
    }
}

//! The scheduler whose tasks run beside the ticks, on the caller's tokio runtime.

use std::ops::ControlFlow;
use std::pin::Pin;
use std::time::Duration;

use tokio::time::{Instant, MissedTickBehavior};

use super::{Promise, Sender, TaskError, TaskHandle};
use crate::Error;
use crate::post::Post;
use crate::runtime::panic_text;

pub(crate) type BackgroundTask = Pin<Box<dyn Future<Output = ()> + Send>>;

/// Runs futures outside any tick, for I/O and slow work. Its delays are wall-clock time on both
/// clocks. Cancelling a task, or shutting down, drops its future.
#[must_use]
pub struct BackgroundScheduler<'a> {
    pub(crate) sender: Sender<'a>,
}

impl BackgroundScheduler<'_> {
    /// Starts `task` now.
    ///
    /// # Errors
    /// If the queue is full, or the engine has shut down.
    pub fn run<T: Send + 'static>(
        self,
        task: impl Future<Output = T> + Send + 'static,
    ) -> Result<TaskHandle<T>, Error> {
        self.sender.send(|promise, _| Post::Background(Box::pin(supervise(promise, task))))
    }

    /// Starts `task` after `delay`.
    ///
    /// # Errors
    /// As for [`Self::run`].
    pub fn after<T: Send + 'static>(
        self,
        delay: Duration,
        task: impl Future<Output = T> + Send + 'static,
    ) -> Result<TaskHandle<T>, Error> {
        self.run(async move {
            tokio::time::sleep(delay).await;
            task.await
        })
    }

    /// Starts `task` once a `period`, until it breaks, panics or is cancelled. Runs never overlap.
    ///
    /// # Errors
    /// As for [`Self::run`].
    pub fn every<T: Send + 'static, F: Future<Output = ControlFlow<T>> + Send>(
        self,
        period: Duration,
        mut task: impl FnMut() -> F + Send + 'static,
    ) -> Result<TaskHandle<T>, Error> {
        let period = period.clamp(Duration::from_millis(1), Duration::from_secs(u32::MAX.into()));
        self.run(async move {
            let mut interval = tokio::time::interval_at(Instant::now() + period, period);
            interval.set_missed_tick_behavior(MissedTickBehavior::Skip);
            loop {
                interval.tick().await;
                if let ControlFlow::Break(value) = task().await {
                    return value;
                }
            }
        })
    }
}

async fn supervise<T: Send + 'static>(
    promise: Promise<T>,
    task: impl Future<Output = T> + Send + 'static,
) {
    if !promise.begin() {
        return;
    }
    // A task of its own catches the panic, and the set aborts it when this future is dropped.
    let mut running = tokio::task::JoinSet::new();
    running.spawn(task);
    let result = tokio::select! {
        () = promise.cancelled() => Err(TaskError::Cancelled),
        Some(joined) = running.join_next() => joined.map_err(|error| match error.try_into_panic() {
            Ok(payload) => TaskError::Panicked(panic_text(&*payload)),
            Err(_) => TaskError::ShutDown,
        }),
    };
    running.shutdown().await;
    promise.finish(result);
}

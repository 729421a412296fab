//! The scheduler whose tasks run beside the ticks, on the caller's runtime.

use std::future::poll_fn;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;

use super::handle::Promise;
use super::{Sender, TaskError, TaskHandle, Work};
use crate::model::{Contained, Error, guarded};

/// Longer than any engine runs, and short enough to add to any moment.
const LONGEST_WAIT: Duration = Duration::from_secs(u32::MAX as u64);

/// The time as whoever runs the futures has it.
pub(crate) trait Timer: Send + Sync {
    fn now(&self) -> Instant;

    fn sleep_until(&self, deadline: Instant) -> BoxFuture<'static, ()>;
}

pub(crate) type BackgroundTask = Box<dyn FnOnce(Arc<dyn Timer>) -> BoxFuture<'static, ()> + Send>;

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
        self.submit(|_| task)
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
        self.submit(move |timer| async move {
            timer.sleep_until(timer.now() + delay.min(LONGEST_WAIT)).await;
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
        let period = period.clamp(Duration::from_millis(1), LONGEST_WAIT);
        self.submit(move |timer| async move {
            let mut due = timer.now() + period;
            loop {
                timer.sleep_until(due).await;
                // The runs that a slow one has made it miss are dropped.
                let now = timer.now().max(due);
                due = now + period
                    - Duration::from_nanos_u128((now - due).as_nanos() % period.as_nanos());
                if let ControlFlow::Break(value) = task().await {
                    return value;
                }
            }
        })
    }

    fn submit<T: Send + 'static, F: Future<Output = T> + Send + 'static>(
        self,
        start: impl FnOnce(Arc<dyn Timer>) -> F + Send + 'static,
    ) -> Result<TaskHandle<T>, Error> {
        let start = Contained::new(start);
        self.sender.send(|promise, _| {
            Work::Background(Box::new(|timer| {
                Box::pin(supervise(promise, Contained::new(Box::pin(start.into_inner()(timer)))))
            }))
        })
    }
}

async fn supervise<T>(promise: Promise<T>, mut task: Contained<BoxFuture<'static, T>>) {
    if !promise.begin() {
        return;
    }
    let run = poll_fn(|context| {
        if promise.is_cancelled_else_wake(context.waker()) {
            return Poll::Ready(Err(TaskError::Cancelled));
        }
        match guarded(|| task.as_mut().poll(context)) {
            Ok(poll) => poll.map(Ok),
            Err(panic) => Poll::Ready(Err(TaskError::Panicked(panic))),
        }
    });
    let result = run.await;
    drop(task);
    promise.finish(result);
}

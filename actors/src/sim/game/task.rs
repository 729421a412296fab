//! Work that waits for its tick.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use super::handle::{self, Promise};
use super::{Context, Entity, GlobalContext, Sequence, TaskError, TaskHandle};
use crate::model::{Contained, Error, guarded};

/// Limits how many tasks wait in one engine.
pub(crate) struct TaskBudget {
    limit: usize,
    pub(super) waiting: AtomicUsize,
    /// Rises with each cancellation, so that regions look for cancelled tasks only after one.
    pub(super) cancellations: AtomicU64,
}

impl TaskBudget {
    pub(crate) fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self { limit, waiting: AtomicUsize::new(0), cancellations: AtomicU64::new(0) })
    }

    pub(crate) fn waiting(&self) -> usize {
        self.waiting.load(Ordering::Relaxed)
    }

    pub(crate) fn cancellations(&self) -> u64 {
        self.cancellations.load(Ordering::Acquire)
    }

    /// A place in the queue, which the promise keeps until it is dropped.
    pub(crate) fn promise<T>(self: &Arc<Self>) -> Result<(Promise<T>, TaskHandle<T>), Error> {
        let take = |waiting| (waiting < self.limit).then_some(waiting + 1);
        match self.waiting.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take) {
            Ok(_) => Ok(handle::pair(self.clone())),
            Err(_) => Err(Error::QueueFull(self.limit)),
        }
    }
}

/// What a task is run with.
pub(crate) enum Scope<'a, 'b> {
    Place(&'a mut Context<'b>),
    Entity(&'a mut Entity, &'a mut Context<'b>),
    Global(&'a mut GlobalContext<'b>),
}

pub(crate) enum Ran {
    Done,
    Again,
    Panicked(String),
}

pub(super) trait Callback: Send {
    fn run(&mut self, scope: Scope<'_, '_>) -> Ran;
    fn fail(self: Box<Self>, error: TaskError);
    fn is_over(&self) -> bool;
}

/// `work` returns `None` to be run again.
struct Closure<T, F> {
    promise: Promise<T>,
    work: Contained<F>,
}

impl<T: Send, F: FnMut(Scope<'_, '_>) -> Option<T> + Send> Callback for Closure<T, F> {
    fn run(&mut self, scope: Scope<'_, '_>) -> Ran {
        if !self.promise.begin() {
            return Ran::Done;
        }
        match guarded(|| (self.work)(scope)) {
            Ok(None) if self.promise.pause() => return Ran::Again,
            Ok(None) => {}
            Ok(Some(value)) => self.promise.finish_on_drop(Ok(value)),
            Err(panic) => {
                self.promise.finish(Err(TaskError::Panicked(panic.clone())));
                return Ran::Panicked(panic);
            }
        }
        Ran::Done
    }

    fn fail(self: Box<Self>, error: TaskError) {
        self.promise.finish(Err(error));
    }

    fn is_over(&self) -> bool {
        self.promise.is_over()
    }
}

/// A task on its way or waiting. Dropping it tells its handle that the engine has shut down.
pub(crate) struct Task {
    work: Box<dyn Callback>,
    pub(crate) sequence: Sequence,
    /// How many of its target's ticks pass before the one that it runs in.
    pub(crate) skip_ticks: u64,
    pub(crate) period_ticks: u64,
}

impl Task {
    /// A task for the `delay_ticks`-th tick from now, and then for every such tick.
    pub(crate) fn new<T: Send + 'static>(
        promise: Promise<T>,
        sequence: Sequence,
        delay_ticks: u64,
        work: impl FnMut(Scope<'_, '_>) -> Option<T> + Send + 'static,
    ) -> Self {
        let period_ticks = delay_ticks.max(1);
        let work = Box::new(Closure { promise, work: Contained::new(work) });
        Self { work, sequence, skip_ticks: period_ticks - 1, period_ticks }
    }

    /// A task for the next tick, with no handle.
    pub(super) fn once(sequence: Sequence, work: impl Callback + 'static) -> Self {
        Self { work: Box::new(work), sequence, skip_ticks: 0, period_ticks: 1 }
    }

    pub(crate) fn run(&mut self, scope: Scope<'_, '_>) -> Ran {
        self.work.run(scope)
    }

    pub(crate) fn fail(self, error: TaskError) {
        self.work.fail(error);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.work.is_over()
    }
}

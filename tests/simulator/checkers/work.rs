//! A task runs as often as it should, or its handle says truly why not.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use chunkloom::{TaskError, TaskHandle};

use crate::game::ON_PURPOSE;

pub(crate) struct SentTask {
    /// For messages.
    pub(crate) name: &'static str,
    pub(crate) handle: TaskHandle<()>,
    /// The task counts this up. `None` for a teleport.
    pub(crate) runs: Option<Arc<AtomicU64>>,
    pub(crate) expected_runs: u64,
    pub(crate) panics: bool,
    /// Whether it is for an entity that may leave, despawn or be unloaded.
    pub(crate) may_lose_target: bool,
    pub(crate) is_cancelled: bool,
}

/// What has happened that may end a task early.
#[derive(Clone, Copy, Default)]
pub(crate) struct Excuses {
    pub(crate) has_halted: bool,
    pub(crate) is_stopping: bool,
}

/// The tasks that have not ended.
#[derive(Default)]
pub(crate) struct Work(Vec<SentTask>);

impl Work {
    pub(crate) fn add(&mut self, task: SentTask) {
        self.0.push(task);
    }

    pub(crate) fn cancel_last(&mut self) {
        if let Some(task) = self.0.last_mut() {
            task.is_cancelled = true;
            task.handle.cancel();
        }
    }

    pub(crate) fn unfinished(&self) -> Vec<&'static str> {
        self.0.iter().map(|task| task.name).collect()
    }

    pub(crate) fn check(&mut self, excuses: Excuses) {
        self.0.retain_mut(|task| {
            let SentTask { name, expected_runs: expected, .. } = *task;
            let runs = task.runs.as_ref().map(|runs| runs.load(Ordering::Relaxed));
            assert!(runs.is_none_or(|runs| runs <= expected), "{name} ran too often");
            let Some(outcome) = task.handle.try_take() else { return true };
            let is_done = runs.is_none_or(|runs| runs == expected);
            let is_unfinished = runs.is_none_or(|runs| runs < expected);
            let is_true = match &outcome {
                Ok(()) => is_done && !task.panics,
                Err(TaskError::Panicked(text)) => is_done && task.panics && text == ON_PURPOSE,
                Err(TaskError::Cancelled) => is_unfinished && task.is_cancelled,
                Err(TaskError::TargetGone) => is_unfinished && task.may_lose_target,
                Err(TaskError::DimensionRemoved) => runs.is_none() && task.may_lose_target,
                Err(TaskError::RegionHalted) => is_unfinished && excuses.has_halted,
                Err(TaskError::ShutDown) => is_unfinished && excuses.is_stopping,
                Err(_) => false,
            };
            assert!(is_true, "{name} ran {runs:?} of {expected} times, and ended with {outcome:?}");
            false
        });
    }
}

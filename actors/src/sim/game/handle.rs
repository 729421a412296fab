//! The two ends of a task's outcome.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::{Context, Poll, Waker};

use parking_lot::Mutex;

use super::task::TaskBudget;
use crate::model::{Contained, DataError};

/// Why a task did not run to its end.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TaskError {
    /// Its handle cancelled it.
    #[error("the task was cancelled")]
    Cancelled,
    /// Its entity has left, despawned or been unloaded.
    #[error("the task's entity is gone")]
    TargetGone,
    /// It panicked, with this text. What it had asked of its context is undone.
    #[error("the task panicked: {0}")]
    Panicked(String),
    /// It needed stored data that cannot be read. What it had asked of its context is undone.
    #[error(transparent)]
    Data(DataError),
    /// Its region has failed too often, and no longer ticks.
    #[error("the task's region has stopped ticking")]
    RegionHalted,
    /// Its dimension has been removed, or is being.
    #[error("the task's dimension has been removed")]
    DimensionRemoved,
    /// The engine shut down first.
    #[error("the engine shut down before the task was due")]
    ShutDown,
}

struct Outcome<T> {
    state: Mutex<State<T>>,
    budget: Arc<TaskBudget>,
}

struct State<T> {
    phase: Phase,
    result: Option<Contained<Result<T, TaskError>>>,
    /// The result of a task that has run, until its effects are in the world.
    withheld: Option<Contained<Result<T, TaskError>>>,
    /// Who awaits the handle.
    waker: Option<Waker>,
    /// Who runs a background task, and must hear of its cancellation.
    runner: Option<Waker>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Waiting,
    Running,
    RunningForTheLastTime,
    Over,
}

impl<T> State<T> {
    fn finish(&mut self, result: Result<T, TaskError>) {
        let result = Contained::new(result);
        if self.phase != Phase::Over {
            self.phase = Phase::Over;
            self.result = Some(result);
            if let Some(waker) = self.waker.take() {
                waker.wake();
            }
        }
    }
}

pub(crate) fn pair<T>(budget: Arc<TaskBudget>) -> (Promise<T>, TaskHandle<T>) {
    let state = Mutex::new(State {
        phase: Phase::Waiting,
        result: None,
        withheld: None,
        waker: None,
        runner: None,
    });
    let outcome = Arc::new(Outcome { state, budget });
    (Promise(outcome.clone()), TaskHandle(outcome))
}

/// The engine's end.
pub(crate) struct Promise<T>(Arc<Outcome<T>>);

impl<T> Promise<T> {
    /// False if it was cancelled first.
    pub(crate) fn begin(&self) -> bool {
        let mut state = self.0.state.lock();
        let may = state.phase == Phase::Waiting;
        if may {
            state.phase = Phase::Running;
        }
        may
    }

    /// Goes back to waiting. False if it was cancelled while it ran.
    pub(crate) fn pause(&self) -> bool {
        let mut state = self.0.state.lock();
        match state.phase {
            Phase::Running => state.phase = Phase::Waiting,
            _ => state.finish(Err(TaskError::Cancelled)),
        }
        state.phase == Phase::Waiting
    }

    pub(crate) fn finish(&self, result: Result<T, TaskError>) {
        self.0.state.lock().finish(result);
    }

    /// Gives the outcome when this is dropped, which is after what the task asked for is done.
    pub(crate) fn finish_on_drop(&self, result: Result<T, TaskError>) {
        self.0.state.lock().withheld = Some(Contained::new(result));
    }

    pub(crate) fn is_over(&self) -> bool {
        self.0.state.lock().phase == Phase::Over
    }

    /// Whether it was cancelled as it ran. If not, `waker` is woken when it is.
    pub(crate) fn is_cancelled_else_wake(&self, waker: &Waker) -> bool {
        let mut state = self.0.state.lock();
        state.runner = Some(waker.clone());
        state.phase == Phase::RunningForTheLastTime
    }
}

impl<T> Drop for Promise<T> {
    fn drop(&mut self) {
        self.0.budget.waiting.fetch_sub(1, Ordering::Relaxed);
        let withheld = self.0.state.lock().withheld.take();
        self.finish(withheld.map_or(Err(TaskError::ShutDown), Contained::into_inner));
    }
}

/// Says how a task ended: await it for the task's value, or for the reason that there is none.
///
/// Dropping it lets the task go on. On the lockstep clock nothing runs between steps, so step
/// first and await afterwards.
pub struct TaskHandle<T>(Arc<Outcome<T>>);

impl<T> TaskHandle<T> {
    /// Keeps the task from starting again. A run that has begun in a tick goes on to its end.
    pub fn cancel(&self) {
        let mut state = self.0.state.lock();
        match state.phase {
            Phase::Waiting => state.finish(Err(TaskError::Cancelled)),
            Phase::Running => state.phase = Phase::RunningForTheLastTime,
            Phase::RunningForTheLastTime | Phase::Over => return,
        }
        self.0.budget.cancellations.fetch_add(1, Ordering::Release);
        if let Some(runner) = state.runner.take() {
            runner.wake();
        }
    }

    /// Whether awaiting this would return at once.
    pub fn is_finished(&self) -> bool {
        self.0.state.lock().phase == Phase::Over
    }

    /// The outcome if there is one, for code that cannot await. It is given out once: awaiting
    /// the handle after that panics.
    pub fn try_take(&mut self) -> Option<Result<T, TaskError>> {
        self.0.state.lock().result.take().map(Contained::into_inner)
    }
}

impl<T> Future for TaskHandle<T> {
    type Output = Result<T, TaskError>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let mut state = self.0.state.lock();
        match state.result.take() {
            Some(result) => Poll::Ready(result.into_inner()),
            None => {
                assert!(state.phase != Phase::Over, "the task's outcome was taken already");
                state.waker = Some(context.waker().clone());
                Poll::Pending
            }
        }
    }
}

impl<T> std::fmt::Debug for TaskHandle<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TaskHandle").field("finished", &self.is_finished()).finish()
    }
}

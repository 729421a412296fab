//! The three schedulers whose tasks run in ticks.

use std::ops::ControlFlow;

use super::handle::Promise;
use super::{
    Context, Entity, Env, GlobalContext, Inbox, Input, PlaceTask, PlaceWork, Scope, SentWork,
    Sequence, Task, TaskHandle, Work,
};
use crate::model::{BlockPos, Dimension, EntityId, Error, Spot};
use crate::sim::territory::Ticket;

/// The way in for code that is in no tick.
pub(crate) trait Outside: Send + Sync {
    fn env(&self) -> &Env;

    fn check_running(&self) -> Result<(), Error>;

    fn submit(&self, sequence: Sequence, work: Work);
}

/// Who sends a piece of work, which decides when it leaves and how it is ordered.
pub(crate) enum Sender<'a> {
    /// Code outside any tick. Its work leaves at once.
    Outside(&'a dyn Outside),
    /// As `Outside`, for one visit of a player, so that nothing reaches a later visit.
    Visit(&'a dyn Outside, &'a Inbox),
    /// A system or a task. Its work leaves when the tick ends.
    Inside(&'a Env, &'a mut SentWork),
}

impl Sender<'_> {
    fn env(&self) -> &Env {
        match self {
            Self::Outside(outside) | Self::Visit(outside, _) => outside.env(),
            Self::Inside(env, _) => env,
        }
    }

    /// Takes a place in the queue, and sends what `make` makes with it.
    pub(crate) fn send<T>(
        self,
        make: impl FnOnce(Promise<T>, Sequence) -> Work,
    ) -> Result<TaskHandle<T>, Error> {
        let (promise, handle) = self.env().tasks.promise()?;
        match self {
            Self::Outside(outside) | Self::Visit(outside, _) => {
                outside.check_running()?;
                let sequence = outside.env().next_sequence();
                match (self, make(promise, sequence)) {
                    (Self::Visit(_, inbox), Work::Entity(_, input))
                        if !matches!(input, Input::Summon(..)) =>
                    {
                        inbox.push(input);
                    }
                    (_, work) => outside.submit(sequence, work),
                }
            }
            Self::Inside(env, sent) => {
                let sequence = sent.next_sequence(env);
                sent.work.push((sequence, make(promise, sequence)));
            }
        }
        Ok(handle)
    }
}

/// Runs tasks at a place, in whichever region owns it.
///
/// A task keeps its chunk loaded while it waits, and runs once that chunk is there.
#[must_use]
pub struct PlaceScheduler<'a> {
    pub(crate) sender: Sender<'a>,
    pub(crate) dimension: Dimension,
    pub(crate) pos: BlockPos,
}

impl PlaceScheduler<'_> {
    fn submit<T: Send + 'static>(
        self,
        ticks: u64,
        work: impl FnMut(Scope<'_, '_>) -> Option<T> + Send + 'static,
    ) -> Result<TaskHandle<T>, Error> {
        let dimension =
            self.sender.env().dimensions.locate(&self.dimension, self.pos.is_in_bounds())?;
        let ticket = Ticket::single(self.pos.chunk());
        self.sender.send(|promise, sequence| {
            let task = Task::new(promise, sequence, ticks, work);
            Work::Place(dimension, PlaceWork::Task(PlaceTask { ticket, task }))
        })
    }
}

/// Runs tasks on an entity, wherever it goes.
///
/// If the entity leaves, despawns or is unloaded first, the handle says
/// [`TargetGone`](super::TaskError::TargetGone).
#[must_use]
pub struct EntityScheduler<'a> {
    pub(crate) sender: Sender<'a>,
    pub(crate) id: EntityId,
}

impl EntityScheduler<'_> {
    /// Teleports the entity at the start of its next tick. The handle finishes when it has
    /// landed in a loaded chunk.
    ///
    /// # Errors
    /// If the place is not in the world, the queue is full, or the engine has shut down.
    pub fn teleport(
        self,
        dimension: &Dimension,
        spot: impl Into<Spot>,
    ) -> Result<TaskHandle<()>, Error> {
        let spot = spot.into();
        let dimension = self.sender.env().dimensions.locate(dimension, spot.is_in_bounds())?;
        self.sender
            .send(|promise, _| Work::Entity(self.id, Input::Teleport(dimension, spot, promise)))
    }

    /// Teleports the entity to where `target` is at the start of its next tick. If either is gone
    /// by the time that it is needed, the handle says so and nothing moves.
    ///
    /// # Errors
    /// If the queue is full, or the engine has shut down.
    pub fn teleport_to(self, target: EntityId) -> Result<TaskHandle<()>, Error> {
        self.sender.send(|promise, _| Work::Entity(target, Input::Summon(self.id, promise)))
    }

    fn submit<T: Send + 'static>(
        self,
        ticks: u64,
        work: impl FnMut(Scope<'_, '_>) -> Option<T> + Send + 'static,
    ) -> Result<TaskHandle<T>, Error> {
        self.sender.send(|promise, sequence| {
            Work::Entity(self.id, Input::Task(Task::new(promise, sequence, ticks, work)))
        })
    }
}

/// Runs tasks in the global actor's tick, which has the time and the global data but no chunks.
/// They run on the caller's runtime, so they must not block.
#[must_use]
pub struct GlobalScheduler<'a> {
    pub(crate) sender: Sender<'a>,
}

impl GlobalScheduler<'_> {
    fn submit<T: Send + 'static>(
        self,
        ticks: u64,
        work: impl FnMut(Scope<'_, '_>) -> Option<T> + Send + 'static,
    ) -> Result<TaskHandle<T>, Error> {
        self.sender
            .send(|promise, sequence| Work::Global(Task::new(promise, sequence, ticks, work)))
    }
}

/// The schedulers differ only in what their tasks are called with.
macro_rules! timings {
    ($scheduler:ident, $scope:ident($($name:ident: $argument:ty),+)) => {
        impl $scheduler<'_> {
            /// Runs `task` in the next tick.
            ///
            /// # Errors
            /// If the queue is full, the place is not in the world, or the engine has shut down.
            pub fn run<T: Send + 'static>(
                self,
                task: impl FnOnce($($argument),+) -> T + Send + 'static,
            ) -> Result<TaskHandle<T>, Error> {
                self.after(1, task)
            }

            /// Runs `task` in the `ticks`-th tick from now. 0 counts as 1.
            ///
            /// # Errors
            /// As for [`Self::run`].
            pub fn after<T: Send + 'static>(
                self,
                ticks: u64,
                task: impl FnOnce($($argument),+) -> T + Send + 'static,
            ) -> Result<TaskHandle<T>, Error> {
                let mut task = Some(task);
                self.every(ticks, move |$($name),+| match task.take() {
                    Some(task) => ControlFlow::Break(task($($name),+)),
                    None => ControlFlow::Continue(()),
                })
            }

            /// Runs `task` in every `ticks`-th tick, until it breaks, panics or is cancelled.
            ///
            /// # Errors
            /// As for [`Self::run`].
            pub fn every<T: Send + 'static>(
                self,
                ticks: u64,
                mut task: impl FnMut($($argument),+) -> ControlFlow<T> + Send + 'static,
            ) -> Result<TaskHandle<T>, Error> {
                self.submit(ticks, move |scope| match scope {
                    Scope::$scope($($name),+) => task($($name),+).break_value(),
                    _ => unreachable!("a task is sent only to its own kind of target"),
                })
            }
        }
    };
}

timings!(PlaceScheduler, Place(context: &mut Context<'_>));
timings!(EntityScheduler, Entity(entity: &mut Entity, context: &mut Context<'_>));
timings!(GlobalScheduler, Global(context: &mut GlobalContext<'_>));

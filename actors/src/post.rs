//! Work on its way. It is addressed to a place or an entity, never to a region.

use crate::env::{DimensionId, Env};
use crate::region::Ticket;
use crate::settings::Clock;
use crate::task::{BackgroundTask, Promise, Task, TaskError};
use crate::world::{Entity, EntityId, Spot};

/// Orders work that is due in the same tick.
///
/// On the lockstep clock it follows from who sent the work and when, so that it is the same
/// however the world is divided. Otherwise it counts up through the whole engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stamp {
    Derived { tick: u64, source: Source, number: u32 },
    Counted(u64),
}

/// One call of a system or task within a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Source {
    pub(crate) phase: u32,
    /// A hash of the dimension, and of the chunk or entity that the call is for.
    pub(crate) subject: u64,
    /// Tells apart the calls for one subject in one phase.
    pub(crate) call: u32,
}

/// The work that one tick sends.
#[derive(Default)]
pub(crate) struct Outbox {
    pub(crate) posts: Vec<(Stamp, Post)>,
    tick: u64,
    source: Source,
    sent: u32,
}

impl Outbox {
    #[inline]
    pub(crate) fn begin_call(&mut self, tick: u64, source: Source) {
        (self.tick, self.source, self.sent) = (tick, source, 0);
    }

    /// Takes back all but the first `kept` posts, because the call that sent them has panicked.
    pub(crate) fn recall(&mut self, kept: usize) {
        self.posts.drain(kept..).for_each(|(_, post)| post.fail(TaskError::Cancelled));
    }

    pub(crate) fn next_stamp(&mut self, env: &Env) -> Stamp {
        // Real-time clocks jump in a merge, so they cannot keep one sender's work in order.
        if env.clock == Clock::Realtime {
            return env.next_stamp();
        }
        self.sent += 1;
        Stamp::Derived { tick: self.tick, source: self.source, number: self.sent }
    }
}

pub(crate) enum Post {
    Place(DimensionId, Mail),
    Entity(EntityId, Input),
    Global(Task),
    Background(BackgroundTask),
}

impl Post {
    pub(crate) fn fail(self, error: TaskError) {
        match self {
            Self::Place(_, Mail::Task(PlaceTask { task, .. })) | Self::Global(task) => {
                task.fail(error)
            }
            Self::Entity(_, input) => input.fail(error),
            Self::Place(_, Mail::Arrival(..)) | Self::Background(_) => {}
        }
    }
}

/// What can be sent to a place. The regioniser claims its ticket's sections on the way.
pub(crate) enum Mail {
    Task(PlaceTask),
    /// An entity in transit, which is nowhere but in this message.
    Arrival(Box<Entity>, Ticket),
}

impl Mail {
    pub(crate) fn ticket(&self) -> Ticket {
        match self {
            Self::Task(PlaceTask { ticket, .. }) | Self::Arrival(_, ticket) => *ticket,
        }
    }
}

pub(crate) struct PlaceTask {
    pub(crate) ticket: Ticket,
    pub(crate) task: Task,
}

/// What can be sent to an entity.
pub(crate) enum Input {
    Move(Spot),
    Teleport(DimensionId, Spot, Promise<()>),
    /// Another entity wants to teleport to this one.
    Summon(EntityId, Promise<()>),
    Leave,
    Task(Task),
}

impl Input {
    pub(crate) fn fail(self, error: TaskError) {
        match self {
            Self::Teleport(.., promise) | Self::Summon(_, promise) => promise.finish(Err(error)),
            Self::Task(task) => task.fail(error),
            Self::Move(_) | Self::Leave => {}
        }
    }
}

//! Work on its way. It is addressed to a place or an entity, never to a region.

use super::handle::Promise;
use super::{BackgroundTask, ClientMove, Entity, Env, Letter, Task, TaskError};
use crate::model::settings::Clock;
use crate::model::{Cause, CauseKind, DimensionId, EntityId, Spot};
use crate::sim::territory::{Addressed, Ticket, TicketHolder};

/// Orders work that is due in the same tick.
///
/// On the lockstep clock it follows from who sent the work and when, so that it is the same
/// however the world is divided. Otherwise it counts up through the whole engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sequence {
    Derived { tick: u64, call_id: CallId, claim: u32, number: u32 },
    Counted(u64),
}

/// One call of a system or task within a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CallId {
    pub(crate) phase: u32,
    /// A hash of the dimension, and of the chunk or entity that the call is for.
    pub(crate) subject: u64,
    /// Tells apart the calls for one subject in one phase.
    pub(crate) call: u32,
}

/// The work that one tick sends.
#[derive(Default)]
pub(crate) struct SentWork {
    pub(crate) work: Vec<(Sequence, Work)>,
    tick: u64,
    call_id: CallId,
    sent: u32,
    claims: u32,
    /// Which of its call's claims is running, from 1. Otherwise 0.
    pub(super) claim: u32,
}

impl SentWork {
    #[inline]
    pub(crate) fn begin_call(&mut self, tick: u64, call_id: CallId) {
        self.tick = tick;
        self.call_id = call_id;
        self.sent = 0;
        self.claims = 0;
        self.claim = 0;
    }

    /// The running call, and the number of its next claim.
    pub(super) fn next_claim(&mut self) -> (CallId, u32) {
        self.claims += 1;
        (self.call_id, self.claims)
    }

    /// Takes back all but the first `kept`, because the call that sent them has failed.
    pub(crate) fn recall(&mut self, kept: usize) {
        self.work.drain(kept..).for_each(|(_, work)| work.fail(TaskError::Cancelled));
    }

    pub(crate) fn next_sequence(&mut self, env: &Env) -> Sequence {
        // Real-time clocks jump in a merge, so they cannot keep one sender's work in order.
        if env.clock == Clock::Realtime {
            return env.next_sequence();
        }
        self.sent += 1;
        Sequence::Derived {
            tick: self.tick,
            call_id: self.call_id,
            claim: self.claim,
            number: self.sent,
        }
    }
}

pub(crate) enum Work {
    Place(DimensionId, PlaceWork),
    Entity(EntityId, Input),
    Global(Task),
    Background(BackgroundTask),
    /// The global actor finds its recipient.
    Letter(Box<Letter>),
    /// Begins the removal of a dimension.
    Close(DimensionId, Promise<()>),
}

impl Work {
    pub(crate) fn fail(self, error: TaskError) {
        match self {
            Self::Place(_, PlaceWork::Task(PlaceTask { task, .. })) | Self::Global(task) => {
                task.fail(error)
            }
            Self::Entity(_, input) => input.fail(error),
            Self::Close(_, promise) => promise.finish(Err(error)),
            Self::Place(_, PlaceWork::Arrival(..)) | Self::Background(_) | Self::Letter(_) => {}
        }
    }
}

/// What can be sent to a place.
pub(crate) enum PlaceWork {
    Task(PlaceTask),
    /// An entity in transit, which is nowhere but in this message.
    Arrival(Box<Entity>, Ticket),
}

impl PlaceWork {
    pub(crate) fn holder(&self) -> TicketHolder {
        match self {
            Self::Task(task) => task.ticket.holder(None),
            Self::Arrival(entity, ticket) => entity.holder(*ticket),
        }
    }
}

impl Addressed for PlaceWork {
    fn cause(&self) -> Cause {
        self.holder().cause(match self {
            Self::Task(_) => CauseKind::Work,
            Self::Arrival(entity, _) => entity.movement(),
        })
    }

    fn ticket(&self) -> Ticket {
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
    ClientMove(Box<ClientMove>),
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
            Self::Move(_) | Self::ClientMove(_) | Self::Leave => {}
        }
    }
}

//! How the state machines talk: their addresses, their messages, and what else they may ask for.
//!
//! A [`Machine`] takes one message and the time, and says in an [`Outbox`] what should happen.
//! Whoever runs it, a ractor actor or the simulator, does those things in their order. Messages to
//! one address arrive in the order in which they were sent.

mod activity;
mod horizon;
mod lifecycle;
mod messages;
mod outbox;
mod region;
mod subscribers;
mod survey;

use std::any::Any;
use std::time::Instant;

pub(crate) use self::activity::{Activities, Activity, Busy};
pub(crate) use self::horizon::{
    Attempt, BatchKey, BatchNews, BatchResult, BuildKey, CLIENTS_WAIT, Cause, ClientId,
    ClientRequest, Demand, Form, Frame, Gather, GeneratedBatch, Interest, LandOrder, LiveSettings,
    NEW_BATCHES_WAIT, Purpose, UnsavedTiles, ViewPosition, Wanted,
};
pub(crate) use self::lifecycle::{Lifecycle, WorldClock};
pub(crate) use self::messages::{
    Address, BackgroundMessage, ClientMessage, GenerationMessage, GlobalMessage, GlobalRequest,
    LodMessage, Message, RegioniserMessage, Reply, StorageMessage, UrgentResult,
};
pub(crate) use self::outbox::{Action, Job, JobEnd, JobKind, JobWork, Outbox, Output};
pub(crate) use self::region::{Directory, Handover, Instruction, Receipt, RegionMessage, Stage};
pub use self::subscribers::Events;
pub(crate) use self::subscribers::{CAPACITY as EVENT_CAPACITY, Subscribers};
pub(crate) use self::survey::count_pairs;
pub use self::survey::{Frontier, Load, RegionSurvey, Survey};

/// The logic of one actor.
pub(crate) trait Machine: Any + Send {
    /// It gets only the messages that have its [`Address`].
    fn handle(&mut self, message: Message, now: Instant, out: &mut Outbox);
}

//! The generation actor: it decides which chunks are made next, has worker threads read or
//! generate them, and sends them in batches to the regions that own them.
//!
//! *Urgent* chunks are those that a ticket wants. *Background* batches feed distant terrain, and
//! use the workers' spare time.

mod actor;
mod background;
mod brake;
mod driver;
mod gather;
mod graph;
mod queue;
mod request;
mod worker;

pub(crate) use actor::{GenerationActor, Message};
pub(crate) use background::{Land, Permit};
pub(crate) use driver::{GENERATION_PATIENCE, News};
pub(crate) use gather::{CLIENTS_WAIT, Gather, Purpose};
pub use graph::{DistanceGraph, Search};
pub(crate) use request::{ChunkReader, Delivery, LoadRequest, Want, deliver};

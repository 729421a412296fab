//! The generation actor: it decides which chunks are made next, has worker threads read or
//! generate them, and sends them in batches to the regions that own them.

mod actor;
mod graph;
mod queue;
mod request;
mod worker;

pub(crate) use actor::{GenerationActor, Message};
pub use graph::{DistanceGraph, Search};
pub(crate) use request::{ChunkReader, Delivery, LoadRequest, Want, deliver};

//! The network actor: what each client of distant terrain has and needs. A child for each client
//! paces what is sent to it.

mod actor;
mod audience;
mod catalogue;
mod client;
mod outlet;
mod viewer;

pub(crate) use actor::{Message, NetworkActor, build_tile};
pub(crate) use catalogue::{CACHE_BYTES, Unit};
pub use outlet::{Frame, Frames};
pub use viewer::{ViewRequest, Viewer};

//! What an engine does over a network.

pub(crate) mod lod;
pub(crate) mod sockets;
#[cfg(feature = "nats")]
pub(crate) mod workers;

//! What an engine does over a network.

pub(crate) mod lod;
#[cfg(feature = "nats")]
pub(crate) mod workers;

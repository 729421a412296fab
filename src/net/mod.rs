//! What an engine does over a network.

pub(crate) mod gateway_settings;
pub(crate) mod lod;
#[cfg(feature = "minecraft")]
pub mod minecraft;
#[cfg(feature = "cli")]
pub(crate) mod positions;
pub(crate) mod sockets;
#[cfg(feature = "nats")]
pub(crate) mod workers;

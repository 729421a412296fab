//! The protocol that carries distant terrain, with its server and its client.
//! `docs/protocol.md` describes it.

mod client;
mod error;
pub(crate) mod message;
mod server;

pub(crate) use self::client::Replica;
pub use self::client::{LodClient, LodFigures, LodRequest, LodUpdate};
pub use self::error::LodError;
pub(crate) use self::server::Listener;
pub use self::server::LodServer;

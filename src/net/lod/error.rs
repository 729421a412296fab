//! What can go wrong between a client and a server.

use std::io;
use std::net::SocketAddr;

use crate::Error;

/// Why a client or a server of distant terrain cannot go on. Its text is safe to print.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LodError {
    /// The socket failed, or ended with no reason given.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The server refused or ended the connection.
    #[error("the server closed the connection: {reason}")]
    #[non_exhaustive]
    Closed {
        /// One of the words that `docs/protocol.md` lists, such as `token`.
        code: String,
        /// For a person.
        reason: String,
    },
    /// The server sent something that the protocol does not allow.
    #[error("the server sent something malformed: {0}")]
    Malformed(String),
    /// Other machines can reach this address, and no token was given.
    #[error("{0} is not a loopback address, so it needs a token")]
    TokenNeeded(SocketAddr),
    /// The engine refused a request, or has shut down.
    #[error(transparent)]
    Engine(#[from] Error),
}

impl LodError {
    pub(super) fn malformed(cause: impl ToString) -> Self {
        Self::Malformed(super::message::sanitised(&cause.to_string()))
    }
}

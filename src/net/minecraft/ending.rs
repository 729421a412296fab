//! Why a connection ends.

use super::protocol::Fault;

pub(super) const STOPPING: &str = "The server is stopping";

/// Each text is shown to the client.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    /// The client has gone, or has had all that it asked for.
    Closed,
    /// It may not play.
    Refused(String),
    /// It has misbehaved.
    Dropped(String),
    /// The server, an operator or the game has sent it away.
    Dismissed(String),
}

impl Ending {
    pub(super) fn stopping() -> Self {
        Self::Dismissed(STOPPING.to_owned())
    }

    pub(super) fn flood() -> Self {
        Self::Dropped("Your client sent too many packets".to_owned())
    }

    pub(super) fn reason(&self) -> Option<&str> {
        match self {
            Self::Closed => None,
            Self::Refused(text) | Self::Dropped(text) | Self::Dismissed(text) => Some(text),
        }
    }
}

impl From<Fault> for Ending {
    fn from(fault: Fault) -> Self {
        Self::Dropped(fault.to_string())
    }
}

impl From<std::io::Error> for Ending {
    fn from(_: std::io::Error) -> Self {
        Self::Closed
    }
}

impl From<crate::Error> for Ending {
    fn from(error: crate::Error) -> Self {
        match error {
            crate::Error::ShutDown => Self::stopping(),
            crate::Error::AlreadyJoined(name) => {
                Self::Refused(format!("A player with the name {name} is already in the world"))
            }
            error => Self::Dismissed(format!("The server cannot go on with you: {error}")),
        }
    }
}

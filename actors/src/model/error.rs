//! What can go wrong with a request to the engine.

use super::settings::{
    MAX_ADDED_DIMENSIONS, MAX_FILL_BLOCKS, MAX_MESSAGE_BYTES, MAX_PLAYERS, SettingsError,
};
use super::{BlockError, DataError, Dimension, MAX_COORDINATE};

/// Why the engine refused a request, or could not go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is past its limit.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// A block is unknown or cannot be registered.
    #[error(transparent)]
    Block(#[from] BlockError),
    /// What the builder was given does not fit together.
    #[error("{0}")]
    Setup(String),
    /// A world folder or a base cannot be used: it is another world's, another program's, too
    /// old, too new, or in use.
    #[error("{0}")]
    World(String),
    /// A generator could not do what it was asked, such as to reload assets that are not valid.
    /// The engine goes on.
    #[error("{0}")]
    Generator(String),
    /// The engine has no such dimension, or is removing it.
    #[error("there is no dimension `{0}`; add it to the builder")]
    UnknownDimension(Dimension),
    /// This dimension is there already, or its removal is not complete.
    #[error("the dimension `{0}` exists, or is still being removed")]
    DimensionExists(Dimension),
    /// Only a dimension that is made from a template can be added or removed while running.
    #[error("`{0}` has no template; give its namespace one with `Builder::dimension_template`")]
    NoTemplate(Dimension),
    /// As many dimensions have been added as the engine takes.
    #[error("the engine takes {MAX_ADDED_DIMENSIONS} added dimensions at most")]
    TooManyDimensions,
    /// This type of message was not registered.
    #[error("cannot send `{0}`; register it with `Builder::message`")]
    UnknownMessage(&'static str),
    /// The messages that are not yet delivered take all the room that there is for them.
    #[error("undelivered messages may take {} MiB at most", MAX_MESSAGE_BYTES >> 20)]
    TooManyMessages,
    /// A value cannot be read or written.
    #[error(transparent)]
    Data(#[from] DataError),
    /// This kind of entity was not registered, or is the players' own.
    #[error("cannot spawn `{0}`; register that entity kind with the builder")]
    UnknownEntityKind(&'static str),
    /// A coordinate is not finite, is too far out, or is at a height with no blocks.
    #[error("the position is outside the world, which spans ±{MAX_COORDINATE} blocks")]
    OutOfBounds,
    /// The place is not loaded, or is further than the caller's reach.
    #[error("the place is not loaded, or is out of reach")]
    OutOfReach,
    /// A fill covers too many blocks.
    #[error("a fill may cover {MAX_FILL_BLOCKS} blocks at most")]
    FillTooLarge,
    /// As many tasks are waiting as the engine takes.
    #[error("the task queue is full, at {0} tasks")]
    QueueFull(usize),
    /// A player of this name is in the world.
    #[error("{0:?} has joined already")]
    AlreadyJoined(String),
    /// As many players are in the world as the engine takes.
    #[error("the engine takes {MAX_PLAYERS} players at most")]
    TooManyPlayers,
    /// As many clients of distant terrain are connected as the settings allow.
    #[error("the server takes {0} clients at most")]
    TooManyClients(u32),
    /// The player has left.
    #[error("the player has left")]
    PlayerLeft,
    /// Only the lockstep clock can be stepped.
    #[error("the real-time clock runs by itself, and cannot be stepped")]
    NotLockstep,
    /// A region's tick has not ended for 5 s, so a save has left that region out.
    #[error("a region is hung, so its changes are not saved; all other regions are")]
    RegionHung,
    /// The engine has shut down, or is doing so.
    #[error("the engine has shut down")]
    ShutDown,
    /// The engine cannot go on, such as when a chunk cannot be generated or saved. It shuts
    /// itself down.
    #[error("{0}")]
    Fault(String),
}

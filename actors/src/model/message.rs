//! Where messages go, and what they are on their way.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{BlockPos, Dimension, EntityId};

/// Whom a message is for, or from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Recipient {
    /// The player of this name. If they are offline, the message waits until they join. If they
    /// have never joined, it is returned.
    Player(Arc<str>),
    /// An entity that is loaded or in transit. Otherwise the message is returned.
    Entity(EntityId),
    /// A place, whose chunk is loaded for the message.
    Place(Dimension, BlockPos),
    /// The global tick.
    Global,
}

impl Recipient {
    /// The player of this name.
    pub fn player(name: &str) -> Self {
        Self::Player(name.into())
    }
}

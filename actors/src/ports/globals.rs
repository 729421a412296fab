//! What a store keeps that belongs to no chunk and no player.

use serde::{Deserialize, Serialize};

use crate::model::{BlockPos, Dimension, EncodedData, Recipient};

/// The state of the global actor.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredGlobals {
    /// The game's data.
    pub data: EncodedData,
    /// The dimensions that were made from templates, each with whether it is being removed.
    pub dimensions: Vec<(Dimension, bool)>,
}

/// Tells a message from every other of its world, and sorts one sender's in the order of sending.
pub type LetterId = [u64; 6];

/// A message with its addresses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredLetter {
    /// Its id.
    pub id: LetterId,
    /// Its sender.
    pub from: Recipient,
    /// Where that was, if it is an entity that may be gone when the message comes back.
    pub origin: Option<(Dimension, BlockPos)>,
    /// Its recipient.
    pub to: Recipient,
    /// The key of its type.
    pub key: String,
    /// Its value.
    pub bytes: Vec<u8>,
}

//! How entities are named and seen: players, mobs, and whatever else a game registers.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Dimension, Facing, Position, Vector, hash};

/// An entity's UUID. It stays the same through teleports, unloading and restarts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId(u64, u64);

impl EntityId {
    /// The id with these 128 bits.
    pub const fn from_u128(bits: u128) -> Self {
        Self((bits >> 64) as u64, bits as u64)
    }

    /// Its 128 bits.
    pub const fn as_u128(self) -> u128 {
        ((self.0 as u128) << 64) | self.1 as u128
    }

    /// A version 8 UUID that follows from where, when and by whom an entity was made.
    pub(crate) fn from_origin(origin: &[u64]) -> Self {
        let half = |start| origin.iter().fold(start, |sum, part| hash::combine(sum, *part));
        let bytes = Self(half(1), half(2)).as_u128().to_be_bytes();
        Self::from_u128(uuid::Builder::from_custom_bytes(bytes).into_uuid().as_u128())
    }

    pub(crate) fn of_player(name: &str) -> Self {
        let hash = xxhash_rust::xxh3::xxh3_128(name.as_bytes());
        Self::from_origin(&[hash as u64, (hash >> 64) as u64])
    }

    #[inline]
    pub(crate) fn hash(self) -> u64 {
        self.0 ^ self.1
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Uuid::from_u128(self.as_u128()).fmt(f)
    }
}

/// What an entity is. Make one as a constant, and register it with the builder.
#[derive(Clone, Copy, Debug, Eq)]
pub struct EntityKind(&'static str);

impl EntityKind {
    /// The kind of every player.
    pub const PLAYER: Self = Self("minecraft:player");

    /// The kind called `name`, such as `mygame:bee`.
    pub const fn new(name: &'static str) -> Self {
        Self(name)
    }

    /// Its name.
    pub const fn name(self) -> &'static str {
        self.0
    }
}

impl PartialEq for EntityKind {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0) || self.0 == other.0
    }
}

/// An entity as others see it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EntityView {
    /// Its UUID.
    pub id: EntityId,
    /// What it is.
    pub kind: EntityKind,
    /// Where its feet are.
    pub position: Position,
    /// Where it looks.
    pub facing: Facing,
    /// In blocks a tick.
    pub velocity: Vector,
}

/// Where a player was last.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlayerRecord {
    /// The player's name.
    pub name: Arc<str>,
    /// The dimension.
    pub dimension: Dimension,
    /// The position.
    pub position: Position,
    /// Where the player looked. They get it back when they join.
    pub facing: Facing,
    /// The mean tick rate of the regions of the player's last visit. `None` on the lockstep clock.
    pub tps: Option<f64>,
}

//! Random numbers that belong to a place and a decision.

use chunkloom_actors::world::hash::{self, Random};

use crate::ChunkPos;

/// Each decision has numbers of its own. Add to the end, or every world changes.
#[derive(Clone, Copy)]
pub(super) enum Roll {
    City,
    Sphere,
    Highway,
    Multi,
    Lot,
    Scattered,
    Explosion,
    SmallExplosion,
    /// The edge to the west of a chunk, and the one to its north.
    WestEdge,
    NorthEdge,
    Decay,
    Block,
}

#[derive(Clone, Copy)]
pub(super) struct Dice(pub(super) u64);

impl Dice {
    #[inline]
    pub(super) fn roll(self, roll: Roll, at: ChunkPos) -> Random {
        Random::new(hash::combine(self.0 ^ (roll as u64) << 56, at.bits()))
    }

    /// The same from both sides of an edge.
    pub(super) fn edge(self, chunk: ChunkPos, neighbour: ChunkPos) -> Random {
        let roll = if chunk.x == neighbour.x { Roll::NorthEdge } else { Roll::WestEdge };
        self.roll(roll, ChunkPos::new(chunk.x.max(neighbour.x), chunk.z.max(neighbour.z)))
    }
}

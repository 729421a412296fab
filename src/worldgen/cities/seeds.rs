//! Random numbers that belong to a place and a decision.

use chunkloom_actors::model::hash::{self, Random};

use crate::ChunkPos;

/// Each decision has numbers of its own. Add to the end, or every world changes.
#[derive(Clone, Copy)]
pub(super) enum Decision {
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
    Hub,
    Look,
    Park,
    Interior,
}

#[derive(Clone, Copy)]
pub(super) struct Seeds(pub(super) u64);

impl Seeds {
    #[inline]
    pub(super) fn random(self, decision: Decision, at: ChunkPos) -> Random {
        Random::new(hash::combine(self.0 ^ (decision as u64) << 56, at.bits()))
    }

    /// The same from both sides of an edge.
    pub(super) fn edge(self, chunk: ChunkPos, neighbour: ChunkPos) -> Random {
        let decision =
            if chunk.x == neighbour.x { Decision::NorthEdge } else { Decision::WestEdge };
        self.random(decision, ChunkPos::new(chunk.x.max(neighbour.x), chunk.z.max(neighbour.z)))
    }
}

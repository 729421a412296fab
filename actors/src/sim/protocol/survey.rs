//! A look at the whole world, for a map. It changes nothing, and no tick waits for it.

use crate::model::{Area, BatchPos, Dimension, RegionId, SectionPos};
use crate::sim::tick::RegionStatus;

/// The regions and the generated land.
#[derive(Default)]
pub struct Survey {
    /// In order of id.
    pub regions: Vec<RegionSurvey>,
    /// For each dimension in which something has been generated in the background, or is to be.
    pub frontiers: Vec<Frontier>,
}

impl Survey {
    /// What each region has to tick, in order of id.
    pub fn loads(&self, dimensions: &[Dimension]) -> Vec<Load> {
        let load = |RegionSurvey { id, dimension, status, .. }: &RegionSurvey| Load {
            region: *id,
            dimension: dimensions.iter().take_while(|other| *other != dimension).count(),
            players: status.holders.iter().filter(|it| it.player.is_some()).count(),
            entities: status.entities,
            chunks: status.simulated,
        };
        self.regions.iter().map(load).collect()
    }
}

/// What one region has to tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Load {
    /// The region.
    pub region: RegionId,
    /// A number for its dimension.
    pub dimension: usize,
    /// Its players.
    pub players: usize,
    /// Its other entities.
    pub entities: usize,
    /// Its simulated chunks.
    pub chunks: usize,
}

/// One region.
pub struct RegionSurvey {
    /// Its id.
    pub id: RegionId,
    /// Its dimension.
    pub dimension: Dimension,
    /// All that it owns.
    pub sections: Vec<SectionPos>,
    /// What it has said of itself: just now, or before the tick that it is still in.
    pub status: RegionStatus,
}

/// How far background generation has got in one dimension.
pub struct Frontier {
    /// The dimension.
    pub dimension: Dimension,
    /// Squares of finished batches: the north-west one, and how many it is wide.
    pub done: Vec<(BatchPos, i32)>,
    /// The batches that are being made.
    pub working: Vec<BatchPos>,
    /// What clients want generated.
    pub targets: Vec<Area>,
}

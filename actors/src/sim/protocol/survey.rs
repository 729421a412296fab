//! A look at the whole world, for a map. It changes nothing, and no tick waits for it.

use crate::model::{Area, BatchPos, ChunkPos, Dimension, RegionId, SectionPos};
use crate::sim::tick::{Condition, RegionStatus};

/// The regions and the generated land.
#[derive(Default)]
pub struct Survey {
    /// In order of id.
    pub regions: Vec<RegionSurvey>,
    /// For each dimension in which something has been generated in the background, or is to be.
    pub frontiers: Vec<Frontier>,
}

impl Survey {
    /// What each region has to tick, in order of id. Players see each other within `sight`
    /// chunks; with none, pairs are not counted.
    pub fn loads(&self, dimensions: &[Dimension], sight: Option<u32>) -> Vec<Load> {
        let load = |RegionSurvey { id, dimension, status, .. }: &RegionSurvey| {
            let players = status.holders.iter().filter(|it| it.player.is_some());
            Load {
                region: *id,
                dimension: dimensions.iter().take_while(|other| *other != dimension).count(),
                players: players.clone().count(),
                pairs: count_pairs(players.map(|it| it.held.center), sight),
                entities: status.entities,
                chunks: status.simulated,
            }
        };
        self.regions.iter().map(load).collect()
    }
}

/// For each of the `players`, the others within `sight` chunks of it, added up.
pub(crate) fn count_pairs(players: impl Iterator<Item = ChunkPos>, sight: Option<u32>) -> usize {
    let Some(sight) = sight else { return 0 };
    let mut players: Vec<_> = players.collect();
    players.sort_unstable_by_key(|chunk| (chunk.x, chunk.z));
    let chunks: Vec<_> = players.chunk_by(|a, b| a == b).map(|it| (it[0], it.len())).collect();
    let pairs = |(index, &(chunk, count)): (usize, &(ChunkPos, usize))| {
        let strip = chunks[index + 1..].iter().take_while(|it| it.0.x.abs_diff(chunk.x) <= sight);
        let near: usize = strip.filter(|it| it.0.z.abs_diff(chunk.z) <= sight).map(|it| it.1).sum();
        count * (count - 1 + 2 * near)
    };
    chunks.iter().enumerate().map(pairs).sum()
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
    /// For each of them, the others in sight.
    pub pairs: usize,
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
    /// How it is doing now.
    pub condition: Condition,
}

impl RegionSurvey {
    /// The milliseconds of a recent tick, or of the one that it is in if that is far longer.
    pub fn mspt(&self) -> Option<f64> {
        let phases = &self.status.phases_ms;
        let recent = (!phases.is_empty()).then(|| phases.iter().sum());
        let running = self.condition.long_tick.map(|time| time.as_secs_f64() * 1e3);
        recent.into_iter().chain(running).reduce(f64::max)
    }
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

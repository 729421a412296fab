//! Ground that is levelled for building on, and the slopes that lead to it.

use chunkloom_actors::model::{BlockPos, ChunkPos};

use super::fields::{lerp, ramp};
use super::trees;

/// How far from a levelled chunk the land is changed, in blocks. With a lattice's apron, that is
/// [`REACH_CHUNKS`].
const REACH: f32 = 28.0;
pub(super) const REACH_CHUNKS: i32 = 2;
/// The steepest that the land is, right beside a levelled chunk.
const SLOPE: f32 = 0.45;
const QUAY_SLOPE: f32 = 2.5;

/// What is built around one chunk. Its neighbours agree with it about the places that they share.
#[derive(Default)]
pub(super) struct Grade {
    /// The levelled chunks, each with the height of its top block.
    pub(super) pads: Vec<(ChunkPos, i32)>,
    /// The chunks into which no tree may reach.
    pub(super) cleared: Vec<ChunkPos>,
    pub(super) water_level: Option<i32>,
}

impl Grade {
    /// The height of `chunk`, if it is levelled.
    pub(super) fn pad(&self, chunk: ChunkPos) -> Option<i32> {
        self.pads.iter().find(|(pad, _)| *pad == chunk).map(|(_, y)| *y)
    }

    /// What becomes of ground that would end at `height`, and how untouched it is, from 0 to 1.
    #[inline]
    pub(super) fn shape(&self, x: i32, z: i32, height: f32) -> (f32, f32) {
        let mut low = f32::MIN;
        let mut high = f32::MAX;
        let mut nearest = REACH;
        // A gentle slope would fill in every river that a city stands on.
        let wetness = self.water_level.map_or(0.0, |it| ramp(it as f32 + 5.0, it as f32, height));
        let slope = lerp(SLOPE, QUAY_SLOPE, wetness);
        for (pad, y) in &self.pads {
            let corner = pad.block(0, 0, 0);
            let gap = |at: i32, first: i32| (first - at).max(at - first - 16).max(0) as f32;
            let distance = (gap(x, corner.x).powi(2) + gap(z, corner.z).powi(2)).sqrt();
            if distance < REACH {
                let middle = *y as f32 + 0.5;
                let play = slope * distance / (1.0 - distance / REACH);
                (low, high) = (low.max(middle - play), high.min(middle + play));
                nearest = nearest.min(distance);
            }
        }
        let height = if low > high { (low + high) / 2.0 } else { height.clamp(low, high) };
        (height, nearest / REACH)
    }

    pub(super) fn has_room_for_tree(&self, foot: BlockPos) -> bool {
        let reach = [-trees::REACH, trees::REACH];
        let mut corners = reach.into_iter().flat_map(|dx| reach.map(|dz| foot.offset(dx, 0, dz)));
        corners.all(|corner| !self.cleared.contains(&corner.chunk()))
    }
}

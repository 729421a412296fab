//! What soil, plants and trees need to know about a place.

use chunkloom_actors::model::{Biome, BlockPos, hash};

use super::SEA_LEVEL;
use super::habitat::Habitat;

/// The ground at one `x`, `z`.
#[derive(Clone, Copy)]
pub(super) struct Column {
    /// The height of the top solid block, which may be under water.
    pub(super) top: i32,
    /// Blocks of rise for each block of run.
    pub(super) slope: f32,
    pub(super) habitat: &'static Habitat,
    /// From about -2 to 2, and smooth over some tens of blocks, so that things grow in patches.
    pub(super) patch: f32,
    /// Random bits that belong to this column.
    pub(super) random_bits: u64,
    /// Whether the sea stays out of it, however low it is.
    pub(super) is_dry: bool,
}

impl Column {
    #[inline]
    pub(super) fn is_under_sea(&self) -> bool {
        self.top < SEA_LEVEL && !self.is_dry
    }
}

/// Random bits for the column that holds `pos`.
#[inline]
pub(super) fn random_bits(seed: u64, pos: BlockPos) -> u64 {
    hash::combine(seed, u64::from(pos.x as u32) | (u64::from(pos.z as u32) << 32))
}

/// The biomes of a chunk's 4x4 cells, each taken from the column at its middle.
pub(super) fn biomes(habitat: impl Fn(i32, i32) -> &'static Habitat) -> [Biome; 16] {
    std::array::from_fn(|cell| habitat(cell as i32 % 4 * 4 + 2, cell as i32 / 4 * 4 + 2).biome())
}

//! What a generator's fast path writes: distant terrain, with no chunks built.

use std::ops::{Range, RangeInclusive};

use crate::model::view::TileKey;
use crate::model::{Biome, BlockState, HeightRange, Registry};

const SIDE: usize = 64;

/// The tile that [`Generator::sample`](super::Generator::sample) is describing: 64x64 columns,
/// which start empty. The engine lights them.
pub struct TileDraft<'a> {
    key: TileKey,
    height: HeightRange,
    seed: i64,
    registry: &'a Registry,
    columns: Vec<(Biome, Range<usize>)>,
    runs: Vec<(RangeInclusive<i32>, BlockState)>,
}

impl<'a> TileDraft<'a> {
    /// The columns along each side.
    pub const SIDE: usize = SIDE;

    /// How many blocks wide a column is: 1, 2, 4, and so on up to 256.
    pub fn column_width(&self) -> i32 {
        1 << self.key.level
    }

    /// The world `x` and `z` of the north-west block of the column at `x`, `z`.
    #[inline]
    pub fn corner(&self, x: usize, z: usize) -> (i32, i32) {
        let block =
            |tile: i32, column: usize| (tile * SIDE as i32 + column as i32) << self.key.level;
        (block(self.key.x, x), block(self.key.z, z))
    }

    /// The heights that the dimension has.
    pub fn height(&self) -> HeightRange {
        self.height
    }

    /// The world's seed.
    pub fn seed(&self) -> i64 {
        self.seed
    }

    /// The engine's blocks and biomes.
    pub fn registry(&self) -> &'a Registry {
        self.registry
    }

    /// Describes the column at `x`, `z` as runs of one block each, from the top down. Let the
    /// ground reach the bottom of the dimension, so that no gap shows beside a lower column.
    ///
    /// Each run is cut to the dimension's heights, and to what lies below the run before it.
    /// Air, and a column outside the tile, are ignored.
    #[inline]
    pub fn set_column(
        &mut self,
        x: usize,
        z: usize,
        biome: Biome,
        runs: impl IntoIterator<Item = (RangeInclusive<i32>, BlockState)>,
    ) {
        if x >= SIDE || z >= SIDE {
            return;
        }
        let (first, mut free) = (self.runs.len(), self.height.max_y());
        for (heights, block) in runs {
            let (bottom, top) =
                (self.height.min_y().max(*heights.start()), free.min(*heights.end()));
            if bottom <= top && !block.is_air() {
                self.runs.push((bottom..=top, block));
                free = bottom - 1;
            }
        }
        self.columns[z * SIDE + x] = (biome, first..self.runs.len());
    }
}

/// An empty draft of the tile `key`. This and [`drafted`] are functions, so that they do not
/// reach users.
pub fn tile_draft(
    key: TileKey,
    height: HeightRange,
    seed: i64,
    registry: &Registry,
) -> TileDraft<'_> {
    let columns = vec![(Biome::default(), 0..0); SIDE * SIDE];
    TileDraft { key, height, seed, registry, columns, runs: Vec::with_capacity(2 * SIDE * SIDE) }
}

/// The biome and runs of the column at `z * 64 + x`.
#[inline]
pub fn drafted<'a>(
    draft: &'a TileDraft<'_>,
    column: usize,
) -> (Biome, &'a [(RangeInclusive<i32>, BlockState)]) {
    let (biome, runs) = &draft.columns[column];
    (*biome, &draft.runs[runs.clone()])
}

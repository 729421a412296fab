//! A square of distant terrain.

use chunkloom_actors::model::view::TileKey;

use crate::{Biome, BlockState, TileDraft};

pub(super) const SIDE: usize = TileDraft::SIDE;
pub(super) const COLUMNS: usize = SIDE * SIDE;

/// Blocks of one kind, one above another.
///
/// What cannot be seen from outside counts as more of the run above it, so the ground reaches
/// the bottom of the dimension and has no caves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// The height of its highest block.
    pub top: i32,
    /// The height of its lowest block.
    pub bottom: i32,
    /// Never air.
    pub block: BlockState,
    /// The biome at the top of its column.
    pub biome: Biome,
    /// The sky light, from 0 to 15, that falls on its top, or on its sides if its top is covered.
    pub sky_light: u8,
    /// The block light there.
    pub block_light: u8,
}

/// 64x64 columns of distant terrain, each 2^`level` blocks wide.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tile {
    key: TileKey,
    is_exact: bool,
    /// Where each column starts in `runs`, row by row, and where the last ends.
    starts: Vec<u32>,
    pub(super) runs: Vec<Run>,
}

impl Tile {
    /// Which tile this is.
    pub fn key(&self) -> TileKey {
        self.key
    }

    /// Whether it was reduced from real chunks, with no column from the generator's fast path.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// The runs, from the top down, of the column `x` to the east and `z` to the south of the
    /// tile's north-west corner. Between them is air.
    ///
    /// # Panics
    /// If `x` or `z` is 64 or more.
    #[inline]
    pub fn column(&self, x: usize, z: usize) -> &[Run] {
        assert!(x < SIDE && z < SIDE, "a tile has no column {x}, {z}");
        &self.runs[self.starts[z * SIDE + x] as usize..self.starts[z * SIDE + x + 1] as usize]
    }

    /// Row by row.
    pub(super) fn columns(&self) -> impl Iterator<Item = &[Run]> {
        self.starts.windows(2).map(|ends| &self.runs[ends[0] as usize..ends[1] as usize])
    }

    /// A tile with no columns yet. Push each one's runs and end it, row by row.
    pub(super) fn begin(key: TileKey, is_exact: bool) -> Self {
        let mut starts = Vec::with_capacity(COLUMNS + 1);
        starts.push(0);
        Self { key, is_exact, starts, runs: Vec::with_capacity(2 * COLUMNS) }
    }

    #[inline]
    pub(super) fn end_column(&mut self) {
        self.starts.push(self.runs.len() as u32);
    }
}

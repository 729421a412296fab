//! What a client of distant terrain sees, and the pieces that make that up.

use serde::{Deserialize, Serialize};

use super::{Area, BatchPos, ChunkPos, Dimension, Overlap};

/// The coarsest level. Its columns are 256 blocks wide, which suits the largest radius.
pub const MAX_TILE_LEVEL: u8 = 8;
/// Coarser tiles are built from *summaries*: tiles of this level with only their finished columns.
/// One covers a region file.
pub const SUMMARY_LEVEL: u8 = 3;
/// A view follows its viewer in steps of this many chunks.
pub const VIEW_STEP_CHUNKS: u32 = 2;
/// Columns may be 2^L blocks wide from 2^L times this many chunks away: a block for each 128.
const CHUNKS_PER_COLUMN_BLOCK: i64 = 8;

/// In what form a client gets distant terrain.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Detail {
    /// Surfaces, which get coarser with distance.
    #[default]
    Tiles,
    /// Whole chunks with their light, at every distance.
    Full,
}

/// Names a tile: 64x64 columns that are each 2^`level` blocks wide. A level-0 tile is 4x4 chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TileKey {
    /// From 0 to 8.
    pub level: u8,
    /// East, in tiles of this level.
    pub x: i32,
    /// South, in tiles of this level.
    pub z: i32,
}

/// The tile of `level` that holds `batch`.
pub const fn tile_of(batch: BatchPos, level: u8) -> TileKey {
    TileKey { level, x: batch.x >> level, z: batch.z >> level }
}

/// A tile's north-west and south-east batches.
pub const fn batches_of(TileKey { level, x, z }: TileKey) -> (BatchPos, BatchPos) {
    (
        BatchPos::new(x << level, z << level),
        BatchPos::new(((x + 1) << level) - 1, ((z + 1) << level) - 1),
    )
}

/// The four tiles of the level below: north-west, north-east, south-west, south-east.
pub fn children_of(TileKey { level, x, z }: TileKey) -> Option<[TileKey; 4]> {
    let level = level.checked_sub(1)?;
    Some([(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dz)| TileKey {
        level,
        x: x * 2 + dx,
        z: z * 2 + dz,
    }))
}

/// Names what a client holds one version of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PieceKey {
    /// At [`Detail::Tiles`].
    Tile(TileKey),
    /// At [`Detail::Full`].
    Chunk(ChunkPos),
}

/// What one client is to hold.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct View {
    /// Its dimension.
    pub dimension: Dimension,
    /// Less than [`VIEW_STEP_CHUNKS`] from the viewer.
    pub center: ChunkPos,
    /// In chunks.
    pub radius: u32,
    /// Its form.
    pub detail: Detail,
}

/// A function and not a method, so that users do not see it.
pub fn view_of(dimension: Dimension, center: ChunkPos, radius: u32, detail: Detail) -> View {
    View { dimension, center, radius, detail }
}

impl View {
    /// The batches that it covers.
    #[doc(hidden)]
    pub fn area(&self) -> Area {
        Area::disc(self.center, self.radius)
    }

    /// The tiles that cover its area with no gap and no overlap, each as coarse as its distance
    /// allows. At full detail they are all of level 0, and stand for their chunks.
    pub fn tiles(&self) -> Vec<TileKey> {
        let (area, mut tiles) = (self.area(), Vec::new());
        let (first, last) = area.bounds();
        let [first, last] = [first, last].map(|chunk| tile_of(chunk.batch(), MAX_TILE_LEVEL));
        let row = |z| (first.x..=last.x).map(move |x| TileKey { x, z, ..first });
        let mut open: Vec<_> = (first.z..=last.z).flat_map(row).collect();
        while let Some(tile) = open.pop() {
            let (first, last) = batches_of(tile);
            if area.overlap(first, last) == Overlap::None {
                continue;
            }
            let least = CHUNKS_PER_COLUMN_BLOCK << tile.level;
            let is_fine_enough =
                self.detail == Detail::Tiles && self.gap_squared(tile) >= least.pow(2);
            match children_of(tile) {
                Some(children) if !is_fine_enough => open.extend(children),
                _ => tiles.push(tile),
            }
        }
        tiles
    }

    /// The squared distance in chunks to `tile`, from the nearest place that the viewer can be.
    #[doc(hidden)]
    pub fn gap_squared(&self, tile: TileKey) -> i64 {
        let (first, last) = batches_of(tile);
        let (first, last) = (first.corner(), last.corner().offset(3, 3));
        let gap = |own: i32, low, high| {
            own.abs_diff(own.clamp(low, high)).saturating_sub(VIEW_STEP_CHUNKS)
        };
        [gap(self.center.x, first.x, last.x), gap(self.center.z, first.z, last.z)]
            .map(|it| i64::from(it).pow(2))
            .iter()
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_place_is_in_one_tile_whose_columns_are_narrow_enough() {
        for center in [ChunkPos::new(0, 0), ChunkPos::new(-77, 1003)] {
            let view =
                View { dimension: Dimension::END, center, radius: 256, detail: Detail::Tiles };
            let tiles: std::collections::HashSet<_> = view.tiles().into_iter().collect();
            assert!((250..450).contains(&tiles.len()), "{}", tiles.len());
            let (first, last) = view.area().bounds();
            for chunk in first.up_to(last).filter(|chunk| view.area().chunks_in(chunk.batch()) != 0)
            {
                let levels = (0..=MAX_TILE_LEVEL)
                    .filter(|level| tiles.contains(&tile_of(chunk.batch(), *level)));
                let [level] = levels.collect::<Vec<_>>()[..] else {
                    panic!("a gap or an overlap at {chunk}")
                };
                let blocks = |a: i32, b: i32| f64::from(a.abs_diff(b).saturating_sub(2) * 16);
                let nearest = blocks(chunk.x, center.x).hypot(blocks(chunk.z, center.z));
                assert!(
                    f64::from(1 << level) <= (nearest / 128.0).max(1.0),
                    "level {level} at {chunk}"
                );
            }
        }
    }
}

//! Which chunks a map reads, and how large each is drawn.

use chunkloom_actors::model::{BlockPos, ChunkPos};

use super::{MAX_RADIUS, MapError, MapRequest};

/// Bounds the size of the picture. It is a radius of 128 at one pixel for each block.
const MAX_SIDE: usize = 257 * 16;
/// Bounds the time: a wider map reads only every second, third, ... chunk.
const MAX_TILE_RADIUS: u32 = 512;

/// A square of tiles, each of which shows one chunk.
pub(super) struct MapExtent {
    centre: ChunkPos,
    /// Chunks from one tile to the next.
    stride: u32,
    /// Tiles along a side. It is odd.
    pub(super) tiles: usize,
    /// Pixels along a tile's side: 1, 2, 4, 8 or 16.
    pub(super) tile_pixels: usize,
}

impl MapExtent {
    pub(super) fn new<E>(
        MapRequest { centre, radius, .. }: MapRequest,
    ) -> Result<Self, MapError<E>> {
        let block = BlockPos::new(centre[0], 0, centre[1]);
        if radius > MAX_RADIUS {
            return Err(MapError::Radius(radius, MAX_RADIUS));
        }
        if !block.is_in_bounds() {
            return Err(MapError::Centre(centre));
        }
        let stride = radius.div_ceil(MAX_TILE_RADIUS).max(1);
        let tiles = (radius / stride * 2 + 1) as usize;
        // A chunk that stands for its neighbours too is one pixel, or it would look magnified.
        let tile_pixels = if stride > 1 { 1 } else { 1 << (MAX_SIDE / tiles).min(16).ilog2() };
        Ok(Self { centre: block.chunk(), stride, tiles, tile_pixels })
    }

    pub(super) fn side(&self) -> usize {
        self.tiles * self.tile_pixels
    }

    pub(super) fn blocks_per_pixel(&self) -> u32 {
        16 * self.stride / self.tile_pixels as u32
    }

    /// The chunk that a tile shows, unless that lies past the edge of the world.
    pub(super) fn chunk(&self, column: usize, row: usize) -> Option<ChunkPos> {
        let offset = |tile: usize| (tile as i32 - self.tiles as i32 / 2) * self.stride as i32;
        let chunk = self.centre.offset(offset(column), offset(row));
        chunk.block(0, 0, 0).is_in_bounds().then_some(chunk)
    }
}

//! Minecraft's sky light and block light, over a rectangle of chunks.
//!
//! Light is computed from blocks when something needs it, and is never updated in place, so an
//! edit cannot leave it stale. It reaches 14 blocks, so a chunk's light is exact if the rectangle has
//! its eight neighbours.

mod chunk;
mod flood;
mod opacities;
mod pages;
mod properties;

pub use super::raw::has_sky;

pub use self::chunk::{ChunkLight, LightLevel, chunk_light};
use self::flood::Flood;
pub use self::opacities::FILLED;
use self::opacities::Opacities;
use self::pages::{EMPTY, Pages};
pub use self::pages::{Page, nibbles};
pub use self::properties::{LightProperties, LightPropertyCache, MAX};
use crate::model::{Chunk, Registry};

/// The light in a rectangle of chunks. Chunks are numbered row by row, and the layers of
/// subchunks from the bottom up.
pub struct Light<'a> {
    opacities: Opacities<'a>,
    sky: Pages,
    block: Pages,
}

impl<'a> Light<'a> {
    /// Both kinds of light in `chunks`, which come in rows of `width`.
    pub fn new(chunks: &'a [Chunk], width: usize, registry: &'a Registry) -> Self {
        let mut light = Self::of_sky(chunks, width, registry);
        light.add_blocks(|_| 0);
        light
    }

    /// Sky light alone.
    pub fn of_sky(chunks: &'a [Chunk], width: usize, registry: &'a Registry) -> Self {
        let mut opacities = Opacities::new(chunks, width, registry);
        let [mut sky, block] = [(); 2].map(|()| Pages::new(vec![EMPTY; opacities.slots()], MAX));
        if has_sky(chunks[0].height()) {
            Flood::new(&mut opacities, &mut sky).sky();
        }
        Self { opacities, sky, block }
    }

    /// Adds the light of each chunk's blocks, from the layer that `lowest` gives for it up.
    pub fn add_blocks(&mut self, lowest: impl Fn(usize) -> usize) {
        Flood::new(&mut self.opacities, &mut self.block).blocks(lowest);
    }

    /// A subchunk's sky light, or `None` if it has none.
    pub fn sky(&self, chunk: usize, layer: usize) -> Option<&Page> {
        lit(&self.sky, self.opacities.slot(chunk, layer))
    }

    /// A subchunk's block light, or `None` if it has none.
    pub fn block(&self, chunk: usize, layer: usize) -> Option<&Page> {
        lit(&self.block, self.opacities.slot(chunk, layer))
    }

    /// The sky light and block light at a place counted from the rectangle's lowest north-west
    /// block. It may be one block outside, where only the sky above is lit.
    #[inline]
    pub fn at(&self, x: i32, y: i32, z: i32) -> [u8; 2] {
        let [x, y, z] = [x, y, z].map(|it| (it + 16) as usize);
        let slot = z / 16 * self.opacities.south + x / 16 * self.opacities.east + y / 16;
        let row = y % 16 * 16 + z % 16;
        [self.sky.page(slot)[row][x % 16], self.block.page(slot)[row][x % 16]]
    }

    /// The opacity of each block in a subchunk, plus [`FILLED`] unless it is air.
    pub fn opacities(&mut self, chunk: usize, layer: usize) -> &Page {
        self.opacities.page(self.opacities.slot(chunk, layer))
    }
}

fn lit(pages: &Pages, slot: usize) -> Option<&Page> {
    let is_lit = |page: &&Page| page.iter().any(|row| *row != [0; 16]);
    (pages.numbers[slot] != EMPTY).then(|| pages.page(slot)).filter(is_lit)
}

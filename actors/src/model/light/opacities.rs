//! The blocks of a rectangle of chunks, as light meets them.

use super::pages::{FULL, Page, Pages};
use super::properties::{LightPropertyCache, MAX};
use crate::model::{Chunk, Registry, Subchunk, raw};

/// Set beside the opacity of a block that is not air.
pub const FILLED: u8 = 16;
const NOT_UNPACKED: u32 = u32::MAX;

/// Each subchunk has a *slot*. A shell of opaque slots surrounds them, so that every subchunk
/// has six neighbours.
pub(super) struct Opacities<'a> {
    pub(super) chunks: &'a [Chunk],
    pub(super) properties: LightPropertyCache<'a>,
    /// The subchunks in a chunk.
    pub(super) layers: usize,
    /// The slots from one chunk to the next in the east. The subchunk above is the next slot.
    pub(super) east: usize,
    /// The slots from one chunk to the next in the south.
    pub(super) south: usize,
    width: usize,
    pages: Pages,
}

impl<'a> Opacities<'a> {
    pub(super) fn new(chunks: &'a [Chunk], width: usize, registry: &'a Registry) -> Self {
        let layers = chunks[0].height().subchunks();
        let (east, south) = (layers + 2, (layers + 2) * (width + 2));
        let pages = Pages::new(vec![FULL; south * (chunks.len() / width + 2)], FILLED | MAX);
        let properties = LightPropertyCache::new(registry);
        let mut opacities = Self { chunks, properties, layers, east, south, width, pages };
        for chunk in 0..chunks.len() {
            let lowest = opacities.slot(chunk, 0);
            opacities.pages.numbers[lowest..lowest + layers].fill(NOT_UNPACKED);
        }
        opacities
    }

    pub(super) fn slots(&self) -> usize {
        self.pages.numbers.len()
    }

    #[inline]
    pub(super) fn slot(&self, chunk: usize, layer: usize) -> usize {
        (chunk / self.width + 1) * self.south + (chunk % self.width + 1) * self.east + layer + 1
    }

    pub(super) fn subchunk(&self, slot: usize) -> &'a Subchunk {
        let chunk = (slot / self.south - 1) * self.width + slot % self.south / self.east - 1;
        raw::subchunk(&self.chunks[chunk], slot % self.east - 1)
    }

    /// Each block's opacity and [`FILLED`]. Most of the underground is never asked for.
    #[inline(always)]
    pub(super) fn page(&mut self, slot: usize) -> &Page {
        self.number(slot);
        self.pages.page(slot)
    }

    /// The number of the page, which tells whether it is all air or all opaque.
    #[inline(always)]
    pub(super) fn number(&mut self, slot: usize) -> u32 {
        if self.pages.numbers[slot] == NOT_UNPACKED {
            self.unpack(slot);
        }
        self.pages.numbers[slot]
    }

    #[cold]
    fn unpack(&mut self, slot: usize) {
        self.pages.unpack(slot, self.subchunk(slot), |state| {
            if state.is_air() { 0 } else { FILLED | self.properties.of(state).opacity }
        });
    }
}

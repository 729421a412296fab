//! A subchunk in a quarter of the room, which can still be read in place.
//!
//! Four cells along x are a *quad*, so a layer has 64. Along z most quads equal the one before,
//! and only those that do not are kept. A bit marks each, and counting bits finds it.

use super::{CELLS, Nibbles, WEIGHTS};
use crate::model::BlockState;

const QUADS: usize = CELLS / 4;

#[derive(Debug)]
pub(super) struct Runs {
    /// For each layer, a bit for each quad that begins a run.
    starts: [u64; 16],
    /// The runs that begin below each layer.
    below: [u16; 16],
    quads: Box<[u16]>,
    pub(super) palette: [BlockState; 16],
    pub(super) used: u8,
}

/// Where the quad at `place` in the order of the runs is in YZX order.
const fn quad_at(place: usize) -> usize {
    place & !63 | (place & 15) << 2 | (place >> 4 & 3)
}

impl Runs {
    /// `None` if it would save little.
    pub(super) fn pack(nibbles: &Nibbles) -> Option<Self> {
        let (mut starts, mut below, mut quads) = ([0; 16], [0; 16], [0; QUADS + 1]);
        let (source, mut count) = (nibbles.cells.as_chunks().0, 0);
        let mut last = !u16::from_le_bytes(source[0]);
        for layer in 0..16 {
            below[layer] = count as u16;
            for bit in 0..64 {
                let quad = u16::from_le_bytes(source[quad_at(layer * 64 + bit)]);
                let is_new = std::mem::replace(&mut last, quad) != quad;
                starts[layer] |= u64::from(is_new) << bit;
                quads[count] = quad;
                count += usize::from(is_new);
            }
        }
        let (palette, used) = (nibbles.palette, nibbles.used);
        (count <= QUADS * 3 / 4).then(|| Self {
            starts,
            below,
            quads: quads[..count].into(),
            palette,
            used,
        })
    }

    pub(super) fn unpack(&self) -> Nibbles {
        let (mut cells, mut count) = ([0; CELLS / 2], 0);
        let target = cells.as_chunks_mut().0;
        for place in 0..QUADS {
            count += (self.starts[place / 64] >> (place % 64) & 1) as usize;
            target[quad_at(place)] = self.quads[count - 1].to_le_bytes();
        }
        Nibbles { palette: self.palette, used: self.used, cells }
    }

    #[inline]
    pub(super) fn index(&self, cell: usize) -> usize {
        let (layer, bit) = (cell >> 8 & 15, (cell & 12) << 2 | (cell >> 4 & 15));
        let begun = usize::from(self.below[layer])
            + (self.starts[layer] << (63 - bit)).count_ones() as usize;
        usize::from(self.quads[begun - 1] >> (cell % 4 * 4) & 15)
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.quads)
    }

    /// As [`Subchunk::hash`](super::Subchunk::hash), with the `hashes` of the palette. Each run
    /// adds its difference from the last one to all that follows.
    pub(super) fn hash(&self, hashes: &[u64]) -> u64 {
        let (mut quads, mut last, mut sum) = (self.quads.iter(), [0_u64; 4], 0_u64);
        for (layer, mut starts) in self.starts.into_iter().enumerate() {
            while starts != 0
                && let Some(quad) = quads.next()
            {
                let weights = &WEIGHTS_FROM[layer * 64 + starts.trailing_zeros() as usize];
                starts &= starts - 1;
                for (lane, (last, weight)) in last.iter_mut().zip(weights).enumerate() {
                    let hash = hashes[usize::from(quad >> (lane * 4) & 15)];
                    let change = hash.wrapping_sub(std::mem::replace(last, hash));
                    sum = sum.wrapping_add(change.wrapping_mul(*weight));
                }
            }
        }
        sum
    }
}

/// For each cell of a quad, the sum of its weights from that quad to the last.
static WEIGHTS_FROM: [[u64; 4]; QUADS + 1] = {
    let (mut sums, mut cell) = ([[0_u64; 4]; QUADS + 1], CELLS);
    while cell > 0 {
        cell -= 1;
        let (place, lane) = (cell / 4, cell % 4);
        sums[place][lane] = sums[place + 1][lane].wrapping_add(WEIGHTS[quad_at(place) * 4 + lane]);
    }
    sums
};

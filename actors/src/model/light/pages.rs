//! A byte for each block of many subchunks, with no memory for those that are all one value.

use crate::model::{BlockState, Subchunk};

/// Sixteen blocks from west to east. Loops over one compile to single vector instructions.
pub(super) type Row = [u8; 16];
/// One subchunk: `page[y * 16 + z][x]`.
pub type Page = [[u8; 16]; 256];

/// The page that is all zeros.
pub(super) const EMPTY: u32 = 0;
/// The page that has the highest value throughout.
pub(super) const FULL: u32 = 1;

pub(super) struct Pages {
    /// Each subchunk's page.
    pub(super) numbers: Vec<u32>,
    pages: Vec<Page>,
}

impl Pages {
    pub(super) fn new(numbers: Vec<u32>, highest: u8) -> Self {
        // Terrain needs a page for about one subchunk in eight, and growing would copy them all.
        let mut pages = Vec::with_capacity(2 + numbers.len() / 8);
        pages.extend([[[0; 16]; 256], [[highest; 16]; 256]]);
        Self { numbers, pages }
    }

    #[inline(always)]
    pub(super) fn page(&self, slot: usize) -> &Page {
        &self.pages[self.numbers[slot] as usize]
    }

    /// A page that `slot` shares with no other.
    #[inline(always)]
    pub(super) fn page_mut(&mut self, slot: usize) -> &mut Page {
        if self.numbers[slot] <= FULL {
            self.unshare(slot);
        }
        &mut self.pages[self.numbers[slot] as usize]
    }

    #[cold]
    fn unshare(&mut self, slot: usize) {
        let shared = self.numbers[slot] as usize;
        self.numbers[slot] = self.pages.len() as u32;
        self.pages.extend_from_within(shared..=shared);
    }

    /// Sets `slot` to the `value` of each block in `subchunk`.
    pub(super) fn unpack(
        &mut self,
        slot: usize,
        subchunk: &Subchunk,
        mut value: impl FnMut(BlockState) -> u8,
    ) {
        for shared in [FULL, EMPTY] {
            self.numbers[slot] = shared;
            let throughout = self.page(slot)[0][0];
            if subchunk.palette().iter().all(|state| value(*state) == throughout) {
                return;
            }
        }
        let cells = self.page_mut(slot).as_flattened_mut();
        if let [only] = subchunk.palette() {
            cells.fill(value(*only));
        } else if let Some(nibbles) = subchunk.nibbles() {
            let mut values = [0; 16];
            values.iter_mut().zip(subchunk.palette()).for_each(|(it, state)| *it = value(*state));
            let pairs: [[u8; 2]; 256] =
                std::array::from_fn(|it| [values[it % 16], values[it / 16]]);
            for (pair, byte) in cells.as_chunks_mut().0.iter_mut().zip(nibbles.iter()) {
                *pair = pairs[usize::from(*byte)];
            }
        } else {
            let mut last = (BlockState::AIR, value(BlockState::AIR));
            for (index, cell) in cells.iter_mut().enumerate() {
                let state = subchunk.get(index);
                if state != last.0 {
                    last = (state, value(state));
                }
                *cell = last.1;
            }
        }
    }
}

/// Applies `rule` to each pair of cells.
#[inline(always)]
pub(super) fn each(mut first: Row, second: Row, rule: impl Fn(u8, u8) -> u8) -> Row {
    let mut x = 0;
    while x < 16 {
        first[x] = rule(first[x], second[x]);
        x += 1;
    }
    first
}

/// For each cell, the greater of the two beside it.
#[inline(always)]
pub(super) fn beside(row: Row) -> Row {
    let (mut west, mut east) = ([0; 16], [0; 16]);
    west[1..].copy_from_slice(&row[..15]);
    east[..15].copy_from_slice(&row[1..]);
    each(west, east, u8::max)
}

/// Light as Minecraft packs it: two blocks to a byte, with the earlier in the low half.
pub fn nibbles(page: &Page) -> Vec<u8> {
    let pairs = page.as_flattened().as_chunks().0.iter();
    pairs.map(|pair| u16::from_le_bytes(*pair)).map(|pair| (pair | pair >> 4) as u8).collect()
}

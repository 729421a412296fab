//! A subchunk's hash: the sum over cells of a weight for the cell times a hash of its block, so
//! that neither the form nor the palette's order shows in it.

use super::{CELLS, ROWS, RowRuns, Subchunk};
use crate::model::{Registry, hash};

/// Odd, so that changing any one block always changes the sum.
const fn weight(cell: usize) -> u64 {
    hash::combine(0, cell as u64) | 1
}

/// For each cell of a row, the sum of its weights in the rows before.
static WEIGHTS_BEFORE: [[u64; 16]; ROWS + 1] = {
    let (mut sums, mut cell) = ([[0_u64; 16]; ROWS + 1], 0);
    while cell < CELLS {
        sums[cell / 16 + 1][cell % 16] = sums[cell / 16][cell % 16].wrapping_add(weight(cell));
        cell += 1;
    }
    sums
};

impl Subchunk {
    pub(crate) fn hash(&self, registry: &Registry) -> u64 {
        if let [only] = self.palette() {
            let total = WEIGHTS_BEFORE[ROWS].into_iter().fold(0, u64::wrapping_add);
            return registry.hash(*only).wrapping_mul(total);
        }
        let Some(rows) = self.rows() else {
            let term = |cell| weight(cell).wrapping_mul(registry.hash(self.get(cell)));
            return (0..CELLS).map(term).fold(0, u64::wrapping_add);
        };
        let mut hashes = [0; 16];
        for (hash, state) in hashes.iter_mut().zip(self.palette()) {
            *hash = registry.hash(*state);
        }
        let runs = RowRuns::of(|at| rows[at]);
        let mut sum = 0_u64;
        for (first, end) in runs.firsts().zip(runs.firsts().skip(1).chain([ROWS])) {
            let (row, from, to) = (rows[first], &WEIGHTS_BEFORE[first], &WEIGHTS_BEFORE[end]);
            for x in 0..16 {
                let hash = hashes[(row >> (x * 4)) as usize & 15];
                sum = sum.wrapping_add(hash.wrapping_mul(to[x].wrapping_sub(from[x])));
            }
        }
        sum
    }
}

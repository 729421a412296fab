//! Fills a void from coarser data, or else from the nearest samples in eight directions, weighted by
//! their nearness.
//!
//! It depends only on the data, never on which windows happen to be in memory.

use super::{Grid, Read, Reader};

/// The steps grow, so that a wide void costs little more than a narrow one.
const DISTANCES: [i64; 20] =
    [1, 2, 3, 4, 5, 6, 8, 11, 15, 20, 28, 38, 52, 72, 100, 140, 195, 270, 370, 512];
const DIRECTIONS: [(i64, i64); 8] =
    [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];

impl Reader<'_> {
    /// `None` outside the data, and in a void with no sample in reach.
    #[inline]
    pub(super) fn filled_sample(
        &mut self,
        grid: &impl Grid,
        column: i64,
        row: i64,
    ) -> Read<Option<f32>> {
        match grid.sample(self, column, row)? {
            Some(void) if void.is_nan() => self.fill_void(grid, column, row),
            sample => Ok(sample),
        }
    }

    #[cold]
    fn fill_void(&mut self, grid: &impl Grid, column: i64, row: i64) -> Read<Option<f32>> {
        if let Some(known) = self.filled.get(&(grid.id(), column, row)) {
            return Ok(*known);
        }
        if let Some(coarser) = grid.beneath(self, column, row)? {
            self.filled.insert((grid.id(), column, row), Some(coarser));
            return Ok(Some(coarser));
        }
        let mut sum = 0.0;
        let mut weights = 0.0;
        for (east, south) in DIRECTIONS {
            for distance in DISTANCES {
                let Some(value) =
                    grid.sample(self, column + east * distance, row + south * distance)?
                else {
                    break;
                };
                if !value.is_nan() {
                    // By inverse distance, two opposite samples give the straight line between them.
                    let weight =
                        1.0 / (((east * east + south * south) * distance * distance) as f64).sqrt();
                    sum += weight * f64::from(value);
                    weights += weight;
                    break;
                }
            }
        }
        let filled = (weights > 0.0).then(|| (sum / weights) as f32);
        self.filled.insert((grid.id(), column, row), filled);
        Ok(filled)
    }
}

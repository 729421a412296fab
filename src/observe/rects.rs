//! Many squares of a grid as few rectangles.

/// West, north, width and height, in blocks.
pub(crate) type Rect = [i32; 4];

/// Joins rectangles that do not overlap: first along rows, and then equal runs down columns.
pub(crate) fn joined(mut rects: Vec<Rect>) -> Vec<Rect> {
    for (along, across) in [(0, 1), (1, 0)] {
        rects.sort_unstable_by_key(|it| (it[across], it[across + 2], it[along]));
        rects.dedup_by(|next, run| {
            let is_level = (next[across], next[across + 2]) == (run[across], run[across + 2]);
            let continues = is_level && next[along] == run[along] + run[along + 2];
            run[along + 2] += if continues { next[along + 2] } else { 0 };
            continues
        });
    }
    rects
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_l_shape_is_two_rectangles_and_a_gap_stays() {
        let cells = [(0, 0), (1, 0), (0, 1), (1, 1), (0, 2), (3, 0)];
        let rects = joined(cells.map(|(x, z)| [x * 8, z * 8, 8, 8]).into());
        assert_eq!(rects, [[0, 16, 8, 8], [0, 0, 16, 16], [24, 0, 8, 8]]);
    }
}

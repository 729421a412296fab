//! Squares of chunks, and the strips by which two of them differ.

use super::{ChunkPos, SectionPos, SectionShift};

/// The chunks within `radius` of `center`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Square {
    /// The middle chunk.
    pub center: ChunkPos,
    /// In chunks; 0 is the middle chunk alone.
    pub radius: i32,
}

impl Square {
    /// The chunks within `radius` of `center`.
    pub const fn new(center: ChunkPos, radius: i32) -> Self {
        Self { center, radius }
    }

    /// The north-west chunk.
    pub const fn min(self) -> ChunkPos {
        self.center.offset(-self.radius, -self.radius)
    }

    /// The south-east chunk.
    pub const fn max(self) -> ChunkPos {
        self.center.offset(self.radius, self.radius)
    }

    /// Whether `chunk` is inside.
    #[inline]
    pub fn contains(self, chunk: ChunkPos) -> bool {
        self.center.distance(chunk) <= self.radius as u32
    }

    /// Every chunk, row by row.
    pub fn chunks(self) -> impl Iterator<Item = ChunkPos> {
        self.minus(None)
    }

    /// The chunks that are not in `other`. It takes time for those and for each row, no more.
    pub fn minus(self, other: Option<Self>) -> impl Iterator<Item = ChunkPos> {
        let corners = |square: Self| [square.min(), square.max()].map(|pos| (pos.x, pos.z));
        difference(corners(self), other.map(corners)).map(|(x, z)| ChunkPos::new(x, z))
    }

    /// As [`Self::minus`], in four rectangles at most. Each is its north-west and south-east chunk.
    pub(crate) fn rectangles_minus(self, other: Self) -> impl Iterator<Item = [ChunkPos; 2]> {
        let (low, high, gap_low, gap_high) = (self.min(), self.max(), other.min(), other.max());
        let (north, south) = (low.z.max(gap_low.z), high.z.min(gap_high.z));
        let rectangles = [
            [(low.x, low.z), (high.x, high.z.min(gap_low.z - 1))],
            [(low.x, north), (high.x.min(gap_low.x - 1), south)],
            [(low.x.max(gap_high.x + 1), north), (high.x, south)],
            [(low.x, low.z.max(gap_high.z + 1)), (high.x, high.z)],
        ];
        let corners = rectangles.into_iter().map(|it| it.map(|(x, z)| ChunkPos::new(x, z)));
        corners.filter(|[low, high]| low.x <= high.x && low.z <= high.z)
    }

    /// The sections that this touches and `other` does not.
    pub fn sections_minus(
        self,
        other: Option<Self>,
        shift: SectionShift,
    ) -> impl Iterator<Item = SectionPos> {
        let corners = |square: Self| {
            [square.min(), square.max()].map(|pos| shift.section(pos)).map(|pos| (pos.x, pos.z))
        };
        difference(corners(self), other.map(corners)).map(|(x, z)| SectionPos::new(x, z))
    }
}

/// The north-west and south-east corners, inclusive.
type Rectangle = [(i32, i32); 2];

fn difference(this: Rectangle, other: Option<Rectangle>) -> impl Iterator<Item = (i32, i32)> {
    let [(west, north), (east, south)] = this;
    (north..south + 1).flat_map(move |z| {
        let (gap_start, gap_end) = match other {
            Some([low, high]) if (low.1..=high.1).contains(&z) => {
                (low.0.min(east + 1), west.max(high.0 + 1))
            }
            _ => (east + 1, east + 1),
        };
        (west..gap_start).chain(gap_end..east + 1).map(move |x| (x, z))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn minus_is_the_set_difference(x in -12..12, z in -12..12, a in 0..6, b in 0..6) {
            let (this, other) = (Square::new(ChunkPos::new(0, 0), a), Square::new(ChunkPos::new(x, z), b));
            let expected: Vec<_> = this.chunks().filter(|chunk| !other.contains(*chunk)).collect();
            prop_assert_eq!(this.chunks().count() as i32, (2 * a + 1).pow(2));
            let mut joined: Vec<_> = this.rectangles_minus(other).flat_map(|[low, high]| low.up_to(high)).collect();
            joined.sort_by_key(|chunk| (chunk.z, chunk.x));
            prop_assert_eq!(&joined, &expected);
            prop_assert_eq!(this.minus(Some(other)).collect::<Vec<_>>(), expected);
        }
    }
}

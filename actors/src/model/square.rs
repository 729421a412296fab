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
            prop_assert_eq!(this.minus(Some(other)).collect::<Vec<_>>(), expected);
        }
    }
}

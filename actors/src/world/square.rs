//! Squares of chunks, and the strips by which two of them differ.

use super::ChunkPos;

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
        let (min, max) = (self.min(), self.max());
        (min.z..=max.z).flat_map(move |z| {
            let (west_end, east_start) = match other {
                Some(other) if (other.min().z..=other.max().z).contains(&z) => {
                    (max.x.min(other.min().x - 1), min.x.max(other.max().x + 1))
                }
                _ => (max.x, max.x + 1),
            };
            (min.x..west_end + 1).chain(east_start..max.x + 1).map(move |x| ChunkPos::new(x, z))
        })
    }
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

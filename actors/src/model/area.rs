//! Batches of 4x4 chunks, and the discs and rectangles that generation covers with them.

use super::ChunkPos;

/// The position of a batch: 4x4 chunks that are generated together.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct BatchPos {
    /// East, in batches.
    pub x: i32,
    /// South, in batches.
    pub z: i32,
}

impl ChunkPos {
    #[doc(hidden)]
    pub const fn batch(self) -> BatchPos {
        BatchPos::new(self.x >> 2, self.z >> 2)
    }

    pub(crate) const fn bit_in_batch(self) -> u16 {
        1 << ((self.z & 3) * 4 + (self.x & 3))
    }
}

impl BatchPos {
    /// The batch at `x`, `z`.
    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z }
    }

    /// The north-west chunk.
    pub const fn corner(self) -> ChunkPos {
        ChunkPos::new(self.x << 2, self.z << 2)
    }

    /// The chunks that `mask` has a bit for, row by row from its lowest bit.
    pub fn chunks(self, mask: u16) -> impl Iterator<Item = ChunkPos> {
        let all = self.corner().up_to(self.corner().offset(3, 3));
        all.filter(move |chunk| mask & chunk.bit_in_batch() != 0)
    }

    /// The squared distance to the nearest batch of a rectangle.
    pub fn gap_squared(self, first: Self, last: Self) -> i64 {
        let gap = |own: i32, low, high| i64::from(own - own.clamp(low, high)).pow(2);
        gap(self.x, first.x, last.x) + gap(self.z, first.z, last.z)
    }
}

/// How much of a rectangle is in an [`Area`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// No chunk.
    None,
    /// Some chunks.
    Part,
    /// Every chunk.
    Whole,
}

/// The chunks that generation is to cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Area(Shape);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Shape {
    Disc { center: BatchPos, radius_batches: i32 },
    Rectangle { first: ChunkPos, last: ChunkPos },
}

impl Area {
    /// The whole batches with dx² + dz² ≤ r², counted from the batch of `center`, where r is
    /// `radius` chunks rounded up to batches. It is Voxy World Gen V2's disc.
    pub fn disc(center: ChunkPos, radius: u32) -> Self {
        Self(Shape::Disc { center: center.batch(), radius_batches: radius.div_ceil(4) as i32 })
    }

    /// The chunks from `one` corner to the `other`, inclusive.
    pub fn rectangle(one: ChunkPos, other: ChunkPos) -> Self {
        let first = ChunkPos::new(one.x.min(other.x), one.z.min(other.z));
        Self(Shape::Rectangle {
            first,
            last: ChunkPos::new(one.x.max(other.x), one.z.max(other.z)),
        })
    }

    /// The batch in the middle.
    pub fn center(self) -> BatchPos {
        match self.0 {
            Shape::Disc { center, .. } => center,
            Shape::Rectangle { first, last } => {
                ChunkPos::new(first.x.midpoint(last.x), first.z.midpoint(last.z)).batch()
            }
        }
    }

    /// Its north-west and south-east limits.
    pub fn bounds(self) -> (ChunkPos, ChunkPos) {
        match self.0 {
            Shape::Disc { center, radius_batches } => {
                let (corner, reach) = (center.corner(), radius_batches * 4);
                (corner.offset(-reach, -reach), corner.offset(reach + 3, reach + 3))
            }
            Shape::Rectangle { first, last } => (first, last),
        }
    }

    /// How much of the batches from `first` to `last` is inside.
    pub fn overlap(self, first: BatchPos, last: BatchPos) -> Overlap {
        let (touches, covers) = match self.0 {
            Shape::Disc { center, radius_batches } => {
                let far =
                    |own: i32, low: i32, high: i32| i64::from((own - low).max(high - own)).pow(2);
                let furthest = far(center.x, first.x, last.x) + far(center.z, first.z, last.z);
                let limit = i64::from(radius_batches).pow(2);
                (center.gap_squared(first, last) <= limit, furthest <= limit)
            }
            Shape::Rectangle { first: low, last: high } => {
                let (first, last) = (first.corner(), last.corner().offset(3, 3));
                let precedes = |a: ChunkPos, b: ChunkPos| a.x <= b.x && a.z <= b.z;
                (
                    precedes(low, last) && precedes(first, high),
                    precedes(low, first) && precedes(last, high),
                )
            }
        };
        match (touches, covers) {
            (_, true) => Overlap::Whole,
            (true, false) => Overlap::Part,
            (false, false) => Overlap::None,
        }
    }

    /// The chunks of `batch` that are inside, as [`BatchPos::chunks`] takes them.
    pub fn chunks_in(self, batch: BatchPos) -> u16 {
        match self.overlap(batch, batch) {
            Overlap::None => 0,
            Overlap::Whole => u16::MAX,
            Overlap::Part => {
                let (first, last) = self.bounds();
                let inside = |it: &ChunkPos| {
                    (first.x..=last.x).contains(&it.x) && (first.z..=last.z).contains(&it.z)
                };
                batch.chunks(u16::MAX).filter(inside).map(ChunkPos::bit_in_batch).sum()
            }
        }
    }
}

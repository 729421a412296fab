//! Typed coordinates. Every shift between blocks, chunks and sections is in this file.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How far the world reaches from the origin on each axis, in blocks.
pub const MAX_COORDINATE: i32 = 30_000_000;

/// A point in a dimension, in blocks. x runs east, y up and z south.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// East.
    pub x: f64,
    /// Up.
    pub y: f64,
    /// South.
    pub z: f64,
}

impl Position {
    /// The point at `x`, `y`, `z`.
    #[inline]
    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    /// The block that holds this point.
    #[inline]
    pub fn block(self) -> BlockPos {
        BlockPos::new(floor(self.x), floor(self.y), floor(self.z))
    }

    /// The chunk that holds this point.
    #[inline]
    pub fn chunk(self) -> ChunkPos {
        self.block().chunk()
    }

    /// Whether every coordinate is finite and within [`MAX_COORDINATE`].
    pub fn is_in_bounds(self) -> bool {
        [self.x, self.y, self.z].iter().all(|axis| axis.abs() <= f64::from(MAX_COORDINATE))
    }
}

// `f64::floor` is a library call on baseline x86-64, and this is on every entity's hot path.
#[inline]
fn floor(value: f64) -> i32 {
    // Adding this leaves the nearest whole number in the low bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    if value.abs() > f64::from(i32::MAX - 1) || value.is_nan() {
        return far_floor(value);
    }
    let rounded = value + ROUNDER;
    rounded.to_bits() as i32 - i32::from(rounded - ROUNDER > value)
}

#[cold]
fn far_floor(value: f64) -> i32 {
    value.floor() as i32
}

/// Where to put an entity: at a [`Position`], or on the surface of a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub(crate) x: f64,
    pub(crate) y: Option<f64>,
    pub(crate) z: f64,
}

impl Spot {
    /// One above the top block at `x`, `z`, as soon as that chunk is loaded.
    pub const fn surface(x: f64, z: f64) -> Self {
        Self { x, y: None, z }
    }

    pub(crate) fn is_in_bounds(self) -> bool {
        self.or_height(0.0).is_in_bounds()
    }

    pub(crate) fn or_height(self, y: f64) -> Position {
        Position::new(self.x, self.y.unwrap_or(y), self.z)
    }
}

impl From<Position> for Spot {
    fn from(position: Position) -> Self {
        Self { x: position.x, y: Some(position.y), z: position.z }
    }
}

/// The position of one block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BlockPos {
    /// East.
    pub x: i32,
    /// Up.
    pub y: i32,
    /// South.
    pub z: i32,
}

impl BlockPos {
    /// The block at `x`, `y`, `z`.
    #[inline]
    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self { x, y, z }
    }

    /// The chunk that holds this block.
    #[inline]
    pub const fn chunk(self) -> ChunkPos {
        ChunkPos::new(self.x >> 4, self.z >> 4)
    }

    /// The block that lies `dx`, `dy`, `dz` away.
    #[inline]
    #[must_use]
    pub const fn offset(self, dx: i32, dy: i32, dz: i32) -> Self {
        Self::new(self.x.saturating_add(dx), self.y.saturating_add(dy), self.z.saturating_add(dz))
    }

    /// The middle of this block's bottom face: where something stands when it is in the block.
    #[inline]
    pub fn foot(self) -> Position {
        Position::new(f64::from(self.x) + 0.5, f64::from(self.y), f64::from(self.z) + 0.5)
    }

    /// Whether every coordinate is within [`MAX_COORDINATE`].
    pub fn is_in_bounds(self) -> bool {
        [self.x, self.y, self.z].iter().all(|axis| axis.unsigned_abs() <= MAX_COORDINATE as u32)
    }

    /// The lowest and the highest corner of the box that has this block and `other` as corners.
    pub fn corners(self, other: Self) -> (Self, Self) {
        let pick = |of: fn(i32, i32) -> i32| {
            Self::new(of(self.x, other.x), of(self.y, other.y), of(self.z, other.z))
        };
        (pick(i32::min), pick(i32::max))
    }

    /// Tells the blocks of one chunk apart, for hashing.
    #[inline]
    pub(crate) const fn bits_in_chunk(self) -> u64 {
        ((self.y as u32 as u64) << 12) | self.cell() as u64
    }

    /// This block's place in its subchunk, in YZX order.
    #[inline]
    pub(crate) const fn cell(self) -> usize {
        (((self.y & 15) << 8) | ((self.z & 15) << 4) | (self.x & 15)) as usize
    }
}

/// The position of a chunk: a column of 16x16 blocks.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct ChunkPos {
    /// East, in chunks.
    pub x: i32,
    /// South, in chunks.
    pub z: i32,
}

impl ChunkPos {
    /// The chunk at `x`, `z`.
    #[inline]
    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z }
    }

    /// The block at height `y` that lies `dx`, `dz` from this chunk's north-west corner.
    #[inline]
    pub const fn block(self, dx: i32, y: i32, dz: i32) -> BlockPos {
        BlockPos::new((self.x << 4).wrapping_add(dx), y, (self.z << 4).wrapping_add(dz))
    }

    /// The chunk that lies `dx`, `dz` away.
    #[inline]
    #[must_use]
    pub const fn offset(self, dx: i32, dz: i32) -> Self {
        Self::new(self.x.saturating_add(dx), self.z.saturating_add(dz))
    }

    /// The larger of the two distances along the axes (Chebyshev), in chunks.
    #[inline]
    pub fn distance(self, other: Self) -> u32 {
        self.x.abs_diff(other.x).max(self.z.abs_diff(other.z))
    }

    /// Every chunk of the rectangle from this north-west corner to `south_east`, inclusive.
    pub fn up_to(self, south_east: Self) -> impl Iterator<Item = Self> {
        (self.z..=south_east.z)
            .flat_map(move |z| (self.x..=south_east.x).map(move |x| Self::new(x, z)))
    }

    /// The block at the place `cell` of the subchunk that starts at `floor_y`.
    #[inline]
    pub(crate) const fn cell(self, floor_y: i32, cell: usize) -> BlockPos {
        self.block(cell as i32 & 15, floor_y + (cell as i32 >> 8), (cell as i32 >> 4) & 15)
    }

    pub(crate) fn is_in_bounds(self) -> bool {
        self.distance(Self::new(0, 0)) <= (MAX_COORDINATE >> 4) as u32
    }

    /// Both coordinates in one number, for hashing.
    #[inline]
    pub const fn bits(self) -> u64 {
        (self.x as u32 as u64) | ((self.z as u32 as u64) << 32)
    }
}

/// The position of a section: the square of chunks that a region owns as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SectionPos {
    /// East, in sections.
    pub x: i32,
    /// South, in sections.
    pub z: i32,
}

impl SectionPos {
    /// The section at `x`, `z`.
    #[inline]
    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z }
    }

    /// Every section within `radius`, this one included.
    pub fn around(self, radius: i32) -> impl Iterator<Item = Self> {
        (-radius..=radius).flat_map(move |dz| {
            (-radius..=radius).map(move |dx| Self::new(self.x + dx, self.z + dz))
        })
    }
}

/// The size of sections: they are 2^shift chunks wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SectionShift(u8);

impl SectionShift {
    /// The largest shift.
    pub const MAX: u8 = 8;

    /// `None` if `shift` is past [`Self::MAX`].
    pub const fn new(shift: u8) -> Option<Self> {
        if shift <= Self::MAX { Some(Self(shift)) } else { None }
    }

    /// The section that holds `chunk`.
    #[inline]
    pub const fn section(self, chunk: ChunkPos) -> SectionPos {
        SectionPos::new(chunk.x >> self.0, chunk.z >> self.0)
    }

    /// The north-west chunk of `section`.
    #[inline]
    pub const fn corner(self, section: SectionPos) -> ChunkPos {
        ChunkPos::new(section.x << self.0, section.z << self.0)
    }

    /// How many chunks wide a section is.
    #[inline]
    pub const fn width(self) -> i32 {
        1 << self.0
    }
}

impl fmt::Display for BlockPos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{}", self.x, self.y, self.z)
    }
}

impl fmt::Display for ChunkPos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.z)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floor_agrees_with_the_library_at_every_edge() {
        let limit = f64::from(i32::MAX);
        let edges =
            [0.0, 0.5, 1.0, 1.5, 2.5, 3e7, limit - 1.0, limit, limit + 1.0, 1e300, f64::NAN];
        for edge in edges.into_iter().flat_map(|it| [it, -it]) {
            for value in [edge.next_down(), edge, edge.next_up()] {
                assert_eq!(floor(value), value.floor() as i32, "{value}");
            }
        }
    }

    #[test]
    fn negative_coordinates_round_down() {
        let point = Position::new(-0.5, -64.0, -16.01);
        assert_eq!(point.block(), BlockPos::new(-1, -64, -17));
        assert_eq!(point.chunk(), ChunkPos::new(-1, -2));
        let shift = SectionShift::new(4).unwrap();
        assert_eq!(shift.section(ChunkPos::new(-1, 16)), SectionPos::new(-1, 1));
    }

    #[test]
    fn bounds_refuse_what_is_not_finite() {
        assert!(Position::new(30_000_000.0, 0.0, -30_000_000.0).is_in_bounds());
        for bad in [f64::NAN, f64::INFINITY, 30_000_000.5] {
            assert!(!Position::new(0.0, 0.0, bad).is_in_bounds());
        }
    }
}

//! The sides of a chunk, and turns about its middle.

use crate::ChunkPos;

/// Also the quarter turns that bring north to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    North,
    East,
    South,
    West,
}

impl Side {
    pub(super) const ALL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];

    pub(super) fn turned(self, by: Self) -> Self {
        Self::ALL[(self as usize + by as usize) % 4]
    }

    pub(super) fn opposite(self) -> Self {
        self.turned(Self::South)
    }

    /// The turn that undoes this one.
    pub(super) fn inverse(self) -> Self {
        Self::ALL[(4 - self as usize) % 4]
    }

    pub(super) fn is_east_or_west(self) -> bool {
        matches!(self, Self::East | Self::West)
    }

    pub(super) fn step(self) -> (i32, i32) {
        [(0, -1), (1, 0), (0, 1), (-1, 0)][self as usize]
    }

    /// The chunk that is `steps` this way from `chunk`.
    pub(super) fn from(self, chunk: ChunkPos, steps: i32) -> ChunkPos {
        chunk.offset(self.step().0 * steps, self.step().1 * steps)
    }

    /// Where a cell goes when a grid is turned. `last` is the grid's south-east cell before that.
    #[inline]
    pub(super) fn turn_in(self, (x, z): (i32, i32), last: (i32, i32)) -> (i32, i32) {
        match self {
            Self::North => (x, z),
            Self::East => (last.1 - z, x),
            Self::South => (last.0 - x, last.1 - z),
            Self::West => (z, last.0 - x),
        }
    }

    /// The same for a column of a chunk.
    #[inline]
    pub(super) fn turn(self, x: i32, z: i32) -> (i32, i32) {
        self.turn_in((x, z), (15, 15))
    }
}

/// A set of sides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Sides(u8);

impl Sides {
    pub(super) fn of(has: impl Fn(Side) -> bool) -> Self {
        Side::ALL.into_iter().filter(|side| has(*side)).fold(Self(0), Self::with)
    }

    #[must_use]
    pub(super) fn with(self, side: Side) -> Self {
        Self(self.0 | 1 << side as u8)
    }

    #[must_use]
    pub(super) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn has(self, side: Side) -> bool {
        self.0 >> side as u8 & 1 != 0
    }

    pub(super) fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Side> {
        Side::ALL.into_iter().filter(move |side| self.has(*side))
    }

    /// North is bit 0, and the rest follow clockwise.
    pub(super) fn bits(self) -> usize {
        self.0.into()
    }

    /// Whether a column is on a road that leaves the chunk by these sides, and keeps `margin`
    /// blocks from the others. That makes the end, the straight, the bend, the T and the cross.
    #[inline]
    pub(super) fn covers(self, x: i32, z: i32, margin: i32) -> bool {
        let is_within = |at: i32| (margin..16 - margin).contains(&at);
        match (is_within(x), is_within(z)) {
            (true, true) => true,
            (true, false) => self.has(if z < 8 { Side::North } else { Side::South }),
            (false, true) => self.has(if x < 8 { Side::West } else { Side::East }),
            (false, false) => false,
        }
    }
}

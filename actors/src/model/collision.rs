//! Boxes that collide, and rays that meet them.

use super::{BlockPos, BlockState, Position, Vector};

/// Boxes this near count as touching and not as overlapping, so that rounding traps nobody.
const TOUCH: f64 = 1e-7;

/// One side of a block or a box, in the order of Minecraft's numbers for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the side that faces that way")]
pub enum Face {
    Down,
    Up,
    North,
    South,
    West,
    East,
}

impl Face {
    /// The block beside `pos` on this side.
    pub fn beside(self, pos: BlockPos) -> BlockPos {
        match self {
            Self::Down => pos.offset(0, -1, 0),
            Self::Up => pos.offset(0, 1, 0),
            Self::North => pos.offset(0, 0, -1),
            Self::South => pos.offset(0, 0, 1),
            Self::West => pos.offset(-1, 0, 0),
            Self::East => pos.offset(1, 0, 0),
        }
    }
}

/// Where a ray meets a block.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BlockHit {
    /// The block's place.
    pub pos: BlockPos,
    /// The block.
    pub state: BlockState,
    /// The side that the ray enters by.
    pub face: Face,
    /// The point at which it does.
    pub point: Position,
}

/// A box whose sides lie along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoundingBox {
    /// Its lowest corner, in the north-west.
    pub min: Position,
    /// Its highest corner, in the south-east.
    pub max: Position,
}

fn axes(Position { x, y, z }: Position) -> [f64; 3] {
    [x, y, z]
}

impl BoundingBox {
    pub(super) const CUBE: Self =
        Self { min: Position::new(0.0, 0.0, 0.0), max: Position::new(1.0, 1.0, 1.0) };

    /// The box of something that stands at `feet`. A player's is 0.6 wide and 1.8 high.
    pub fn standing(feet: Position, width: f64, height: f64) -> Self {
        let half = width / 2.0;
        Self {
            min: feet + Vector::new(-half, 0.0, -half),
            max: feet + Vector::new(half, height, half),
        }
    }

    /// The same box in another place.
    #[must_use]
    pub fn moved(self, by: Vector) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    /// Whether the two share more than a side.
    pub fn overlaps(self, other: Self) -> bool {
        (0..3).all(|axis| self.overlaps_along(other, axis))
    }

    fn overlaps_along(self, other: Self, axis: usize) -> bool {
        axes(self.min)[axis] + TOUCH < axes(other.max)[axis]
            && axes(other.min)[axis] + TOUCH < axes(self.max)[axis]
    }

    /// Where the line between two points first meets the box: the share of the way, from 0 to 1,
    /// and the side. A line that starts inside meets it at 0. One that only grazes it does not.
    pub fn ray(self, from: Position, to: Position) -> Option<(f64, Face)> {
        let sides = [[Face::West, Face::East], [Face::Down, Face::Up], [Face::North, Face::South]];
        let (mut enters, mut leaves, mut face) = (f64::NEG_INFINITY, f64::INFINITY, Face::Up);
        for (axis, way) in (to - from).axes().into_iter().enumerate() {
            let [low, high] = [self.min, self.max].map(|it| axes(it)[axis] - axes(from)[axis]);
            if way == 0.0 && (low > 0.0 || high <= 0.0) {
                return None;
            }
            if way != 0.0 {
                let (near, far) = if way > 0.0 { (low, high) } else { (high, low) };
                if near / way > enters {
                    enters = near / way;
                    face = sides[axis][usize::from(way < 0.0)];
                }
                leaves = leaves.min(far / way);
            }
        }
        (enters < leaves && enters < 1.0 && leaves > 0.0).then_some((enters.max(0.0), face))
    }

    /// The box that holds all of this one's way.
    pub(crate) fn stretched(self, by: Vector) -> Self {
        let part =
            |of: fn(f64, f64) -> f64| Vector::new(of(by.x, 0.0), of(by.y, 0.0), of(by.z, 0.0));
        Self { min: self.min + part(f64::min), max: self.max + part(f64::max) }
    }

    /// How much of `way` it can go among `obstacles`: up or down first, then along x, then along z.
    pub(crate) fn slide(mut self, way: Vector, obstacles: &[Self]) -> Vector {
        let mut way = way.axes();
        for axis in [1, 0, 2] {
            let is_in_line = |other: &&Self| {
                (0..3).all(|across| across == axis || self.overlaps_along(**other, across))
            };
            for other in obstacles.iter().filter(is_in_line) {
                let ahead = axes(other.min)[axis] - axes(self.max)[axis];
                let behind = axes(other.max)[axis] - axes(self.min)[axis];
                if ahead >= -TOUCH {
                    way[axis] = way[axis].min(ahead.max(0.0));
                } else if behind <= TOUCH {
                    way[axis] = way[axis].max(behind.min(0.0));
                }
            }
            let [x, y, z] = std::array::from_fn(|it| if it == axis { way[axis] } else { 0.0 });
            self = self.moved(Vector::new(x, y, z));
        }
        Vector::new(way[0], way[1], way[2])
    }
}

/// The blocks that the line between two points in the world passes through, in order, each with
/// the share of the way at which the line leaves it.
pub fn blocks_along(from: Position, to: Position) -> impl Iterator<Item = (BlockPos, f64)> {
    let (start, way, first) = (axes(from), (to - from).axes(), from.block());
    let mut next = Some([first.x, first.y, first.z]);
    std::iter::from_fn(move || {
        let mut cell = next?;
        let pos = BlockPos::new(cell[0], cell[1], cell[2]);
        let leaves = |axis: usize| {
            let side = f64::from(cell[axis] + i32::from(way[axis] > 0.0));
            (if way[axis] == 0.0 { f64::INFINITY } else { (side - start[axis]) / way[axis] }, axis)
        };
        let (share, axis) = (0..3).map(leaves).min_by(|a, b| a.0.total_cmp(&b.0))?;
        cell[axis] += way[axis].signum() as i32;
        next = (share < 1.0).then_some(cell);
        Some((pos, share))
    })
}

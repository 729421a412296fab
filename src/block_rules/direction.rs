//! Faces as directions, and the directions in which a player looks.

use crate::{Face, Facing, Vector};

pub(crate) const ALL: [Face; 6] =
    [Face::Down, Face::Up, Face::North, Face::South, Face::West, Face::East];

/// Clockwise from a yaw of 0.
pub(crate) const HORIZONTAL: [Face; 4] = [Face::South, Face::West, Face::North, Face::East];

/// A face as the way that it points.
pub(crate) trait Direction: Copy {
    /// As block properties spell it.
    fn name(self) -> &'static str;
    /// `x`, `y` or `z`.
    fn axis(self) -> &'static str;
    fn opposite(self) -> Self;
    /// A quarter turn clockwise, seen from above. Up and down stay as they are.
    fn right(self) -> Self;
    /// How far `vector` goes this way.
    fn component(self, vector: Vector) -> f64;

    fn left(self) -> Self {
        self.right().right().right()
    }

    fn is_horizontal(&self) -> bool {
        self.axis() != "y"
    }
}

impl Direction for Face {
    fn name(self) -> &'static str {
        match self {
            Self::Down => "down",
            Self::Up => "up",
            Self::North => "north",
            Self::South => "south",
            Self::West => "west",
            Self::East => "east",
        }
    }

    fn axis(self) -> &'static str {
        match self {
            Self::West | Self::East => "x",
            Self::Down | Self::Up => "y",
            Self::North | Self::South => "z",
        }
    }

    fn opposite(self) -> Self {
        match self {
            Self::Down => Self::Up,
            Self::Up => Self::Down,
            _ => self.right().right(),
        }
    }

    fn right(self) -> Self {
        match self {
            Self::North => Self::East,
            Self::East => Self::South,
            Self::South => Self::West,
            Self::West => Self::North,
            Self::Down | Self::Up => self,
        }
    }

    fn component(self, vector: Vector) -> f64 {
        match self {
            Self::Down => -vector.y,
            Self::Up => vector.y,
            Self::North => -vector.z,
            Self::South => vector.z,
            Self::West => -vector.x,
            Self::East => vector.x,
        }
    }
}

/// The point of the compass that is nearest to where the player looks.
pub(crate) fn heading(facing: Facing) -> Face {
    HORIZONTAL[sector(facing, HORIZONTAL.len())]
}

/// Which of `count` equal parts of the circle the yaw is in. The first is centred on south.
pub(crate) fn sector(facing: Facing, count: usize) -> usize {
    let turns = f64::from(facing.yaw).rem_euclid(360.0) / 360.0;
    (turns * count as f64).round() as usize % count
}

/// Every direction, from the nearest to the line of sight to the farthest.
pub(crate) fn by_nearness(facing: Facing) -> [Face; 6] {
    let sight = facing.direction();
    let mut faces = ALL;
    faces.sort_by(|one, other| other.component(sight).total_cmp(&one.component(sight)));
    faces
}

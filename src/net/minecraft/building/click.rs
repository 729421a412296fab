//! What a player does to a block.

use crate::{BlockPos, Face, Facing, Vector};

/// A right click on a block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Click {
    /// The clicked block.
    pub(crate) pos: BlockPos,
    pub(crate) face: Face,
    /// From 0 to 1 within the clicked block.
    pub(crate) cursor: Vector,
    /// The player's. The yaw may be any finite number.
    pub(crate) facing: Facing,
    pub(crate) is_sneaking: bool,
}

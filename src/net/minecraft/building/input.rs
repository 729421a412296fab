//! What the rules are given, and what they give back.

use crate::{BlockPos, BlockState, Face, Facing, Registry, Vector};

/// What the rules read.
pub(crate) struct Surroundings<'a> {
    pub(crate) registry: &'a Registry,
    /// `None` outside the world's height and in unloaded chunks.
    pub(crate) block: &'a dyn Fn(BlockPos) -> Option<BlockState>,
}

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

/// Each place once. The block that the player meant comes first; then other halves and neighbours.
pub(crate) type Changes = Vec<(BlockPos, BlockState)>;

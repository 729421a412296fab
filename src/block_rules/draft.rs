//! The world as it will be once the changes so far are made.

use rustc_hash::FxHashMap;

use super::block::Block;
use crate::{BlockPos, BlockState, Face, Registry};

/// What the rules read.
pub(crate) struct Surroundings<'a> {
    pub(crate) registry: &'a Registry,
    /// `None` outside the world's height and in unloaded chunks.
    pub(crate) block: &'a dyn Fn(BlockPos) -> Option<BlockState>,
}

/// Each place once, in the order in which they were first set.
pub(crate) type Changes = Vec<(BlockPos, BlockState)>;

pub(crate) struct Draft<'a> {
    world: &'a Surroundings<'a>,
    changes: Changes,
    indices: FxHashMap<BlockPos, usize>,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(world: &'a Surroundings<'a>) -> Self {
        Self { world, changes: Changes::new(), indices: FxHashMap::default() }
    }

    /// `None` where nothing is known, and so nothing may change.
    pub(crate) fn get(&self, pos: BlockPos) -> Option<Block<'a>> {
        let state = match self.indices.get(&pos) {
            Some(index) => self.changes[*index].1,
            None if pos.is_in_bounds() => (self.world.block)(pos)?,
            None => return None,
        };
        Some(Block::new(self.world.registry, state))
    }

    pub(crate) fn beside(&self, pos: BlockPos, side: Face) -> Option<Block<'a>> {
        self.get(side.beside(pos))
    }

    pub(crate) fn set(&mut self, pos: BlockPos, block: Block<'_>) {
        let index = *self.indices.entry(pos).or_insert(self.changes.len());
        match self.changes.get_mut(index) {
            Some(change) => change.1 = block.state,
            None => self.changes.push((pos, block.state)),
        }
    }

    /// In the order in which they were first set.
    pub(crate) fn changed_places(&self) -> impl Iterator<Item = BlockPos> {
        self.changes.iter().map(|(pos, _)| *pos)
    }

    pub(crate) fn into_changes(self) -> Changes {
        self.changes
    }
}

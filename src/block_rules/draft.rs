//! The world as it will be once the changes so far are made.

use rustc_hash::FxHashMap;

use super::block::Block;
use super::input::{Changes, Surroundings};
use crate::{BlockPos, Face};

pub(super) struct Draft<'a> {
    world: &'a Surroundings<'a>,
    changes: Changes,
    indices: FxHashMap<BlockPos, usize>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(world: &'a Surroundings<'a>) -> Self {
        Self { world, changes: Changes::new(), indices: FxHashMap::default() }
    }

    /// `None` where nothing is known, and so nothing may change.
    pub(super) fn get(&self, pos: BlockPos) -> Option<Block<'a>> {
        let state = match self.indices.get(&pos) {
            Some(index) => self.changes[*index].1,
            None if pos.is_in_bounds() => (self.world.block)(pos)?,
            None => return None,
        };
        Some(Block::new(self.world.registry, state))
    }

    pub(super) fn beside(&self, pos: BlockPos, side: Face) -> Option<Block<'a>> {
        self.get(side.beside(pos))
    }

    pub(super) fn set(&mut self, pos: BlockPos, block: Block<'_>) {
        let index = *self.indices.entry(pos).or_insert(self.changes.len());
        match self.changes.get_mut(index) {
            Some(change) => change.1 = block.state,
            None => self.changes.push((pos, block.state)),
        }
    }

    /// In the order in which they were first set.
    pub(super) fn changed_places(&self) -> impl Iterator<Item = BlockPos> {
        self.changes.iter().map(|(pos, _)| *pos)
    }

    pub(super) fn into_changes(self) -> Changes {
        self.changes
    }
}

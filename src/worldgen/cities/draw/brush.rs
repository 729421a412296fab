//! Puts materials into one chunk. It is the context of one call, and nothing in it outlives that.

use std::sync::Arc;

use chunkloom_actors::model::hash;

use crate::worldgen::cities::assets::{AIR, Material, Palette, Symbol};
use crate::worldgen::cities::compass::{Side, Sides};
use crate::worldgen::cities::seeds::{Decision, Seeds};
use crate::{BlockPos, BlockState, ChunkDraft, ChunkPos, Registry};

/// Fences and panes that wait for their neighbours, each with its state as placed. A worker
/// reuses the list.
#[derive(Default)]
pub(super) struct Unconnected(Vec<(BlockPos, BlockState, Arc<[BlockState; 16]>)>);

/// `x` and `z` count from the chunk's corner, as it is when turned so that `front` is north.
pub(super) struct Brush<'a, 'b> {
    draft: &'a mut ChunkDraft<'b>,
    unconnected: &'a mut Unconnected,
    seed: u64,
    front: Side,
}

impl<'a, 'b> Brush<'a, 'b> {
    pub(super) fn new(
        draft: &'a mut ChunkDraft<'b>,
        unconnected: &'a mut Unconnected,
        seeds: Seeds,
    ) -> Self {
        unconnected.0.clear();
        Self {
            seed: seeds.random(Decision::Block, draft.pos()).bits(),
            draft,
            unconnected,
            front: Side::North,
        }
    }

    /// The same chunk, where what is drawn for the north side lands on `front`.
    pub(super) fn facing(&mut self, front: Side) -> Brush<'_, 'b> {
        Brush { draft: self.draft, unconnected: self.unconnected, seed: self.seed, front }
    }

    pub(super) fn front(&self) -> Side {
        self.front
    }

    pub(super) fn chunk(&self) -> ChunkPos {
        self.draft.pos()
    }

    pub(super) fn registry(&self) -> &'b Registry {
        self.draft.registry()
    }

    #[inline]
    pub(super) fn pos(&self, x: i32, y: i32, z: i32) -> BlockPos {
        let (x, z) = self.front.turn(x, z);
        self.draft.pos().block(x, y, z)
    }

    /// Random bits that belong to one block.
    #[inline]
    pub(super) fn random_bits(&self, pos: BlockPos) -> u64 {
        hash::mix(self.seed ^ ((pos.y << 8 | (pos.z & 15) << 4 | pos.x & 15) as u64))
    }

    /// Outside the world is air.
    #[inline]
    pub(super) fn get(&self, x: i32, y: i32, z: i32) -> BlockState {
        self.draft.block(self.pos(x, y, z)).unwrap_or_default()
    }

    pub(super) fn is_solid(&self, x: i32, y: i32, z: i32) -> bool {
        self.registry().is_solid(self.get(x, y, z))
    }

    /// The state is not turned.
    #[inline]
    pub(super) fn set(&mut self, x: i32, y: i32, z: i32, state: BlockState) {
        self.draft.set_block(self.pos(x, y, z), state);
    }

    pub(super) fn clear(&mut self, x: i32, heights: std::ops::RangeInclusive<i32>, z: i32) {
        heights.for_each(|y| self.set(x, y, z, BlockState::AIR));
    }

    #[inline]
    pub(super) fn put(&mut self, x: i32, y: i32, z: i32, material: &Material) {
        let pos = self.pos(x, y, z);
        let bits = if material.0.len() > 1 { self.random_bits(pos) } else { 0 };
        let Some(variant) = material.pick(bits) else { return };
        let state = variant.states[self.front as usize];
        self.draft.set_block(pos, state);
        self.unconnected.0.extend(variant.connected.clone().map(|states| (pos, state, states)));
        if let Some(entity) = &variant.entity {
            self.draft.set_block_entity(pos, (**entity).clone());
        }
    }

    #[inline]
    pub(super) fn put_symbol(&mut self, x: i32, y: i32, z: i32, symbol: Symbol, palette: &Palette) {
        match palette.materials.get(usize::from(symbol)) {
            Some(Some(material)) => self.put(x, y, z, material),
            _ if symbol == AIR => self.set(x, y, z, BlockState::AIR),
            _ => {}
        }
    }

    /// Goes down from `y` to solid ground. Over the void, or a drop past `limit`, it draws nothing.
    pub(super) fn pillar(&mut self, (x, y, z): (i32, i32, i32), limit: i32, material: &Material) {
        if let Some(ground) = (y - limit..=y).rfind(|y| self.is_solid(x, *y, z)) {
            (ground + 1..=y).for_each(|y| self.put(x, y, z, material));
        }
    }

    /// Joins fences and panes to each other and to walls. One at the chunk's edge cannot see
    /// across it, and goes on as it came.
    pub(super) fn connect(&mut self) {
        let registry = self.draft.registry();
        let draft = &mut *self.draft;
        let unconnected = &mut self.unconnected.0;
        unconnected.retain(|(pos, state, _)| draft.block(*pos) == Some(*state));
        unconnected.sort_by_key(|(pos, ..)| *pos);
        let joins = |pos: BlockPos, side: Side| {
            let near = pos.offset(side.step().0, 0, side.step().1);
            let state = draft.block(near)?;
            Some(
                registry.opacity(state) == 15
                    || unconnected.binary_search_by_key(&near, |it| it.0).is_ok(),
            )
        };
        let sides = |pos| {
            Sides::of(|side| {
                joins(pos, side).or(joins(pos, side.opposite()).filter(|_| {
                    joins(pos, side.turned(Side::East)) != Some(true)
                        || joins(pos, side.turned(Side::West)) != Some(true)
                })) == Some(true)
            })
        };
        let states: Vec<_> =
            unconnected.iter().map(|(pos, _, states)| (*pos, states[sides(*pos).bits()])).collect();
        states.into_iter().for_each(|(pos, state)| draft.set_block(pos, state));
        unconnected.clear();
    }
}

//! Puts materials into one chunk. It is the context of one call, and nothing in it outlives that.

use std::sync::Arc;

use chunkloom_actors::model::hash;

use crate::worldgen::cities::assets::{AIR, Material, Palette, Symbol, Variant};
use crate::worldgen::cities::compass::{Side, Sides};
use crate::worldgen::cities::seeds::Decision;
use crate::worldgen::cities::{Version, World, settle};
use crate::{BlockEntity, BlockPos, BlockState, ChunkDraft, ChunkPos, Random, Registry};

/// What waits until more of the chunk is drawn. A worker reuses the lists.
#[derive(Default)]
pub(super) struct Pending {
    /// Version 1's fences and panes, each with its state as placed.
    unconnected: Vec<(BlockPos, BlockState, Arc<[BlockState; 16]>)>,
    /// Blocks that have block entities, each with its state as placed.
    holders: Vec<(BlockPos, BlockState, Arc<[BlockEntity]>)>,
    /// For each height from the world's floor, whether anything was drawn there.
    is_drawn: Vec<bool>,
}

/// `x` and `z` count from the chunk's corner, as it is when turned so that `front` is north.
pub(super) struct Brush<'a, 'b> {
    draft: &'a mut ChunkDraft<'b>,
    pending: &'a mut Pending,
    version: Version,
    seed: u64,
    front: Side,
}

impl<'a, 'b> Brush<'a, 'b> {
    pub(super) fn new(
        draft: &'a mut ChunkDraft<'b>,
        pending: &'a mut Pending,
        world: &World,
    ) -> Self {
        pending.unconnected.clear();
        pending.holders.clear();
        pending.is_drawn.clear();
        pending.is_drawn.resize(draft.height().blocks() as usize, false);
        let seed = world.seeds.random(Decision::Block, draft.pos()).bits();
        Self { draft, pending, version: world.version, seed, front: Side::North }
    }

    /// The same chunk, where what is drawn for the north side lands on `front`.
    pub(super) fn facing(&mut self, front: Side) -> Brush<'_, 'b> {
        Brush {
            draft: self.draft,
            pending: self.pending,
            version: self.version,
            seed: self.seed,
            front,
        }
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
        self.set_at(self.pos(x, y, z), state);
    }

    #[inline]
    fn set_at(&mut self, pos: BlockPos, state: BlockState) {
        self.draft.set_block(pos, state);
        if let Some(is_drawn) =
            self.pending.is_drawn.get_mut((pos.y - self.draft.height().min_y()) as usize)
        {
            *is_drawn = true;
        }
    }

    pub(super) fn clear(&mut self, x: i32, heights: std::ops::RangeInclusive<i32>, z: i32) {
        heights.for_each(|y| self.set(x, y, z, BlockState::AIR));
    }

    #[inline]
    pub(super) fn put(&mut self, x: i32, y: i32, z: i32, material: &Material) {
        if let Some(variant) = self.pick(x, y, z, material) {
            self.put_variant(x, y, z, variant);
        }
    }

    /// The block of `material` that belongs at this place.
    #[inline]
    pub(super) fn pick<'m>(
        &self,
        x: i32,
        y: i32,
        z: i32,
        material: &'m Material,
    ) -> Option<&'m Variant> {
        material.pick(if material.0.len() > 1 { self.random_bits(self.pos(x, y, z)) } else { 0 })
    }

    #[inline]
    pub(super) fn put_variant(&mut self, x: i32, y: i32, z: i32, variant: &Variant) {
        let (pos, state) = (self.pos(x, y, z), variant.states[self.front as usize]);
        self.set_at(pos, state);
        match (self.version, &variant.connected, &variant.entities) {
            (Version::One, Some(states), _) => {
                self.pending.unconnected.push((pos, state, states.clone()))
            }
            (Version::One, _, Some(entities)) => {
                self.draft.set_block_entity(pos, entities[0].clone())
            }
            (Version::Two, _, Some(entities)) => {
                self.pending.holders.push((pos, state, entities.clone()))
            }
            _ => {}
        }
    }

    /// Gives each chest, sign and the like that still stands the block entity that `choose` makes
    /// of its own, which are one for each level of danger.
    pub(super) fn fill_holders(
        &mut self,
        choose: impl Fn(BlockPos, Random, &[BlockEntity]) -> BlockEntity,
    ) {
        for (pos, state, entities) in &self.pending.holders {
            if self.draft.block(*pos) == Some(*state) {
                let entity = choose(*pos, Random::new(!self.random_bits(*pos)), entities);
                self.draft.set_block_entity(*pos, entity);
            }
        }
    }

    /// Brings what was drawn to rest, with what is right above and below it.
    pub(super) fn settle(&mut self, water_level: Option<i32>) {
        let min_y = self.draft.height().min_y();
        let is_drawn = |y: i32| self.pending.is_drawn.get((y - min_y) as usize) == Some(&true);
        let heights =
            (min_y..=self.draft.height().max_y()).filter(|y| (y - 1..=y + 1).any(is_drawn));
        settle::within(self.draft, heights, water_level);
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

    /// Joins fences and panes as version 1 does. One at the chunk's edge cannot see across it,
    /// and goes on as it came.
    pub(super) fn connect_in_version_1(&mut self) {
        let registry = self.draft.registry();
        let draft = &mut *self.draft;
        let unconnected = &mut self.pending.unconnected;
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

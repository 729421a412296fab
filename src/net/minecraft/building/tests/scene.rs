//! A world to build in: stone below y = 0, air above, and nothing loaded beyond x = 15.

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::{Changes, Click, Surroundings, destroy, operate, place, use_bucket};
use crate::{BlockPos, BlockState, Face, Facing, Position, Registry, Vector};

pub(super) const SOUTH: Facing = Facing::new(0.0, 20.0);
pub(super) const WEST: Facing = Facing::new(90.0, 20.0);
pub(super) const NORTH: Facing = Facing::new(180.0, 20.0);
pub(super) const EAST: Facing = Facing::new(-90.0, 20.0);

pub(super) fn at([x, y, z]: [i32; 3]) -> BlockPos {
    BlockPos::new(x, y, z)
}

/// A click in the middle of a block, by a player who looks north.
pub(super) fn click(pos: [i32; 3], face: Face) -> Click {
    let cursor = Vector::new(0.5, 0.5, 0.5);
    Click { pos: at(pos), face, cursor, facing: NORTH, is_sneaking: false }
}

pub(super) fn floor(x: i32, z: i32, facing: Facing) -> Click {
    Click { facing, ..click([x, -1, z], Face::Up) }
}

#[derive(Default)]
pub(super) struct Scene {
    pub(super) registry: Registry,
    pub(super) blocks: FxHashMap<BlockPos, BlockState>,
}

impl Scene {
    pub(super) fn with(blocks: &[([i32; 3], &str)]) -> Self {
        let mut scene = Self::default();
        for (pos, text) in blocks {
            scene.blocks.insert(at(*pos), scene.registry.block(text).unwrap());
        }
        scene
    }

    fn get(&self, pos: BlockPos) -> Option<BlockState> {
        let ground = if pos.y < 0 { self.registry.state(1)? } else { BlockState::AIR };
        let is_loaded = pos.x < 16 && (-64..2_000).contains(&pos.y);
        is_loaded.then(|| self.blocks.get(&pos).copied().unwrap_or(ground))
    }

    /// Makes the changes that `rule` gives, and checks what holds for all changes.
    fn apply(&mut self, rule: impl Fn(&Surroundings<'_>) -> Option<Changes>) -> Option<Changes> {
        let changes = rule(&Surroundings { registry: &self.registry, block: &|it| self.get(it) })?;
        let places: FxHashSet<_> = changes.iter().map(|(pos, _)| *pos).collect();
        assert!(!changes.is_empty() && places.len() == changes.len());
        assert!(places.iter().all(|pos| self.get(*pos).is_some()));
        self.blocks.extend(changes.iter().copied());
        Some(changes)
    }

    pub(super) fn place(&mut self, item: &str, click: Click) -> Option<Changes> {
        self.apply(|world| place(item, click, world))
    }

    pub(super) fn destroy(&mut self, pos: [i32; 3]) -> Option<Changes> {
        self.apply(|world| destroy(at(pos), world))
    }

    pub(super) fn operate(&mut self, click: Click) -> Option<Changes> {
        self.apply(|world| operate(click, world))
    }

    pub(super) fn use_bucket(&mut self, item: &str, eye: Position, to: Facing) -> Option<Changes> {
        self.apply(|world| use_bucket(item, eye, to, 5.0, world))
    }

    /// Properties that `text` leaves out must have their defaults.
    #[track_caller]
    pub(super) fn assert(&self, pos: [i32; 3], text: &str) {
        let expected = self.registry.describe(self.registry.block(text).unwrap());
        assert_eq!(self.registry.describe(self.get(at(pos)).unwrap()), expected);
    }
}

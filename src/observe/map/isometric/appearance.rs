//! How each block state is drawn.

use rustc_hash::FxHashMap;

use super::shape::Shape;
use crate::observe::colours::{self, Paint, Rgb, Tints, blend, mentions};
use crate::{Biome, BlockState, Registry};

const EARTH: &str =
    "stone deepslate tuff dripstone_block netherrack end_stone bedrock dirt gravel sand red_sand";

/// What a block does to the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BlockClass {
    Air,
    Water,
    /// Glass under the open sky, such as a dome. It must hide next to nothing.
    Glass,
    /// Glass in a wall, which must not look like a hole.
    Window,
    /// What the ground is made of, and buildings hardly ever are.
    Earth,
    Solid,
    Glowing,
}

/// One block, ready to be painted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Appearance {
    pub(super) colour: Rgb,
    pub(super) class: BlockClass,
    pub(super) shape: Shape,
}

impl Appearance {
    pub(super) const AIR: Self =
        Self { colour: [0; 3], class: BlockClass::Air, shape: Shape::Cube };
    pub(super) const ROCK: Self = Self { colour: [112; 3], class: BlockClass::Earth, ..Self::AIR };

    /// Whether it hides all that is behind it.
    pub(super) fn is_opaque(self) -> bool {
        self.shape == Shape::Cube
            && matches!(self.class, BlockClass::Earth | BlockClass::Solid | BlockClass::Glowing)
    }
}

/// Remembers the looks that it has worked out.
pub(super) struct Appearances<'a> {
    registry: &'a Registry,
    known: FxHashMap<(BlockState, Biome), Appearance>,
    pub(super) bedrock: Option<BlockState>,
}

impl<'a> Appearances<'a> {
    pub(super) fn new(registry: &'a Registry) -> Self {
        Self { registry, known: FxHashMap::default(), bedrock: BlockState::vanilla("bedrock").ok() }
    }

    pub(super) fn of(&mut self, state: BlockState, biome: Biome) -> Appearance {
        let registry = self.registry;
        let new = || appearance(registry, state, colours::tints(&registry.biome_name(biome)));
        *self.known.entry((state, biome)).or_insert_with(new)
    }
}

fn appearance(registry: &Registry, state: BlockState, tints: Tints) -> Appearance {
    let colour = match colours::paint(registry, state) {
        Paint::Clear => return Appearance::AIR,
        Paint::Water => {
            return Appearance { colour: tints.water, class: BlockClass::Water, ..Appearance::AIR };
        }
        Paint::Plain(colour) => colour,
        Paint::Grass => tints.grass,
        Paint::Foliage(percent) => blend([0; 3], tints.foliage, f32::from(percent) / 100.0),
    };
    let name = registry.name(state);
    let name = colours::path(&name);
    let lit = registry.property(state, "lit");
    let class = if lit.map_or(registry.light(state) >= 10, |lit| lit == "true") {
        BlockClass::Glowing
    } else if mentions(name, "pane tinted_glass") {
        BlockClass::Window
    } else if mentions(name, "glass") {
        BlockClass::Glass
    } else if mentions(name, "ore") || EARTH.split(' ').any(|earth| earth == name) {
        BlockClass::Earth
    } else {
        BlockClass::Solid
    };
    Appearance { colour, class, shape: Shape::of(registry, state, name) }
}

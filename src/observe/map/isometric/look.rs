//! How each block state is drawn.

use rustc_hash::FxHashMap;

use super::shape::Shape;
use crate::observe::colours::{self, Paint, Rgb, Tints, blend, mentions};
use crate::{Biome, BlockState, Registry};

const EARTH: &str =
    "stone deepslate tuff dripstone_block netherrack end_stone bedrock dirt gravel sand red_sand";

/// What a block does to the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Matter {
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
pub(super) struct Look {
    pub(super) colour: Rgb,
    pub(super) matter: Matter,
    pub(super) shape: Shape,
}

impl Look {
    pub(super) const AIR: Self = Self { colour: [0; 3], matter: Matter::Air, shape: Shape::Cube };
    pub(super) const ROCK: Self = Self { colour: [112; 3], matter: Matter::Earth, ..Self::AIR };

    /// Whether it hides all that is behind it.
    pub(super) fn is_opaque(self) -> bool {
        self.shape == Shape::Cube
            && matches!(self.matter, Matter::Earth | Matter::Solid | Matter::Glowing)
    }
}

/// Remembers the looks that it has worked out.
pub(super) struct Looks<'a> {
    registry: &'a Registry,
    known: FxHashMap<(BlockState, Biome), Look>,
    pub(super) bedrock: Option<BlockState>,
}

impl<'a> Looks<'a> {
    pub(super) fn new(registry: &'a Registry) -> Self {
        Self { registry, known: FxHashMap::default(), bedrock: BlockState::vanilla("bedrock").ok() }
    }

    pub(super) fn of(&mut self, state: BlockState, biome: Biome) -> Look {
        let registry = self.registry;
        let new = || look(registry, state, colours::tints(&registry.biome_name(biome)));
        *self.known.entry((state, biome)).or_insert_with(new)
    }
}

fn look(registry: &Registry, state: BlockState, tints: Tints) -> Look {
    let colour = match colours::paint(registry, state) {
        Paint::Clear => return Look::AIR,
        Paint::Water => return Look { colour: tints.water, matter: Matter::Water, ..Look::AIR },
        Paint::Plain(colour) => colour,
        Paint::Grass => tints.grass,
        Paint::Foliage(percent) => blend([0; 3], tints.foliage, f32::from(percent) / 100.0),
    };
    let name = registry.name(state);
    let (name, lit) = (colours::path(&name), registry.property(state, "lit"));
    let matter = if lit.map_or(registry.light(state) >= 10, |lit| lit == "true") {
        Matter::Glowing
    } else if mentions(name, "pane tinted_glass") {
        Matter::Window
    } else if mentions(name, "glass") {
        Matter::Glass
    } else if mentions(name, "ore") || EARTH.split(' ').any(|earth| earth == name) {
        Matter::Earth
    } else {
        Matter::Solid
    };
    Look { colour, matter, shape: Shape::of(registry, state, name) }
}

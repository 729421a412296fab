//! Biomes as a generator sees them: what lies on the ground, what grows there, and where.

mod climate;
pub(super) mod table;

use std::sync::OnceLock;

use chunkloom_actors::model::Biome;

pub(super) use climate::Climate;

use super::blocks::Block;

/// Things with their chances, in thousandths. What is left over is the chance of nothing.
type Odds<T> = &'static [(T, u32)];

/// A kind of tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Species {
    Oak,
    GreatOak,
    SwampOak,
    DarkOak,
    Birch,
    Spruce,
    GreatSpruce,
    Jungle,
    GreatJungle,
    Bush,
    Acacia,
    Cherry,
    CrimsonFungus,
    WarpedFungus,
    Chorus,
}

/// A biome, with its soil and its life.
pub(super) struct Habitat {
    name: &'static str,
    biome: OnceLock<Biome>,
    pub(super) soil: Soil,
    /// What takes the place of the top block, in patches.
    pub(super) patches: Block,
    /// Whether snow lies and water freezes.
    pub(super) frozen: bool,
    /// For each square of 4x4 blocks.
    pub(super) trees: Odds<Species>,
    /// For each column.
    pub(super) plants: Odds<Block>,
}

/// The blocks that cover the rock.
#[derive(Clone, Copy)]
pub(super) struct Soil {
    pub(super) top: Block,
    pub(super) under: Block,
}

impl Habitat {
    const fn new(name: &'static str, soil: Soil) -> Self {
        let biome = OnceLock::new();
        Self { name, biome, soil, patches: soil.top, frozen: false, trees: &[], plants: &[] }
    }

    const fn patches(mut self, block: Block) -> Self {
        self.patches = block;
        self
    }

    const fn frozen(mut self) -> Self {
        self.frozen = true;
        self
    }

    const fn trees(mut self, trees: Odds<Species>) -> Self {
        self.trees = trees;
        self
    }

    const fn plants(mut self, plants: Odds<Block>) -> Self {
        self.plants = plants;
        self
    }

    pub(super) fn biome(&self) -> Biome {
        *self
            .biome
            .get_or_init(|| Biome::vanilla(self.name).expect("habitats are Minecraft's biomes"))
    }
}

/// What `roll`, from 0 to 999, wins.
#[inline]
pub(super) fn pick<T: Copy>(odds: Odds<T>, mut roll: u32) -> Option<T> {
    for (thing, chance) in odds {
        match roll.checked_sub(*chance) {
            Some(rest) => roll = rest,
            None => return Some(*thing),
        }
    }
    None
}

//! What cities stand on: the ordinary terrain, or one of the other profiles' own.

mod slabs;
mod spheres;

use pulp::Arch;

use self::slabs::Slabs;
pub(super) use self::spheres::{SHELL, Sphere, Spheres};
use super::profile::{CityProfile, Kind};
use super::seeds::Seeds;
use crate::worldgen::SEA_LEVEL;
use crate::worldgen::grade::Grade;
use crate::worldgen::terrain::Overworld;
use crate::{Biome, ChunkDraft, TileDraft};

pub(super) enum Landscape {
    Terrain(Box<Overworld>),
    Slabs(Box<Slabs>),
}

/// The land at one place, before anything is built.
#[derive(Clone, Copy)]
pub(super) struct Ground {
    /// Its top block.
    pub(super) top: i32,
    /// Its lowest block. It is above `top` in the void.
    pub(super) bottom: i32,
    pub(super) is_under_water: bool,
    pub(super) biome: Biome,
}

impl Ground {
    /// Whether there is enough of it to build on.
    pub(super) fn is_firm(self) -> bool {
        !self.is_under_water && !self.is_thin()
    }

    pub(super) fn is_thin(self) -> bool {
        self.top - 8 < self.bottom
    }
}

impl Landscape {
    pub(super) fn new(profile: &CityProfile, seeds: Seeds) -> Self {
        match profile.kind {
            Kind::Default => Self::Terrain(Box::new(Overworld::new(seeds.0, Arch::new()))),
            _ => Self::Slabs(Box::new(Slabs::new(profile, seeds))),
        }
    }

    pub(super) fn ground(&self, x: i32, z: i32) -> Ground {
        match self {
            Self::Terrain(terrain) => {
                let (top, habitat) = terrain.ground(x, z);
                let bottom = i32::MIN / 2;
                let is_under_water = top < SEA_LEVEL;
                Ground { top, bottom, is_under_water, biome: habitat.biome() }
            }
            Self::Slabs(slabs) => slabs.ground(x, z),
        }
    }

    /// The top of its water, if it has any.
    pub(super) fn water_level(&self) -> Option<i32> {
        match self {
            Self::Terrain(_) => Some(SEA_LEVEL),
            Self::Slabs(slabs) => slabs.water_level(),
        }
    }

    pub(super) fn paint(&self, draft: &mut ChunkDraft<'_>, grade: &Grade) {
        match self {
            Self::Terrain(terrain) => terrain.generate(draft, grade),
            Self::Slabs(slabs) => slabs.paint(draft, grade),
        }
    }

    pub(super) fn sample(&self, draft: &mut TileDraft<'_>) {
        match self {
            Self::Terrain(terrain) => terrain.sample(draft),
            Self::Slabs(slabs) => slabs.sample(draft),
        }
    }
}

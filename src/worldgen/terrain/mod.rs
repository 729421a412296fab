//! The `terrain` generator, in its three variants.

mod caves;
mod density;
mod end;
mod land;
mod nether;
mod overworld;
mod preview;
#[cfg(test)]
mod tests;

use chunkloom_actors::model::Dimension;
use chunkloom_actors::ports::{ChunkDraft, FastPath, GenerateError, Generator, TileDraft};
use pulp::Arch;

use self::end::End;
use self::nether::Nether;
pub(super) use self::overworld::Overworld;
use super::fields::lattice::APRON;
use super::fields::salted;
use super::grade::Grade;
use super::trees::REACH;

const _: () =
    assert!(REACH <= APRON, "a chunk must know the ground under every tree that it draws");

/// Natural terrain: oceans, rivers, mountains, biomes, caves, ores, trees and plants.
pub struct Terrain {
    seed: i64,
    dimension: Dimension,
    variant: Variant,
}

enum Variant {
    Overworld(Box<Overworld>),
    Nether(Nether),
    End(End),
}

impl Terrain {
    /// The terrain of `dimension` in the world with this `seed`.
    ///
    /// The nether and the end have their own kinds. Any other dimension is like the overworld,
    /// with a landscape that also depends on its name.
    pub fn new(seed: i64, dimension: &Dimension) -> Self {
        Self::with_arch(seed, dimension, Arch::new())
    }

    fn with_arch(seed: i64, dimension: &Dimension, arch: Arch) -> Self {
        let salt = salted(seed as u64, dimension.name());
        let variant = if *dimension == Dimension::NETHER {
            Variant::Nether(Nether::new(salt, arch))
        } else if *dimension == Dimension::END {
            Variant::End(End::new(salt, arch))
        } else {
            Variant::Overworld(Box::new(Overworld::new(salt, arch)))
        };
        Self { seed, dimension: dimension.clone(), variant }
    }
}

impl Generator for Terrain {
    fn name(&self) -> &str {
        "terrain"
    }

    fn recipe(&self) -> Option<Vec<u8>> {
        super::Recipe::Terrain { seed: self.seed, dimension: self.dimension.clone() }.encode()
    }

    fn fast_path(&self) -> FastPath {
        FastPath::Preview
    }

    fn sample(&self, draft: &mut TileDraft<'_>) -> Result<(), GenerateError> {
        match &self.variant {
            Variant::Overworld(overworld) => overworld.sample(draft),
            Variant::Nether(nether) => nether.sample(draft),
            Variant::End(end) => end.sample(draft),
        }
        Ok(())
    }

    fn base(&self, draft: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        match &self.variant {
            Variant::Overworld(overworld) => overworld.generate(draft, &Grade::default()),
            Variant::Nether(nether) => nether.generate(draft),
            Variant::End(end) => end.generate(draft),
        }
        Ok(())
    }
}

//! Biomes.

use super::vanilla;

/// A biome. [`Registry`](super::Registry) turns it into a name and back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Biome(pub(crate) u16);

impl Biome {
    /// One of Minecraft 1.21.1's biomes, with or without `minecraft:` in front.
    pub fn vanilla(name: &str) -> Option<Self> {
        let name = name.strip_prefix("minecraft:").unwrap_or(name);
        let index = vanilla::BIOMES.iter().position(|full| full["minecraft:".len()..] == *name)?;
        Some(Self(index as u16))
    }

    /// Its number. Below 64 that is its place among [`Self::vanilla_names`]. Any other number holds
    /// only in one engine.
    pub const fn id(self) -> u16 {
        self.0
    }

    /// The names of Minecraft 1.21.1's biomes, without `minecraft:` in front.
    pub fn vanilla_names() -> impl Iterator<Item = &'static str> {
        vanilla::BIOMES.iter().map(|full| &full["minecraft:".len()..])
    }
}

/// `minecraft:plains`.
impl Default for Biome {
    fn default() -> Self {
        *vanilla::PLAINS
    }
}

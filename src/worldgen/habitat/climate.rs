//! Which of the overworld's habitats a place has.

use super::Habitat;
use super::table::*;
use crate::worldgen::SEA_LEVEL;

const FREEZING: f32 = -1.15;
const COOL: f32 = -0.5;
const HOT: f32 = 0.7;

/// What decides a habitat, besides height. The first three are in standard deviations.
#[derive(Clone, Copy, Default)]
pub(crate) struct Climate {
    /// At sea level.
    pub(crate) temperature: f32,
    pub(crate) humidity: f32,
    /// Chooses between habitats that like the same weather.
    pub(crate) variety: f32,
    /// Negative at sea, 0 on the coast, and about 1 deep inland.
    pub(crate) inland: f32,
    /// From 0 to 1: how far into a range this is.
    pub(crate) mountain: f32,
    /// The distance from the middle of a river, where its banks are at 1.
    pub(crate) river: f32,
    /// From 0 to 1: how waterlogged the ground is.
    pub(crate) marsh: f32,
    /// From 0 to 1: how much of the ground is dry tableland.
    pub(crate) mesa: f32,
}

impl Climate {
    #[inline]
    pub(crate) fn to_array(self) -> [f32; 8] {
        let Self { temperature, humidity, variety, inland, mountain, river, marsh, mesa } = self;
        [temperature, humidity, variety, inland, mountain, river, marsh, mesa]
    }

    #[inline]
    pub(crate) fn from_array(values: [f32; 8]) -> Self {
        let [temperature, humidity, variety, inland, mountain, river, marsh, mesa] = values;
        Self { temperature, humidity, variety, inland, mountain, river, marsh, mesa }
    }

    /// The habitat of ground whose top block is at `top`.
    #[inline]
    pub(crate) fn habitat(&self, top: i32) -> &'static Habitat {
        let frozen = self.temperature < FREEZING;
        if self.marsh > 0.5 {
            &SWAMP
        } else if top < SEA_LEVEL && self.inland < 0.03 {
            self.ocean(top)
        } else if top < SEA_LEVEL || (top == SEA_LEVEL && self.river < 1.3) {
            if frozen { &FROZEN_RIVER } else { &RIVER }
        } else if top <= SEA_LEVEL + 2 && self.inland < 0.09 {
            match (frozen, self.temperature < COOL || self.mountain > 0.02) {
                (true, _) => &SNOWY_BEACH,
                (false, true) => &STONY_SHORE,
                (false, false) => &BEACH,
            }
        } else if self.mesa > 0.1 {
            &BADLANDS
        } else {
            self.highland(top).unwrap_or_else(|| self.lowland())
        }
    }

    fn ocean(&self, top: i32) -> &'static Habitat {
        match self.temperature {
            // Sea ice needs more cold than snow, and breaks up over deep water.
            cold if cold < FREEZING - 0.2 + 0.3 * self.inland => &FROZEN_OCEAN,
            ..COOL => &COLD_OCEAN,
            1.2.. if top > 40 => &WARM_OCEAN,
            HOT.. => &LUKEWARM_OCEAN,
            _ if top < 36 => &DEEP_OCEAN,
            _ => &OCEAN,
        }
    }

    /// The belts of a mountain, which lie higher where it is warmer.
    fn highland(&self, top: i32) -> Option<&'static Habitat> {
        let height = top as f32 - 20.0 * self.temperature.clamp(-1.5, 2.0) + 4.0 * self.variety;
        Some(match height {
            _ if top < 100 => return None,
            140.0.. if self.temperature > HOT => &STONY_PEAKS,
            185.0.. => &JAGGED_PEAKS,
            164.0.. => &SNOWY_SLOPES,
            _ if self.temperature < FREEZING || self.temperature > HOT => return None,
            148.0.. if self.humidity > -0.3 => &GROVE,
            140.0.. => &WINDSWEPT_HILLS,
            ..112.0 => return None,
            _ if self.variety > 0.8 && self.temperature > COOL => &CHERRY_GROVE,
            _ if self.humidity < 0.2 => &MEADOW,
            _ => &TAIGA,
        })
    }

    fn lowland(&self) -> &'static Habitat {
        match (self.temperature, self.humidity, self.variety) {
            (..FREEZING, ..0.0, _) => &SNOWY_PLAINS,
            (..FREEZING, _, _) => &SNOWY_TAIGA,
            (..COOL, ..-0.7, _) => &PLAINS,
            (..COOL, ..0.6, _) => &TAIGA,
            (..COOL, _, _) => &OLD_GROWTH_SPRUCE_TAIGA,
            (..HOT, ..-0.15, _) => &PLAINS,
            (..HOT, ..0.3, 0.9..) => &FLOWER_FOREST,
            (..HOT, ..0.9, ..-0.6) => &BIRCH_FOREST,
            (..HOT, ..0.9, _) => &FOREST,
            (..HOT, _, _) => &DARK_FOREST,
            (0.95.., ..-0.2, _) => &DESERT,
            (_, ..0.35, _) => &SAVANNA,
            (_, _, ..0.9) => &JUNGLE,
            _ => &BAMBOO_JUNGLE,
        }
    }
}

//! What grows where: from height, slope and latitude, or from a class of land cover.

use crate::worldgen::fields::curve;
use crate::worldgen::habitat::Habitat;
use crate::worldgen::habitat::table::*;

/// Mean temperatures, in degrees Celsius.
const TREE_LINE: f32 = 1.5;
const SNOW_LINE: f32 = -4.0;
const LAPSE_PER_METRE: f32 = 0.0065;
/// By latitude: rain forest, then the belt of deserts, then the westerlies.
const HUMIDITY: [(f32, f32); 6] =
    [(5.0, 1.1), (14.0, 0.0), (21.0, -1.1), (33.0, -1.0), (42.0, 0.15), (55.0, 0.5)];

/// One column's surroundings.
pub(super) struct Surroundings {
    temperature: f32,
    at_sea_level: f32,
    humidity: f32,
    metres: f32,
    /// Metres of rise for each metre of run.
    slope: f32,
}

impl Surroundings {
    /// `noise` is about -2 to 2, and keeps the belts from being ruled lines.
    #[inline]
    pub(super) fn new(lat: f32, metres: f32, slope: f32, noise: f32) -> Self {
        let at_sea_level = 27.0 - 0.0062 * lat * lat + 0.3 * noise;
        let temperature = at_sea_level - LAPSE_PER_METRE * metres.max(0.0);
        // High ground catches rain.
        let humidity =
            curve(&HUMIDITY, lat.abs()) + (metres / 2600.0).clamp(0.0, 0.9) + 0.07 * noise;
        Self { temperature, at_sea_level, humidity, metres, slope }
    }

    pub(super) fn ocean(&self) -> &'static Habitat {
        match self.at_sea_level {
            ..-6.0 => &FROZEN_OCEAN,
            ..8.0 => &COLD_OCEAN,
            _ if self.metres < -1000.0 => &DEEP_OCEAN,
            ..20.0 => &OCEAN,
            25.0.. if self.metres > -150.0 => &WARM_OCEAN,
            _ => &LUKEWARM_OCEAN,
        }
    }

    pub(super) fn shore(&self) -> &'static Habitat {
        match self.temperature {
            ..0.0 => &SNOWY_BEACH,
            _ if self.slope > 0.4 => &STONY_SHORE,
            _ => &BEACH,
        }
    }

    #[inline]
    pub(super) fn land(&self) -> &'static Habitat {
        match (self.temperature, self.humidity) {
            (..SNOW_LINE, _) if self.slope > 0.45 => &JAGGED_PEAKS,
            (..SNOW_LINE, _) => &SNOWY_SLOPES,
            (..TREE_LINE, _) if self.slope > 0.45 => &STONY_PEAKS,
            (..TREE_LINE, _) => &TUNDRA,
            (_, ..0.05) if self.slope > 0.25 && self.at_sea_level > 15.0 => &BADLANDS,
            (_, ..-0.55) => &DESERT,
            (9.0.., ..-0.1) | (20.0.., ..0.5) => &SAVANNA,
            (9.0.., ..0.2) => &PLAINS,
            _ => self.woods(),
        }
    }

    fn woods(&self) -> &'static Habitat {
        match self.temperature {
            ..0.0 => &SNOWY_TAIGA,
            ..9.0 => &TAIGA,
            ..20.0 => &FOREST,
            _ => &JUNGLE,
        }
    }

    /// For a class of ESA WorldCover. Any other value leaves the choice to the weather.
    pub(super) fn covered(&self, class: u8) -> Option<&'static Habitat> {
        Some(match class {
            10 => self.woods(),
            20 => &SAVANNA,
            30 | 40 => &PLAINS,
            50 => &BUILT_UP,
            60 if self.temperature > 9.0 => &DESERT,
            60 => &STONY_PEAKS,
            70 => &SNOWY_SLOPES,
            WATER => &RIVER,
            90 | 95 => &SWAMP,
            100 => &TUNDRA,
            _ => return None,
        })
    }
}

/// The class of lakes and rivers.
pub(super) const WATER: u8 = 80;

pub(super) fn is_land(class: u8) -> bool {
    matches!(class, 10 | 20 | 30 | 40 | 50 | 60 | 70 | 90 | 95 | 100)
}

//! Whether a chunk is in a city, and at what level.

use std::sync::{Arc, LazyLock};

use super::Planner;
use crate::worldgen::cities::assets::{Pinned, STOREY, Style};
use crate::worldgen::cities::compass::Side;
use crate::worldgen::cities::landscape::{Ground, SHELL, Sphere};
use crate::worldgen::cities::profile::Kind;
use crate::worldgen::cities::seeds::Decision;
use crate::worldgen::fields::ramp;
use crate::{Biome, BlockPos, ChunkPos};

/// One chunk of a city.
#[derive(Clone)]
pub(in crate::worldgen::cities) struct Town {
    pub(in crate::worldgen::cities) level: i32,
    /// The height of its streets.
    pub(in crate::worldgen::cities) y: i32,
    /// About 0.2 at the edge of a city, and 1 or more in its heart.
    pub(in crate::worldgen::cities) factor: f32,
    pub(in crate::worldgen::cities) style: Arc<Style>,
    /// The lowest and highest blocks that a building may have.
    pub(super) floor: i32,
    pub(in crate::worldgen::cities) ceiling: i32,
    /// Whether all of it is in ruins.
    pub(in crate::worldgen::cities) is_wasted: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Centre {
    pub(super) chunk: ChunkPos,
    pub(super) radius: i32,
}

/// This far above the threshold, more centres would change nothing, so they are not looked for.
const AMPLE_FACTOR: f32 = 4.0;

/// From a chunk to all that the widest city could reach it from, the nearest first.
static STEPS: LazyLock<Vec<(i32, i32)>> = LazyLock::new(|| {
    let mut steps: Vec<_> = (-16..=16).flat_map(|dz| (-16..=16).map(move |dx| (dx, dz))).collect();
    steps.sort_by_key(|(dx, dz)| dx * dx + dz * dz);
    steps
});

impl Planner {
    /// The style that stands in for the profile's own in `biome`.
    pub(super) fn style_in(&self, biome: Biome) -> Arc<Style> {
        let mut heirs =
            self.assets.styles.values().filter(|it| it.parent.as_ref() == Some(&self.style.name));
        heirs.find(|it| it.biomes.contains(&biome)).unwrap_or(&self.style).clone()
    }

    pub(super) fn pins(&self) -> impl Iterator<Item = (ChunkPos, &Pinned)> {
        let here = self.assets.pins.iter().filter(|pin| pin.dimension == self.world.dimension);
        here.map(|pin| (pin.chunk, &pin.what))
    }

    pub(super) fn has_pinned_building(&self, chunk: ChunkPos) -> bool {
        self.pins().any(|(first, what)| match what {
            Pinned::Building(design, _) => {
                first.up_to(design.grid.last(first, Side::North)).any(|it| it == chunk)
            }
            _ => false,
        })
    }

    /// Those of `chunks` that are centres, and then all that are pinned.
    pub(super) fn centres_among(
        &self,
        chunks: impl Iterator<Item = ChunkPos>,
    ) -> impl Iterator<Item = Centre> {
        let profile = &self.world.profile;
        let rolled = |chunk| {
            let mut random = self.world.seeds.random(Decision::City, chunk);
            let is_centre = random.chance(profile.city_chance);
            is_centre.then(|| Centre {
                chunk,
                radius: random.between(profile.city_min_radius, profile.city_max_radius),
            })
        };
        let pinned = self.pins().filter_map(|(chunk, what)| match what {
            Pinned::City(radius) => Some(Centre { chunk, radius: *radius }),
            _ => None,
        });
        chunks.filter_map(rolled).chain(pinned)
    }

    /// The ground at a chunk's middle and corners.
    pub(super) fn grounds(&self, chunk: ChunkPos) -> [Ground; 5] {
        let places =
            [(8, 8), (0, 0), (15, 0), (0, 15), (15, 15)].map(|(x, z)| chunk.block(x, 0, z));
        places.map(|at| self.world.landscape.ground(at.x, at.z))
    }

    /// For a chunk by itself.
    pub(in crate::worldgen::cities) fn town(&self, chunk: ChunkPos) -> Option<Town> {
        if self.world.is_version_1() {
            return self.town_among(chunk, self.centres(chunk, chunk).into_iter());
        }
        let reach = self.world.profile.city_max_radius.pow(2);
        let count = STEPS.partition_point(|(dx, dz)| 256 * (dx * dx + dz * dz) <= reach);
        self.town_among(
            chunk,
            self.centres_among(STEPS[..count].iter().map(|(dx, dz)| chunk.offset(*dx, *dz))),
        )
    }

    pub(super) fn town_among(
        &self,
        chunk: ChunkPos,
        centres: impl Iterator<Item = Centre>,
    ) -> Option<Town> {
        let profile = &self.world.profile;
        let middle = chunk.block(8, 0, 8);
        let sphere = self.world.spheres.of(chunk);
        if let Some(sphere) = sphere.filter(|it| it.distance(middle.x, middle.z) < it.radius + 24.0)
        {
            return self.town_in_sphere(chunk, sphere);
        }
        let mut factor = 0.0;
        let mut strongest = (0.0, None);
        let ample = if self.world.is_version_1() {
            f32::MAX
        } else {
            profile.city_threshold as f32 + AMPLE_FACTOR
        };
        for centre in centres {
            let at = centre.chunk.block(8, 0, 8);
            let [dx, dz] = [middle.x - at.x, middle.z - at.z].map(|it| it as f32);
            let share = (1.0 - (dx * dx + dz * dz).sqrt() / centre.radius as f32).max(0.0);
            factor += share;
            strongest = if share > strongest.0 { (share, Some(at)) } else { strongest };
            if factor >= ample {
                break;
            }
        }
        if f64::from(factor) <= profile.city_threshold {
            return None;
        }

        let grounds = self.grounds(chunk);
        let top_level = self.street_y(profile.levels - 1);
        let highest = grounds.iter().map(|it| it.top).max()?;
        let lowest = grounds.iter().map(|it| it.top).min()?;
        let depth = self.world.landscape.water_level().map_or(0, |level| level - lowest);
        // Cities keep out of deep water and off mountains, but may fill in a shore.
        factor *= if depth > 0 { 0.6 * ramp(4.0, 0.0, depth as f32) } else { 1.0 };
        factor *= ramp((top_level + 22) as f32, (top_level + 4) as f32, highest as f32);
        let is_town =
            f64::from(factor) > profile.city_threshold && !grounds.iter().any(|it| it.is_thin());
        // The biome at the centre picks the style, so that it does not matter which chunk asks.
        let style = |at: BlockPos| self.style_in(self.world.landscape.ground(at.x, at.z).biome);
        is_town.then(|| {
            self.town_on(&grounds, factor, strongest.1.map_or_else(|| self.style.clone(), style))
        })
    }

    fn street_y(&self, level: i32) -> i32 {
        self.world.profile.ground_level + STOREY * level
    }

    pub(super) fn town_on(&self, grounds: &[Ground; 5], factor: f32, style: Arc<Style>) -> Town {
        let profile = &self.world.profile;
        let mean = grounds.iter().map(|it| it.top).sum::<i32>().div_euclid(5);
        let highest_level =
            (profile.levels - 1).min((self.ceiling() - profile.ground_level) / STOREY - 2);
        let level = (mean - profile.ground_level + 1).div_euclid(STOREY).min(highest_level).max(0);
        let floor = grounds
            .iter()
            .map(|it| it.bottom.saturating_add(4))
            .fold(self.world.height.min_y() + 4, i32::max);
        let has_ruins = self.world.is_version_1() || self.world.decay.ruin_chance > 0.0;
        let is_wasted = profile.kind == Kind::Sphere && has_ruins;
        Town {
            level,
            y: self.street_y(level),
            factor,
            style,
            floor,
            ceiling: self.ceiling(),
            is_wasted,
        }
    }

    /// The highest block that anything may have.
    pub(in crate::worldgen::cities) fn ceiling(&self) -> i32 {
        match self.world.profile.kind {
            Kind::Cavern => self.world.profile.cavern_height - 1,
            _ => self.world.height.max_y(),
        }
    }

    fn town_in_sphere(&self, chunk: ChunkPos, sphere: Sphere) -> Option<Town> {
        let corners = [(0, 0), (15, 0), (0, 15), (15, 15)].map(|(x, z)| chunk.block(x, 0, z));
        let farthest = corners.iter().map(|at| sphere.distance(at.x, at.z)).fold(0.0, f32::max);
        let room = sphere.inside(farthest).filter(|_| farthest + SHELL + 5.0 < sphere.radius)?;
        let y = sphere.centre.y;
        Some(Town {
            level: 0,
            y,
            factor: 1.3 - farthest / sphere.radius,
            style: self.style.clone(),
            floor: (y - room + 1).max(self.world.height.min_y() + 4),
            ceiling: (y + room - 1).min(self.ceiling()),
            is_wasted: false,
        })
    }
}

//! Glass spheres: at most one in each cell of a grid, around the cell's middle chunk.

use std::ops::RangeInclusive;

use crate::worldgen::cities::CityProfile;
use crate::worldgen::cities::compass::{Side, Sides};
use crate::worldgen::cities::seeds::{Decision, Seeds};
use crate::{BlockPos, ChunkPos};

/// How thick the glass is. Any thinner, and it would have gaps where it is steep.
pub(in crate::worldgen::cities) const SHELL: f32 = 1.5;

#[derive(Clone)]
pub(in crate::worldgen::cities) struct Spheres {
    profile: CityProfile,
    seeds: Seeds,
}

#[derive(Clone, Copy)]
pub(in crate::worldgen::cities) struct Sphere {
    pub(in crate::worldgen::cities) centre: BlockPos,
    pub(in crate::worldgen::cities) radius: f32,
    /// The sides on which it wants a monorail.
    wants: Sides,
}

impl Spheres {
    pub(in crate::worldgen::cities) fn new(profile: &CityProfile, seeds: Seeds) -> Self {
        Self { profile: profile.clone(), seeds }
    }

    /// The sphere of the cell that `chunk` is in.
    pub(in crate::worldgen::cities) fn of(&self, chunk: ChunkPos) -> Option<Sphere> {
        let profile = &self.profile;
        let spacing = self.profile.sphere_spacing;
        let middle = self.middle(chunk);
        let mut random = self.seeds.random(Decision::Sphere, middle);
        // Players start at the origin, and there must be something to stand on.
        let exists = random.chance(profile.sphere_chance) || middle == ChunkPos::new(0, 0);
        let radius = random.between(profile.sphere_min_radius, profile.sphere_max_radius);
        let rolls = Side::ALL.map(|_| random.chance(profile.monorail_chance));
        (exists && profile.has_spheres()).then(|| Sphere {
            centre: middle.block(8, profile.ground_level, 8),
            radius: radius.min(spacing * 8 - 10) as f32,
            wants: Sides::of(|side| rolls[side as usize]),
        })
    }

    /// Whether any of `chunk` may be in a sphere or its glass.
    pub(in crate::worldgen::cities) fn is_near(&self, chunk: ChunkPos) -> bool {
        let middle = chunk.block(8, 0, 8);
        self.of(chunk).is_some_and(|it| it.distance(middle.x, middle.z) < it.radius + 16.0)
    }

    /// The middle chunk of the cell that `chunk` is in.
    pub(in crate::worldgen::cities) fn middle(&self, chunk: ChunkPos) -> ChunkPos {
        let spacing = self.profile.sphere_spacing;
        let [x, z] = [chunk.x, chunk.z].map(|it| (it + spacing / 2).div_euclid(spacing) * spacing);
        ChunkPos::new(x, z)
    }

    /// The sides by which a monorail leaves `chunk`. It runs from centre to centre.
    pub(in crate::worldgen::cities) fn monorail(&self, chunk: ChunkPos) -> Sides {
        let middle = self.middle(chunk);
        if !self.profile.has_spheres() || (chunk.x != middle.x && chunk.z != middle.z) {
            return Sides::default();
        }
        let wants = |at, side| self.of(at).is_some_and(|sphere| sphere.wants.has(side));
        let runs = |side: Side| {
            wants(middle, side)
                && wants(side.from(middle, self.profile.sphere_spacing), side.opposite())
        };
        let steps = chunk.distance(middle) as i32;
        match Side::ALL.into_iter().find(|side| steps > 0 && side.from(middle, steps) == chunk) {
            Some(way) => {
                Sides::of(|side| runs(way) && side.is_east_or_west() == way.is_east_or_west())
            }
            None => Sides::of(runs),
        }
    }
}

impl Sphere {
    pub(in crate::worldgen::cities) fn distance(self, x: i32, z: i32) -> f32 {
        (((x - self.centre.x).pow(2) + (z - self.centre.z).pow(2)) as f32).sqrt()
    }

    /// How far above and below the centre the inside reaches, at `distance` from its axis.
    pub(in crate::worldgen::cities) fn inside(self, distance: f32) -> Option<i32> {
        half_chord(self.radius - SHELL, distance)
    }

    /// How far above and below the centre a column's glass is.
    pub(in crate::worldgen::cities) fn shell(self, x: i32, z: i32) -> Option<RangeInclusive<i32>> {
        let distance = self.distance(x, z);
        Some(
            self.inside(distance).map_or(0, |inside| inside + 1)
                ..=half_chord(self.radius, distance)?,
        )
    }
}

fn half_chord(radius: f32, distance: f32) -> Option<i32> {
    (distance <= radius).then(|| (radius * radius - distance * distance).sqrt() as i32)
}

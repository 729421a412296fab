//! The decisions that version 1 makes in its own way. Stored worlds depend on every roll here.

use std::sync::Arc;

use super::district::{District, any_side};
use super::highways::Hub;
use super::towns::Centre;
use super::{LandUse, Planner, Structure, corners};
use crate::ChunkPos;
use crate::worldgen::cities::compass::Side;
use crate::worldgen::cities::seeds::Decision;

impl District {
    /// What the roads leave gets buildings, then side streets where they lead somewhere, then parks.
    pub(super) fn fill_blocks_in_version_1(&mut self, planner: &Planner) {
        let profile = &planner.world.profile;
        let mut lanes = Vec::new();
        for (chunk, lot) in
            self.first.up_to(self.last).zip(&mut self.lots).filter(|(_, lot)| lot.is_vacant())
        {
            let (Some(town), mut random) =
                (&lot.town, planner.world.seeds.random(Decision::Lot, chunk))
            else {
                continue;
            };
            let Some(palette) = town.style.palettes.pick(random.bits()) else { continue };
            // It faces a main road, if it is beside one.
            let aim = any_side(&mut random);
            let front = Side::ALL
                .map(|it| it.turned(aim))
                .into_iter()
                .find(|it| planner.road_lines(it.from(chunk, 1)).count() > 0);
            let place = (chunk, front.unwrap_or(aim));
            let design = town.style.buildings.pick_if(random.bits(), |it| planner.allows(it));
            let design = design.filter(|_| random.chance(profile.building_chance));
            let building = design.and_then(|design| {
                planner.building((design, palette), place, &[town], &mut random)
            });
            let park = town
                .style
                .parks
                .pick_if(random.bits(), |it| town.y + it.layers.len() as i32 <= town.ceiling);
            lanes.extend(
                (building.is_none() && !random.chance(profile.park_chance)).then_some(chunk),
            );
            lot.what = match (building, park) {
                (Some(building), _) => LandUse::Building(Arc::new(building)),
                (None, Some(park)) => {
                    LandUse::Park(Structure::park(park, (chunk, town.y, aim), palette))
                }
                (None, None) => LandUse::Lane,
            };
        }
        let leads_somewhere = |own: &Self, chunk: ChunkPos| {
            Side::ALL.into_iter().map(|side| side.from(chunk, 1)).any(|near| {
                match own.index(near) {
                    Some(index) => matches!(own.lots[index].what, LandUse::Road | LandUse::Lane),
                    None => planner.road_lines(near).count() > 0,
                }
            })
        };
        while let Some(found) = lanes.iter().position(|chunk| leads_somewhere(self, *chunk)) {
            let index = self.index(lanes.swap_remove(found));
            if let Some(index) = index {
                self.lots[index].what = LandUse::Lane;
            }
        }
    }
}

impl Planner {
    /// The centres that may reach the chunks from `first` to `last`, in one order for all who ask.
    pub(super) fn centres(&self, first: ChunkPos, last: ChunkPos) -> Vec<Centre> {
        let reaches = |centre: &Centre| {
            let chunk = centre.chunk;
            let nearest =
                ChunkPos::new(chunk.x.clamp(first.x, last.x), chunk.z.clamp(first.z, last.z));
            chunk.distance(nearest) as i32 <= centre.radius / 16
        };
        let reach = self.world.profile.city_max_radius / 16;
        self.centres_among(first.offset(-reach, -reach).up_to(last.offset(reach, reach)))
            .filter(reaches)
            .collect()
    }

    /// The most central of all the samples in `cell`.
    pub(super) fn find_hub_in_version_1(&self, cell: ChunkPos) -> Option<Hub> {
        let (side, step) = (self.world.profile.hub_cell, self.world.profile.hub_sample);
        let first = corners(cell, side).0;
        let offsets = || (step / 2..side).step_by(step as usize);
        let samples = offsets().flat_map(|dz| offsets().map(move |dx| first.offset(dx, dz)));
        let towns = samples.filter_map(|chunk| Some((chunk, self.town(chunk)?)));
        let (chunk, town) = towns.max_by(|one, other| one.1.factor.total_cmp(&other.1.factor))?;
        Some(Hub { chunk, y: town.y })
    }

    /// A bridge, if there is only water or void between two ends of a main road at one level.
    /// Every chunk of it finds the same two ends.
    pub(super) fn bridge_in_version_1(&self, chunk: ChunkPos, along: Side) -> Option<LandUse> {
        let longest = self.world.profile.bridge_length;
        // Two bridges would both want a crossing, so the one that runs north has it.
        let is_open = |at: ChunkPos| {
            let middle = at.block(8, 0, 8);
            let is_taken = along.is_east_or_west() && self.road_lines(at).count() == 4;
            !is_taken && !self.world.landscape.ground(middle.x, middle.z).is_firm()
        };
        let end = |side: Side| {
            for steps in 1..=longest {
                match self.town(side.from(chunk, steps)) {
                    Some(town) => return Some((steps, town.y)),
                    None if is_open(side.from(chunk, steps)) => {}
                    None => break,
                }
            }
            None
        };
        let (ahead, y) = is_open(chunk).then(|| end(along))??;
        let (behind, other_y) = end(along.opposite())?;
        (y == other_y && ahead + behind - 1 <= longest).then_some(LandUse::Bridge { along, y })
    }
}

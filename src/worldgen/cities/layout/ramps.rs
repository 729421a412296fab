//! Where each end of a highway or a monorail has its ramp.

use std::collections::BTreeSet;

use super::district::District;
use super::survey::{MARGIN, Survey};
use super::{LandUse, Town};
use crate::ChunkPos;
use crate::worldgen::cities::assets::STOREY;
use crate::worldgen::cities::compass::Side;

/// How far from its end a way may be where its ramp meets it, in chunks.
const REACH: i32 = 2;

const _: () = assert!(2 * (REACH + 1) <= MARGIN, "a district must know the ways around a near end");

struct Ramp {
    chunk: ChunkPos,
    towards: Side,
    town: Town,
}

impl District {
    pub(super) fn place_ramps(&mut self, survey: &Survey<'_>) {
        let world = &survey.planner.world;
        let first = self.first.offset(-REACH - 1, -REACH - 1);
        let last = self.last.offset(REACH + 1, REACH + 1);
        let is_near =
            |it: ChunkPos| (first.x..=last.x).contains(&it.x) && (first.z..=last.z).contains(&it.z);
        let mut ends: BTreeSet<_> =
            survey.stretches.iter().map(|it| (it.hub, it.y)).filter(|it| is_near(it.0)).collect();
        if world.profile.has_spheres() {
            let stops = first.up_to(last).filter(|it| world.spheres.middle(*it) == *it);
            ends.extend(stops.map(|it| (it, world.profile.ground_level + STOREY)));
        }
        for ramp in ends.into_iter().filter_map(|(end, y)| survey.ramp(end, y)) {
            let Some(lot) = self.index(ramp.chunk).map(|index| &mut self.lots[index]) else {
                continue;
            };
            if lot.is_wild() {
                lot.town = Some(ramp.town);
                lot.what = LandUse::Ramp { towards: ramp.towards };
            }
        }
    }
}

impl Survey<'_> {
    /// The best place for a ramp to the deck at `y` that ends in the chunk `end`.
    fn ramp(&self, end: ChunkPos, y: i32) -> Option<Ramp> {
        let ways = (0..=REACH).flat_map(|steps| Side::ALL.map(|side| side.from(end, steps)));
        let ways = ways.filter(|way| self.decks(*way).iter().any(|deck| deck.y == y));
        let places = ways.flat_map(|way| {
            Side::ALL.into_iter().filter_map(move |side| self.ramp_beside(way, side, y))
        });
        places.min_by_key(|(drawbacks, _)| *drawbacks).map(|(_, ramp)| ramp)
    }

    /// With what speaks against it, the worst first.
    fn ramp_beside(&self, way: ChunkPos, side: Side, y: i32) -> Option<([bool; 3], Ramp)> {
        let planner = self.planner;
        let street = self.town(way).filter(|town| town.y < y)?;
        let chunk = side.from(way, 1);
        let is_on_road = planner.road_lines(chunk).count() > 0;
        let own = self.town(chunk);
        let drawbacks =
            [own.is_none(), is_on_road, own.as_ref().is_some_and(|it| it.y != street.y)];
        // Outside the city it gets ground of its own, but not where a bridge or glass may be.
        let town = own
            .or_else(|| (!is_on_road && !planner.world.spheres.is_near(chunk)).then_some(street))?;
        let ramp = Ramp { chunk, towards: side.opposite(), town };
        (ramp.town.y < y && self.decks(chunk).is_empty()).then_some((drawbacks, ramp))
    }
}

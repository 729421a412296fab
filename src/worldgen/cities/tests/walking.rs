//! With no damage, a player can walk from the street to everything.

use std::collections::BTreeSet;

use super::super::assets::{AIR, STOREY};
use super::super::compass::Side;
use super::super::layout::{LandUse, Lot, Structure};
use super::walker::Walker;
use super::*;
use crate::worldgen::canvas::columns;

/// The share of each floor that must be within reach. The rest is corners behind furniture.
const REACHED_SHARE: f64 = 0.9;
/// A way to a building may lead through this many chunks around it.
const DETOUR: i32 = 4;

struct Tour<'a> {
    plans: LocalPlans<'a>,
    walker: Walker<'a>,
    faults: Vec<String>,
    /// The kinds of thing that were looked at.
    seen: BTreeSet<String>,
}

/// A place on the street of `chunk`, if it has one.
fn street(lot: &Lot, chunk: ChunkPos) -> Option<BlockPos> {
    match lot.what {
        LandUse::Road | LandUse::Lane => Some(chunk.block(8, lot.pad()? + 1, 8)),
        LandUse::Bridge { y, .. } => Some(chunk.block(8, y + 1, 8)),
        LandUse::Ramp { towards } => {
            let (x, z) = towards.turn(7, 1);
            Some(chunk.block(x, lot.pad()? + 1, z))
        }
        _ => None,
    }
}

impl Tour<'_> {
    fn check_buildings(&mut self, middle: ChunkPos, radius: i32) {
        let towns: BTreeSet<_> = square(middle, radius + DETOUR)
            .filter(|it| self.plans.lot(*it).town.is_some())
            .collect();
        let streets = towns.iter().filter_map(|chunk| street(&self.plans.lot(*chunk), *chunk));
        let reached = self.walker.walk(streets, |chunk| towns.contains(&chunk));
        for chunk in square(middle, radius) {
            let LandUse::Building(building) = self.plans.lot(chunk).what else { continue };
            for storey in -building.cellars..building.floors {
                let floor = self.floor(&building, chunk, storey);
                let missed: Vec<_> = floor.iter().filter(|pos| !reached.contains(pos)).collect();
                if floor.is_empty()
                    || missed.len() as f64 > (1.0 - REACHED_SHARE) * floor.len() as f64
                {
                    let (name, all, first) = (&building.name, floor.len(), missed.first());
                    self.faults.push(format!("{name}, storey {storey}: {} of {all} places are out of reach, as {first:?}", missed.len()));
                }
                self.seen.insert(if storey < 0 { "cellar" } else { "floor" }.into());
            }
        }
    }

    /// Where one can stand on a storey: indoors, if it has any rooms.
    fn floor(&self, building: &Structure, chunk: ChunkPos, storey: i32) -> Vec<BlockPos> {
        let y = building.y + STOREY * storey + 1;
        let piece = building.piece(chunk).unwrap();
        let stands =
            columns().filter(|(x, z)| self.walker.footing(chunk.block(*x, y, *z)).is_some());
        let (indoors, outdoors): (Vec<_>, Vec<_>) =
            stands.partition(|(x, z)| piece.symbol(*x, y, *z) == AIR);
        if indoors.is_empty() { outdoors } else { indoors }
            .into_iter()
            .map(|(x, z)| chunk.block(x, y, z))
            .collect()
    }

    /// Each street leads straight into the next.
    fn check_streets(&mut self, chunk: ChunkPos) {
        for side in [Side::East, Side::South] {
            let near = side.from(chunk, 1);
            let lots = [chunk, near].map(|it| self.plans.lot(it));
            let [Some(y), Some(other_y)] = lots.each_ref().map(|it| it.street_y(side)) else {
                continue;
            };
            let (from, to) = (street(&lots[0], chunk).unwrap(), street(&lots[1], near).unwrap());
            if !self.walker.walk([from], |it| it == chunk || it == near).contains(&to) {
                self.faults.push(format!("no way from the street at {from:?} to {to:?}"));
            }
            self.seen.extend((y != other_y).then(|| "change of level".into()));
            self.seen
                .extend(matches!(lots[0].what, LandUse::Bridge { .. }).then(|| "bridge".into()));
        }
    }

    /// A station is known by its platform, beside the track.
    fn check_station(&mut self, chunk: ChunkPos) {
        let world = &self.plans.planner.world;
        let half = (world.profile.railway_spacing / 2).max(1);
        let is_stop =
            world.railway(chunk).count() > 0 && chunk.x % half == 0 && chunk.z % half == 0;
        let lot = self.plans.lot(chunk);
        if is_stop && matches!(lot.what, LandUse::Road | LandUse::Lane) {
            let reached = self.walker.walk(street(&lot, chunk), |it| it == chunk);
            let places = [
                chunk.block(3, world.railway_y() + 2, 12),
                chunk.block(8, world.railway_y() + 1, 8),
            ];
            self.faults.extend(
                places
                    .iter()
                    .filter(|it| !reached.contains(it))
                    .map(|it| format!("no way down to the station at {it:?}")),
            );
            self.seen.insert("station".into());
        }
    }
}

/// Whether the deck at `y` in `end` is reached from a street near it, with no ladder.
fn has_ramp(fixture: &Fixture, end: ChunkPos, y: i32) -> bool {
    let planner = fixture.cities.planner();
    let plans = LocalPlans::new(&planner);
    let is_wanted = |chunk: &ChunkPos| {
        let lot = plans.lot(*chunk);
        matches!(lot.what, LandUse::Ramp { .. }) || lot.decks.iter().any(|it| it.y == y)
    };
    let blocks = fixture.chunks(square(end, 3).filter(is_wanted));
    let reached =
        Walker { blocks: &blocks, climbs_ladders: false }.walk([end.block(8, y + 1, 8)], |_| true);
    let mut ramps = square(end, 3)
        .map(|it| (plans.lot(it), it))
        .filter(|it| matches!(it.0.what, LandUse::Ramp { .. }));
    ramps.any(|(lot, chunk)| reached.contains(&street(&lot, chunk).unwrap()))
}

fn everything_is_reached(profile: &str, expected: &[&str]) {
    let (seeds, radius) = survey();
    let mut faults = Vec::new();
    let mut seen = BTreeSet::new();
    for seed in seeds {
        let busy = [("building_chance", 0.6), ("railway_spacing", 10.0)];
        let mut numbers = UNDAMAGED.to_vec();
        if seed % 2 == 0 && profile != "space" {
            numbers.extend(SHORT_HIGHWAYS.iter().chain(&busy));
        }
        let fixture = Fixture::seeded(seed, profile, &numbers);
        let interest = |chunk: ChunkPos, site: &Site| {
            let next = fixture.cities.site(chunk.offset(1, 0)).level;
            let is_step = site.level.zip(next).is_some_and(|(one, other)| one != other);
            usize::from(site.is_city())
                + 2 * usize::from(is_step)
                + 4 * usize::from(site.street == Some(crate::Street::Bridge))
        };
        let middle = fixture.best_area(radius, interest);
        let area = square(middle, radius + DETOUR);
        let blocks = fixture.chunks(area.filter(|it| {
            fixture.cities.site(*it).is_city() || fixture.cities.site(*it).street.is_some()
        }));
        let planner = fixture.cities.planner();
        let walker = Walker { blocks: &blocks, climbs_ladders: true };
        let mut tour = Tour { plans: LocalPlans::new(&planner), walker, faults: Vec::new(), seen };
        tour.check_buildings(middle, radius);
        for chunk in square(middle, radius) {
            tour.check_streets(chunk);
            tour.check_station(chunk);
        }
        for hubs in planner.links(ChunkPos::new(0, 0)).iter().take(radius as usize) {
            let y =
                hubs.iter().map(|hub| planner.town(hub.chunk).unwrap().y).max().unwrap() + STOREY;
            if !hubs.iter().any(|hub| has_ramp(&fixture, hub.chunk, y)) {
                tour.faults.push(format!("no ramp to the highway between {hubs:?}"));
            }
            tour.seen.insert("highway".into());
        }
        for stop in square(ChunkPos::new(0, 0), 1).map(|it| ChunkPos::new(it.x * 16, it.z * 16)) {
            if planner.world.spheres.monorail(stop).count() > 0 {
                let y = planner.world.profile.ground_level + STOREY;
                tour.faults.extend(
                    (!has_ramp(&fixture, stop, y))
                        .then(|| format!("no ramp to the monorail in {stop}")),
                );
                tour.seen.insert("monorail".into());
            }
        }
        faults.extend(tour.faults.iter().map(|fault| format!("seed {seed}: {fault}")));
        seen = tour.seen;
    }
    assert_no_faults(&faults);
    assert!(expected.iter().all(|it| seen.contains(*it)), "the areas have only {seen:?}");
}

#[test]
fn everything_is_reached_in_the_default_profile() {
    everything_is_reached(
        "default",
        &["floor", "cellar", "station", "highway", "bridge", "change of level"],
    );
}

#[test]
fn everything_is_reached_on_floating_islands() {
    everything_is_reached("floating", &["floor", "cellar", "highway", "change of level"]);
}

#[test]
fn everything_is_reached_in_a_cavern() {
    everything_is_reached("cavern", &["floor", "cellar", "station", "highway", "change of level"]);
}

#[test]
fn everything_is_reached_in_space() {
    everything_is_reached("space", &["floor", "cellar", "monorail"]);
}

#[test]
fn everything_is_reached_in_and_around_spheres() {
    everything_is_reached("sphere", &["floor", "cellar", "station"]);
}

#[test]
fn the_walker_is_stopped_by_what_stops_a_player() {
    let fixture = Fixture::new("space", &UNDAMAGED);
    let chunk = ChunkPos::new(8, 8);
    let reaches = |edits: &[(i32, i32, &str)]| {
        let mut blocks = fixture.chunks([chunk]);
        let own = blocks.0.get_mut(&chunk).unwrap();
        let floor = (0..3).map(|x| (x, 0, "stone"));
        for (x, y, block) in floor.chain(edits.iter().copied()) {
            own.set_block(chunk.block(x, y, 5), BlockState::vanilla(block).unwrap());
        }
        let reached =
            Walker { blocks: &blocks, climbs_ladders: true }.walk([chunk.block(0, 1, 5)], |_| true);
        reached.iter().any(|pos| pos.x & 15 == 2)
    };
    assert!(
        reaches(&[(1, 1, "stone")])
            && reaches(&[(1, 1, "oak_door"), (1, 2, "oak_door[half=upper]")])
    );
    let wall = [(1, 1, "stone"), (1, 2, "stone"), (2, 1, "stone")];
    assert!(
        !reaches(&wall) && reaches(&[&wall[..], &[(0, 1, "ladder"), (0, 2, "ladder")]].concat())
    );
    for barred in [
        &[(1, 1, "oak_fence")][..],
        &[(1, 2, "stone")],
        &[(1, 1, "stone"), (0, 3, "stone")],
        &[(1, 0, "air")],
    ] {
        assert!(!reaches(barred), "{barred:?}");
    }
}

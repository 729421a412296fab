//! What every chunk is, worked out in layers: the ground, towns, highways and railways,
//! multi-chunk buildings, lots, and scattered buildings.
//!
//! A layer asks only about lower ones, within a fixed reach, and no plan needs a block. So there
//! is nothing to lock, and a plan is the same whoever asks for it first.

mod blasts;
mod district;
mod highways;
mod lot;
mod parcels;
mod ramps;
mod scattered;
mod structure;
mod survey;
mod towns;
mod version_1;

use std::cell::RefCell;
use std::sync::Arc;

use chunkloom_actors::ports::{Cache, Occupancy};

pub(super) use self::blasts::Blast;
use self::district::District;
use self::highways::{Hub, Stretch};
pub(super) use self::lot::{Deck, LandUse, Lot, MAIN_MARGIN, SIDE_MARGIN};
pub(super) use self::structure::{Piece, Structure};
pub(super) use self::towns::Town;
use super::assets::{Assets, STOREY, Style};
use super::compass::{Side, Sides};
use super::{Version, World};
use crate::worldgen::grade::{self, Grade};
use crate::{Building, ChunkPos, Site, Street};

/// A wider area, in chunks, would take too long to plan at once.
const MAX_SIDE: i32 = 16;
/// With smaller caches, one chunk would work out the same plans many times.
const FEWEST_HUBS: usize = 1024;
const FEWEST_PLANS: usize = 128;

/// One world's plans under one set of assets, which a reload replaces together.
pub(super) struct Planner {
    pub(super) world: Arc<World>,
    pub(super) assets: Arc<Assets>,
    pub(super) style: Arc<Style>,
    /// Each is keyed by its area's place in a grid of such areas.
    hubs: Cache<ChunkPos, Option<Hub>>,
    highways: Cache<ChunkPos, Arc<[Stretch]>>,
    districts: Cache<ChunkPos, Arc<District>>,
    scattered: Cache<ChunkPos, Option<Arc<Structure>>>,
}

impl Planner {
    pub(super) fn new(world: Arc<World>, assets: Arc<Assets>, style: Arc<Style>) -> Self {
        let limits = |fewest| world.profile.cache_limits(fewest);
        Self {
            hubs: Cache::new("hubs", limits(FEWEST_HUBS)),
            highways: Cache::new("highways", limits(FEWEST_PLANS)),
            districts: Cache::new("districts", limits(FEWEST_PLANS)),
            scattered: Cache::new("scattered", limits(FEWEST_PLANS)),
            world,
            assets,
            style,
        }
    }

    /// The side of the parts in which areas of the side `wanted` are planned.
    fn side_for(&self, wanted: i32) -> i32 {
        if self.world.is_version_1() { wanted } else { wanted.min(MAX_SIDE) }
    }

    pub(super) fn clear(&self) {
        self.hubs.clear();
        self.highways.clear();
        self.districts.clear();
        self.scattered.clear();
    }

    pub(super) fn fills(&self) -> Vec<Occupancy> {
        vec![
            self.hubs.occupancy(),
            self.highways.occupancy(),
            self.districts.occupancy(),
            self.scattered.occupancy(),
        ]
    }
}

/// The area of a grid that `chunk` is in.
fn area_of(chunk: ChunkPos, side: i32) -> ChunkPos {
    ChunkPos::new(chunk.x.div_euclid(side), chunk.z.div_euclid(side))
}

/// An area's north-west and south-east chunks.
fn corners(area: ChunkPos, side: i32) -> (ChunkPos, ChunkPos) {
    let first = ChunkPos::new(area.x * side, area.z * side);
    (first, first.offset(side - 1, side - 1))
}

/// The plans that one call has used. It keeps them, so that it takes no lock for them again,
/// and never builds one twice however small the caches are.
pub(super) struct LocalPlans<'a> {
    pub(super) planner: &'a Planner,
    districts: RefCell<Vec<(ChunkPos, Arc<District>)>>,
    scattered: RefCell<Vec<(ChunkPos, Option<Arc<Structure>>)>>,
}

fn remembered<T: Clone>(
    list: &RefCell<Vec<(ChunkPos, T)>>,
    area: ChunkPos,
    find: impl FnOnce() -> T,
) -> T {
    let known = list.borrow().iter().rev().find(|(known, _)| *known == area).map(|it| it.1.clone());
    known.unwrap_or_else(|| {
        let plan = find();
        list.borrow_mut().push((area, plan.clone()));
        plan
    })
}

impl<'a> LocalPlans<'a> {
    pub(super) fn new(planner: &'a Planner) -> Self {
        Self { planner, districts: RefCell::default(), scattered: RefCell::default() }
    }

    /// A chunk before scattered buildings.
    fn district_lot(&self, chunk: ChunkPos) -> Lot {
        let planner = self.planner;
        let area = area_of(chunk, planner.side_for(planner.world.profile.multi_area));
        let find = || planner.districts.get(area, || Arc::new(District::plan(planner, area)));
        remembered(&self.districts, area, find).lot(chunk).clone()
    }

    pub(super) fn lot(&self, chunk: ChunkPos) -> Lot {
        let lot = self.district_lot(chunk);
        if !lot.is_wild() {
            return lot;
        }
        let area = area_of(chunk, self.planner.side_for(self.planner.world.profile.scattered_area));
        let find =
            || self.planner.scattered.get(area, || scattered::plan(self, area).map(Arc::new));
        match remembered(&self.scattered, area, find).filter(|it| it.piece(chunk).is_some()) {
            Some(structure) => Lot { what: LandUse::Scattered(structure), ..lot },
            None => lot,
        }
    }

    pub(super) fn grade(&self, chunk: ChunkPos) -> Grade {
        let water_level = self.planner.world.landscape.water_level();
        let mut grade = Grade { water_level, ..Grade::default() };
        let reach = grade::REACH_CHUNKS;
        for near in chunk.offset(-reach, -reach).up_to(chunk.offset(reach, reach)) {
            let lot = self.lot(near);
            grade.pads.extend(lot.pad().map(|y| (near, y)));
            grade.cleared.extend((chunk.distance(near) <= 1 && !lot.is_wild()).then_some(near));
        }
        grade
    }

    /// The sides on which the street of `chunk` goes on into another.
    pub(super) fn street_links(&self, chunk: ChunkPos, own: &Lot) -> Sides {
        Sides::of(|side| {
            let other = self.lot(side.from(chunk, 1));
            let (Some(y), Some(other_y)) = (own.street_y(side), other.street_y(side)) else {
                return false;
            };
            let are_lanes = matches!((&own.what, &other.what), (LandUse::Lane, LandUse::Lane));
            let is_closed =
                || self.planner.world.seeds.edge(chunk, side.from(chunk, 1)).chance(0.2);
            match self.planner.world.version {
                Version::One => (y - other_y).abs() <= STOREY && !(are_lanes && is_closed()),
                Version::Two => y != other_y || !(are_lanes && is_closed()),
            }
        })
    }

    pub(super) fn site(&self, chunk: ChunkPos) -> Site {
        let lot = self.lot(chunk);
        let mut site = Site::default();
        site.level = lot.town.as_ref().map(|town| town.level as u32);
        site.ground_y = lot.pad();
        site.highways = lot.decks.iter().map(|deck| deck.y).collect();
        site.has_railway = self.planner.world.railway(chunk).count() > 0;
        match &lot.what {
            LandUse::Wild => {}
            LandUse::Road => site.street = Some(Street::Main),
            LandUse::Lane | LandUse::Ramp { .. } => site.street = Some(Street::Side),
            LandUse::Bridge { .. } => site.street = Some(Street::Bridge),
            LandUse::Park(_) => site.is_park = true,
            LandUse::Building(structure) | LandUse::Scattered(structure) => {
                let building = site.building.insert(Building::default());
                building.name = structure.name.clone();
                (building.first, building.last) = (structure.first, structure.last);
                building.floors = structure.floors as u32;
                building.cellars = structure.cellars as u32;
                building.top_y = structure.piece(chunk).map_or(structure.y, Piece::top);
                building.is_ruin = structure.crumbles_at.is_some();
            }
        }
        site
    }
}

impl World {
    /// The sides by which a railway leaves `chunk`. Lines run on a fixed grid.
    pub(super) fn railway(&self, chunk: ChunkPos) -> Sides {
        let is_line = |at: i32| at.checked_rem_euclid(self.profile.railway_spacing) == Some(0);
        Sides::of(|side: Side| is_line(if side.is_east_or_west() { chunk.z } else { chunk.x }))
    }

    /// The height of the railways' floor.
    pub(super) fn railway_y(&self) -> i32 {
        self.profile.ground_level + STOREY * self.profile.railway_level
    }
}

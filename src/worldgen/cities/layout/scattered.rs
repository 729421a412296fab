//! Buildings outside cities: at most one in each area, built whole or not at all.

use std::sync::Arc;

use super::district::any_side;
use super::{LocalPlans, Structure, corners};
use crate::worldgen::cities::assets::{Placement, Scattered};
use crate::worldgen::cities::compass::Side;
use crate::worldgen::cities::seeds::Decision;
use crate::{ChunkPos, Random};

/// How far the ground may be raised or cut, to meet a highway.
const MAX_EMBANKMENT: i32 = 10;
/// The least depth of water for a building on legs.
const MIN_DEPTH: i32 = 4;
/// How many chunks of highway are tried for a building beside one.
const MAX_ROADSIDES: usize = 8;

pub(super) fn plan(plans: &LocalPlans<'_>, area: ChunkPos) -> Option<Structure> {
    let planner = plans.planner;
    let world = &plans.planner.world;
    let side = planner.side_for(world.profile.scattered_area);
    let share = f64::from(side * side) / f64::from(world.profile.scattered_area.pow(2));
    let mut random = world.seeds.random(Decision::Scattered, area);
    if !random.chance(world.profile.scattered_chance * share) {
        return None;
    }
    let (first, last) = corners(area, side);
    let middle = first.block(side * 8, 0, side * 8);
    let ground = world.landscape.ground(middle.x, middle.z);
    let style = planner.style_in(ground.biome);
    let palette = style.palettes.pick(random.bits())?;

    let build = |asset: &Scattered, at: ChunkPos, front, highway| {
        let end = asset.grid.last(at, front);
        let is_in_area = at.x >= first.x && at.z >= first.z && end.x <= last.x && end.z <= last.z;
        let y = is_in_area.then(|| height(plans, asset, (at, end), highway))??;
        let stack = |part: &Arc<_>| vec![(y - asset.sink, Arc::clone(part))];
        let mut structure =
            Structure::new(asset.name.clone(), (at, y, front), &asset.grid, palette.clone(), stack);
        structure.is_afloat = asset.setting == Placement::Water;
        (structure.top() <= planner.ceiling()).then_some(structure)
    };
    let choose = |setting, random: &mut Random| {
        style.scattered.pick_if(random.bits(), |it| it.setting == setting)
    };

    if let Some(asset) = choose(Placement::Highway, &mut random) {
        let beside = |road: ChunkPos| {
            let deck = *plans
                .district_lot(road)
                .decks
                .first()
                .filter(|it| it.sides.count() == 2 && !it.is_monorail)?;
            Side::ALL.into_iter().filter(|side| !deck.sides.has(*side)).find_map(|away| {
                // The front's first chunk is the one beside the road.
                let depth =
                    if matches!(away, Side::North | Side::West) { asset.grid.depth } else { 1 };
                build(asset, away.from(road, depth), away.opposite(), Some(deck.y))
            })
        };
        let stretches = planner.stretches(first, last);
        let is_highway = |chunk: &ChunkPos| stretches.iter().any(|it| it.sides(*chunk).count() > 0);
        let most = if world.is_version_1() { usize::MAX } else { MAX_ROADSIDES };
        let mut roads = first.up_to(last).filter(is_highway).take(most);
        if let Some(station) = roads.find_map(beside) {
            return Some(station);
        }
    }
    let asset = choose(
        if ground.is_under_water { Placement::Water } else { Placement::Land },
        &mut random,
    )?;
    let at = first.offset(random.between(0, side - 1), random.between(0, side - 1));
    build(asset, at, any_side(&mut random), None)
}

/// The height for the whole footprint, if every chunk of it will do.
fn height(
    plans: &LocalPlans<'_>,
    asset: &Scattered,
    (first, last): (ChunkPos, ChunkPos),
    highway: Option<i32>,
) -> Option<i32> {
    let planner = plans.planner;
    let world = &plans.planner.world;
    let is_free = |chunk: ChunkPos| {
        // A railway would cut through legs.
        let is_over_railway = asset.setting == Placement::Water && world.railway(chunk).count() > 0;
        plans.district_lot(chunk).is_wild() && !world.spheres.is_near(chunk) && !is_over_railway
    };
    let is_near_city = || {
        first
            .offset(-1, -1)
            .up_to(last.offset(1, 1))
            .any(|it| plans.district_lot(it).town.is_some())
    };
    if !first.up_to(last).all(is_free) || is_near_city() {
        return None;
    }
    let grounds: Vec<_> = first.up_to(last).flat_map(|chunk| planner.grounds(chunk)).collect();
    let tops = || grounds.iter().map(|it| it.top);
    let lowest = tops().min()?;
    let highest = tops().max()?;
    let is_firm = grounds.iter().all(|it| it.is_firm());
    match (asset.setting, highway) {
        (Placement::Water, _) => {
            world.landscape.water_level().filter(|level| highest + MIN_DEPTH <= *level)
        }
        (_, Some(y)) => {
            (is_firm && y - lowest <= MAX_EMBANKMENT && highest - y <= MAX_EMBANKMENT).then_some(y)
        }
        (_, None) => {
            (is_firm && highest - lowest <= asset.max_slope).then(|| lowest.midpoint(highest + 1))
        }
    }
}

//! Furniture, lamps and guards in the storeys of a building.

use super::Scene;
use super::brush::Brush;
use super::floor_plan::{FloorPlan, Place};
use crate::Random;
use crate::worldgen::cities::assets::{Furniture, Interior, STOREY, StoreyKind, WALL};
use crate::worldgen::cities::compass::Side;
use crate::worldgen::cities::layout::Structure;
use crate::worldgen::cities::seeds::Decision;
use crate::worldgen::cities::settle::is_firm_cube;

const PLACES_TRIED: usize = 32;
/// How far from a chunk's edge a wall is looked for.
const DEEPEST_WALL: i32 = 6;

/// Returns the storeys that have a guard, with 0 for the ground floor.
pub(super) fn furnish(
    scene: &Scene<'_>,
    building: &Structure,
    brush: &mut Brush<'_, '_>,
) -> Vec<i32> {
    let world = scene.world;
    let mut guarded = Vec::new();
    let Some(piece) = building.piece(brush.chunk()) else { return guarded };
    let mut random = world.seeds.random(Decision::Interior, brush.chunk());
    for storey in -building.cellars..building.floors {
        let y = building.y + STOREY * storey;
        // All the pieces of a building choose alike.
        let bits =
            world.seeds.random(Decision::Interior, building.first.offset(0, storey << 24)).bits();
        let Some(interior) = choose(&scene.plans.planner.assets.interiors, building, storey, bits)
        else {
            continue;
        };
        let mut plan = FloorPlan::new(piece, y, brush);
        if building.crumbles_at.is_none() {
            lamps(interior, &plan, y, brush);
        }
        let is_guarded = random.chance(world.profile.spawner_chance * guard_odds(building, storey));
        let mut place = |furniture: &Furniture| {
            let found = find_place(furniture, &plan, &mut random)?;
            plan.occupy(furniture, found);
            put(furniture, found, (building, y), random.bits(), brush);
            Some(())
        };
        if interior.guard.as_deref().filter(|_| is_guarded).and_then(&mut place).is_some() {
            guarded.push(storey);
        }
        for (count, furniture) in &interior.furniture {
            (0..*count).try_for_each(|_| place(furniture));
        }
    }
    guarded
}

/// How many times `spawner_chance` a storey has. Nothing waits right behind an intact front door.
fn guard_odds(building: &Structure, storey: i32) -> f64 {
    match storey {
        ..0 => f64::from(1 - storey),
        0 if building.crumbles_at.is_none() => 0.0,
        _ => 1.0,
    }
}

fn choose<'a>(
    all: &'a [Interior],
    building: &Structure,
    storey: i32,
    bits: u64,
) -> Option<&'a Interior> {
    let kind = match storey {
        ..0 => StoreyKind::Cellar,
        0 => StoreyKind::Ground,
        _ => StoreyKind::Upper,
    };
    let of_kind = || all.iter().filter(|it| it.storeys.contains(&kind));
    let mut fitting: Vec<_> =
        of_kind().filter(|it| it.buildings.contains(&building.name)).collect();
    if fitting.is_empty() {
        fitting.extend(of_kind().filter(|it| it.buildings.is_empty()));
    }
    Some(fitting[bits.checked_rem(fitting.len() as u64)? as usize])
}

/// One in each quarter of the chunk, as near its middle as there is a ceiling.
fn lamps(interior: &Interior, plan: &FloorPlan, y: i32, brush: &mut Brush<'_, '_>) {
    let ceiling = y + STOREY;
    for side in Side::ALL {
        let has_room = |(x, z): &(i32, i32)| {
            plan.is_free(*x, *z)
                && is_firm_cube(brush.get(*x, ceiling, *z), brush.registry())
                && (ceiling - 2..ceiling).all(|y| brush.get(*x, y, *z).is_air())
        };
        let places = [(4, 4), (3, 4), (4, 3), (5, 5), (6, 6), (2, 2), (4, 7), (2, 7)];
        if let Some((x, z)) = places.map(|(x, z)| side.turn(x, z)).into_iter().find(has_room) {
            (1..)
                .zip(&interior.lamp)
                .for_each(|(down, block)| brush.put(x, ceiling - down, z, block));
        }
    }
}

fn find_place(furniture: &Furniture, plan: &FloorPlan, random: &mut Random) -> Option<Place> {
    (0..PLACES_TRIED).find_map(|_| {
        let back = Side::ALL[random.below(4) as usize];
        let x = random.between(1, 15 - furniture.width);
        let depths = match furniture.is_against_wall {
            true => 1..=DEEPEST_WALL,
            false => {
                let z = random.between(2, 14 - furniture.depth);
                z..=z
            }
        };
        depths.map(|z| Place { back, x, z }).find(|place| plan.fits(furniture, *place))
    })
}

/// All its blocks take the same `bits`, so that the halves of a bed have one colour.
fn put(
    furniture: &Furniture,
    place: Place,
    (building, floor): (&Structure, i32),
    bits: u64,
    brush: &mut Brush<'_, '_>,
) {
    let brush = &mut brush.facing(place.back);
    for ([dx, dy, dz], material) in &furniture.blocks {
        let (x, y, z) = (place.x + dx, floor + 1 + dy, place.z + dz);
        match material.as_ref().map(|it| it.pick(bits)) {
            _ if !brush.get(x, y, z).is_air() => {}
            Some(Some(variant)) if variant.shines && building.crumbles_at.is_some() => {}
            Some(Some(variant)) => brush.put_variant(x, y, z, variant),
            _ => brush.put_symbol(x, y, z, WALL, &building.palette),
        }
    }
}

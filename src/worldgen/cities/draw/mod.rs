//! From the plans to the blocks of one chunk. It writes nothing outside that chunk.
//!
//! Railways, spheres, ramps and highways come after the damage, so nothing breaks them.

mod brush;
mod buildings;
mod damage;
mod floor_plan;
mod fragments;
mod heaps;
mod interiors;
mod levels;
mod loot;
mod railway;
mod ramps;
mod streets;
mod ways;

use self::brush::{Brush, Pending};
pub(super) use self::ways::{DECK_MARGIN, MONORAIL_MARGIN};
use super::World;
use super::assets::Roadworks;
use super::layout::{LandUse, LocalPlans, Lot};
use super::profile::Kind;
use crate::ChunkDraft;
use crate::worldgen::canvas;

/// What is known while one chunk is drawn.
struct Scene<'a> {
    plans: &'a LocalPlans<'a>,
    world: &'a World,
    lot: &'a Lot,
    works: &'a Roadworks,
}

pub(super) fn chunk(plans: &LocalPlans<'_>, draft: &mut ChunkDraft<'_>) {
    let world = &*plans.planner.world;
    let chunk = draft.pos();
    let lot = &plans.lot(chunk);
    world.landscape.paint(draft, &plans.grade(chunk));
    let style = lot.town.as_ref().map_or(&plans.planner.style, |town| &town.style);
    let scene = Scene { plans, world, lot, works: &style.roadworks };
    draft.with_scratch(|draft, pending: &mut Pending| {
        let brush = &mut Brush::new(draft, pending, world);
        let mut guarded = Vec::new();
        streets::draw(&scene, brush);
        if let Some(structure) = lot.structure() {
            let is_building = matches!(lot.what, LandUse::Building(_));
            buildings::draw(&scene, structure, is_building, brush);
            if is_building && !world.is_version_1() {
                guarded = interiors::furnish(&scene, structure, brush);
            }
        }
        brush.connect_in_version_1();
        damage::draw(&scene, brush);
        heaps::draw(&scene, brush);
        railway::draw(&scene, brush);
        shell(&scene, brush);
        ramps::draw(&scene, brush);
        lot.decks.iter().for_each(|deck| ways::draw(&scene, deck, brush));
        if world.is_version_1() {
            brush.connect_in_version_1();
        } else {
            brush.settle(world.landscape.water_level());
            loot::fill(&scene, &guarded, brush);
        }
    });
}

fn shell(Scene { world, plans, .. }: &Scene<'_>, brush: &mut Brush<'_, '_>) {
    let Some(sphere) = world.spheres.of(brush.chunk()) else { return };
    // On a wasteland it goes only a little way into the ground.
    let lowest = if world.profile.kind == Kind::Space { i32::MIN } else { -10 };
    for (x, z) in canvas::columns() {
        let at = brush.pos(x, 0, z);
        for rise in sphere
            .shell(at.x, at.z)
            .into_iter()
            .flatten()
            .flat_map(|it| [it, -it])
            .filter(|it| *it >= lowest)
        {
            brush.put(x, sphere.centre.y + rise, z, &plans.planner.style.roadworks.glass);
        }
    }
}

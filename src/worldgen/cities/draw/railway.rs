//! Railways: a lined tunnel with two tracks, and stations under streets.

use super::Scene;
use super::brush::Brush;
use crate::worldgen::canvas;
use crate::worldgen::cities::compass::{Side, Sides};
use crate::worldgen::cities::fixed_blocks::FixedBlocks;
use crate::worldgen::cities::layout::LandUse;

const MARGIN: i32 = 5;
/// From the floor to the roof.
const HEIGHT: i32 = 5;

pub(super) fn draw(scene: &Scene<'_>, brush: &mut Brush<'_, '_>) {
    let world = scene.world;
    let works = &scene.plans.planner.style.roadworks;
    let chunk = brush.chunk();
    let sides = world.railway(chunk);
    let y = world.railway_y();
    if sides.count() == 0 {
        return;
    }
    // Stations are where lines cross, and half-way between.
    let half = (world.profile.railway_spacing / 2).max(1);
    let is_stop = chunk.x.rem_euclid(half) == 0 && chunk.z.rem_euclid(half) == 0;
    let street = scene
        .lot
        .pad()
        .filter(|_| is_stop && matches!(scene.lot.what, LandUse::Road | LandUse::Lane));
    let is_hall = |x: i32, z: i32, margin: i32| {
        street.is_some() && [x, z].iter().all(|it| (margin..16 - margin).contains(it))
    };

    for (x, z) in
        canvas::columns().filter(|(x, z)| sides.covers(*x, *z, MARGIN) || is_hall(*x, *z, 0))
    {
        let is_track = sides.covers(x, z, MARGIN + 1);
        let is_lamp = x % 5 == 2 && z % 5 == 2 && (street.is_some() || (x, z) == (7, 7));
        (y..=y + HEIGHT).for_each(|y| brush.put(x, y, z, &works.masonry));
        if is_track || is_hall(x, z, 1) {
            brush.clear(x, y + 1..=y + HEIGHT - 1, z);
            brush.put(x, y + HEIGHT, z, if is_lamp { &works.lamp } else { &works.masonry });
        }
        if !is_track && is_hall(x, z, 1) {
            brush.put(x, y + 1, z, &works.pavement);
        }
    }
    for side in sides.iter() {
        let brush = &mut brush.facing(side);
        (0..8)
            .flat_map(|z| [(7, z), (8, z)])
            .for_each(|(x, z)| brush.set(x, y + 1, z, FixedBlocks::get().rail(side)));
        brush.pillar((7, y - 1, 7), 64, &works.masonry);
    }
    if !world.is_version_1() {
        junction(sides, y + 1, brush);
    }
    if let Some(street) = street {
        shaft(scene, y + 2, street, brush);
    }
}

/// The four rails in the middle of a chunk, so that every track from `sides` goes on in another.
pub(super) fn junction(sides: Sides, y: i32, brush: &mut Brush<'_, '_>) {
    let blocks = FixedBlocks::get();
    for side in Side::ALL {
        let next = side.turned(Side::East);
        let rail = match (sides.has(side), sides.has(next)) {
            (true, true) => blocks.curve(side),
            (true, false) => blocks.rail(side),
            (false, true) => blocks.rail(next),
            (false, false) => blocks.curve(side.opposite()),
        };
        brush.facing(side).set(8, y, 7, rail);
    }
}

/// A ladder from the platform to the pavement's north-east corner.
fn shaft(scene: &Scene<'_>, platform: i32, street: i32, brush: &mut Brush<'_, '_>) {
    for y in platform..=street {
        let lining = (13..16).flat_map(|x| (0..3).map(move |z| (x, z)));
        lining
            .filter(|_| y >= platform + HEIGHT - 2)
            .for_each(|(x, z)| brush.put(x, y, z, &scene.works.masonry));
        brush.set(14, y, 1, FixedBlocks::get().ladder(Side::South));
    }
    brush.clear(14, street + 1..=street + 3, 1);
    [(13, 0), (14, 0), (15, 0), (15, 1)]
        .into_iter()
        .for_each(|(x, z)| brush.put(x, street + 1, z, &scene.works.railing));
}

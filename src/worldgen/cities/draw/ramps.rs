//! The ramp of a highway: two lanes around a wall, which climb a storey with each turn.

use std::ops::Range;

use super::Scene;
use super::brush::Brush;
use crate::worldgen::cities::assets::{Roadworks, STOREY};
use crate::worldgen::cities::layout::LandUse;

/// The columns of the lane that climbs away from the highway, the wall, and the lane back.
const OUTWARD: Range<i32> = 3..7;
const WALL: Range<i32> = 7..9;
const INWARD: Range<i32> = 9..13;
/// The rows of the landing beside the highway, of the lanes, and of the far landing.
const NEAR: Range<i32> = 0..4;
const LANES: Range<i32> = 4..10;
const FAR: Range<i32> = 10..13;
const KERBS: [i32; 2] = [OUTWARD.start - 1, INWARD.end];

pub(super) fn draw(scene: &Scene<'_>, brush: &mut Brush<'_, '_>) {
    let (LandUse::Ramp { towards }, Some(street)) = (&scene.lot.what, scene.lot.pad()) else {
        return;
    };
    let works = &scene.plans.planner.style.roadworks;
    let decks = scene.plans.lot(towards.from(brush.chunk(), 1)).decks;
    let top = decks.last().map_or(street, |deck| deck.y);
    let brush = &mut brush.facing(*towards);
    for (x, z) in (KERBS[0]..=KERBS[1]).flat_map(|x| (0..=FAR.end).map(move |z| (x, z))) {
        brush.clear(x, street + 1..=top + 3, z);
        brush.put(x, street, z, &works.road);
    }
    for y in (street..top).step_by(STOREY as usize) {
        turn(works, y, brush);
        let is_exit = decks.iter().any(|deck| deck.y == y + STOREY);
        (OUTWARD.start..INWARD.end)
            .filter(|_| !is_exit)
            .for_each(|x| kerb(works, (x, y + STOREY, 0), brush));
    }
    OUTWARD.for_each(|x| kerb(works, (x, top, LANES.start), brush));
    for y in street + 1..=top + 1 {
        for (x, z) in WALL.flat_map(|x| LANES.map(move |z| (x, z))) {
            let is_lamp = (y - street) % 3 == 1
                && (z == LANES.start || z == LANES.end - 1)
                && x == WALL.start;
            brush.put(x, y, z, if is_lamp { &works.lamp } else { &works.masonry });
        }
        for x in KERBS {
            for (z, top) in [(NEAR.end - 1, top), (FAR.end, top - STOREY / 2)] {
                if y < top {
                    brush.put(x, y, z, &works.masonry);
                }
            }
        }
    }
}

/// From the near landing at `y` to the one above it.
fn turn(works: &Roadworks, y: i32, brush: &mut Brush<'_, '_>) {
    let half = y + STOREY / 2;
    for step in 0..STOREY {
        let lanes = [
            (OUTWARD, KERBS[0], y, LANES.start + step),
            (INWARD, KERBS[1], half, LANES.end - 1 - step),
        ];
        for (columns, edge, foot, z) in lanes {
            let y = foot + 1 + step / 2;
            for x in columns {
                brush.put(x, y - 1, z, &works.masonry);
                brush.put(x, y, z, if step % 2 == 0 { &works.slab } else { &works.road });
            }
            brush.put(edge, y - 1, z, &works.masonry);
            kerb(works, (edge, y, z), brush);
        }
    }
    for (rows, y) in [(FAR, half), (NEAR, y + STOREY)] {
        for z in rows {
            (OUTWARD.start..INWARD.end).for_each(|x| brush.put(x, y, z, &works.road));
            KERBS.iter().for_each(|x| kerb(works, (*x, y, z), brush));
        }
    }
    (KERBS[0]..=KERBS[1]).for_each(|x| kerb(works, (x, half, FAR.end), brush));
}

fn kerb(works: &Roadworks, (x, y, z): (i32, i32, i32), brush: &mut Brush<'_, '_>) {
    brush.put(x, y, z, &works.masonry);
    brush.put(x, y + 1, z, &works.railing);
}

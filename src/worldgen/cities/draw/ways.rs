//! Highways and monorails: on supports, at street level, or in a tunnel.

use super::brush::Brush;
use super::{Scene, railway};
use crate::worldgen::canvas;
use crate::worldgen::cities::compass::{Side, Sides};
use crate::worldgen::cities::fixed_blocks::FixedBlocks;
use crate::worldgen::cities::layout::{Deck, LandUse};

/// How far a deck keeps from the chunk's edge. Its outermost blocks carry the railing or the wall.
pub(in crate::worldgen::cities) const DECK_MARGIN: i32 = 2;
pub(in crate::worldgen::cities) const MONORAIL_MARGIN: i32 = 6;
const HEADROOM: i32 = 4;
const SUPPORT_LIMIT: i32 = 96;

pub(super) fn draw(scene: &Scene<'_>, deck: &Deck, brush: &mut Brush<'_, '_>) {
    // A highway looks the same all the way, whatever cities it crosses.
    let works = &scene.plans.planner.style.roadworks;
    let y = deck.y;
    let chunk = brush.chunk();
    let margin = if deck.is_monorail { MONORAIL_MARGIN } else { DECK_MARGIN };
    let is_faced = |side: Side| {
        let lot = scene.plans.lot(side.from(chunk, 1));
        match &lot.what {
            LandUse::Scattered(it) => it.y == y && it.front == side.opposite() && !it.is_afloat,
            LandUse::Ramp { towards } => *towards == side.opposite() && lot.pad() < Some(y),
            _ => false,
        }
    };
    let sides = deck.sides.union(Sides::of(is_faced));
    let is_version_1 = scene.world.is_version_1();
    let street = match scene.lot.what {
        LandUse::Bridge { y, .. } if !is_version_1 => Some(y),
        _ => scene.lot.pad(),
    };
    for (x, z) in canvas::columns().filter(|(x, z)| sides.covers(*x, *z, margin)) {
        let is_edge = !sides.covers(x, z, margin + 1);
        let is_buried: [_; HEADROOM as usize + 1] =
            std::array::from_fn(|up| brush.is_solid(x, y + 1 + up as i32, z));
        let is_tunnel = is_buried[HEADROOM as usize];
        brush.put(x, y, z, if is_edge || deck.is_monorail { &works.masonry } else { &works.road });
        brush.clear(x, y + 1..=y + HEADROOM, z);
        if is_edge && street != Some(y) && !deck.is_monorail {
            brush.put(x, y + 1, z, &works.railing);
        }
        for (y, _) in
            (y + 1..).zip(is_buried).filter(|(_, is_buried)| is_edge && (*is_buried || is_tunnel))
        {
            brush.put(x, y, z, &works.masonry);
        }
        if is_tunnel {
            let is_lamp = matches!((x, z), (7, 7) | (8, 8));
            brush.put(x, y + HEADROOM + 1, z, if is_lamp { &works.lamp } else { &works.masonry });
        }
    }
    for side in Side::ALL {
        let brush = &mut brush.facing(side);
        if !deck.is_monorail {
            brush.pillar((margin, y - 1, margin), SUPPORT_LIMIT, &works.masonry);
            (2..6)
                .filter(|_| deck.sides.has(side))
                .for_each(|z| brush.put(7, y, z, &works.marking));
        } else if deck.sides.has(side) {
            let rail = FixedBlocks::get().rail(side);
            (0..8).flat_map(|z| [(7, z), (8, z)]).for_each(|(x, z)| brush.set(x, y + 1, z, rail));
        }
    }
    if deck.is_monorail && !is_version_1 {
        railway::junction(deck.sides, y + 1, brush);
    }
    let needs_ladder =
        (is_version_1 || (deck.is_monorail && sides == deck.sides)) && deck.sides.count() != 2;
    if let Some(street) = street.filter(|street| *street < y && needs_ladder) {
        ladder(scene, street, (margin, y), brush);
    }
}

/// Where a way ends or branches over a city, a ladder leads up its north-west corner.
fn ladder(scene: &Scene<'_>, street: i32, (margin, top): (i32, i32), brush: &mut Brush<'_, '_>) {
    brush.pillar((margin, top - 1, margin), SUPPORT_LIMIT, &scene.works.masonry);
    brush.clear(margin, top + 1..=top + 2, margin);
    // A lower deck may pass here, and must stay open.
    let lowest =
        scene.lot.decks.iter().map(|deck| deck.y).filter(|y| *y < top).fold(street, i32::max);
    let rungs = if lowest == street { street + 1..top + 1 } else { 0..0 };
    rungs.for_each(|y| brush.set(margin, y, margin - 1, FixedBlocks::get().ladder(Side::North)));
}

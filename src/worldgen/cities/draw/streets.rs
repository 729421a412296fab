//! A city's ground: pavements, roads, stairs between levels, retaining walls, lamps and bridges.

use super::brush::Brush;
use super::{Scene, levels};
use crate::worldgen::canvas;
use crate::worldgen::cities::assets::STOREY;
use crate::worldgen::cities::compass::{Side, Sides};
use crate::worldgen::cities::layout::{LandUse, MAIN_MARGIN, SIDE_MARGIN};

const PIER_LIMIT: i32 = 64;

pub(super) fn draw(scene: &Scene<'_>, brush: &mut Brush<'_, '_>) {
    let Scene { plans, lot, works, .. } = scene;
    if let LandUse::Bridge { along, y } = lot.what {
        bridge(scene, y, &mut brush.facing(along));
        for side in [along, along.opposite()].into_iter().filter(|_| !scene.world.is_version_1()) {
            levels::draw(scene, y, &mut brush.facing(side));
        }
        return;
    }
    let (Some(town), chunk) = (&lot.town, brush.chunk()) else { return };
    if !matches!(lot.what, LandUse::Park(_)) {
        canvas::columns().for_each(|(x, z)| brush.put(x, town.y, z, &works.pavement));
    }
    let links = plans.street_links(chunk, lot);
    let neighbours = Side::ALL.map(|it| plans.lot(it.from(chunk, 1)));
    let is_street = matches!(lot.what, LandUse::Road | LandUse::Lane);
    // An arm is as wide as the narrower of the two streets that it joins.
    let arm_margin = |side: Side| lot.margin().max(neighbours[side as usize].margin());
    if is_street {
        let wide = Sides::of(|side| links.has(side) && arm_margin(side) == MAIN_MARGIN);
        let is_road = |(x, z): &(i32, i32)| {
            links.covers(*x, *z, SIDE_MARGIN) || wide.covers(*x, *z, lot.margin())
        };
        canvas::columns().filter(is_road).for_each(|(x, z)| brush.put(x, town.y, z, &works.road));
        wide.iter()
            .for_each(|side| markings(scene, town.y, wide.count() > 2, &mut brush.facing(side)));
        if matches!(lot.what, LandUse::Road) {
            [Side::North, Side::South]
                .into_iter()
                .for_each(|side| lamp(scene, town.y, &mut brush.facing(side)));
        } else {
            lamp(scene, town.y, brush);
        }
    }
    if !scene.world.is_version_1() {
        return Side::ALL
            .into_iter()
            .for_each(|side| levels::draw(scene, town.y, &mut brush.facing(side)));
    }
    for (side, neighbour) in Side::ALL.into_iter().zip(&neighbours) {
        let brush = &mut brush.facing(side);
        let road = arm_margin(side)..16 - arm_margin(side);
        let is_open = |x: &i32| links.has(side) && road.contains(x);
        match neighbour.town.as_ref().map(|other| other.y) {
            Some(other) if other < town.y => {
                for x in 0..16 {
                    (other..town.y).for_each(|y| brush.put(x, y, 0, &works.masonry));
                }
                (0..16)
                    .filter(|x| is_street && !is_open(x))
                    .for_each(|x| brush.put(x, town.y + 1, 0, &works.railing));
            }
            Some(other) if other > town.y => {
                for (x, step) in
                    (0..16).filter(is_open).flat_map(|x| (0..STOREY).map(move |step| (x, step)))
                {
                    (town.y + 1..other - step).for_each(|y| brush.put(x, y, step, &works.masonry));
                    brush.put(x, other - step, step, &works.stairs);
                }
            }
            _ => {}
        }
    }
}

/// On the north arm: a crossing at a junction, and otherwise a dashed line.
fn markings(Scene { works, .. }: &Scene<'_>, y: i32, is_junction: bool, brush: &mut Brush<'_, '_>) {
    let is_marked = |(x, z): &(i32, i32)| match is_junction {
        true => *z < 3 && matches!(x, 4 | 6 | 9 | 11),
        false => *x == 7 && (2..6).contains(z),
    };
    canvas::columns().filter(is_marked).for_each(|(x, z)| brush.put(x, y, z, &works.marking));
}

/// In the north-west corner.
fn lamp(Scene { works, world, .. }: &Scene<'_>, y: i32, brush: &mut Brush<'_, '_>) {
    (y + 1..y + 4).for_each(|y| brush.put(1, y, 1, &works.post));
    let is_lit =
        crate::Random::new(brush.random_bits(brush.pos(1, y, 1))).chance(world.decay.lamp_chance);
    brush.put(1, y + 4, 1, if is_lit { &works.lamp } else { &works.dead_lamp });
}

/// From north to south, on a pier at each end, with an arch between them.
fn bridge(scene: &Scene<'_>, y: i32, brush: &mut Brush<'_, '_>) {
    let works = scene.works;
    let headroom = if scene.world.is_version_1() { 5 } else { 9 };
    for (x, z) in canvas::columns().filter(|(x, _)| (1..15).contains(x)) {
        let is_road = (MAIN_MARGIN..16 - MAIN_MARGIN).contains(&x);
        brush.clear(x, y + 1..=y + headroom, z);
        brush.put(x, y, z, if is_road { &works.road } else { &works.pavement });
        if x == 1 || x == 14 {
            brush.put(x, y + 1, z, &works.railing);
        }
        let depth = [4, 3, 2, 2, 1, 1, 1, 1][z.min(15 - z) as usize];
        if matches!(x, 1 | 2 | 13 | 14) || depth == 4 {
            (y - depth..y).for_each(|y| brush.put(x, y, z, &works.masonry));
        }
        if depth == 4 && matches!(x, 1 | 2 | 7 | 8 | 13 | 14) {
            brush.pillar((x, y - 5, z), PIER_LIMIT, &works.masonry);
        }
    }
    markings(scene, y, false, brush);
    let along = brush.front();
    markings(scene, y, false, &mut brush.facing(along.opposite()));
}

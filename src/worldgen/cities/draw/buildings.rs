//! One chunk's piece of a building, and the walls and doorways that it shares.

use super::Scene;
use super::brush::Brush;
use crate::worldgen::canvas;
use crate::worldgen::cities::assets::{AIR, DOOR, KEEP, Material, STOREY, WALL};
use crate::worldgen::cities::compass::Side;
use crate::worldgen::cities::layout::{LandUse, Piece, Structure};
use crate::{BlockState, Random};

const LEG_LIMIT: i32 = 128;
/// The columns of a wall in which a doorway is cut.
const DOORWAY: [i32; 2] = [7, 8];

pub(super) fn draw(
    scene: &Scene<'_>,
    structure: &Structure,
    has_doors: bool,
    brush: &mut Brush<'_, '_>,
) {
    let Some(piece) = structure.piece(brush.chunk()) else { return };
    stamp(scene, structure, piece, &mut brush.facing(structure.front));
    for side in Side::ALL.into_iter().filter(|_| has_doors) {
        if structure.piece(side.from(brush.chunk(), 1)).is_none() {
            outer_wall(scene, (structure, piece), &mut brush.facing(side));
        }
    }
}

fn stamp(scene: &Scene<'_>, structure: &Structure, piece: &Piece, brush: &mut Brush<'_, '_>) {
    let tops: Vec<_> = canvas::columns()
        .map(|(x, z)| scene.world.ruin_top(structure, brush.pos(x, 0, z)))
        .collect();
    let is_worn = !scene.world.is_version_1();
    for (y, layer) in piece.parts.iter().flat_map(|(bottom, part)| (*bottom..).zip(&part.layers)) {
        for (((x, z), symbol), top) in canvas::columns().zip(layer).zip(&tops) {
            // Above the ground of a levelled chunk there is only air to begin with.
            let is_needless = *symbol == KEEP || (*symbol == AIR && y > structure.y + 1);
            if !is_needless && y <= *top {
                match structure.palette.materials.get(usize::from(*symbol)) {
                    Some(Some(material)) if is_worn => {
                        put_worn((x, y, z), material, (scene, structure), brush)
                    }
                    _ => brush.put_symbol(x, y, z, *symbol, &structure.palette),
                }
            }
        }
    }
    if structure.is_afloat {
        for ((x, z), symbol) in canvas::columns().zip(piece.parts[0].1.layers[0]) {
            if let Some(Some(leg)) = structure.palette.materials.get(usize::from(symbol)) {
                brush.pillar((x, piece.bottom() - 1, z), LEG_LIMIT, leg);
            }
        }
    }
}

/// Some glass is broken, and a ruin has lost its lights.
#[inline]
fn put_worn(
    (x, y, z): (i32, i32, i32),
    material: &Material,
    (scene, structure): (&Scene<'_>, &Structure),
    brush: &mut Brush<'_, '_>,
) {
    let Some(variant) = brush.pick(x, y, z, material) else { return };
    let is_ruin = structure.crumbles_at.is_some();
    let share = scene.world.decay.broken_glass * if is_ruin { 4.0 } else { 1.0 };
    // Panes break in patches.
    let patch = || Random::new(!brush.random_bits(brush.pos(x & !1, y & !1, z & !1)));
    if variant.is_glass && patch().chance(share) {
        brush.set(x, y, z, BlockState::AIR);
    } else if variant.shines && is_ruin {
        let dead = structure.palette.damaged.get(&variant.states[0]);
        brush.set(x, y, z, dead.copied().unwrap_or_default());
    } else {
        brush.put_variant(x, y, z, variant);
    }
}

/// The north wall. Both sides of an edge roll the same numbers, and so agree on who owns it.
fn outer_wall(scene: &Scene<'_>, (own, piece): (&Structure, &Piece), brush: &mut Brush<'_, '_>) {
    let (side, chunk) = (brush.front(), brush.chunk());
    let near = side.from(chunk, 1);
    let profile = &scene.world.profile;
    let lot = scene.plans.lot(near);
    let mut random = scene.world.seeds.edge(chunk, near);
    let LandUse::Building(other) = &lot.what else {
        let is_entrance = side == own.front || scene.lot.entrance == Some(side);
        let is_wanted = is_entrance || random.chance(profile.doorway_chance);
        if lot.pad() == Some(own.y) && is_wanted {
            doorway(own, own.y, true, brush);
        }
        return;
    };
    let is_flush = |it: &Structure| it.setback == 0 && it.crumbles_at.is_none();
    let Some(other_piece) = other.piece(near).filter(|_| is_flush(own) && is_flush(other)) else {
        return;
    };

    let is_owner = (own.eaves(), chunk) > (other.eaves(), near);
    let symbols = |x, y| {
        let ((own_x, own_z), (other_x, other_z)) = (side.turn(x, 0), side.turn(x, 15));
        [piece.symbol(own_x, y, own_z), other_piece.symbol(other_x, y, other_z)]
    };
    let is_shared = |x, y| symbols(x, y).iter().all(|it| *it != KEEP && *it != AIR);
    for floor in (piece.bottom().max(other_piece.bottom())..own.eaves().min(other.eaves()))
        .step_by(STOREY as usize)
    {
        for (x, y) in (1..15).flat_map(|x| (floor + 1..floor + STOREY).map(move |y| (x, y))) {
            if is_shared(x, y) && is_owner {
                brush.put_symbol(x, y, 0, WALL, &own.palette);
            } else if is_shared(x, y) {
                // Its inner walls go on to the owner's, and its rooms grow by a block.
                let inner = brush.get(x, y, 1);
                let is_wall = brush.registry().opacity(inner) == 15
                    || brush.registry().name(inner).ends_with("ladder");
                brush.put_symbol(x, y, 0, if is_wall { WALL } else { AIR }, &own.palette);
            }
        }
        if random.chance(profile.doorway_chance)
            && DOORWAY.iter().all(|x| is_shared(*x, floor + 1) && is_shared(*x, floor + 2))
        {
            doorway(own, floor, is_owner, brush);
        }
    }
}

/// Cuts through the north wall of the storey whose floor is at `y`.
fn doorway(structure: &Structure, y: i32, has_door: bool, brush: &mut Brush<'_, '_>) {
    let z = structure.setback;
    let registry = brush.registry();
    let has_wall =
        DOORWAY.iter().all(|x| brush.is_solid(*x, y + 1, z) && brush.is_solid(*x, y + 2, z));
    for (x, hinge) in DOORWAY.into_iter().zip(["left", "right"]).filter(|_| has_wall) {
        brush.clear(x, y + 1..=y + 2, z);
        if has_door {
            // Both leaves are of one wood, whatever the palette's weights.
            brush.put_symbol(x, y + 1, z, DOOR, &structure.palette);
            let lower = brush.get(DOORWAY[0], y + 1, z);
            let lower = registry.with(lower, "hinge", hinge).unwrap_or(lower);
            brush.set(x, y + 1, z, lower);
            brush.set(x, y + 2, z, registry.with(lower, "half", "upper").unwrap_or(lower));
        }
    }
}

//! Heaps of rubble and leaves on a city's ground, with moss around the leaves.

use super::Scene;
use super::brush::Brush;
use crate::BlockState;
use crate::worldgen::canvas;
use crate::worldgen::cities::assets::{KEEP, Material};
use crate::worldgen::cities::fixed_blocks::FixedBlocks;
use crate::worldgen::fields::Field;

/// How far under a heap's threshold its fringe reaches, in units of its field.
const FRINGE: f32 = 0.45;

pub(super) fn draw(Scene { world, lot, works, .. }: &Scene<'_>, brush: &mut Brush<'_, '_>) {
    let Some(town) = &lot.town else { return };
    let is_ruined = town.is_wasted || lot.structure().is_some_and(|it| it.crumbles_at.is_some());
    let intact = lot.structure().filter(|it| !world.is_version_1() && !is_ruined && it.floors > 0);
    let piece = intact.and_then(|it| it.piece(brush.chunk()));
    let is_open = &|x, z| piece.is_none_or(|it| it.symbol(x, town.y + 1, z) == KEEP);
    let ground = Ground { street: town.y, is_open };

    let rubble = world.decay.rubble_cover * if is_ruined { 5.0 } else { 1.0 };
    heaps((&world.rubble, rubble), (&works.rubble, None), &ground, brush);
    let leaves = if town.is_wasted { 0.0 } else { world.decay.leaf_cover };
    let moss = (!world.is_version_1()).then_some(FixedBlocks::get().moss);
    heaps((&world.leaves, leaves), (&works.leaves, moss), &ground, brush);
}

struct Ground<'a> {
    street: i32,
    /// False for a column in the rooms of an intact building.
    is_open: &'a dyn Fn(i32, i32) -> bool,
}

/// Heaps lie where `field` is highest, on about the share `cover` of the ground, each
/// with a `fringe` around it.
fn heaps(
    (field, cover): (&Field, f64),
    (material, fringe): (&Material, Option<BlockState>),
    &Ground { street, is_open }: &Ground<'_>,
    brush: &mut Brush<'_, '_>,
) {
    if cover == 0.0 {
        return;
    }
    // The logistic curve is near enough to the field's own distribution.
    let threshold = (libm::log(1.0 / cover.min(0.99) - 1.0) / 1.7) as f32;
    for (x, z) in canvas::columns().filter(|(x, z)| is_open(*x, *z)) {
        let at = brush.pos(x, 0, z);
        let excess = field.at(at.x.into(), at.z.into()) - threshold;
        if let Some(fringe) = fringe.filter(|_| (-FRINGE..=0.0).contains(&excess))
            && !brush.random_bits(at).is_multiple_of(3)
            && brush.get(x, street + 1, z).is_air()
            && brush.is_solid(x, street, z)
        {
            brush.set(x, street + 1, z, fringe);
        }
        for y in
            (street + 1..).take(if excess > 0.0 { (excess * 3.0) as usize + 1 } else { 0 }.min(3))
        {
            if brush.get(x, y, z).is_air() && brush.is_solid(x, y - 1, z) {
                brush.put(x, y, z, material);
            }
        }
    }
}

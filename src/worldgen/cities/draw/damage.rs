//! Explosions, the debris that they throw, and heaps of rubble and leaves.

use super::Scene;
use super::brush::Brush;
use crate::worldgen::canvas;
use crate::worldgen::cities::assets::{Material, STOREY, WALL};
use crate::worldgen::cities::layout::{Blast, LandUse, Structure};
use crate::worldgen::cities::seeds::Decision;
use crate::worldgen::fields::Field;
use crate::{BlockState, Random};

/// A building with fewer blocks than this in some layer has nothing to hold up the rest.
const FEWEST_SUPPORTS: usize = 8;
/// The blocks of debris from a neighbour that has taken a blast's full force.
const DEBRIS: f32 = 40.0;

pub(super) fn draw(scene: &Scene<'_>, brush: &mut Brush<'_, '_>) {
    let chunk = brush.chunk();
    let blasts = scene.plans.blasts(brush.chunk());
    let mut is_hit = false;
    for blast in blasts.iter().filter(|blast| blast.force_in(chunk) > 0.0) {
        explode(scene, *blast, brush);
        is_hit = true;
    }
    if let (true, LandUse::Building(building)) = (is_hit, &scene.lot.what) {
        collapse(building, brush);
    }
    let Some(town) = &scene.lot.town else { return };
    debris(scene, &blasts, town.y, brush);
    let world = scene.world;
    let profile = &scene.world.profile;
    let is_ruined =
        town.is_wasted || scene.lot.structure().is_some_and(|it| it.crumbles_at.is_some());
    let rubble = profile.rubble_cover * if is_ruined { 5.0 } else { 1.0 };
    heaps((&world.rubble, rubble), &scene.works.rubble, town.y, brush);
    heaps(
        (&world.leaves, if town.is_wasted { 0.0 } else { profile.leaf_cover }),
        &scene.works.leaves,
        town.y,
        brush,
    );
}

fn explode(scene: &Scene<'_>, blast: Blast, brush: &mut Brush<'_, '_>) {
    // It stays above the water and the underside of the world, so nothing flows into a crater.
    let water = scene.world.landscape.water_level().unwrap_or(i32::MIN);
    let floor = water.max(scene.world.profile.ground_level - 5) + 1;
    let (lowest, highest) = blast.heights();
    let damaged = |state| scene.lot.structure()?.palette.damaged.get(&state).copied();
    for y in lowest.max(floor)..=highest {
        for (x, z) in canvas::columns() {
            let (pos, state) = (brush.pos(x, y, z), brush.get(x, y, z));
            let force = if state.is_air() { 0.0 } else { blast.force(pos) };
            if force > 0.0 {
                let roll = Random::new(brush.random_bits(pos) ^ blast.radius as u64).unit() as f32;
                let left = if roll < force {
                    Some(BlockState::AIR)
                } else {
                    damaged(state).filter(|_| roll < force + 0.5)
                };
                if let Some(left) = left {
                    brush.set(x, y, z, left);
                }
            }
        }
    }
}

/// Only a building of one chunk falls, since a piece of a larger one would leave a square hole.
fn collapse(building: &Structure, brush: &mut Brush<'_, '_>) {
    let supports =
        |y: &i32| canvas::columns().filter(|(x, z)| !brush.get(*x, *y, *z).is_air()).count();
    let gap = (building.y + 1..building.eaves()).find(|y| supports(y) < FEWEST_SUPPORTS);
    if let Some(gap) = gap.filter(|_| building.first == building.last) {
        canvas::columns().for_each(|(x, z)| brush.clear(x, gap..=building.top(), z));
    }
}

/// Each damaged building around drops pieces of its wall here, mostly on its own side.
fn debris(scene: &Scene<'_>, blasts: &[Blast], street: i32, brush: &mut Brush<'_, '_>) {
    let chunk = brush.chunk();
    let mut random = scene.world.seeds.random(Decision::Decay, chunk);
    for near in chunk.offset(-1, -1).up_to(chunk.offset(1, 1)) {
        let harm = |blast: &Blast| {
            blast.force_in(near).clamp(0.0, 1.0) * (blast.radius as f32 / 16.0).min(1.5)
        };
        let count = (DEBRIS * blasts.iter().map(harm).fold(0.0, f32::max)) as u32;
        let Some(LandUse::Building(building)) = (count > 0).then(|| scene.plans.lot(near).what)
        else {
            continue;
        };
        for _ in 0..count {
            let [x, z] = [near.x - chunk.x, near.z - chunk.z].map(|towards| {
                let (one, other) = (random.between(0, 15), random.between(0, 15));
                [one.min(other), one, one.max(other)][(towards + 1) as usize]
            });
            let rests = |y: &i32| brush.get(x, *y, z).is_air() && brush.is_solid(x, y - 1, z);
            if let Some(y) = (street - STOREY..=street + 3).rfind(rests) {
                brush.put_symbol(x, y, z, WALL, &building.palette);
                let whole = brush.get(x, y, z);
                brush.set(
                    x,
                    y,
                    z,
                    *building
                        .palette
                        .damaged
                        .get(&whole)
                        .filter(|it| !it.is_air())
                        .unwrap_or(&whole),
                );
            }
        }
    }
}

/// Heaps lie where `field` is highest, on about the share `cover` of the ground.
fn heaps(
    (field, cover): (&Field, f64),
    material: &Material,
    street: i32,
    brush: &mut Brush<'_, '_>,
) {
    if cover == 0.0 {
        return;
    }
    // The logistic curve is near enough to the field's own distribution.
    let threshold = (libm::log(1.0 / cover.min(0.99) - 1.0) / 1.7) as f32;
    for (x, z) in canvas::columns() {
        let at = brush.pos(x, 0, z);
        let excess = field.at(at.x.into(), at.z.into()) - threshold;
        for y in
            (street + 1..).take(if excess > 0.0 { (excess * 3.0) as usize + 1 } else { 0 }.min(3))
        {
            if brush.get(x, y, z).is_air() && brush.is_solid(x, y - 1, z) {
                brush.put(x, y, z, material);
            }
        }
    }
}

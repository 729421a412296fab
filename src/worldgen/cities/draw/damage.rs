//! Explosions, what they bring down, and the debris that they throw.

use super::brush::Brush;
use super::{Scene, fragments};
use crate::worldgen::canvas;
use crate::worldgen::cities::Version;
use crate::worldgen::cities::assets::{STOREY, WALL};
use crate::worldgen::cities::compass::Sides;
use crate::worldgen::cities::layout::{Blast, LandUse, Structure};
use crate::worldgen::cities::seeds::Decision;
use crate::{BlockState, Random};

/// A building with fewer blocks than this in some layer has nothing to hold up the rest.
const FEWEST_SUPPORTS: usize = 8;
/// The blocks of debris from a neighbour that has taken a blast's full force.
const DEBRIS: f32 = 20.0;

pub(super) fn draw(scene: &Scene<'_>, brush: &mut Brush<'_, '_>) {
    let chunk = brush.chunk();
    let blasts = scene.plans.blasts(chunk);
    let hits: Vec<_> = blasts.iter().copied().filter(|blast| blast.force_in(chunk) > 0.0).collect();
    let is_hit = !hits.is_empty();
    if is_hit {
        explode(scene, &hits, brush);
    }
    let is_ruin = scene.lot.structure().is_some_and(|it| it.crumbles_at.is_some());
    match (scene.world.version, &scene.lot.what) {
        (Version::One, LandUse::Building(building)) if is_hit => {
            collapse_in_version_1(building, brush)
        }
        (Version::Two, _) if is_hit || is_ruin => drop_fragments(scene, brush),
        _ => {}
    }
    if let Some(town) = &scene.lot.town {
        debris(scene, &blasts, town.y, brush);
    }
}

fn explode(scene: &Scene<'_>, blasts: &[Blast], brush: &mut Brush<'_, '_>) {
    // It stays above the water and the underside of the world, so nothing flows into a crater.
    let water = scene.world.landscape.water_level().unwrap_or(i32::MIN);
    let floor = water.max(scene.world.profile.ground_level - 5) + 1;
    let lowest = blasts.iter().map(|it| it.heights().0).fold(i32::MAX, i32::min);
    let highest = blasts.iter().map(|it| it.heights().1).fold(i32::MIN, i32::max);
    let damaged = |state| scene.lot.structure()?.palette.damaged.get(&state).copied();
    let mut here = Vec::<&Blast>::new();
    for y in lowest.max(floor)..=highest {
        here.clear();
        here.extend(blasts.iter().filter(|it| (it.heights().0..=it.heights().1).contains(&y)));
        for (x, z) in canvas::columns() {
            let (pos, whole) = (brush.pos(x, y, z), brush.get(x, y, z));
            let mut state = whole;
            // Blocks break in patches, which leaves ragged holes and not a sponge.
            let patch =
                if scene.world.is_version_1() { pos } else { brush.pos(x & !1, y & !1, z & !1) };
            for blast in &here {
                if state.is_air() {
                    break;
                }
                let force = blast.force(pos);
                let roll =
                    || Random::new(brush.random_bits(patch) ^ blast.radius as u64).unit() as f32;
                if force > 0.0 && roll() < force {
                    state = BlockState::AIR;
                } else if force > 0.0 && roll() < force + 0.5 {
                    state = damaged(state).unwrap_or(state);
                }
            }
            if state != whole {
                brush.set(x, y, z, state);
            }
        }
    }
}

/// Where a building goes on in the next chunk, that side is taken to hold.
fn drop_fragments(scene: &Scene<'_>, brush: &mut Brush<'_, '_>) {
    let Some(street) = scene.lot.pad() else { return };
    let structure = scene.lot.structure();
    let chunk = brush.chunk();
    let goes_on =
        Sides::of(|side| structure.is_some_and(|it| it.piece(side.from(chunk, 1)).is_some()));
    let is_held = |x, z| goes_on.iter().any(|side| side.inverse().turn(x, z).1 == 0);
    let top = structure.map_or(street + 2 * STOREY, |it| it.top());
    // Craters are shallow, and under them the ground holds.
    fragments::fall(street - 2, top.min(scene.plans.planner.ceiling()), is_held, brush);
}

/// Only a building of one chunk falls, since a piece of a larger one would leave a square hole.
fn collapse_in_version_1(building: &Structure, brush: &mut Brush<'_, '_>) {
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
    // One layer of it can be walked over.
    let (most, top) =
        if scene.world.is_version_1() { (2.0 * DEBRIS, street + 3) } else { (DEBRIS, street + 1) };
    for near in chunk.offset(-1, -1).up_to(chunk.offset(1, 1)) {
        let harm = |blast: &Blast| {
            blast.force_in(near).clamp(0.0, 1.0) * (blast.radius as f32 / 16.0).min(1.5)
        };
        let count = (most * blasts.iter().map(harm).fold(0.0, f32::max)) as u32;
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
            if let Some(y) = (street - STOREY..=top).rfind(rests) {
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

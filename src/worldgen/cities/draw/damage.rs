//! Explosions, the debris that they throw, and heaps of rubble and leaves.

use super::brush::Brush;
use super::{Scene, fragments};
use crate::worldgen::canvas;
use crate::worldgen::cities::assets::{KEEP, Material, STOREY, WALL};
use crate::worldgen::cities::compass::Sides;
use crate::worldgen::cities::fixed_blocks::FixedBlocks;
use crate::worldgen::cities::layout::{Blast, LandUse, Structure};
use crate::worldgen::cities::seeds::Decision;
use crate::worldgen::fields::Field;
use crate::{BlockState, Random};

/// A building with fewer blocks than this in some layer has nothing to hold up the rest.
const FEWEST_SUPPORTS: usize = 8;
/// The blocks of debris from a neighbour that has taken a blast's full force.
const DEBRIS: f32 = 20.0;
/// How far under a heap's threshold its fringe reaches, in units of its field.
const FRINGE: f32 = 0.45;

pub(super) fn draw(scene: &Scene<'_>, brush: &mut Brush<'_, '_>) {
    let chunk = brush.chunk();
    let blasts = scene.plans.blasts(brush.chunk());
    let hits: Vec<_> = blasts.iter().copied().filter(|blast| blast.force_in(chunk) > 0.0).collect();
    if !hits.is_empty() {
        explode(scene, &hits, brush);
        match &scene.lot.what {
            LandUse::Building(building) if scene.world.is_version_1() => {
                collapse_as_first(building, brush)
            }
            _ if scene.world.is_version_1() => {}
            _ => drop_fragments(scene, brush),
        }
    }
    let Some(town) = &scene.lot.town else { return };
    debris(scene, &blasts, town.y, brush);
    let world = scene.world;
    let decay = &scene.world.decay;
    let is_ruined =
        town.is_wasted || scene.lot.structure().is_some_and(|it| it.crumbles_at.is_some());
    let rubble = decay.rubble_cover * if is_ruined { 5.0 } else { 1.0 };
    let intact =
        scene.lot.structure().filter(|it| !world.is_version_1() && !is_ruined && it.floors > 0);
    let piece = intact.and_then(|it| it.piece(chunk));
    let ground = Ground {
        street: town.y,
        is_open: &|x, z| piece.is_none_or(|it| it.symbol(x, town.y + 1, z) == KEEP),
    };
    heaps((&world.rubble, rubble), (&scene.works.rubble, None), &ground, brush);
    let leaves = if town.is_wasted { 0.0 } else { decay.leaf_cover };
    let moss = (!world.is_version_1()).then_some(FixedBlocks::get().moss);
    heaps((&world.leaves, leaves), (&scene.works.leaves, moss), &ground, brush);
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
fn collapse_as_first(building: &Structure, brush: &mut Brush<'_, '_>) {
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

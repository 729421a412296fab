//! Where the ground changes level: retaining walls, and the stairs or ladders that join streets.

use std::ops::Range;

use super::Scene;
use super::brush::Brush;
use crate::ChunkPos;
use crate::worldgen::cities::assets::STOREY;
use crate::worldgen::cities::compass::Side;
use crate::worldgen::cities::fixed_blocks::FixedBlocks;
use crate::worldgen::cities::layout::{LandUse, LocalPlans, Lot};

/// Two flights of this width leave a way between them, even on neighbouring sides of a chunk.
const NARROW: Range<i32> = 6..10;
/// They are on the pavements, clear of any deck. A station's entrance may bar one of them.
const LADDERS: [i32; 2] = [1, 14];

/// The way from one street up to the next. Both work it out alike.
enum Climb {
    /// In these columns of the lower street.
    Flight(Range<i32>),
    /// One in the lower street, and one cut into the upper.
    TwoFlights,
    Ladders,
}

impl Climb {
    /// From the street in `chunk` to the higher one on its `side`.
    fn between(plans: &LocalPlans<'_>, chunk: ChunkPos, side: Side) -> Option<Self> {
        let (lower, upper) = (plans.lot(chunk), plans.lot(side.from(chunk, 1)));
        let (low, high) = (lower.street_y(side)?, upper.street_y(side)?);
        let has_room = |lot: &Lot| {
            !matches!(lot.what, LandUse::Ramp { .. })
                && !lot.decks.iter().any(|it| (low..=high).contains(&it.y))
        };
        let is_level = |turn| {
            let side = side.turned(turn);
            plans.lot(side.from(chunk, 1)).street_y(side).is_none_or(|y| y == low)
        };
        let margin = lower.margin().max(upper.margin());
        Some(match (high - low) / STOREY {
            1 if has_room(&lower) && is_level(Side::East) && is_level(Side::West) => {
                Self::Flight(margin..16 - margin)
            }
            1 if has_room(&lower) => Self::Flight(NARROW),
            2 if has_room(&lower) && has_room(&upper) => Self::TwoFlights,
            _ => Self::Ladders,
        })
    }

    /// Whether it comes up in the column `x` of the edge.
    fn arrives_at(&self, x: i32) -> bool {
        match self {
            Self::Flight(columns) => columns.contains(&x),
            Self::TwoFlights => NARROW.contains(&x),
            // A lamp's post may stand right behind the top rung.
            Self::Ladders => LADDERS.iter().any(|ladder| (ladder - x).abs() <= 1),
        }
    }
}

/// The north edge of a lot whose ground is at `y`.
pub(super) fn draw(scene: &Scene<'_>, y: i32, brush: &mut Brush<'_, '_>) {
    let (side, chunk) = (brush.front(), brush.chunk());
    let near = side.from(chunk, 1);
    let neighbour = scene.plans.lot(near);
    match neighbour.town.as_ref().map(|town| town.y).or(neighbour.street_y(side)) {
        Some(low) if low < y => {
            let climb = Climb::between(scene.plans, near, side.opposite());
            for x in 0..16 {
                (low..y).for_each(|y| brush.put(x, y, 0, &scene.works.masonry));
                if scene.lot.is_street() && !climb.as_ref().is_some_and(|it| it.arrives_at(x)) {
                    brush.put(x, y + 1, 0, &scene.works.railing);
                }
            }
            if let Some(Climb::TwoFlights) = climb {
                cutting(scene, y, &mut brush.facing(side.opposite()));
            }
        }
        Some(high) if high > y => match Climb::between(scene.plans, chunk, side) {
            Some(Climb::Flight(columns)) => flight(scene, columns, (y, 0), brush),
            Some(Climb::TwoFlights) => flight(scene, NARROW, (y, 0), brush),
            Some(Climb::Ladders) => {
                let ladder = FixedBlocks::get().ladder(side.opposite());
                LADDERS
                    .iter()
                    .for_each(|x| (y + 1..=high).for_each(|y| brush.set(*x, y, 0, ladder)));
            }
            None => {}
        },
        _ => {}
    }
}

/// One storey of stairs, from the ground at `y` up to the north, with their top step in row `top`.
fn flight(scene: &Scene<'_>, columns: Range<i32>, (y, top): (i32, i32), brush: &mut Brush<'_, '_>) {
    for (x, step) in columns.flat_map(|x| (0..STOREY).map(move |step| (x, step))) {
        let tread = y + STOREY - step;
        (y + 1..tread).for_each(|y| brush.put(x, y, top + step, &scene.works.masonry));
        brush.put(x, tread, top + step, &scene.works.stairs);
    }
}

/// A flight that goes down from the street at `y` to the south edge.
fn cutting(scene: &Scene<'_>, y: i32, brush: &mut Brush<'_, '_>) {
    let top = 16 - STOREY;
    for z in top..16 {
        NARROW.for_each(|x| brush.clear(x, y - STOREY + 1..=y, z));
        for x in [NARROW.start - 1, NARROW.end] {
            (y - STOREY..=y).for_each(|y| brush.put(x, y, z, &scene.works.masonry));
            // A railing all the way up would close the way past a second cutting.
            if z > top + 1 {
                brush.put(x, y + 1, z, &scene.works.railing);
            }
        }
    }
    flight(scene, NARROW, (y - STOREY, top), brush);
}

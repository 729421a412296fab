//! The regioniser alone: tickets that move, and the merges and splits that follow.

use std::time::Instant;

use chunkloom::{ChunkPos, Random, RegionSettings};
use chunkloom_actors::model::{RegionIds, SectionShift, Square};
use chunkloom_actors::sim::regioniser::{Change, RegionMap};

use crate::timing::{Target, print_figure, print_plain};

const PLAYERS: usize = 1000;
const STEPS: usize = 500;
const RADIUS: i32 = 10;

pub(crate) fn run() {
    let rounds = (0..5).map(|_| round());
    let (nanos, merges, splits) = rounds.min_by(|one, other| one.0.total_cmp(&other.0)).unwrap();
    println!("{PLAYERS} tickets of radius {RADIUS} each cross {STEPS} chunk borders");
    print_plain("merges", merges.into(), "");
    print_plain("splits", splits.into(), "");
    print_figure("for each chunk added or removed", nanos, "ns", Target::AtMost(24.0));
}

fn round() -> (f64, u32, u32) {
    let (settings, mut random) = (RegionSettings::default(), Random::new(1));
    let (mut map, shift) = (
        RegionMap::new(&settings, RegionIds::default()),
        SectionShift::new(settings.section_shift as u8).unwrap(),
    );
    let mut walkers = vec![(None::<Square>, (0, 0)); PLAYERS];
    let (mut chunks, mut merges, mut splits, began) = (0, 0, 0, Instant::now());
    for step in 0..STEPS {
        for (held, heading) in &mut walkers {
            if step % 50 == 0 {
                *heading = [(1, 0), (-1, 0), (0, 1), (0, -1)][random.below(4) as usize];
            }
            let start = || ChunkPos::new(random.between(-2000, 2000), random.between(-2000, 2000));
            let new = Square::new(
                held.map_or_else(start, |it| it.center.offset(heading.0, heading.1)),
                RADIUS,
            );
            let old = held.replace(new);
            let mut changes =
                map.claim(&new.sections_minus(old, shift).collect::<Vec<_>>(), |_| false);
            old.iter()
                .flat_map(|it| it.sections_minus(Some(new), shift))
                .for_each(|it| map.release(it));
            changes.extend(map.end_tick(map.owner(shift.section(new.center)).unwrap()));
            merges +=
                changes.iter().filter(|it| matches!(it, Change::Merged { .. })).count() as u32;
            splits += changes.iter().filter(|it| matches!(it, Change::Split { .. })).count() as u32;
            chunks += (2 * RADIUS + 1) * if old.is_some() { 2 } else { 2 * RADIUS + 1 };
        }
    }
    (began.elapsed().as_nanos() as f64 / f64::from(chunks), merges, splits)
}

//! The speed of generation on one core, against the `noise` crate in the same run.


use std::hint::black_box;

use chunkloom::internals::{Scratch, Volume, generate};
use chunkloom::{ChunkPos, Dimension, Registry, Terrain};
use crate::timing::{Job, Target, best_micros, print_result, print_time};
use pulp::Arch;

const ROUNDS: u32 = 9;
/// Chunks are taken from a square grid with this many on a side.
const SIDE: u32 = 48;
/// Chunks from one to the next. The grid is 28 km wide, and so holds every kind of land and sea.
const SPACING: i32 = 37;

pub(crate) fn run() {
    let [yardstick, vector, portable, overworld, nether, end] = best_micros(
        ROUNDS,
        [
            Job { count: 500, run: &mut crate::timing::yardstick() },
            Job { count: 5000, run: &mut lattice(Arch::new()) },
            Job { count: 5000, run: &mut lattice(Arch::Scalar) },
            Job { count: SIDE * SIDE, run: &mut chunks(Dimension::OVERWORLD) },
            Job { count: SIDE * SIDE, run: &mut chunks(Dimension::NETHER) },
            Job { count: SIDE * SIDE, run: &mut chunks(Dimension::END) },
        ],
    );
    print_time("yardstick: 5x49x5 lattice by `noise`", yardstick);
    print_result("our lattice", vector, yardstick / vector, "times faster", Target::AtLeast(5.0));
    print_time("our lattice, portable fallback", portable);
    for (name, micros) in [("overworld", overworld), ("nether", nether), ("end", end)] {
        let name = format!("terrain chunk, {name}");
        print_result(&name, micros, micros / yardstick, "yardsticks", Target::AtMost(1.5));
    }
}

/// The yardstick's points and octaves. The kernel always adds a rim of nodes around the chunk, and
/// the time includes them.
fn lattice(arch: Arch) -> impl FnMut(u32) {
    let volume = Volume::new(arch, 1, 96, 96, 4);
    move |index| drop(black_box(volume.sample(ChunkPos::new(index as i32, 0), -64, 49)))
}

/// Whole chunks, packed and ready for a region.
fn chunks(dimension: Dimension) -> impl FnMut(u32) {
    let (terrain, registry) = (Terrain::new(1, &dimension), Registry::default());
    let mut scratch = Scratch::default();
    move |index| {
        let place = |step: u32| (step as i32 - SIDE as i32 / 2) * SPACING;
        let pos = ChunkPos::new(place(index % SIDE), place(index / SIDE));
        let chunk = generate(&terrain, 1, pos, dimension.height(), &registry, &mut scratch);
        black_box(chunk.expect("terrain cannot fail"));
    }
}

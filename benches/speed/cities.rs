//! What a chunk of city costs, and whether memory levels off.

use std::hint::black_box;
use std::sync::Arc;

use chunkloom::internals::{FeatureGenerator, STAGE_CACHE, Scratch, generate};
use chunkloom::{ChunkPos, Cities, CityProfile, Dimension, Generator, Registry};

use crate::sandbox::Sandbox;
use crate::timing::{
    Job, Target, best_micros, print_figure, print_plain, print_result, print_time, yardstick,
};

const SIDE: i32 = 32;
const ROUNDS: u32 = 5;

pub(crate) fn run() {
    for name in ["default", "floating", "cavern", "space", "sphere"] {
        let (dimension, registry) = (Dimension::OVERWORLD, Registry::default());
        let cities =
            Cities::new(1, &dimension, CityProfile::named(name).unwrap(), None, &registry).unwrap();
        let staged = FeatureGenerator::new(Arc::new(cities), &dimension, Vec::new(), STAGE_CACHE);
        let area = |first: ChunkPos| first.up_to(first.offset(SIDE - 1, SIDE - 1));
        let corners = ChunkPos::new(-8, -8)
            .up_to(ChunkPos::new(7, 7))
            .map(|it| ChunkPos::new(it.x * SIDE, it.z * SIDE));
        let in_city = |first| area(first).filter(|pos| staged.site(*pos).is_city()).count();
        let first = corners.max_by_key(|first| in_city(*first)).unwrap();

        // Each round starts cold, so it pays for its plans and for the bases around its rim.
        let mut scratch = Scratch::default();
        let mut chunk = |index: u32| {
            if index == 0 {
                staged.clear_caches();
            }
            let pos = first.offset(index as i32 % SIDE, index as i32 / SIDE);
            black_box(
                generate(&staged, 1, pos, dimension.height(), &registry, &mut scratch).unwrap(),
            );
        };
        let jobs = [
            Job { count: 300, run: &mut yardstick() },
            Job { count: (SIDE * SIDE) as u32, run: &mut chunk },
        ];
        let [yardstick, micros] = best_micros(ROUNDS, jobs);
        if name == "default" {
            print_time("yardstick", yardstick);
        }
        let name = format!("{name}, {}% city", in_city(first) * 100 / (SIDE * SIDE) as usize);
        print_result(&name, micros, micros / yardstick, "yardsticks", Target::AtMost(2.0));
    }
    flight();
}

fn flight() {
    let peak_mb = |seconds: u32| {
        let scenario = format!(
            "dimensions.overworld.generator = 'cities'\nlod.enabled = false
            world = {{ random_tick_speed = 0, mobs_per_player = 0 }}
            players.pilot.path = [{{ y = 200 }}, {{ at = '{seconds}s', x = {}, y = 200 }}]",
            seconds * 160
        );
        let (report, usage) = Sandbox::new(&scenario).json("run s.toml --json");
        print_plain(
            &format!("a flight over {} chunks", report["chunks"]["generated"]),
            usage.peak_mb,
            "MB",
        );
        usage.peak_mb
    };
    let (half, whole) = (peak_mb(240), peak_mb(480));
    print_figure(
        "  memory added by the second half",
        (whole / half - 1.0) * 100.0,
        "%",
        Target::AtMost(10.0),
    );

    let scenario = "seed = 1\ndimensions.overworld.generator = 'cities'\ngeneration.enabled = false\nplayers.a.path = [{}]";
    let (report, _) = Sandbox::new(scenario).json("run s.toml --json");
    print_plain(
        "a sampled horizon of radius 256",
        report["lod"]["horizon_s"].as_f64().unwrap(),
        "s",
    );
    print_plain("  sent", report["lod"]["bytes"].as_f64().unwrap() / 1e6, "MB");
}

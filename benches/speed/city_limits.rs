//! The slowest chunk that any accepted profile of cities can make.

use std::sync::Arc;
use std::time::Instant;

use chunkloom::internals::{FeatureGenerator, STAGE_CACHE, Scratch, generate};
use chunkloom::{ChunkPos, Cities, CityProfile, Dimension, Generator, Random, Registry};

use crate::timing::{Target, print_figure, print_plain};

const PROFILES: [&str; 5] = ["default", "floating", "cavern", "space", "sphere"];
const MIXES: u64 = 400;
/// Corners of many areas at once, where one chunk needs the most plans.
const PLACES: [(i32, i32); 4] = [(0, 0), (-1, 1), (63, -64), (1281, 1279)];

type Numbers = Vec<(&'static str, f64)>;

/// Each number, at the two ends of its range.
fn ends() -> Vec<(&'static str, [f64; 2])> {
    chunkloom::internals::city_ranges()
        .into_iter()
        .map(|(key, range)| (key, [*range.start(), *range.end()]))
        .collect()
}

/// In milliseconds, with cold caches. `None` if the profile is refused.
fn slowest_chunk(name: &str, numbers: &Numbers) -> Option<f64> {
    let set = |profile: CityProfile, (key, value): &(&str, f64)| profile.with(key, *value).unwrap();
    let profile = numbers.iter().fold(CityProfile::named(name).unwrap(), set);
    let (dimension, registry) = (Dimension::OVERWORLD, Registry::default());
    let cities = Cities::new(1, &dimension, profile, None, &registry).ok()?;
    let staged = FeatureGenerator::new(Arc::new(cities), &dimension, Vec::new(), STAGE_CACHE);
    let mut scratch = Scratch::default();
    let mut once = |(x, z)| {
        staged.clear_caches();
        let start = Instant::now();
        generate(&staged, 1, ChunkPos::new(x, z), dimension.height(), &registry, &mut scratch)
            .unwrap();
        start.elapsed().as_secs_f64() * 1000.0
    };
    PLACES.into_iter().map(|place| once(place).min(once(place))).reduce(f64::max)
}

/// Every number is at one end or the other, as far as the rules between them allow.
fn mix(random: &mut Random) -> Numbers {
    let mut numbers: Numbers = ends()
        .into_iter()
        .map(|(key, ends)| (key, ends[usize::from(random.chance(0.6))]))
        .collect();
    let value = |numbers: &Numbers, key: &str| numbers.iter().find(|it| it.0 == key).unwrap().1;
    let cell = value(&numbers, "hub_cell");
    for index in (0..numbers.len()).rev() {
        let (key, own) = numbers[index];
        numbers[index].1 = match key {
            "hub_sample" => own.clamp(cell / 16.0, cell),
            "highway_max_length" => own.min(4.0 * cell),
            "ground_level" => own.clamp(63.0, (value(&numbers, "cavern_height") - 16.0).max(63.0)),
            "city_threshold" => own / 10.0,
            _ if key.contains("min") => own.min(value(&numbers, &key.replace("min", "max"))),
            _ => own,
        };
    }
    numbers
}

fn report(what: &str, cases: impl Iterator<Item = (&'static str, Numbers)>) {
    let timed: Vec<_> = cases
        .filter_map(|(name, numbers)| Some((slowest_chunk(name, &numbers)?, name, numbers)))
        .collect();
    let (millis, name, numbers) =
        timed.iter().max_by(|one, other| one.0.total_cmp(&other.0)).unwrap();
    print_figure(&format!("the slowest chunk, with {what}"), *millis, "ms", Target::AtMost(100.0));
    print_plain("  accepted profiles", timed.len() as f64, "");
    println!("  it was {name}, with {numbers:?}");
}

pub(crate) fn run() {
    report("the usual numbers", PROFILES.into_iter().map(|name| (name, Vec::new())));
    let singles = || ends().into_iter().flat_map(|(key, ends)| ends.map(|end| vec![(key, end)]));
    report(
        "one number at an end",
        PROFILES.into_iter().flat_map(|name| singles().map(move |it| (name, it))),
    );
    let mixes = (0..MIXES).map(|seed| (PROFILES[seed as usize % 5], mix(&mut Random::new(seed))));
    report("all numbers at an end", mixes);
}

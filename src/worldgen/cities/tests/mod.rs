//! Tests of whole chunks.

mod at_rest;
mod buildings;
mod exploring;
mod purity;
mod shapes;
mod walker;
mod walking;
mod ways;

use std::collections::BTreeMap;
use std::sync::Arc;

use chunkloom_actors::model::{CacheLimits, STAGE_CACHE};
use chunkloom_actors::ports::{FeatureGenerator, Scratch, generate};

use super::assets::Assets;
use super::layout::Planner;
use super::*;
use crate::{BlockState, Chunk};

/// Highways that are short and many, so that a small area has some.
const SHORT_HIGHWAYS: [(&str, f64); 4] = [
    ("hub_cell", 12.0),
    ("hub_sample", 6.0),
    ("highway_min_length", 6.0),
    ("highway_max_length", 24.0),
];
const UNDAMAGED: [(&str, f64); 7] = [
    ("broken_glass", 0.0),
    ("explosion_chance", 0.0),
    ("small_explosion_chance", 0.0),
    ("ruin_chance", 0.0),
    ("rubble_cover", 0.0),
    ("leaf_cover", 0.0),
    ("vine_chance", 0.0),
];

struct Fixture {
    cities: Arc<Cities>,
    staged: FeatureGenerator,
    registry: Registry,
    height: HeightRange,
}

impl Fixture {
    fn new(profile: &str, numbers: &[(&str, f64)]) -> Self {
        Self::of(&Dimension::OVERWORLD, profile, numbers, |_| {})
    }

    fn seeded(seed: i64, profile: &str, numbers: &[(&str, f64)]) -> Self {
        Self::build((seed, Version::LATEST), &Dimension::OVERWORLD, (profile, numbers), |_| {})
    }

    fn of(
        dimension: &Dimension,
        profile: &str,
        numbers: &[(&str, f64)],
        edit: impl FnOnce(&mut Assets),
    ) -> Self {
        Self::build((5, Version::LATEST), dimension, (profile, numbers), edit)
    }

    fn build(
        world: (i64, Version),
        dimension: &Dimension,
        (profile, numbers): (&str, &[(&str, f64)]),
        edit: impl FnOnce(&mut Assets),
    ) -> Self {
        let set =
            |profile: CityProfile, (key, value): &(&str, f64)| profile.with(key, *value).unwrap();
        let profile = numbers.iter().fold(CityProfile::named(profile).unwrap(), set);
        let registry = Registry::default();
        let limits = CacheLimits {
            entries: STAGE_CACHE.entries.min(profile.cache_entries as usize),
            ..STAGE_CACHE
        };
        let cities =
            Cities::with_files(world, dimension, profile, &Files::new(), None, &registry).unwrap();
        let Planner { world, assets, .. } = Arc::into_inner(cities.planner.into_inner()).unwrap();
        let mut assets = Arc::into_inner(assets).unwrap();
        edit(&mut assets);
        let style = assets.styles["default"].clone();
        let planner = RwLock::new(Arc::new(Planner::new(world, Arc::new(assets), style)));
        let cities = Arc::new(Cities { folder: None, planner });
        let staged = FeatureGenerator::new(cities.clone(), dimension, Vec::new(), limits);
        Self { cities, staged, registry, height: dimension.height() }
    }

    fn chunks(&self, places: impl IntoIterator<Item = ChunkPos>) -> Blocks {
        let mut scratch = Scratch::default();
        let seed = self.cities.planner().world.seed;
        let chunk = |pos| {
            (
                pos,
                generate(&self.staged, seed, pos, self.height, &self.registry, &mut scratch)
                    .unwrap(),
            )
        };
        Blocks(places.into_iter().map(chunk).collect())
    }

    /// The middle of the square of `radius`, among some around the origin, whose chunks have the
    /// most `interest`.
    fn best_area(&self, radius: i32, interest: impl Fn(ChunkPos, &Site) -> usize) -> ChunkPos {
        let side = 2 * radius + 1;
        let middles =
            square(ChunkPos::new(0, 0), 3).map(|it| ChunkPos::new(it.x * side, it.z * side));
        let score = |middle: &ChunkPos| {
            square(*middle, radius).map(|it| interest(it, &self.cities.site(it))).sum::<usize>()
        };
        middles.max_by_key(score).unwrap()
    }

    /// The chunks within `radius` of the origin, with what each is.
    fn sites(&self, radius: i32) -> impl Iterator<Item = (ChunkPos, Site)> {
        square(ChunkPos::new(0, 0), radius).map(|pos| (pos, self.cities.site(pos)))
    }
}

struct Blocks(BTreeMap<ChunkPos, Chunk>);

impl Blocks {
    fn at(&self, pos: BlockPos) -> Option<BlockState> {
        self.0.get(&pos.chunk())?.block(pos)
    }

    /// Every block at some heights.
    fn all(&self, heights: std::ops::Range<i32>) -> impl Iterator<Item = (BlockPos, BlockState)> {
        let places = move |chunk: ChunkPos| {
            heights.clone().flat_map(move |y| {
                crate::worldgen::canvas::columns().map(move |(x, z)| chunk.block(x, y, z))
            })
        };
        self.0.keys().copied().flat_map(places).filter_map(|pos| Some((pos, self.at(pos)?)))
    }
}

/// The seeds that the checks of whole cities run on, and the radius of the area in each.
/// `CHUNKLOOM_CITY_SEEDS=40` makes it a large survey.
fn survey() -> (std::ops::Range<i64>, i32) {
    match std::env::var("CHUNKLOOM_CITY_SEEDS") {
        Ok(count) => (1..count.parse::<i64>().unwrap() + 1, 14),
        Err(_) => (1..4, 5),
    }
}

#[track_caller]
fn assert_no_faults(faults: &[String]) {
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults[..faults.len().min(40)].join("\n")
    );
}

fn square(centre: ChunkPos, radius: i32) -> impl Iterator<Item = ChunkPos> {
    centre.offset(-radius, -radius).up_to(centre.offset(radius, radius))
}

#[test]
fn the_manual_gives_every_number_its_default() {
    let manual = include_str!("../../../../docs/cities.md");
    for (key, value) in CityProfile::default().numbers() {
        let is_listed = |row: &&str| {
            row.starts_with("| `") && row.split('|').nth(1).unwrap().contains(&format!("`{key}`"))
        };
        let row = manual.lines().find(is_listed).unwrap_or_else(|| panic!("no {key}"));
        let cells = |column: usize| {
            row.split('|').nth(column).unwrap().split(',').map(|it| it.trim_matches([' ', '`']))
        };
        assert!(
            cells(1).zip(cells(2)).any(|pair| pair == (key, &value.to_string())),
            "{key}: {row}"
        );
    }
}

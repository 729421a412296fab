//! Tests of whole chunks.

mod buildings;
mod purity;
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
const UNDAMAGED: [(&str, f64); 6] = [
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

    fn of(
        dimension: &Dimension,
        profile: &str,
        numbers: &[(&str, f64)],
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
        let cities = Arc::new(Cities::new(5, dimension, profile, None, &registry).unwrap());
        let mut assets = Assets::load(&Files::new(), &registry).unwrap();
        edit(&mut assets);
        let world = cities.planner().world.clone();
        let style = assets.styles["default"].clone();
        *cities.planner.write() = Arc::new(Planner::new(world, Arc::new(assets), style));
        let staged = FeatureGenerator::new(cities.clone(), dimension, Vec::new(), limits);
        Self { cities, staged, registry, height: dimension.height() }
    }

    fn chunks(&self, places: impl IntoIterator<Item = ChunkPos>) -> Blocks {
        let mut scratch = Scratch::default();
        let chunk = |pos| {
            (
                pos,
                generate(&self.staged, 5, pos, self.height, &self.registry, &mut scratch).unwrap(),
            )
        };
        Blocks(places.into_iter().map(chunk).collect())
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

//! Movement logs, city assets and elevation. What is accepted is also used.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use chunkloom_actors::ports::{Scratch, generate};

use super::disk::{files_in, pick, seed, write_only};
use crate::{
    ChunkPos, Cities, CityProfile, Dimension, Earth, EarthSettings, Generator, Registry, Scenario,
};

const ASSETS: &str = "src/worldgen/cities/assets/builtin";
const ELEVATION_NAMES: [&str; 6] =
    ["a.tif", "a.asc", "N46E007.hgt", "N46E007.hgt.gz", "N46E007.hgt.zip", "0/0/0.png"];

static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::default);
static ASSET_FILES: LazyLock<Vec<PathBuf>> = LazyLock::new(|| files_in(ASSETS));

fn use_generator(generator: &dyn Generator, chunk: ChunkPos) {
    let height = Dimension::OVERWORLD.height();
    generate(generator, 0, chunk, height, &REGISTRY, &mut Scratch::default()).ok();
}

pub(super) fn log(choice: u8, bytes: &[u8], folder: &Path) {
    let settings = ["seed=0", "traces.log.busiest=5s", "traces.log.from=1s", "traces.log.scale=16"];
    let read = Scenario::replay(write_only(folder, "log", bytes), &[], &[*pick(&settings, choice)]);
    read.map_err(|error| error.to_string()).ok();
}

pub(super) fn logs() -> Vec<Vec<u8>> {
    let is_log = |path: &PathBuf| {
        path.extension().is_some_and(|it| ["csv", "jsonl", "log"].iter().any(|end| it == *end))
    };
    files_in("tests/data").into_iter().filter(is_log).map(|path| seed(0, &path, 1500)).collect()
}

/// The choice, with the low bit of the first byte, says which built-in asset the rest replaces.
pub(super) fn asset(choice: u8, bytes: &[u8], folder: &Path) {
    let Some((high, bytes)) = bytes.split_first() else { return };
    let index = (usize::from(high & 1) << 8 | usize::from(choice)) % ASSET_FILES.len();
    write_only(folder, ASSET_FILES[index].strip_prefix(ASSETS).unwrap(), bytes);
    let profile = CityProfile::named("space").unwrap().with("building_chance", 0.9).unwrap();
    let cities =
        Cities::new(choice.into(), &Dimension::OVERWORLD, profile, Some(folder), &REGISTRY);
    if let Ok(cities) = cities.map_err(|error| error.to_string()) {
        let area = ChunkPos::new(0, 0).up_to(ChunkPos::new(30, 30));
        area.filter(|it| cities.site(*it).is_city())
            .take(2)
            .for_each(|it| use_generator(&cities, it));
    }
}

pub(super) fn assets() -> Vec<Vec<u8>> {
    let with_index = |(index, path): (usize, &PathBuf)| {
        [&[index as u8], &seed(index >> 8, path, usize::MAX)[..]].concat()
    };
    ASSET_FILES.iter().enumerate().map(with_index).collect()
}

pub(super) fn elevation(choice: u8, bytes: &[u8], folder: &Path) {
    write_only(folder, pick(&ELEVATION_NAMES, choice & 7), bytes);
    let mut settings = EarthSettings::new(folder);
    (settings.lat, settings.lon) = *pick(&[(10.02, 20.02), (46.5, 7.5)], choice >> 3);
    settings.metres_per_block = *pick(&[30.0, 300.0, 1e6], choice >> 4 & 3);
    settings.land_cover = (choice >= 192).then(|| folder.into());
    if let Ok(earth) = Earth::new(0, &Dimension::OVERWORLD, settings) {
        use_generator(&earth, ChunkPos::new(0, 0));
    }
}

pub(super) fn elevations() -> Vec<Vec<u8>> {
    let mut seeds = vec![[&[10][..], &[1; 11 * 11 * 2]].concat()];
    for path in ["src/worldgen/earth/tests/fixtures", "tests/data/cases"].map(files_in).concat() {
        let is_alike = |name: &&str| Path::new(name).extension() == path.extension();
        if let Some(kind) = ELEVATION_NAMES.iter().position(is_alike) {
            seeds.extend([kind, kind + 8].map(|choice| seed(choice, &path, 1 << 16)));
        }
    }
    seeds
}

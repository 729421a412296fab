//! Tests of heights and surfaces, through whole chunks.

mod downloads;
mod files;
mod real;

use std::path::{Path, PathBuf};

use chunkloom_actors::ports::{Scratch, generate};
use tempfile::TempDir;

use super::settings::METRES_PER_DEGREE;
use super::*;
use crate::{Biome, Chunk, ChunkPos, Registry};

fn settings(source: impl Into<PathBuf>, (lat, lon): (f64, f64), metres: f64) -> EarthSettings {
    EarthSettings {
        lat,
        lon,
        vertical_metres_per_block: Some(metres),
        ..EarthSettings::new(source)
    }
}

fn open(settings: EarthSettings) -> Earth {
    Earth::new(0, &Dimension::OVERWORLD, settings).unwrap()
}

fn refusal(settings: EarthSettings) -> String {
    Earth::new(0, &Dimension::OVERWORLD, settings).err().expect("it is refused").to_string()
}

fn chunk(earth: &Earth, pos: ChunkPos) -> Result<Chunk, String> {
    let registry = Registry::default();
    generate(earth, 0, pos, Dimension::OVERWORLD.height(), &registry, &mut Scratch::default())
        .map_err(|it| it.to_string())
}

/// The height and the name of the highest block of ground.
fn ground(earth: &Earth, x: i32, z: i32) -> (i32, String) {
    let at = BlockPos::new(x, 0, z);
    let registry = Registry::default();
    let chunk = chunk(earth, at.chunk()).unwrap();
    let kinds = [
        "stone",
        "deepslate",
        "grass_block",
        "dirt",
        "sand",
        "gravel",
        "terracotta",
        "snow_block",
        "clay",
        "calcite",
        "_ice",
        "mud",
        "_ore",
    ];
    let name =
        |y| registry.name(chunk.block(at.offset(0, y, 0)).unwrap()).replace("minecraft:", "");
    let mut blocks = (-64..320).rev().map(|y| (y, name(y)));
    blocks.find(|(_, name)| kinds.iter().any(|kind| name.ends_with(kind))).unwrap()
}

/// The height of the ground at `place`, above that of the sea.
fn blocks_at(source: impl Into<PathBuf>, place: (f64, f64), metres: f64) -> i32 {
    ground(&open(settings(source, place, metres)), 0, 0).0 - 62
}

fn has_biome(earth: &Earth, x: i32, z: i32, name: &str) -> bool {
    let at = BlockPos::new(x, ground(earth, x, z).0, z);
    chunk(earth, at.chunk()).unwrap().biome(at) == Biome::vanilla(name)
}

/// Writes a degree square of 121x121 samples, with the `metres` of each latitude and longitude.
fn write_hgt(
    folder: &Path,
    (south, west): (i32, i32),
    metres: impl Fn(f64, f64) -> f64,
) -> PathBuf {
    let sample = |at: i32| {
        metres(
            f64::from(south + 1) - f64::from(at / 121) / 120.0,
            f64::from(west) + f64::from(at % 121) / 120.0,
        )
    };
    let bytes: Vec<_> =
        (0..121 * 121).flat_map(|at| (sample(at).round() as i16).to_be_bytes()).collect();
    let ns = if south < 0 { 'S' } else { 'N' };
    let ew = if west < 0 { 'W' } else { 'E' };
    let path = folder.join(format!("{ns}{:02}{ew}{:03}.hgt", south.abs(), west.abs()));
    std::fs::write(&path, bytes).unwrap();
    path
}

fn level(south: i32, metres: f64) -> (TempDir, Earth) {
    let folder = TempDir::new().unwrap();
    write_hgt(folder.path(), (south, 0), |_, _| metres);
    let earth = open(settings(folder.path(), (f64::from(south) + 0.5, 0.5), 30.0));
    (folder, earth)
}

#[test]
fn x_runs_east_and_z_south_on_square_blocks_in_every_hemisphere() {
    for (south, west) in [(59, 10), (59, -11), (-60, 10), (-60, -11)] {
        let folder = TempDir::new().unwrap();
        let origin = (f64::from(south) + 0.5, f64::from(west) + 0.5);
        write_hgt(folder.path(), (south, west), |lat, lon| {
            1000.0 + 1200.0 * (lon - origin.1) + 600.0 * (lat - origin.0)
        });
        let earth = open(settings(folder.path(), origin, 10.0));
        let degrees = 30.0 / METRES_PER_DEGREE;
        for (x, z) in [(0, 0), (700, 0), (-333, 1500), (5, -1234)] {
            let east = f64::from(x) * degrees / origin.0.to_radians().cos();
            let metres = 1000.0 + 1200.0 * east - 600.0 * f64::from(z) * degrees;
            assert_eq!(
                ground(&earth, x, z).0,
                62 + (metres / 10.0).round() as i32,
                "{origin:?} {x} {z}"
            );
        }
    }
}

#[test]
fn the_surface_follows_height_and_latitude() {
    for (south, metres, biome) in [
        (0, 200.0, "jungle"),
        (24, 200.0, "desert"),
        (48, 400.0, "forest"),
        (58, 100.0, "taiga"),
        (46, 2300.0, "meadow"),
        (46, 3600.0, "snowy_slopes"),
        (80, 200.0, "snowy_slopes"),
        (40, -300.0, "ocean"),
        (80, -300.0, "frozen_ocean"),
    ] {
        assert!(has_biome(&level(south, metres).1, 40, 40, biome), "{south} {metres} {biome}");
    }
    let is_wooded = |metres| {
        let (_folder, earth) = level(46, metres);
        let registry = Registry::default();
        let chunk = chunk(&earth, ChunkPos::new(3, 3)).unwrap();
        canvas::columns().any(|(x, z)| {
            registry.name(chunk.top_block(48 + x, 48 + z).unwrap().1).ends_with("leaves")
        })
    };
    assert_eq!([400.0, 2300.0].map(is_wooded), [true, false]);
}

#[test]
fn a_coast_has_sea_then_sand_then_grass_and_a_cliff_is_bare() {
    let folder = TempDir::new().unwrap();
    write_hgt(folder.path(), (45, 0), |_, lon| {
        (lon - 0.5).min(0.101) * 4800.0 + if lon > 0.705 { 1000.0 } else { 0.0 }
    });
    let earth = open(settings(folder.path(), (45.5, 0.5), 10.0));
    let sea = chunk(&earth, ChunkPos::new(-8, 0)).unwrap().top_block(-128, 0).unwrap();
    assert_eq!(sea, (62, Block::Water.state()));
    assert_eq!([0, 100, 531].map(|x| ground(&earth, x, 0).1), ["sand", "grass_block", "stone"]);
}

#[test]
fn heights_are_clamped_and_outside_the_data_is_ocean() {
    for (metres, top) in [(9000.0, 319), (-9000.0, -63)] {
        let (_folder, earth) = level(0, metres);
        assert_eq!(ground(&earth, 0, 0).0, top);
        let flags = || {
            [&earth.has_clamped, &earth.has_left_data]
                .map(|it| it.load(std::sync::atomic::Ordering::Relaxed))
        };
        assert_eq!(flags(), [true, false]);
        assert_eq!((ground(&earth, 9000, 0).0, flags()), (38, [true, true]));
    }
}

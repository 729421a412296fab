//! Made-up files. `fixtures/make.sh` describes the ones that GDAL wrote.

use super::*;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(format!("src/worldgen/earth/tests/fixtures/{name}.tif"))
}

/// Of a fixture's sample, or of a point between some.
fn place(column: f64, row: f64) -> (f64, f64) {
    (10.04 - (row + 0.5) * 0.001, 20.0 + (column + 0.5) * 0.001)
}

#[test]
fn a_slope_runs_on_across_seams_and_the_antimeridian() {
    for (wests, lon) in [([-1, 0], 0.0), ([179, -180], 180.0), ([179, -180], -180.0)] {
        let folder = TempDir::new().unwrap();
        for (south, west) in [-1, 0].into_iter().flat_map(|south| wests.map(|west| (south, west))) {
            let east = |at: f64| (at - lon + 180.0).rem_euclid(360.0) - 180.0;
            write_hgt(folder.path(), (south, west), |lat, at| {
                100.0 + 120.0 * (east(at) * 4.0 + lat * 2.0)
            });
        }
        let earth = open(settings(folder.path(), (0.0, lon), 1.0));
        for (x, z) in [-20, -1, 0, 1, 20].into_iter().flat_map(|x| [-17, 0, 17].map(|z| (x, z))) {
            let metres = 100.0 + f64::from(480 * x - 240 * z) * 30.0 / METRES_PER_DEGREE;
            assert_eq!(ground(&earth, x, z).0, 62 + metres.round() as i32, "{lon} {x} {z}");
        }
    }
}

#[test]
fn a_void_is_filled_from_around_it_even_across_a_seam() {
    let folder = TempDir::new().unwrap();
    for west in [0, 1] {
        let is_void = |lat: f64, lon: f64| (lat - 0.5).abs() < 0.03 && (lon - 1.0).abs() < 0.03;
        write_hgt(folder.path(), (0, west), |lat, lon| {
            if is_void(lat, lon) { -32768.0 } else { 1200.0 * lon }
        });
    }
    assert_eq!(
        [0.99, 1.0, 1.02].map(|lon| blocks_at(folder.path(), (0.5, lon), 6.0)),
        [198, 200, 204]
    );
}

#[test]
fn every_form_of_geotiff_gives_the_same_heights() {
    for name in [
        "plain-i16-big-endian",
        "lzw-u16-strips",
        "deflate-f32-tiles",
        "zstd-f64-bigtiff",
        "packbits-i16-scaled",
        "overviews",
    ] {
        for (column, row) in [(0.0, 0.0), (15.5, 31.5), (39.0, 39.0), (33.2, 6.6)] {
            let blocks = ((100.0 + 10.0 * column + 3.0 * row) / 2.5_f64).round() as i32;
            assert_eq!(
                blocks_at(fixture(name), place(column, row), 2.5),
                blocks,
                "{name} {column} {row}"
            );
        }
    }
}

#[test]
fn wide_columns_read_coarser_data_that_lies_in_the_same_place() {
    for name in ["overviews", "plain-i16-big-endian"] {
        let read = |width| {
            let earth = open(settings(fixture(name), place(17.0, 21.0), 1.0));
            let metres = earth
                .elevation
                .reader(&earth.projection, width)
                .metres(earth.projection.place(0, 0));
            assert!((metres.unwrap().unwrap() - 333.0).abs() < 0.01, "{name} {width}");
            earth.elevation.occupancy().used
        };
        assert!(name == "overviews" || read(16) < read(1));
        assert!(read(16) <= read(1));
    }
}

#[test]
fn land_cover_overrides_the_climate_where_it_has_a_class() {
    let plain = settings(fixture("lzw-u16-strips"), place(0.0, 20.0), 10.0);
    let bare = open(plain.clone());
    let covered = open(EarthSettings { land_cover: Some(fixture("cover")), ..plain });
    assert!(has_biome(&covered, 20, 0, "jungle") && has_biome(&covered, 80, 0, "snowy_slopes"));
    assert_ne!(ground(&bare, 80, 0), ground(&covered, 80, 0));
    assert_eq!(ground(&bare, 130, 0), ground(&covered, 130, 0));
}

#[test]
fn a_projection_is_refused_by_name() {
    let why = refusal(EarthSettings::new(fixture("utm")));
    assert!(why.contains("UTM zone 34N (EPSG:32634)") && why.contains("gdalwarp"), "{why}");
}

#[test]
fn a_truncated_file_is_an_error_at_the_start_and_later_and_is_tried_again() {
    let folder = TempDir::new().unwrap();
    let hgt = write_hgt(folder.path(), (10, 20), |_, _| 300.0);
    let tiff = folder.path().join("a.tif");
    std::fs::copy(fixture("deflate-f32-tiles"), &tiff).unwrap();
    for path in [hgt, tiff] {
        let settings = settings(&path, place(39.0, 39.0), 10.0);
        let bytes = std::fs::read(&path).unwrap();
        let earth = open(settings.clone());
        std::fs::write(&path, &bytes[..bytes.len() - 30]).unwrap();
        for why in [refusal(settings), chunk(&earth, ChunkPos::new(0, 0)).err().unwrap()] {
            assert!(why.contains("truncated") && why.contains(path.to_str().unwrap()), "{why}");
        }
        std::fs::write(&path, bytes).unwrap();
        assert!(ground(&earth, 0, 0).0 > 90);
    }
}

#[test]
fn no_damage_to_a_geotiff_is_a_panic() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("a.tif");
    let mut refused = 0;
    for name in ["plain-i16-big-endian", "deflate-f32-tiles"] {
        let bytes = std::fs::read(fixture(name)).unwrap();
        for (at, byte) in (0..480).flat_map(|at| [(at, 0), (at, 255)]) {
            std::fs::write(&path, [&bytes[..at], &[byte], &bytes[at + 1..]].concat()).unwrap();
            let earth =
                Earth::new(0, &Dimension::OVERWORLD, settings(&path, place(30.0, 30.0), 10.0));
            let read = earth.and_then(|earth| {
                Relief::read(&earth, Dimension::OVERWORLD.height(), BlockPos::new(0, 0, 0), 1, 1)
                    .map(drop)
            });
            refused += u32::from(read.is_err());
        }
    }
    assert!(refused > 100);
}

#[test]
fn data_larger_than_the_cache_is_read_through_it() {
    let folder = TempDir::new().unwrap();
    (0..40).for_each(|west| drop(write_hgt(folder.path(), (0, west), |_, lon| lon * 120.0)));
    let earth = open(EarthSettings {
        cache_mb: 1,
        metres_per_block: METRES_PER_DEGREE / 100.0,
        ..settings(folder.path(), (0.5, 0.5), 30.0)
    });
    for west in (0..40).chain([0]) {
        assert_eq!(ground(&earth, west * 100, 0).0, 64 + 4 * west);
        assert!(earth.elevation.occupancy().used <= 1000);
    }
    assert!(earth.elevation.occupancy().used > 900);
}

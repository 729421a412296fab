//! Elevation files as they are downloaded. In each case the origin is 600 m high.

use crate::folder::Folder;

fn case(name: &str) -> Folder {
    Folder::copy_of(&format!("cases/{name}"))
}

/// The probes are at the ground's height and just above it.
#[track_caller]
fn assert_ground(folder: &Folder, arguments: &str) {
    let found = folder.probes(arguments);
    assert!(
        found[0] != "air" && !found[0].starts_with("water") && found[1] == "air",
        "{arguments}: {found:?}"
    );
}

#[test]
fn every_format_gives_its_height() {
    for file in ["zip.toml", "gz.toml", "srtmgl1.toml"] {
        assert_ground(&case("hgt-zip"), file);
    }
    for name in [
        "ascii-grid",
        "geotiff-extension",
        "copernicus-auxfiles",
        "nodata-over-coarse",
        "inland-below-sea",
    ] {
        assert_ground(&case(name), "scenario.toml");
    }
    for name in ["ascii-grid", "geotiff-extension"] {
        assert_ground(&case(name), "scenario.toml --set dimensions.overworld.source=.");
    }
}

#[test]
fn tiles_in_the_other_encoding_are_refused_by_its_key() {
    let folder = case("terrain-rgb");
    folder.assert_says("run scenario.toml", 2, &["encoding = \"terrain-rgb\""]);
    assert_ground(&folder, "scenario.toml --set dimensions.overworld.encoding=terrain-rgb");
}

#[test]
fn an_ascii_grid_is_read_as_people_write_it_or_refused() {
    let grid = |place: &str, rows: &str| {
        case("ascii-grid")
            .with("hill.asc", format!("\u{feff}NCOLS 2\r\nNROWS 2\r\n{place}\r\n{rows}"))
    };
    let centred = "XLLCENTER 7,25\r\nYLLCENTER 46,5\r\nCELLSIZE 0,25";
    assert_ground(&grid(centred, "600,0 600\r\n600 600"), "scenario.toml");
    grid(centred, "600 600 600").assert_says("run scenario.toml", 3, &["hill.asc", "truncated"]);
    let in_metres = "xllcorner 2600000 yllcorner 1200000 cellsize 25";
    grid(in_metres, "1 2 3 4").assert_says("run scenario.toml", 2, &["not degrees", "gdalwarp"]);
}

#[test]
fn a_download_that_was_cut_short_is_named() {
    for (scenario, file) in [("gz.toml", "gz/N46E007.hgt.gz"), ("zip.toml", "zip/N46E007.hgt.zip")]
    {
        let folder = case("hgt-zip");
        let bytes = std::fs::read(folder.path(file)).unwrap();
        folder.with(file, &bytes[..1500]).assert_says(&format!("run {scenario}"), 2, &[file]);
    }
}

#[test]
fn low_land_with_no_class_is_sea() {
    let folder = case("inland-below-sea");
    let scenario = std::fs::read_to_string(folder.path("scenario.toml")).unwrap();
    let folder = folder.with("s.toml", scenario.replace("land_cover", "#"));
    assert!(folder.probes("s.toml")[1].starts_with("water"));
}

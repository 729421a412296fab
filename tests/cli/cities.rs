//! `generator = "cities"` in scenarios and stored worlds.

use crate::folder::Folder;

const CITIES: &str = "seed = 1\n[dimensions.overworld]\ngenerator = 'cities'\n";

#[test]
fn a_number_that_will_not_do_is_refused_with_its_limit() {
    for (line, why) in [
        ("profile = 'caverns'", "did you mean `cavern`?"),
        ("max_floor = 3", "did you mean `max_floors`?"),
        ("max_floors = 2.5", "a whole number from 1 to 64"),
        ("city_chance = nan", "from 0 to 1"),
        ("min_floors = 9", "at most `max_floors`, which is 6"),
        ("ground_level = 40", "above the sea"),
        ("hub_cell = 16", "four times `hub_cell`"),
        ("style = 'gothic'", "one of \"default\""),
        ("assets = 'nowhere'", "nowhere"),
    ] {
        let finished = Folder::new().with("s.toml", format!("{CITIES}{line}")).run("check s.toml");
        assert!(finished.code == Some(2) && finished.stderr.contains(why), "{finished:?}");
    }
}

#[test]
fn a_stored_city_is_the_same_on_any_threads_and_refuses_other_numbers() {
    let folder = Folder::new().with("s.toml", CITIES);
    let pregen = |flags: &str| format!("pregen s.toml --json --radius 4 --center 0,100 {flags}");
    let digest = folder.json(&pregen("--world a --threads 1"))["digest"].clone();
    assert_eq!(folder.json(&pregen("--world b --threads 8"))["digest"], digest);
    let again = folder.json(&pregen("--world a --set dimensions.overworld.cache_entries=9"));
    assert_eq!((&again["digest"], again["generated"].as_u64()), (&digest, Some(0)));
    assert_eq!(folder.json("inspect a --json")["damaged"], 0);
    let other = folder.run(&pregen("--world a --set dimensions.overworld.max_floors=9"));
    assert!(other.code == Some(2) && other.stderr.contains("max_floors = 9"), "{other:?}");
}

#[test]
fn a_blast_leaves_no_water_over_air() {
    let folder = Folder::copy_of("cases/city-hanging-water");
    assert_ne!(folder.probes("scenario.toml"), ["water", "air"]);
}

#[test]
fn a_picture_from_eye_level_has_sky_above_and_ground_below() {
    let folder = Folder::new().with("s.toml", "dimensions.overworld.generator = 'flat'");
    let pixels = |from: &str| {
        folder.assert_says(&format!("map s.toml --png p.png --radius 1 --from {from}"), 0, &[]);
        let file = std::io::Cursor::new(std::fs::read(folder.path("p.png")).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut bytes).unwrap();
        [&bytes[..3], &bytes[bytes.len() - 3..]]
            .map(|it| if it[2] > it[1] { "sky" } else { "grass" })
    };
    assert_eq!(pixels("0,64,0"), ["sky", "grass"]);
    assert_eq!(pixels("0,64,0,90,90"), ["grass", "grass"]);
    folder.assert_says("map s.toml --png p.png --from 0,70,0,0,100", 2, &["pitch"]);
}

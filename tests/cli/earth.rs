//! `generator = "earth"` in scenarios and stored worlds.

use std::process::Stdio;

use crate::folder::Folder;
use crate::served::Served;

const ISLAND: &[u8] = include_bytes!("../../scenarios/data/island.tif");
const EARTH: &str =
    "duration = '1s'\nworld = { view_distance = 2, random_tick_speed = 0 }\nplayers.a.path = [{ at = '0s', x = 0, z = 0 }]
    [dimensions.overworld]\ngenerator = 'earth'\n";
const AT_ISLAND: &str = "source = 'island.tif'\norigin = { lat = 45, lon = -30 }\n";

fn island(keys: &str) -> Folder {
    Folder::new().with("s.toml", format!("{EARTH}{keys}")).with("island.tif", ISLAND)
}

#[test]
fn a_bad_key_or_file_is_refused_at_its_line() {
    for (keys, why) in [
        ("", "`source`"),
        ("source = 'nowhere'", "s.toml:6"),
        ("source = 's.toml'", "no format that is read"),
        ("source = 'ftp://127.0.0.1/{z}/{x}/{y}.png'", "not an HTTP URL"),
        ("source = 'island.tif'\norigin.lat = 95", "from -89 to 89"),
        ("source = 'island.tif'\nmeters_per_block = 1", "did you mean `metres_per_block`?"),
        ("source = 'island.tif'\nmetres_per_block = nan", "s.toml:7"),
        ("source = 'island.tif'\nland_cover = 'none.tif'", "s.toml:7"),
    ] {
        let finished = island(keys).run("check s.toml");
        assert!(finished.code == Some(2) && finished.stderr.contains(why), "{finished:?}");
    }
}

#[test]
fn the_horizon_is_always_sampled_and_each_warning_comes_once() {
    let folder = island(&format!("{AT_ISLAND}vertical_metres_per_block = 4"));
    let run = "run s.toml --json --set generation.fast_path=false --set lod.detail=full --set lod.radius=8";
    let (report, alone) =
        (folder.json(run), folder.json("run s.toml --json --set lod.enabled=false"));
    assert_eq!(
        (&report["lod"]["missing"], &report["generation"]["completed"]),
        (&0.into(), &0.into())
    );
    assert_eq!(report["chunks"]["generated"], alone["chunks"]["generated"]);
    assert_eq!(
        report["lod"]["bytes"],
        folder.json("run s.toml --json --set lod.radius=128")["lod"]["bytes"]
    );
    let stderr = folder.run(run).stderr;
    for phrase in ["open ocean", "vertical_metres_per_block = "] {
        assert_eq!(stderr.matches(phrase).count(), 1, "{stderr}");
    }
}

/// A tile far from the player is damaged, so chunks can be made and the horizon cannot.
fn with_a_bad_tile() -> Folder {
    let folder = island("source = 'tiles'\norigin = { lat = 0.1, lon = -0.3 }");
    std::fs::create_dir_all(folder.path("tiles/8/128")).unwrap();
    folder.with("tiles/8/128/127.png", "not a picture")
}

#[test]
fn data_that_cannot_be_read_fails_the_run_and_is_never_stored() {
    let folder = with_a_bad_tile();
    for arguments in ["run s.toml", "pregen s.toml --world w --radius 1 --center 2000,0"] {
        let finished = folder.run(arguments);
        assert!(finished.code == Some(3) && finished.stderr.contains("127.png"), "{finished:?}");
    }
    assert_eq!(
        folder.json("inspect w --json")["dimensions"]["overworld"]["chunks"].as_u64().unwrap_or(0),
        0
    );
}

#[test]
fn a_client_gets_its_horizon_once_the_data_can_be_read() {
    let folder = with_a_bad_tile();
    let mut server = Served::start(
        folder.command("run s.toml --listen 0 --hold --set lod.enabled=false"),
        "listening on ",
    );
    let mut watch = folder.command(&format!("watch {} --radius 128 --json", server.address));
    let watch = watch.stdout(Stdio::piped()).spawn().unwrap();
    server.await_note("will be tried again");
    std::fs::remove_file(folder.path("tiles/8/128/127.png")).unwrap();
    let watched: serde_json::Value =
        serde_json::from_slice(&watch.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!((&watched["missing"], &watched["interrupted"]), (&0.into(), &false.into()));
}

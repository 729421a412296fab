//! `advise`, on logs whose answers can be worked out by hand.

use serde_json::{Value, json};

use crate::folder::Folder;

const ONLY_PLAYERS: &str = "--set cost.player_ms=4 --set cost.entity_ms=0 --set cost.chunk_ms=0";

/// Two towns of ten, which one player links in sections of 16 chunks but not in smaller ones. Five
/// more are in the nether. Two hours earlier, only one player is online.
fn towns() -> Folder {
    let mut log = "time,player,world,x,z\n2026-03-14 18:00:00,early,world,0,0\n".to_owned();
    for second in (0..120).step_by(10) {
        let time = format!("2026-03-14 20:{:02}:{:02}", second / 60, second % 60);
        let towns = (0..20).map(|n| (format!("<b>p{n}"), "world", n % 2 * 2560));
        let nether = (0..5).map(|n| (format!("n{n}"), "world_nether", 0));
        for (name, world, x) in towns.chain(nether).chain([("link".to_owned(), "world", 1280)]) {
            log += &format!("{time},{name},{world},{},128\n", x + 128);
        }
    }
    Folder::new().with("log.csv", log)
}

fn advice(folder: &Folder, flags: &str) -> Value {
    folder.json(format!("advise log.csv --json {ONLY_PLAYERS} {flags}").trim())
}

#[test]
fn it_finds_the_hour_and_the_exponent_that_parts_two_towns() {
    let advice = advice(&towns(), "--cores 16");
    assert_eq!([&advice["peak_players"], &advice["folia"]["threads"]], [26, 12]);
    assert!(advice["folia"]["grid_exponent"].as_u64() < Some(4), "{advice}");
    assert_eq!([&advice["view_distance"], &advice["simulation_distance"]], [10, 10]);
    assert_eq!(json!([advice["meets"], advice["verdict"]]), json!([true, "helps"]));
    assert_eq!([&advice["forecast"]["tps_p5"], &advice["forecast"]["mspt_max"]], [20.0, 40.0]);
    let current = &advice["current"];
    assert_eq!(
        json!([current["threads"], current["classic_tps"], current["folia_tps"]]),
        json!([2, 9.62, 11.9])
    );
    // A town of 40 ms may grow to 52.6.
    assert!((7..=8).contains(&advice["more_players"].as_i64().unwrap()), "{advice}");
    assert_eq!([&advice["half_costs"]["tps_p5"], &advice["double_costs"]["tps_p5"]], [20.0, 12.5]);
    assert_eq!(advice["places"][0]["players"].as_array().unwrap().len(), 10);
}

#[test]
fn the_text_has_the_lines_to_paste_and_the_page_keeps_names_as_text() {
    let folder = towns();
    let text = folder.run(&format!("advise log.csv --cores 8 --html a.html {ONLY_PLAYERS}")).stdout;
    let page = std::fs::read_to_string(folder.path("a.html")).unwrap();
    let parts = [
        "Folia would help",
        "threaded-regions:\n  threads: 6\n  grid-exponent: ",
        "view-distance=10\n",
        "--mspt",
    ];
    for part in parts {
        assert!(text.contains(part) && page.contains(part), "{part}: {text}");
    }
    folder.run("advise log.csv --html a.html");
    let page = std::fs::read_to_string(folder.path("a.html")).unwrap();
    assert!(page.contains("not needed") && page.contains("&lt;b&gt;p") && !page.contains("<b>p"));
}

#[test]
fn it_shortens_distances_only_as_far_as_it_must_and_says_when_nothing_is_enough() {
    let folder = towns();
    // 441 chunks take 88 ms, 289 take 58, and 169 take 34.
    let shorter = advice(&folder, "--cores 16 --set cost.player_ms=0 --set cost.chunk_ms=0.2");
    assert_eq!([&shorter["view_distance"], &shorter["simulation_distance"]], [10, 6]);
    let hopeless = advice(&folder, "--cores 16 --set cost.player_ms=40");
    assert_eq!(json!([hopeless["meets"], hopeless["view_distance"]]), json!([false, 10]));
    assert!(hopeless["more_players"].as_i64() < Some(0));
}

#[test]
fn a_reading_is_of_the_whole_server_at_its_own_time() {
    let folder = towns();
    for (flags, player_ms) in [
        ("--mspt 52", 2.0),
        ("--mspt 3 --at 2026-03-14T18:00", 3.0),
        ("--set cost.observed={at='121m',mspt=26}", 1.0),
    ] {
        assert_eq!(advice(&folder, flags)["forecast"]["cost"]["player_ms"], player_ms, "{flags}");
    }
    folder.assert_says("advise log.csv --mspt 3 --at 2026-03-14T19:00", 2, &["no rows"]);
    folder.assert_says("advise log.csv --mspt -3", 2, &["--mspt"]);
}

#[test]
fn it_reads_the_servers_folder() {
    let paper = "_version: 29\nthreaded-regions:\n  grid-exponent: 3 # mine\n  threads: 5\nother:\n  threads: 1\n";
    let folder = towns()
        .with(
            "s/server.properties",
            "\u{feff}view-distance = 7\r\n#view-distance=3\r\nsimulation-distance=5\r\n",
        )
        .with("s/config/paper-global.yml", paper)
        .with("s/spigot.yml", "world-settings:\n  default:\n    view-distance: default\n");
    let current = |folder: &Folder| {
        let current = &advice(folder, "--server s")["current"];
        ["view_distance", "simulation_distance", "grid_exponent", "threads"]
            .map(|key| current[key].clone())
    };
    assert_eq!(current(&folder), [7, 5, 3, 5]);
    // On Folia, a reading is of the busiest region.
    assert_eq!(advice(&folder, "--server s --mspt 30")["forecast"]["cost"]["player_ms"], 3.0);

    let folder = folder.with("s/spigot.yml", "world-settings:\n  default:\n    view-distance: 6\n");
    assert_eq!(current(&folder), [6, 5, 3, 5]);
    assert!(folder.run("advise log.csv --server s").stdout.contains("# spigot.yml"));
    let folder = folder.with("s/server.properties", "view-distance=far");
    folder.assert_says("advise log.csv --server s", 2, &["server.properties", "`far`"]);
    folder.assert_says("advise log.csv --server nowhere", 2, &["no server.properties"]);
}

#[test]
fn it_says_when_it_takes_the_server_for_folia_and_when_distances_are_what_helps() {
    let folder = towns().with("s/config/paper-global.yml", "threaded-regions:\n  threads: 4\n");
    let says = |flags: &str| folder.run(&format!("advise log.csv --mspt 80 {flags}")).stdout;
    let folia = says("--cores 8 --server s");
    assert!(
        folia.contains("It runs Folia already") && folia.contains("in the slowest region"),
        "{folia}"
    );
    let paper = says("--cores 8 --server s --set cost.observed.classic=true");
    assert!(paper.contains("Folia would help") && paper.contains("12.5 on one thread"), "{paper}");
    assert!(says("--cores 1").contains("on one thread. With shorter distances too, it gives"));
    let folder = folder.with("s/server.properties", "view-distance=64\n");
    folder.assert_says(
        "advise log.csv --server s",
        2,
        &["server.properties", "`view-distance` must be from 1 to 32"],
    );
}

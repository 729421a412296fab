//! Movement logs as plugins, web maps, spreadsheets and servers write them.

use serde_json::{Value, json};

use crate::folder::Folder;

const QUICK: &str = "--set regions_only=true --json";

fn case(name: &str) -> Folder {
    Folder::copy_of(&format!("cases/{name}"))
}

/// Each player's last dimension, x, y and z.
fn places(folder: &Folder, arguments: &str) -> Value {
    let report = folder.json(&format!("replay {arguments} {QUICK}"));
    let place = |it: &Value| json!([it["dimension"], it["x"], it["y"], it["z"]]);
    report["players"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, it)| (name.clone(), place(it)))
        .collect()
}

fn digest(log: &str) -> Value {
    Folder::new().with("log", log).json(&format!("replay log {QUICK}"))["digest"].take()
}

#[test]
fn a_world_s_number_means_what_worlds_says_and_nothing_else() {
    let folder = case("coreprotect-wid");
    for flags in ["", " --column dimension=wid", " --set traces.log.worlds={1='overworld'}"] {
        folder.assert_says(&format!("replay co_block.csv{flags}"), 2, &["worlds"]);
    }
    let expected = json!({
        "1": ["overworld", 108.0, 64.0, 20.0], "2": ["nether", 108.0, 64.0, 40.0], "3": ["end", 108.0, 64.0, 60.0],
    });
    for worlds in ["{1='overworld',2='nether',3='end'}", "co_world.csv"] {
        assert_eq!(
            places(&folder, &format!("co_block.csv --set traces.log.worlds={worlds}")),
            expected
        );
    }
    let folder = folder
        .with("d.csv", "tick,dimension,x,z\n0,1,0,0")
        .with("w.csv", "tick,world,x,z\n0,1,0,0");
    assert_eq!(places(&folder, "d.csv")["player"][0], "end");
    folder.assert_says("replay w.csv", 2, &["worlds"]);
}

#[test]
fn a_web_map_s_names_and_answers_are_read() {
    let found = places(&case("squaremap-worlds"), "positions.csv");
    assert_eq!([&found["miner"][0], &found["scout"][0]], ["overworld", "nether"]);
    let both = json!({ "miner": ["overworld", 108.0, 64.0, 20.0], "scout": ["overworld", 108.0, 64.0, 40.0] });
    for (name, files) in [
        ("players-array", ["bluemap.jsonl", "dynmap.jsonl", "squaremap.jsonl"]),
        ("position-headers", ["coordinate.csv", "position.csv", "prefixed.csv"]),
    ] {
        files.into_iter().for_each(|file| assert_eq!(places(&case(name), file), both, "{file}"));
    }
    let answers = r#"{"timestamp":1760000000000,"players":[]}
        {"timestamp":1760000002000,"players":[{"name":"<b>A</b>","account":"a","world":"world","x":1,"y":2,"z":3},{"name":"b","account":"b","world":"-some-other-bogus-world-","x":0,"y":64,"z":0}]}"#;
    let folder = Folder::new().with("log", answers);
    assert_eq!(places(&folder, "log"), json!({ "a": ["overworld", 1.0, 2.0, 3.0] }));
    folder.assert_says(&format!("replay log {QUICK}"), 0, &["hidden"]);
}

#[test]
fn a_log_in_chunks_needs_its_scale() {
    let (folder, columns) =
        (case("chunk-coordinates"), "visits.csv --column x=chunk_x --column z=chunk_z");
    folder.assert_says("replay visits.csv", 2, &["scale"]);
    folder.assert_says(&format!("replay {columns} {QUICK}"), 0, &["scale"]);
    let miner = &places(&folder, &format!("{columns} --set traces.log.scale=16"))["miner"];
    assert_eq!([&miner[1], &miner[3]], [1632.0, -800.0]);
    let folder = folder.with("y.csv", "tick,x,y,z\n0,1,70,2");
    assert_eq!(
        places(&folder, "y.csv --set traces.log.scale=16")["player"],
        json!(["overworld", 16.0, 70.0, 32.0])
    );
}

#[test]
fn a_spreadsheet_s_dates_give_the_run_that_seconds_do() {
    for first in [0, 7] {
        let log = |time: fn(f64) -> f64| {
            let row = |step| format!("{},a,{},0\n", time(f64::from(first + step * 5)), step * 20);
            format!("time,player,x,z\n{}", (0..9).map(row).collect::<String>())
        };
        assert_eq!(digest(&log(|it| 45939.5 + it / 86400.0)), digest(&log(|it| 1760000000.0 + it)));
    }
    let uptime =
        Folder::new().with("log", "time,x,z\n45000.123456,0,0\n45001.123456,4,0\n45002.123456,8,0");
    uptime.assert_says("replay log", 2, &["time_unit"]);
}

#[test]
fn a_server_s_log_gives_joins_and_leaves() {
    let folder = case("server-log");
    let expected =
        json!({ "miner": ["overworld", 100.5, 64.0, -20.5], "scout": ["nether", -8.5, 70.0, 3.5] });
    assert_eq!(places(&folder, "latest.log"), expected);
    folder.assert_says(&format!("replay latest.log {QUICK}"), 0, &["too sparse"]);
    let online = |folder: &Folder, ticks: &str| -> Vec<usize> {
        let report = folder.json(&format!("replay latest.log {QUICK} --set snapshots={ticks}"));
        let players = |region: &Value| region["players"].as_array().unwrap().len();
        let snapshots = report["snapshots"].as_array().unwrap().iter();
        snapshots.map(|it| it["regions"].as_array().unwrap().iter().map(players).sum()).collect()
    };
    assert_eq!(online(&folder, "['19s','21s','89s','91s','119s','121s']"), [1, 2, 2, 1, 1, 0]);

    let hard = "[23:59:50 INFO]: ann[/[2001:db8::1]:50001] logged in with entity id 1 at (1.5, 64.0, 2.5)
        \tat some.stack.Trace(Trace.java:1)
        [23:59:52 INFO]: <bob> ann left the game
        [23:59:53 INFO]: [Not Secure] <bob> eve[/192.0.2.1:1] logged in with entity id 2 at (0.0, 0.0, 0.0)
        [00:00:10 INFO]: ann lost connection: Timed out
        [00:00:15 INFO]: ann[/192.0.2.1:2] logged in with entity id 3 at (9.5, 64.0, 2.5)
        [00:00:20 INFO]: Saving chunks";
    let folder = Folder::new().with("latest.log", hard);
    assert_eq!(places(&folder, "latest.log"), json!({ "ann": ["overworld", 9.5, 64.0, 2.5] }));
    assert_eq!(online(&folder, "['19s','22s','26s']"), [1, 0, 1]);
}

#[test]
fn replay_and_check_say_what_they_took_for_what_and_when_rows_are_too_few() {
    let folder = case("position-headers").with("s.toml", "traces.t.file = 'coordinate.csv'");
    let taken = r#"time = "Time", player = "Player", x = "X Coordinate""#;
    let replayed = folder.assert_says(&format!("replay coordinate.csv {QUICK}"), 0, &[taken]);
    assert!(!replayed.stderr.contains("sparse"));
    assert!(folder.run("check s.toml").stdout.contains(taken));
    let folder = folder.with("coordinate.csv", "tick,x,z\n0,0,0\n6000,9,0\n12000,99,0");
    for gap in ["30s", "10m"] {
        folder.assert_says(&format!("check s.toml --set traces.t.gap={gap}"), 0, &["too sparse"]);
    }
}

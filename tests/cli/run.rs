//! `run`, `replay` and `map`.

use std::path::Path;

use serde_json::{Value, json};

use crate::folder::Folder;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const FLAT: &str =
    "[world]\nview_distance = 2\n[lod]\nradius = 4\n[dimensions.overworld]\ngenerator = 'flat'\n";

fn shipped(name: &str) -> Folder {
    Folder::new().with("s.toml", std::fs::read(format!("{ROOT}/scenarios/{name}")).unwrap())
}

#[test]
fn every_lockstep_scenario_meets_its_expectations() {
    let mut ran = 0;
    let list = |folder| std::fs::read_dir(Path::new(ROOT).join(folder)).unwrap();
    for entry in list("scenarios").chain(list("scenarios/load")) {
        let path = entry.unwrap().path();
        if path.is_dir() {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.contains("[expect]"), "{path:?} expects nothing");
        // These are about speed, which `cargo bench` checks.
        let is_timed =
            text.contains("clock = \"realtime\"") || path.parent().unwrap().ends_with("load");
        let command = if is_timed { "check" } else { "run" };
        let output = Folder::new().command(command).arg(&path).output().unwrap();
        assert!(output.status.success(), "{path:?}: {output:?}");
        ran += usize::from(command == "run");
    }
    assert!(ran >= 3);
}

#[test]
fn the_tour_shows_joins_a_merge_a_split_and_another_dimension() {
    let summary = shipped("tour.toml").run("run s.toml").stdout;
    for words in ["joined", "regions merged", "region split", "teleported to nether", "passed"] {
        assert!(summary.contains(words), "no {words:?} in {summary}");
    }
}

#[test]
fn a_busy_world_has_one_digest_however_it_is_divided() {
    let folder = shipped("busy.toml");
    let report = |flags: &str| folder.json(&format!("run s.toml --json {flags}"));
    let first = report("--threads 1");
    assert_eq!(first["passed"], true, "{}", first["expectations"]);
    let second = report("--threads 2");
    assert_eq!((&first["digest"], &first["regions"]), (&second["digest"], &second["regions"]));
    for flags in [
        "--threads 8",
        "--set regions.section_shift=2",
        "--set regions.section_shift=5",
        "--set regions.single=true",
    ] {
        assert_eq!(report(flags)["digest"], first["digest"], "{flags}");
    }
    assert_ne!(report("--set events.1.block=minecraft:dirt")["digest"], first["digest"]);
}

#[test]
fn two_spellings_of_a_log_give_one_digest() {
    let digest = |log: &str, columns: &str| {
        let contents = std::fs::read(format!("{ROOT}/tests/data/logs/{log}")).unwrap();
        let command = format!("replay {log} --json --set world.view_distance=2{columns}");
        Folder::new().with(log, contents).json(&command)["digest"].clone()
    };
    let columns = " --column time=时间 --column player=玩家 --column dimension=维度";
    let (server, client) = (digest("server.csv", ""), digest("client.csv", ""));
    assert_eq!(server, digest("server-localised.csv", columns));
    assert_eq!(client, digest("client.jsonl", ""));
    assert_ne!(server, client);
}

#[test]
fn a_probe_and_a_snapshot_show_the_state_after_their_tick() {
    let scenario = format!(
        "snapshots = ['0t', '3t']\n{FLAT}
        [players.a]
        path = [{{ at = '0t', x = 1.5, z = 2 }}, {{ at = '3t', x = 9000, z = 2, teleport = true }}]
        [[events]]\nat = '2t'\ndo = 'probe'\npos = [-500, 64, 0]
        [[events]]\nat = '2t'\ndo = 'set_block'\npos = [-500, 64, 0]\nblock = 'oak_log'"
    );
    let report = Folder::new()
        .with("s.toml", scenario)
        .json("run s.toml --json --set world.unload_delay=0t");
    assert_eq!(report["probes"][0]["block"], "minecraft:oak_log[axis=y]");
    let regions = |index: usize| report["snapshots"][index]["regions"].as_array().unwrap().clone();
    let (before, after) = (regions(0), regions(1));
    assert_eq!(
        (before.len(), &before[0]["chunks"], &before[0]["players"]),
        (1, &json!(25), &json!(["a"]))
    );
    assert_eq!((after.len(), &after[0]["chunks"]), (1, &json!(25)));
    assert_ne!(before[0]["id"], after[0]["id"]);
    let player = &report["players"]["a"];
    assert_eq!(
        (&player["x"], &player["y"], &player["tps"]),
        (&json!(9000.0), &json!(64.0), &Value::Null)
    );
}

#[test]
fn a_pause_holds_for_a_player_who_joins_in_its_tick() {
    let scenario = "generation.radius = 8\nlod.radius = 8\nevents = [{ do = 'pause_generation' }]
        players.a.path = [{ at = '0t', x = 0, z = 0 }]\ndimensions.overworld.generator = 'flat'";
    let generation =
        &Folder::new().with("s.toml", scenario).json("run s.toml --json")["generation"];
    assert_eq!(
        [&generation["completed"], &generation["skipped"], &generation["remaining"]],
        [0, 0, 208]
    );
}

#[test]
fn a_failed_expectation_exits_with_1() {
    let folder = Folder::new().with("s.toml", format!("{FLAT}[expect]\n'regions.merges' = '>= 1'"));
    let finished = folder.run("run s.toml");
    assert_eq!(finished.code, Some(1), "{finished:?}");
}

#[test]
fn after_a_panic_event_there_is_one_restart_and_an_earlier_edit_is_in_place() {
    let scenario = format!(
        "duration = '1s'\n{FLAT}
        [players.a]\npath = [{{ at = '0t', x = 0, z = 0 }}]
        [[events]]\nat = '1t'\ndo = 'set_block'\npos = [1, 70, 1]\nblock = 'gold_block'
        [[events]]\nat = '5t'\ndo = 'panic'\npos = [1, 70, 1]
        [[events]]\nat = '15t'\ndo = 'probe'\npos = [1, 70, 1]"
    );
    let folder = Folder::new().with("s.toml", scenario);
    for clock in ["lockstep", "realtime"] {
        let report = folder.json(&format!("run s.toml --json --clock {clock}"));
        assert_eq!(report["regions"]["restarts"], 1, "{clock}");
        assert_eq!(report["probes"][0]["block"], "minecraft:gold_block", "{clock}");
    }
}

#[cfg(unix)]
#[test]
fn a_held_run_reports_when_it_is_told_to_stop() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    use rustix::process::{Pid, Signal, kill_process};

    let folder = Folder::new().with("s.toml", format!("{FLAT}[swarms.bots]\ncount = 2"));
    let mut command = folder.command("run s.toml --json --hold");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(notes.next().unwrap().unwrap().contains("Ctrl-C"));
    // As `timeout` does, with one signal for the process and one for its group.
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &report["regions"]["final"]), (Some(0), &json!(2)));
}

#[test]
fn map_writes_a_picture_of_the_size_asked_for() {
    let folder = Folder::new().with("s.toml", "seed = 3");
    let finished = folder.run("map s.toml --png m.png --radius 2 --center -100,-200");
    assert_eq!(finished.code, Some(0), "{finished:?}");
    let file = std::io::Cursor::new(std::fs::read(folder.path("m.png")).unwrap());
    assert_eq!(png::Decoder::new(file).read_info().unwrap().info().size(), (80, 80));
}

#[test]
fn scripted_players_read_their_feeds_and_the_world_cannot_tell() {
    let scenario = format!(
        "duration = '2s'\n{FLAT}[swarms.bots]\ncount = 2\nbehaviour = 'idle'\ncenter = [9000, 0]\nfeed = true
        [players.ann]\npath = [{{ x = 0 }}, {{ at = '1s', x = 5000, teleport = true }}]\nfeed = true
        [traces.log]\nfile = 'log.csv'\nfeed = true"
    );
    let log = "time,player,x,z\n0,bob,-9000,0\n2,bob,-9000,0\n";
    let folder = Folder::new().with("s.toml", scenario).with("log.csv", log);
    let run = "run s.toml --json --set world.mobs_per_player=0";
    let read = folder.json(run);
    // Each view is a reset, 25 chunks and the player, and one of the four players has two.
    assert_eq!(read["feeds"], json!({ "items": 5 * 27, "resets": 1 }));
    let off =
        ["swarms.bots", "players.ann", "traces.log"].map(|it| format!("--set {it}.feed=false"));
    let unread = folder.json(&format!("{run} {}", off.join(" ")));
    assert_eq!((&unread["feeds"]["items"], &unread["digest"]), (&json!(0), &read["digest"]));
}

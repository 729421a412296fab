//! `--dashboard`, `--html`, `--events` and the logs.

use std::io::{Cursor, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::folder::Folder;
use crate::served::Served;

const HOSTILE: &str = "</script><img src=x onerror=alert(1)>";
/// The hostile player links ann and bob from tick 5 to tick 10.
const BRIDGE: &str = "duration = '20t'\nlod.enabled = false
    world = { view_distance = 1, unload_delay = '0s' }
    dimensions.overworld.generator = 'flat'
    players.ann.path = [{ x = 128, z = 128 }]\nplayers.bob.path = [{ x = 1664, z = 128 }]
    [players.'</script><img src=x onerror=alert(1)>']
    path = [{ at = '5t', x = 896, z = 128 }]\n";

fn bridge() -> Folder {
    Folder::new().with("s.toml", format!("{BRIDGE}leave = '10t'")).with("stay.toml", BRIDGE)
}

pub(crate) fn data_of(folder: &Folder, page: &str) -> Value {
    let page = std::fs::read_to_string(folder.path(page)).unwrap();
    assert!(!page.contains("<img src=x"));
    let data = page.split_once(r#"id="data">"#).unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str(data).unwrap()
}

#[test]
fn events_and_the_html_report_tell_one_story_and_change_nothing() {
    let folder = bridge().with("e.jsonl", "older and longer".repeat(9000));
    let report = folder.json("run s.toml --json --events e.jsonl --html r.html");
    assert_eq!(report["digest"], folder.json("run s.toml --json")["digest"]);

    let lines = std::fs::read_to_string(folder.path("e.jsonl")).unwrap();
    let events: Vec<Value> =
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let of_kind = |kind| events.iter().filter(move |it| it["event"] == kind).collect::<Vec<_>>();
    let ([merge], [split]) = (&of_kind("regions_merged")[..], &of_kind("region_split")[..]) else {
        panic!("{lines}")
    };
    for (event, tick, kind) in [(merge, 5, "joined"), (split, 10, "left")] {
        let cause = &event["cause"];
        assert_eq!(
            json!([event["tick"], cause["kind"], cause["player"]]),
            json!([tick, kind, HOSTILE])
        );
        assert_eq!(cause["others"], json!(["ann", "bob"]));
    }
    assert_eq!(of_kind("player_left").len(), 1, "the shutdown is not part of the story");

    let data = data_of(&folder, "r.html");
    assert_eq!((&data["events"], &data["report"]), (&json!(events), &report));
    let frames = data["frames"].as_array().unwrap().iter();
    let regions: Vec<_> =
        frames.map(|it| json!([it["tick"], it["regions"].as_array().unwrap().len()])).collect();
    assert_eq!(json!(regions), json!([[0, 2], [5, 1], [10, 2], [15, 2], [19, 2]]));
    assert!(!data["tiles"].as_object().unwrap().is_empty());
}

#[test]
fn no_output_overwrites_an_input_or_is_lost_in_silence() {
    let folder = bridge().with("log.csv", "tick,x,z\n0,0,0\n").with("old.jsonl", "kept");
    for (arguments, why) in [
        ("run s.toml --html ./s.toml", "uses it already"),
        ("replay log.csv --events log.csv", "uses it already"),
        ("run s.toml --html a --events a", "uses it already"),
        ("run s.toml --events nowhere/e", "its folder does not exist"),
        ("run s.toml --dashboard nonsense", "HOST:PORT"),
        ("run s.toml --events old.jsonl --base nowhere", "nowhere"),
    ] {
        let finished = folder.run(arguments);
        assert!(finished.code == Some(2) && finished.stderr.contains(why), "{finished:?}");
    }
    assert_eq!(std::fs::read_to_string(folder.path("old.jsonl")).unwrap(), "kept");
    if cfg!(target_os = "linux") {
        let full = folder.run("run s.toml --events /dev/full");
        assert!(full.code == Some(3) && full.stdout.contains("digest"), "{full:?}");
    }
}

#[test]
fn the_dashboard_shows_the_chain_and_is_read_only_and_local() {
    let folder = bridge();
    let server = Served::dashboard(folder.command("run stay.toml --dashboard 0 --hold"));
    assert!(server.address.starts_with("127.0.0.1:"));
    let state = server.json_when("/data/state", |it| it["frame"]["tick"] == 20);
    let region = &state["frame"]["regions"][0];
    assert_eq!(region["players"][0], json!({ "name": HOSTILE, "x": 896, "y": 64, "z": 128 }));
    assert_eq!(region["links"], json!([[0, 1], [0, 2]]));
    assert_eq!(region["keystones"], json!([{ "index": 0, "parts": [1, 1], "at_once": true }]));
    assert_eq!(region["rects"], json!([[-256, -256, 9 * 256, 3 * 256]]));
    let later = server.json_when(&format!("/data/state?events={}", state["next_events"]), |_| true);
    assert!(state["events"] != json!([]) && later["events"] == json!([]));

    let (status, picture) = server.get("/data/tiles/0/0/-1/5");
    let picture = png::Decoder::new(Cursor::new(picture)).read_info().unwrap();
    assert_eq!((status, picture.info().size()), (200, (128, 128)));
    for (path, status) in [
        ("/data/tiles/0/8/915/-916", 200),
        ("/data/tiles/0/200/0/0", 204),
        ("/data/tiles/9/0/0/0", 204),
        ("/data/tiles/0/8/-2147483648/0", 204),
        ("/data/tiles/0/0/x/0", 400),
        ("/data/state?events=-1", 400),
        ("/../Cargo.toml", 404),
    ] {
        assert_eq!(server.get(path).0, status, "{path}");
    }
    assert_eq!(server.request("POST /data/state", "localhost:1").0, 405);
    assert_eq!(server.request("GET /data/state", "elsewhere.example").0, 403);
    let taken = folder.run(&format!("run s.toml --dashboard {}", server.address));
    assert!(taken.code == Some(2) && taken.stderr.contains("cannot listen"), "{taken:?}");
}

#[test]
fn the_dashboard_names_the_slow_region_its_slow_phase_and_the_frontier() {
    let scenario = "clock = 'realtime'\nduration = '2m'\nworld.view_distance = 1
        dimensions.overworld.generator = 'flat'\nlod.radius = 8
        generation = { radius = 8, min_tps = 0 }
        players.ann.path = [{ x = 0, z = 0 }]
        events = [{ do = 'lag', pos = [0, 0], millis = 100, for = '2m' }]";
    let folder = Folder::new().with("s.toml", scenario);
    let server = Served::dashboard(folder.command("run s.toml --dashboard 0"));
    let state = server.json_when("/data/state", |it| {
        it["frame"]["regions"][0]["tps"].as_f64().is_some_and(|tps| tps < 11.0)
            && it["generation"]["completed"] == 13 * 16
    });
    let phases = server.json_when("/data/run", |_| true)["phases"].clone();
    let tasks = phases.as_array().unwrap().iter().position(|it| it == "tasks").unwrap();
    assert!(state["frame"]["regions"][0]["phases"][tasks].as_f64().unwrap() > 50.0, "{state}");
    let area = |rect: &Value| rect[2].as_i64().unwrap() * rect[3].as_i64().unwrap();
    server.json_when("/data/state", |it| {
        it["frame"]["frontiers"][0]["done"].as_array().unwrap().iter().map(area).sum::<i64>()
            == 13 * 64 * 64
    });
}

#[test]
fn spans_cover_ticks_merges_splits_and_batches() {
    let folder = bridge();
    let output =
        folder.command("run s.toml").env("RUST_LOG", "chunkloom_actors=trace").output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    for span in ["tick{region=", "merge{survivor=", "split{region=", "batch{chunks="] {
        assert!(
            log.lines().any(|line| line.contains(span) && line.contains("time.busy")),
            "{span}"
        );
    }
}

#[test]
fn control_characters_in_a_name_never_reach_the_terminal() {
    let folder = Folder::new()
        .with("player.toml", "players.\"a\\u001b[2J\\u009b\".path = [{ x = 0, z = 0 }]")
        .with("swarm.toml", "swarms.\"a\\u001b[2J\".count = 1")
        .with("named.toml", "name = \"a\\u001b[2J\\u009b\\u007f\"")
        .with("log.csv", "tick,player,x,z\n0,a\x1b[2J,0,0\n");
    for command in ["run player.toml", "run swarm.toml", "run named.toml", "replay log.csv"] {
        for flags in ["", " --json"] {
            let finished = folder.run(&format!("{command}{flags}"));
            let text = finished.stdout + &finished.stderr;
            assert!(
                text.contains("[2J") && !text.contains(|c: char| c.is_control() && c != '\n'),
                "{text:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs prometheus and promtool"]
fn prometheus_accepts_the_metrics_and_has_data_for_every_query_of_the_grafana_dashboard() {
    let scenario = "clock = 'realtime'\nduration = '5m'\nworld.view_distance = 2
        generation = { radius = 64, max_rate = 100 }\nlod.radius = 64
        players.ann.path = [{ x = 0, z = 0 }, { at = '5m', x = 9000, z = 0 }]";
    let folder = Folder::new().with("s.toml", scenario);
    let engine = Served::dashboard(folder.command("run s.toml --dashboard 0"));

    let mut lint =
        Command::new("promtool").args(["check", "metrics"]).stdin(Stdio::piped()).spawn().unwrap();
    lint.stdin.take().unwrap().write_all(&engine.get("/metrics").1).unwrap();
    assert!(lint.wait().unwrap().success());

    let example = include_str!("../../docs/prometheus.yml");
    let config = example.replace("127.0.0.1:9100", &engine.address).replace(": 5s", ": 1s");
    let folder = folder.with("prometheus.yml", config);
    // It does not say which port it got for port 0.
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut command = Command::new("prometheus");
    command
        .current_dir(folder.path(""))
        .args(["--config.file=prometheus.yml", "--storage.tsdb.path=data"]);
    command.arg(format!("--web.listen-address={address}"));
    let mut prometheus = Served::start(command, "Server is ready");
    prometheus.address = address.to_string();

    let grafana: Value = serde_json::from_str(include_str!("../../docs/grafana.json")).unwrap();
    let targets =
        grafana["panels"].as_array().unwrap().iter().filter_map(|it| it["targets"].as_array());
    let queries: Vec<_> = targets.flatten().map(|it| it["expr"].as_str().unwrap()).collect();
    assert!(queries.len() > 20);
    for query in queries {
        let query = query.replace("$__rate_interval", "30s").replace("$instance", &engine.address);
        let encoded: String = query.bytes().map(|byte| format!("%{byte:02x}")).collect();
        println!("{query}");
        prometheus.json_when(&format!("/api/v1/query?query={encoded}"), |answer| {
            let mut results = answer["data"]["result"].as_array().into_iter().flatten();
            results.any(|it| it["value"][1] != "NaN")
        });
    }
}

fn drive(browser: &str, files: &[&str]) {
    let mut node = Command::new("node");
    node.args(["--test", "--test-concurrency=1", "--test-reporter=spec"])
        .args(files)
        .env("BROWSER", browser);
    node.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser"));
    assert!(node.env("CHUNKLOOM", env!("CARGO_BIN_EXE_chunkloom")).status().unwrap().success());
}

#[test]
#[ignore = "needs chromium, node, and `npm ci` in tests/browser and tests/minecraft"]
fn chromium_drives_the_dashboard_and_the_html_report() {
    drive("chromium", &[]);
}

#[test]
#[ignore = "needs firefox, node, and `npm ci --prefix tests/browser`"]
fn firefox_drives_the_dashboard_and_the_html_report() {
    drive("firefox", &["dashboard.test.mjs", "report.test.mjs"]);
}

//! Halts, hangs and failed saves, in `/healthz`, the metrics, the log and the report.

use std::process::Command;

use chunkloom::{BlockPos, BlockState, Dimension, Engine};
use serde_json::{Value, json};

use crate::folder::Folder;
use crate::observe::data_of;
use crate::process::{Process, until};
use crate::served::{Served, request};

const TWO_REGIONS: &str = "clock = 'realtime'\nduration = '5m'\nlod.enabled = false
    world.view_distance = 2\ndimensions.overworld.generator = 'flat'
    players.ann.path = [{}]\nplayers.bob.path = [{ x = 9000 }]\n";
const HALT: &str = "events = [{ at = '5t', do = 'panic', pos = [0, 0] },
    { at = '10t', do = 'panic', pos = [0, 0] }, { at = '15t', do = 'panic', pos = [0, 0] }]";
const HANG: &str = "events = [{ at = '1s', do = 'lag', pos = [0, 0], millis = 60000, for = '5t' }]";

fn text(server: &Served, path: &str) -> (u16, String) {
    let (status, body) = server.get(path);
    (status, String::from_utf8(body).unwrap())
}

/// What `/healthz` says once it is 503, and the metrics then.
fn sick(events: &str) -> (String, String) {
    let folder = Folder::new().with("s.toml", format!("{TWO_REGIONS}{events}"));
    let server = Served::dashboard(folder.command("run s.toml --dashboard 0 --threads 2"));
    until("503", || server.get("/healthz").0 == 503);
    (text(&server, "/healthz").1, text(&server, "/metrics").1)
}

#[test]
fn a_world_that_ticks_is_healthy() {
    let folder = Folder::new().with("s.toml", TWO_REGIONS);
    let server = Served::dashboard(folder.command("run s.toml --dashboard 0"));
    server.json_when("/data/state", |it| it["frame"]["regions"][1]["players"][0]["x"].is_number());
    assert_eq!(text(&server, "/healthz"), (200, "ok\n".to_owned()));
}

#[test]
fn a_halt_shows_with_its_reason() {
    let (reason, metrics) = sick(HALT);
    assert!(
        reason.contains("(overworld, ann) has halted") && reason.contains("`panic` event"),
        "{reason}"
    );
    for line in ["chunkloom_tps_min 0\n", "chunkloom_regions_halted 1\n"] {
        assert!(metrics.contains(line), "{line}");
    }
    assert!(!metrics.contains("chunkloom_regions_slow 0"));
}

#[test]
fn a_hang_shows_with_its_phase() {
    let (reason, metrics) = sick(HANG);
    assert!(reason.contains("(overworld, ann) is hung") && reason.contains("in tasks"), "{reason}");
    assert!(
        metrics.contains("chunkloom_regions_hung 1\n") && metrics.contains("chunkloom_tps_min 0.")
    );
}

#[test]
fn a_run_that_ends_or_is_stopped_in_a_hang_reports_it() {
    for (flags, is_stopped) in
        [("--set duration=2s", false), ("--clock lockstep", true), ("--hold", true)]
    {
        let folder = Folder::new().with("s.toml", format!("{TWO_REGIONS}{HANG}"));
        let mut run = Process::start(folder.command(&format!("run s.toml --html r.html {flags}")));
        if is_stopped {
            run = run.once_it_says("has not ended");
        }
        let (code, summary) = if is_stopped { run.stop() } else { run.wait() };
        assert_eq!(code, Some(3), "{flags}: {}", run.notes());
        assert!(
            summary.contains("(ann) hung in tasks") && summary.contains("2 players"),
            "{summary}"
        );
        let report = &data_of(&folder, "r.html")["report"];
        assert_eq!([&report["passed"], &report["run"]["ended_hung"]], [false, true]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failed_save_shows_with_its_reason() {
    let folder = Folder::new();
    let engine = Engine::builder().world_folder(folder.path("w")).start().await.unwrap();
    let dashboard = engine.dashboard(([127, 0, 0, 1], 0).into()).unwrap();
    std::fs::write(folder.path("w/region"), "in the way").unwrap();
    engine.set_block(&Dimension::OVERWORLD, BlockPos::new(0, -60, 0), BlockState::AIR).unwrap();
    if engine.step(2).await.is_ok() {
        engine.save().await.unwrap_err();
    }
    let (status, reason) = request(&dashboard.address().to_string(), "GET /healthz", "localhost");
    let reason = String::from_utf8(reason).unwrap();
    assert!(status == 503 && reason.contains("region"), "{status} {reason}");
}

#[test]
fn the_log_tells_of_the_start_joins_saves_failures_and_the_stop() {
    let folder = Folder::new().with("s.toml", format!("{TWO_REGIONS}{HALT}"));
    let run = "run s.toml --world w --set duration=2s --dashboard 0";
    let phrases = [
        "has started",
        "ann and bob joined",
        "has halted",
        "the world is saved",
        "stopped after 2s",
    ];
    let plain = folder.assert_says(run, 0, &phrases).stderr;
    let timed =
        plain.lines().filter_map(|line| line.split(' ').next()?.parse::<jiff::Timestamp>().ok());
    assert!(timed.count() >= phrases.len(), "{plain}");

    let lines = folder.assert_says(&format!("{run} --log-format json"), 0, &phrases).stderr;
    for line in lines.lines() {
        let entry: Value = serde_json::from_str(line).unwrap();
        assert!(
            ["timestamp", "level", "message"].iter().all(|key| entry[key].is_string()),
            "{line}"
        );
    }
    assert!(lines.contains("dashboard at http://"));
}

#[test]
fn a_report_has_a_frame_of_each_merge_and_of_the_forecasts_limit() {
    let folder = Folder::new();
    let scenario = concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/capacity.toml");
    let mut command = folder.command("run --html r.html --set traces.server.busiest=1h");
    assert!(command.arg(scenario).output().unwrap().status.code() < Some(2));
    let data = data_of(&folder, "r.html");
    let regions_at = |tick: &Value| {
        let mut frames = data["moments"].as_array().unwrap().iter();
        frames.rfind(|it| it["tick"] == *tick).unwrap()["regions"].as_array().unwrap()
    };
    let merges =
        data["events"].as_array().unwrap().iter().filter(|it| it["event"] == "regions_merged");
    assert!(merges.clone().count() > 10);
    for merge in merges {
        assert!(regions_at(&merge["tick"]).iter().all(|it| it["id"] != merge["absorbed"]));
    }
    let largest = &data["report"]["forecast"]["largest"];
    let mut sizes =
        regions_at(&largest["tick"]).iter().map(|it| it["players"].as_array().unwrap().len());
    assert!(sizes.any(|size| json!(size) == largest["players"]));
}

#[test]
#[ignore = "needs promtool"]
fn prometheus_fires_the_alert_rules_when_it_should() {
    let mut promtool = Command::new("promtool");
    promtool.args(["test", "rules", "alerts.test.yml"]);
    assert!(
        promtool
            .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/deploy"))
            .status()
            .unwrap()
            .success()
    );

    let folder = Folder::new().with("s.toml", TWO_REGIONS);
    let metrics =
        text(&Served::dashboard(folder.command("run s.toml --dashboard 0")), "/metrics").1;
    let words = include_str!("../../docs/deploy/alerts.yml")
        .split(|c: char| !c.is_alphanumeric() && c != '_');
    for name in words.filter(|word| word.starts_with("chunkloom_")) {
        assert!(metrics.contains(&format!("\n{name}")), "{name}");
    }
}

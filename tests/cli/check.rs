//! `chunkloom check` on scenarios that are sound.

use crate::folder::Folder;
use serde_json::{Value, json};

const SCENARIO: &str = "name = 'höhle'\n[world]\nview_distance = 2\n[players.a]\n";

fn estimate(folder: &Folder, arguments: &str) -> Value {
    let finished = folder.run(&format!("check --json {arguments}"));
    assert_eq!(finished.code, Some(0), "{}", finished.stderr);
    serde_json::from_str(&finished.stdout).unwrap()
}

#[test]
fn the_estimate_follows_the_scenario_and_its_overrides() {
    let folder = Folder::new().with("s.toml", SCENARIO);
    assert_eq!(estimate(&folder, "s.toml")["peak_loaded"], 25);
    assert_eq!(estimate(&folder, "s.toml --set world.view_distance=1")["peak_loaded"], 9);
}

#[test]
fn a_log_is_found_beside_its_scenario() {
    let folder = Folder::new()
        .with("in/s.toml", "traces.t.file = 'log.csv'")
        .with("in/log.csv", include_str!("../data/logs/server.csv"));
    assert_eq!(estimate(&folder, "in/s.toml")["players"], 8);
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let folder = Folder::new().with("s.toml", SCENARIO);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = folder.command("check s.toml").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

/// Two hours across midnight. Ann plays throughout, and Bob and Cy take turns in the first.
fn evening() -> Folder {
    let rows = ["09T23:10,ann", "10T00:10,ann", "09T23:20,bob", "09T23:30,bob", "09T23:40,cy"];
    let rows = rows.map(|row| format!("2025-10-{},0,0\n", row.replace(',', ":00+02:00,")));
    Folder::new()
        .with("s.toml", "[traces.t]\nfile = 'log.csv'\ngap = '1h'\n")
        .with("log.csv", format!("time,player,x,z\n{}", rows.concat()))
}

#[test]
fn a_log_is_described_hour_by_hour() {
    let (from, to) = ("2025-10-09T23:10:00+02:00", "2025-10-10T00:10:00+02:00");
    let hours = json!([
        { "from": "2025-10-09T23:00:00+02:00", "peak": 2, "distinct": 3 },
        { "from": "2025-10-10T00:00:00+02:00", "peak": 1, "distinct": 1 },
    ]);
    let expected = json!([{
        "trace": "t", "file": "log.csv", "from": from, "to": to, "span_s": 3600.0,
        "rows": 5, "players": 3, "window": null, "hours": hours,
    }]);
    assert_eq!(estimate(&evening(), "s.toml")["logs"], expected);
    let text = evening().run("check s.toml").stdout;
    assert!(text.contains(&format!("span  {from} to {to} (60m00s)")), "{text}");
    assert!(text.contains(&format!("Thu 2025-10-09{:>72}\n  Fri 2025-10-10  1\n", 3)), "{text}");
}

#[test]
fn the_busiest_window_is_named_so_that_it_can_be_pinned() {
    let finished = evening().run("check s.toml --set traces.t.busiest=10m");
    let (from, to) = ("2025-10-09T23:20:00+02:00", "2025-10-09T23:30:00+02:00");
    let note = format!("note: log.csv: the busiest window is from = \"{from}\", to = \"{to}\"\n");
    assert_eq!(finished.stderr, note);
    let pinned = format!("check s.toml --set traces.t.from={from} --set traces.t.to={to}");
    assert_eq!(evening().run(&pinned).stdout, finished.stdout);
    assert!(finished.stdout.contains("(10m00s): 1 row, 2 players"), "{finished:?}");
}

#[cfg(unix)]
#[test]
fn a_pipe_is_read_unless_it_has_a_window() {
    let folder = Folder::new().with("s.toml", "traces.t.file = '/dev/stdin'");
    let check = |arguments| {
        let (reader, mut writer) = std::io::pipe().unwrap();
        std::io::Write::write_all(&mut writer, b"tick,x,z\n0,0,0\n").unwrap();
        drop(writer);
        let output = folder.command(arguments).stdin(reader).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(check("check s.toml"), (Some(0), String::new()));
    for arguments in ["check s.toml --set traces.t.to=1s", "sweep s.toml --vary traces.t.gap=1s,2s"]
    {
        let (code, message) = check(arguments);
        assert!(code == Some(2) && message.contains("pipe"), "{message}");
    }
}

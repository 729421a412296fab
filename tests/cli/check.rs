//! `chunkloom check` on scenarios that are sound.

use crate::folder::Folder;
use serde_json::Value;

const SCENARIO: &str = "name = 'höhle'\n[world]\nview_distance = 2\n[players.a]\n";

fn estimate(folder: &Folder, arguments: &str) -> Value {
    let finished = folder.run(&format!("check --json {arguments}"));
    assert_eq!(finished.code, Some(0), "{}", finished.stderr);
    serde_json::from_str(&finished.stdout).unwrap()
}

#[test]
fn a_scenario_reads_the_same_however_it_was_saved() {
    let windows = format!("\u{feff}{}", SCENARIO.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder =
        Folder::new().with("clean", SCENARIO).with("windows", windows).with("utf16", utf16);
    let clean = estimate(&folder, "clean");
    assert_eq!(clean["peak_loaded"], 25);
    assert_eq!(estimate(&folder, "windows"), clean);
    assert_eq!(estimate(&folder, "utf16"), clean);
    assert_eq!(estimate(&folder, "clean --set world.view_distance=1")["peak_loaded"], 9);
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

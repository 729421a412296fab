//! `serve`, and the gateway's settings. What a client sees is tested in `tests/minecraft`.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::folder::Folder;
use crate::served::Served;

/// Types `lines` on a server's terminal, and then `stop`. Returns its report and its standard error.
fn serve(folder: &Folder, arguments: &str, lines: &str) -> (Value, String) {
    let mut command = folder.command(&format!("serve --json {arguments}"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut server = command.spawn().unwrap();
    server.stdin.take().unwrap().write_all(format!("{lines}\nstop\n").as_bytes()).ok();
    let output = server.wait_with_output().unwrap();
    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{notes}");
    (serde_json::from_slice(&output.stdout).unwrap(), notes)
}

#[test]
fn a_stored_world_is_served_with_no_scenario_whatever_its_generator() {
    let cities = "seed = -5\n[dimensions.overworld]\ngenerator = 'cities'\nprofile = 'floating'\nvine_chance = 0.25";
    let earth = Folder::copy_of("cases/ascii-grid");
    for (folder, seed) in [(Folder::new().with("scenario.toml", cities), -5), (earth, 0)] {
        folder.json("pregen scenario.toml --world w --radius 0 --json");
        let manifest = || std::fs::read_to_string(folder.path("w/chunkloom.json")).unwrap();
        let before = manifest();
        let (report, notes) = serve(&folder, "--world w --minecraft 0", "/save");
        assert_eq!((&report["seed"], &report["run"]["interrupted"]), (&seed.into(), &false.into()));
        assert!(notes.contains("Saved") && !notes.contains("warning"), "{notes}");
        assert_eq!(manifest(), before);
    }
}

#[test]
fn the_terminal_answers_as_text() {
    let folder = Folder::new().with("s.toml", "world.view_distance = 0\nswarms.bots.count = 2");
    let lines = "time set noon\nlsit\ntp\n\u{1b}[2J\ngamemode creative\nkick nobody";
    let (_, notes) = serve(&folder, "s.toml --minecraft 0", lines);
    for phrase in
        ["is 6000", "did you mean /list?", "Usage: /tp", "\\u{1b}", "Name a player", "`nobody`"]
    {
        assert!(notes.contains(phrase), "{phrase}: {notes}");
    }
    assert!(!notes.contains('\u{1b}'));
}

#[test]
fn mistakes_are_refused_before_a_world_is_made() {
    let folder = Folder::new().with("s.toml", "").with("notes.csv", "mine\n");
    for (flags, phrase) in [
        ("--set minecraft.auth=velocity", "CHUNKLOOM_VELOCITY_SECRET"),
        ("--set minecraft.game_mode=survival", "`game_mode` cannot be"),
        ("--set minecraft.operators=[\"§\"]", "a player's name or UUID"),
        ("--set minecraft.compression_threshold=-2", "from -1"),
        ("--set minecraft.session_server=mojang", "an HTTP address"),
        ("--set world.motd=hi", "belongs in `[minecraft]`"),
        ("--set regions_only=true", "needs an engine"),
        ("--clock lockstep", "real time"),
        ("--record notes.csv", "something other than a recording"),
    ] {
        folder.assert_says(&format!("serve s.toml --world w --minecraft 0 {flags}"), 2, &[phrase]);
    }
    folder.assert_says("run s.toml --record log.csv", 2, &["add --minecraft"]);
    assert!(!folder.path("w").exists());
    assert_eq!(std::fs::read_to_string(folder.path("notes.csv")).unwrap(), "mine\n");
}

#[test]
fn the_manual_has_the_gateways_metrics() {
    let folder = Folder::new();
    let server = Served::dashboard(folder.command("serve --minecraft 0 --dashboard 0"));
    let served = String::from_utf8(server.get("/metrics").1).unwrap();
    let names = |text: &str, before: &str| -> Vec<String> {
        let rests = text.lines().filter_map(|line| line.strip_prefix(before));
        rests.map(|rest| rest.split([' ', '`']).next().unwrap().to_owned()).collect()
    };
    let listed = names(include_str!("../../docs/observability.md"), "| `chunkloom_minecraft_");
    assert_eq!((names(&served, "# TYPE chunkloom_minecraft_"), 6), (listed.clone(), listed.len()));
}

#[test]
#[ignore = "needs node, `npm ci --prefix tests/minecraft`, and `cargo build --example survival`"]
fn mineflayer_and_the_strict_clients_play() {
    let binary = Path::new(env!("CARGO_BIN_EXE_chunkloom"));
    let mut npm = Command::new("npm");
    npm.arg("test").current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/minecraft"));
    npm.env("CHUNKLOOM", binary)
        .env("CHUNKLOOM_SURVIVAL", binary.with_file_name("examples/survival"));
    assert!(npm.status().unwrap().success());
}

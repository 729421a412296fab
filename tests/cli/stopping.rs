//! The verdict of a run that is stopped.

use std::process::Command;

use rustix::process::Signal;
use serde_json::Value;

use crate::folder::Folder;
use crate::process::{Process, until};

const RUN: &str = "clock = 'realtime'\nduration = '60s'\nlod.enabled = false\nworld.view_distance = 1
    players.ann.path = [{}]\nevents = [{ do = 'set_block', pos = [0, 250, 0], block = 'gold_block' }]\n";
const EXPECTING: &str = "expect.regions.halted = 0";

fn verdict((code, output): (Option<i32>, String)) -> (Option<i32>, bool) {
    (code, serde_json::from_str::<Value>(&output).unwrap()["passed"] == true)
}

#[test]
fn a_run_that_is_cut_short_passes_only_if_nothing_is_expected_of_it() {
    let cases = [("run", EXPECTING, 1), ("run", "", 0), ("serve --minecraft 0", EXPECTING, 0)];
    for (command, expectations, code) in cases {
        let folder = Folder::new().with("s.toml", format!("{RUN}{expectations}"));
        let run = Process::start(folder.command(&format!("{command} s.toml --json")));
        assert_eq!(
            verdict(run.once_it_says("ann joined").stop()),
            (Some(code), code == 0),
            "{command}"
        );
    }
}

#[test]
fn the_summary_says_how_long_the_run_was_meant_to_be() {
    let folder = Folder::new().with("s.toml", format!("{RUN}{EXPECTING}"));
    let (_, summary) =
        Process::start(folder.command("run s.toml")).once_it_says("ann joined").stop();
    assert!(summary.contains(" of 60s") && summary.contains("cut short"), "{summary}");
}

#[test]
fn a_sweep_that_is_cut_short_fails_though_a_run_has_passed() {
    let folder = Folder::new().with("s.toml", format!("{RUN}{EXPECTING}"));
    let mut sweep = Process::start(folder.command("sweep s.toml --vary duration=1t,1h --events e"));
    until("the second run", || folder.path("e-2").exists());
    assert_eq!(sweep.stop().0, Some(1));
}

#[test]
fn a_held_run_prints_its_verdict_at_its_end_and_keeps_it() {
    for (rule, code, words) in [("< 1", 0, "passed: 1 expectation"), ("> 1", 1, "failed: 1 of 1")] {
        let scenario = format!("{RUN}expect.'regions.merges' = '{rule}'");
        let folder = Folder::new().with("s.toml", scenario);
        let run = Process::start(folder.command("run s.toml --json --hold --set duration=5t"));
        let mut run = run.once_it_says("Ctrl-C");
        assert!(run.notes().contains(words), "{}", run.notes());
        assert_eq!(verdict(run.stop()), (Some(code), code == 0));
    }
}

#[test]
fn the_time_for_which_a_run_is_held_is_not_its_own() {
    let folder = Folder::new().with("s.toml", RUN);
    let began = std::time::Instant::now();
    let mut run = Process::start(folder.command("run s.toml --json --hold --set duration=5t"))
        .once_it_says("Ctrl-C");
    std::thread::sleep(std::time::Duration::from_secs(2));
    let report: serde_json::Value = serde_json::from_str(&run.stop().1).unwrap();
    assert!(report["run"]["wall_s"].as_f64().unwrap() < began.elapsed().as_secs_f64() - 1.0);
}

#[test]
fn what_happens_while_a_run_is_held_leaves_its_verdict_alone() {
    let scenario = "clock = 'realtime'\nduration = '1s'\nlod.enabled = false\nworld.view_distance = 1
        world.unload_delay = '2s'\nplayers.ann = { path = [{}], leave = '15t' }\nexpect.regions.final = 1";
    let folder = Folder::new().with("s.toml", scenario);
    let mut run = Process::start(folder.command("run s.toml --json --hold --events e"));
    until("the region's end", || {
        std::fs::read_to_string(folder.path("e")).is_ok_and(|it| it.contains("region_ended"))
    });
    assert_eq!(verdict(run.stop()), (Some(0), true));
}

#[cfg(target_os = "linux")]
#[test]
fn a_hang_up_saves_and_reports_unless_it_is_ignored() {
    let start = |handling: &str| {
        let folder = Folder::new().with("s.toml", RUN);
        let mut command = Command::new("env");
        command.args([handling, env!("CARGO_BIN_EXE_chunkloom")]).current_dir(folder.path(""));
        command.args("run s.toml --json --world w --events e".split(' ')).env_remove("RUST_LOG");
        let run = Process::start(command);
        until("a region", || {
            std::fs::read_to_string(folder.path("e")).is_ok_and(|it| it.contains("joined"))
        });
        std::thread::sleep(std::time::Duration::from_secs(1));
        run.signal(Signal::HUP);
        (run, folder)
    };
    let (run, folder) = start("--default-signal=HUP");
    assert_eq!(run.finish().0["run"]["interrupted"], true);
    assert_eq!(folder.json("inspect w --json --column 0,0")["columns"][0]["y"], 250);

    let (run, _folder) = start("--ignore-signal=HUP");
    std::thread::sleep(std::time::Duration::from_millis(300));
    assert!(!run.notes().contains("stopping"));
}

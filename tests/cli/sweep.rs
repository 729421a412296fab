//! `chunkloom sweep`.

use serde_json::json;

use crate::folder::Folder;
use crate::served::Served;

const SCENARIO: &str = "duration = '5t'
world.view_distance = 1
dimensions.overworld.generator = 'flat'
swarms.bots = { count = 2, behaviour = 'idle' }
";

fn folder() -> Folder {
    Folder::new().with("s.toml", SCENARIO)
}

fn words(text: &str) -> Vec<String> {
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn the_first_key_varies_slowest_and_each_run_is_as_run_would_make_it() {
    let folder = folder();
    let rows = folder
        .json("sweep s.toml --vary swarms.bots.center=[0,0],[99,0] --vary name=7,'a,b' --json");
    let values: Vec<_> = rows.as_array().unwrap().iter().map(|row| row["values"].clone()).collect();
    let expected = [(0, "7"), (0, "a,b"), (99, "7"), (99, "a,b")];
    assert_eq!(
        values,
        expected.map(|(x, name)| json!({ "swarms.bots.center": [x, 0], "name": name }))
    );
    let alone = folder.json("run s.toml --set swarms.bots.center=[99,0] --json");
    assert_eq!(rows[2]["report"]["digest"], alone["digest"]);
    assert_ne!(rows[0]["report"]["digest"], alone["digest"]);
}

#[test]
fn the_table_marks_what_meets_the_expectations() {
    let sweep = "sweep s.toml --vary swarms.bots.count=1,2,3 --set expect.regions.final";
    let finished = folder().run(&format!("{sweep}=>=2"));
    let lines = words(&finished.stdout);
    assert_eq!(finished.code, Some(0), "{finished:?}");
    assert_eq!(lines[1], "# swarms.bots.count peak most_players merges mspt_p99 final meets");
    assert!(lines[2].starts_with("1 1 1 1 0 ") && lines[2].ends_with(" 1"), "{lines:?}");
    assert!(lines[3].ends_with(" 2 yes") && lines[4].ends_with(" 3 yes"), "{lines:?}");
    assert_eq!(lines[5..], ["", "2 of 3 combinations met the expectations"]);
    assert_eq!(folder().run(&format!("{sweep}=>3")).code, Some(1));
}

#[test]
fn nothing_runs_unless_every_combination_is_sound() {
    let many = format!("{}1", "1,".repeat(100));
    let cases = [
        (
            "seed=1,2 --vary world.view_distance=1,99",
            "combination 2: seed=1, world.view_distance=99",
        ),
        ("world.veiw_distance=1", "did you mean `view_distance`?"),
        ("seed=1 --vary 'seed'=2", "`seed` is varied twice"),
        ("clock=lockstep --clock realtime", "leave out --clock"),
        ("seed=", "no values"),
        ("seed=1,,2", "an empty value"),
        ("seed", "is not KEY=V1,V2"),
        ("snapshots=['1t'],['2t'", "not a TOML value"),
        ("seed=1 --html gone/r.html", "does not exist"),
        (&format!("seed={many} --vary name={many}"), "10,000 combinations"),
    ];
    for (vary, phrase) in cases {
        let folder = folder();
        let finished = folder.run(&format!("sweep s.toml --world w --vary {vary}"));
        assert_eq!((finished.code, &*finished.stdout), (Some(2), ""), "{finished:?}");
        assert!(finished.stderr.contains(phrase), "{finished:?}");
        assert!(!folder.path("w").exists());
    }
}

#[test]
fn each_combination_has_numbered_files_and_a_world_of_its_own() {
    let folder = folder();
    let finished = folder.run("sweep s.toml --vary seed=5,6 --html r.html --events e --world w");
    assert_eq!(finished.code, Some(0), "{finished:?}");
    for (number, seed) in [(1, 5), (2, 6)] {
        assert!(folder.path(&format!("r-{number}.html")).is_file());
        assert!(folder.path(&format!("e-{number}")).is_file());
        assert_eq!(folder.json(&format!("inspect w/{number} --json"))["seed"], seed);
    }
}

#[test]
fn a_failure_still_prints_what_has_finished() {
    let finished = folder().with("w/2", "a file").run("sweep s.toml --vary seed=5,6 --world w");
    assert!(finished.stdout.contains("after 1 combination of 2"), "{finished:?}");
    assert!(finished.code > Some(1) && finished.stderr.contains("in combination 2: seed=6"));
}

#[test]
fn warnings_and_addresses_are_printed_once() {
    let finished = folder().with("log", "time,x,z\n0,0,0\n").run(
        "sweep s.toml --set traces.t.file=log --vary traces.t.gap=1s,2s --dashboard 0 --listen 0",
    );
    assert_eq!(finished.code, Some(0), "{finished:?}");
    for phrase in ["warning: ", "dashboard at ", "listening on "] {
        assert_eq!(finished.stderr.matches(phrase).count(), 1, "{finished:?}");
    }
}

#[test]
fn control_characters_never_reach_the_terminal() {
    for vary in ["name=\x1b[2J", "seed=\x1b[2J"] {
        let finished = folder().run(&format!("sweep s.toml --vary {vary}"));
        let printed = finished.stdout + &finished.stderr;
        assert!(printed.contains(r"\u{1b}[2J") && !printed.contains('\x1b'), "{printed}");
    }
}

#[test]
fn the_last_run_is_held_on_the_address_of_the_first() {
    let folder = folder();
    let mut served =
        Served::dashboard(folder.command("sweep s.toml --vary seed=1,2 --dashboard 0 --hold"));
    served.await_note("Ctrl-C");
    assert_eq!(served.get("/metrics").0, 200);
}

#[cfg(unix)]
#[test]
fn a_signal_prints_what_has_finished() {
    use std::process::Stdio;

    use rustix::process::{Pid, Signal, kill_process};

    let folder = folder();
    let mut command = folder.command("sweep s.toml --vary duration=1t,99h,1t --events e --json");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !folder.path("e-2").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    let rows: Vec<serde_json::Value> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), rows.len()), (Some(0), 1));
    assert!(!folder.path("e-3").exists());
}

//! `compare`.

use serde_json::{Value, json};

use crate::folder::Folder;

/// Two reports of one run, with these figures put in.
fn reports(old: Value, new: Value) -> Folder {
    let folder = Folder::new().with("s.toml", "regions_only = true\nswarms.bots.count = 2");
    let report = folder.json("run s.toml --json");
    let with = |changes: Value| {
        let mut report = report.clone();
        for (path, value) in changes.as_object().unwrap() {
            *report.pointer_mut(path).unwrap() = value.clone();
        }
        report.to_string()
    };
    let utf16: Vec<_> =
        format!("\u{feff}{}", with(new)).encode_utf16().flat_map(u16::to_le_bytes).collect();
    folder.with("old.json", with(old)).with("new.json", utf16)
}

#[test]
fn a_limit_fails_only_for_a_change_for_the_worse() {
    for (key, old, new, code) in [
        ("ticks.mspt_p99", json!(1.0), json!(1.1), 0),
        ("ticks.mspt_p99", json!(1.0), json!(1.11), 1),
        ("ticks.mspt_p99", json!(1.0), json!(0.1), 0),
        ("ticks.tps_min", json!(20.0), json!(17.0), 1),
        ("ticks.tps_min", json!(10.0), json!(20.0), 0),
        ("ticks.tps_min", json!(20.0), Value::Null, 1),
        ("regions.halted", json!(0), json!(1), 1),
        ("regions.halted", json!(0), json!(0), 0),
        ("players.bots-0.tps", json!(20.0), json!(5.0), 1),
    ] {
        let path = format!("/{}", key.replace('.', "/"));
        let folder = reports(json!({ &path: old }), json!({ &path: new }));
        let finished = folder.assert_says(
            &format!("compare old.json new.json --fail-over {key}=10%"),
            code,
            &[],
        );
        assert!(finished.stdout.contains(key), "{finished:?}");
        folder.assert_says("compare old.json new.json", 0, &[]);
    }
}

#[test]
fn a_run_that_was_cut_short_passes_no_limit() {
    let folder = reports(json!({}), json!({ "/run/interrupted": true, "/seed": 9 }));
    let command = "compare old.json new.json --json --fail-over regions.peak=5";
    folder.assert_says(command, 1, &["cut short", "differ in `seed`"]);
    assert_eq!(folder.json(command)["passed"], false);
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let folder = reports(json!({}), json!({})).with("list.json", "[]");
    for (arguments, why) in [
        ("new.json --fail-over regions.peek=5", "did you mean `regions.peak`"),
        ("new.json --fail-over ticks.tps_min=5", "no number at"),
        ("new.json --fail-over regions.peak", "KEY=PERCENT"),
        ("s.toml", "not JSON"),
        ("list.json", "not the report"),
        ("missing.json", "cannot read"),
    ] {
        folder.assert_says(&format!("compare old.json {arguments}"), 2, &[why]);
    }
}

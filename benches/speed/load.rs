//! The real-time workloads of `scenarios/load`. Their targets are their own expectations.

use serde_json::Value;

use crate::sandbox::{Sandbox, figure};
use crate::timing::{Target, print_figure, print_plain};

pub(crate) fn scenario(name: &str) -> String {
    let path = format!("{}/scenarios/load/{name}.toml", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(&path).expect(&path)
}

fn play(name: &str, flags: &str) -> Value {
    let command = format!("run s.toml --json --threads 2 {flags}");
    let (report, usage) = Sandbox::new(&scenario(name)).json(command.trim_end());
    println!("{name}.toml {flags}");
    for it in report["expectations"].as_array().unwrap() {
        let [key, rule] = ["key", "rule"].map(|field| it[field].as_str().unwrap());
        let verdict = if it["passed"] == true { "met" } else { "MISSED" };
        println!("  {key:<42}{:>10.2} {:<22} target {rule:<7} {verdict}", figure(&report, key), "");
    }
    print_plain("  loaded at peak", figure(&report, "chunks.peak_loaded"), "chunks");
    print_plain("  the median tick", figure(&report, "ticks.mspt_p50"), "ms");
    let end_s = figure(&report, "run.ticks") / 20.0;
    print_plain("  CPU, in the last 20 s", usage.cores_between(end_s - 21.0, end_s - 1.0), "cores");
    report
}

pub(crate) fn server() {
    play("server", "--world w");
}

pub(crate) fn run() {
    for name in ["explorers", "audience", "crowd", "churn"] {
        play(name, "");
    }
    let [without, with] = ["--world w --set world.autosave=0s", "--world w"]
        .map(|flags| figure(&play("builders", flags), "chunks.wait_ms_p99"));
    let limit = (without * 1.5 + 25.0).round();
    print_figure("  wait_ms_p99, against that with no autosave", with, "ms", Target::AtMost(limit));
}

//! The workloads of `scenarios/load`, and how the cost grows with threads, players and time.

use serde_json::Value;

use crate::sandbox::{Sandbox, Usage};
use crate::timing::{Target, print_figure, print_plain};

const SPREAD: &str = include_str!("../../scenarios/load/spread.toml");
const EXPLORERS: &str = include_str!("../../scenarios/load/explorers.toml");

fn figure(report: &Value, key: &str) -> f64 {
    report
        .pointer(&format!("/{}", key.replace('.', "/")))
        .and_then(Value::as_f64)
        .unwrap_or(f64::NAN)
}

/// The targets are the scenarios' own expectations.
pub(crate) fn load() {
    let crowd = include_str!("../../scenarios/load/crowd.toml");
    let churn = include_str!("../../scenarios/load/churn.toml");
    for (name, scenario) in
        [("spread", SPREAD), ("explorers", EXPLORERS), ("crowd", crowd), ("churn", churn)]
    {
        let (report, usage) = Sandbox::new(scenario).json("run s.toml --json --threads 2");
        println!("{name}.toml");
        for it in report["expectations"].as_array().unwrap() {
            let [key, rule] = ["key", "rule"].map(|field| it[field].as_str().unwrap());
            let verdict = if it["passed"] == true { "met" } else { "MISSED" };
            println!(
                "  {key:<42}{:>10.2} {:<22} target {rule:<7} {verdict}",
                figure(&report, key),
                ""
            );
        }
        print_plain("  loaded at peak", figure(&report, "chunks.peak_loaded"), "chunks");
        print_plain("  the median tick", figure(&report, "ticks.mspt_p50"), "ms");
        print_plain("  CPU, with the warm-up", usage.cpu_s / usage.wall_s, "cores");
    }
}

pub(crate) fn growth() {
    let play = |scenario, (swarm, players): (&str, u32), seconds: u32, flags: &str| {
        let swarm =
            format!("--set swarms.{swarm}.count={players} --set swarms.{swarm}.join_over=0s");
        let time =
            format!("--clock lockstep --set warmup=0s --set duration={seconds}s --set expect={{}}");
        Sandbox::new(scenario).json(&format!("run s.toml --json {swarm} {time} {flags}")).1
    };
    let spread = |players, seconds, threads: u32| {
        play(SPREAD, ("settlers", players), seconds, &format!("--threads {threads}"))
    };
    // The machine's speed drifts, so each pair runs back to back.
    let mut pairs = [(); 3].map(|()| [1, 2].map(|threads| spread(200, 60, threads)));
    let speedup = |[one, two]: &[Usage; 2]| one.wall_s / two.wall_s;
    pairs.sort_by(|a, b| speedup(a).total_cmp(&speedup(b)));
    let [one, two] = &pairs[1];
    println!("spread.toml in lockstep: the median of {:.2?}", pairs.each_ref().map(speedup));
    print_plain("  200 players for 60 s, 1 thread", one.wall_s, "s");
    print_plain("  2 threads", two.wall_s, "s");
    println!("  they keep {:.2?} cores busy", [one, two].map(|it| it.cpu_s / it.wall_s));
    print_figure("  as fast", one.wall_s / two.wall_s, "times", Target::AtLeast(1.7));
    let (few, long) = (spread(20, 60, 2), spread(20, 600, 2));
    print_figure(
        "  CPU of 200 players, against 20",
        two.cpu_s / few.cpu_s,
        "times",
        Target::AtMost(12.0),
    );
    print_figure(
        "  CPU of 600 s, against 60 s",
        long.cpu_s / few.cpu_s,
        "times",
        Target::AtMost(12.0),
    );
    print_figure(
        "  memory of 600 s, against 60 s",
        long.peak_mb / few.peak_mb,
        "times",
        Target::AtMost(1.15),
    );
    // With no world folder, the chunks that they have changed would stay in memory. The
    // store's caches take some minutes to fill.
    let [short, long] = [300, 3000]
        .map(|seconds| play(EXPLORERS, ("explorers", 10), seconds, "--threads 2 --world w"));
    println!("explorers.toml in lockstep, with 10 players and a world folder");
    print_figure(
        "  CPU of 3,000 s, against 300 s",
        long.cpu_s / short.cpu_s,
        "times",
        Target::AtMost(12.0),
    );
    print_figure(
        "  memory of 3,000 s, against 300 s",
        long.peak_mb / short.peak_mb,
        "times",
        Target::AtMost(1.15),
    );
}

//! This build beside the release 871cc33. They take turns, so that the machine's noise falls on both.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::load::scenario;
use crate::sandbox::{Sandbox, figure, this_build};
use crate::timing::{Target, median, print_figure, print_plain};

const RELEASE: &str = "871cc33";

/// `CHUNKLOOM_BASELINE` may name its binary. Otherwise it is built once, outside this checkout.
pub(crate) fn baseline() -> PathBuf {
    if let Some(given) = std::env::var_os("CHUNKLOOM_BASELINE") {
        return std::path::absolute(given).unwrap();
    }
    let folder = std::env::temp_dir().join(format!("chunkloom-{RELEASE}"));
    let binary = folder.join("target/release/chunkloom");
    if !binary.exists() {
        std::fs::create_dir_all(&folder).unwrap();
        let run =
            |command: &mut Command| assert!(command.status().unwrap().success(), "{command:?}");
        let mut git = Command::new("git");
        run(git
            .args(["-C", env!("CARGO_MANIFEST_DIR"), "archive", RELEASE, "-o"])
            .arg(folder.join("source.tar")));
        run(Command::new("tar").args(["-xf", "source.tar"]).current_dir(&folder));
        let build = ["build", "--release", "--locked", "--target-dir", "target"];
        run(Command::new(env!("CARGO")).args(build).current_dir(&folder));
    }
    binary
}

pub(crate) fn run() {
    let baseline = baseline();
    settled(&baseline);
    horde(&baseline);
    pregen(&baseline);
}

pub(crate) fn in_turn<T>(baseline: &Path, measure: impl FnMut(Command) -> T) -> [T; 2] {
    [Command::new(baseline), this_build()].map(measure)
}

/// Prints both figures, and the ratio that `target` is for.
pub(crate) fn compare(name: &str, [old, new]: [f64; 2], unit: &str, ratio: f64, target: Target) {
    print_plain(&format!("  {name}: the release"), old, unit);
    print_plain(&format!("  {name}: this build"), new, unit);
    print_figure(&format!("  {name}: the ratio"), ratio, "", target);
}

fn settled(baseline: &Path) {
    let play = |binary| {
        Sandbox::new(&scenario("settled")).json_of(binary, "run s.toml --json --threads 2")
    };
    let usage = in_turn(baseline, play).map(|(_, usage)| usage);
    let cores = usage.each_ref().map(|it| it.cores_between(60.0, 99.0));
    let memory = usage.map(|it| it.peak_mb);
    println!("settled.toml");
    compare("CPU after the warm-up", cores, "cores", cores[1] / cores[0], Target::AtMost(0.4));
    compare("peak memory", memory, "MB", memory[1] / memory[0], Target::AtMost(0.5));
}

fn horde(baseline: &Path) {
    let sandbox = Sandbox::new(&scenario("horde"));
    // The milliseconds of a whole step: a run that ends with the warm-up is taken off a full one.
    let play = |binary: &dyn Fn() -> Command, threads: u32| {
        let run = format!("run s.toml --json --threads {threads}");
        let warm_up =
            sandbox.json_of(binary(), &format!("{run} --set warmup=0s --set duration=10s")).1;
        let (report, whole) = sandbox.json_of(binary(), &run);
        let ticks = figure(&report, "run.ticks") - 200.0;
        ((whole.wall_s - warm_up.wall_s) * 1e3 / ticks, report["digest"].clone())
    };
    let rounds = [(); 3].map(|()| {
        [play(&|| Command::new(baseline), 2), play(&this_build, 2), play(&this_build, 1)]
    });
    let [old, new, alone] = [0, 1, 2].map(|at| median(rounds.each_ref().map(|round| round[at].0)));
    println!("horde.toml, the medians of three rounds");
    compare("a step", [old, new], "ms", old / new, Target::AtLeast(3.5));
    print_plain("  a step on 1 thread", alone, "ms");
    print_figure("  2 threads, against 1", alone / new, "times as fast", Target::AtLeast(1.6));
    let mut digests: Vec<_> = rounds.iter().flat_map(|round| &round[1..]).map(|it| &it.1).collect();
    digests.dedup();
    print_figure("  different digests", digests.len() as f64, "", Target::AtMost(1.0));
}

fn pregen(baseline: &Path) {
    let make = |binary| {
        let sandbox = Sandbox::new("");
        let (report, usage) = sandbox.json_of(binary, "pregen s.toml --json --world w --radius 96");
        [figure(&report, "generated") / usage.wall_s, sandbox.allocated_bytes("w") as f64 / 1e6]
    };
    let rounds = [(); 5].map(|()| in_turn(baseline, make));
    let [rates, sizes] =
        [0, 1].map(|what| [0, 1].map(|build| median(rounds.map(|it| it[build][what]))));
    println!("pregen --radius 96, the medians of five rounds");
    compare("rate", rates, "chunks/s", rates[1] / rates[0], Target::AtLeast(1.5));
    compare("on disk", sizes, "MB", sizes[1] / sizes[0], Target::AtMost(1.1));
}

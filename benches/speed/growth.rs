//! How the cost grows with cores, players, mobs, viewers and time, all in lockstep.

use std::process::Command;

use crate::load::scenario;
use crate::sandbox::{Sandbox, Usage, this_build};
use crate::timing::{Target, median, print_figure, print_plain};

const TEN_TIMES: Target = Target::AtMost(12.0);

/// All join at once.
fn arguments((swarm, players): (&str, u32), seconds: u32) -> String {
    let swarm = format!("--set swarms.{swarm}.count={players} --set swarms.{swarm}.join_over=0s");
    let time = format!("--clock lockstep --set warmup=0s --set duration={seconds}s");
    format!("run s.toml --json {swarm} {time} --set expect={{}}")
}

fn play(name: &str, swarm: (&str, u32), seconds: u32, flags: &str) -> Usage {
    Sandbox::new(&scenario(name)).json(&format!("{} {flags}", arguments(swarm, seconds))).1
}

pub(crate) fn run() {
    spread();
    one_region();
    // With no world folder, the chunks that they have changed would stay in memory. The
    // store's caches take some minutes to fill.
    let [short, long] = [300, 3000]
        .map(|seconds| play("explorers", ("explorers", 10), seconds, "--threads 2 --world w"));
    println!("explorers.toml, with 10 players and a world folder");
    print_figure("  CPU of 3,000 s, against 300 s", long.cpu_s / short.cpu_s, "times", TEN_TIMES);
    let memory = long.peak_mb / short.peak_mb;
    print_figure("  memory of 3,000 s, against 300 s", memory, "times", Target::AtMost(1.15));
}

fn spread() {
    let held_to = |cores| {
        let mut taskset = Command::new("taskset");
        taskset.args(["-c", cores]).arg(this_build().get_program());
        Sandbox::new(&scenario("spread")).json_of(taskset, &arguments(("settlers", 200), 60)).1
    };
    // The machine's speed drifts, so each pair runs back to back.
    let pairs = [(); 3].map(|()| ["0", "0,1"].map(held_to));
    let speedups = pairs.each_ref().map(|[one, two]| one.wall_s / two.wall_s);
    println!("spread.toml: 200 players for 60 s; the median of {speedups:.2?}");
    print_figure(
        "  held to 2 cores, against 1",
        median(speedups),
        "times as fast",
        Target::AtLeast(1.8),
    );
    let [few, long] =
        [60, 600].map(|seconds| play("spread", ("settlers", 20), seconds, "--threads 2"));
    print_figure(
        "  CPU of 200 players, against 20",
        pairs[2][1].cpu_s / few.cpu_s,
        "times",
        TEN_TIMES,
    );
    print_figure("  CPU of 600 s, against 60 s", long.cpu_s / few.cpu_s, "times", TEN_TIMES);
    let memory = long.peak_mb / few.peak_mb;
    print_figure("  memory of 600 s, against 60 s", memory, "times", Target::AtMost(1.15));
}

fn one_region() {
    // A short run is taken off a long one, which leaves out joining and generation.
    let cpu_s = |name, players, flags: &str| {
        let flags = format!("--threads 2 {flags}");
        let [short, long] = [10, 40].map(|it| play(name, ("crowd", players), it, &flags).cpu_s);
        long - short
    };
    println!("one region, after 10 s");
    let [few, many] =
        [300, 3000].map(|players| cpu_s("horde", players, "--set world.mobs_per_player=10"));
    print_figure("  CPU of 3,000 players and their mobs, to 300", many / few, "times", TEN_TIMES);
    let [few, many] =
        [10, 100].map(|it| cpu_s("horde", 300, &format!("--set world.mobs_per_player={it}")));
    print_figure("  CPU of 30,000 mobs on the same land, to 3,000", many / few, "times", TEN_TIMES);
    let viewers = "--set swarms.crowd.spacing=0 --set world.mobs_per_player=0 --set swarms.crowd.behaviour=idle \
        --set swarms.walkers.count=200 --set swarms.walkers.spacing=4";
    let [few, many] = [200, 2000].map(|players| cpu_s("audience", players, viewers));
    print_figure("  CPU of 2,000 viewers of 200 walkers, to 200", many / few, "times", TEN_TIMES);
    let walking = "--set swarms.crowd.spacing=1 --set world.mobs_per_player=0";
    let [few, many] = [100, 1000].map(|players| cpu_s("audience", players, walking));
    print_plain(
        "  CPU of 1,000 who all see all walk, to 100",
        many / few,
        "times, for 100 times the events",
    );
}

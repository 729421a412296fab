//! Twice the players that fit, in real time and with a world folder, until most of them leave.
//!
//! Each has many mobs, so that a few hundred are too many.

use std::fmt::Write;
use std::time::Duration;

use crate::sandbox::{Sandbox, figure};
use crate::timing::{Target, print_figure, print_plain};

const WORLD: &str = "clock = 'realtime'
[lod]
enabled = false
[world]
view_distance = 4
mobs_per_player = 1000
autosave = '10s'
";

/// A player in a region of its own, who is there for this span of seconds.
fn add_player(scenario: &mut String, name: &str, number: u32, [from, to]: [u32; 2]) {
    let [x, z] = [number % 32, number / 32].map(|at| at * 2048);
    let path = format!("[{{ at = '{from}s', x = {x}, z = {z} }}]");
    writeln!(scenario, "[players.{name}]\npath = {path}\nleave = '{to}s'").unwrap();
}

pub(crate) fn run() {
    let mut trial = format!("warmup = '20s'\nduration = '25s'\n{WORLD}");
    (0..60).for_each(|number| add_player(&mut trial, &format!("p{number}"), number, [0, 25]));
    let usage = Sandbox::new(&trial).json("run s.toml --json --threads 2").1;
    let fit = (60.0 * 2.0 / usage.cores_between(20.0, 24.0)) as u32;

    let mut scenario = format!("warmup = '60s'\nduration = '110s'\n{WORLD}");
    for number in 0..2 * fit {
        add_player(
            &mut scenario,
            &format!("p{number}"),
            number,
            [0, if number % 10 == 0 { 110 } else { 90 }],
        );
    }
    // It joins one who stays, so its rate is that region's after the others have left.
    add_player(&mut scenario, "late", 0, [100, 110]);
    let sandbox = Sandbox::new(&scenario);
    let ((report, usage), saves) = std::thread::scope(|scope| {
        let saves = scope.spawn(|| count_saves(&sandbox));
        (sandbox.json("run s.toml --json --threads 2 --world w"), saves.join().unwrap())
    });
    let leavers = (0..2 * fit).filter(|number| number % 10 != 0);
    let rates = leavers.map(|number| figure(&report, &format!("players.p{number}.tps")));
    let (slowest, fastest) =
        rates.fold((f64::MAX, 0.0_f64), |(low, high), it| (low.min(it), high.max(it)));
    println!("{} players, of whom {fit} fit", 2 * fit);
    print_plain("  the slowest region", slowest, "TPS");
    print_figure("  the fastest, against it", fastest / slowest, "times", Target::AtMost(1.25));
    print_figure(
        "  seconds with writes, in 30 of overload",
        saves as f64,
        "",
        Target::AtLeast(3.0),
    );
    print_plain("  peak memory", usage.peak_mb, "MB");
    print_plain("  mobs", figure(&report, "entities.peak"), "");
    print_figure(
        "  10 s after most have left",
        figure(&report, "players.late.tps"),
        "TPS",
        Target::AtLeast(19.5),
    );
}

/// In how many of the overload's seconds the world's database has changed.
fn count_saves(sandbox: &Sandbox) -> usize {
    std::thread::sleep(Duration::from_secs(60));
    let changed = |_| {
        std::thread::sleep(Duration::from_secs(1));
        sandbox.path("w/chunkloom.redb").metadata().and_then(|it| it.modified()).ok()
    };
    (0..30).map(changed).collect::<Vec<_>>().windows(2).filter(|pair| pair[0] != pair[1]).count()
}

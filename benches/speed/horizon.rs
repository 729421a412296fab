//! Distant terrain and background generation, through the binary.

use crate::release::{baseline, compare, in_turn};
use crate::sandbox::{Sandbox, figure};
use crate::timing::{Target, median, print_figure, print_plain};

const ONE_PLAYER: &str = "duration = '1s'\nplayers.a.path = [{ at = '0s', x = 0, z = 0 }]";

pub(crate) fn run() {
    let sandbox = Sandbox::new(ONE_PLAYER);
    let run = |flags: &str| {
        let (report, _) = sandbox.json(&format!("run s.toml --json {flags}"));
        move |path: &str| {
            report.pointer(path).and_then(|it| it.as_f64()).expect("the report has the figure")
        }
    };
    println!("one player joins a new world, with a horizon of radius 256");
    let tiles = run("--world whole");
    assert_eq!((tiles("/lod/missing"), tiles("/lod/duplicates")), (0.0, 0.0));
    print_figure("until the horizon is covered", tiles("/lod/horizon_s"), "s", Target::AtMost(1.5));
    print_figure(
        "sent, refinements included",
        tiles("/lod/bytes") / 1e6,
        "MB",
        Target::AtMost(10.0),
    );
    print_plain("until radius 128 is exact and saved", tiles("/run/wall_s"), "s");
    let covered = |binary| {
        let (report, _) = sandbox.json_of(binary, "run s.toml --json --set generation.radius=32");
        figure(&report, "lod.horizon_s")
    };
    let baseline = baseline();
    let rounds = [(); 9].map(|()| in_turn(&baseline, covered));
    let times = [0, 1].map(|build| median(rounds.map(|round| round[build])));
    println!("beside the release, the medians of nine rounds that generate within 32");
    compare("until it is covered", times, "s", times[1] / times[0], Target::AtMost(0.7));

    for seed in 0..3 {
        let size = |world: &str, flags: &str| {
            _ = run(&format!("--world {world}{seed} --set seed={seed}{flags}"));
            sandbox.allocated_bytes(&format!("{world}{seed}")) as f64 / 1e6
        };
        let whole = size("whole", "");
        let thin = size("thin", " --set generation.save_normal_chunks=false");
        println!("radius 128 on disk, with seed {seed}");
        print_plain("  saved whole", whole, "MB");
        print_plain("  as tiles only", thin, "MB");
        print_figure("  tiles only, of the whole", thin / whole * 100.0, "%", Target::AtMost(8.0));
    }

    let busy = "--clock realtime --set duration=15s --set warmup=1s --set swarms.bots.count=20 --set generation.radius=512";
    let (idle, generating) =
        (run(&format!("{busy} --set lod.enabled=false")), run(&format!("{busy} --world live")));
    println!("21 regions in real time");
    print_plain("late_ms_p99, with nothing to generate", idle("/ticks/late_ms_p99"), "ms");
    print_plain("background generation", generating("/generation/completed") / 15.0, "chunks/s");
    print_figure(
        "late_ms_p99 beside that",
        generating("/ticks/late_ms_p99"),
        "ms",
        Target::AtMost(10.0),
    );

    println!("the same horizon of radius 256 at full detail");
    let full = run("--set lod.detail=full --set generation.radius=256");
    assert_eq!(full("/lod/missing"), 0.0);
    print_plain("sent", full("/lod/bytes") / 1e6, "MB");
    print_plain("until the horizon is covered", full("/lod/horizon_s"), "s");
}

//! Clients of distant terrain that come from outside, and share the machine with the server.

use std::process::Command;
use std::time::Instant;

use chunkloom::{ChunkPos, Dimension, LodClient, LodError, LodRequest};
use futures_util::future::join_all;
use serde_json::Value;
use tokio::runtime::Runtime;

use crate::release::{baseline, compare, in_turn};
use crate::sandbox::{Sandbox, figure, this_build};
use crate::serving::Serving;
use crate::timing::Target::{AtLeast, AtMost};
use crate::timing::{median, print_figure, print_plain};

const LISTEN: &str = "run s.toml --listen 0 --hold --json --threads 2";

pub(crate) fn run() {
    let (baseline, runtime) = (baseline(), Runtime::new().unwrap());
    let sandbox = Sandbox::new("duration = '1t'");
    let serve =
        |binary, flags: &str| Serving::start(binary, &sandbox, &format!("{LISTEN} {flags}"));

    println!("a horizon of radius 256, after 400 viewers at other places have left");
    let times = in_turn(&baseline, |binary| {
        let server = serve(binary, "");
        let time_s = runtime.block_on(async {
            let crowd = join_all((1..=400).map(|n| connect(server.port, n * 1000))).await;
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
            drop(crowd);
            covered_s(server.port).await
        });
        server.stop();
        time_s
    });
    print_plain("  until it is covered: the release", times[0], "s");
    print_plain("  until it is covered: this build", times[1], "s");

    println!("1,000 viewers who connect at once");
    let refused = in_turn(&baseline, |binary| {
        let server = serve(binary, "");
        let crowd = runtime.block_on(join_all((0..1000).map(|_| connect(server.port, 0))));
        let refused = crowd.into_iter().filter(Result::is_err).count();
        server.stop();
        refused as f64
    });
    print_plain("  refused: the release", refused[0], "");
    print_figure("  refused: this build", refused[1], "", AtMost(0.0));

    for (name, flags) in [("", ""), (", with no generation", "--set generation.enabled=false")] {
        println!(
            "the server's CPU until 100 viewers at one place are up to date, against one{name}"
        );
        let ratios = in_turn(&baseline, |binary| {
            let [one, hundred] = [1, 100].map(|viewers| {
                let server = serve(Command::new(binary.get_program()), flags);
                runtime.block_on(join_all((0..viewers).map(|_| catch_up(server.port))));
                (server.cpu_s(), server.stop()).0
            });
            hundred / one
        });
        print_plain("  the release", ratios[0], "times");
        print_figure("  this build", ratios[1], "times", AtMost(3.0));
    }

    println!("a base of 51,344 chunks with no tiles, and a viewer in its middle");
    sandbox.json("pregen s.toml --json --world base --radius 128");
    let rounds = ["a", "b", "c", "c"].map(|world| {
        let began = Instant::now();
        let flags = format!("--base base --world {world} --set generation.radius=4");
        let server = serve(this_build(), &flags);
        runtime.block_on(catch_up(server.port));
        let (time_s, report) = (began.elapsed().as_secs_f64(), server.stop());
        assert!(figure(&report, "generation.stored_shown") >= 51_344.0);
        (time_s, figure(&report, "run.peak_rss_mb"))
    });
    let time_s = median([0, 1, 2].map(|round| rounds[round].0));
    print_figure("  from the start until it is up to date", time_s, "s", AtMost(10.0));
    print_plain("  peak memory", rounds[0].1, "MB");
    print_plain("  after a restart", rounds[3].0, "s");

    println!("a new world's horizon of radius 256, the medians of nine rounds");
    let covered = |binary| {
        let server = serve(binary, "");
        (runtime.block_on(covered_s(server.port)), server.stop()).0
    };
    let rounds = [(); 9].map(|()| in_turn(&baseline, covered));
    let times = [0, 1].map(|build| median(rounds.map(|round| round[build])));
    compare("until it is covered", times, "s", times[1] / times[0], AtMost(0.7));
}

async fn connect(port: u16, chunk_x: i32) -> Result<LodClient, LodError> {
    let request = LodRequest::new(&Dimension::OVERWORLD, ChunkPos::new(chunk_x, 0));
    LodClient::connect(("127.0.0.1", port), request).await
}

async fn covered_s(port: u16) -> f64 {
    let mut client = connect(port, 0).await.unwrap();
    loop {
        client.next().await.unwrap();
        if let Some(time) = client.figures().horizon {
            return time.as_secs_f64();
        }
    }
}

async fn catch_up(port: u16) {
    connect(port, 0).await.unwrap().until_up_to_date().await.unwrap();
}

/// It needs `npm ci --prefix tests/minecraft`.
pub(crate) fn voxy() {
    let sandbox = Sandbox::new("generation.radius = 64");
    let serve = "serve s.toml --minecraft 0 --world w --json --threads 2";
    let server = Serving::start(this_build(), &sandbox, serve);
    let mut node = Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/minecraft/horizon.js"));
    let output = node.args([&server.port.to_string(), "12752"]).output().expect("it needs node");
    let (client, report): (Value, _) =
        (serde_json::from_slice(&output.stdout).unwrap(), server.stop());
    println!("one client with the mod gets the 12,752 chunks of radius 64, in a new world");
    print_figure("  sections a second", figure(&client, "sections_per_s"), "", AtLeast(1920.0));
    print_plain("  until all have come", figure(&client, "seconds"), "s");
    print_figure(
        "  the most that waited",
        figure(&client, "longest_queue"),
        "payloads",
        AtMost(8192.0),
    );
    print_plain("  sent", figure(&report, "minecraft.bytes") / 1e6, "MB");
    print_figure("  late_ms_p99", figure(&report, "ticks.late_ms_p99"), "ms", AtMost(10.0));
}

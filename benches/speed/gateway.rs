//! `serve` under the bots of `tests/minecraft/load.js`, which share the machine with it.
//!
//! `CHUNKLOOM_VALENCE` may name a server of protocol 763 to run beside it. It must take its port as
//! its argument, and have a flat world, no compression, and room for the bots.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::sandbox::{Sandbox, figure, this_build};
use crate::serving::Serving;
use crate::timing::Target::{AtLeast, AtMost};
use crate::timing::{median, print_figure, print_plain};

const FLAT: &str = include_str!("../../scenarios/load/gateway-flat.toml");
const TERRAIN: &str = include_str!("../../scenarios/load/gateway-terrain.toml");

pub(crate) fn run() {
    crowd();
    for (name, scenario, flags, bots) in [
        ("1,000 bots in one crowd", FLAT, "", "1000 60"),
        ("1,000 bots spread over terrain", TERRAIN, "--world w", "1000 240 --spread 2500"),
    ] {
        let (mut loads, report) = own(scenario, flags, &[bots]);
        let load = loads.remove(0);
        println!("{name}");
        print_figure("  dropped", figure(&load, "dropped"), "", AtMost(0.0));
        print_figure("  tps_min", figure(&report, "ticks.tps_min"), "", AtLeast(19.5));
        print_figure("  peak memory", figure(&report, "run.peak_rss_mb"), "MB", AtMost(4000.0));
        print_plain("  the server's CPU", figure(&load, "cores"), "cores");
        print_plain("  the bots' CPU", figure(&load, "bot_cores"), "cores");
        print_plain("  the bots' moves a second", figure(&load, "bot_hz"), "");
        print_plain(
            "  the hundredth chunk, median",
            figure(&load, "first_100_chunks_p50_ms"),
            "ms",
        );
    }
}

/// The medians of this server and of the other, which take turns. Each round runs the bots `runs`
/// times, and gives their mean.
fn in_turns<const ROUNDS: usize>(bots: &str, runs: usize, key: &str) -> (f64, Option<f64>) {
    // The first bot loads the area, and runs for as long as chunks stay.
    let loads = [vec!["1 2"], vec![bots; runs]].concat();
    let mean =
        |all: Vec<Value>| all[1..].iter().map(|it| figure(it, key)).sum::<f64>() / runs as f64;
    let rounds = [(); ROUNDS].map(|()| (mean(own(FLAT, "", &loads).0), valence(&loads).map(mean)));
    let theirs = rounds[0].1.map(|_| median(rounds.map(|it| it.1.unwrap_or(f64::NAN))));
    (median(rounds.map(|it| it.0)), theirs)
}

fn crowd() {
    let cpu = in_turns::<3>("300 30", 1, "cores");
    // Bots join in step with each other, so one run meets only one part of the server's tick.
    let joining = in_turns::<3>("20 1", 25, "first_100_chunks_p50_ms");
    for (name, (ours, theirs), unit, target) in [
        ("300 bots in one crowd: CPU", cpu, "cores", cpu.1),
        ("20 bots: the hundredth chunk, median", joining, "ms", Some(50.0)),
    ] {
        match target {
            Some(target) => print_figure(name, ours, unit, AtMost(target)),
            None => print_plain(name, ours, unit),
        }
        if let Some(theirs) = theirs {
            print_plain("  valence", theirs, unit);
        }
    }
}

/// What each of `loads`, the arguments of a run of the bots, measured. And the server's report.
fn own(scenario: &str, flags: &str, loads: &[&str]) -> (Vec<Value>, Value) {
    let sandbox = Sandbox::new(scenario);
    let serve = format!("serve s.toml --minecraft 0 --json --threads 2 {flags}");
    let server = Serving::start(this_build(), &sandbox, &serve);
    (bots(&server.child, server.port, loads, "767"), server.stop())
}

fn valence(loads: &[&str]) -> Option<Vec<Value>> {
    let program = std::env::var_os("CHUNKLOOM_VALENCE")?;
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut server =
        Command::new(program).arg(port.to_string()).stdout(Stdio::null()).spawn().unwrap();
    while TcpStream::connect(("127.0.0.1", port)).is_err() {
        assert!(server.try_wait().unwrap().is_none(), "the other server has ended");
        std::thread::sleep(Duration::from_millis(100));
    }
    let load = bots(&server, port, loads, "763");
    server.kill().unwrap();
    server.wait().unwrap();
    Some(load)
}

fn bots(server: &Child, port: u16, loads: &[&str], protocol: &str) -> Vec<Value> {
    let run = |load: &&str| {
        let mut node = Command::new("node");
        node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/minecraft/load.js"))
            .arg(port.to_string());
        node.args(load.split(' ')).args([
            "--protocol",
            protocol,
            "--pid",
            &server.id().to_string(),
        ]);
        serde_json::from_slice(&node.output().expect("it needs node").stdout).unwrap()
    };
    loads.iter().map(run).collect()
}

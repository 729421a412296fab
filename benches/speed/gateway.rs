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
        let (load, report) = own(scenario, flags, (&[bots], Duration::ZERO));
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

/// The medians of this server and of the other, which take turns.
fn in_turns<const ROUNDS: usize>(bots: &str, key: &str) -> (f64, Option<f64>) {
    // The first bot loads the area, and runs for as long as chunks stay.
    let loads = ["1 2", bots];
    let rounds: [_; ROUNDS] = std::array::from_fn(|round| {
        // Bots join in step with each other, so each round meets another part of the server's tick.
        let pause = Duration::from_millis((50 * round / ROUNDS) as u64);
        (own(FLAT, "", (&loads, pause)).0, valence((&loads, pause)))
    });
    let ours = median(rounds.each_ref().map(|(ours, _)| figure(ours, key)));
    let theirs = rounds.each_ref().map(|(_, theirs)| Some(figure(theirs.as_ref()?, key)));
    (ours, theirs[0].map(|_| median(theirs.map(|it| it.unwrap_or(f64::NAN)))))
}

fn crowd() {
    let (cpu, joining) =
        (in_turns::<3>("300 30", "cores"), in_turns::<15>("20 1", "first_100_chunks_p50_ms"));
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

/// The arguments of each run of the bots, and a pause between them.
type Loads<'a> = (&'a [&'a str], Duration);

/// What the last of `loads` measured, and the server's report.
fn own(scenario: &str, flags: &str, loads: Loads<'_>) -> (Value, Value) {
    let sandbox = Sandbox::new(scenario);
    let serve = format!("serve s.toml --minecraft 0 --json --threads 2 {flags}");
    let server = Serving::start(this_build(), &sandbox, &serve);
    (bots(&server.child, server.port, loads, "767"), server.stop())
}

fn valence(loads: Loads<'_>) -> Option<Value> {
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

fn bots(server: &Child, port: u16, (loads, pause): Loads<'_>, protocol: &str) -> Value {
    let mut last = Value::Null;
    for load in loads {
        let mut node = Command::new("node");
        node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/minecraft/load.js"))
            .arg(port.to_string());
        node.args(load.split(' ')).args([
            "--protocol",
            protocol,
            "--pid",
            &server.id().to_string(),
        ]);
        last = serde_json::from_slice(&node.output().expect("it needs node").stdout).unwrap();
        std::thread::sleep(pause);
    }
    last
}

//! What being watched costs. Two engines run at the same time, so that both meet the same noise.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::time::{Duration, Instant};

use crate::sandbox::Sandbox;
use crate::timing::{Target, print_figure, print_plain};

/// Two of these fit on two cores.
const SCENARIO: &str =
    "clock = 'realtime'\nduration = '60s'\ndimensions.overworld.generator = 'flat'
    world = { view_distance = 3, simulation_distance = 2 }
    swarms.bots = { count = 2000, spacing = 2048, join_over = '10s' }";
const ROUNDS: usize = 3;

fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

pub(crate) fn run() {
    cpu();
    clicks();
}

fn clicks() {
    let (address, script) =
        (free_address(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/clicks.mjs"));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            Sandbox::new(SCENARIO).json(&format!("run s.toml --json --dashboard {address}"))
        });
        std::thread::sleep(Duration::from_secs(12));
        let output = Command::new("node").arg(script).arg(format!("http://{address}/")).output();
        let times = output.ok().and_then(|it| serde_json::from_slice::<Vec<f64>>(&it.stdout).ok());
        let Some(mut times) = times else {
            return println!("left out: clicks need chromium, and `npm ci` in tests/browser");
        };
        times.sort_by(f64::total_cmp);
        for (name, tenths) in [("the median click", 5), ("nine in ten", 9), ("the slowest", 10)] {
            print_figure(name, times[(times.len() - 1) * tenths / 10], "ms", Target::AtMost(100.0));
        }
    });
}

fn cpu() {
    let (mut added, mut bare_s) = (Vec::new(), 0.0);
    for _ in 0..ROUNDS {
        let address = free_address();
        let cpu_s = |flags: &str| {
            let (report, _) = Sandbox::new(SCENARIO).json(&format!("run s.toml --json{flags}"));
            report["run"]["cpu_s"].as_f64().unwrap()
        };
        let (bare, watched) = std::thread::scope(|scope| {
            let bare = scope.spawn(|| cpu_s(""));
            let watcher = scope.spawn(|| watch(&address));
            let watched = cpu_s(&format!(" --dashboard {address}"));
            assert!(watcher.join().unwrap() > 50, "the dashboard was hardly asked");
            (bare.join().unwrap(), watched)
        });
        added.push((watched / bare - 1.0) * 100.0);
        bare_s += bare / ROUNDS as f64;
    }
    added.sort_by(f64::total_cmp);
    print_plain("2,000 regions for 60 s, unwatched", bare_s, "s of CPU");
    print_figure(
        "added by a dashboard and a scraper",
        added[ROUNDS / 2],
        "% (median)",
        Target::AtMost(3.0),
    );
    print_plain("  least", added[0], "%");
    print_plain("  most", added[ROUNDS - 1], "%");
}

/// Asks what an open page and Prometheus do, until the engine ends. Returns for how many seconds.
fn watch(address: &str) -> u32 {
    let get = |path: &str| {
        let (mut socket, mut answer) = (TcpStream::connect(address).ok()?, Vec::new());
        socket.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).ok()?;
        socket.read_to_end(&mut answer).ok()?;
        let body = answer.windows(4).position(|it| it == b"\r\n\r\n")? + 4;
        answer[9..].starts_with(b"200").then(|| answer.split_off(body))
    };
    while get("/").is_none() {
        std::thread::sleep(Duration::from_millis(50));
    }
    std::thread::scope(|scope| {
        // A screenful of terrain, at the level at which all regions are in sight. It waits for
        // players' chunks, and the page does not wait for it.
        let squares = (-3..3).flat_map(|x| (-2..2).map(move |z| (x, z)));
        scope.spawn(|| {
            squares.for_each(|(x, z)| drop(get(&format!("/data/tiles/0/8/{x}/{z}")).unwrap()))
        });
        let (began, mut query, mut seconds) = (Instant::now(), String::new(), 0);
        while let Some(state) = get(&format!("/data/state{query}")) {
            let state: serde_json::Value = serde_json::from_slice(&state).unwrap();
            query = format!("?samples={}&events={}", state["next_samples"], state["next_events"]);
            get("/metrics");
            seconds += 1;
            std::thread::sleep(Duration::from_secs(seconds.into()).saturating_sub(began.elapsed()));
        }
        seconds
    })
}

//! What a chunk costs the owner when workers make it, beside what it costs with none.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::sandbox::Sandbox;
use crate::timing::{Target, print_figure, print_plain};

struct Running(Child);

impl Running {
    fn start(program: &str, arguments: &str) -> Option<Self> {
        let child = Command::new(program).args(arguments.split(' ')).stderr(Stdio::null()).spawn();
        std::thread::sleep(Duration::from_millis(500));
        child.ok().map(Self)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

pub(crate) fn run() {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let Some(broker) = Running::start("nats-server", &format!("-a 127.0.0.1 -p {port}")) else {
        return println!("left out: nats-server is not installed");
    };
    let nats = format!("--nats nats://127.0.0.1:{port}");
    let worker =
        Running::start(env!("CARGO_BIN_EXE_chunkloom"), &format!("worker {nats}")).unwrap();
    for (generator, radius) in [("terrain", 128), ("cities", 64)] {
        let sandbox = Sandbox::new(&format!("dimensions.overworld.generator = '{generator}'"));
        let pregen =
            |flags: &str| sandbox.json(&format!("pregen s.toml --json --radius {radius} {flags}"));
        let (local, local_usage) = pregen("--world local");
        let others = || [&worker, &broker].map(|it| crate::sandbox::cpu_s_of(it.0.id()).unwrap());
        let (before, (remote, owner), after) =
            (others(), pregen(&format!("--world remote {nats}")), others());
        assert_eq!((&remote["digest"], &remote["remote"]), (&local["digest"], &local["chunks"]));
        let chunks = local["chunks"].as_f64().unwrap();
        println!("pregen of {chunks} chunks of {generator}: CPU time for each");
        let costs = [
            ("with no workers", local_usage.cpu_s),
            ("the owner", owner.cpu_s),
            ("the worker", after[0] - before[0]),
            ("the broker", after[1] - before[1]),
        ];
        costs.into_iter().for_each(|(name, cpu_s)| print_plain(name, cpu_s / chunks * 1e6, "µs"));
        print_figure(
            "the owner's share",
            owner.cpu_s / local_usage.cpu_s,
            "of a local chunk",
            Target::AtMost(0.2),
        );
    }
}

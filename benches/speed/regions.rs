//! The tour's speed, and what a lagging or failing region costs the others.

use crate::sandbox::Sandbox;
use crate::timing::{Target, print_figure, print_plain};


pub(crate) fn run() {
    let (_, usage) = Sandbox::new(include_str!("../../scenarios/tour.toml")).json("run s.toml --json");
    print_figure("tour.toml, 60 s of play", usage.wall_s, "s", Target::AtMost(10.0));

    let (report, _) = Sandbox::new(include_str!("../../scenarios/faults.toml")).json("run s.toml --json");
    let tps = |player: &str| report["players"][player]["tps"].as_f64().expect("a real-time run has rates");
    print_plain("a region that lags 200 ms a tick", tps("lagged"), "TPS");
    print_figure("a region that fails once", tps("crashed"), "TPS", Target::AtLeast(19.5));
    print_figure("a region elsewhere", tps("elsewhere"), "TPS", Target::AtLeast(19.5));
}

//! A horizon over real elevation data, through the binary.

use crate::sandbox::Sandbox;
use crate::timing::{Target, print_figure, print_plain};

pub(crate) fn run() {
    let Some(samples) = std::env::var_os("CHUNKLOOM_SAMPLES") else {
        return println!(
            "left out: CHUNKLOOM_SAMPLES must name a folder with elevation/N00E010.hgt"
        );
    };
    // At 13 metres a block, all of the horizon is inside the file.
    let sandbox = Sandbox::new(
        "duration = '1s'\nplayers.a.path = [{ at = '0s', x = 0, z = 0 }]
        [dimensions.overworld]\ngenerator = 'earth'\nsource = 'N00E010.hgt'
        origin = { lat = 0.5, lon = 10.5 }\nmetres_per_block = 13",
    );
    let file = std::path::Path::new(&samples).join("elevation/N00E010.hgt");
    std::fs::copy(file, sandbox.path("N00E010.hgt")).unwrap();
    let (report, usage) = sandbox.json("run s.toml --json --set lod.radius=256");
    let (alone, _) = sandbox.json("run s.toml --json --set lod.enabled=false");
    let figure = |report: &serde_json::Value, path| report.pointer(path).unwrap().as_f64().unwrap();
    assert_eq!(figure(&report, "/lod/missing"), 0.0);
    println!("one player joins over an SRTM file, with a horizon of radius 256");
    print_figure(
        "until the horizon is covered",
        figure(&report, "/lod/horizon_s"),
        "s",
        Target::AtMost(2.0),
    );
    let extra = figure(&report, "/chunks/generated") - figure(&alone, "/chunks/generated")
        + figure(&report, "/generation/completed");
    print_figure("chunks beyond those made with no horizon", extra, "", Target::AtMost(0.0));
    print_plain("sent", figure(&report, "/lod/bytes") / 1e6, "MB");
    print_plain("peak memory", usage.peak_mb, "MB");
}

//! `pregen --radius 128` of `terrain`, from the start of the process until all is on disk.

use std::io::Write;
use std::time::Instant;

use crate::sandbox::Sandbox;
use crate::timing::{Target, print_figure, print_plain};


pub(crate) fn run() {
    let sandbox = Sandbox::new("");
    let (report, usage) = sandbox.json("pregen s.toml --json --world w --radius 128");
    let number = |key: &str| report[key].as_f64().expect("the report has the key");
    let bytes = sandbox.allocated_bytes("w");

    // The baseline: the same bytes, written to one file and synced once.
    let (began, mut file) = (Instant::now(), std::fs::File::create(sandbox.path("plain")).unwrap());
    (0..bytes >> 20).for_each(|_| file.write_all(&[7; 1 << 20]).unwrap());
    file.sync_all().unwrap();

    println!("pregen of {} chunks", number("generated"));
    print_plain("the same bytes in one plain file", began.elapsed().as_secs_f64(), "s");
    print_plain("the whole process", usage.wall_s, "s");
    print_plain("on disk", bytes as f64 / 1e6, "MB");
    print_figure("rate", number("generated") / usage.wall_s, "chunks/s", Target::AtLeast(3500.0));
    print_figure("peak memory", usage.peak_mb, "MB", Target::AtMost(200.0));
    print_figure("chunks for each fsync", number("generated") / number("syncs"), "", Target::AtLeast(50.0));
}

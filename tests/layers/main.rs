//! Imports point one way. `docs/architecture.md` says what each layer is for.

mod check;
mod code_map;
mod examples;
mod modules;
mod resolve;

use std::path::Path;

use crate::check::{Ban, Rules};

const CHUNKLOOM: Rules = Rules {
    layers: &[
        &["cli", "fuzz"],
        &["scenario", "observe"],
        &["net"],
        &["engine"],
        &["worldgen", "rules", "store", "lod"],
        &["format", "block_rules"],
    ],
    sideways: &[
        ("scenario", "observe"),
        // Only the unit tests of these two, which want real terrain.
        ("store", "worldgen"),
        ("lod", "worldgen"),
    ],
    bans: &[],
};

const KERNEL: Rules = Rules {
    layers: &[
        &["simulator"],
        &["kernel"],
        &["shell"],
        &["runtime"],
        &["sim"],
        &["telemetry"],
        &["ports"],
        &["model"],
    ],
    sideways: &[],
    bans: &[NO_IO_IN_SIM],
};

/// A seed can replay only code that has no scheduler, file, socket or clock of its own.
const NO_IO_IN_SIM: Ban = Ban {
    module: "sim",
    paths: &[
        "tokio",
        "ractor",
        "std::thread",
        "std::fs",
        "std::net",
        "SystemTime",
        "Instant::now",
        "Instant::elapsed",
    ],
    methods: &["elapsed"],
};

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[track_caller]
fn assert_follows(folder: &str, rules: &Rules) {
    let read = |file: &str| std::fs::read_to_string(repository().join(folder).join(file)).ok();
    let violations = check::violations(&modules::Crate::read(&read), rules);
    assert!(violations.is_empty(), "in {folder}:\n{}", violations.join("\n"));
}

#[test]
fn chunkloom_keeps_to_its_layers() {
    assert_follows("src", &CHUNKLOOM);
}

#[test]
fn the_kernel_keeps_to_its_layers() {
    assert_follows("actors/src", &KERNEL);
}

//! What `tests/fuzz/guided.sh` fuzzes. A target may refuse its input, and must never panic.

mod disk;
mod files;
mod frames;
mod minecraft;
mod worlds;

use std::path::Path;

/// One group of parsers.
pub struct Target {
    /// What the script calls it.
    pub name: &'static str,
    /// Reads one input: a byte that chooses among the parsers, and the bytes. It is given a folder.
    pub run: fn(u8, &[u8], &Path),
    /// Valid inputs to start from, each with its choice in front.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// All of them.
pub static TARGETS: [Target; 6] = [
    Target { name: "worlds", run: worlds::run, seeds: worlds::seeds },
    Target { name: "frames", run: frames::run, seeds: frames::seeds },
    Target { name: "minecraft", run: minecraft::run, seeds: minecraft::seeds },
    Target { name: "logs", run: files::log, seeds: files::logs },
    Target { name: "assets", run: files::asset, seeds: files::assets },
    Target { name: "elevation", run: files::elevation, seeds: files::elevations },
];

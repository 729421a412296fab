//! Compares the names that the product has with a listing of those that it must have.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(crate) fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/released").join(name)
}

pub(crate) fn read(name: &str) -> String {
    std::fs::read_to_string(path(name)).unwrap()
}

/// The lines of the listing `name` that are not among `found`.
pub(crate) fn lost(name: &str, found: impl IntoIterator<Item = String>) -> Vec<String> {
    let found: BTreeSet<_> = found.into_iter().collect();
    let listing = read(name);
    assert!(!listing.trim().is_empty(), "{name} is empty");
    listing.lines().filter(|line| !found.contains(*line)).map(str::to_owned).collect()
}

#[track_caller]
pub(crate) fn assert_still_offered(name: &str, found: impl IntoIterator<Item = String>) {
    let lost = lost(name, found);
    assert!(lost.is_empty(), "these were released ({name}), and are gone:\n{}", lost.join("\n"));
}

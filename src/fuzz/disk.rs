//! The files that targets start from, and those that they hand to a parser.

use std::path::{Path, PathBuf};

/// Every file under `folder`, in order.
pub(super) fn files_in(folder: &str) -> Vec<PathBuf> {
    let (mut files, mut open) = (Vec::new(), vec![PathBuf::from(folder)]);
    while let Some(path) = open.pop() {
        match std::fs::read_dir(&path) {
            Ok(entries) => open.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => files.push(path),
        }
    }
    files.sort();
    files
}

/// The start of the file at `path`, behind a `choice`.
pub(super) fn seed(choice: usize, path: &Path, max_bytes: usize) -> Vec<u8> {
    [choice as u8].into_iter().chain(std::fs::read(path).unwrap()).take(max_bytes).collect()
}

/// Leaves just this one file in `folder`.
pub(super) fn write_only(folder: &Path, name: impl AsRef<Path>, bytes: &[u8]) -> PathBuf {
    let path = folder.join(name);
    if !path.exists() {
        std::fs::remove_dir_all(folder).ok();
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    }
    std::fs::write(&path, bytes).unwrap();
    path
}

pub(super) fn pick<T>(items: &[T], choice: u8) -> &T {
    &items[usize::from(choice) % items.len()]
}

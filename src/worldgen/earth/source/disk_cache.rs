//! Downloads on disk, up to a size. Whatever goes wrong here costs only another download.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use parking_lot::Mutex;

pub(super) struct DiskCache {
    folder: PathBuf,
    limit_bytes: u64,
    /// `None` until the folder has been counted.
    bytes: Mutex<Option<u64>>,
    has_warned: AtomicBool,
}

impl DiskCache {
    pub(super) fn new(folder: PathBuf, limit_bytes: u64) -> Self {
        Self { folder, limit_bytes, bytes: Mutex::default(), has_warned: AtomicBool::new(false) }
    }

    /// The usual place for a user's caches, or else the system's temporary folder.
    pub(super) fn usual_folder() -> PathBuf {
        let named =
            |variable| std::env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute());
        let caches = named("XDG_CACHE_HOME")
            .or_else(|| Some(named("HOME")?.join(".cache")))
            .or_else(|| named("LOCALAPPDATA"));
        caches.unwrap_or_else(std::env::temp_dir).join("chunkloom")
    }

    pub(super) fn get(&self, name: &str) -> Option<Vec<u8>> {
        std::fs::read(self.folder.join(name)).ok()
    }

    pub(super) fn put(&self, name: &str, contents: &[u8]) {
        if let Err(error) = self.write(&self.folder.join(name), contents)
            && !self.has_warned.swap(true, Ordering::Relaxed)
        {
            tracing::warn!(folder = ?self.folder, %error, "downloads cannot be kept on disk");
        }
    }

    fn write(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        let mut bytes = self.bytes.lock();
        std::fs::create_dir_all(&self.folder)?;
        // Another process may read it at any moment, and must see all of it or none.
        let temporary = path.with_extension(std::process::id().to_string());
        std::fs::write(&temporary, contents).and_then(|()| std::fs::rename(&temporary, path))?;
        *bytes = Some(match bytes.map(|bytes| bytes + contents.len() as u64) {
            Some(bytes) if bytes <= self.limit_bytes => bytes,
            _ => self.evict()?,
        });
        Ok(())
    }

    /// Removes the oldest files if there are too many, and returns the size of the rest.
    fn evict(&self) -> io::Result<u64> {
        let describe = |entry: std::fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((
                metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH),
                metadata.len(),
                entry.path(),
            ))
        };
        let mut files: Vec<_> =
            std::fs::read_dir(&self.folder)?.flatten().filter_map(describe).collect();
        files.sort();
        let mut total: u64 = files.iter().map(|(_, bytes, _)| bytes).sum();
        // It makes room for many, so that it is not done again for each.
        let goal = if total > self.limit_bytes { self.limit_bytes / 10 * 9 } else { total };
        for (_, bytes, path) in files {
            if total > goal && std::fs::remove_file(path).is_ok() {
                total -= bytes;
            }
        }
        Ok(total)
    }
}

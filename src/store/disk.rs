//! Every change that we make to a world's files goes through here, so that syncs can be counted
//! and a test can make any one step fail.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::FaultInjector;

#[derive(Debug, Default)]
pub(crate) struct Disk {
    syncs: AtomicU64,
    pub(super) faults: Arc<FaultInjector>,
}

/// Says which file an error is about.
pub(super) fn about(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

/// `None` if there is no such file.
pub(super) fn open_if_there(path: &Path) -> io::Result<Option<File>> {
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some).map_err(about(path)),
    }
}

/// Up to `length` bytes from `offset`: fewer if the file ends first.
pub(super) fn read_at(mut file: &File, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    file.seek(SeekFrom::Start(offset))?;
    let mut bytes = Vec::with_capacity(length.min(1 << 20));
    file.take(length as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Where a file is written before it takes the place of `path`.
pub(super) fn temporary(path: &Path) -> PathBuf {
    path.with_added_extension("tmp")
}

impl Disk {
    pub(super) fn new(faults: Arc<FaultInjector>) -> Self {
        Self { syncs: AtomicU64::new(0), faults }
    }

    pub(super) fn syncs(&self) -> u64 {
        self.syncs.load(Ordering::Relaxed)
    }

    /// One step of I/O. `work` is told how many of `length` bytes to write.
    fn step<T>(
        &self,
        path: &Path,
        length: usize,
        work: impl FnOnce(usize) -> io::Result<T>,
    ) -> io::Result<T> {
        self.faults.step(length, work).map_err(about(path))
    }

    /// Opens a file for reading and writing, and makes it if need be.
    pub(super) fn open(&self, path: &Path) -> io::Result<File> {
        let mut options = OpenOptions::new();
        self.step(path, 0, |_| {
            options.read(true).write(true).create(true).truncate(false).open(path)
        })
    }

    pub(super) fn write(
        &self,
        path: &Path,
        mut file: &File,
        offset: u64,
        bytes: &[u8],
    ) -> io::Result<()> {
        self.step(path, bytes.len(), |length| {
            file.seek(SeekFrom::Start(offset))?;
            file.write_all(&bytes[..length])
        })
    }

    pub(super) fn set_len(&self, path: &Path, file: &File, length: u64) -> io::Result<()> {
        self.step(path, 0, |_| file.set_len(length))
    }

    pub(super) fn sync(&self, path: &Path, file: &File) -> io::Result<()> {
        self.syncs.fetch_add(1, Ordering::Relaxed);
        self.step(path, 0, |_| file.sync_data())
    }

    /// `folder`, if [`Self::sync_together`] is as safe there as a sync of each file. It must be
    /// opened before the writes, to hear of their errors, which Linux tells from 5.8 on. Network,
    /// FUSE and overlay file systems may leave out the errors, or the sync.
    #[cfg(target_os = "linux")]
    pub(super) fn open_to_sync_together(folder: &Path) -> Option<File> {
        // ext4, XFS, Btrfs and tmpfs.
        const LOCAL: [u32; 4] = [0xef53, 0x5846_5342, 0x9123_683e, 0x0102_1994];
        let system = rustix::system::uname();
        let mut version =
            system.release().to_str().ok()?.split(['.', '-']).map(|it| it.parse().ok());
        let folder = File::open(folder).ok()?;
        let is_local = LOCAL.contains(&(rustix::fs::fstatfs(&folder).ok()?.f_type as u32));
        (is_local && (version.next()??, version.next()??) >= (5_u32, 8_u32)).then_some(folder)
    }

    #[cfg(not(target_os = "linux"))]
    pub(super) fn open_to_sync_together(_: &Path) -> Option<File> {
        None
    }

    /// Syncs all of the file system that `folder` is on, which for many files takes far less time.
    pub(super) fn sync_together(&self, path: &Path, folder: &File) -> io::Result<()> {
        self.syncs.fetch_add(1, Ordering::Relaxed);
        #[cfg(target_os = "linux")]
        return self.step(path, 0, |_| Ok(rustix::fs::syncfs(folder)?));
        #[cfg(not(target_os = "linux"))]
        self.step(path, 0, |_| folder.sync_all().and(Err(io::ErrorKind::Unsupported.into())))
    }

    /// Makes the names in a folder last. Only Unix needs it, and only Unix allows it.
    pub(super) fn sync_folder(&self, path: &Path) -> io::Result<()> {
        let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
        self.syncs.fetch_add(1, Ordering::Relaxed);
        self.step(path, 0, |_| if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) })
    }

    /// Makes a folder, and those above it, to last.
    pub(super) fn create_folder(&self, path: &Path) -> io::Result<()> {
        let Some(parent) = path.parent().filter(|_| !path.is_dir()) else { return Ok(()) };
        self.create_folder(parent)?;
        self.step(path, 0, |_| fs::create_dir_all(path))?;
        self.sync_folder(parent)
    }

    /// Deletes a folder with all that is in it, if it is there.
    pub(super) fn remove_folder(&self, path: &Path) -> io::Result<()> {
        let Some(parent) = path.parent().filter(|_| path.exists()) else { return Ok(()) };
        self.step(path, 0, |_| fs::remove_dir_all(path))?;
        self.sync_folder(parent)
    }

    /// Puts a file that is synced in the place of another, to last.
    pub(super) fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.step(to, 0, |_| fs::rename(from, to))?;
        to.parent().map_or(Ok(()), |folder| self.sync_folder(folder))
    }

    pub(super) fn remove(&self, path: &Path) -> io::Result<()> {
        match self.step(path, 0, |_| fs::remove_file(path)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }

    /// Writes and syncs a whole file, in place. If that fails, the file is removed.
    pub(super) fn create(
        &self,
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let file = self.step(path, 0, |_| File::create(path))?;
        let mut out = BufWriter::with_capacity(
            1 << 16,
            Appender { disk: self, path, file: &file, offset: 0 },
        );
        let written =
            fill(&mut out).and_then(|()| out.flush()).and_then(|()| self.sync(path, &file));
        written.inspect_err(|_| drop(self.remove(path)))
    }

    /// Replaces a file in one step: after a crash it is the old one or the new one.
    pub(super) fn replace(
        &self,
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        self.create(&temporary(path), fill)?;
        self.rename(&temporary(path), path)
    }
}

struct Appender<'a> {
    disk: &'a Disk,
    path: &'a Path,
    file: &'a File,
    offset: u64,
}

impl Write for Appender<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.disk.write(self.path, self.file, self.offset, bytes)?;
        self.offset += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

//! The two ways in which the database reaches its file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use redb::{BackendError, StorageBackend};

use crate::store::disk::{Disk, read_at};

const PAGE_BYTES: u64 = 4096;

/// Writes through [`Disk`]. The world's own lock keeps other processes out.
#[derive(Debug)]
pub(super) struct Writable {
    pub(super) disk: Arc<Disk>,
    pub(super) path: PathBuf,
    pub(super) file: Mutex<File>,
}

impl StorageBackend for Writable {
    fn len(&self) -> Result<u64, BackendError> {
        Ok(self.file.lock().metadata()?.len())
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        let bytes = read_at(&self.file.lock(), offset, out.len())?;
        Ok(io::Read::read_exact(&mut &bytes[..], out)?)
    }

    fn set_len(&self, length: u64) -> Result<(), BackendError> {
        Ok(self.disk.set_len(&self.path, &self.file.lock(), length)?)
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        // A handle of its own lets reads go on during the sync.
        let file = self.file.lock().try_clone()?;
        Ok(self.disk.sync(&self.path, &file)?)
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<(), BackendError> {
        Ok(self.disk.write(&self.path, &self.file.lock(), offset, bytes)?)
    }
}

/// Keeps every write in memory. redb must repair a file after a crash before it can be read,
/// and `inspect` promises to change nothing.
#[derive(Debug)]
pub(super) struct OverlayBackend(Mutex<Overlay>);

#[derive(Debug)]
struct Overlay {
    file: File,
    length: u64,
    pages: BTreeMap<u64, Vec<u8>>,
}

impl OverlayBackend {
    pub(super) fn new(file: File) -> io::Result<Self> {
        Ok(Self(Mutex::new(Overlay {
            length: file.metadata()?.len(),
            file,
            pages: BTreeMap::new(),
        })))
    }
}

impl Overlay {
    fn page(&self, number: u64) -> io::Result<Vec<u8>> {
        let stored = || read_at(&self.file, number * PAGE_BYTES, PAGE_BYTES as usize);
        let mut page = self.pages.get(&number).cloned().map_or_else(stored, Ok)?;
        page.resize(PAGE_BYTES as usize, 0);
        Ok(page)
    }
}

/// For each page that `length` bytes from `offset` touch: its number, where in it they start, and
/// which of the bytes those are.
fn pieces(
    offset: u64,
    length: usize,
) -> impl Iterator<Item = (u64, usize, std::ops::Range<usize>)> {
    let end = offset + length as u64;
    (offset / PAGE_BYTES..end.div_ceil(PAGE_BYTES)).map(move |page| {
        let (from, to) = (offset.max(page * PAGE_BYTES), end.min((page + 1) * PAGE_BYTES));
        (page, (from % PAGE_BYTES) as usize, (from - offset) as usize..(to - offset) as usize)
    })
}

impl StorageBackend for OverlayBackend {
    fn len(&self) -> Result<u64, BackendError> {
        Ok(self.0.lock().length)
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        let overlay = self.0.lock();
        if offset.saturating_add(out.len() as u64) > overlay.length {
            return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
        }
        for (page, start, range) in pieces(offset, out.len()) {
            out[range.clone()].copy_from_slice(&overlay.page(page)?[start..][..range.len()]);
        }
        Ok(())
    }

    fn set_len(&self, length: u64) -> Result<(), BackendError> {
        self.0.lock().length = length;
        Ok(())
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        Ok(())
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<(), BackendError> {
        let mut overlay = self.0.lock();
        for (number, start, range) in pieces(offset, bytes.len()) {
            let mut page = overlay.page(number)?;
            page[start..][..range.len()].copy_from_slice(&bytes[range]);
            overlay.pages.insert(number, page);
        }
        Ok(())
    }
}

//! Syncs the region files that one step of a save has written.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::store::disk::Disk;

/// One sync for all waits for other programs' writes too, so a few files are synced one by one.
const TOGETHER_FROM_FILES: usize = 8;

pub(super) struct Syncs<'a> {
    disk: &'a Disk,
    are_many: bool,
    /// Each is open if its files are synced together, at the end.
    folders: BTreeMap<PathBuf, Option<File>>,
}

impl<'a> Syncs<'a> {
    pub(super) fn new(disk: &'a Disk, files: usize) -> Self {
        Self { disk, are_many: files >= TOGETHER_FROM_FILES, folders: BTreeMap::new() }
    }

    /// What `write` does to `file` is synced by the time that [`Self::finish`] returns.
    pub(super) fn write(
        &mut self,
        path: &Path,
        file: &File,
        write: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<()> {
        let is_put_off = path.parent().filter(|_| self.are_many).is_some_and(|folder| {
            let open = || Disk::open_to_sync_together(folder);
            self.folders.entry(folder.to_owned()).or_insert_with(open).is_some()
        });
        write()?;
        if is_put_off { Ok(()) } else { self.disk.sync(path, file) }
    }

    pub(super) fn finish(self) -> io::Result<()> {
        let mut put_off =
            self.folders.iter().filter_map(|(path, open)| Some((path, open.as_ref()?)));
        put_off.try_for_each(|(path, folder)| self.disk.sync_together(path, folder))
    }
}

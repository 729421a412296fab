//! The two halves of writing chunks. First their bytes go into free sectors, which no reader
//! sees. Then, once the database has committed the journal, the headers are pointed at them.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use chunkloom_actors::model::hash;
use chunkloom_actors::ports::EncodedChunk;
use parking_lot::RwLock;
use serde::{Deserialize, Serialize};

use super::syncs::Syncs;
use crate::format::anvil::compression::ZLIB;
use crate::store::anvil::layout;
use crate::store::anvil::region_file::{
    EXTERNAL, FreeSectors, HEADER_BYTES, Location, MAX_SECTORS, PREFIX_BYTES, RegionFile,
    SECTOR_BYTES, locations, table_index,
};
use crate::store::disk::{Disk, about, open_if_there, read_at, temporary};
use crate::{ChunkPos, Dimension};

/// The header entries of one save.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Journal {
    /// In seconds since 1970.
    timestamp: u32,
    files: Vec<FileEntries>,
}

#[derive(Serialize, Deserialize)]
struct FileEntries {
    dimension: Dimension,
    entries: Vec<Entry>,
}

/// A chunk's x and z, its new location, the hash of its sectors, and that of its `.mcc` file.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Entry(i32, i32, Location, u64, Option<u64>);

impl Entry {
    fn pos(self) -> ChunkPos {
        ChunkPos::new(self.0, self.1)
    }
}

impl FileEntries {
    fn path(&self, root: &Path) -> Option<PathBuf> {
        Some(layout::region_file(root, &self.dimension, self.entries.first()?.pos()))
    }
}

impl Journal {
    /// Writes and syncs `chunks`, and changes nothing that a header names.
    pub(super) fn stage(disk: &Disk, root: &Path, chunks: &[&EncodedChunk]) -> io::Result<Self> {
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for chunk in chunks {
            by_file
                .entry((&chunk.dimension, layout::corner_of(chunk.pos)))
                .or_default()
                .push(*chunk);
        }
        let mut files = Vec::new();
        let mut folders_with_new_names = BTreeSet::new();
        let mut syncs = Syncs::new(disk, by_file.len());
        for ((dimension, corner), chunks) in by_file {
            let (path, dimension) =
                (layout::region_file(root, dimension, corner), dimension.clone());
            let is_new = !path.exists();
            let folder = layout::region_folder(root, &dimension);
            if is_new {
                disk.create_folder(&folder)?;
            }
            let entries = stage_file(disk, &path, &chunks, &mut syncs)?;
            if is_new || entries.iter().any(|entry| entry.4.is_some()) {
                folders_with_new_names.insert(folder);
            }
            files.push(FileEntries { dimension, entries });
        }
        syncs.finish()?;
        folders_with_new_names.iter().try_for_each(|folder| disk.sync_folder(folder))?;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Ok(Self { timestamp: now.as_secs() as u32, files })
    }

    /// Keeps only the entries whose bytes are as they were staged, in case another program has
    /// been in the world since the crash.
    pub(super) fn verify(&mut self, root: &Path) -> io::Result<()> {
        for entries in &mut self.files {
            let file = entries.path(root).map(RegionFile::open).transpose()?.flatten();
            for entry in std::mem::take(&mut entries.entries) {
                let (Some(file), Entry(.., location, hash, _)) = (&file, entry) else { continue };
                let bytes =
                    file.bytes_at(location.offset(), location.sectors().len() * SECTOR_BYTES)?;
                entries.entries.extend((hash::of_bytes(&bytes) == hash).then_some(entry));
            }
        }
        Ok(())
    }

    /// Points the headers at the new sectors, and syncs them. Doing it twice does no harm.
    /// `readers` is taken for each write, so that nobody still reads a sector once it is free.
    pub(super) fn publish(&self, disk: &Disk, root: &Path, readers: &RwLock<()>) -> io::Result<()> {
        let (mut syncs, mut outdated) = (Syncs::new(disk, self.files.len()), Vec::new());
        for entries in &self.files {
            let Some(path) = entries.path(root) else { continue };
            let file = disk.open(&path)?;
            let mut header = read_at(&file, 0, HEADER_BYTES).map_err(about(&path))?;
            header.resize(HEADER_BYTES, 0);
            let (table, _) = header.as_chunks_mut::<4>();
            for entry @ Entry(.., location, _, external) in entries.entries.iter().copied() {
                let index = table_index(entry.pos());
                let own_file = || layout::external_file(&path, entry.pos());
                match external {
                    Some(hash) => publish_external(disk, &own_file(), hash)?,
                    // Only a chunk of one sector can have been in a file of its own.
                    None if locations(&table[index]).any(|old| old.sectors().len() == 1) => {
                        outdated.push(own_file())
                    }
                    None => {}
                }
                table[index] = location.0.to_be_bytes();
                table[SECTOR_BYTES / 4 + index] = self.timestamp.to_be_bytes();
            }
            syncs.write(&path, &file, || {
                let _no_readers = readers.write();
                disk.write(&path, &file, 0, &header)
            })?;
        }
        syncs.finish()?;
        outdated.iter().filter(|path| path.exists()).try_for_each(|path| disk.remove(path))
    }
}

fn stage_file(
    disk: &Disk,
    path: &Path,
    chunks: &[&EncodedChunk],
    syncs: &mut Syncs<'_>,
) -> io::Result<Vec<Entry>> {
    let file = disk.open(path)?;
    let header = read_at(&file, 0, HEADER_BYTES).map_err(about(path))?;
    let length = file.metadata().map_err(about(path))?.len();
    if length < HEADER_BYTES as u64 {
        disk.set_len(path, &file, HEADER_BYTES as u64)?;
    }
    let mut free = FreeSectors::new(&header);
    // Neighbouring sectors go out in one write.
    let mut entries = Vec::new();
    let mut runs = Vec::<(u64, Vec<u8>)>::new();
    for chunk in chunks {
        let (sectors, external) = sectors_of(disk, path, chunk)?;
        let location = Location::new(&free.take((sectors.len() / SECTOR_BYTES) as u32));
        entries.push(Entry(chunk.pos.x, chunk.pos.z, location, hash::of_bytes(&sectors), external));
        match runs.last_mut() {
            Some((start, run)) if *start + run.len() as u64 == location.offset() => {
                run.extend(sectors)
            }
            _ => runs.push((location.offset(), sectors)),
        }
    }
    syncs.write(path, &file, || {
        let written =
            runs.iter().try_for_each(|(offset, run)| disk.write(path, &file, *offset, run));
        // On a full disk, give back the room that the half of a save has taken.
        written.inspect_err(|_| drop(disk.set_len(path, &file, length.max(HEADER_BYTES as u64))))
    })?;
    Ok(entries)
}

/// A chunk's whole sectors. If it is too large for those, it is staged in a file of its own,
/// whose hash is returned too.
fn sectors_of(
    disk: &Disk,
    region_file: &Path,
    chunk: &EncodedChunk,
) -> io::Result<(Vec<u8>, Option<u64>)> {
    let is_external = PREFIX_BYTES + chunk.bytes.len() > MAX_SECTORS * SECTOR_BYTES;
    let mut kind = ZLIB;
    let mut data = &chunk.bytes[..];
    if is_external {
        disk.create(&temporary(&layout::external_file(region_file, chunk.pos)), |out| {
            out.write_all(data)
        })?;
        kind |= EXTERNAL;
        data = &[];
    }
    let mut sectors = [&(data.len() as u32 + 1).to_be_bytes()[..], &[kind], data].concat();
    sectors.resize(sectors.len().next_multiple_of(SECTOR_BYTES), 0);
    Ok((sectors, is_external.then(|| hash::of_bytes(&chunk.bytes))))
}

/// A staged file with another hash belongs to a later save that was never committed.
fn publish_external(disk: &Disk, path: &Path, hash: u64) -> io::Result<()> {
    let staged = temporary(path);
    let Some(file) = open_if_there(&staged)? else { return Ok(()) };
    let is_this_one = hash::of_bytes(&read_at(&file, 0, 64 << 20).map_err(about(&staged))?) == hash;
    drop(file);
    if is_this_one { disk.rename(&staged, path) } else { Ok(()) }
}

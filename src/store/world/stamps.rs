//! Notices region files that other programs have changed, so that their tiles are made again.
//!
//! A *stamp* is a number that changes with a file. The base's come from size and time. Those of the
//! world's own files are hashes of their headers, which a copy of the folder keeps.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use chunkloom_actors::model::hash;
use chunkloom_actors::ports::StoreError;
use redb::{ReadableDatabase, ReadableTable, TableDefinition, TableError};

use super::database::Database;
use crate::store::anvil::layout;
use crate::store::anvil::region_file::{HEADER_BYTES, RegionFile};
use crate::{ChunkPos, Dimension};

/// Of a dimension's region files, by their north-west chunks.
type FileStamps = BTreeMap<ChunkPos, u64>;
pub(crate) type Stamps = BTreeMap<Dimension, FileStamps>;

/// By whether the file is the base's, its dimension, and its north-west chunk.
const STAMPS: TableDefinition<(bool, &str, i32, i32), u64> = TableDefinition::new("stamps");
/// No file has this one.
const DISTRUSTED: u64 = 0;

fn own_stamps(root: &Path, dimension: &Dimension) -> io::Result<FileStamps> {
    let mut stamps = FileStamps::new();
    for (corner, path) in layout::region_files(root, dimension)? {
        if let Some(file) = RegionFile::open(path)? {
            stamps.insert(corner, hash::of_bytes(&file.bytes_at(0, HEADER_BYTES)?));
        }
    }
    Ok(stamps)
}

fn differences(old: &FileStamps, new: &FileStamps) -> Vec<ChunkPos> {
    let gone = old.keys().filter(|corner| !new.contains_key(corner));
    gone.chain(new.keys().filter(|corner| old.get(corner) != new.get(corner))).copied().collect()
}

impl Database {
    fn stamps(&self, of_base: bool, dimension: &Dimension) -> Result<FileStamps, StoreError> {
        let table = match self.0.begin_read()?.open_table(STAMPS) {
            Err(TableError::TableDoesNotExist(_)) => return Ok(FileStamps::new()),
            table => table?,
        };
        let place = |at| (of_base, dimension.name(), at, at);
        let entries = table.range(place(i32::MIN)..=place(i32::MAX))?.map(|entry| {
            let (key, stamp) = entry?;
            Ok((ChunkPos::new(key.value().2, key.value().3), stamp.value()))
        });
        entries.collect()
    }

    /// Marks the batches of the files that have changed as not finished, when a world is opened.
    /// Its own stamps are taken out until it is closed, since saves change those files too.
    pub(super) fn check_stamps(
        &self,
        root: &Path,
        dimension: &Dimension,
        base: Option<&FileStamps>,
    ) -> Result<(), StoreError> {
        let (name, none) = (dimension.name(), FileStamps::new());
        let (old_own, base) = (self.stamps(false, dimension)?, base.unwrap_or(&none));
        let mut changed = differences(&self.stamps(true, dimension)?, base);
        if changed.is_empty() && old_own.is_empty() {
            return Ok(());
        }
        if !old_own.is_empty() {
            changed.extend(differences(&old_own, &own_stamps(root, dimension)?));
        }
        self.write(|transaction| {
            Self::forget_files(transaction, dimension, &changed)?;
            let mut table = transaction.open_table(STAMPS)?;
            table.retain(|key, _| key.1 != name)?;
            for (at, stamp) in base {
                table.insert((true, name, at.x, at.z), stamp)?;
            }
            Ok(())
        })
    }

    /// Some tiles of these files of the base may stay as they were, so the next opening is to drop all.
    pub(super) fn distrust(&self, files: &[(Dimension, ChunkPos)]) -> Result<(), StoreError> {
        self.write(|transaction| {
            let mut table = transaction.open_table(STAMPS)?;
            for (dimension, at) in files {
                table.insert((true, dimension.name(), at.x, at.z), DISTRUSTED)?;
            }
            Ok(())
        })
    }

    /// Records the world's own files, when it is closed.
    pub(super) fn record_stamps<'a>(
        &self,
        root: &Path,
        dimensions: impl Iterator<Item = &'a Dimension>,
    ) -> Result<(), StoreError> {
        self.write(|transaction| {
            let mut table = transaction.open_table(STAMPS)?;
            for dimension in dimensions {
                for (at, stamp) in own_stamps(root, dimension)? {
                    table.insert((false, dimension.name(), at.x, at.z), stamp)?;
                }
            }
            Ok(())
        })
    }
}

//! Which chunks a base has, and which of its files other programs have changed.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::time::UNIX_EPOCH;

use chunkloom_actors::model::{DistanceGraph, hash};

use super::Base;
use crate::store::anvil::folders::{RegionFolder, is_linear};
use crate::store::anvil::layout;
use crate::store::anvil::region_file::RegionFile;
use crate::store::world::stamps::Stamps;
use crate::{ChunkPos, Dimension};

/// A file that has just gone has none.
fn stamp_of(path: &Path) -> Option<u64> {
    let file = path.metadata().ok()?;
    let modified = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Some(hash::combine(file.len(), modified.unwrap_or_default().as_nanos() as u64))
}

pub(super) fn stamps_of(folders: &BTreeMap<Dimension, RegionFolder>) -> Stamps {
    let of_folder = |folder: &RegionFolder| {
        folder.files.iter().filter_map(|(corner, path)| Some((*corner, stamp_of(path)?))).collect()
    };
    folders.iter().map(|(dimension, folder)| (dimension.clone(), of_folder(folder))).collect()
}

impl Base {
    pub(crate) fn stamps(&self) -> Stamps {
        self.stamps.lock().clone()
    }

    /// Adds the chunks that the file at `corner` may have. A Linear file would have to be read
    /// whole to tell, and one that cannot be read says so when a chunk is, so those count as full.
    pub(super) fn list_file(
        &self,
        dimension: &Dimension,
        corner: ChunkPos,
        chunks: &mut DistanceGraph,
    ) {
        let Some(path) = self.file_of(dimension, corner) else { return };
        let listed = (!is_linear(&path))
            .then(|| RegionFile::open(path)?.map_or(Ok(Vec::new()), |file| file.chunks(corner)));
        match listed {
            Some(Ok(listed)) => listed.into_iter().for_each(|pos| chunks.insert(pos)),
            _ => layout::batches_of(corner).for_each(|it| chunks.insert_batch(it, u16::MAX)),
        }
    }

    pub(super) fn list(&self, dimension: &Dimension, chunks: &mut DistanceGraph) {
        let files = self.stamps.lock().get(dimension).cloned().unwrap_or_default();
        files.into_keys().for_each(|corner| self.list_file(dimension, corner, chunks));
    }

    /// Lists its files anew, and returns the corners of those that are new, changed or gone.
    pub(super) fn refresh(&self) -> io::Result<Vec<(Dimension, ChunkPos)>> {
        let folders = RegionFolder::all(&self.root)?;
        let stamps = stamps_of(&folders);
        *self.folders.write() = folders;
        let old = std::mem::replace(&mut *self.stamps.lock(), stamps.clone());
        let entries = |stamps: Stamps| -> BTreeSet<_> {
            let of_dimension = |(dimension, files): (Dimension, BTreeMap<_, _>)| {
                files.into_iter().map(move |(corner, stamp)| (dimension.clone(), corner, stamp))
            };
            stamps.into_iter().flat_map(of_dimension).collect()
        };
        let (old, new) = (entries(old), entries(stamps));
        let changed = old.symmetric_difference(&new).map(|it| (it.0.clone(), it.1));
        let mut changed: Vec<_> = changed.collect();
        changed.dedup();
        for path in changed.iter().filter_map(|(dimension, at)| self.file_of(dimension, *at)) {
            self.linear_files.lock().pop(&path);
        }
        Ok(changed)
    }
}

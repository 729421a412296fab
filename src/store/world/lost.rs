//! Notices region files that were deleted or emptied, by the world's other records of its chunks.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use chunkloom_actors::ports::StoreError;

use super::database::Database;
use super::manifest::Manifest;
use super::progress;
use crate::store::anvil::layout;
use crate::{ChunkPos, Dimension};

pub(in crate::store) struct LostFile {
    pub(super) corner: ChunkPos,
    pub(in crate::store) path: PathBuf,
}

impl LostFile {
    pub(in crate::store) fn reason(&self) -> String {
        let state = if self.path.exists() { "has been emptied" } else { "is missing" };
        format!("it {state}, and the world had chunks in it")
    }
}

/// The files of which the list of chunks or the database knows a chunk, and whose corners are not
/// among those `with_chunks`.
pub(in crate::store) fn find(
    root: &Path,
    dimension: &Dimension,
    manifest: &Manifest,
    database: Option<&Database>,
    with_chunks: &BTreeSet<ChunkPos>,
) -> Result<Vec<LostFile>, StoreError> {
    let mut recorded = progress::listed_files(root, dimension)?;
    // Over a base, a batch is finished also if its chunks are the base's.
    if let Some(database) = database.filter(|_| !manifest.over_base) {
        recorded.extend(database.finished(dimension, 0, true)?.list().map(layout::corner_of));
    }
    let lost = recorded.difference(with_chunks);
    Ok(lost
        .map(|&corner| LostFile { corner, path: layout::region_file(root, dimension, corner) })
        .collect())
}

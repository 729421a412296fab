//! The region files of a Minecraft Java world: where they are, and what is at a chunk's place.

pub(super) mod folders;
pub(super) mod layout;
pub(super) mod region_file;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chunkloom_actors::model::BatchPos;
use chunkloom_actors::ports::StoredChunk;

use self::region_file::{RegionFile, Slot};
use crate::format::anvil::{Decoded, compression, decode, versions};
use crate::{BlockState, ChunkPos, Dimension, HeightRange, Registry};

/// What a world folder has at a chunk's place.
pub(super) enum Found {
    Absent,
    /// Minecraft has begun it, and not finished.
    Unfinished,
    Finished(Box<StoredChunk>),
    /// From before 1.18, with this DataVersion.
    TooOld(i32, Damage),
    Damaged(Damage),
}

pub(super) struct Damage {
    pub(super) file: PathBuf,
    pub(super) pos: ChunkPos,
    pub(super) reason: String,
    /// All that could be read of it.
    pub(super) bytes: Vec<u8>,
}

impl std::fmt::Display for Damage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "chunk {} in {} is damaged: {}", self.pos, self.file.display(), self.reason)
    }
}

/// The bytes at a chunk's place, which are read apart from being decoded so that a lock can be short.
pub(super) fn read_slot(root: &Path, dimension: &Dimension, pos: ChunkPos) -> io::Result<Slot> {
    match RegionFile::open(layout::region_file(root, dimension, pos))? {
        Some(file) => file.read(pos),
        None => Ok(Slot::Absent),
    }
}

/// Whether the region file at `path` has no location for any of these chunks of `batch`.
pub(super) fn is_blank(path: PathBuf, batch: BatchPos, chunks: u16) -> io::Result<bool> {
    let Some(file) = RegionFile::open(path)? else {
        return Ok(true);
    };
    let header = file.bytes_at(0, region_file::SECTOR_BYTES)?;
    let location = |pos| header.as_chunks().0.get(region_file::table_index(pos));
    Ok(batch.chunks(chunks).all(|pos| location(pos).is_none_or(|it| *it == [0; 4])))
}

/// What an engine makes of stored chunks.
pub(crate) struct ChunkDecoder {
    pub(crate) registry: Arc<Registry>,
    /// A dimension that is not here has its usual one.
    pub(crate) heights: BTreeMap<Dimension, HeightRange>,
    /// Whether the engine has a rule for a block's scheduled ticks.
    pub(crate) has_rule: Box<dyn Fn(BlockState) -> bool + Send + Sync>,
}

impl ChunkDecoder {
    /// For no game in particular.
    pub(super) fn new(registry: Arc<Registry>) -> Self {
        Self { registry, heights: BTreeMap::new(), has_rule: Box::new(|_| true) }
    }

    pub(super) fn interpret(&self, slot: Slot, dimension: &Dimension, pos: ChunkPos) -> Found {
        let Slot::Present { file, bytes, payload } = slot else { return Found::Absent };
        let height = self.heights.get(dimension).copied().unwrap_or(dimension.height());
        let nbt = payload.and_then(|(kind, range)| compression::inflate(kind, &bytes[range]));
        match nbt.and_then(|nbt| decode(&nbt, pos, height, &self.registry, &self.has_rule)) {
            Ok(Decoded::Finished(stored)) => Found::Finished(stored),
            Ok(Decoded::Unfinished) => Found::Unfinished,
            Ok(Decoded::TooOld(version)) => {
                let reason = versions::refusal("it", version);
                Found::TooOld(version, Damage { file, pos, reason, bytes })
            }
            Err(reason) => Found::Damaged(Damage { file, pos, reason, bytes }),
        }
    }
}

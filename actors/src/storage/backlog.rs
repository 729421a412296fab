//! The chunks that are not in the store yet.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::env::DimensionId;
use crate::ports::StoredChunk;
use crate::world::ChunkPos;

pub(super) type Place = (DimensionId, ChunkPos);
pub(super) type Batch = FxHashMap<Place, Arc<StoredChunk>>;

#[derive(Default)]
pub(super) struct Backlog {
    waiting: Batch,
    saving: Batch,
}

impl Backlog {
    pub(super) fn push(&mut self, place: Place, chunk: Arc<StoredChunk>) {
        self.waiting.insert(place, chunk);
    }

    /// The newest contents of a chunk, if the store may not have them.
    pub(super) fn latest(&self, place: Place) -> Option<&Arc<StoredChunk>> {
        self.waiting.get(&place).or_else(|| self.saving.get(&place))
    }

    /// All that waits, as one save, unless a save is under way.
    pub(super) fn begin_save(&mut self) -> Option<&Batch> {
        if !self.saving.is_empty() || self.waiting.is_empty() {
            return None;
        }
        self.saving = std::mem::take(&mut self.waiting);
        Some(&self.saving)
    }

    pub(super) fn finish_save(&mut self) {
        self.saving = Batch::default();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.saving.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::{Chunk, Dimension};

    #[test]
    fn a_chunk_whose_save_is_queued_has_its_latest_contents() {
        let place = (DimensionId(0), ChunkPos::new(1, 2));
        let version = |n: u8| {
            let chunk = Chunk::empty(place.1, Dimension::OVERWORLD.height());
            let data = vec![("version".to_owned(), vec![n])];
            Arc::new(StoredChunk { chunk, ticks: Vec::new(), entities: Vec::new(), data })
        };
        let latest = |backlog: &Backlog| backlog.latest(place).map(|it| it.data[0].1[0]);
        let mut backlog = Backlog::default();
        backlog.push(place, version(1));
        assert!(backlog.begin_save().is_some());
        assert_eq!(latest(&backlog), Some(1));
        backlog.push(place, version(2));
        assert!(backlog.begin_save().is_none());
        backlog.finish_save();
        assert_eq!(latest(&backlog), Some(2));
        assert!(backlog.begin_save().is_some());
        backlog.finish_save();
        assert!(backlog.is_empty());
    }
}

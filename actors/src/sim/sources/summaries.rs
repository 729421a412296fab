//! Keeps summaries, so that a coarse tile does not read thousands of batches again after one edit.

use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use crate::model::view::TileKey;
use crate::model::{BatchPos, DimensionId};

/// It holds those of some 4 million chunks.
pub(crate) const SUMMARY_BYTES: usize = 64 << 20;
const ENTRY_BYTES: usize = 128;

type Key = (DimensionId, TileKey);

struct Entry {
    /// Tells a build whether the entry has been forgotten while it read the batches.
    number: u64,
    /// A bit for each batch that is in it.
    batches: u64,
    summary: Option<Arc<[u8]>>,
}

impl Entry {
    fn bytes(&self) -> usize {
        ENTRY_BYTES + self.summary.as_ref().map_or(0, |it| it.len())
    }
}

struct Kept {
    entries: LruCache<Key, Entry, FxBuildHasher>,
    bytes: usize,
    begun: u64,
}

impl Kept {
    fn put(&mut self, key: Key, entry: Entry) {
        self.bytes += entry.bytes();
        self.bytes -= self.entries.put(key, entry).map_or(0, |old| old.bytes());
        while self.bytes > SUMMARY_BYTES
            && let Some((_, oldest)) = self.entries.pop_lru()
        {
            self.bytes -= oldest.bytes();
        }
    }
}

pub(crate) struct Summaries(Mutex<Kept>);

impl Default for Summaries {
    fn default() -> Self {
        let entries = LruCache::unbounded_with_hasher(FxBuildHasher);
        Self(Mutex::new(Kept { entries, bytes: 0, begun: 0 }))
    }
}

impl Summaries {
    pub(crate) fn bytes(&self) -> usize {
        self.0.lock().bytes
    }

    pub(super) fn forget(&self, key: Key) {
        let mut kept = self.0.lock();
        kept.bytes -= kept.entries.pop(&key).map_or(0, |old| old.bytes());
    }

    /// The summary of just these `finished` batches.
    pub(super) fn get(
        &self,
        key: Key,
        finished: &[BatchPos],
        make: impl FnOnce() -> Result<Vec<u8>, String>,
    ) -> Result<Arc<[u8]>, String> {
        let batches = finished.iter().fold(0, |bits, it| bits | 1 << ((it.z & 7) * 8 + (it.x & 7)));
        let mut kept = self.0.lock();
        let known = kept.entries.get(&key).filter(|it| it.batches == batches);
        if let Some(summary) = known.and_then(|it| it.summary.clone()) {
            return Ok(summary);
        }
        kept.begun += 1;
        let number = kept.begun;
        kept.put(key, Entry { number, batches, summary: None });
        drop(kept);
        let summary = Arc::<[u8]>::from(make()?);
        let mut kept = self.0.lock();
        if kept.entries.peek(&key).is_some_and(|it| it.number == number) {
            kept.put(key, Entry { number, batches, summary: Some(summary.clone()) });
        }
        Ok(summary)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_is_kept_only_for_its_batches_and_not_if_one_changed_while_it_was_made() {
        let summaries = Summaries::default();
        let key = (DimensionId(0), TileKey { level: 3, x: 0, z: 0 });
        let batches = [BatchPos::new(0, 0), BatchPos::new(7, 7)];
        let get = |finished, new| summaries.get(key, finished, || Ok(vec![new])).unwrap()[0];
        assert_eq!([get(&batches[..1], 1), get(&batches[..1], 2), get(&batches, 3)], [1, 1, 3]);
        summaries.forget(key);
        let overtaken = || {
            summaries.forget(key);
            Ok(vec![4])
        };
        assert_eq!([summaries.get(key, &batches, overtaken).unwrap()[0], get(&batches, 5)], [4, 5]);
    }
}

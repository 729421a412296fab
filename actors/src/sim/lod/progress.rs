//! What there is to build one dimension's tiles from, and what is still to come.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::model::view::{TileKey, batches_of, children_of};
use crate::model::{Area, BatchPos, DistanceGraph, Overlap};

#[derive(Default)]
pub(crate) struct Progress {
    /// The batches that have a tile.
    pub(super) finished: DistanceGraph,
    /// The batches that generation need not come to, and those that were given up.
    pub(super) settled: DistanceGraph,
    /// The chunks that were in the store before this engine, for which no sample may stand.
    stored: DistanceGraph,
    /// How many of those are in finished batches.
    shown: u64,
    /// The areas that are being generated, each with the number of its clients.
    ranges: FxHashMap<Area, usize>,
}

impl Progress {
    pub(crate) fn new(
        finished: DistanceGraph,
        settled: DistanceGraph,
        stored: &DistanceGraph,
    ) -> Self {
        let mut progress = Self { finished, settled, ..Self::default() };
        stored.batches(None).for_each(|it| progress.add_stored(it, stored.finished(it)));
        progress
    }

    /// How many chunks are stored, and how many of those have tiles.
    pub(super) fn stored_counts(&self) -> (u64, u64) {
        (self.stored.finished_count(), self.shown)
    }

    pub(super) fn add_stored(&mut self, batch: BatchPos, chunks: u16) {
        if self.is_finished(batch) {
            self.shown += u64::from((chunks & !self.stored.finished(batch)).count_ones());
        }
        self.stored.insert_batch(batch, chunks);
    }

    pub(super) fn finish(&mut self, batch: BatchPos) {
        if !self.is_finished(batch) {
            self.shown += u64::from(self.stored.finished(batch).count_ones());
            self.finished.insert_batch(batch, u16::MAX);
        }
    }

    pub(super) fn is_finished(&self, batch: BatchPos) -> bool {
        self.finished.finished(batch) != 0
    }

    pub(super) fn is_stored(&self, batch: BatchPos) -> bool {
        self.stored.finished(batch) != 0
    }

    /// Whether `batch` has neither a tile nor been given up.
    pub(super) fn is_open(&self, batch: BatchPos) -> bool {
        !self.is_finished(batch) && self.settled.finished(batch) == 0
    }

    /// The stored chunks of `tile` that are in no finished batch.
    pub(super) fn unknown_in(&self, tile: TileKey) -> impl Iterator<Item = (BatchPos, u16)> {
        let unknown = self.stored.batches_in(tile).filter(|batch| !self.is_finished(*batch));
        unknown.map(|batch| (batch, self.stored.finished(batch)))
    }

    /// The batches of those that have not been given up.
    pub(super) fn open_stored_in(&self, tile: TileKey) -> Vec<BatchPos> {
        self.stored.batches_in(tile).filter(|batch| self.is_open(*batch)).collect()
    }

    pub(super) fn add_range(&mut self, area: Area) {
        *self.ranges.entry(area).or_default() += 1;
    }

    /// True if that was its last client.
    pub(super) fn remove_range(&mut self, area: Area) -> bool {
        match self.ranges.entry(area).and_modify(|clients| *clients -= 1) {
            Entry::Occupied(entry) if *entry.get() == 0 => entry.remove() == 0,
            _ => false,
        }
    }

    /// Whether generation will still get to `batch`.
    pub(super) fn is_coming(&self, batch: BatchPos) -> bool {
        self.settled.finished(batch) == 0 && self.ranges.keys().any(|it| it.chunks_in(batch) != 0)
    }

    /// One of the batches of `tile` that generation will still get to.
    pub(super) fn coming_in(&self, tile: TileKey) -> Option<BatchPos> {
        self.ranges.keys().find_map(|range| self.coming_within(*range, tile))
    }

    fn coming_within(&self, range: Area, tile: TileKey) -> Option<BatchPos> {
        let (first, last) = batches_of(tile);
        if range.overlap(first, last) == Overlap::None {
            return None;
        }
        match children_of(tile) {
            Some(children) => children.into_iter().find_map(|it| self.coming_within(range, it)),
            None => (self.settled.finished(first) == 0).then_some(first),
        }
    }
}

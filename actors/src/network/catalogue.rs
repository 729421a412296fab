//! Which tiles can be built, which are being built, and the ones that are kept for other clients.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::env::DimensionId;
use crate::generation::DistanceGraph;
use crate::ports::Piece;
use crate::world::view::{TileKey, batches_of, children_of};
use crate::world::{Area, BatchPos, Overlap};

pub(crate) const CACHE_BYTES: usize = 128 << 20;
/// What a piece costs in the cache beyond its frame.
const PIECE_OVERHEAD_BYTES: usize = 160;

/// What is built in one go: a tile, or at full detail the 16 chunks of a level-0 tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Unit {
    pub(crate) dimension: DimensionId,
    pub(crate) tile: TileKey,
    pub(crate) is_full: bool,
}

/// How far generation has got in one dimension.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) finished: DistanceGraph,
    /// The finished batches, and those that were given up.
    pub(super) settled: DistanceGraph,
    /// The areas that are being generated.
    pub(super) ranges: Vec<Area>,
}

impl Progress {
    pub(super) fn finished_in(&self, tile: TileKey) -> impl Iterator<Item = BatchPos> {
        let (first, last) = batches_of(tile);
        self.finished.batches_in(Area::rectangle(first.corner(), last.corner()))
    }

    /// Whether generation will still get to `batch`.
    pub(super) fn is_coming(&self, batch: BatchPos) -> bool {
        self.settled.finished(batch) == 0 && self.ranges.iter().any(|it| it.chunks_in(batch) != 0)
    }

    /// One of the batches of `tile` that generation will still get to.
    pub(super) fn coming_in(&self, tile: TileKey) -> Option<BatchPos> {
        let (first, last) = batches_of(tile);
        let Some(children) = children_of(tile) else {
            return self.is_coming(first).then_some(first);
        };
        let is_in_range = self.ranges.iter().any(|it| it.overlap(first, last) != Overlap::None);
        is_in_range.then(|| children.into_iter().find_map(|child| self.coming_in(child)))?
    }
}

/// The pieces that were built last, up to a size.
#[derive(Default)]
pub(super) struct Cache {
    units: FxHashMap<Unit, (u64, Arc<[Piece]>)>,
    by_age: BTreeMap<u64, Unit>,
    inserted: u64,
    pub(super) bytes: usize,
}

fn bytes_of(pieces: &[Piece]) -> usize {
    pieces.iter().map(|piece| piece.frame.len() + PIECE_OVERHEAD_BYTES).sum()
}

impl Cache {
    pub(super) fn get(&self, unit: Unit) -> Option<Arc<[Piece]>> {
        self.units.get(&unit).map(|(_, pieces)| pieces.clone())
    }

    pub(super) fn units(&self) -> impl Iterator<Item = Unit> {
        self.by_age.values().copied()
    }

    pub(super) fn insert(&mut self, unit: Unit, pieces: Arc<[Piece]>) {
        self.remove(unit);
        (self.inserted, self.bytes) = (self.inserted + 1, self.bytes + bytes_of(&pieces));
        self.by_age.insert(self.inserted, unit);
        self.units.insert(unit, (self.inserted, pieces));
        while let Some((_, oldest)) =
            self.by_age.first_key_value().filter(|_| self.bytes > CACHE_BYTES)
        {
            self.remove(*oldest);
        }
    }

    pub(super) fn remove(&mut self, unit: Unit) {
        if let Some((age, pieces)) = self.units.remove(&unit) {
            self.by_age.remove(&age);
            self.bytes -= bytes_of(&pieces);
        }
    }
}

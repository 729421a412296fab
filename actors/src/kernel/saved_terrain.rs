//! A last look at the world, between its last save and the closing of its store.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

use super::Kernel;
use crate::model::view::TileKey;
use crate::model::{BatchPos, Dimension, DimensionId, guarded};
use crate::ports::{FastPath, Piece, StoredLand};
use crate::sim::sources::{Sources, TileParts};

/// The terrain of an engine whose regions have ended. Its methods block.
pub struct SavedTerrain {
    sources: Arc<Sources>,
    threads: usize,
    land: BTreeMap<DimensionId, StoredLand>,
}

impl Kernel {
    /// Has `look` called as a part of the shutdown, where it holds up no tick and no save.
    pub fn before_closing(&self, look: impl FnOnce(SavedTerrain) + Send + 'static) {
        let (sources, threads) = (self.observed.sources.clone(), self.env().threads);
        let terrain = SavedTerrain { sources, threads, land: BTreeMap::new() };
        self.connection.lifecycle.set_last_look(Box::new(|| look(terrain)));
    }
}

impl SavedTerrain {
    /// A tile with all its stored and edited land, and samples elsewhere. Land that has no current
    /// tile is read until `deadline`, and after that left empty.
    ///
    /// # Errors
    /// Why the store or the generator failed.
    pub fn tile(
        &mut self,
        dimension: &Dimension,
        key: TileKey,
        deadline: Instant,
    ) -> Result<Piece, String> {
        let sources = &*self.sources;
        let id = sources.dimensions.locate(dimension, true).map_err(|it| it.to_string())?;
        let StoredLand { chunks, tiles } = match self.land.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(sources.store.land(dimension).map_err(|it| it.to_string())?)
            }
        };
        let open = chunks.batches_in(key).filter(|batch| tiles.finished(*batch) == 0).collect();
        for batch in reduce_all(sources, (id, open), self.threads, deadline) {
            tiles.insert_batch(batch, u16::MAX);
        }
        let (finished, unknown): (_, Vec<_>) =
            chunks.batches_in(key).partition(|batch| tiles.finished(*batch) != 0);
        let parts = TileParts {
            finished,
            unknown: unknown.into_iter().map(|batch| (batch, chunks.finished(batch))).collect(),
            samples: sources.fast_path(id) != FastPath::None,
        };
        sources.build_tile((id, key), &parts).0
    }
}

/// Returns the batches that have got a tile.
fn reduce_all(
    sources: &Sources,
    (id, batches): (DimensionId, Vec<BatchPos>),
    threads: usize,
    deadline: Instant,
) -> Vec<BatchPos> {
    let threads = threads.min(batches.len());
    let (open, done) = (Mutex::new(batches), Mutex::new(Vec::new()));
    let next = || open.lock().pop().filter(|_| Instant::now() < deadline);
    let work = || {
        while let Some(batch) = next() {
            let chunks =
                batch.chunks(u16::MAX).map(|pos| Ok(sources.fetch(id, pos)?.0.stored.chunk));
            let chunks = chunks.collect::<Result<Vec<_>, String>>();
            if let Ok(tile) = chunks.and_then(|it| guarded(|| sources.format.reduce(batch, &it))) {
                sources.add_tile((id, batch), tile.into());
                done.lock().push(batch);
            }
        }
    };
    std::thread::scope(|scope| {
        (1..threads).for_each(|_| drop(std::thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
    done.into_inner()
}

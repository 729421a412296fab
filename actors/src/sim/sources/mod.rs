//! Where jobs get chunks and tiles from: the store, and else the generators.

mod summaries;

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

pub(crate) use self::summaries::SUMMARY_BYTES;
use self::summaries::Summaries;
use super::protocol::{BatchKey, UnsavedTiles};
use crate::model::view::{SUMMARY_LEVEL, TileKey, tile_of};
use crate::model::{BatchPos, ChunkPos, DimensionId, Dimensions, Registry, guarded};
use crate::ports::{
    ChunkSource, FastPath, FeatureGenerator, Fetched, Generator, Generators, LodFormat, Piece,
    Store, TileSource,
};

pub(crate) struct Sources {
    pub(crate) seed: i64,
    pub(crate) registry: Arc<Registry>,
    pub(crate) dimensions: Dimensions,
    pub(crate) generators: Arc<Generators>,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) format: Arc<dyn LodFormat>,
    pub(crate) unsaved_tiles: Arc<UnsavedTiles>,
    pub(crate) summaries: Summaries,
}

/// What a tile is to be built from.
pub(crate) struct TileParts {
    pub(crate) finished: Vec<BatchPos>,
    /// The stored chunks of the other batches.
    pub(crate) unknown: Vec<(BatchPos, u16)>,
    /// Whether the generator's fast path fills in the rest.
    pub(crate) samples: bool,
}

impl Sources {
    pub(crate) fn fast_path(&self, id: DimensionId) -> FastPath {
        self.generators.get(id).map_or(FastPath::None, |generator| generator.fast_path())
    }

    /// Reads or generates one chunk. It blocks. The dimension's generator comes with it.
    pub(crate) fn fetch(
        &self,
        id: DimensionId,
        pos: ChunkPos,
    ) -> Result<(Fetched, Arc<FeatureGenerator>), String> {
        let (generator, info) = (self.generators.get(id)?, self.dimensions.info(id));
        let source = ChunkSource {
            store: &*self.store,
            generator: &*generator,
            seed: self.seed,
            height: info.height,
            dimension: &info.name,
            registry: &self.registry,
        };
        Ok((source.fetch(pos)?, generator))
    }

    /// Makes a new tile of a batch known to builds, until storage has saved it.
    pub(crate) fn add_tile(&self, (id, batch): BatchKey, tile: Arc<[u8]>) {
        self.unsaved_tiles.insert((id, batch), tile);
        self.summaries.forget((id, tile_of(batch, SUMMARY_LEVEL)));
    }

    /// A tile, and the batches whose tiles the store turned out to lack. It blocks.
    pub(crate) fn build_tile(
        &self,
        (id, key): (DimensionId, TileKey),
        TileParts { finished, unknown, samples }: &TileParts,
    ) -> (Result<Piece, String>, Vec<BatchKey>) {
        let dimension = &self.dimensions.name(id);
        let lost = Mutex::new(Vec::new());
        let find = |batch| {
            let unsaved = self.unsaved_tiles.get(&(id, batch)).map(|it| it.clone());
            unsaved.map_or_else(|| self.store.load_tile(dimension, batch), |tile| Ok(Some(tile)))
        };
        let reduced = &|batch| {
            find(batch).map_err(|error| error.to_string())?.ok_or_else(|| {
                let missing = finished.iter().filter(|it| matches!(find(**it), Ok(None)));
                lost.lock().extend(missing.map(|batch| (id, *batch)));
                "a tile is lost".to_owned()
            })
        };
        let mut by_summary = FxHashMap::<_, Vec<_>>::default();
        for batch in finished {
            by_summary.entry(tile_of(*batch, SUMMARY_LEVEL)).or_default().push(*batch);
        }
        let summary = |part: TileKey| {
            let finished = by_summary.get(&part).map_or(&[][..], Vec::as_slice);
            let source =
                TileSource { sampler: None, finished, unknown: &[], reduced, summary: None };
            let make = || self.format.summarise(dimension, part, &source);
            self.summaries.get((id, part), finished, make)
        };
        let generator = self.generators.get(id).ok().filter(|_| *samples);
        let sampler = generator.as_deref().map(|generator| generator as &dyn Generator);
        let source = TileSource { sampler, finished, unknown, reduced, summary: Some(&summary) };
        let piece = guarded(|| self.format.tile(dimension, key, &source)).flatten();
        (piece, lost.into_inner())
    }
}

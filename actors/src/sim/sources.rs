//! Where jobs get chunks and tiles from: the store, and else the generators.

use std::sync::Arc;

use parking_lot::Mutex;

use super::protocol::{BatchKey, UnsavedTiles};
use crate::model::view::TileKey;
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

    /// A tile from its `finished` batches, and the batches whose tiles the store turned out to
    /// lack. With `samples`, the generator's fast path fills in the rest. It blocks.
    pub(crate) fn build_tile(
        &self,
        (id, key): (DimensionId, TileKey),
        finished: &[BatchPos],
        samples: bool,
    ) -> (Result<Piece, String>, Vec<BatchKey>) {
        let dimension = &self.dimensions.name(id);
        let lost = Mutex::new(Vec::new());
        let find = |batch| {
            let unsaved = self.unsaved_tiles.get(&(id, batch)).map(|it| it.clone());
            unsaved.map_or_else(|| self.store.load_tile(dimension, batch), |tile| Ok(Some(tile)))
        };
        let reduced = |batch| {
            find(batch).map_err(|error| error.to_string())?.ok_or_else(|| {
                let missing = finished.iter().filter(|it| matches!(find(**it), Ok(None)));
                lost.lock().extend(missing.map(|batch| (id, *batch)));
                "a tile is lost".to_owned()
            })
        };
        let generator = self.generators.get(id).ok().filter(|_| samples);
        let sampler = generator.as_deref().map(|generator| generator as &dyn Generator);
        let source = TileSource { sampler, finished, reduced: &reduced };
        let piece = guarded(|| self.format.tile(dimension, key, &source)).flatten();
        (piece, lost.into_inner())
    }
}

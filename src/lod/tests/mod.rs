//! Tests of tiles and full chunks, against the chunks that they come from.

mod bytes;
mod earth;
mod exact;
mod sampled;

use std::sync::Arc;

use chunkloom_actors::model::BatchPos;
use chunkloom_actors::model::view::batches_of;
use chunkloom_actors::ports::{Scratch, TileSource, generate};

use super::{Payload, Tile, assemble, reduce};
use crate::{Chunk, ChunkPos, Dimension, Flat, Generator, Registry, Terrain, TileKey};

struct World {
    generator: Box<dyn Generator>,
    dimension: Dimension,
    registry: Registry,
}

impl World {
    fn terrain(seed: i64, dimension: &Dimension) -> Self {
        let generator = Box::new(Terrain::new(seed, dimension));
        Self { generator, dimension: dimension.clone(), registry: Registry::default() }
    }

    fn flat() -> Self {
        Self {
            generator: Box::new(Flat),
            dimension: Dimension::OVERWORLD,
            registry: Registry::default(),
        }
    }

    /// A square of chunks, row by row.
    fn chunks(&self, first: ChunkPos, side: i32) -> Vec<Chunk> {
        let mut scratch = Scratch::default();
        let height = self.dimension.height();
        let places = (0..side * side).map(|at| first.offset(at % side, at / side));
        let chunk = |pos| generate(&*self.generator, 0, pos, height, &self.registry, &mut scratch);
        places.map(chunk).collect::<Result<_, _>>().unwrap()
    }

    fn reduced(&self, batch: BatchPos) -> Payload {
        reduce(batch, &self.chunks(batch.corner(), 4), &self.registry).encode(&self.registry)
    }

    fn assemble(
        &self,
        key: TileKey,
        finished: &[BatchPos],
        reduced: impl Fn(BatchPos) -> Payload,
    ) -> Payload {
        let reduced = |batch| Ok(Arc::from(reduced(batch).bytes));
        let sampler = Some(&*self.generator);
        let source =
            TileSource { sampler, finished, unknown: &[], reduced: &reduced, summary: None };
        assemble(key, &source, 0, self.dimension.height(), &self.registry).unwrap()
    }

    fn sampled(&self, key: TileKey) -> Payload {
        self.assemble(key, &[], |_| unreachable!())
    }

    fn exact(&self, key: TileKey) -> Payload {
        self.assemble(key, &batches(key), |batch| self.reduced(batch))
    }

    fn decode(&self, key: TileKey, payload: &Payload) -> Tile {
        Tile::decode(&payload.bytes, key, &self.registry).unwrap()
    }
}

fn batches(key: TileKey) -> Vec<BatchPos> {
    let (first, last) = batches_of(key);
    (first.z..=last.z).flat_map(|z| (first.x..=last.x).map(move |x| BatchPos::new(x, z))).collect()
}

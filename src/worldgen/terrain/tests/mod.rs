//! Tests of whole chunks.

mod contents;
mod purity;
mod trees;

use chunkloom_actors::model::{Chunk, ChunkPos, Dimension, Registry};
use chunkloom_actors::ports::{Scratch, generate};

use super::Terrain;

/// The chunk that holds the block 29,999,000.
const FAR: i32 = 1_874_937;
const DIMENSIONS: [Dimension; 3] = [Dimension::OVERWORLD, Dimension::NETHER, Dimension::END];

struct World {
    terrain: Terrain,
    dimension: Dimension,
    registry: Registry,
}

impl World {
    fn new(seed: i64, dimension: &Dimension) -> Self {
        let terrain = Terrain::new(seed, dimension);
        let registry = Registry::default();
        Self { terrain, dimension: dimension.clone(), registry }
    }

    /// Generates in the given order, with one worker's buffers.
    fn chunks(&self, places: impl IntoIterator<Item = ChunkPos>) -> Vec<Chunk> {
        let mut scratch = Scratch::default();
        let height = self.dimension.height();
        let chunk =
            |pos| generate(&self.terrain, 0, pos, height, &self.registry, &mut scratch).unwrap();
        places.into_iter().map(chunk).collect()
    }
}

/// A square grid of chunks around `centre`, `spacing` apart.
fn grid(centre: ChunkPos, radius: i32, spacing: i32) -> impl Iterator<Item = ChunkPos> {
    let steps = move || (-radius..=radius).map(move |step| step * spacing);
    steps().flat_map(move |dz| steps().map(move |dx| centre.offset(dx, dz)))
}

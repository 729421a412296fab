//! A chunk in the forms in which a server sends it.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::light::ChunkLight;
use super::{Biome, BlockState, Chunk, Registry, Subchunk};

/// One subchunk, a cube of 16 blocks each way, as a palette and indices.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PalettedSubchunk {
    /// The height of its lowest blocks.
    pub min_y: i32,
    /// Its blocks. It may also have some that were here before an edit.
    pub palette: Vec<BlockState>,
    /// `indices[(y * 16 + z) * 16 + x]` is a place in the palette. It is empty if the palette has
    /// only one block.
    pub indices: Vec<u16>,
    /// One for each cube of 4 blocks each way: `biomes[(y * 4 + z) * 4 + x]`.
    pub biomes: [Biome; 64],
}

impl Chunk {
    /// Its subchunks from the bottom up. This is the fast way to read all of a chunk.
    pub fn palettes(&self) -> impl ExactSizeIterator<Item = PalettedSubchunk> {
        self.subchunks().into_iter().enumerate().map(|(index, subchunk)| {
            let (palette, indices) = unpack(subchunk);
            let min_y = self.height().floor_of(index);
            PalettedSubchunk { min_y, palette, indices, biomes: self.subchunk_biomes(index) }
        })
    }
}

fn unpack(subchunk: &Subchunk) -> (Vec<BlockState>, Vec<u16>) {
    if let [only] = subchunk.palette() {
        return (vec![*only], Vec::new());
    }
    if let Some(nibbles) = subchunk.nibbles() {
        let pairs: Vec<_> = nibbles.iter().map(|it| [it & 15, it >> 4].map(u16::from)).collect();
        return (subchunk.palette().to_vec(), pairs.into_flattened());
    }
    let (mut palette, mut known) = (Vec::new(), FxHashMap::default());
    let index = |cell| {
        *known.entry(subchunk.get(cell)).or_insert_with_key(|state| {
            palette.push(*state);
            palette.len() as u16 - 1
        })
    };
    let mut indices: Vec<_> = (0..4096).map(index).collect();
    if palette.len() == 1 {
        indices.clear();
    }
    (palette, indices)
}

/// A chunk as a player's client may know it, at one moment. Clones share it.
#[derive(Clone)]
pub struct ChunkSnapshot(Arc<Snapshot>);

struct Snapshot {
    /// Three rows of three, with the chunk itself in the middle.
    around: [Chunk; 9],
    version: u64,
    is_light_exact: bool,
    registry: Arc<Registry>,
    light: OnceLock<ChunkLight>,
}

impl ChunkSnapshot {
    pub(crate) fn new(
        around: [Chunk; 9],
        version: u64,
        is_light_exact: bool,
        registry: Arc<Registry>,
    ) -> Self {
        let light = OnceLock::new();
        Self(Arc::new(Snapshot { around, version, is_light_exact, registry, light }))
    }

    /// Its blocks, its biomes, and what viewers may know of its block entities.
    pub fn chunk(&self) -> &Chunk {
        &self.0.around[4]
    }

    /// In one engine, snapshots with the same version have the same place, contents and light,
    /// whoever sees them. So a packet can be kept under it. Versions have no order.
    pub fn version(&self) -> u64 {
        self.0.version
    }

    /// Its light. The first call works that out, on the caller's thread.
    pub fn light(&self) -> &ChunkLight {
        self.0.light.get_or_init(|| ChunkLight::new(&self.0.around, &self.0.registry))
    }

    /// False at the rim of a view, where no light comes in from the chunks that lie outside.
    pub fn is_light_exact(&self) -> bool {
        self.0.is_light_exact
    }
}

impl std::fmt::Debug for ChunkSnapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("ChunkSnapshot").field(&self.chunk().pos()).field(&self.version()).finish()
    }
}

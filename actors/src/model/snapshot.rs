//! A chunk in the forms in which a server sends it.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::light::{ChunkLight, Light};
use super::{Biome, BlockState, Chunk, ChunkPos, Registry, Subchunk, hash};

/// How far from the first of some snapshots the others may be, to be lit with it.
const LIT_TOGETHER_CHUNKS: u32 = 8;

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
    chunk: Chunk,
    /// Three rows of three, without the middle and those out of view. Other snapshots share them, so
    /// only copies are read: whatever is read stays unpacked.
    around: [Option<Arc<Chunk>>; 9],
    versions: [u64; 9],
    version: u64,
    is_light_exact: bool,
    registry: Arc<Registry>,
    light: OnceLock<ChunkLight>,
}

impl ChunkSnapshot {
    pub(crate) fn new(
        (chunk, around): (Chunk, [Option<Arc<Chunk>>; 9]),
        versions: [u64; 9],
        is_light_exact: bool,
        registry: Arc<Registry>,
    ) -> Self {
        let light = OnceLock::new();
        let version = versions.into_iter().fold(0, hash::combine);
        Self(Arc::new(Snapshot {
            chunk,
            around,
            versions,
            version,
            is_light_exact,
            registry,
            light,
        }))
    }

    /// Its blocks, its biomes, and what viewers may know of its block entities.
    pub fn chunk(&self) -> &Chunk {
        &self.0.chunk
    }

    /// Three rows of three, with the chunk itself in the middle.
    fn around(&self) -> [Option<&Chunk>; 9] {
        let mut around = self.0.around.each_ref().map(Option::as_deref);
        around[4] = Some(self.chunk());
        around
    }

    /// In one engine, snapshots with the same version have the same place, contents and light,
    /// whoever sees them. So a packet can be kept under it. Versions have no order.
    pub fn version(&self) -> u64 {
        self.0.version
    }

    /// Its light. The first call works that out, on the caller's thread.
    pub fn light(&self) -> &ChunkLight {
        self.0.light.get_or_init(|| {
            let rock = || Chunk::of_rock(self.chunk().pos(), self.chunk().height());
            let around = self.around().map(|it| it.map_or_else(rock, Chunk::clone));
            ChunkLight::new(&around, &self.0.registry)
        })
    }

    /// Works out the light of snapshots of one engine that lie side by side. Each chunk's light needs
    /// its eight neighbours', so this is several times as fast as one by one. The result is the same.
    pub fn light_together(snapshots: &[Self]) {
        let unlit = snapshots.iter().filter(|it| it.is_light_exact() && it.0.light.get().is_none());
        let (mut known, mut members) =
            (FxHashMap::<_, (u64, &Chunk)>::default(), Vec::<&Self>::new());
        for snapshot in unlit {
            let (own, first) = (snapshot.chunk(), members.first().unwrap_or(&snapshot).chunk());
            let parts = snapshot.0.versions.into_iter().zip(snapshot.around());
            let parts = parts.filter_map(|(version, chunk)| Some((version, chunk?)));
            // One of another moment or another dimension is lit alone, when its light is asked for.
            let agrees = |(version, chunk): (u64, &Chunk)| {
                known.get(&chunk.pos()).is_none_or(|it| it.0 == version)
            };
            if own.height() == first.height()
                && own.pos().distance(first.pos()) <= LIT_TOGETHER_CHUNKS
                && parts.clone().all(agrees)
            {
                known.extend(parts.map(|(version, chunk)| (chunk.pos(), (version, chunk))));
                members.push(snapshot);
            }
        }
        let corner = |pick: fn(i32, i32) -> i32| {
            known
                .keys()
                .copied()
                .reduce(|one, other| ChunkPos::new(pick(one.x, other.x), pick(one.z, other.z)))
        };
        let (Some(low), Some(high), [first, _, ..]) =
            (corner(i32::min), corner(i32::max), &members[..])
        else {
            return;
        };
        let rock = Chunk::of_rock(low, first.chunk().height());
        let chunks: Vec<_> =
            low.up_to(high).map(|pos| known.get(&pos).map_or(&rock, |it| it.1).clone()).collect();
        let width = high.x - low.x + 1;
        let light = Light::new(&chunks, width as usize, &first.0.registry);
        for snapshot in members {
            let pos = snapshot.chunk().pos();
            let index = ((pos.z - low.z) * width + pos.x - low.x) as usize;
            snapshot.0.light.get_or_init(|| ChunkLight::within(&light, index, snapshot.chunk()));
        }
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

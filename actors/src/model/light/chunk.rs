//! The light of one chunk, packed as Minecraft sends it.

use super::{Light, MAX, Page, has_sky, nibbles};
use crate::model::{BlockPos, Chunk, ChunkPos, HeightRange, Registry};

const FULL: &[u8; 2048] = &[0xff; 2048];
/// The index of the chunk that is lit, among its neighbours.
const MIDDLE: usize = 4;

/// The light in one block. Each kind goes from 0 to 15.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LightLevel {
    /// How much of the sky reaches it. It is the same by day and by night.
    pub sky: u8,
    /// From torches, lava and other blocks that glow.
    pub block: u8,
}

/// The light of one subchunk.
#[derive(Debug)]
enum Levels {
    Dark,
    Full,
    Mixed(Vec<u8>),
}

impl Levels {
    fn of(page: Option<&Page>) -> Self {
        match page {
            None => Self::Dark,
            Some(page) if *page == [[MAX; 16]; 256] => Self::Full,
            Some(page) => Self::Mixed(nibbles(page)),
        }
    }

    fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Dark => None,
            Self::Full => Some(FULL),
            Self::Mixed(bytes) => Some(bytes),
        }
    }
}

/// The light in every block of one chunk.
#[derive(Debug)]
pub struct ChunkLight {
    pos: ChunkPos,
    height: HeightRange,
    /// Sky light and block light, from the bottom up.
    subchunks: Vec<[Levels; 2]>,
}

/// The light of `chunk`, which has this `index` in the rectangle of `light`. It is a function and
/// not a method, so that users do not see it.
pub fn chunk_light(light: &Light<'_>, index: usize, chunk: &Chunk) -> ChunkLight {
    ChunkLight::within(light, index, chunk)
}

impl ChunkLight {
    /// The light of the middle one of three rows of three chunks.
    pub(crate) fn new(around: &[Chunk; 9], registry: &Registry) -> Self {
        Self::within(&Light::new(around, 3, registry), MIDDLE, &around[MIDDLE])
    }

    /// The light of `chunk`, which has this `index` in the rectangle of `light`.
    pub(crate) fn within(light: &Light<'_>, index: usize, chunk: &Chunk) -> Self {
        let levels = |layer| [light.sky(index, layer), light.block(index, layer)].map(Levels::of);
        let subchunks = (0..chunk.height().subchunks()).map(levels).collect();
        Self { pos: chunk.pos(), height: chunk.height(), subchunks }
    }

    /// The light at `pos`, or `None` in another chunk. Above the world there is only the sky.
    pub fn at(&self, pos: BlockPos) -> Option<LightLevel> {
        let (index, cell) = (self.height.subchunk_of(pos.y), pos.cell());
        let level =
            |bytes: Option<&[u8]>| bytes.map_or(0, |it| it[cell / 2] >> (cell % 2 * 4) & 15);
        let is_open = pos.y > self.height.max_y() && has_sky(self.height);
        let sky = if is_open { MAX } else { level(self.sky(index)) };
        (pos.chunk() == self.pos).then(|| LightLevel { sky, block: level(self.block(index)) })
    }

    /// The sky light of the subchunk at `index` from the bottom, or `None` if it is dark. It is
    /// 2,048 bytes in YZX order, two blocks to a byte, with the earlier in the low half.
    pub fn sky(&self, index: usize) -> Option<&[u8]> {
        self.subchunks.get(index)?[0].bytes()
    }

    /// As [`Self::sky`], for block light.
    pub fn block(&self, index: usize) -> Option<&[u8]> {
        self.subchunks.get(index)?[1].bytes()
    }
}

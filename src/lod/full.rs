//! Whole chunks with their light, and their bytes. `docs/lod-format.md` describes those.

use chunkloom_actors::model::light::{self, Light, MAX, Page};
use chunkloom_actors::model::{Subchunk, Y_LIMIT, raw};
use serde::{Deserialize, Serialize};

use super::payload::{self, Bounded, Names, Palette, Payload, put, take_from};
use crate::{Biome, BlockPos, BlockState, Chunk, ChunkPos, Dimension, Registry};

const CELLS: usize = 4096;
const MAX_SUBCHUNKS: usize = 2 * Y_LIMIT as usize / 16;

/// A chunk's blocks and biomes, with its light. It has no block entities.
#[derive(Clone, Debug)]
pub struct FullChunk {
    chunk: Chunk,
    /// Sky light and block light, for each subchunk from the bottom up.
    light: Vec<[Box<[u8]>; 2]>,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    x: i32,
    z: i32,
    lowest: i32,
    /// How many subchunks the dimension has, if its height is not the usual one of any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    count: Option<u8>,
    block_names: Names,
    biome_names: Names,
    subchunks: Bounded<Section, MAX_SUBCHUNKS>,
}

/// A plane that is the same throughout has one item.
#[derive(Serialize, Deserialize)]
struct Section {
    y: i32,
    #[serde(with = "serde_bytes")]
    blocks: Vec<u8>,
    #[serde(with = "serde_bytes")]
    biomes: Vec<u8>,
    #[serde(with = "serde_bytes")]
    sky_light: Vec<u8>,
    #[serde(with = "serde_bytes")]
    block_light: Vec<u8>,
}

/// The 16 chunks in the middle of `around`, which is 6x6 chunks, row by row.
pub(crate) fn full_chunks(around: &[Chunk], registry: &Registry) -> Vec<(ChunkPos, Payload)> {
    let light = Light::new(around, 6, registry);
    let payload = |at: usize| (around[at].pos(), encode(&around[at], at, &light, registry));
    middle_of_six().map(payload).collect()
}

/// The places of the 4x4 in the middle of 6x6.
pub(super) fn middle_of_six() -> impl Iterator<Item = usize> {
    (1..5).flat_map(|z| (1..5).map(move |x| z * 6 + x))
}

fn encode(chunk: &Chunk, index: usize, light: &Light<'_>, registry: &Registry) -> Payload {
    let mut block_palette = Palette::default();
    let mut biome_palette = Palette::default();
    let lowest = chunk.height().min_y() / 16;
    let is_unusual =
        [Dimension::OVERWORLD, Dimension::NETHER].iter().all(|it| it.height() != chunk.height());
    let daylight = daylight(chunk);
    let mut sections = Vec::new();
    let mut below = None;
    for (layer, subchunk) in raw::subchunks(chunk).into_iter().enumerate() {
        let [sky_light, block_light] =
            [light.sky(index, layer), light.block(index, layer)].map(pack);
        let cells = raw::biomes(chunk, layer);
        let is_air = subchunk.palette().contains(&BlockState::AIR)
            && (subchunk.palette().len() == 1
                || (0..CELLS).all(|it| subchunk.get(it) == BlockState::AIR));
        let is_implied =
            below.replace(cells) == Some(cells) && sky_light == [daylight] && block_light == [0];
        if is_air && is_implied {
            continue;
        }
        let blocks = match subchunk.palette() {
            [only] => plane([*only].into_iter(), &mut block_palette),
            _ => plane((0..CELLS).map(|cell| subchunk.get(cell)), &mut block_palette),
        };
        let biomes = plane(cells.into_iter(), &mut biome_palette);
        sections.push(Section { y: lowest + layer as i32, blocks, biomes, sky_light, block_light });
    }
    Payload::pack(&Contents {
        x: chunk.pos().x,
        z: chunk.pos().z,
        lowest,
        count: is_unusual.then_some(raw::subchunk_count(chunk) as u8),
        block_names: block_palette.names(|block| registry.describe(block)),
        biome_names: biome_palette.names(|biome| registry.biome_name(biome)),
        subchunks: Bounded(sections),
    })
}

/// The byte that the sky light of open air consists of.
fn daylight(chunk: &Chunk) -> u8 {
    if light::has_sky(chunk.height()) { MAX << 4 | MAX } else { 0 }
}

fn plane<T: Copy + Eq + std::hash::Hash>(
    cells: impl ExactSizeIterator<Item = T>,
    palette: &mut Palette<T>,
) -> Vec<u8> {
    let mut plane = Vec::with_capacity(cells.len());
    let mut last = None;
    let mut changes = 0;
    let mut index = 0;
    for cell in cells {
        if last != Some(cell) {
            last = Some(cell);
            index = palette.index(cell);
            changes += 1;
        }
        put(&mut plane, index);
    }
    if changes == 1 {
        plane.clear();
        put(&mut plane, index);
    }
    plane
}

fn pack(page: Option<&Page>) -> Vec<u8> {
    let mut bytes = page.map_or_else(|| vec![0], light::nibbles);
    if bytes[1..] == bytes[..bytes.len() - 1] {
        bytes.truncate(1);
    }
    bytes
}

fn unpack<T: Copy, const N: usize>(mut plane: &[u8], palette: &[T]) -> Result<[T; N], String> {
    let mut cells = [take_from(&mut plane, palette)?; N];
    if !plane.is_empty() {
        for cell in &mut cells[1..] {
            *cell = take_from(&mut plane, palette)?;
        }
    }
    if plane.is_empty() { Ok(cells) } else { Err("a plane is too long".into()) }
}

impl FullChunk {
    /// Its position, blocks and biomes.
    pub fn chunk(&self) -> &Chunk {
        &self.chunk
    }

    /// The sky light at `pos`, from 0 to 15, or `None` outside this chunk.
    pub fn sky_light(&self, pos: BlockPos) -> Option<u8> {
        self.light(pos, 0)
    }

    /// The block light at `pos`, from 0 to 15, or `None` outside this chunk.
    pub fn block_light(&self, pos: BlockPos) -> Option<u8> {
        self.light(pos, 1)
    }

    fn light(&self, pos: BlockPos, kind: usize) -> Option<u8> {
        self.chunk.block(pos)?;
        let bytes = &self.light[(pos.y - self.chunk.height().min_y()) as usize / 16][kind];
        let cell = ((pos.y & 15) << 8 | (pos.z & 15) << 4 | pos.x & 15) as usize;
        Some(bytes[cell / 2 % bytes.len()] >> (cell % 2 * 4) & MAX)
    }

    /// `bytes` may come from anyone.
    pub(crate) fn decode(
        bytes: &[u8],
        pos: ChunkPos,
        dimension: &Dimension,
        registry: &Registry,
    ) -> Result<Self, String> {
        payload::expand(bytes)
            .and_then(|plain| payload::parse(&plain))
            .and_then(|it| Self::read(it, pos, dimension, registry))
            .map_err(|why| format!("chunk {pos} of the {dimension} is damaged: {why}"))
    }

    fn read(
        contents: Contents,
        pos: ChunkPos,
        dimension: &Dimension,
        registry: &Registry,
    ) -> Result<Self, String> {
        let Contents { x, z, lowest, count, block_names, biome_names, subchunks } = contents;
        let other =
            |count| raw::height(dimension, lowest.saturating_mul(16), u32::from(count) * 16);
        let mut chunk = Chunk::empty(pos, count.map_or(Ok(dimension.height()), other)?);
        if ChunkPos::new(x, z) != chunk.pos() || lowest != chunk.height().min_y() / 16 {
            return Err(format!("it says that it is at {x}, {z}, from subchunk {lowest} up"));
        }
        let states = block_names.blocks(registry)?;
        let names = biome_names.biomes(registry)?;
        let mut sections = subchunks.0.into_iter().peekable();
        let mut light = Vec::new();
        let mut biomes = Vec::new();
        let mut cells = [Biome::default(); 64];
        for y in lowest..lowest + raw::subchunk_count(&chunk) as i32 {
            let mut planes = [vec![daylight(&chunk)], vec![0]];
            if let Some(section) = sections.next_if(|section| section.y == y) {
                let subchunk = match section.blocks[..] {
                    [_] => Subchunk::uniform(unpack::<_, 1>(&section.blocks, &states)?[0]),
                    _ => Subchunk::from_states(&unpack(&section.blocks, &states)?),
                };
                raw::set_subchunk(&mut chunk, y * 16, subchunk);
                cells = unpack(&section.biomes, &names)?;
                planes = [section.sky_light, section.block_light];
            }
            if planes.iter().any(|plane| ![1, CELLS / 2].contains(&plane.len())) {
                return Err("its light has the wrong length".into());
            }
            light.push(planes.map(Vec::into_boxed_slice));
            biomes.extend(cells);
        }
        if let Some(section) = sections.next() {
            return Err(format!("subchunk {} is out of place", section.y));
        }
        raw::set_biomes(&mut chunk, &biomes);
        Ok(Self { chunk, light })
    }
}

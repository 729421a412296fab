//! The light and heightmaps that map renderers want in a chunk. The engine never reads them.

use chunkloom_actors::model::raw;

use super::index_bits;
use crate::format::nbt::Writer;
use crate::{BlockState, Chunk, Registry, Tag};

/// In the order of the bits that [`heightmaps_with`] gives.
const HEIGHTMAPS: [&str; 4] =
    ["WORLD_SURFACE", "OCEAN_FLOOR", "MOTION_BLOCKING", "MOTION_BLOCKING_NO_LEAVES"];

/// One subchunk's light, with two blocks to a byte. What is `None` is not written.
pub(crate) struct SubchunkLight {
    pub(crate) block: Option<Vec<u8>>,
    pub(crate) sky: Option<Vec<u8>>,
}

impl SubchunkLight {
    pub(super) fn write(&self, out: &mut Writer) {
        for (name, nibbles) in [("BlockLight", &self.block), ("SkyLight", &self.sky)] {
            if let Some(nibbles) = nibbles {
                out.field(name, &Tag::ByteArray(nibbles.iter().map(|it| *it as _).collect()));
            }
        }
    }
}

/// Each heightmap has, for each column, how far above the bottom its highest block ends.
pub(super) fn write_heightmaps(out: &mut Writer, chunk: &Chunk, registry: &Registry) {
    let subchunks = raw::subchunks(chunk);
    let mut maps = [[0; 256]; HEIGHTMAPS.len()];
    let mut missing = [0b1111; 256];
    let mut known = rustc_hash::FxHashMap::default();
    for (layer, subchunk) in subchunks.iter().enumerate().rev() {
        if subchunk.palette() == [BlockState::AIR] {
            continue;
        }
        for (column, missing) in missing.iter_mut().enumerate().filter(|(_, it)| **it != 0) {
            for y in (0..16).rev() {
                let state = subchunk.get(y * 256 + column);
                let found = *missing
                    & *known.entry(state).or_insert_with(|| heightmaps_with(state, registry));
                for (_, map) in maps.iter_mut().enumerate().filter(|(bit, _)| found >> bit & 1 == 1)
                {
                    map[column] = (layer * 16 + y + 1) as u64;
                }
                *missing &= !found;
            }
        }
    }
    let bits = index_bits(subchunks.len() * 16 + 1, 1);
    let pack = |group: &[u64]| group.iter().rfold(0, |long, height| long << bits | height);
    out.compound("Heightmaps", |out| {
        for (name, map) in HEIGHTMAPS.into_iter().zip(&maps) {
            out.longs(name, map.chunks(64 / bits as usize).map(pack));
        }
    });
}

/// A bit for each heightmap that counts `state`.
fn heightmaps_with(state: BlockState, registry: &Registry) -> u8 {
    let (name, is_solid) = (registry.name(state), registry.is_solid(state));
    let fluids =
        ["water", "lava", "bubble_column", "kelp", "kelp_plant", "seagrass", "tall_seagrass"];
    let is_fluid = name.strip_prefix("minecraft:").is_some_and(|name| fluids.contains(&name))
        || registry.property(state, "waterlogged") == Some("true");
    let blocks = is_solid || is_fluid;
    let counts = [!state.is_air(), is_solid, blocks, blocks && !name.ends_with("_leaves")];
    counts.into_iter().rfold(0, |bits, counts| bits << 1 | u8::from(counts))
}

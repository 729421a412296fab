//! The packets that carry a chunk.

use super::block_entities::client_fields;
use super::light::write_light;
use super::looks::Looks;
use crate::net::minecraft::protocol::ids::play;
use crate::net::minecraft::protocol::{Frames, Writer};
use crate::net::minecraft::tables::{BlockTraits, block_entity_number};
use crate::{Biome, Chunk, ChunkSnapshot, PalettedSubchunk, Registry, Tag};

/// A frame holds 2 MiB. Past this size, block entities go without their fields.
const MAX_BYTES_WITH_FIELDS: usize = 1 << 20;
const VANILLA_BIOMES: u16 = 64;

/// A subchunk with the states that a client is shown.
struct Section {
    stored: PalettedSubchunk,
    ids: Vec<u32>,
    traits: Vec<BlockTraits>,
}

impl Section {
    fn index(&self, cell: usize) -> usize {
        self.stored.indices.get(cell).map_or(0, |index| usize::from(*index))
    }

    fn has(&self, is_wanted: fn(&BlockTraits) -> bool) -> bool {
        self.traits.iter().any(is_wanted)
    }

    fn filled_cells(&self) -> usize {
        let air = self.traits.iter().enumerate().filter(|(_, it)| it.is_air);
        let count = |(index, _)| match &self.stored.indices[..] {
            [] => 4096,
            indices => indices.iter().filter(|it| **it == index as u16).count(),
        };
        4096 - air.map(count).sum::<usize>()
    }
}

pub(super) fn chunk_frame(
    snapshot: &ChunkSnapshot,
    (looks, registry): (&Looks, &Registry),
    threshold: Option<u32>,
) -> Vec<u8> {
    let chunk = snapshot.chunk();
    let section = |stored: PalettedSubchunk| {
        let ids: Vec<_> = stored.palette.iter().map(|it| looks.block(*it, registry)).collect();
        Section { traits: ids.iter().map(|id| BlockTraits::of(*id)).collect(), ids, stored }
    };
    let sections: Vec<_> = chunk.palettes().map(section).collect();
    let mut blocks = Writer::default();
    sections.iter().for_each(|section| write_section(&mut blocks, section));
    let filled = sections.iter().rposition(|it| it.has(|it| !it.is_air)).map_or(0, |it| it + 1);
    Frames::single(threshold, play::CHUNK, |it| {
        it.int(chunk.pos().x).int(chunk.pos().z).tag(&heightmaps(&sections)).sized(&blocks.0);
        write_light(write_block_entities(it, chunk, &sections), snapshot, filled)
    })
}

/// It names every section, since any may have had other light.
pub(super) fn light_frame(snapshot: &ChunkSnapshot, threshold: Option<u32>) -> Vec<u8> {
    let pos = snapshot.chunk().pos();
    Frames::single(threshold, play::LIGHT, |it| {
        write_light(it.var_int(pos.x).var_int(pos.z), snapshot, usize::MAX)
    })
}

fn write_section(out: &mut Writer, section: &Section) {
    out.short(section.filled_cells() as i16);
    write_container(out, &section.ids, &section.stored.indices, (4..=8, 15));
    let shown = |it: Biome| if it.id() < VANILLA_BIOMES { it } else { Biome::default() };
    let mut palette = Vec::new();
    let indices = section.stored.biomes.map(|biome| {
        let id = u32::from(shown(biome).id());
        palette.iter().position(|known| *known == id).unwrap_or_else(|| {
            palette.push(id);
            palette.len() - 1
        }) as u16
    });
    write_container(out, &palette, &indices, (1..=3, 6));
}

/// A client picks the width by itself: one of `listed` with a palette, or else `direct` with none.
fn write_container(
    out: &mut Writer,
    palette: &[u32],
    indices: &[u16],
    (listed, direct): (std::ops::RangeInclusive<u32>, u32),
) {
    if let [only] = palette {
        out.byte(0).count(*only as usize).count(0);
        return;
    }
    let bits = bits_for(palette.len()).max(*listed.start());
    let longs = if listed.contains(&bits) {
        out.byte(bits as u8).list(palette, |it, id| it.count(*id as usize));
        packed(indices, bits)
    } else {
        out.byte(direct as u8);
        let ids: Vec<_> = indices.iter().map(|it| palette[usize::from(*it)] as u16).collect();
        packed(&ids, direct)
    };
    out.list(longs, Writer::long);
}

fn bits_for(values: usize) -> u32 {
    values.next_power_of_two().ilog2()
}

fn packed(values: &[u16], bits: u32) -> Vec<i64> {
    let long = |values: &[u16], bits: u32| {
        values.iter().rfold(0, |long, value| long << bits | i64::from(*value))
    };
    match bits {
        // Nearly all are of this width, and a fixed length lets the compiler unroll it.
        4 => values.as_chunks::<16>().0.iter().map(|it| long(it, 4)).collect(),
        _ => values.chunks(64 / bits as usize).map(|it| long(it, bits)).collect(),
    }
}

fn heightmaps(sections: &[Section]) -> Tag {
    let map = |counts: fn(&BlockTraits) -> bool| {
        let mut heights = [0; 256];
        for (floor, section) in sections.iter().enumerate().rev().filter(|it| it.1.has(counts)) {
            for (column, height) in heights.iter_mut().enumerate().filter(|it| *it.1 == 0) {
                let top =
                    (0..16).rfind(|y| counts(&section.traits[section.index(y * 256 + column)]));
                *height = top.map_or(0, |y| (floor * 16 + y + 1) as u16);
            }
        }
        Tag::LongArray(packed(&heights, bits_for(sections.len() * 16 + 1)))
    };
    let maps =
        [("MOTION_BLOCKING", map(|it| it.stops_rain)), ("WORLD_SURFACE", map(|it| !it.is_air))];
    Tag::Compound(maps.map(|(name, tag)| (name.to_owned(), tag)).into())
}

/// A chest or a bed is drawn only if it is listed, also when nothing is stored with it.
fn write_block_entities<'w>(
    out: &'w mut Writer,
    chunk: &Chunk,
    sections: &[Section],
) -> &'w mut Writer {
    let mut listed = Vec::new();
    for section in sections.iter().filter(|it| it.has(|it| it.block_entity.is_some())) {
        listed.extend((0..4096).filter_map(|cell: i32| {
            let kind = section.traits[section.index(cell as usize)].block_entity?;
            let y = section.stored.min_y + cell / 256;
            Some((chunk.pos().block(cell % 16, y, cell / 16 % 16), kind))
        }));
    }
    out.list(listed, |it, (pos, kind)| {
        it.byte(((pos.x & 15) << 4 | pos.z & 15) as u8).short(pos.y as i16).count(kind.into());
        let stored = chunk.block_entity(pos).filter(|it| block_entity_number(&it.id) == Some(kind));
        let start = it.0.len();
        if let Some(stored) = stored
            && it.tag(&client_fields(stored)).0.len() <= MAX_BYTES_WITH_FIELDS
        {
            return it;
        }
        it.0.truncate(start);
        it.byte(0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_palette_that_is_too_long_gives_way_to_ids() {
        let palette: Vec<_> = (20..29).collect();
        let mut out = Writer::default();
        write_container(&mut out, &palette, &[8; 64], (1..=3, 6));
        assert_eq!((out.0.len(), &out.0[..2], out.0[9] & 63), (2 + 7 * 8, &[6, 7][..], 28));
    }
}

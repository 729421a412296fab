//! The packets that carry a chunk.

use super::block_entities::client_fields;
use super::light::write_light;
use super::looks::Looks;
use super::section::{Section, bits_for, packed};
use crate::net::minecraft::protocol::ids::play;
use crate::net::minecraft::protocol::{Frames, Writer};
use crate::net::minecraft::tables::{BlockTraits, block_entity_number};
use crate::{Chunk, ChunkSnapshot, Registry, Tag};

/// A frame holds 2 MiB. Past this size, block entities go without their fields.
const MAX_BYTES_WITH_FIELDS: usize = 1 << 20;

pub(super) fn chunk_frame(
    snapshot: &ChunkSnapshot,
    (looks, registry): (&Looks, &Registry),
    threshold: Option<u32>,
) -> Vec<u8> {
    let chunk = snapshot.chunk();
    let sections: Vec<_> = chunk.palettes().map(|it| Section::new(it, (looks, registry))).collect();
    let mut blocks = Writer::default();
    for section in &sections {
        section.write_biomes(section.write_states(blocks.short(section.filled_cells() as i16)));
    }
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

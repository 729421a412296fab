//! From a chunk to the bytes of its place in a region file.

use std::collections::BTreeSet;
use std::ops::Range;

use chunkloom_actors::model::{Subchunk, raw};
use chunkloom_actors::ports::{EncodedChunk, StoredChunk};
use rustc_hash::FxHashMap;

use super::lighting::{SubchunkLight, write_heightmaps};
use super::{
    ForeignTags, MAX_CHUNK_BYTES, TICK_LISTS, compression, index_bits, quick_deflate, versions,
};
use crate::format::nbt::{Compound, Writer};
use crate::{Biome, BlockPos, BlockState, Chunk, Dimension, Registry, Tag};

/// What fits a sector of a region file, after the chunk's length and its compression byte.
const ONE_SECTOR_BYTES: usize = 4096 - 5;

/// Its bytes are its NBT under zlib. `light` has each of its subchunks, from the bottom up.
pub(crate) fn encode_chunk(
    dimension: &Dimension,
    stored: &StoredChunk,
    light: Option<&[SubchunkLight]>,
    game_time: u64,
    registry: &Registry,
) -> Result<EncodedChunk, String> {
    let nbt = encode(stored, light, game_time, registry);
    let pos = stored.chunk.pos();
    if nbt.len() > MAX_CHUNK_BYTES {
        return Err(format!("chunk {pos} of the {dimension}: {}", compression::too_large()));
    }
    let bytes = quick_deflate::deflate(&nbt, ONE_SECTOR_BYTES);
    let bytes = bytes.unwrap_or_else(|| compression::deflate(&nbt));
    Ok(EncodedChunk { dimension: dimension.clone(), pos, bytes })
}

pub(crate) fn encode(
    stored: &StoredChunk,
    light: Option<&[SubchunkLight]>,
    game_time: u64,
    registry: &Registry,
) -> Vec<u8> {
    // A copy, so that the chunk that is kept stays packed.
    let chunk = &stored.chunk.clone();
    let none = ForeignTags::none();
    let foreign = stored.foreign.as_ref().and_then(|it| it.downcast_ref()).unwrap_or(&none);
    let (subchunks, entries, last_biomes) = (raw::subchunks(chunk), FxHashMap::default(), None);
    let mut encoder = Encoder { chunk, subchunks, foreign, light, registry, entries, last_biomes };
    let lowest = chunk.height().min_y() / 16;
    let own = lowest..lowest + raw::subchunk_count(chunk) as i32;
    let ys: BTreeSet<_> = own.chain(foreign.section_tags.keys().copied()).collect();
    Writer::document(|root| {
        root.int("DataVersion", foreign.data_version);
        root.int("xPos", chunk.pos().x);
        root.int("yPos", lowest);
        root.int("zPos", chunk.pos().z);
        root.string("Status", &foreign.status);
        root.field("LastUpdate", &Tag::Long(game_time as i64));
        if !foreign.tags.contains_key("InhabitedTime") {
            root.field("InhabitedTime", &Tag::Long(0));
        }
        root.fields(&foreign.tags);
        if light.is_some() {
            root.field("isLightOn", &Tag::Byte(1));
            write_heightmaps(root, chunk, registry);
        }
        root.compounds("sections", ys, |section, y| {
            encoder.section(section, y, (y - lowest) as usize)
        });
        let own = chunk.block_entities().map(|(pos, entity)| {
            let mut fields = entity.data.clone();
            fields.insert("id".to_owned(), Tag::String(entity.id.clone()));
            with_position(fields, pos)
        });
        write_list(root, "block_entities", own.collect(), &foreign.block_entities);
        encoder.ticks(root, &stored.ticks);
    })
}

struct Encoder<'a> {
    chunk: &'a Chunk,
    subchunks: Vec<&'a Subchunk>,
    foreign: &'a ForeignTags,
    light: Option<&'a [SubchunkLight]>,
    registry: &'a Registry,
    /// Where each state's entry of a palette was written. Most are in many of a chunk's sections.
    entries: FxHashMap<BlockState, Option<Range<usize>>>,
    last_biomes: Option<([Biome; 64], Option<Range<usize>>)>,
}

impl Encoder<'_> {
    fn section(&mut self, out: &mut Writer, y: i32, index: usize) {
        out.field("Y", &Tag::Byte(y as i8));
        if let Some(&subchunk) = self.subchunks.get(index) {
            out.compound("block_states", |out| self.blocks(out, subchunk));
            self.biomes(out, raw::biomes(self.chunk, index));
            if let Some(light) = self.light {
                light[index].write(out);
            }
        }
        out.fields(self.foreign.section_tags.get(&y).into_iter().flatten());
    }

    fn biomes(&mut self, out: &mut Writer, cells: [Biome; 64]) {
        self.last_biomes.take_if(|(last, _)| *last != cells);
        out.again(&mut self.last_biomes.get_or_insert((cells, None)).1, |out| {
            out.compound("biomes", |out| {
                let (palette, indices) = palette_of(cells.into_iter());
                out.strings(
                    "palette",
                    palette.iter().map(|biome| self.registry.biome_name(*biome)),
                );
                write_indices(out, palette.len(), 1, &indices);
            });
        });
    }

    fn blocks(&mut self, out: &mut Writer, subchunk: &Subchunk) {
        if let Some(nibbles) = subchunk.nibbles() {
            // These are Anvil's four-bit indices already.
            self.palette(out, subchunk.palette());
            out.longs("data", nibbles.as_chunks().0.iter().map(|bytes| u64::from_le_bytes(*bytes)));
        } else if let uniform @ [_] = subchunk.palette() {
            self.palette(out, uniform);
        } else {
            let (palette, indices) = palette_of((0..4096).map(|cell| subchunk.get(cell)));
            self.palette(out, &palette);
            write_indices(out, palette.len(), 4, &indices);
        }
    }

    fn palette(&mut self, out: &mut Writer, palette: &[BlockState]) {
        let Self { foreign, registry, entries, .. } = self;
        let text_of = |state: &BlockState| {
            let spelled = foreign.spellings.iter().find(|(noted, _)| noted == state);
            spelled.map_or_else(|| registry.describe(*state), |(_, text)| text.clone())
        };
        let name_of = |name: &str| versions::block_name(name, foreign.data_version).to_owned();
        let allows_bare = foreign.data_version >= versions::BARE_PALETTES;
        if allows_bare && palette.iter().all(|state| !text_of(state).contains('[')) {
            return out.strings("palette", palette.iter().map(|state| name_of(&text_of(state))));
        }
        out.compounds("palette", palette, |out, state| {
            out.again(entries.entry(*state).or_default(), |entry| {
                let text = text_of(state);
                let (name, properties) = text.split_once('[').unwrap_or((&text, ""));
                let properties = properties.strip_suffix(']');
                let [name_key, properties_key] = match (allows_bare, properties) {
                    (false, _) => ["Name", "Properties"],
                    (true, Some(_)) => ["id", "properties"],
                    (true, None) => ["", ""],
                };
                entry.string(name_key, &name_of(name));
                if let Some(properties) = properties {
                    entry.compound(properties_key, |out| {
                        let pairs = properties.split(',').filter_map(|pair| pair.split_once('='));
                        pairs.for_each(|(name, value)| out.string(name, value));
                    });
                }
            });
        });
    }

    /// Minecraft keeps the ticks of fluids apart, under the fluid's name.
    fn ticks(&self, root: &mut Writer, ticks: &[(BlockPos, u32)]) {
        let mut lists = [Vec::new(), Vec::new()];
        for (pos, delay_ticks) in ticks {
            let state = self.chunk.block(*pos).unwrap_or_default();
            let name = self.registry.name(state);
            let is_fluid = matches!(&*name, "minecraft:water" | "minecraft:lava");
            let name = match is_fluid && self.registry.property(state, "level") != Some("0") {
                true => name.replace(':', ":flowing_"),
                false => versions::block_name(&name, self.foreign.data_version).to_owned(),
            };
            let delay = Tag::Int(i32::try_from(*delay_ticks).unwrap_or(i32::MAX));
            let fields = [("i", Tag::String(name)), ("p", Tag::Int(0)), ("t", delay)];
            let fields = fields.map(|(name, tag)| (name.to_owned(), tag)).into();
            lists[usize::from(is_fluid)].push(with_position(fields, *pos));
        }
        for ((name, own), kept) in TICK_LISTS.into_iter().zip(lists).zip(&self.foreign.ticks) {
            write_list(root, name, own, kept);
        }
    }
}

fn write_list(out: &mut Writer, name: &str, mut own: Vec<Compound>, kept: &[Compound]) {
    own.extend_from_slice(kept);
    out.compounds(name, &own, |out, fields| out.fields(fields));
}

fn with_position(mut fields: Compound, pos: BlockPos) -> Compound {
    let axes = [("x", pos.x), ("y", pos.y), ("z", pos.z)];
    fields.extend(axes.map(|(name, value)| (name.to_owned(), Tag::Int(value))));
    fields
}

/// The distinct values in the order of their first use, and each cell's index among them.
fn palette_of<T: Copy + PartialEq>(cells: impl Iterator<Item = T>) -> (Vec<T>, Vec<u16>) {
    let mut palette = Vec::new();
    let mut last = 0;
    let indices = cells.map(|value| {
        if palette.get(last) != Some(&value) {
            last = palette.iter().position(|known| *known == value).unwrap_or(palette.len());
            palette.extend((last == palette.len()).then_some(value));
        }
        last as u16
    });
    let indices = indices.collect();
    (palette, indices)
}

fn write_indices(out: &mut Writer, palette_length: usize, least_bits: u32, indices: &[u16]) {
    if palette_length > 1 {
        let bits = index_bits(palette_length, least_bits);
        let pack = |group: &[u16]| {
            group.iter().rev().fold(0, |long, index| (long << bits) | u64::from(*index))
        };
        out.longs("data", indices.chunks(64 / bits as usize).map(pack));
    }
}

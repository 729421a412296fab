//! From a chunk's NBT to its blocks.

use std::sync::Arc;

use chunkloom_actors::model::{Subchunk, raw};
use chunkloom_actors::ports::StoredChunk;

use super::{ForeignTags, TICK_LISTS, index_bits, versions};
use crate::format::nbt::{self, Compound, Fields};
use crate::{
    Biome, BlockEntity, BlockPos, BlockState, Chunk, ChunkPos, HeightRange, Registry, Tag,
};

/// Tags that we write ourselves, or that an edit would make wrong. Minecraft works out light and
/// heights again where they are missing.
const REPLACED_TAGS: [&str; 4] = ["yPos", "LastUpdate", "Heightmaps", "starlight.light_version"];
const LIGHT_TAGS: [&str; 4] =
    ["BlockLight", "SkyLight", "starlight.blocklight_state", "starlight.skylight_state"];

pub(crate) enum Decoded {
    Finished(Box<StoredChunk>),
    Unfinished,
    TooOld(i32),
}

/// `has_rule` says which blocks the engine can tick. The ticks of others are kept for Minecraft.
pub(crate) fn decode(
    bytes: &[u8],
    pos: ChunkPos,
    height: HeightRange,
    registry: &Registry,
    has_rule: &dyn Fn(BlockState) -> bool,
) -> Result<Decoded, String> {
    let mut root = nbt::read(bytes)?;
    let data_version = root.take_number("DataVersion").and_then(|it| i32::try_from(it).ok());
    let data_version = match data_version {
        Some(version) if version >= versions::OLDEST => version,
        None if !root.contains_key("Level") => return Err("it has no DataVersion".to_owned()),
        version => return Ok(Decoded::TooOld(version.unwrap_or(0))),
    };
    match (root.take_number("xPos"), root.take_number("zPos")) {
        (Some(x), Some(z)) if (x, z) == (pos.x.into(), pos.z.into()) => {}
        (Some(x), Some(z)) => return Err(format!("it says that it is chunk {x},{z}")),
        _ => return Err("it has no position".to_owned()),
    }
    let status = root.take_string("Status").ok_or("it has no status")?;
    if bare(&status) != "full" && !was_finished_before_1_18(&root) {
        return Ok(Decoded::Unfinished);
    }
    if !matches!(root.get("sections"), Some(Tag::List(_))) {
        return Err("it has no sections".to_owned());
    }
    let mut foreign = ForeignTags { data_version, status, ..ForeignTags::default() };
    let mut stored = StoredChunk::new(Chunk::empty(pos, height));
    read_sections(&mut root, &mut stored.chunk, &mut foreign, registry)?;
    foreign.block_entities = read_block_entities(&mut root, &mut stored.chunk);
    for (list, kept) in TICK_LISTS.into_iter().zip(&mut foreign.ticks) {
        for fields in root.take_compounds(list) {
            match read_tick(fields.clone(), &stored.chunk, registry, has_rule) {
                Some(tick) => stored.ticks.push(tick),
                None => kept.push(fields),
            }
        }
    }
    root.retain(|name, tag| match name.as_str() {
        "InhabitedTime" => *tag != Tag::Long(0),
        "isLightOn" => {
            *tag = Tag::Byte(0);
            true
        }
        name => !REPLACED_TAGS.contains(&name),
    });
    foreign.tags = root;
    stored.foreign = (foreign != ForeignTags::none()).then(|| Arc::new(foreign) as _);
    Ok(Decoded::Finished(Box::new(stored)))
}

fn bare(name: &str) -> &str {
    name.strip_prefix("minecraft:").unwrap_or(name)
}

/// Such a chunk has a low status until Minecraft has put land under y = 0.
fn was_finished_before_1_18(root: &Compound) -> bool {
    let Some(Tag::Compound(retrogen)) = root.get("below_zero_retrogen") else { return false };
    let Some(Tag::String(status)) = retrogen.get("target_status") else { return false };
    matches!(bare(status), "spawn" | "heightmaps" | "full")
}

impl ForeignTags {
    /// What a chunk of our own has.
    pub(super) fn none() -> Self {
        Self {
            data_version: versions::CURRENT,
            status: "minecraft:full".to_owned(),
            ..Self::default()
        }
    }
}

fn read_sections(
    root: &mut Compound,
    chunk: &mut Chunk,
    foreign: &mut ForeignTags,
    registry: &Registry,
) -> Result<(), String> {
    let height = chunk.height();
    let mut biomes = vec![Biome::default(); raw::subchunk_count(chunk) * 64];
    for mut section in root.take_compounds("sections") {
        let y = section.take_number("Y").and_then(|y| i8::try_from(y).ok());
        let y = i32::from(y.ok_or("a section has no Y")?);
        section.retain(|name, _| !LIGHT_TAGS.contains(&name.as_str()));
        if height.contains(y * 16) {
            let in_section = |reason| format!("in section {y}, {reason}");
            if let Some(blocks) = section.take_compound("block_states") {
                raw::set_subchunk(
                    chunk,
                    y * 16,
                    read_blocks(blocks, foreign, registry).map_err(in_section)?,
                );
            }
            if let Some(cells) = section.take_compound("biomes") {
                let first = (y * 16 - height.min_y()) as usize * 4;
                read_biomes(cells, &mut biomes[first..first + 64], registry).map_err(in_section)?;
            }
        }
        if !section.is_empty() {
            foreign.section_tags.insert(y, section);
        }
    }
    raw::set_biomes(chunk, &biomes);
    Ok(())
}

fn read_blocks(
    mut blocks: Compound,
    foreign: &mut ForeignTags,
    registry: &Registry,
) -> Result<Subchunk, String> {
    let entries =
        blocks.take_list("palette").into_iter().map(|entry| read_state(entry, foreign, registry));
    let palette = entries.take(4097).collect::<Result<Vec<_>, _>>()?;
    if let [state] = palette[..] {
        return Ok(Subchunk::uniform(state));
    }
    let indices: [u16; 4096] = unpack(&blocks, palette.len(), 4)?;
    Ok(match palette.len() {
        ..=256 => Subchunk::from_cells(&palette, &indices.map(|index| index as u8)),
        _ => Subchunk::from_states(&indices.map(|index| palette[usize::from(index)])),
    })
}

fn read_state(
    entry: Tag,
    foreign: &mut ForeignTags,
    registry: &Registry,
) -> Result<BlockState, String> {
    let mut entry = match entry {
        Tag::Compound(fields) => fields,
        // As it would be wrapped in a list that has compounds too.
        name => Compound::from([(String::new(), name)]),
    };
    let name = ["Name", "id", ""].into_iter().find_map(|key| entry.take_string(key));
    let mut text = name.ok_or("a block has no name")?;
    let properties =
        ["Properties", "properties"].into_iter().find_map(|key| entry.take_compound(key));
    let properties = properties.unwrap_or_default();
    for (index, (name, value)) in properties.iter().enumerate() {
        let Tag::String(value) = value else {
            return Err(format!("{name:?} of {text:?} is no text"));
        };
        text.extend([if index == 0 { "[" } else { "," }, name, "=", value]);
    }
    text.extend((!properties.is_empty()).then_some(']'));
    let state = raw::stored_block(registry, &text).map_err(|error| error.to_string())?;
    let is_noted =
        |foreign: &ForeignTags| foreign.spellings.iter().any(|(noted, _)| *noted == state);
    if foreign.data_version != versions::CURRENT
        && !is_noted(foreign)
        && registry.describe(state) != text
    {
        foreign.spellings.push((state, text));
    }
    Ok(state)
}

fn read_biomes(
    mut biomes: Compound,
    cells: &mut [Biome],
    registry: &Registry,
) -> Result<(), String> {
    let biome = |name| match name {
        Tag::String(name) => registry.biome(&name).map_err(|error| error.to_string()),
        _ => Err("a biome's name is no text".to_owned()),
    };
    let palette = biomes.take_list("palette").into_iter().take(4097).map(biome);
    let palette = palette.collect::<Result<Vec<_>, _>>()?;
    let indices: [u16; 64] =
        if palette.len() == 1 { [0; 64] } else { unpack(&biomes, palette.len(), 1)? };
    cells.iter_mut().zip(indices).for_each(|(cell, index)| *cell = palette[usize::from(index)]);
    Ok(())
}

/// Indices into a palette of `length`, low bits first, none across two longs.
fn unpack<const N: usize>(
    container: &Compound,
    length: usize,
    least_bits: u32,
) -> Result<[u16; N], String> {
    if !(1..=4096).contains(&length) {
        return Err("a palette is empty, or longer than a section".to_owned());
    }
    let bits = index_bits(length, least_bits) as usize;
    let per_long = 64 / bits;
    let mut indices = [0; N];
    let longs = match container.get("data") {
        Some(Tag::LongArray(longs)) if longs.len() == N.div_ceil(per_long) => longs,
        _ => return Err(format!("the data does not fit a palette of {length}")),
    };
    for (group, long) in indices.chunks_mut(per_long).zip(longs) {
        let mut long = *long as u64;
        for index in group {
            *index = (long & ((1 << bits) - 1)) as u16;
            long >>= bits;
        }
    }
    match indices.iter().max() {
        Some(most) if usize::from(*most) >= length => {
            Err("an index is past its palette".to_owned())
        }
        _ => Ok(indices),
    }
}

fn take_position(fields: &mut Compound) -> Option<BlockPos> {
    let mut axis = |name| i32::try_from(fields.take_number(name)?).ok();
    Some(BlockPos::new(axis("x")?, axis("y")?, axis("z")?))
}

/// Returns those that are above or below the chunk. One with no id or place is dropped, as Minecraft
/// drops it.
fn read_block_entities(root: &mut Compound, chunk: &mut Chunk) -> Vec<Compound> {
    let mut outside = Vec::new();
    for mut fields in root.take_compounds("block_entities") {
        if matches!(fields.get("y"), Some(Tag::Int(y)) if !chunk.height().contains(*y)) {
            outside.push(fields);
        } else if let (Some(id), Some(pos)) = (fields.take_string("id"), take_position(&mut fields))
        {
            let mut entity = BlockEntity::new(id);
            entity.data = fields;
            raw::set_block_entity(chunk, pos, entity);
        }
    }
    outside
}

/// `None` if it is not for the engine to run. The tick of the water in a waterlogged block is not.
fn read_tick(
    mut fields: Compound,
    chunk: &Chunk,
    registry: &Registry,
    has_rule: &dyn Fn(BlockState) -> bool,
) -> Option<(BlockPos, u32)> {
    let pos = take_position(&mut fields)?;
    let state = chunk.block(pos).filter(|state| has_rule(*state))?;
    let named = registry.block(&fields.take_string("i")?.replace("minecraft:flowing_", "")).ok()?;
    let delay_ticks = fields.take_number("t")?.clamp(0, i32::MAX.into()) as u32;
    (registry.name(named) == registry.name(state)).then_some((pos, delay_ticks))
}

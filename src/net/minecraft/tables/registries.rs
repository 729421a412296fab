//! The registries and tags that a client is configured with.

use std::fmt::Write;

use crate::net::minecraft::protocol::Frames;
use crate::net::minecraft::protocol::ids::configuration;
use crate::{Dimension, HeightRange, Tag};

const DIMENSION_TYPES: &str = "minecraft:dimension_type";

struct Entry {
    registry: &'static str,
    name: String,
    value: Tag,
    /// Whether the game has it already.
    is_vanilla: bool,
}

pub(crate) struct Registries {
    /// The frames for a client that has not said that it has the game's own data, and one that has.
    frames: [Vec<u8>; 2],
    /// By number: the game's type that each is modelled on, and its height unless it is that type.
    dimension_types: Vec<(String, Option<HeightRange>)>,
}

impl Registries {
    pub(crate) fn new(dimensions: &[(Dimension, HeightRange)], threshold: Option<u32>) -> Self {
        let rows = super::rows(include_str!("registries.tsv"));
        let mut entries: Vec<_> =
            rows.map(|row| parse(row).expect("the built-in registries are well formed")).collect();
        let types = entries.iter().filter(|it| it.registry == DIMENSION_TYPES);
        let mut dimension_types: Vec<_> = types.map(|it| (it.name.clone(), None)).collect();
        for (dimension, height) in dimensions {
            let key = type_key(dimension, *height);
            if !dimension_types.contains(&key) {
                entries.extend(with_height(&entries, &key.0, *height));
                dimension_types.push(key);
            }
        }
        entries.sort_by_key(|entry| entry.registry);
        let frames = [false, true].map(|has_core| frames(&entries, has_core, threshold));
        Self { frames, dimension_types }
    }

    pub(crate) fn frames(&self, has_core_pack: bool) -> &[u8] {
        &self.frames[usize::from(has_core_pack)]
    }

    /// A dimension that is added later has the overworld's height, whose type is the first.
    pub(crate) fn dimension_type(&self, dimension: &Dimension, height: HeightRange) -> usize {
        let key = type_key(dimension, height);
        self.dimension_types.iter().position(|it| *it == key).unwrap_or(0)
    }
}

/// What a client calls `dimension`. Its names have fewer letters to choose from than ours.
pub(crate) fn level_name(dimension: &Dimension) -> String {
    match dimension.name() {
        "overworld" => "minecraft:overworld".to_owned(),
        name @ ("nether" | "end") => format!("minecraft:the_{name}"),
        name => {
            let mut level = if name.contains(':') { "" } else { "minecraft:" }.to_owned();
            for c in name.chars() {
                match c.is_ascii() {
                    true => level.push(c),
                    false => _ = write!(level, "_u{:x}", u32::from(c)),
                }
            }
            level
        }
    }
}

fn type_key(dimension: &Dimension, height: HeightRange) -> (String, Option<HeightRange>) {
    let is_special = [Dimension::NETHER, Dimension::END].contains(dimension);
    let model = level_name(if is_special { dimension } else { &Dimension::OVERWORLD });
    (model, Some(height).filter(|height| *height != dimension.height()))
}

fn parse(row: &'static str) -> Option<Entry> {
    let mut fields = row.split('\t');
    Some(Entry {
        registry: fields.next()?,
        name: fields.next()?.to_owned(),
        value: serde_json::from_str(fields.next()?).ok()?,
        is_vanilla: true,
    })
}

fn with_height(entries: &[Entry], model: &str, height: HeightRange) -> Option<Entry> {
    let entry = entries.iter().find(|it| it.registry == DIMENSION_TYPES && it.name == model)?;
    let Tag::Compound(mut fields) = entry.value.clone() else { return None };
    let (min_y, blocks) = (height.min_y(), height.blocks() as i32);
    let own = [("min_y", min_y), ("height", blocks), ("logical_height", blocks)];
    fields.extend(own.map(|(name, value)| (name.to_owned(), Tag::Int(value))));
    Some(Entry {
        registry: DIMENSION_TYPES,
        name: format!("chunkloom:{}_{min_y}_{blocks}", super::short(model)),
        value: Tag::Compound(fields),
        is_vanilla: false,
    })
}

fn frames(entries: &[Entry], has_core_pack: bool, threshold: Option<u32>) -> Vec<u8> {
    let mut out = Frames::new(threshold);
    for registry in entries.chunk_by(|one, other| one.registry == other.registry) {
        out.packet(configuration::REGISTRY, |it| {
            it.string(registry[0].registry).list(registry, |it, entry| {
                match entry.is_vanilla && has_core_pack {
                    true => it.string(&entry.name).bool(false),
                    false => it.string(&entry.name).bool(true).tag(&entry.value),
                }
            })
        });
    }
    let fluids = vec![("water", vec![1, 2]), ("lava", vec![3, 4])];
    let blocks = super::rows(include_str!("block_tags.tsv")).filter_map(|row| row.split_once('\t'));
    let numbers = |list: &str| list.split(' ').filter_map(|it| it.parse().ok()).collect();
    let blocks = blocks.map(|(tag, list)| (tag, numbers(list))).collect();
    out.packet(configuration::TAGS, |it| {
        it.list([("minecraft:fluid", fluids), ("minecraft:block", blocks)], |it, (of, tags)| {
            it.string(of).list(tags, |it, (tag, ids)| {
                it.string(&format!("minecraft:{tag}")).list(ids, |it, id| it.count(id))
            })
        })
    });
    out.into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn biomes_are_sent_in_the_order_of_their_ids() {
        let entries = super::super::rows(include_str!("registries.tsv")).filter_map(parse);
        let biomes = entries.filter(|it| it.registry == "minecraft:worldgen/biome");
        let own = crate::Biome::vanilla_names().map(|name| format!("minecraft:{name}"));
        assert_eq!(Vec::from_iter(biomes.map(|it| it.name)), Vec::from_iter(own));
    }

    #[test]
    fn any_dimension_has_a_name_that_a_client_takes() {
        assert_eq!(level_name(&"Höhle:a.b".parse().unwrap()), "h_uf6hle:a.b");
    }
}

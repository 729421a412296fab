//! `styles/`: which buildings, palettes and roadworks a city has.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::asset_map::{self, AssetMap};
use super::buildings::WithParts;
use super::error::AssetResult;
use super::parts::Drawing;
use super::{Catalogue, Material, Roadworks, Style, Weighted, fields, files, material};
use crate::format::input::document::Node;
use crate::format::input::fields::Table;
use crate::format::text::{clipped, quoted, suggestion};
use crate::{Biome, Registry};

const KEYS: &str = "inherit biomes palettes buildings multi_buildings scattered parks roadworks";
const ROADWORKS: &str =
    "road slab marking pavement masonry stairs railing post lamp dead_lamp rubble leaves glass";
const MAX_PARK_LAYERS: usize = 24;
const MAX_BIOME_CHARS: usize = 256;

pub(super) fn read(
    documents: &AssetMap<Node>,
    catalogue: &Catalogue<'_>,
    registry: &Registry,
) -> AssetResult<BTreeMap<Arc<str>, Arc<Style>>> {
    let tables = documents.read(|_, node| table(node, KEYS))?;
    let path = "styles/default.toml";
    let text = files::builtin().find(|it| it.0 == path).map_or("", |it| it.1);
    let usual = asset_map::document("default", path, text)?;
    let usual = table(&usual, KEYS)?;
    let mut claims = Vec::new();
    let styles = tables.read(|name, own| {
        let lineage = tables.lineage(own, |it| it.get("inherit"))?;
        let palettes = weights(&lineage, "palettes", &catalogue.palettes)?;
        if palettes.is_empty() {
            let node = own.get("palettes").unwrap_or(&documents.by_name[name]);
            let cause =
                format!("the style {} has no `palettes` with a weight above 0", quoted(name));
            return Err(node.origin.error(cause, "weight one under [palettes], as in brick = 1"));
        }
        let user = format!("the style {}", quoted(name));
        let check = |drawing: &Drawing<'_>| {
            palettes.iter().try_for_each(|it| drawing.check(&it.entry.key, it.thing, &user))
        };
        let parks = weights(&lineage, "parks", &catalogue.parts)?;
        for Choice { thing, entry, .. } in &parks {
            thing.check_height((1, MAX_PARK_LAYERS), "parks", &entry.key_origin)?;
            check(thing)?;
        }
        let parent = own.read("inherit", Node::text)?;
        Ok(Arc::new(Style {
            name: name.clone(),
            biomes: biomes(name, *own, parent, &mut claims, registry)?,
            parent: parent.map(Arc::from),
            buildings: built(&lineage, "buildings", &catalogue.buildings, check)?,
            multi_buildings: built(&lineage, "multi_buildings", &catalogue.multi_buildings, check)?,
            scattered: built(&lineage, "scattered", &catalogue.scattered, check)?,
            parks: Weighted(parks.iter().map(|it| (it.weight, it.thing.part.clone())).collect()),
            palettes: Weighted(palettes.iter().map(|it| (it.weight, it.thing.clone())).collect()),
            roadworks: roadworks(usual, &lineage, registry)?,
        }))
    })?;
    Ok(styles.by_name)
}

fn table<'a>(node: &'a Node, keys: &str) -> AssetResult<Table<'a>> {
    fields::table(node, &Vec::from_iter(keys.split(' ')))
}

struct Choice<'a, T> {
    weight: u32,
    thing: &'a T,
    entry: &'a Node,
}

/// What is left with any weight under `key` when each heir has had its say, by name.
fn weights<'a, T>(
    lineage: &[&Table<'a>],
    key: &str,
    assets: &'a AssetMap<T>,
) -> AssetResult<Vec<Choice<'a, T>>> {
    let mut choices = BTreeMap::new();
    for node in lineage.iter().filter_map(|table| table.get(key)) {
        for entry in fields::entries(node, "some_name = 2, another_name = 1")? {
            let thing = assets.get(&entry.key, key, &entry.key_origin)?;
            choices.insert(&entry.key, Choice { weight: fields::weight(entry)?, thing, entry });
        }
    }
    Ok(choices.into_values().filter(|choice| choice.weight > 0).collect())
}

fn built<'a, T>(
    lineage: &[&Table<'a>],
    key: &str,
    assets: &'a AssetMap<WithParts<'a, T>>,
    check: impl Fn(&Drawing<'_>) -> AssetResult<()>,
) -> AssetResult<Weighted<Arc<T>>> {
    let choices = weights(lineage, key, assets)?;
    choices.iter().flat_map(|it| &it.thing.drawings).try_for_each(check)?;
    Ok(Weighted(choices.iter().map(|it| (it.weight, it.thing.thing.clone())).collect()))
}

/// `claims` has the parent, the biome and the heir for each biome of the styles before this one.
fn biomes<'a>(
    name: &'a str,
    own: Table<'_>,
    parent: Option<&'a str>,
    claims: &mut Vec<(&'a str, Biome, &'a str)>,
    registry: &Registry,
) -> AssetResult<Vec<Biome>> {
    let mut biomes = Vec::new();
    for item in own.read("biomes", |it| it.items("[\"desert\"]"))?.unwrap_or_default() {
        let Some(parent) = parent else {
            let cause = "`biomes` says where a style replaces its parent, but this one has none";
            return Err(item.origin.error(cause, "add inherit = \"default\""));
        };
        let biome = biome(item, registry)?;
        if biomes.contains(&biome) {
            continue;
        }
        if let Some((.., rival)) = claims.iter().find(|it| (it.0, it.1) == (parent, biome)) {
            let [name, rival, parent, biome] = [name, rival, parent, item.text()?].map(quoted);
            return Err(item.origin.error(
                format!("in `biomes`, both {rival} and {name} replace {parent} in {biome}"),
                "take it out of one of the two, or let one inherit from the other",
            ));
        }
        claims.push((parent, biome, name));
        biomes.push(biome);
    }
    Ok(biomes)
}

fn biome(node: &Node, registry: &Registry) -> AssetResult<Biome> {
    let text = clipped(node.text()?, MAX_BIOME_CHARS);
    // The registry would keep an unknown name in Minecraft's namespace, were it spelled in full.
    let name = text.strip_prefix("minecraft:").unwrap_or(&text);
    registry.biome(name).map_err(|_| {
        let advice = suggestion(name, &Vec::from_iter(Biome::vanilla_names()));
        node.origin.error(format!("in `biomes`: unknown biome {}", quoted(&text)), advice)
    })
}

/// What no style in `lineage` names is as in `usual`.
fn roadworks(
    usual: Table<'_>,
    lineage: &[&Table<'_>],
    registry: &Registry,
) -> AssetResult<Roadworks> {
    let usual = table(usual.require("roadworks", "{ road = \"stone\" }")?, ROADWORKS)?;
    let own = lineage.iter().rev().filter_map(|style| style.get("roadworks"));
    let own: Vec<_> = own.map(|node| table(node, ROADWORKS)).collect::<AssetResult<_>>()?;
    let read = |key| {
        let node = own.iter().find_map(|table| table.get(key));
        roadwork(node.map_or_else(|| usual.require(key, "\"stone\""), Ok)?, registry)
    };
    Ok(Roadworks {
        road: read("road")?,
        slab: read("slab")?,
        marking: read("marking")?,
        pavement: read("pavement")?,
        masonry: read("masonry")?,
        stairs: read("stairs")?,
        railing: read("railing")?,
        post: read("post")?,
        lamp: read("lamp")?,
        dead_lamp: read("dead_lamp")?,
        rubble: read("rubble")?,
        leaves: read("leaves")?,
        glass: read("glass")?,
    })
}

fn roadwork(node: &Node, registry: &Registry) -> AssetResult<Material> {
    let material = material::read(node, registry, None)?;
    let wanted = match &*node.key {
        "stairs" => ("stairs that climb to the north", "stone_stairs"),
        "slab" => ("a bottom slab", "stone_slab"),
        "railing" => ("a wall, a fence, a pane or bars", "andesite_wall"),
        "lamp" => ("a solid block that shines", "glowstone"),
        _ => return Ok(material),
    };
    material::require(node, &material, wanted, |variant| {
        let state = variant.states[0];
        let has = |property, value| registry.property(state, property) == Some(value);
        match &*node.key {
            "stairs" => has("facing", "north") && has("half", "bottom") && has("shape", "straight"),
            "slab" => has("type", "bottom"),
            "railing" => variant.connected.is_some(),
            _ => registry.is_solid(state) && (registry.light(state) > 0 || has("lit", "true")),
        }
    })?;
    Ok(material)
}

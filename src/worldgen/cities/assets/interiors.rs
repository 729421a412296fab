//! `interiors/`: which furniture goes in which storeys of which buildings.

use std::cmp::Reverse;
use std::sync::Arc;

use super::asset_map::AssetMap;
use super::error::AssetResult;
use super::{Catalogue, Furniture, Interior, Material, StoreyKind, fields, material};
use crate::Registry;
use crate::format::input::document::Node;

const STOREYS: [(&str, StoreyKind); 3] =
    [("cellar", StoreyKind::Cellar), ("ground", StoreyKind::Ground), ("floor", StoreyKind::Upper)];
const MAX_COUNT: u32 = 16;
const MAX_KINDS: usize = 32;
/// A longer lamp would be in the way.
const MAX_LAMP_BLOCKS: usize = 2;

pub(super) fn read(
    documents: &AssetMap<Node>,
    furniture: &AssetMap<Arc<Furniture>>,
    catalogue: &Catalogue<'_>,
    registry: &Registry,
) -> AssetResult<Vec<Interior>> {
    let building = |node: &Node| match catalogue.multi_buildings.named_by(node) {
        Ok(multi) => Ok(multi.thing.name.clone()),
        Err(_) => Ok(catalogue.buildings.named_by(node)?.thing.name.clone()),
    };
    let all = documents.read(|_, node| {
        let table = fields::table(node, &["buildings", "storeys", "lamp", "guard", "furniture"])?;
        let buildings = table.read("buildings", |it| it.items("[\"house\"]"))?.unwrap_or_default();
        let example = "[\"ground\", \"floor\"]";
        let storeys = table.require("storeys", example)?.items(example)?;
        Ok(Interior {
            buildings: buildings.iter().map(building).collect::<AssetResult<_>>()?,
            storeys: storeys.iter().map(|it| it.choice(&STOREYS)).collect::<AssetResult<_>>()?,
            lamp: table.read("lamp", |it| lamp(it, registry))?.unwrap_or_default(),
            guard: table.read("guard", |it| furniture.named_by(it).cloned())?,
            furniture: table.read("furniture", |it| counts(it, furniture))?.unwrap_or_default(),
        })
    })?;
    Ok(all.by_name.into_values().collect())
}

fn lamp(node: &Node, registry: &Registry) -> AssetResult<Vec<Material>> {
    let blocks = node.items("[\"chain\", \"lantern[hanging=true]\"]")?;
    if blocks.len() > MAX_LAMP_BLOCKS {
        return Err(node
            .origin
            .error("`lamp` hangs too low", format!("give up to {MAX_LAMP_BLOCKS} blocks")));
    }
    blocks.iter().map(|it| material::read(it, registry, None)).collect()
}

fn counts(
    node: &Node,
    furniture: &AssetMap<Arc<Furniture>>,
) -> AssetResult<Vec<(u32, Arc<Furniture>)>> {
    let entries = fields::entries(node, "bed = 2, wardrobe = 1")?;
    if entries.len() > MAX_KINDS {
        return Err(node.origin.error(
            format!("`furniture` has more than {MAX_KINDS} entries"),
            "make two interiors of them",
        ));
    }
    let entry = |it: &Node| {
        Ok((
            it.integer(0, MAX_COUNT)?,
            furniture.get(&it.key, "furniture", &it.key_origin)?.clone(),
        ))
    };
    let mut all: Vec<_> = entries.iter().map(entry).collect::<AssetResult<_>>()?;
    all.sort_by_key(|(_, it)| Reverse(it.width * it.depth));
    Ok(all)
}

//! `palettes/`: the blocks that characters stand for.

use std::sync::Arc;

use super::asset_map::AssetMap;
use super::error::AssetResult;
use super::material::{self, Damage};
use super::parts::Alphabet;
use super::{DOOR, Material, Palette, Symbol, WALL, fields};
use crate::Registry;
use crate::format::input::document::Node;
use crate::format::text::quoted;

/// What one file says, without what it inherits.
struct DeclaredPalette<'a> {
    node: &'a Node,
    inherit: Option<&'a Node>,
    entries: Vec<(Symbol, Material, Damage)>,
}

/// `alphabet` has the characters of all parts, so that any of them can index a palette.
pub(super) fn read(
    documents: &AssetMap<Node>,
    alphabet: &mut Alphabet,
    registry: &Registry,
) -> AssetResult<AssetMap<Arc<Palette>>> {
    let all = documents.read(|_, node| own(node, alphabet, registry))?;
    all.read(|name, own| {
        let mut materials = vec![None; alphabet.len()];
        let lineage = all.lineage(own, |it| it.inherit)?;
        let entries = || lineage.iter().flat_map(|it| &it.entries);
        for (symbol, material, _) in entries() {
            materials[usize::from(*symbol)] = Some(material.clone());
        }
        for (symbol, line) in [(WALL, "\"#\" = \"stone_bricks\""), (DOOR, "\"D\" = \"oak_door\"")] {
            if materials[usize::from(symbol)].is_none() {
                let cause = format!("the palette {} has no `{}`", quoted(name), &line[1..2]);
                let advice = format!("add {line} under [blocks], or inherit = \"common\"");
                return Err(own.node.origin.error(cause, advice));
            }
        }
        let damaged = entries().flat_map(|(.., damage)| damage).copied().collect();
        Ok(Arc::new(Palette { materials, damaged }))
    })
}

fn own<'a>(
    node: &'a Node,
    alphabet: &mut Alphabet,
    registry: &Registry,
) -> AssetResult<DeclaredPalette<'a>> {
    let table = fields::table(node, &["inherit", "blocks"])?;
    let blocks = table.read("blocks", |it| fields::entries(it, "\"#\" = \"stone\""))?;
    let mut entries = Vec::new();
    for entry in blocks.unwrap_or_default() {
        let symbol = alphabet.symbol(character(entry)?, &entry.key_origin)?;
        let mut damage = Damage::new();
        let material = material::read(entry, registry, Some(&mut damage))?;
        if symbol == DOOR {
            let wanted = ("the lower half of a door that faces north", "oak_door");
            material::require(entry, &material, wanted, |door| {
                let value = |property| registry.property(door.states[0], property);
                (value("facing"), value("half")) == (Some("north"), Some("lower"))
                    && value("hinge").is_some()
            })?;
        }
        entries.push((symbol, material, damage));
    }
    Ok(DeclaredPalette { node, inherit: table.get("inherit"), entries })
}

pub(super) fn character(entry: &Node) -> AssetResult<char> {
    let mut characters = entry.key.chars();
    let advice = match (characters.next(), characters.next()) {
        (Some(' ' | '.'), None) => "choose another: a space keeps what is there, and `.` is air",
        (Some(only), None) if !only.is_control() => return Ok(only),
        _ if &*entry.key == "inherit" => "move it above [blocks]",
        _ => "use one character that can be seen, in quotes: \"x\" = \"stone\"",
    };
    Err(entry
        .key_origin
        .error(format!("{} cannot be a key of `blocks`", quoted(&entry.key)), advice))
}

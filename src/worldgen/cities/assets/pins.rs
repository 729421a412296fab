//! `pins/`: cities, buildings and streets at fixed coordinates.

use rustc_hash::FxHashMap;

use super::asset_map::AssetMap;
use super::error::AssetResult;
use super::{Catalogue, Pin, Pinned, fields};
use crate::format::input::document::Node;
use crate::format::input::fields::Table;
use crate::format::text::quoted;
use crate::{Dimension, Position};

const MAX_RADIUS: i32 = 1024;
const DEFAULT_RADIUS: i32 = 128;

#[derive(Clone, Copy)]
enum Kind {
    City,
    Building,
    MultiBuilding,
    Street,
}

const KINDS: [(&str, Kind); 4] = [
    ("city", Kind::City),
    ("building", Kind::Building),
    ("multi_building", Kind::MultiBuilding),
    ("street", Kind::Street),
];

pub(super) fn read(documents: &AssetMap<Node>, catalogue: &Catalogue<'_>) -> AssetResult<Vec<Pin>> {
    let mut owners = FxHashMap::default();
    let pins = documents.read(|name, node| {
        let (pin, at) = pin(node, catalogue)?;
        let (width, depth) = match &pin.what {
            Pinned::Building(design, _) => (design.grid.width, design.grid.depth),
            _ => (1, 1),
        };
        // A city's centre is no obstacle to what stands there.
        let is_city = matches!(pin.what, Pinned::City(_));
        for chunk in pin.chunk.up_to(pin.chunk.offset(width - 1, depth - 1)) {
            if let Some(other) = owners.insert((pin.dimension.clone(), chunk, is_city), name) {
                let name = quoted(name);
                let other = quoted(other);
                let corner = chunk.block(0, 0, 0);
                let (x, z) = (corner.x, corner.z);
                return Err(at.origin.error(
                    format!("the pins {other} and {name} overlap, in the chunk at {x}, {z}"),
                    "change `at` in one of them; a chunk is 16 blocks wide",
                ));
            }
        }
        Ok(pin)
    })?;
    Ok(pins.by_name.into_values().collect())
}

/// With its `at`.
fn pin<'a>(node: &'a Node, catalogue: &Catalogue<'_>) -> AssetResult<(Pin, &'a Node)> {
    let all = fields::table(node, &["kind", "at", "dimension", "radius", "name", "palette"])?;
    let kind = all.require("kind", "\"city\"")?.choice(&KINDS)?;
    let own: &[&str] = match kind {
        Kind::City => &["radius"],
        Kind::Building | Kind::MultiBuilding => &["name", "palette"],
        Kind::Street => &[],
    };
    let table = fields::table(node, &[&["kind", "at", "dimension"], own].concat())?;
    let at = table.require("at", "[160, -320]")?;
    let (x, z) = fields::pair(at, "[160, -320], which is x and z in blocks", Node::coordinate)?;
    let dimension = table.read("dimension", dimension)?.unwrap_or(Dimension::OVERWORLD);
    let what = match kind {
        Kind::City => Pinned::City(
            table.read("radius", |it| it.integer(1, MAX_RADIUS))?.unwrap_or(DEFAULT_RADIUS),
        ),
        Kind::Street => Pinned::Street,
        _ => building(&node.key, table, kind, catalogue)?,
    };
    Ok((Pin { dimension, chunk: Position::new(x, 0.0, z).chunk(), what }, at))
}

fn building(
    pin: &str,
    table: Table<'_>,
    kind: Kind,
    catalogue: &Catalogue<'_>,
) -> AssetResult<Pinned> {
    let (assets, example) = match kind {
        Kind::MultiBuilding => (&catalogue.multi_buildings, "\"town_hall\""),
        _ => (&catalogue.buildings, "\"office\""),
    };
    let drawn = assets.named_by(table.require("name", example)?)?;
    let (name, origin) = match table.get("palette") {
        Some(node) => (node.text()?, &node.origin),
        None => ("common", &table.require("name", example)?.origin),
    };
    let palette = catalogue.palettes.get(name, "palette", origin)?;
    let user = format!("the pin {}", quoted(pin));
    drawn.drawings.iter().try_for_each(|drawing| drawing.check(name, palette, &user))?;
    Ok(Pinned::Building(drawn.thing.clone(), palette.clone()))
}

fn dimension(node: &Node) -> AssetResult<Dimension> {
    node.text()?.parse().map_err(|_| {
        node.mismatch("a dimension's name", "name it as the scenario does: \"overworld\"")
    })
}

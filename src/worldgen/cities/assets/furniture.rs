//! `furniture/`: small things that interiors place on floors.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::error::AssetResult;
use super::{Furniture, Material, STOREY, fields, material, palettes, parts};
use crate::Registry;
use crate::format::input::document::Node;

const MAX_SIDE: usize = 8;
const MAX_LAYERS: usize = STOREY as usize - 1;

pub(super) fn read(node: &Node, registry: &Registry) -> AssetResult<Arc<Furniture>> {
    let table = fields::table(node, &["place", "rows", "blocks"])?;
    let place = table.read("place", |it| it.choice(&[("wall", true), ("middle", false)]))?;
    let entries = table.read("blocks", |it| fields::entries(it, "\"c\" = \"chest\""))?;
    let entry = |it| Ok((palettes::character(it)?, material::read(it, registry, None)?));
    let materials: FxHashMap<char, Material> =
        entries.unwrap_or_default().iter().map(entry).collect::<AssetResult<_>>()?;

    let rows = table.require("rows", "'''…''', with a line for each row")?;
    let lines: Vec<_> = parts::lines(rows.text()?).map(|line| line.trim_end_matches(' ')).collect();
    let shape = |line: &str| Vec::from_iter(line.split('|').map(|it| it.chars().count()));
    let widths = shape(lines.first().unwrap_or(&""));
    let width = widths[0];
    if !(1..=MAX_SIDE).contains(&width) || lines.len() > MAX_SIDE || widths.len() > MAX_LAYERS {
        let advice = format!(
            "give 1 to {MAX_SIDE} rows of 1 to {MAX_SIDE} characters, in up to {MAX_LAYERS} layers"
        );
        return Err(rows.origin.error("`rows` is empty, or too large for furniture", advice));
    }
    let mut blocks = Vec::new();
    for (z, line) in lines.iter().enumerate() {
        let refuse = |cause: String, advice| Err(rows.origin.line_of_text(z).error(cause, advice));
        if shape(line) != vec![width; widths.len()] {
            let cause =
                format!("in `rows`, row {} is not {width} characters long in every layer", z + 1);
            return refuse(cause, "fill it up with `.`, and put `|` between layers");
        }
        for (y, layer) in line.split('|').enumerate() {
            for (x, character) in layer.chars().enumerate().filter(|it| !matches!(it.1, '.' | ' '))
            {
                let material = materials.get(&character).cloned();
                if material.is_none() && character != '#' {
                    return refuse(
                        format!("the character {character:?} stands for no block"),
                        "add it under [blocks]",
                    );
                }
                blocks.push(([x as i32, y as i32, z as i32], material));
            }
        }
    }
    let is_against_wall = place.unwrap_or(true);
    Ok(Arc::new(Furniture {
        is_against_wall,
        width: width as i32,
        depth: lines.len() as i32,
        blocks,
    }))
}

//! Minecraft 1.21.1's blocks and biomes. The tables never change, so engines can share them.

use std::sync::{Arc, LazyLock};

use super::block::{BlockDef, BlockTable};
use super::{Biome, BoundingBox, Position};

/// In Minecraft's own order, so that a state's number is the one that its protocol uses.
pub(super) static BLOCKS: LazyLock<BlockTable> = LazyLock::new(|| {
    let mut table = BlockTable::default();
    for row in rows(include_str!("../../data/blocks.tsv")) {
        let (block, default) = parse_block(row).expect("the built-in block table is well formed");
        table.push(block, default);
    }
    table
});

pub(super) static BIOMES: LazyLock<Vec<Arc<str>>> = LazyLock::new(|| {
    let names = rows(include_str!("../../data/biomes.txt"));
    names.map(|name| format!("minecraft:{name}").into()).collect()
});

pub(super) static PLAINS: LazyLock<Biome> =
    LazyLock::new(|| Biome::vanilla("plains").expect("the built-in biome table has plains"));

/// Each state's collision boxes, by its number.
pub(super) static COLLISIONS: LazyLock<Vec<&[BoundingBox]>> = LazyLock::new(|| {
    let parse = |row: &str| {
        let (name, shapes) = row.split_once('\t')?;
        let states = BLOCKS.named(&format!("minecraft:{name}"))?.states.len();
        let shape = |index: &str| Some(&SHAPES.get(index.parse::<usize>().ok()?)?[..]);
        shapes.split(',').cycle().take(states).map(shape).collect::<Option<Vec<_>>>()
    };
    let blocks = rows(include_str!("../../data/collisions.tsv"));
    blocks.flat_map(|row| parse(row).expect("the built-in collisions are well formed")).collect()
});

static SHAPES: LazyLock<Vec<Vec<BoundingBox>>> = LazyLock::new(|| {
    let parse = |text: &str| {
        let mut edges = text.split(',').map(|edge| Some(edge.parse::<f64>().ok()? / 32.0));
        let mut corner = || Some(Position::new(edges.next()??, edges.next()??, edges.next()??));
        Some(BoundingBox { min: corner()?, max: corner()? })
    };
    let shapes = rows(include_str!("../../data/shapes.txt"));
    shapes.map(|row| row.split(' ').filter_map(parse).collect()).collect()
});

fn rows(table: &str) -> impl Iterator<Item = &str> {
    table.lines().filter(|line| !line.starts_with('#'))
}

fn parse_block(row: &str) -> Option<(BlockDef, u32)> {
    let mut fields = row.split('\t');
    let name = format!("minecraft:{}", fields.next()?);
    let default = fields.next()?.parse().ok()?;
    let mut block = BlockDef::new(name)
        .solid(fields.next()? == "1")
        .opacity(fields.next()?.parse().ok()?)
        .light(fields.next()?.parse().ok()?);
    for property in fields {
        let (name, values) = property.split_once('=')?;
        block = block.property(name, values.split(','));
    }
    Some((block, default))
}

//! Minecraft 1.21.1's blocks and biomes. The tables never change, so engines can share them.

use std::sync::{Arc, LazyLock};

use super::Biome;
use super::block::{BlockDef, BlockTable};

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

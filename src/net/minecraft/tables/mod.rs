//! What Minecraft 1.21.1 numbers: items, entities, block entities and registries.

mod blocks;
mod registries;

use std::sync::LazyLock;

pub(super) use self::blocks::{BlockTraits, VANILLA_STATES, block_entity_number};
pub(super) use self::registries::{Registries, level_name};

static ITEMS: LazyLock<Vec<&str>> = LazyLock::new(|| rows(include_str!("items.txt")).collect());

fn rows(table: &'static str) -> impl Iterator<Item = &'static str> {
    table.lines().filter(|line| !line.starts_with('#'))
}

fn short(name: &str) -> &str {
    name.strip_prefix("minecraft:").unwrap_or(name)
}

pub(super) fn item_name(number: usize) -> Option<&'static str> {
    ITEMS.get(number).copied()
}

pub(super) fn item_number(name: &str) -> Option<u16> {
    ITEMS.iter().position(|item| *item == short(name)).map(|number| number as u16)
}

pub(super) fn entity_number(name: &str) -> Option<i32> {
    rows(include_str!("entities.txt")).position(|it| it == short(name)).map(|it| it as i32)
}

/// Whether a client breaks the block at once, in any mode.
pub(super) fn is_fragile(block: &str) -> bool {
    rows(include_str!("fragile_blocks.txt")).any(|it| it == short(block))
}

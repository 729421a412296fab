//! Shapes of value that several kinds of asset share.

use super::Weighted;
use super::error::AssetResult;
use crate::format::input::document::{Node, Value};
use crate::format::input::fields::Table;
use crate::format::text::{quoted, suggestion};

const MAX_WEIGHT: u32 = 1_000_000;

/// The entries of a table whose keys are the user's own. `example` shows one.
pub(super) fn entries<'a>(node: &'a Node, example: &str) -> AssetResult<&'a [Node]> {
    match &node.value {
        Value::Table(entries) => Ok(entries),
        _ => Err(node.mismatch("a table", format!("write it as {{ {example} }}"))),
    }
}

/// A table that may hold only `keys`.
pub(super) fn table<'a>(node: &'a Node, keys: &[&str]) -> AssetResult<Table<'a>> {
    match entries(node, "key = value")?.iter().find(|entry| !keys.contains(&&*entry.key)) {
        None => node.unchecked_table(),
        Some(stray) => {
            let cause = format!("unknown key {}", quoted(&stray.key));
            Err(stray.key_origin.error(cause, suggestion(&stray.key, keys)))
        }
    }
}

/// A list of two. `example` shows one.
pub(super) fn pair<'a, T>(
    node: &'a Node,
    example: &str,
    read: impl Fn(&'a Node) -> AssetResult<T>,
) -> AssetResult<(T, T)> {
    match node.items(example)? {
        [first, second] => Ok((read(first)?, read(second)?)),
        _ => Err(node.mismatch("two numbers", format!("write it as {example}"))),
    }
}

pub(super) fn weight(node: &Node) -> AssetResult<u32> {
    node.integer(0, MAX_WEIGHT)
}

/// Those of `choices` that have any weight, of which `node` must give one.
pub(super) fn weighted<T>(node: &Node, mut choices: Vec<(u32, T)>) -> AssetResult<Weighted<T>> {
    choices.retain(|(weight, _)| *weight > 0);
    if choices.is_empty() {
        let cause = format!("{} has nothing with a weight above 0", quoted(&node.key));
        return Err(node.origin.error(cause, "give at least one choice a weight of 1 or more"));
    }
    Ok(Weighted(choices))
}

//! `KEY=VALUE` texts that change a document before it is read.

use crate::format::input::document::{Node, Value};
use crate::format::input::error::{Origin, ScenarioError};
use crate::format::text::quoted;

const MAX_KEY_PARTS: usize = 16;
const HOW_TO_WRITE: &str = "write a dotted key and a TOML value: --set world.view_distance=6";

/// Applies one `--set`.
pub(super) fn apply(document: &mut Node, assignment: &str) -> Result<(), ScenarioError> {
    let origin = Origin::flag("--set", assignment);
    let Some((path, text)) = split(assignment) else {
        return Err(origin.error(format!("{} is not KEY=VALUE", quoted(assignment)), HOW_TO_WRITE));
    };
    insert(document, &path, value(&path, text, &origin)?, &origin)
}

/// What `text` stands for, as the value of the key at `path`.
pub(super) fn value(path: &[String], text: &str, origin: &Origin) -> Result<Value, ScenarioError> {
    let key = path.last().map_or("", String::as_str);
    let is_plain = !text.starts_with(['"', '\'', '[', '{']);
    Ok(match Value::parse(text, key, origin) {
        _ if is_plain && matches!(key, "name" | "file") => Value::Text(text.to_owned()),
        Ok(value) => value,
        Err(_) if is_plain => Value::Text(text.to_owned()),
        Err(error) => {
            let cause = format!("{} is not a TOML value: {error}", quoted(text));
            return Err(origin.error(cause, r#"quote words in a list: 'snapshots=["1s", "2s"]'"#));
        }
    })
}

/// The parts of the key and the text of the value. Quotes in the key protect `.` and `=`.
pub(super) fn split(assignment: &str) -> Option<(Vec<String>, &str)> {
    let mut path = Vec::<String>::new();
    let mut part = String::new();
    let mut quote = None;
    for (index, c) in assignment.char_indices() {
        match (quote, c) {
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, '.' | '=') if part.trim().is_empty() || path.len() == MAX_KEY_PARTS => break,
            (None, '.' | '=') => {
                path.push(std::mem::take(&mut part).trim().to_owned());
                if c == '=' {
                    // A key of `[expect]` has dots of its own.
                    if path.len() > 2 && path[0] == "expect" {
                        path = vec![path[0].clone(), path[1..].join(".")];
                    }
                    return Some((path, assignment[index + 1..].trim()));
                }
            }
            _ => part.push(c),
        }
    }
    None
}

/// Puts `value` at `path`, and makes the tables on the way. A number picks from an array.
pub(super) fn insert(
    node: &mut Node,
    path: &[impl AsRef<str>],
    value: Value,
    origin: &Origin,
) -> Result<(), ScenarioError> {
    let Some((key, rest)) = path.split_first() else {
        *node = Node::new(&node.key, value, origin);
        return Ok(());
    };
    let key = key.as_ref();
    let parent = quoted(&node.key);
    let child = match &mut node.value {
        Value::Table(entries) => {
            let index = entries.iter().position(|entry| *entry.key == *key).unwrap_or_else(|| {
                entries.push(Node::new(key, Value::Table(Vec::new()), origin));
                entries.len() - 1
            });
            &mut entries[index]
        }
        Value::Array(items) => {
            let advice = format!("items count from 0, and it has {}", items.len());
            let item = key.parse().ok().and_then(|index: usize| items.get_mut(index));
            item.ok_or_else(|| {
                origin.error(format!("the list {parent} has no item {}", quoted(key)), advice)
            })?
        }
        _ => {
            let cause = format!("{parent} is not a table, so it has no {}", quoted(key));
            return Err(origin.error(cause, format!("set {parent} itself")));
        }
    };
    insert(child, rest, value, origin)
}

//! The forms that one block state takes: turned, and joined to its neighbours.

use std::array;
use std::sync::Arc;

use crate::{BlockState, Registry};

/// Clockwise from above.
const SIDES: [&str; 4] = ["north", "east", "south", "west"];

/// `state` turned by 0 to 3 quarters, clockwise from above.
pub(super) fn turns(state: BlockState, registry: &Registry) -> [BlockState; 4] {
    let mut turns = [state; 4];
    for index in 1..4 {
        turns[index] = turned(turns[index - 1], registry);
    }
    turns
}

fn turned(old: BlockState, registry: &Registry) -> BlockState {
    let value = |property| registry.property(old, property);
    let mut new = old;
    let mut set = |property, value: &str| {
        registry.with(new, property, value).map(|changed| new = changed).is_some()
    };
    for property in ["facing", "shape", "orientation"] {
        let Some(value) = value(property) else { continue };
        let mut words: Vec<_> = value.split('_').map(next_side).collect();
        // A rail's two ends have one spelling: `north_east`, but never `east_north`.
        if !set(property, &words.join("_")) {
            words.reverse();
            set(property, &words.join("_"));
        }
    }
    if let Some(axis @ ("x" | "z")) = value("axis") {
        set("axis", if axis == "x" { "z" } else { "x" });
    }
    if let Some(sixteenths) = value("rotation").and_then(|it| it.parse::<u8>().ok()) {
        set("rotation", &((sixteenths % 16 + 4) % 16).to_string());
    }
    for side in SIDES {
        if let Some(value) = value(side) {
            set(next_side(side), value);
        }
    }
    new
}

fn next_side(word: &str) -> &str {
    SIDES.iter().position(|side| *side == word).map_or(word, |index| SIDES[(index + 1) % 4])
}

/// For a fence, a pane, bars or a wall: its state for each set of sides on which it connects.
pub(super) fn connected(state: BlockState, registry: &Registry) -> Option<Arc<[BlockState; 16]>> {
    let name = registry.name(state);
    let is_wall = name.ends_with("_wall");
    let connects = is_wall || ["_fence", "_pane", "_bars"].iter().any(|end| name.ends_with(end));
    if !connects || registry.property(state, "north").is_none() {
        return None;
    }
    let values = if is_wall { ["none", "low"] } else { ["false", "true"] };
    let with = |state, property, value| registry.with(state, property, value).unwrap_or(state);
    Some(Arc::new(array::from_fn(|sides| {
        let joined = (0..4).fold(state, |it, bit| with(it, SIDES[bit], values[sides >> bit & 1]));
        // A wall has no post where it runs straight through.
        let has_post = !matches!(sides, 0b0101 | 0b1010 | 0b1111);
        if is_wall { with(joined, "up", if has_post { "true" } else { "false" }) } else { joined }
    })))
}

//! `buildings/`, `multi_buildings/` and `scattered/`: what is put together from parts.

use std::sync::Arc;

use super::asset_map::AssetMap;
use super::error::AssetResult;
use super::parts::{Drawing, MAX_LAYERS};
use super::{Building, Design, Grid, Part, Placement, STOREY, Scattered, Weighted, fields};
use crate::format::input::document::{Node, Value};
use crate::format::input::fields::Table;
use crate::format::text::quoted;

/// As many as fill the overworld's height.
const MAX_FLOORS: u32 = 64;
const MAX_SETBACK: i32 = 3;
const MAX_TOP_LAYERS: usize = 48;
const MAX_SIDE_CHUNKS: i32 = 4;
const MAX_SLOPE: i32 = 64;
const DEFAULT_SLOPE: i32 = 4;

/// A thing, and the parts that a palette must cover to build it.
pub(super) struct WithParts<'a, T> {
    pub(super) thing: Arc<T>,
    pub(super) drawings: Vec<Drawing<'a>>,
}

pub(super) fn single<'a>(
    name: &Arc<str>,
    node: &Node,
    parts: &AssetMap<Drawing<'a>>,
) -> AssetResult<WithParts<'a, Design>> {
    let table = fields::table(node, &["floors", "setback", "cellar", "ground", "floor", "top"])?;
    let floors = table.read("floors", floors)?.unwrap_or((1, MAX_FLOORS));
    let setback = table.read("setback", |it| it.integer(0, MAX_SETBACK))?.unwrap_or(0);
    let mut drawings = Vec::new();
    let mut list = |node, heights| choices(node, heights, parts, &mut drawings);
    let require = |key| table.require(key, "{ some_part = 2, another_part = 1 }");
    let storey = (STOREY as usize, STOREY as usize);
    let cellars = table.read("cellar", |it| list(it, storey))?.unwrap_or(Weighted(Vec::new()));
    let grounds = list(require("ground")?, storey)?;
    let uppers = match (table.get("floor"), floors) {
        (None, (_, 1)) => grounds.clone(),
        _ => list(require("floor")?, storey)?,
    };
    let tops = list(require("top")?, (1, MAX_TOP_LAYERS))?;
    let building = Building { name: name.clone(), floors, setback, cellars, grounds, uppers, tops };
    let grid = Grid { width: 1, depth: 1, pieces: vec![Arc::new(building)] };
    Ok(WithParts { thing: Arc::new(Design { name: name.clone(), grid }), drawings })
}

fn floors(node: &Node) -> AssetResult<(u32, u32)> {
    let count = |node: &Node| node.integer(1, MAX_FLOORS);
    let (fewest, most) = match node.value {
        Value::Integer(_) => (count(node)?, count(node)?),
        _ => fields::pair(node, "[2, 6]", count)?,
    };
    if fewest > most {
        let advice = format!("put the fewest first: [{most}, {fewest}]");
        return Err(node.origin.error("`floors` runs backwards", advice));
    }
    Ok((fewest, most))
}

/// One part's name, or a table of names and weights.
fn choices<'a>(
    node: &Node,
    heights: (usize, usize),
    parts: &AssetMap<Drawing<'a>>,
    drawings: &mut Vec<Drawing<'a>>,
) -> AssetResult<Weighted<Arc<Part>>> {
    let mut take = |name: &str, origin, weight| {
        let drawing = parts.get(name, &node.key, origin)?;
        drawing.check_height(heights, &node.key, origin)?;
        drawings.extend((weight > 0).then(|| drawing.clone()));
        Ok((weight, drawing.part.clone()))
    };
    let all = match &node.value {
        Value::Text(name) => vec![take(name, &node.origin, 1)?],
        _ => fields::entries(node, "some_part = 2, another_part = 1")?
            .iter()
            .map(|entry| take(&entry.key, &entry.key_origin, fields::weight(entry)?))
            .collect::<AssetResult<_>>()?,
    };
    fields::weighted(node, all)
}

pub(super) fn multi<'a>(
    name: &Arc<str>,
    node: &Node,
    buildings: &AssetMap<WithParts<'a, Design>>,
) -> AssetResult<WithParts<'a, Design>> {
    let table = fields::table(node, &["size", "pieces"])?;
    table.require("size", "[2, 3]")?;
    let mut drawings = Vec::new();
    let mut earlier = Vec::<Arc<Building>>::new();
    let grid = grid(table, |entry| {
        let drawn = buildings.named_by(entry)?;
        let piece = &drawn.thing.grid.pieces[0];
        earlier.iter().try_for_each(|other| check_fit(entry, piece, other))?;
        earlier.push(piece.clone());
        drawings.extend_from_slice(&drawn.drawings);
        Ok(piece.clone())
    })?;
    Ok(WithParts { thing: Arc::new(Design { name: name.clone(), grid }), drawings })
}

/// Ranges that overlap two by two have a height in common, so pairs are enough.
fn check_fit(entry: &Node, piece: &Building, other: &Building) -> AssetResult<()> {
    let (key, advice) = if piece.setback != other.setback {
        ("setback", "give all its buildings the same `setback`")
    } else if piece.floors.0 > other.floors.1 || other.floors.0 > piece.floors.1 {
        ("floors", "let all its buildings allow some number of `floors` in common")
    } else {
        return Ok(());
    };
    let (first, second) = (quoted(&other.name), quoted(&piece.name));
    Err(entry
        .origin
        .error(format!("in `pieces`, {first} and {second} disagree on `{key}`"), advice))
}

pub(super) fn scattered<'a>(
    name: &Arc<str>,
    node: &Node,
    parts: &AssetMap<Drawing<'a>>,
) -> AssetResult<WithParts<'a, Scattered>> {
    let table = fields::table(node, &["size", "pieces", "setting", "sink", "max_slope"])?;
    let mut drawings = Vec::new();
    let grid = grid(table, |entry| {
        let drawing = parts.named_by(entry)?;
        drawings.push(drawing.clone());
        Ok(drawing.part.clone())
    })?;
    let settings =
        [("land", Placement::Land), ("water", Placement::Water), ("highway", Placement::Highway)];
    let setting = table.read("setting", |it| it.choice(&settings))?.unwrap_or(Placement::Land);
    let height = grid.pieces.iter().map(|part| part.layers.len()).max().unwrap_or(MAX_LAYERS);
    let sink = table.read("sink", |it| it.integer(0, height as i32 - 1))?.unwrap_or(0);
    let max_slope =
        table.read("max_slope", |it| it.integer(0, MAX_SLOPE))?.unwrap_or(DEFAULT_SLOPE);
    let thing = Arc::new(Scattered { name: name.clone(), grid, setting, sink, max_slope });
    Ok(WithParts { thing, drawings })
}

fn grid<T>(table: Table<'_>, piece: impl FnMut(&Node) -> AssetResult<T>) -> AssetResult<Grid<T>> {
    let size = |node| fields::pair(node, "[2, 3]", |side| side.integer(1, MAX_SIDE_CHUNKS));
    let (width, depth) = table.read("size", size)?.unwrap_or((1, 1));
    let example = "[\"west_half\", \"east_half\"]";
    let list = table.require("pieces", example)?;
    let names = list.items(example)?;
    let wanted = (width * depth) as usize;
    if names.len() != wanted {
        let count = names.len();
        return Err(list.origin.error(
            format!("a `size` of {width}x{depth} takes {wanted} `pieces`, but there are {count}"),
            "name one piece for each chunk, row by row from the north-west, or change `size`",
        ));
    }
    Ok(Grid { width, depth, pieces: names.iter().map(piece).collect::<AssetResult<_>>()? })
}

//! `[[events]]`.

use std::sync::Arc;
use std::time::Duration;

use chunkloom_actors::model::settings::{MAX_FILL_BLOCKS, TICKS_PER_SECOND};
use chunkloom_actors::model::{BlockPos, Dimension, Position, Y_LIMIT};

use super::{Draft, settings};
use crate::format::input::document::Node;
use crate::format::input::error::ScenarioError;
use crate::format::input::fields::Table;
use crate::format::input::time::MAX_TICKS;
use crate::format::text::grouped;
use crate::scenario::event::{BlockName, NamedHeight};
use crate::scenario::script::Spot;
use crate::scenario::{Action, Event};

const MAX_SPAWN_COUNT: u32 = 1_000_000;
const MAX_LAG_MS: f64 = 3_600_000.0;
const MAX_BLOCK_NAME_BYTES: usize = 512;
/// Twice what the largest square fill covers. A thin one could load a million within its blocks.
const MAX_FILL_CHUNKS: u64 = 131_072;
const POS_EXAMPLE: &str = "[0, 64, 0]";

type Reader = fn(Table<'_>, &Dimension) -> Result<Action, ScenarioError>;

/// Each kind of event, with its own keys and what reads them.
const KINDS: &[(&str, (&[&str], Reader))] = &[
    ("set_block", (&["pos", "block"], set_block)),
    ("fill", (&["from", "to", "block"], fill)),
    ("probe", (&["pos"], probe)),
    ("spawn", (&["pos", "count"], spawn)),
    ("lag", (&["pos", "millis", "for"], lag)),
    ("panic", (&["pos"], panic)),
    ("keep_loaded", (&["pos", "radius", "for"], keep_loaded)),
    ("save", (&[], |_, _| Ok(Action::Save))),
    ("pause_generation", (&[], |_, _| Ok(Action::PauseGeneration))),
    ("resume_generation", (&[], |_, _| Ok(Action::ResumeGeneration))),
    ("configure", (&["key", "value"], |table, _| settings::configure(table))),
    ("reload_assets", (&[], |_, _| Ok(Action::ReloadAssets))),
];

/// The events by tick, and within a tick in the order of the file.
pub(super) fn read(node: &Node, draft: &mut Draft) -> Result<Vec<Arc<Event>>, ScenarioError> {
    let items = node.items("`[[events]]`, with two brackets, above each event")?;
    let mut events = items.iter().map(|it| event(it, draft)).collect::<Result<Vec<_>, _>>()?;
    events.sort_by_key(|event| event.tick);
    Ok(events)
}

fn event(node: &Node, draft: &mut Draft) -> Result<Arc<Event>, ScenarioError> {
    let (keys, reader) = node.unchecked_table()?.require("do", r#""set_block""#)?.choice(KINDS)?;
    let table = node.table(&[&["at", "do", "dimension"], keys].concat())?;
    let tick = table.read("at", |it| draft.run_length.moment(it))?.unwrap_or(0);
    let index = table.read("dimension", |it| draft.dimensions.named(it))?.unwrap_or(0);
    let dimension = draft.dimensions.get(index).clone();
    let action = reader(table, &dimension)?;
    if matches!(action, Action::SetBlock { .. } | Action::Fill { .. } | Action::Probe { .. }) {
        for node in ["pos", "from", "to"].into_iter().filter_map(|key| table.get(key)) {
            let y = &node.items(POS_EXAMPLE)?[1];
            let named = NamedHeight { y: y.coordinate()?.floor() as i32, origin: y.origin.clone() };
            let extremes = draft.heights.entry(dimension.clone());
            let [low, high] = extremes.or_insert_with(|| [named.clone(), named.clone()]);
            if named.y < low.y {
                *low = named;
            } else if named.y > high.y {
                *high = named;
            }
        }
    }
    if let Action::Lag { ticks, .. } = action {
        draft.run_length.extend_to(tick + ticks);
    }
    Ok(Arc::new(Event { tick, dimension, action }))
}

fn set_block(table: Table<'_>, dimension: &Dimension) -> Result<Action, ScenarioError> {
    Ok(Action::SetBlock { pos: block_pos(table, "pos", dimension)?, block: block(table)? })
}

fn fill(table: Table<'_>, dimension: &Dimension) -> Result<Action, ScenarioError> {
    let (from, to) = (block_pos(table, "from", dimension)?, block_pos(table, "to", dimension)?);
    let min = BlockPos::new(from.x.min(to.x), from.y.min(to.y), from.z.min(to.z));
    let max = BlockPos::new(from.x.max(to.x), from.y.max(to.y), from.z.max(to.z));
    let length = |low: i32, high: i32| u64::from(high.abs_diff(low)) + 1;
    let blocks = length(min.x, max.x) * length(min.y, max.y) * length(min.z, max.z);
    let (first, last) = (min.chunk(), max.chunk());
    let chunks = length(first.x, last.x) * length(first.z, last.z);
    for (size, limit, unit) in
        [(blocks, MAX_FILL_BLOCKS, "blocks"), (chunks, MAX_FILL_CHUNKS, "chunks")]
    {
        if size > limit {
            let size = grouped(size);
            let limit = grouped(limit);
            return Err(table.require("to", POS_EXAMPLE)?.origin.error(
                format!("this fill covers {size} {unit}, past the limit of {limit}"),
                "make it smaller, or split it into several",
            ));
        }
    }
    Ok(Action::Fill { min, max, block: block(table)? })
}

fn probe(table: Table<'_>, dimension: &Dimension) -> Result<Action, ScenarioError> {
    Ok(Action::Probe { pos: block_pos(table, "pos", dimension)? })
}

fn spawn(table: Table<'_>, _: &Dimension) -> Result<Action, ScenarioError> {
    let count = table.read("count", |it| it.integer(0, MAX_SPAWN_COUNT))?.unwrap_or(1);
    Ok(Action::Spawn { spot: spot(table)?, count })
}

fn lag(table: Table<'_>, _: &Dimension) -> Result<Action, ScenarioError> {
    let millis = table.require("millis", "200")?.number_within(0.0, MAX_LAG_MS)?;
    Ok(Action::Lag {
        spot: spot(table)?,
        per_tick: Duration::from_micros((millis * 1000.0).round() as u64),
        ticks: table.read("for", Node::ticks)?.unwrap_or(TICKS_PER_SECOND),
    })
}

fn keep_loaded(table: Table<'_>, _: &Dimension) -> Result<Action, ScenarioError> {
    Ok(Action::KeepLoaded {
        spot: spot(table)?,
        radius: table.read("radius", |it| it.integer(0, 32))?.unwrap_or(2),
        ticks: table.read("for", Node::ticks)?.unwrap_or(MAX_TICKS),
    })
}

fn panic(table: Table<'_>, _: &Dimension) -> Result<Action, ScenarioError> {
    Ok(Action::Panic { spot: spot(table)? })
}

fn block(table: Table<'_>) -> Result<BlockName, ScenarioError> {
    let node = table.require("block", r#""minecraft:stone""#)?;
    let text = node.text()?;
    if text.len() > MAX_BLOCK_NAME_BYTES {
        let advice = format!("the limit is {MAX_BLOCK_NAME_BYTES} bytes");
        return Err(node.mismatch("a block's name", advice));
    }
    Ok(BlockName { text: text.to_owned(), origin: node.origin.clone() })
}

fn block_pos(
    table: Table<'_>,
    key: &str,
    dimension: &Dimension,
) -> Result<BlockPos, ScenarioError> {
    let node = table.require(key, POS_EXAMPLE)?;
    let [x, y, z] = node.items(POS_EXAMPLE)? else {
        return Err(node.mismatch("[x, y, z]", format!("write it as {POS_EXAMPLE}")));
    };
    let pos = Position::new(x.coordinate()?, y.coordinate()?, z.coordinate()?).block();
    // Whether it is within the dimension's own height shows only once a base world is known.
    match (-Y_LIMIT..Y_LIMIT).contains(&pos.y) {
        true => Ok(pos),
        false => Err(NamedHeight { y: pos.y, origin: y.origin.clone() }
            .refusal(dimension, dimension.height())),
    }
}

fn spot(table: Table<'_>) -> Result<Spot, ScenarioError> {
    let node = table.require("pos", POS_EXAMPLE)?;
    match node.items(POS_EXAMPLE)? {
        [x, z] => Ok(Spot::on_surface(x.coordinate()?, z.coordinate()?)),
        [x, y, z] => Ok(Spot { x: x.coordinate()?, y: Some(y.coordinate()?), z: z.coordinate()? }),
        _ => Err(node.mismatch("[x, y, z] or [x, z]", format!("write it as {POS_EXAMPLE}"))),
    }
}

//! `[traces.NAME]`.

use std::fs::File;
use std::path::Path;

use chunkloom_actors::model::settings::TICKS_PER_SECOND;

use super::{Draft, players};
use crate::format::input::document::{Node, Value};
use crate::format::input::error::ScenarioError;
use crate::format::input::fields::Table;
use crate::format::text::printable;
use crate::scenario::log::{
    self, DateOrder, Edge, Log, LogCache, Options, Role, TimeUnit, Window, Worlds,
};
use crate::scenario::script::{Client, Motion};

const KEYS: &[&str] = &[
    "file",
    "columns",
    "gap",
    "teleport_speed",
    "time_unit",
    "date_order",
    "decimal",
    "scale",
    "worlds",
    "lod",
    "feed",
    "from",
    "to",
    "for",
    "busiest",
];
const TIME_UNITS: &[(&str, TimeUnit)] = &[
    ("ticks", TimeUnit::Ticks),
    ("ms", TimeUnit::Milliseconds),
    ("s", TimeUnit::Seconds),
    ("days", TimeUnit::Days),
];
const DATE_ORDERS: &[(&str, DateOrder)] =
    &[("dmy", DateOrder::DayFirst), ("mdy", DateOrder::MonthFirst)];

pub(super) fn read(
    node: &Node,
    folder: &Path,
    mut cache: Option<&mut LogCache>,
    draft: &mut Draft,
) -> Result<(), ScenarioError> {
    let traces = node.entries()?;
    for trace in traces {
        let table = trace.table(KEYS)?;
        let options = options(trace, table, folder)?;
        let client = players::client(trace, false)?;
        let file = table.require("file", r#""positions.csv""#)?;
        let path = file.path(folder)?;
        let name = path.display().to_string();
        let open = || {
            File::open(&path).map_err(|error| {
                let advice = match file.origin.is_flag() && folder.as_os_str().is_empty() {
                    true => "give the path of a CSV, TSV or JSON Lines file",
                    false => "check the path, which is relative to the scenario file",
                };
                file.origin.error(format!("cannot open the log {name}: {error}"), advice)
            })
        };
        let read = || {
            let file = open()?;
            log::check_length(&file, &name, &options)?;
            log::read(file, &name, &options)
        };
        let log = match &mut cache {
            Some(cache) => cache.get_or_read(&path, &options, read)?,
            None => read()?,
        };
        let nameless = if traces.len() == 1 { "player" } else { &trace.key };
        add(log, &name, nameless, client, file, draft)?;
        draft.files.push(path);
        draft.files.extend(table.get("worlds").and_then(|it| it.path(folder).ok()));
    }
    Ok(())
}

fn options(trace: &Node, table: Table<'_>, folder: &Path) -> Result<Options, ScenarioError> {
    let gap = table.read("gap", |it| match it.ticks()? {
        0 => Err(it.mismatch("at least one tick", "make it longer than the time between rows")),
        ticks => Ok(ticks),
    })?;
    let speed = table.read("teleport_speed", |it| it.number_within(0.0, f64::INFINITY))?;
    Ok(Options {
        trace: trace.key.to_string(),
        is_from_flags: trace.key_origin.is_flag(),
        columns: table.read("columns", columns)?.unwrap_or_default(),
        gap_ticks: gap.unwrap_or(30 * TICKS_PER_SECOND),
        teleport_speed: speed.unwrap_or(100.0),
        time_unit: table.read("time_unit", |it| it.choice(TIME_UNITS))?,
        date_order: table.read("date_order", |it| it.choice(DATE_ORDERS))?,
        decimal: table.read("decimal", |it| it.choice(&[(".", '.'), (",", ',')]))?,
        window: window(table)?,
        scale: table.read("scale", |it| it.number_within(1e-6, 1e6))?,
        worlds: table.read("worlds", |it| worlds(it, folder))?.unwrap_or_default(),
    })
}

/// A table of what the log calls each world, or the path of a file with one.
fn worlds(node: &Node, folder: &Path) -> Result<Worlds, ScenarioError> {
    if matches!(node.value, Value::Text(_)) {
        let path = node.path(folder)?;
        let name = path.display().to_string();
        let advice = r#"give a CSV file of ids and worlds, or a table such as { 1 = "overworld" }"#;
        let file = File::open(&path)
            .map_err(|error| node.origin.error(format!("cannot open {name}: {error}"), advice))?;
        return Worlds::read(file, &name);
    }
    let mut worlds = Worlds::default();
    for entry in node.entries()? {
        let dimension = log::dimension_named(entry.text()?);
        worlds.insert(&entry.key, dimension.map_err(|problem| problem.at(entry.origin.place()))?);
    }
    Ok(worlds)
}

fn window(table: Table<'_>) -> Result<Option<Window>, ScenarioError> {
    let Some(first) = ["from", "to", "for", "busiest"].iter().find_map(|key| table.get(key)) else {
        return Ok(None);
    };
    let length = |it: &Node| match it.ticks()? {
        0 => Err(it.mismatch("at least one tick", r#"give the window's length, such as "1h""#)),
        ticks => Ok(ticks),
    };
    let length_ticks = table.read("for", length)?;
    let busiest_ticks = table.read("busiest", length)?;
    let (from, to) = (table.read("from", edge)?, table.read("to", edge)?);
    Ok(Some(Window { from, to, length_ticks, busiest_ticks, place: first.origin.place() }))
}

fn edge(node: &Node) -> Result<Edge, ScenarioError> {
    const ADVICE: &str = "write a time from the log's earliest row, such as \"90m\", \
                          or a date with or without a time, such as \"2025-10-09 20:00\"";
    match &node.value {
        Value::Text(text) | Value::DateTime(text) if log::is_date(text) => {
            Ok(Edge::Date(text.clone(), node.origin.place()))
        }
        _ => node
            .ticks()
            .map(Edge::Ticks)
            .map_err(|_| node.mismatch("a time or a date-time", ADVICE)),
    }
}

fn columns(node: &Node) -> Result<[Option<String>; Role::COUNT], ScenarioError> {
    let table = node.table(&Role::ALL.map(Role::name))?;
    let mut columns = [const { None }; Role::COUNT];
    for role in Role::ALL {
        columns[role as usize] = table.read(role.name(), Node::text)?.map(str::to_owned);
    }
    Ok(columns)
}

fn add(
    log: Log,
    name: &str,
    nameless: &str,
    client: Client,
    file: &Node,
    draft: &mut Draft,
) -> Result<(), ScenarioError> {
    let mut warnings = log.warnings;
    let mut indices = Vec::new();
    for dimension in log.dimensions {
        if !draft.dimensions.exists(&dimension) {
            warnings.push(format!(
                "the world `{dimension}` is not under `[dimensions]`, so it gets `terrain`"
            ));
        }
        indices.push(draft.dimensions.add(dimension, &file.origin)?);
    }
    draft.warnings.extend(warnings.iter().map(|warning| printable(&format!("{name}: {warning}"))));
    draft.notes.extend(log.note.map(|note| printable(&format!("{name}: {note}"))));
    draft.logs.push(log.summary);
    draft.run_length.extend_to(log.last_tick);
    for (player, mut track) in log.players {
        for point in &mut track.points {
            point.dimension = indices[usize::from(point.dimension)];
        }
        let player = player.unwrap_or_else(|| nameless.to_owned());
        draft.add_player(player, Motion::Track(track), client, &file.origin)?;
    }
    Ok(())
}

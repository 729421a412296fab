//! From a document to a checked scenario.

mod cost;
mod dimensions;
mod events;
mod generators;
mod minecraft;
mod players;
mod run_length;
mod settings;
mod swarms;
mod traces;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use chunkloom_actors::model::settings::{Clock, MAX_PLAYERS};
use rustc_hash::FxHashSet;

use self::dimensions::Dimensions;
use self::run_length::RunLength;
use super::event::NamedHeights;
use super::log::{LogCache, Summary};
use super::player_limits::{check_name, too_many_players};
use super::script::{Client, Motion, Program};
use super::{Action, Scenario, expect};
use crate::format::input::document::Node;
use crate::format::input::error::{Origin, ScenarioError};
use crate::format::input::fields::Table;
use crate::format::text::quoted;
use crate::net::gateway_settings::VIEW_DISTANCES;

const VALUE_KEYS: &[&str] =
    &["name", "seed", "clock", "duration", "warmup", "snapshots", "regions_only"];
const TABLE_KEYS: &[&str] = &[
    "world",
    "regions",
    "generation",
    "lod",
    "dimensions",
    "players",
    "swarms",
    "traces",
    "cost",
    "minecraft",
    "events",
    "expect",
];

/// What the parts of a scenario add to as they are read.
struct Draft {
    dimensions: Dimensions,
    heights: NamedHeights,
    run_length: RunLength,
    names: Vec<String>,
    taken: FxHashSet<String>,
    motions: Vec<Motion>,
    clients: Vec<Client>,
    warnings: Vec<String>,
    notes: Vec<String>,
    logs: Vec<Arc<Summary>>,
    files: Vec<PathBuf>,
}

pub(super) fn scenario(
    root: &Node,
    name: &str,
    folder: &Path,
    cache: Option<&mut LogCache>,
) -> Result<Scenario, ScenarioError> {
    let table = root.table(&[VALUE_KEYS, TABLE_KEYS].concat())?;
    let name = table.read("name", Node::text)?.unwrap_or(name).to_owned();
    let seed = table.read("seed", |it| it.integer(i64::MIN.into(), u64::MAX.into()))?.unwrap_or(0);
    let clocks = [("lockstep", Clock::Lockstep), ("realtime", Clock::Realtime)];
    let clock = table.read("clock", |it| it.choice(&clocks))?.unwrap_or_default();
    let regions_only = table.read("regions_only", Node::boolean)?.unwrap_or(false);
    let world = settings::WORLD.read(table, "world")?;
    let regions = settings::REGIONS.read(table, "regions")?;
    let generation = settings::GENERATION.read(table, "generation")?;
    let lod = settings::LOD.read(table, "lod")?;
    let mut minecraft = table.read("minecraft", minecraft::read)?.unwrap_or_default();
    minecraft.view_distance =
        world.view_distance.clamp(*VIEW_DISTANCES.start(), *VIEW_DISTANCES.end());

    let mut draft = Draft::new(table, folder)?;
    let warmup_ticks = table.read("warmup", |it| draft.run_length.end(it))?.unwrap_or(0);
    let snapshot_ticks =
        table.read("snapshots", |it| snapshots(it, &mut draft.run_length))?.unwrap_or_default();
    table.read("players", |it| players::read(it, &mut draft))?;
    table.read("swarms", |it| swarms::read(it, seed as u64, &mut draft))?;
    let events = table.read("events", |it| events::read(it, &mut draft))?.unwrap_or_default();
    let cost = table.read("cost", |it| cost::read(it, regions.single, &mut draft.run_length))?;
    if regions_only && clock == Clock::Realtime {
        draft
            .warnings
            .push("`regions_only` runs as fast as it can, whatever the `clock`".to_owned());
    }
    if regions_only && events.iter().any(|it| !matches!(it.action, Action::KeepLoaded { .. })) {
        draft.warnings.push("with `regions_only`, events only hold their places".to_owned());
    }
    // Logs can be long, so they wait until the rest has proved sound.
    table.read("traces", |it| traces::read(it, folder, cache, &mut draft))?;

    let probes = events.iter().filter(|it| matches!(it.action, Action::Probe { .. })).count();
    let report_keys =
        expect::ReportKeys::new(&draft.names, snapshot_ticks.len(), probes, cost.is_some());
    let expectations =
        table.read("expect", |it| expect::read(it, &report_keys))?.unwrap_or_default();
    let program = Program {
        duration_ticks: draft.run_length.duration_ticks(),
        dimensions: draft.dimensions.by_index(),
        names: draft.names,
        motions: draft.motions,
        clients: draft.clients,
        events,
    };
    Ok(Scenario {
        name,
        seed,
        clock: if regions_only { Clock::Lockstep } else { clock },
        regions_only,
        cost,
        world,
        regions,
        generation,
        lod,
        minecraft,
        is_endless: false,
        dimensions: draft.dimensions.into_sorted(),
        heights: draft.heights,
        warmup_ticks,
        snapshot_ticks,
        program: Arc::new(program),
        expectations,
        warnings: draft.warnings,
        notes: draft.notes,
        logs: draft.logs,
        files: draft.files,
    })
}

fn snapshots(node: &Node, run_length: &mut RunLength) -> Result<Vec<u64>, ScenarioError> {
    let times = node.items(r#"["10s", "1m"]"#)?;
    let mut ticks = times.iter().map(|it| run_length.moment(it)).collect::<Result<Vec<_>, _>>()?;
    ticks.sort_unstable();
    ticks.dedup();
    Ok(ticks)
}

/// Where `key` belongs, if it is a real key in the wrong table.
fn home_of(key: &str) -> Option<String> {
    let homes = [
        (VALUE_KEYS, "at the top of the file, above every `[header]`"),
        (settings::WORLD.keys, "in `[world]`"),
        (&generators::city_keys(), "in `[dimensions.NAME]`, with `generator = \"cities\"`"),
        (generators::EARTH_KEYS, "in `[dimensions.NAME]`, with `generator = \"earth\"`"),
        (cost::KEYS, "in `[cost]`"),
        (minecraft::KEYS, "in `[minecraft]`"),
        (settings::REGIONS.keys, "in `[regions]`"),
        (&["enabled", "radius"], "in `[generation]` or `[lod]`"),
        (settings::GENERATION.keys, "in `[generation]`"),
        (settings::LOD.keys, "in `[lod]`"),
    ];
    let (_, home) = homes.iter().find(|(keys, _)| keys.contains(&key))?;
    Some(format!("`{key}` belongs {home}"))
}

impl Node {
    /// A table of a scenario that may hold only `keys`.
    fn table(&self, keys: &[&str]) -> Result<Table<'_>, ScenarioError> {
        match self.entries()?.iter().find(|entry| !keys.contains(&&*entry.key)) {
            None => self.unchecked_table(),
            Some(stray) => Err(stray.key_origin.error(
                format!("unknown key {}", quoted(&stray.key)),
                home_of(&stray.key)
                    .unwrap_or_else(|| crate::format::text::suggestion(&stray.key, keys)),
            )),
        }
    }
}

impl Draft {
    fn new(table: Table<'_>, folder: &Path) -> Result<Self, ScenarioError> {
        Ok(Self {
            dimensions: Dimensions::declared(table.get("dimensions"), folder)?,
            run_length: RunLength::new(table.get("duration"))?,
            names: Vec::new(),
            heights: NamedHeights::new(),
            taken: FxHashSet::default(),
            motions: Vec::new(),
            clients: Vec::new(),
            warnings: Vec::new(),
            notes: Vec::new(),
            logs: Vec::new(),
            files: Vec::new(),
        })
    }

    fn add_player(
        &mut self,
        name: String,
        motion: Motion,
        client: Client,
        origin: &Origin,
    ) -> Result<(), ScenarioError> {
        check_name(&name).map_err(|problem| problem.at(origin.place()))?;
        if self.names.len() == MAX_PLAYERS {
            return Err(too_many_players().at(origin.place()));
        }
        if !self.taken.insert(name.clone()) {
            let advice = "rename one; names are shared by paths, swarms and logs";
            return Err(origin.error(format!("two players are called {}", quoted(&name)), advice));
        }
        self.names.push(name);
        self.motions.push(motion);
        self.clients.push(client);
        Ok(())
    }
}

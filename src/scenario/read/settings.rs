//! `[world]`, `[regions]`, `[generation]` and `[lod]`, and the `configure` event.
//!
//! A setting is one line in a table here. Its default and its limits belong to its struct.

use chunkloom_actors::model::settings::{
    GenerationSettings, LodSettings, RegionSettings, SettingsError, WorldSettings,
};

use crate::Detail;
use crate::format::input::document::Node;
use crate::format::input::error::ScenarioError;
use crate::format::input::fields::Table;
use crate::format::text::{quoted, suggestion};
use crate::scenario::event::{Action, Change};

/// Lists the keys of one struct of settings, as `key => field: reader`.
macro_rules! settings {
    ($type:ty { $($key:literal => $field:ident: $read:expr,)* }) => {
        Settings {
            keys: &[$($key),*],
            fields: &[$(Field {
                read: |settings, node| $read(node).map(|value| settings.$field = value),
                copy: |settings, from| settings.$field = from.$field,
            }),*],
            validate: <$type>::validate,
        }
    };
}

pub(super) const WORLD: Settings<WorldSettings> = settings!(WorldSettings {
    "view_distance" => view_distance: count,
    "simulation_distance" => simulation_distance: unlimited_distance,
    "ticket_margin" => ticket_margin: count,
    "unload_delay" => unload_delay_ticks: Node::ticks,
    "load_budget" => load_budget: count,
    "unload_budget" => unload_budget: count,
    "autosave" => autosave_ticks: Node::ticks,
    "random_tick_speed" => random_tick_speed: count,
    "mobs_per_player" => mobs_per_player: count,
});

pub(super) const REGIONS: Settings<RegionSettings> = settings!(RegionSettings {
    "section_shift" => section_shift: count,
    "merge_radius" => merge_radius: count,
    "max_dead_fraction" => max_dead_fraction: Node::number,
    "single" => single: Node::boolean,
});

pub(super) const GENERATION: Settings<GenerationSettings> = settings!(GenerationSettings {
    "enabled" => enabled: Node::boolean,
    "radius" => radius: count,
    "max_active_tasks" => max_active_tasks: count,
    "max_queue_size" => max_queue_size: count,
    "max_rate" => max_rate: count,
    "min_tps" => min_tps: Node::number,
    "save_normal_chunks" => save_normal_chunks: Node::boolean,
    "fast_path" => fast_path: Node::boolean,
});

pub(super) const LOD: Settings<LodSettings> = settings!(LodSettings {
    "enabled" => enabled: Node::boolean,
    "radius" => radius: count,
    "detail" => detail: detail,
    "update_interval" => update_interval_ticks: Node::ticks,
    "max_bandwidth" => max_bandwidth: bytes,
    "max_clients" => max_clients: count,
});

/// How a table of a scenario fills an `S`.
pub(super) struct Settings<S: 'static> {
    pub(super) keys: &'static [&'static str],
    /// One for each key.
    fields: &'static [Field<S>],
    validate: fn(&S) -> Result<(), SettingsError>,
}

struct Field<S> {
    read: fn(&mut S, &Node) -> Result<(), ScenarioError>,
    copy: fn(&mut S, &S),
}

impl<S: Default> Settings<S> {
    /// The defaults, with what the table `name` of `scenario` changes.
    pub(super) fn read(&self, scenario: Table<'_>, name: &str) -> Result<S, ScenarioError> {
        let mut settings = S::default();
        let Some(node) = scenario.get(name) else { return Ok(settings) };
        node.table(self.keys)?;
        for entry in node.entries()? {
            if let Some(change) = self.change(&entry.key, entry)? {
                change.apply(&mut settings);
            }
        }
        Ok(settings)
    }

    /// `None` if there is no such key.
    fn change(&self, key: &str, value: &Node) -> Result<Option<Change<S>>, ScenarioError> {
        let Some(index) = self.keys.iter().position(|known| *known == key) else { return Ok(None) };
        let field = &self.fields[index];
        let mut changed = S::default();
        (field.read)(&mut changed, value)?;
        // No limit depends on another key, so a value that suits the defaults suits any settings.
        (self.validate)(&changed).map_err(|error| past_limit(&error, value))?;
        Ok(Some(Change { key: self.keys[index], changed, copy: field.copy }))
    }
}

pub(super) fn configure(table: Table<'_>) -> Result<Action, ScenarioError> {
    let node = table.require("key", r#""lod.radius""#)?;
    let value = table.require("value", "64")?;
    let dotted = node.text()?.trim();
    let action = match dotted.split_once('.') {
        Some(("generation", key)) => {
            GENERATION.change(key, value)?.map(Action::ConfigureGeneration)
        }
        Some(("lod", key)) => LOD.change(key, value)?.map(Action::ConfigureLod),
        _ => None,
    };
    action.ok_or_else(|| {
        let generation = GENERATION.keys.iter().map(|key| format!("generation.{key}"));
        let keys: Vec<_> =
            generation.chain(LOD.keys.iter().map(|key| format!("lod.{key}"))).collect();
        let cause = format!("{} is not a key that can change in a run", quoted(dotted));
        node.origin.error(cause, suggestion(dotted, &keys))
    })
}

/// The limits belong to the settings, so a number that does not fit is left for them to refuse.
fn count(node: &Node) -> Result<u32, ScenarioError> {
    Ok(u32::try_from(node.integer(i128::MIN, i128::MAX)?).unwrap_or(u32::MAX))
}

/// With no upper limit, nothing else would refuse a negative one.
fn unlimited_distance(node: &Node) -> Result<u32, ScenarioError> {
    if node.integer(i128::MIN, i128::MAX)? < 0 {
        return Err(node.mismatch("0 or more", "it is a distance in chunks"));
    }
    count(node)
}

fn bytes(node: &Node) -> Result<u64, ScenarioError> {
    node.integer(0, u64::MAX)
}

fn detail(node: &Node) -> Result<Detail, ScenarioError> {
    node.choice(&[("tiles", Detail::Tiles), ("full", Detail::Full)])
}

fn past_limit(error: &SettingsError, node: &Node) -> ScenarioError {
    let message = error.to_string();
    let limit = message.rsplit_once("must be ").map_or("within its limit", |(_, limit)| limit);
    node.mismatch(limit, "choose a value within that limit")
}

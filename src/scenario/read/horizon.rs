//! `[generation]` and `[lod]`, and the `configure` event, which changes one of their keys.

use chunkloom_actors::settings::{GenerationSettings, LodSettings, SettingsError};

use super::settings;
use crate::Detail;
use crate::format::input::document::Node;
use crate::format::input::error::ScenarioError;
use crate::format::input::fields::Table;
use crate::format::text::{quoted, suggestion};
use crate::scenario::Action;
use crate::scenario::event::{Change, GenerationChange, LodChange};

pub(super) const GENERATION_KEYS: &[&str] = &[
    "enabled",
    "radius",
    "max_active_tasks",
    "max_queue_size",
    "max_rate",
    "min_tps",
    "save_normal_chunks",
    "fast_path",
];
pub(super) const LOD_KEYS: &[&str] =
    &["enabled", "radius", "detail", "update_interval", "max_bandwidth", "max_clients"];

pub(super) fn generation(node: &Node) -> Result<GenerationSettings, ScenarioError> {
    let mut settings = GenerationSettings::default();
    node.table(GENERATION_KEYS)?;
    for entry in node.entries()? {
        generation_change(&entry.key, entry)?.apply(&mut settings);
    }
    Ok(settings)
}

pub(super) fn lod(node: &Node) -> Result<LodSettings, ScenarioError> {
    let mut settings = LodSettings::default();
    node.table(LOD_KEYS)?;
    for entry in node.entries()? {
        lod_change(&entry.key, entry)?.apply(&mut settings);
    }
    Ok(settings)
}

pub(super) fn configure(table: Table<'_>) -> Result<Action, ScenarioError> {
    let (node, value) = (table.require("key", r#""lod.radius""#)?, table.require("value", "64")?);
    let dotted = node.text()?.trim();
    let change = match dotted.split_once('.') {
        Some(("generation", key)) if GENERATION_KEYS.contains(&key) => {
            Change::Generation(generation_change(key, value)?)
        }
        Some(("lod", key)) if LOD_KEYS.contains(&key) => Change::Lod(lod_change(key, value)?),
        _ => {
            let generation = GENERATION_KEYS.iter().map(|key| format!("generation.{key}"));
            let keys: Vec<_> =
                generation.chain(LOD_KEYS.iter().map(|key| format!("lod.{key}"))).collect();
            let cause = format!("{} is not a key that can change in a run", quoted(dotted));
            return Err(node.origin.error(cause, suggestion(dotted, &keys)));
        }
    };
    Ok(Action::Configure(change))
}

/// `key` is one of [`GENERATION_KEYS`].
fn generation_change(key: &str, value: &Node) -> Result<GenerationChange, ScenarioError> {
    let change = match key {
        "enabled" => GenerationChange::Enabled(value.boolean()?),
        "radius" => GenerationChange::Radius(count(value)?),
        "max_active_tasks" => GenerationChange::MaxActiveTasks(count(value)?),
        "max_queue_size" => GenerationChange::MaxQueueSize(count(value)?),
        "max_rate" => GenerationChange::MaxRate(count(value)?),
        "min_tps" => GenerationChange::MinTps(value.number()?),
        "save_normal_chunks" => GenerationChange::SaveNormalChunks(value.boolean()?),
        _ => GenerationChange::FastPath(value.boolean()?),
    };
    let mut trial = GenerationSettings::default();
    change.apply(&mut trial);
    checked(change, trial.validate(), value)
}

/// `key` is one of [`LOD_KEYS`].
fn lod_change(key: &str, value: &Node) -> Result<LodChange, ScenarioError> {
    let change = match key {
        "enabled" => LodChange::Enabled(value.boolean()?),
        "radius" => LodChange::Radius(count(value)?),
        "detail" => {
            LodChange::Detail(value.choice(&[("tiles", Detail::Tiles), ("full", Detail::Full)])?)
        }
        "update_interval" => LodChange::UpdateInterval(value.ticks()?),
        "max_bandwidth" => LodChange::MaxBandwidth(value.integer(0, u64::MAX)?),
        _ => LodChange::MaxClients(count(value)?),
    };
    let mut trial = LodSettings::default();
    change.apply(&mut trial);
    checked(change, trial.validate(), value)
}

/// The limits belong to the settings, so a number that does not fit is left for them to refuse.
fn count(value: &Node) -> Result<u32, ScenarioError> {
    Ok(u32::try_from(value.integer(i128::MIN, i128::MAX)?).unwrap_or(u32::MAX))
}

/// No limit depends on another key, so a value that suits the defaults suits any settings.
fn checked<T>(
    change: T,
    trial: Result<(), SettingsError>,
    value: &Node,
) -> Result<T, ScenarioError> {
    trial.map(|()| change).map_err(|error| settings::past_limit(&error, value))
}

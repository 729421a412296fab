//! `[world]` and `[regions]`.

use chunkloom_actors::settings::{RegionSettings, SettingsError, WorldSettings};

use crate::format::input::document::Node;
use crate::format::input::error::ScenarioError;
use crate::format::input::fields::Table;

pub(super) const WORLD_KEYS: &[&str] = &[
    "view_distance",
    "simulation_distance",
    "ticket_margin",
    "unload_delay",
    "load_budget",
    "unload_budget",
    "autosave",
    "random_tick_speed",
    "mobs_per_player",
];
pub(super) const REGION_KEYS: &[&str] =
    &["section_shift", "merge_radius", "max_dead_fraction", "single"];

pub(super) fn world(node: &Node) -> Result<WorldSettings, ScenarioError> {
    let table = node.table(WORLD_KEYS)?;
    let mut world = WorldSettings::default();
    count(table, "view_distance", &mut world.view_distance)?;
    count(table, "simulation_distance", &mut world.simulation_distance)?;
    count(table, "ticket_margin", &mut world.ticket_margin)?;
    count(table, "load_budget", &mut world.load_budget)?;
    count(table, "unload_budget", &mut world.unload_budget)?;
    count(table, "random_tick_speed", &mut world.random_tick_speed)?;
    count(table, "mobs_per_player", &mut world.mobs_per_player)?;
    world.unload_delay_ticks =
        table.read("unload_delay", Node::ticks)?.unwrap_or(world.unload_delay_ticks);
    world.autosave_ticks = table.read("autosave", Node::ticks)?.unwrap_or(world.autosave_ticks);
    world.validate().map_err(|error| locate(&error, table, node))?;
    Ok(world)
}

pub(super) fn regions(node: &Node) -> Result<RegionSettings, ScenarioError> {
    let table = node.table(REGION_KEYS)?;
    let mut regions = RegionSettings::default();
    count(table, "section_shift", &mut regions.section_shift)?;
    count(table, "merge_radius", &mut regions.merge_radius)?;
    regions.max_dead_fraction =
        table.read("max_dead_fraction", Node::number)?.unwrap_or(regions.max_dead_fraction);
    regions.single = table.read("single", Node::boolean)?.unwrap_or(regions.single);
    regions.validate().map_err(|error| locate(&error, table, node))?;
    Ok(regions)
}

/// The limits belong to the settings, so a number that does not fit is left for them to refuse.
fn count(table: Table<'_>, key: &str, setting: &mut u32) -> Result<(), ScenarioError> {
    let Some(node) = table.get(key) else { return Ok(()) };
    let number = node.integer(i128::MIN, i128::MAX)?;
    if number < 0 && key == "simulation_distance" {
        return Err(node.mismatch("0 or more", "it is a distance in chunks"));
    }
    *setting = u32::try_from(number).unwrap_or(u32::MAX);
    Ok(())
}

fn locate(error: &SettingsError, table: Table<'_>, parent: &Node) -> ScenarioError {
    let node = error.key().rsplit('.').next().and_then(|key| table.get(key)).unwrap_or(parent);
    past_limit(error, node)
}

pub(super) fn past_limit(error: &SettingsError, node: &Node) -> ScenarioError {
    let message = error.to_string();
    let limit = message.rsplit_once("must be ").map_or("within its limit", |(_, limit)| limit);
    node.mismatch(limit, "choose a value within that limit")
}

//! The numbers that shape an engine, with their defaults and limits.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::SectionShift;
use super::view::Detail;

/// How many ticks a second holds.
pub const TICKS_PER_SECOND: u64 = 20;
/// How long a tick lasts in real time.
pub const TICK: Duration = Duration::from_millis(1000 / TICKS_PER_SECOND);
/// The most players that one engine takes.
pub const MAX_PLAYERS: usize = 100_000;
/// The most blocks that one fill may cover.
pub const MAX_FILL_BLOCKS: u64 = 16_777_216;
/// The furthest that a player can see, in chunks.
pub const MAX_VIEW_DISTANCE: u32 = 32;
/// The most dimensions that can be there at once, besides those of the builder.
pub const MAX_ADDED_DIMENSIONS: usize = 4096;
/// The most memory that the messages on their way may take.
pub const MAX_MESSAGE_BYTES: usize = 256 << 20;
/// The most threads in each pool.
pub const MAX_THREADS: usize = 1024;

/// The largest radius of background generation and of distant terrain, in chunks.
pub const MAX_HORIZON_RADIUS: u32 = 4096;

/// What makes time pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Clock {
    /// All regions take each tick together, when told to, as fast as they can. Repeatable.
    #[default]
    Lockstep,
    /// Each region ticks on its own, 20 times a second.
    Realtime,
}

/// How chunks follow players, and how much happens in them. Distances are in chunks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorldSettings {
    /// A player loads the chunks this near.
    pub view_distance: u32,
    /// Chunks this near a player tick. It is capped at `view_distance`.
    pub simulation_distance: u32,
    /// How much further than `view_distance` a player's region reaches. About 12 is like Folia.
    pub ticket_margin: u32,
    /// How long a chunk stays after the last player has left it.
    pub unload_delay_ticks: u64,
    /// How many chunks a region takes in per player per tick, in real time.
    pub load_budget: u32,
    /// How many chunks a region lets go per player per tick, in real time.
    pub unload_budget: u32,
    /// How often all that has changed is saved, if there is a world folder. 0 is never.
    pub autosave_ticks: u64,
    /// How many blocks of each subchunk get a random tick, per tick.
    pub random_tick_speed: u32,
    /// How many mobs the built-in rule keeps around each player.
    pub mobs_per_player: u32,
}

impl Default for WorldSettings {
    fn default() -> Self {
        Self {
            view_distance: 10,
            simulation_distance: 6,
            ticket_margin: 0,
            unload_delay_ticks: 5 * TICKS_PER_SECOND,
            load_budget: 32,
            unload_budget: 32,
            autosave_ticks: 30 * TICKS_PER_SECOND,
            random_tick_speed: 3,
            mobs_per_player: 10,
        }
    }
}

/// How chunks are grouped into regions.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RegionSettings {
    /// A section is 2^`section_shift` chunks wide.
    pub section_shift: u32,
    /// Regions that come this near, in sections, merge.
    pub merge_radius: u32,
    /// The share of dead sections at which a region drops them, and may split.
    pub max_dead_fraction: f64,
    /// One region for each dimension, as in a classic server.
    pub single: bool,
}

impl Default for RegionSettings {
    fn default() -> Self {
        Self { section_shift: 4, merge_radius: 1, max_dead_fraction: 1.0 / 6.0, single: false }
    }
}

/// How chunks are generated in the background, around each client of distant terrain.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GenerationSettings {
    /// Whether it runs at all.
    pub enabled: bool,
    /// How far it reaches, in chunks.
    pub radius: u32,
    /// How many batches of 4x4 chunks may be in flight.
    pub max_active_tasks: u32,
    /// How many chunks may be in flight or waiting for a retry. One batch always may.
    pub max_queue_size: u32,
    /// Chunks a second. 0 is no cap.
    pub max_rate: u32,
    /// While the slowest region is under this rate, only a batch a second is started.
    pub min_tps: f64,
    /// If false, chunks that were generated only for distant terrain are saved only as tiles.
    pub save_normal_chunks: bool,
    /// Whether generators' samples fill the horizon ahead of real chunks, and beyond them.
    pub fast_path: bool,
}

impl Default for GenerationSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            radius: 128,
            max_active_tasks: 20,
            max_queue_size: 20_000,
            max_rate: 0,
            min_tps: 18.0,
            save_normal_chunks: true,
            fast_path: true,
        }
    }
}

impl GenerationSettings {
    /// Checks every limit.
    ///
    /// # Errors
    /// The first setting that is past its limit.
    pub fn validate(&self) -> Result<(), SettingsError> {
        within("generation.radius", self.radius, 0, MAX_HORIZON_RADIUS)?;
        within("generation.max_active_tasks", self.max_active_tasks, 1, 4096)?;
        within("generation.max_queue_size", self.max_queue_size, 1, 1 << 24)?;
        within("generation.max_rate", self.max_rate, 0, 1 << 30)?;
        within("generation.min_tps", self.min_tps, 0.0, TICKS_PER_SECOND as f64)
    }
}

/// How distant terrain is sent to clients.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LodSettings {
    /// If false, clients in the engine's own process get nothing and cause no generation.
    pub enabled: bool,
    /// How far a client sees, in chunks, unless it asks for a radius of its own.
    pub radius: u32,
    /// What a client gets, unless it asks for a detail of its own.
    pub detail: Detail,
    /// Edits reach clients within this long, and those of one place are sent together.
    pub update_interval_ticks: u64,
    /// Bytes a second for each client. 0 is no cap.
    pub max_bandwidth: u64,
    /// How many clients may be connected from outside.
    pub max_clients: u32,
}

impl Default for LodSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            radius: 256,
            detail: Detail::Tiles,
            update_interval_ticks: TICKS_PER_SECOND,
            max_bandwidth: 0,
            max_clients: 1024,
        }
    }
}

impl LodSettings {
    /// Checks every limit.
    ///
    /// # Errors
    /// The first setting that is past its limit.
    pub fn validate(&self) -> Result<(), SettingsError> {
        within("lod.radius", self.radius, 0, MAX_HORIZON_RADIUS)?;
        within("lod.update_interval", self.update_interval_ticks, 1, u32::MAX.into())?;
        within("lod.max_clients", self.max_clients, 0, MAX_PLAYERS as u32)
    }
}

/// A setting that is past its limit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{key}` is {value}, but it must be from {min} to {max}")]
pub struct SettingsError {
    key: &'static str,
    value: String,
    min: String,
    max: String,
}

impl SettingsError {
    /// The setting, as a dotted scenario key: `world.view_distance`.
    pub fn key(&self) -> &'static str {
        self.key
    }
}

/// Checks that `value` is from `min` to `max`.
///
/// # Errors
/// If it is not.
pub fn within<T>(key: &'static str, value: T, min: T, max: T) -> Result<(), SettingsError>
where
    T: PartialOrd + ToString,
{
    if min <= value && value <= max {
        return Ok(());
    }
    Err(SettingsError { key, value: value.to_string(), min: min.to_string(), max: max.to_string() })
}

impl WorldSettings {
    /// Checks every limit.
    ///
    /// # Errors
    /// The first setting that is past its limit.
    pub fn validate(&self) -> Result<(), SettingsError> {
        within("world.view_distance", self.view_distance, 0, MAX_VIEW_DISTANCE)?;
        within("world.ticket_margin", self.ticket_margin, 0, 64)?;
        within("world.unload_delay", self.unload_delay_ticks, 0, u32::MAX.into())?;
        within("world.load_budget", self.load_budget, 1, 1 << 20)?;
        within("world.unload_budget", self.unload_budget, 1, 1 << 20)?;
        within("world.random_tick_speed", self.random_tick_speed, 0, 4096)?;
        within("world.mobs_per_player", self.mobs_per_player, 0, 10_000)
    }
}

impl RegionSettings {
    pub(crate) fn shift(&self) -> SectionShift {
        SectionShift::new(self.section_shift as u8).expect("the settings are valid")
    }

    /// How wide the buffer around a non-empty section is.
    pub(crate) fn create_radius(&self) -> i32 {
        (8 >> self.section_shift).max(1)
    }

    /// How far apart two sections can be and stay in one part of a split.
    pub(crate) fn split_radius(&self) -> i32 {
        self.create_radius().max(self.merge_radius as i32)
    }

    /// Whether a region drops its `dead` sections, when it has this many in all.
    pub(crate) fn tidies(&self, dead: usize, sections: usize) -> bool {
        let fewest = (2048 >> (2 * self.section_shift)).max(2);
        dead == sections
            || (sections >= fewest && dead as f64 / sections as f64 >= self.max_dead_fraction)
    }

    /// Checks every limit.
    ///
    /// # Errors
    /// The first setting that is past its limit.
    pub fn validate(&self) -> Result<(), SettingsError> {
        within("regions.section_shift", self.section_shift, 0, SectionShift::MAX.into())?;
        within("regions.merge_radius", self.merge_radius, 1, 32)?;
        within("regions.max_dead_fraction", self.max_dead_fraction, 0.0, 1.0)
    }
}

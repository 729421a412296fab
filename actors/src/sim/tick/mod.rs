//! A region's chunks, entities and waiting work, and all that a tick does to them.
//!
//! It sends nothing and knows no other actor: what it has to say collects in its [`Output`].

mod calls;
mod claims;
mod effects;
mod intake;
mod landing;
mod loading;
mod monitor;
mod phases;
mod players;
mod profile;
mod rules;
mod runs;
mod save_group;
mod saving;
mod schedule;
mod status;
mod tasks;
#[cfg(test)]
mod tests;
mod transfer;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use self::monitor::{Condition, Health};
pub(crate) use self::monitor::{Monitor, Monitors, SLOW_TPS};
use self::profile::Profile;
pub(crate) use self::profile::phase_names;
pub(crate) use self::runs::Runner;
use self::save_group::SaveGroup;
pub(crate) use self::saving::{DigestChange, StoreUpdate, UnchangedChunk};
pub(crate) use self::schedule::TickSchedule;
pub use self::status::{ChunkWait, RegionStatus};
use super::chunks::LoadRequest;
use super::game::{
    CallOutput, Entities, Env, PlaceTask, PlaceWork, RegionDataMap, Sequence, Sightings,
    TickChanges, World,
};
use super::territory::Territory;
use crate::model::{ChunkPos, DimensionId, Event, RegionId, WorldTime};
use crate::ports::StoredPlayer;
use crate::telemetry::RegionCounts;

/// A region stops ticking once it has been restarted this often within [`RESTART_WINDOW_TICKS`].
const MAX_RESTARTS: usize = 3;
const RESTART_WINDOW_TICKS: u64 = 1200;

pub(crate) struct Region {
    pub(crate) world: World,
    pub(crate) territory: Territory,
    entities: Entities,
    /// The engine's count of what was sent to entities when all inboxes were last looked into.
    /// `None` if an entity has come since.
    sent_seen: Option<u64>,
    sightings: Sightings,
    data: RegionDataMap,
    /// What is taken in when the next tick starts.
    pub(crate) incoming: Vec<PlaceWork>,
    /// By the tick in which each is due.
    tasks: BTreeMap<(u64, Sequence), PlaceTask>,
    /// The engine's count of cancellations when the tasks were last looked through.
    cancellations_seen: u64,
    /// The game times of recent restarts.
    restarts: Vec<u64>,
    /// The failure by which it has halted.
    halt_reason: Option<Arc<str>>,
    /// How many players its monitor knows of.
    published_players: usize,
    /// In real time, the game time at which it next saves.
    autosave_at: u64,
    pub(crate) profile: Profile,
    pub(crate) out: Output,
}

/// What a region has done that others must hear of.
#[derive(Default)]
pub(crate) struct Output {
    pub(crate) calls: CallOutput,
    pub(crate) departures: Vec<(DimensionId, PlaceWork)>,
    pub(crate) loads: Vec<LoadRequest>,
    /// In their order. Storage saves all of them or none.
    pub(crate) updates: Vec<StoreUpdate>,
    pub(crate) left: Vec<StoredPlayer>,
    pub(crate) events: Vec<Event>,
    pub(crate) counts: RegionCounts,
    /// The chunks that have changed, for distant terrain.
    pub(crate) edited_chunks: Vec<ChunkPos>,
    /// The chunks that players are newly in, if chunks near them must be promoted.
    pub(crate) approached: Vec<ChunkPos>,
    /// For the players' feeds.
    changed: TickChanges,
    /// What storage must get in one piece, whenever it gets any of it.
    save_group: SaveGroup,
}

/// What a tick is told of the world outside its region.
#[derive(Clone, Copy)]
pub(crate) struct TickInput<'a> {
    pub(crate) time: WorldTime,
    pub(crate) now: Instant,
    pub(crate) runner: &'a dyn Runner,
    pub(crate) monitor: &'a Monitor,
    /// The wall time since the last tick began, if this one is measured.
    pub(crate) interval: Option<Duration>,
    /// At shutdown, which round of due tasks this is. Those rounds run no rules and take no time.
    pub(crate) last_round: Option<u32>,
}

impl Region {
    pub(crate) fn new(
        env: &Env,
        id: RegionId,
        dimension: DimensionId,
        clock: u64,
        now: Instant,
    ) -> Self {
        Self {
            world: World::new(env, id, dimension, clock, now),
            territory: Territory::new(id),
            entities: Entities::default(),
            sent_seen: None,
            sightings: Sightings::default(),
            data: RegionDataMap::default(),
            incoming: Vec::new(),
            tasks: BTreeMap::new(),
            cancellations_seen: 0,
            restarts: Vec::new(),
            halt_reason: None,
            published_players: 0,
            autosave_at: saving::first_autosave(env, id, clock),
            profile: Profile::default(),
            out: Output::default(),
        }
    }

    /// Whether its last tick has left nothing for its actor to send, but for the regioniser's news.
    pub(crate) fn is_quiet(&self) -> bool {
        let out = &self.out;
        out.calls.sent.work.is_empty()
            && out.departures.is_empty()
            && out.loads.is_empty()
            && out.updates.is_empty()
            && out.left.is_empty()
            && out.events.is_empty()
            && out.edited_chunks.is_empty()
            && out.approached.is_empty()
            && !self.is_autosave_due()
    }

    pub(crate) fn is_halted(&self) -> bool {
        self.halt_reason.is_some()
    }

    /// Notes a restart at `game_time`, and says whether the region has halted by it.
    pub(crate) fn note_restart(&mut self, game_time: u64, reason: &str) -> bool {
        self.restarts.retain(|at| at + RESTART_WINDOW_TICKS > game_time);
        self.restarts.push(game_time);
        let halts = !self.is_halted() && self.restarts.len() >= MAX_RESTARTS;
        if halts {
            self.halt_reason = Some(reason.into());
        }
        halts
    }
}

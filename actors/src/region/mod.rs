//! A region: the chunks, entities and waiting work of one group of sections, and its actor.
//!
//! [`Region`] is a state machine. It sends nothing and reads no clock: what it has to say
//! collects in its [`Output`], which the actor's [`Shell`] sends on.

mod actor;
mod block_ticks;
mod chunks;
mod context;
mod effects;
mod feed;
mod handover;
mod holders;
mod index;
mod intake;
mod loading;
mod orders;
mod pace;
mod phases;
mod profile;
mod region_data;
mod saving;
mod shell;
mod sprouts;
mod tether;
mod ticket;
mod transfer;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

pub(crate) use actor::{RegionActor, Wreck};
pub use context::Context;
pub(crate) use feed::{CAPACITY as FEED_CAPACITY, FeedQueue};
pub use feed::{Feed, FeedEvent};
pub(crate) use orders::{Message, Order, Part, Receipt, Stage};
pub(crate) use pace::stalled_tps;
pub(crate) use profile::phase_names;
pub(crate) use shell::Shell;
pub(crate) use tether::{Departed, Player, Tether};
pub(crate) use ticket::Ticket;

use self::chunks::Chunks;
use self::effects::Effect;
use self::index::Index;
use self::profile::Profile;
use self::region_data::RegionDataMap;
use crate::bonds::{Cause, Trails};
use crate::env::{DimensionId, Env};
use crate::events::Event;
use crate::generation::LoadRequest;
use crate::global::WorldTime;
use crate::post::{Mail, Outbox, PlaceTask, Stamp};
use crate::regioniser::RegionId;
use crate::settings::TICKS_PER_SECOND;
use crate::stats::TickCounts;
use crate::storage::Changes;
use crate::survey::{Health, Vitals};
use crate::world::{BlockPos, BlockState, ChunkPos, Dimension, Entity, SectionPos};

/// A region stops ticking once it has been restarted this often within [`RESTART_WINDOW_TICKS`].
const MAX_RESTARTS: usize = 3;
const RESTART_WINDOW_TICKS: u64 = 1200;

/// A region at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegionInfo {
    /// Its id.
    pub id: RegionId,
    /// Its dimension.
    pub dimension: Dimension,
    /// The names of its players, sorted.
    pub players: Vec<Arc<str>>,
    /// How many sections it owns, buffer and dead sections included.
    pub sections: usize,
    /// How many chunks it has loaded.
    pub chunks: usize,
    /// How many entities it has, without players.
    pub entities: usize,
    /// False if it has halted, or is hung. Of a hung region only `sections` is known.
    pub ticking: bool,
}

impl RegionInfo {
    pub(crate) fn outline(id: RegionId, dimension: Dimension, sections: usize) -> Self {
        Self {
            id,
            dimension,
            players: Vec::new(),
            sections,
            chunks: 0,
            entities: 0,
            ticking: false,
        }
    }
}

pub(crate) struct Region {
    world: World,
    sections: FxHashSet<SectionPos>,
    /// In order of id, which is the order in which they are called.
    entities: Vec<Entity>,
    /// Mail that is taken in when the next tick starts.
    mail: Vec<Mail>,
    /// By the tick in which each is due.
    tasks: BTreeMap<(u64, Stamp), PlaceTask>,
    /// The engine's count of cancellations when the tasks were last looked through.
    cancellations_seen: u64,
    /// The game times of recent restarts.
    restarts: Vec<u64>,
    halted: bool,
    trails: Trails,
    profile: Profile,
    out: Output,
}

/// The part of a region that systems and tasks read.
struct World {
    id: RegionId,
    dimension: DimensionId,
    /// The tick that is running, or the next one.
    clock: u64,
    time: WorldTime,
    tick_began: Instant,
    /// Keeps new entities' ids unique where a tick's number can come up twice.
    id_salt: u64,
    chunks: Chunks,
    index: Index,
    data: RegionDataMap,
}

/// What a region has done that others must hear of.
#[derive(Default)]
struct Output {
    claims: Vec<(Vec<SectionPos>, Cause)>,
    releases: Vec<SectionPos>,
    departures: Vec<(DimensionId, Mail)>,
    outbox: Outbox,
    loads: Vec<LoadRequest>,
    changes: Changes,
    left: Vec<Departed>,
    events: Vec<Event>,
    counts: TickCounts,
    /// What the calls of this phase have asked for.
    effects: Vec<Effect>,
    /// What this tick has changed, for the players' feeds.
    changed_blocks: Vec<(BlockPos, BlockState)>,
    rewritten_chunks: Vec<ChunkPos>,
    /// The same by chunk, for distant terrain.
    edited_chunks: Vec<ChunkPos>,
    /// The chunks that players are newly in, if chunks near them must be promoted.
    approached: Vec<ChunkPos>,
    /// Why a call has asked the region's actor to fail.
    failure: Option<String>,
}

/// What a tick is told of the world outside its region.
#[derive(Clone, Copy)]
struct TickInput {
    time: WorldTime,
    now: Instant,
    /// The wall time since the last tick began, if this one is measured.
    interval: Option<Duration>,
    /// At shutdown, which round of due tasks this is. Those rounds run no rules and take no time.
    last_round: Option<u32>,
}

impl Region {
    fn new(id: RegionId, dimension: DimensionId, clock: u64, tick_began: Instant) -> Self {
        let (time, chunks, index, data) = Default::default();
        Self {
            world: World {
                id,
                dimension,
                clock,
                time,
                tick_began,
                id_salt: 0,
                chunks,
                index,
                data,
            },
            sections: FxHashSet::default(),
            entities: Vec::new(),
            mail: Vec::new(),
            tasks: BTreeMap::new(),
            cancellations_seen: 0,
            restarts: Vec::new(),
            halted: false,
            trails: Trails::default(),
            profile: Profile::default(),
            out: Output::default(),
        }
    }

    fn players(&self) -> impl Iterator<Item = &Player> {
        self.entities.iter().filter_map(|entity| entity.tether.player())
    }

    fn describe(&self, env: &Env) -> RegionInfo {
        let arriving = self.mail.iter().filter_map(|mail| match mail {
            Mail::Arrival(entity, _) => Some(&**entity),
            Mail::Task(_) => None,
        });
        let entities = self.entities.iter().chain(arriving);
        let mut players: Vec<_> = entities.clone().filter_map(Entity::name).cloned().collect();
        players.sort_unstable();
        RegionInfo {
            id: self.world.id,
            dimension: env.dimension(self.world.dimension).name.clone(),
            sections: self.sections.len(),
            chunks: self.world.chunks.loaded_count(),
            entities: entities.count() - players.len(),
            players,
            ticking: !self.halted,
        }
    }

    fn vitals(&self, tps: Option<f64>) -> Vitals {
        let phases_ms = self.profile.mean_ms.clone();
        Vitals {
            holders: self.holders(),
            chunks: self.world.chunks.loaded_count(),
            simulated: self.world.chunks.simulated.len(),
            entities: self.entities.len() - self.players().count(),
            health: if self.halted { Health::Halted } else { Health::Ticking },
            tps: tps.map(|tps| if self.halted { 0.0 } else { tps.min(TICKS_PER_SECOND as f64) }),
            mspt: (!phases_ms.is_empty()).then(|| phases_ms.iter().sum()),
            phases_ms,
        }
    }

    /// Notes a restart at `game_time`, and says whether the region has halted by it.
    fn note_restart(&mut self, game_time: u64) -> bool {
        self.restarts.retain(|at| at + RESTART_WINDOW_TICKS > game_time);
        self.restarts.push(game_time);
        let halts = !self.halted && self.restarts.len() >= MAX_RESTARTS;
        self.halted |= halts;
        halts
    }
}

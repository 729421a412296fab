//! What was seen in one run, in the order in which it was seen.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use chunkloom::{ChunkPos, Dimension, Event, RegionId, RegionInfo, Statistics, TaskError};

use crate::script::{Job, Who};

#[derive(Default)]
pub(crate) struct Journal {
    pub(crate) sightings: Vec<Sighting>,
    /// A task's index here is its number.
    pub(crate) tasks: Vec<Sent>,
    pub(crate) runs: Vec<Run>,
    /// Who was to go, to whom if to anyone, and how it ended.
    pub(crate) teleports: Vec<(Who, Option<Who>, Outcome)>,
    pub(crate) events: Vec<Event>,
    /// After each lockstep tick.
    pub(crate) snapshots: Vec<(Vec<RegionInfo>, Statistics)>,
    pub(crate) spawned: BTreeSet<Who>,
    /// The tick in which the residents leave too. `None` after an abrupt end.
    pub(crate) all_left: Option<u64>,
    /// How often each token was found once all was still. `None` after an abrupt end.
    pub(crate) census: Option<BTreeMap<Who, usize>>,
}

/// `None` if the handle never said.
pub(crate) type Outcome = Option<Result<(), TaskError>>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Thing {
    Chunk(Dimension, ChunkPos),
    Entity(Who),
}

impl Thing {
    /// Half of all chunks get no data, so that they are saved only if the engine sees a need.
    pub(crate) fn keeps_count(&self) -> bool {
        !matches!(self, Self::Chunk(_, pos) if (pos.x + pos.z) % 2 != 0)
    }
}

/// One call that had a chunk or an entity to itself.
#[derive(Debug)]
pub(crate) struct Sighting {
    pub(crate) thing: Thing,
    /// How many calls have had it before, by its own data.
    pub(crate) count: u64,
    /// A hash of the call and of all that it saw.
    pub(crate) seen: u64,
    pub(crate) by_system: bool,
    pub(crate) tick: u64,
    pub(crate) region: RegionId,
    pub(crate) at: (Dimension, ChunkPos),
}

#[derive(Debug)]
pub(crate) struct Sent {
    pub(crate) job: Arc<Job>,
    /// The task that sent it, or `None` for the script.
    pub(crate) sender: Option<usize>,
    /// The first tick after it was sent.
    pub(crate) next_tick: u64,
    /// The first tick after it was cancelled.
    pub(crate) cancelled_before: Option<u64>,
    pub(crate) outcome: Outcome,
}

pub(crate) struct Run {
    pub(crate) task: usize,
    pub(crate) tick: u64,
}

impl Journal {
    /// What each call saw, by tick, in an order that threads do not change.
    pub(crate) fn history(&self) -> BTreeSet<(u64, &Thing, u64, u64)> {
        self.sightings.iter().map(|it| (it.tick, &it.thing, it.count, it.seen)).collect()
    }
}

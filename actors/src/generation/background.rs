//! Which background batch is made next: the state machine of the background class.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::brake::Brake;
use super::{DistanceGraph, Search};
use crate::env::DimensionId;
use crate::horizon::{BatchKey, BatchNews, ClientId, Demand, LiveSettings};
use crate::ports::StoredProgress;
use crate::settings::TICK;
use crate::world::{Area, BatchPos, ChunkPos, Square};

/// The waits before a batch that has failed is tried again.
const BACK_OFF: [Duration; 3] =
    [Duration::from_millis(50), Duration::from_millis(250), Duration::from_secs(1)];

/// One try at one batch. The result of a try that was given up as hung has an old number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Permit {
    pub(crate) batch: BatchKey,
    /// Clients hold an outdated tile of it, so it goes ahead of new batches.
    pub(super) is_refresh: bool,
    number: u64,
}

#[derive(Default)]
pub(crate) struct Land {
    /// The batches that have a tile.
    pub(crate) finished: DistanceGraph,
    /// Those, and the ones that were given up.
    pub(crate) settled: DistanceGraph,
    /// The chunks that are saved whole, or will be.
    pub(crate) kept: DistanceGraph,
}

impl Land {
    pub(crate) fn resume(StoredProgress { tiles, chunks }: StoredProgress) -> Self {
        Self { settled: tiles.clone(), finished: tiles, kept: chunks }
    }
}

struct Seeker {
    demand: Demand,
    /// `None` once it has been through its whole area.
    search: Option<Search>,
}

#[derive(Clone, Copy)]
struct Try {
    failures: usize,
    is_refresh: bool,
}

enum Stage {
    Flying { number: u64, deadline: Instant },
    BackingOff { until: Instant },
}

/// What is to be done with a batch that has been made.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Verdict {
    pub(super) news: BatchNews,
    pub(super) is_first: bool,
    /// The chunks to save, if they were generated.
    pub(super) keep: u16,
}

pub(super) struct Scheduler {
    settings: LiveSettings,
    hang_limit: Duration,
    lands: Vec<Land>,
    seekers: BTreeMap<ClientId, Seeker>,
    last_turn: ClientId,
    busy: FxHashMap<BatchKey, (Try, Stage)>,
    flying: usize,
    /// How many batches workers can take.
    pub(super) remote_capacity: usize,
    permits: u64,
    /// Batches whose chunks have changed since their tiles were made.
    stale: BTreeSet<BatchKey>,
    refresh_at: Option<Instant>,
    /// Batches to make again, ahead of new ones and also in a pause. True for a refresh.
    again: BTreeMap<BatchKey, bool>,
    pub(super) brake: Brake,
    braked_until: Option<Instant>,
}

impl Scheduler {
    pub(super) fn new(settings: LiveSettings, hang_limit: Duration, lands: Vec<Land>) -> Self {
        let (seekers, busy, stale, again, brake) = Default::default();
        let (last_turn, flying, permits, refresh_at, braked_until) = (0, 0, 0, None, None);
        Self {
            settings,
            hang_limit,
            lands,
            seekers,
            last_turn,
            busy,
            flying,
            remote_capacity: 0,
            permits,
            stale,
            refresh_at,
            again,
            brake,
            braked_until,
        }
    }

    pub(super) fn configure(&mut self, settings: LiveSettings) {
        self.settings = settings;
    }

    /// A client has come, moved or gone. Retries that nobody wants any more are dropped.
    pub(super) fn set_demand(&mut self, client: ClientId, demand: Option<Demand>, now: Instant) {
        match demand {
            Some(demand) if self.seekers.get(&client).is_some_and(|it| it.demand == demand) => {
                return;
            }
            Some(demand) => drop(
                self.seekers
                    .insert(client, Seeker { demand, search: demand.generates.map(Search::new) }),
            ),
            None => drop(self.seekers.remove(&client)),
        }
        let (seekers, lands) = (&self.seekers, &self.lands);
        self.busy.retain(|key, (attempt, stage)| {
            matches!(stage, Stage::Flying { .. })
                || attempt.is_refresh
                || lands[key.0.0].finished.finished(key.1) != 0
                || any_covers(seekers, *key, |demand| demand.generates)
        });
        if !self.stale.is_empty() {
            self.refresh_at.get_or_insert(now);
        }
    }

    fn is_finished(&self, (dimension, batch): BatchKey) -> bool {
        self.lands[dimension.0].finished.finished(batch) != 0
    }

    /// Notes a change of blocks. True if that promotes a chunk that was only in a tile.
    pub(super) fn edited(&mut self, dimension: DimensionId, chunk: ChunkPos, now: Instant) -> bool {
        let key = (dimension, chunk.batch());
        if self.is_finished(key)
            || self.busy.contains_key(&key)
            || any_covers(&self.seekers, key, |it| Some(it.sees))
        {
            self.stale.insert(key);
            // The other half of the interval is for making the tiles and sending them.
            let wait = TICK * self.settings.lod.update_interval_ticks as u32 / 2;
            self.refresh_at.get_or_insert(now + wait);
        }
        self.keep(dimension, chunk)
    }

    /// Notes that a player is near `square`, and returns how many chunks that promotes.
    pub(super) fn approached(&mut self, dimension: DimensionId, square: Square) -> u64 {
        let promoted: Vec<_> =
            square.chunks().filter(|chunk| self.keep(dimension, *chunk)).collect();
        promoted
            .iter()
            .for_each(|chunk| _ = self.again.entry((dimension, chunk.batch())).or_default());
        promoted.len() as u64
    }

    fn keep(&mut self, dimension: DimensionId, chunk: ChunkPos) -> bool {
        let kept = &mut self.lands[dimension.0].kept;
        let is_new = !kept.contains(chunk);
        kept.insert(chunk);
        is_new && self.is_finished((dimension, chunk.batch()))
    }

    /// The store has lost a finished batch's tile.
    pub(super) fn lost(&mut self, key: BatchKey) {
        if !self.busy.get(&key).is_some_and(|(attempt, _)| attempt.is_refresh) {
            self.again.insert(key, true);
        }
    }

    /// The batches in sight of `demand` whose tiles are about to be made again.
    pub(super) fn outdated_in(&self, demand: Demand) -> Vec<BatchPos> {
        let queued = self.again.iter().filter(|(_, is_refresh)| **is_refresh).map(|(key, _)| key);
        let begun =
            self.busy.iter().filter(|(_, (attempt, _))| attempt.is_refresh).map(|(key, _)| key);
        let in_dimension =
            self.stale.iter().chain(queued).chain(begun).filter(|key| key.0 == demand.dimension);
        in_dimension.map(|key| key.1).filter(|batch| demand.sees.chunks_in(*batch) != 0).collect()
    }

    /// Makes the edits that are waiting due now.
    pub(super) fn hurry(&mut self, now: Instant) {
        self.refresh_at = self.refresh_at.map(|_| now);
    }

    /// The next batch to start, if the limits allow one.
    pub(super) fn next(&mut self, slowest_tps: Option<f64>, now: Instant) -> Option<Permit> {
        if self.refresh_at.take_if(|at| *at <= now).is_some() {
            let seen = self
                .stale
                .extract_if(.., |key| any_covers(&self.seekers, *key, |it| Some(it.sees)));
            self.again.extend(seen.map(|key| (key, true)));
        }
        let has_room = self.has_room();
        let (settings, is_running) = (&self.settings.generation, !self.settings.paused);
        let has_work = is_running && self.seekers.values().any(|seeker| seeker.search.is_some());
        self.brake.observe(settings, slowest_tps.filter(|_| has_work), now);
        self.braked_until = None;
        if !has_room {
            return None;
        }
        let is_due = |stage: &Stage| matches!(stage, Stage::BackingOff { until } if *until <= now);
        if let Some((key, (attempt, _))) = self.busy.iter().find(|(_, (_, stage))| is_due(stage)) {
            return Some(self.fly(*key, *attempt, now));
        }
        if self.busy.len() >= (settings.max_queue_size as usize / 16).max(1) {
            return None;
        }
        if let Some((&key, &is_refresh)) =
            self.again.iter().find(|(key, _)| !self.busy.contains_key(key))
        {
            self.again.remove(&key);
            return Some(self.fly(key, Try { failures: 0, is_refresh }, now));
        }
        self.braked_until = self.brake.wait(settings, now).filter(|_| has_work);
        let key = (has_work && self.braked_until.is_none()).then(|| self.take_turn())??;
        self.brake.start(&self.settings.generation, now);
        Some(self.fly(key, Try { failures: 0, is_refresh: false }, now))
    }

    fn has_room(&self) -> bool {
        self.flying < self.remote_capacity.max(self.settings.generation.max_active_tasks as usize)
    }

    /// The nearest open batch of the next client that has one.
    fn take_turn(&mut self) -> Option<BatchKey> {
        loop {
            let (later, earlier) = (self.seekers.range(self.last_turn + 1..), self.seekers.iter());
            self.last_turn = *later.chain(earlier).find(|(_, seeker)| seeker.search.is_some())?.0;
            let Seeker { demand, search } = self.seekers.get_mut(&self.last_turn)?;
            let settled = &self.lands[demand.dimension.0].settled;
            let open = std::iter::from_fn(|| search.as_mut()?.next(settled));
            match open
                .map(|(batch, _)| (demand.dimension, batch))
                .find(|key| !self.busy.contains_key(key))
            {
                None => *search = None,
                found => return found,
            }
        }
    }

    fn fly(&mut self, batch: BatchKey, attempt: Try, now: Instant) -> Permit {
        (self.permits, self.flying) = (self.permits + 1, self.flying + 1);
        self.busy.insert(
            batch,
            (attempt, Stage::Flying { number: self.permits, deadline: now + self.hang_limit }),
        );
        Permit { batch, is_refresh: attempt.is_refresh, number: self.permits }
    }

    /// Takes a permit back. `None` if it was taken back before, as hung.
    fn land(&mut self, permit: Permit) -> Option<Try> {
        let (attempt, Stage::Flying { number, .. }) = *self.busy.get(&permit.batch)? else {
            return None;
        };
        (number == permit.number).then(|| {
            self.busy.remove(&permit.batch);
            self.flying -= 1;
            attempt
        })
    }

    pub(super) fn succeeded(&mut self, permit: Permit) -> Option<Verdict> {
        let (attempt, is_first) = (self.land(permit)?, !self.is_finished(permit.batch));
        let (Land { finished, settled, kept }, batch) =
            (&mut self.lands[permit.batch.0.0], permit.batch.1);
        finished.insert_batch(batch, u16::MAX);
        settled.insert_batch(batch, u16::MAX);
        if self.settings.generation.save_normal_chunks {
            kept.insert_batch(batch, u16::MAX);
        }
        let news = if attempt.is_refresh { BatchNews::Refreshed } else { BatchNews::Finished };
        Some(Verdict { news, is_first, keep: kept.finished(batch) })
    }

    /// True if the batch is now given up.
    pub(super) fn failed(&mut self, permit: Permit, now: Instant) -> bool {
        let Some(attempt) = self.land(permit) else { return false };
        let Some(wait) = BACK_OFF.get(attempt.failures) else {
            self.lands[permit.batch.0.0].settled.insert_batch(permit.batch.1, u16::MAX);
            return true;
        };
        let attempt = Try { failures: attempt.failures + 1, ..attempt };
        self.busy.insert(permit.batch, (attempt, Stage::BackingOff { until: now + *wait }));
        false
    }

    /// The permits that have been out for too long.
    pub(super) fn hung(&self, now: Instant) -> Vec<Permit> {
        let overdue = |(batch, (attempt, stage)): (&BatchKey, &(Try, Stage))| match *stage {
            Stage::Flying { number, deadline } if deadline <= now => {
                Some(Permit { batch: *batch, is_refresh: attempt.is_refresh, number })
            }
            _ => None,
        };
        self.busy.iter().filter_map(overdue).collect()
    }

    /// When something becomes due with no message. `None` if it can sleep until one comes.
    pub(super) fn next_wake(&self) -> Option<Instant> {
        let stages = self.busy.values().filter_map(|(_, stage)| match stage {
            Stage::Flying { deadline, .. } => Some(*deadline),
            Stage::BackingOff { until } => self.has_room().then_some(*until),
        });
        stages.chain(self.refresh_at).chain(self.braked_until).min()
    }

    pub(super) fn is_idle(&self) -> bool {
        self.busy.is_empty()
    }
}

fn any_covers(
    seekers: &BTreeMap<ClientId, Seeker>,
    (dimension, batch): BatchKey,
    area: impl Fn(&Demand) -> Option<Area>,
) -> bool {
    let demands =
        seekers.values().map(|seeker| &seeker.demand).filter(|it| it.dimension == dimension);
    demands.filter_map(area).any(|area| area.chunks_in(batch) != 0)
}

mod progress;
#[cfg(test)]
mod tests;

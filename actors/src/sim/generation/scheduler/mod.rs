//! Which background batch is made next.

mod orders;
mod status;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use self::orders::Orders;
use super::throttle::Throttle;
use crate::model::settings::TICK;
use crate::model::{
    Area, BatchPos, ChunkPos, DimensionId, DistanceGraph, PerDimension, Search, Square,
};
use crate::ports::StoredProgress;
use crate::sim::protocol::{Attempt, BatchKey, BatchNews, Cause, ClientId, Demand, LiveSettings};

/// The waits before a batch that has failed is tried again.
const BACK_OFF: [Duration; 3] =
    [Duration::from_millis(50), Duration::from_millis(250), Duration::from_secs(1)];

/// Stored land goes first, since nothing stands in for it. But there may be hours of it.
const TURNS_PER_NEW_BATCH: u64 = 8;

/// How far one dimension has been generated.
#[derive(Default)]
pub(crate) struct Progress {
    /// The batches that have a tile.
    pub(crate) finished: DistanceGraph,
    /// Those of them that generation need not come to, and the ones that were given up.
    pub(crate) settled: DistanceGraph,
    /// The chunks that are saved whole, or will be.
    pub(crate) kept: DistanceGraph,
}

impl Progress {
    /// `finished` has the batches whose stored tiles are current.
    pub(crate) fn resume(stored: StoredProgress, mut finished: DistanceGraph) -> Self {
        finished.insert_all(&stored.tiles);
        Self { finished, settled: stored.tiles, kept: stored.chunks }
    }
}

struct ClientSearch {
    demand: Demand,
    /// `None` once it has been through its whole area.
    search: Option<Search>,
}

#[derive(Clone, Copy)]
struct Tries {
    failures: usize,
    cause: Cause,
}

enum Stage {
    Running { number: u64, deadline: Instant },
    BackingOff { until: Instant },
}

/// What is to be done with a batch that has been made.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Completion {
    /// `None` if clients have nothing to learn from it.
    pub(super) news: Option<BatchNews>,
    pub(super) is_settled: bool,
    /// Whether it counts as generation's progress.
    pub(super) is_first: bool,
    /// The chunks to save, if they were generated.
    pub(super) keep: u16,
}

pub(crate) struct Scheduler {
    settings: LiveSettings,
    hang_limit: Duration,
    progress: PerDimension<Progress>,
    clients: BTreeMap<ClientId, ClientSearch>,
    last_turn: ClientId,
    busy: FxHashMap<BatchKey, (Tries, Stage)>,
    running: usize,
    /// How many batches workers can take.
    pub(super) remote_capacity: usize,
    attempts: u64,
    /// Batches with changes that no tile shows, until someone looks at them.
    stale: BTreeSet<BatchKey>,
    /// Those that a client looks at, until `refresh_at`.
    stale_in_sight: BTreeSet<BatchKey>,
    refresh_at: Option<Instant>,
    /// Batches to make again, ahead of new ones and also in a pause.
    again: BTreeMap<BatchKey, Cause>,
    orders: Orders,
    pub(super) throttle: Throttle,
    throttled_until: Option<Instant>,
}

impl Scheduler {
    pub(crate) fn new(
        settings: LiveSettings,
        hang_limit: Duration,
        progress: Vec<Progress>,
    ) -> Self {
        Self {
            settings,
            hang_limit,
            progress: progress.into_iter().collect(),
            clients: BTreeMap::new(),
            last_turn: 0,
            busy: FxHashMap::default(),
            running: 0,
            remote_capacity: 0,
            attempts: 0,
            stale: BTreeSet::new(),
            stale_in_sight: BTreeSet::new(),
            refresh_at: None,
            again: BTreeMap::new(),
            orders: Orders::default(),
            throttle: Throttle::default(),
            throttled_until: None,
        }
    }

    pub(super) fn configure(&mut self, settings: LiveSettings) {
        self.settings = settings;
    }

    /// A client has come, moved or gone. Retries that nobody wants any more are dropped.
    pub(super) fn set_demand(&mut self, client: ClientId, demand: Option<Demand>, now: Instant) {
        match demand {
            Some(demand) if self.clients.get(&client).is_some_and(|it| it.demand == demand) => {
                return;
            }
            Some(demand) => drop(self.clients.insert(
                client,
                ClientSearch { demand, search: demand.generates.map(Search::new) },
            )),
            None => drop(self.clients.remove(&client)),
        }
        let (clients, progress) = (&self.clients, &self.progress);
        self.busy.retain(|key, (tries, stage)| {
            matches!(stage, Stage::Running { .. })
                || tries.cause != Cause::Generation
                || progress[key.0].finished.finished(key.1) != 0
                || any_covers(clients, *key, |demand| demand.generates)
        });
        let Some(Demand { dimension, sees, .. }) = demand else { return };
        let (first, last) = sees.bounds();
        let between = (dimension, first.batch())..=(dimension, last.batch());
        for key in self.stale.extract_if(between, |key| sees.chunks_in(key.1) != 0) {
            self.stale_in_sight.insert(key);
            self.refresh_at.get_or_insert(now);
        }
    }

    /// A dimension has been removed. The batches that are being made for it will be ignored.
    pub(super) fn forget(&mut self, dimension: DimensionId) {
        let own = self.busy.extract_if(|key, _| key.0 == dimension);
        self.running -=
            own.filter(|(_, (_, stage))| matches!(stage, Stage::Running { .. })).count();
        self.stale.retain(|key| key.0 != dimension);
        self.stale_in_sight.retain(|key| key.0 != dimension);
        self.again.retain(|key, _| key.0 != dimension);
        self.orders.forget(dimension);
        self.progress.all.remove(&dimension);
    }

    fn is_finished(&self, (dimension, batch): BatchKey) -> bool {
        self.progress[dimension].finished.finished(batch) != 0
    }

    fn is_settled(&self, (dimension, batch): BatchKey) -> bool {
        self.progress[dimension].settled.finished(batch) != 0
    }

    fn is_generated(&self, key: BatchKey) -> bool {
        self.is_finished(key) && self.is_settled(key)
    }

    /// Notes a change of blocks. True if that promotes a chunk that was only in a tile.
    pub(super) fn edited(&mut self, dimension: DimensionId, chunk: ChunkPos, now: Instant) -> bool {
        self.outdate((dimension, chunk.batch()), now);
        self.keep(dimension, chunk)
    }

    pub(super) fn outdate(&mut self, key: BatchKey, now: Instant) {
        // One that is in `stale` is in nobody's sight, or a demand would have taken it out.
        if self.stale.contains(&key) || !any_covers(&self.clients, key, |it| Some(it.sees)) {
            self.stale.insert(key);
            return;
        }
        self.stale_in_sight.insert(key);
        // The other half of the interval is for making the tiles and sending them.
        let wait = TICK * self.settings.lod.update_interval_ticks as u32 / 2;
        self.refresh_at.get_or_insert(now + wait);
    }

    /// How many batches have changes that no tile shows, and are in no client's sight.
    pub(super) fn stale_count(&self) -> usize {
        self.stale.len()
    }

    /// Notes that a player is near `square`, and returns how many chunks that promotes.
    pub(super) fn approached(&mut self, dimension: DimensionId, square: Square) -> u64 {
        let promoted: Vec<_> =
            square.chunks().filter(|chunk| self.keep(dimension, *chunk)).collect();
        for chunk in &promoted {
            self.again.entry((dimension, chunk.batch())).or_insert(Cause::Generation);
        }
        promoted.len() as u64
    }

    fn keep(&mut self, dimension: DimensionId, chunk: ChunkPos) -> bool {
        let kept = &mut self.progress[dimension].kept;
        let is_new = !kept.contains(chunk);
        kept.insert(chunk);
        is_new && self.is_generated((dimension, chunk.batch()))
    }

    /// The store has lost a finished batch's tile.
    pub(super) fn lost(&mut self, key: BatchKey) {
        if self.busy.get(&key).is_none_or(|(tries, _)| tries.cause != Cause::Refresh) {
            self.again.insert(key, Cause::Refresh);
        }
    }

    /// The batches in sight of `demand` whose tiles are about to be made again.
    pub(super) fn outdated_in(&self, demand: Demand) -> Vec<BatchPos> {
        let begun = self.busy.iter().map(|(key, (tries, _))| (key, &tries.cause));
        let refreshes = self.again.iter().chain(begun).filter(|it| *it.1 == Cause::Refresh);
        let all = self.stale_in_sight.iter().chain(refreshes.map(|(key, _)| key));
        let in_dimension = all.filter(|key| key.0 == demand.dimension);
        in_dimension.map(|key| key.1).filter(|batch| demand.sees.chunks_in(*batch) != 0).collect()
    }

    /// Makes the edits that are waiting due now.
    pub(super) fn hurry(&mut self, now: Instant) {
        self.refresh_at = self.refresh_at.map(|_| now);
    }

    /// The next batch to start, if the limits allow one.
    pub(super) fn next(&mut self, slowest_tps: Option<f64>, now: Instant) -> Option<Attempt> {
        if self.refresh_at.take_if(|at| *at <= now).is_some() {
            let seen = std::mem::take(&mut self.stale_in_sight);
            self.again.extend(seen.into_iter().map(|key| (key, Cause::Refresh)));
        }
        let has_room = self.has_room();
        let (settings, is_running) = (&self.settings.generation, !self.settings.paused);
        let has_work = is_running && self.clients.values().any(|client| client.search.is_some());
        self.throttle.observe(settings, slowest_tps.filter(|_| has_work), now);
        self.throttled_until = None;
        if !has_room {
            return None;
        }
        let is_due = |stage: &Stage| matches!(stage, Stage::BackingOff { until } if *until <= now);
        if let Some((key, (tries, _))) = self.busy.iter().find(|(_, (_, stage))| is_due(stage)) {
            return Some(self.begin(*key, *tries, now));
        }
        if self.busy.len() >= (settings.max_queue_size as usize / 16).max(1) {
            return None;
        }
        if let Some((&key, &cause)) =
            self.again.iter().find(|(key, _)| !self.busy.contains_key(key))
        {
            self.again.remove(&key);
            return Some(self.begin(key, Tries { failures: 0, cause }, now));
        }
        self.throttled_until = self.throttle.wait(settings, now).filter(|_| has_work);
        let may_generate = has_work && self.throttled_until.is_none();
        let (key, cause) = match self.attempts.is_multiple_of(TURNS_PER_NEW_BATCH) {
            true => self.next_new(may_generate, now).or_else(|| self.next_ordered(now)),
            false => self.next_ordered(now).or_else(|| self.next_new(may_generate, now)),
        }?;
        Some(self.begin(key, Tries { failures: 0, cause }, now))
    }

    fn next_new(&mut self, may_generate: bool, now: Instant) -> Option<(BatchKey, Cause)> {
        let key = may_generate.then(|| self.take_turn())??;
        self.throttle.start(&self.settings.generation, now);
        Some((key, Cause::Generation))
    }

    fn has_room(&self) -> bool {
        self.running < self.remote_capacity.max(self.settings.generation.max_active_tasks as usize)
    }

    /// The nearest open batch of the next client that has one.
    fn take_turn(&mut self) -> Option<BatchKey> {
        loop {
            let (later, earlier) = (self.clients.range(self.last_turn + 1..), self.clients.iter());
            self.last_turn = *later.chain(earlier).find(|(_, client)| client.search.is_some())?.0;
            let ClientSearch { demand, search } = self.clients.get_mut(&self.last_turn)?;
            let settled = &self.progress[demand.dimension].settled;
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

    fn begin(&mut self, batch: BatchKey, tries: Tries, now: Instant) -> Attempt {
        self.attempts += 1;
        self.running += 1;
        self.busy.insert(
            batch,
            (tries, Stage::Running { number: self.attempts, deadline: now + self.hang_limit }),
        );
        Attempt { batch, cause: tries.cause, number: self.attempts }
    }

    /// Takes an attempt back. `None` if it was taken back before, as hung.
    fn take_back(&mut self, attempt: Attempt) -> Option<Tries> {
        let (tries, Stage::Running { number, .. }) = *self.busy.get(&attempt.batch)? else {
            return None;
        };
        (number == attempt.number).then(|| {
            self.busy.remove(&attempt.batch);
            self.running -= 1;
            tries
        })
    }

    /// A batch outside generation's reach gets only its tile: the chunks that had to be generated
    /// for that are not saved. With `had_all_chunks` there were none.
    pub(super) fn succeeded(
        &mut self,
        attempt: Attempt,
        had_all_chunks: bool,
    ) -> Option<Completion> {
        let (cause, key) = (self.take_back(attempt)?.cause, attempt.batch);
        let (was_finished, was_generated) = (self.is_finished(key), self.is_generated(key));
        let is_in_reach = attempt.cause == Cause::Generation
            || any_covers(&self.clients, key, |demand| demand.generates);
        let is_settled = is_in_reach || had_all_chunks || self.is_settled(key);
        let Progress { finished, settled, kept } = &mut self.progress[key.0];
        finished.insert_batch(key.1, u16::MAX);
        if is_settled {
            settled.insert_batch(key.1, u16::MAX);
        }
        if (is_in_reach || was_generated) && self.settings.generation.save_normal_chunks {
            kept.insert_batch(key.1, u16::MAX);
        }
        let is_news = !was_finished || is_settled != was_generated;
        let news = match cause {
            Cause::Refresh => Some(BatchNews::Refreshed),
            _ => is_news.then_some(BatchNews::Finished),
        };
        let is_first = is_in_reach && !was_generated;
        Some(Completion { news, is_settled, is_first, keep: kept.finished(key.1) })
    }

    /// True if the batch is now given up.
    pub(super) fn failed(&mut self, attempt: Attempt, now: Instant) -> bool {
        let Some(tries) = self.take_back(attempt) else { return false };
        let Some(wait) = BACK_OFF.get(tries.failures) else {
            self.progress[attempt.batch.0].settled.insert_batch(attempt.batch.1, u16::MAX);
            return true;
        };
        let tries = Tries { failures: tries.failures + 1, ..tries };
        self.busy.insert(attempt.batch, (tries, Stage::BackingOff { until: now + *wait }));
        false
    }

    /// The attempts that have been out for too long.
    pub(super) fn hung(&self, now: Instant) -> Vec<Attempt> {
        let overdue = |(batch, (tries, stage)): (&BatchKey, &(Tries, Stage))| match *stage {
            Stage::Running { number, deadline } if deadline <= now => {
                Some(Attempt { batch: *batch, cause: tries.cause, number })
            }
            _ => None,
        };
        self.busy.iter().filter_map(overdue).collect()
    }

    /// When something becomes due with no message. `None` if it can sleep until one comes.
    pub(super) fn next_wake(&self) -> Option<Instant> {
        let stages = self.busy.values().filter_map(|(_, stage)| match stage {
            Stage::Running { deadline, .. } => Some(*deadline),
            Stage::BackingOff { until } => self.has_room().then_some(*until),
        });
        stages.chain(self.refresh_at).chain(self.throttled_until).min()
    }

    pub(super) fn is_idle(&self) -> bool {
        self.busy.is_empty()
    }
}

fn any_covers(
    clients: &BTreeMap<ClientId, ClientSearch>,
    (dimension, batch): BatchKey,
    area: impl Fn(&Demand) -> Option<Area>,
) -> bool {
    let demands =
        clients.values().map(|client| &client.demand).filter(|it| it.dimension == dimension);
    demands.filter_map(area).any(|area| area.chunks_in(batch) != 0)
}

//! The network actor's state machine: which tiles are built when, and who gets them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Unit;
use super::catalogue::{Cache, Progress};
use super::client::{Client, Wish};
use crate::env::{DimensionId, Env};
use crate::generation::{DistanceGraph, Search};
use crate::horizon::{BatchKey, BatchNews, ClientId, Demand, LiveSettings};
use crate::ports::{FastPath, Generator, LodFormat, Notice, Piece};
use crate::world::view::{Detail, MAX_TILE_LEVEL, PieceKey, View, tile_of};
use crate::world::{Area, BatchPos, ChunkPos};

const KEYS_PER_FORGET: usize = 16_384;
const MAX_BUILD_TRIES: u32 = 3;
/// The least that a client sees of a generator whose samples are final, unless it asks for less.
const FINAL_RADIUS: u32 = 128;

/// What the actor must do.
pub(super) enum Action {
    Send(ClientId, Arc<[u8]>),
    /// Build a unit from these finished batches, and from samples if the flag is set.
    Build(Unit, Vec<BatchPos>, bool),
    Demand(ClientId, Option<Demand>),
    /// Call [`Audience::retry`] in a while.
    RetryLater,
}

struct Building {
    /// It has changed since the build began.
    is_outdated: bool,
    tries: u32,
}

pub(super) struct Audience {
    format: Arc<dyn LodFormat>,
    settings: LiveSettings,
    /// By dimension.
    fast_paths: Vec<FastPath>,
    progress: Vec<Progress>,
    clients: BTreeMap<ClientId, Client>,
    demands: BTreeMap<ClientId, Demand>,
    cache: Cache,
    building: FxHashMap<Unit, Building>,
    /// The units whose last build failed, and why.
    failed: FxHashMap<Unit, String>,
    is_retry_due: bool,
    /// The tiles that have new batches and wait for the rest, so that each is replaced once.
    /// Each has one batch that it is known to wait for.
    unrefined: FxHashMap<Unit, BatchPos>,
    /// The clients for which something may have become possible.
    stirred: BTreeSet<ClientId>,
    actions: Vec<Action>,
}

impl Audience {
    pub(super) fn new(
        env: &Env,
        format: Arc<dyn LodFormat>,
        settings: LiveSettings,
        finished: Vec<DistanceGraph>,
    ) -> Self {
        let progress = |finished: DistanceGraph| Progress {
            settled: finished.clone(),
            finished,
            ranges: Vec::new(),
        };
        let fast_paths =
            env.dimension_ids().map(|id| env.dimension(id).generator.fast_path()).collect();
        let (clients, demands, cache, building, unrefined, stirred, actions) = Default::default();
        let progress = finished.into_iter().map(progress).collect();
        Self {
            format,
            settings,
            fast_paths,
            progress,
            clients,
            demands,
            cache,
            building,
            failed: FxHashMap::default(),
            is_retry_due: false,
            unrefined,
            stirred,
            actions,
        }
    }

    pub(super) fn cached_bytes(&self) -> usize {
        self.cache.bytes
    }

    pub(super) fn has_room_for(&self, wish: &Wish) -> bool {
        let remote = || self.clients.values().filter(|client| !client.wish.is_local).count();
        wish.is_local || remote() < self.settings.lod.max_clients as usize
    }

    pub(super) fn connect(
        &mut self,
        env: &Env,
        id: ClientId,
        wish: Wish,
        held: Vec<(PieceKey, u64)>,
    ) {
        self.clients.insert(id, Client::new(wish, held));
        self.review(env, &[id]);
    }

    pub(super) fn move_client(
        &mut self,
        env: &Env,
        id: ClientId,
        dimension: DimensionId,
        center: ChunkPos,
    ) {
        if let Some(client) = self.clients.get_mut(&id) {
            (client.wish.dimension, client.wish.center) = (dimension, center);
            self.review(env, &[id]);
        }
    }

    pub(super) fn disconnect(&mut self, env: &Env, id: ClientId) {
        self.clients.remove(&id);
        self.review(env, &[id]);
        if self.clients.is_empty() {
            self.cache = Cache::default();
        }
    }

    pub(super) fn configure(&mut self, env: &Env, settings: LiveSettings) {
        self.settings = settings;
        for client in self.clients.values_mut() {
            std::mem::take(&mut client.parked).into_iter().for_each(|tile| client.queue(tile));
        }
        self.review(env, &self.clients.keys().copied().collect::<Vec<_>>());
    }

    fn fast_path(&self, dimension: DimensionId) -> FastPath {
        match self.fast_paths[dimension.0] {
            FastPath::Preview if !self.settings.generation.fast_path => FastPath::None,
            other => other,
        }
    }

    fn plan(&self, env: &Env, wish: Wish) -> Option<(View, Demand)> {
        let (LiveSettings { generation, lod, .. }, Wish { dimension, center, .. }) =
            (&self.settings, wish);
        let (detail, usual_radius) = match self.fast_path(dimension) {
            FastPath::Final => (Detail::Tiles, lod.radius.max(FINAL_RADIUS)),
            _ => (wish.detail.unwrap_or(lod.detail), lod.radius),
        };
        let fast_path =
            if detail == Detail::Tiles { self.fast_path(dimension) } else { FastPath::None };
        let furthest = if fast_path == FastPath::None { generation.radius } else { u32::MAX };
        let radius = wish.radius.unwrap_or(usual_radius).min(furthest);
        let view =
            View { dimension: env.dimension(dimension).name.clone(), center, radius, detail };
        let generates = (generation.enabled && fast_path != FastPath::Final)
            .then(|| Area::disc(center, generation.radius));
        let demand = Demand { dimension, generates, sees: view.area() };
        (lod.enabled || !wish.is_local).then_some((view, demand))
    }

    /// Works out anew what these clients see and cause, and what that means for the others.
    fn review(&mut self, env: &Env, ids: &[ClientId]) {
        let mut demands_changed = false;
        for id in ids.iter().copied() {
            let (view, demand) =
                self.clients.get(&id).and_then(|client| self.plan(env, client.wish)).unzip();
            self.clients.entry(id).and_modify(|client| client.set_view(view));
            self.stirred.insert(id);
            if self.demands.get(&id) != demand.as_ref() {
                self.demands.remove(&id);
                self.clients.entry(id).and_modify(|client| client.outdated = None);
                self.demands.extend(demand.map(|demand| (id, demand)));
                self.actions.push(Action::Demand(id, demand));
                demands_changed = true;
            }
        }
        if demands_changed {
            self.progress.iter_mut().for_each(|progress| progress.ranges.clear());
            for demand in self.demands.values() {
                self.progress[demand.dimension.0].ranges.extend(demand.generates);
            }
            self.unrefined
                .keys()
                .copied()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|unit| self.refine(unit));
        }
    }

    pub(super) fn await_refreshes(&mut self, id: ClientId, demand: Demand, batches: Vec<BatchPos>) {
        if self.demands.get(&id) == Some(&demand) {
            self.clients
                .entry(id)
                .and_modify(|it| it.outdated = Some(batches.into_iter().collect()));
            self.stirred.insert(id);
        }
    }

    pub(super) fn hear(&mut self, (dimension, batch): BatchKey, news: BatchNews) {
        let progress = &mut self.progress[dimension.0];
        progress.settled.insert_batch(batch, u16::MAX);
        progress.finished.insert_batch(batch, if news == BatchNews::Failed { 0 } else { u16::MAX });
        for tile in (0..=MAX_TILE_LEVEL).map(|level| tile_of(batch, level)) {
            let unit = Unit { dimension, tile, is_full: false };
            match news {
                BatchNews::Refreshed => {
                    self.unrefined.remove(&unit);
                    self.invalidate(unit);
                }
                _ => self.refine(unit),
            }
        }
        let in_dimension = self.clients.iter_mut().filter(|(_, it)| it.wish.dimension == dimension);
        for (id, client) in in_dimension.filter(|_| news != BatchNews::Finished) {
            if client.outdated.as_mut().is_some_and(|outdated| outdated.remove(&batch)) {
                self.stirred.insert(*id);
            }
        }
        // An edit's light can reach into the batches around it.
        let reach = i32::from(news == BatchNews::Refreshed);
        for (dx, dz) in (-reach..=reach).flat_map(|dx| (-reach..=reach).map(move |dz| (dx, dz))) {
            let tile = tile_of(BatchPos::new(batch.x + dx, batch.z + dz), 0);
            self.invalidate(Unit { dimension, tile, is_full: true });
        }
    }

    /// Has the tiles that may hold samples built again, when they are next wanted.
    pub(super) fn resample(&mut self, dimension: DimensionId) {
        let known = self.cache.units().chain(self.building.keys().copied());
        let stale: Vec<_> = known.filter(|it| it.dimension == dimension && !it.is_full).collect();
        stale.into_iter().for_each(|unit| self.invalidate(unit));
    }

    /// Has `unit` built again, unless it is wanted and more of its batches are coming.
    fn refine(&mut self, unit: Unit) {
        let progress = &self.progress[unit.dimension.0];
        let known = self.unrefined.remove(&unit).filter(|batch| progress.is_coming(*batch));
        let is_wanted = self.clients.values().any(|client| client.wants(unit));
        match is_wanted.then(|| known.or_else(|| progress.coming_in(unit.tile))).flatten() {
            Some(batch) => drop(self.unrefined.insert(unit, batch)),
            None => self.invalidate(unit),
        }
    }

    fn invalidate(&mut self, unit: Unit) {
        self.cache.remove(unit);
        self.building.entry(unit).and_modify(|building| building.is_outdated = true);
        for (id, client) in self.clients.iter_mut().filter(|(_, client)| client.wants(unit)) {
            client.queue(unit.tile);
            self.stirred.insert(*id);
        }
    }

    /// `None` if tiles were lost: those are made again, which invalidates the unit.
    pub(super) fn built(&mut self, unit: Unit, pieces: Option<Result<Vec<Piece>, String>>) {
        let Some(Building { is_outdated, tries }) = self.building.remove(&unit) else { return };
        let pieces: Arc<[Piece]> = match pieces {
            Some(Ok(pieces)) => {
                self.failed.remove(&unit);
                pieces.into()
            }
            Some(Err(_)) if tries < MAX_BUILD_TRIES => return self.build(unit, tries + 1),
            Some(Err(reason)) => {
                if !std::mem::replace(&mut self.is_retry_due, true) {
                    tracing::warn!(
                        reason,
                        "distant terrain cannot be built, and will be tried again"
                    );
                    self.actions.push(Action::RetryLater);
                }
                self.failed.insert(unit, reason);
                Arc::default()
            }
            None => Arc::default(),
        };
        for (id, client) in self.clients.iter_mut().filter(|(_, client)| client.wants(unit)) {
            if client.awaited.remove(&unit.tile) {
                offer(*id, client, &pieces, &mut self.actions);
                client.parked.extend(pieces.is_empty().then_some(unit.tile));
                self.stirred.insert(*id);
            }
        }
        // Even an outdated build is sent, or a place that always changes would never arrive.
        if is_outdated {
            self.invalidate(unit);
        } else if !pieces.is_empty() {
            self.cache.insert(unit, pieces);
        }
    }

    /// Has the units that failed built again, if they are still wanted.
    pub(super) fn retry(&mut self) {
        self.is_retry_due = false;
        self.failed.retain(|unit, _| self.clients.values().any(|client| client.wants(*unit)));
        self.failed
            .keys()
            .copied()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|it| self.invalidate(it));
    }

    /// Why a client lacks something that it wants, if that could not be built.
    pub(super) fn failure(&self) -> Option<&String> {
        let is_wanted = |unit| self.clients.values().any(|client| client.wants(unit));
        self.failed.iter().find_map(|(unit, reason)| is_wanted(*unit).then_some(reason))
    }

    pub(super) fn delivered(&mut self, id: ClientId) {
        self.clients.entry(id).and_modify(|client| client.frames_out -= 1);
        self.stirred.insert(id);
    }

    /// All that there is to do now.
    pub(super) fn take_actions(&mut self) -> Vec<Action> {
        while let Some(id) = self.stirred.pop_first() {
            if let Some(mut client) = self.clients.remove(&id) {
                self.serve(id, &mut client);
                self.clients.insert(id, client);
            }
        }
        std::mem::take(&mut self.actions)
    }

    fn serve(&mut self, id: ClientId, client: &mut Client) {
        let Some(view) = client.view.clone().filter(|_| client.has_room()) else { return };
        if client.learns_view() {
            self.tell(id, client, &Notice::View(&view));
        }
        while let Some(tile) = client.next_tile() {
            let unit = client.unit(tile);
            if let Some(pieces) = self.cache.get(unit) {
                offer(id, client, &pieces, &mut self.actions);
            } else if self.building.contains_key(&unit) || self.try_build(unit) {
                client.awaited.insert(tile);
            } else {
                client.parked.insert(tile);
            }
        }
        for keys in client.take_surplus().chunks(KEYS_PER_FORGET) {
            self.tell(id, client, &Notice::Forget(&view.dimension, keys));
        }
        if !client.knows_it_is_current
            && client.is_served()
            && !self.failed.keys().any(|unit| client.wants(*unit))
            && !self.is_more_coming(id, client, &view)
        {
            client.knows_it_is_current = true;
            self.tell(id, client, &Notice::UpToDate(&view.dimension));
        }
    }

    fn is_more_coming(&self, id: ClientId, client: &Client, view: &View) -> bool {
        let generates = self.demands.get(&id).is_some_and(|demand| demand.generates.is_some());
        let near = Area::disc(view.center, view.radius.min(self.settings.generation.radius));
        let is_unfinished =
            || Search::new(near).next(&self.progress[client.wish.dimension.0].settled).is_some();
        generates
            && !self.settings.paused
            && (self.unrefined.keys().any(|unit| client.wants(*unit)) || is_unfinished())
    }

    fn tell(&mut self, id: ClientId, client: &mut Client, notice: &Notice<'_>) {
        client.frames_out += 1;
        self.actions.push(Action::Send(id, self.format.notice(notice)));
    }

    /// Without samples a tile waits for all its batches that are coming.
    fn try_build(&mut self, unit: Unit) -> bool {
        let progress = &self.progress[unit.dimension.0];
        if unit.is_full || self.fast_path(unit.dimension) == FastPath::None {
            let coming = progress.coming_in(unit.tile);
            self.unrefined
                .extend(coming.filter(|_| unit.tile.level > 0).map(|batch| (unit, batch)));
            if coming.is_some() || progress.finished_in(unit.tile).next().is_none() {
                return false;
            }
        }
        self.build(unit, 1);
        true
    }

    fn build(&mut self, unit: Unit, tries: u32) {
        self.building.insert(unit, Building { is_outdated: false, tries });
        let finished = self.progress[unit.dimension.0].finished_in(unit.tile).collect();
        self.actions.push(Action::Build(
            unit,
            finished,
            self.fast_path(unit.dimension) != FastPath::None,
        ));
    }
}

fn offer(id: ClientId, client: &mut Client, pieces: &[Piece], actions: &mut Vec<Action>) {
    for piece in pieces {
        if client.takes(piece) {
            client.frames_out += 1;
            actions.push(Action::Send(id, piece.frame.clone()));
        }
    }
}

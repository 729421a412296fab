//! Which tiles are built when, and who gets them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::catalogue::{Cache, Progress};
use super::client::Client;
use crate::model::view::{Detail, MAX_TILE_LEVEL, PieceKey, TileKey, View, tile_of};
use crate::model::{
    Area, BatchPos, ChunkPos, DimensionId, DistanceGraph, PerDimension, Search, Standing,
};
use crate::ports::{FastPath, Notice, Piece};
use crate::sim::protocol::{
    BatchKey, BatchNews, BuildKey, ClientId, ClientRequest, Demand, LiveSettings,
};
use crate::sim::sources::Sources;

const KEYS_PER_FORGET: usize = 16_384;
const MAX_BUILD_TRIES: u32 = 3;
/// The least that a client sees of a generator whose samples are final, unless it asks for less.
const FINAL_RADIUS: u32 = 128;

/// What the actor must do.
pub(super) enum Step {
    Send(ClientId, Arc<[u8]>),
    /// Build from these finished batches, and from samples if the flag is set.
    Build(BuildKey, Vec<BatchPos>, bool),
    Demand(ClientId, Option<Demand>),
    /// Call [`TileScheduler::retry`] in a while.
    RetryLater,
    DimensionRemoved(DimensionId),
}

struct Building {
    /// It has changed since the build began.
    is_outdated: bool,
    tries: u32,
}

pub(super) struct TileScheduler {
    sources: Arc<Sources>,
    pub(super) settings: LiveSettings,
    progress: PerDimension<Progress>,
    clients: BTreeMap<ClientId, Client>,
    demands: BTreeMap<ClientId, Demand>,
    cache: Cache,
    building: FxHashMap<BuildKey, Building>,
    /// The builds whose last try failed, and why.
    failed: FxHashMap<BuildKey, String>,
    is_retry_due: bool,
    /// The tiles that have new batches and wait for the rest, so that each is replaced once.
    /// Each has one batch that it is known to wait for.
    unrefined: FxHashMap<BuildKey, BatchPos>,
    /// The clients for which something may have become possible.
    to_serve: BTreeSet<ClientId>,
    steps: Vec<Step>,
}

impl TileScheduler {
    pub(super) fn new(
        sources: Arc<Sources>,
        settings: LiveSettings,
        finished: Vec<DistanceGraph>,
    ) -> Self {
        let progress = |finished: DistanceGraph| Progress {
            settled: finished.clone(),
            finished,
            ranges: Vec::new(),
        };
        Self {
            sources,
            settings,
            progress: finished.into_iter().map(progress).collect(),
            clients: BTreeMap::new(),
            demands: BTreeMap::new(),
            cache: Cache::default(),
            building: FxHashMap::default(),
            failed: FxHashMap::default(),
            is_retry_due: false,
            unrefined: FxHashMap::default(),
            to_serve: BTreeSet::new(),
            steps: Vec::new(),
        }
    }

    pub(super) fn finished_in(&self, dimension: DimensionId, tile: TileKey) -> Vec<BatchPos> {
        self.progress[dimension].finished_in(tile).collect()
    }

    pub(super) fn cached_bytes(&self) -> usize {
        self.cache.bytes
    }

    pub(super) fn has_room_for(&self, request: &ClientRequest) -> bool {
        let remote = || self.clients.values().filter(|client| !client.request.is_local).count();
        request.is_local || remote() < self.settings.lod.max_clients as usize
    }

    pub(super) fn connect(
        &mut self,
        id: ClientId,
        request: ClientRequest,
        held: Vec<(PieceKey, u64)>,
    ) {
        self.clients.insert(id, Client::new(request, held));
        self.review(&[id]);
    }

    pub(super) fn move_client(&mut self, id: ClientId, dimension: DimensionId, center: ChunkPos) {
        if let Some(client) = self.clients.get_mut(&id) {
            (client.request.dimension, client.request.center) = (dimension, center);
            self.review(&[id]);
        }
    }

    pub(super) fn disconnect(&mut self, id: ClientId) {
        self.clients.remove(&id);
        self.review(&[id]);
        if self.clients.is_empty() {
            self.cache = Cache::default();
        }
    }

    pub(super) fn configure(&mut self, settings: LiveSettings) {
        self.settings = settings;
        for client in self.clients.values_mut() {
            std::mem::take(&mut client.parked).into_iter().for_each(|tile| client.queue(tile));
        }
        self.review(&self.clients.keys().copied().collect::<Vec<_>>());
    }

    fn fast_path(&self, dimension: DimensionId) -> FastPath {
        match self.sources.fast_path(dimension) {
            FastPath::Preview if !self.settings.generation.fast_path => FastPath::None,
            other => other,
        }
    }

    fn plan(&self, request: ClientRequest) -> Option<(View, Demand)> {
        let (LiveSettings { generation, lod, .. }, ClientRequest { dimension, center, .. }) =
            (&self.settings, request);
        let (detail, usual_radius) = match self.fast_path(dimension) {
            FastPath::Final => (Detail::Tiles, lod.radius.max(FINAL_RADIUS)),
            _ => (request.detail.unwrap_or(lod.detail), lod.radius),
        };
        let fast_path =
            if detail == Detail::Tiles { self.fast_path(dimension) } else { FastPath::None };
        let furthest = if fast_path == FastPath::None { generation.radius } else { u32::MAX };
        let radius = request.radius.unwrap_or(usual_radius).min(furthest);
        let view =
            View { dimension: self.sources.dimensions.name(dimension), center, radius, detail };
        let generates = (generation.enabled && fast_path != FastPath::Final)
            .then(|| Area::disc(center, generation.radius));
        let demand = Demand { dimension, generates, sees: view.area() };
        let exists = self.sources.dimensions.standing(dimension) != Standing::Closed;
        (exists && (lod.enabled || !request.is_local)).then_some((view, demand))
    }

    /// Works out anew what these clients see and cause, and what that means for the others.
    fn review(&mut self, ids: &[ClientId]) {
        let mut demands_changed = false;
        for id in ids.iter().copied() {
            let (view, demand) =
                self.clients.get(&id).and_then(|client| self.plan(client.request)).unzip();
            self.clients.entry(id).and_modify(|client| client.set_view(view));
            self.to_serve.insert(id);
            if self.demands.get(&id) != demand.as_ref() {
                self.demands.remove(&id);
                self.clients.entry(id).and_modify(|client| client.outdated = None);
                self.demands.extend(demand.map(|demand| (id, demand)));
                self.steps.push(Step::Demand(id, demand));
                demands_changed = true;
            }
        }
        if demands_changed {
            self.progress.all.values_mut().for_each(|progress| progress.ranges.clear());
            for demand in self.demands.values() {
                self.progress[demand.dimension].ranges.extend(demand.generates);
            }
            self.unrefined
                .keys()
                .copied()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|build| self.refine(build));
        }
    }

    pub(super) fn await_refreshes(&mut self, id: ClientId, demand: Demand, batches: Vec<BatchPos>) {
        if self.demands.get(&id) == Some(&demand) {
            self.clients
                .entry(id)
                .and_modify(|it| it.outdated = Some(batches.into_iter().collect()));
            self.to_serve.insert(id);
        }
    }

    pub(super) fn hear(&mut self, (dimension, batch): BatchKey, news: BatchNews) {
        let progress = &mut self.progress[dimension];
        progress.settled.insert_batch(batch, u16::MAX);
        progress.finished.insert_batch(batch, if news == BatchNews::Failed { 0 } else { u16::MAX });
        for tile in (0..=MAX_TILE_LEVEL).map(|level| tile_of(batch, level)) {
            let build = BuildKey { dimension, tile, is_full: false };
            match news {
                BatchNews::Refreshed => {
                    self.unrefined.remove(&build);
                    self.invalidate(build);
                }
                _ => self.refine(build),
            }
        }
        let in_dimension =
            self.clients.iter_mut().filter(|(_, it)| it.request.dimension == dimension);
        for (id, client) in in_dimension.filter(|_| news != BatchNews::Finished) {
            if client.outdated.as_mut().is_some_and(|outdated| outdated.remove(&batch)) {
                self.to_serve.insert(*id);
            }
        }
        // An edit's light can reach into the batches around it.
        let reach = i32::from(news == BatchNews::Refreshed);
        for (dx, dz) in (-reach..=reach).flat_map(|dx| (-reach..=reach).map(move |dz| (dx, dz))) {
            let tile = tile_of(BatchPos::new(batch.x + dx, batch.z + dz), 0);
            self.invalidate(BuildKey { dimension, tile, is_full: true });
        }
    }

    /// A dimension has been removed. Its clients see nothing until they move to another.
    pub(super) fn forget(&mut self, dimension: DimensionId) {
        let own = self.clients.iter().filter(|(_, it)| it.request.dimension == dimension);
        self.review(&own.map(|(id, _)| *id).collect::<Vec<_>>());
        let cached: Vec<_> = self.cache.builds().filter(|it| it.dimension == dimension).collect();
        cached.into_iter().for_each(|build| self.cache.remove(build));
        self.building.retain(|build, _| build.dimension != dimension);
        self.failed.retain(|build, _| build.dimension != dimension);
        self.unrefined.retain(|build, _| build.dimension != dimension);
        self.progress.all.remove(&dimension);
        self.steps.push(Step::DimensionRemoved(dimension));
    }

    /// Has the tiles that may hold samples built again, when they are next wanted.
    pub(super) fn resample(&mut self, dimension: DimensionId) {
        let known = self.cache.builds().chain(self.building.keys().copied());
        let stale: Vec<_> = known.filter(|it| it.dimension == dimension && !it.is_full).collect();
        stale.into_iter().for_each(|build| self.invalidate(build));
    }

    /// Has `build` done again, unless it is wanted and more of its batches are coming.
    fn refine(&mut self, build: BuildKey) {
        let progress = &self.progress[build.dimension];
        let known = self.unrefined.remove(&build).filter(|batch| progress.is_coming(*batch));
        let is_wanted = self.clients.values().any(|client| client.wants(build));
        match is_wanted.then(|| known.or_else(|| progress.coming_in(build.tile))).flatten() {
            Some(batch) => drop(self.unrefined.insert(build, batch)),
            None => self.invalidate(build),
        }
    }

    fn invalidate(&mut self, build: BuildKey) {
        self.cache.remove(build);
        self.building.entry(build).and_modify(|building| building.is_outdated = true);
        for (id, client) in self.clients.iter_mut().filter(|(_, client)| client.wants(build)) {
            client.queue(build.tile);
            self.to_serve.insert(*id);
        }
    }

    /// `None` if tiles were lost: those are made again, which invalidates the build.
    pub(super) fn built(&mut self, build: BuildKey, pieces: Option<Result<Vec<Piece>, String>>) {
        let Some(Building { is_outdated, tries }) = self.building.remove(&build) else { return };
        let pieces: Arc<[Piece]> = match pieces {
            Some(Ok(pieces)) => {
                self.failed.remove(&build);
                pieces.into()
            }
            Some(Err(_)) if tries < MAX_BUILD_TRIES => return self.build(build, tries + 1),
            Some(Err(reason)) => {
                if !std::mem::replace(&mut self.is_retry_due, true) {
                    tracing::warn!(
                        reason,
                        "distant terrain cannot be built, and will be tried again"
                    );
                    self.steps.push(Step::RetryLater);
                }
                self.failed.insert(build, reason);
                Arc::default()
            }
            None => Arc::default(),
        };
        for (id, client) in self.clients.iter_mut().filter(|(_, client)| client.wants(build)) {
            if client.awaited.remove(&build.tile) {
                offer(*id, client, &pieces, &mut self.steps);
                client.parked.extend(pieces.is_empty().then_some(build.tile));
                self.to_serve.insert(*id);
            }
        }
        // Even an outdated build is sent, or a place that always changes would never arrive.
        if is_outdated {
            self.invalidate(build);
        } else if !pieces.is_empty() {
            self.cache.insert(build, pieces);
        }
    }

    /// Has the builds that failed tried again, if they are still wanted.
    pub(super) fn retry(&mut self) {
        self.is_retry_due = false;
        self.failed.retain(|build, _| self.clients.values().any(|client| client.wants(*build)));
        self.failed
            .keys()
            .copied()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|it| self.invalidate(it));
    }

    /// Why a client lacks something that it wants, if that could not be built.
    pub(super) fn failure(&self) -> Option<&String> {
        let is_wanted = |build| self.clients.values().any(|client| client.wants(build));
        self.failed.iter().find_map(|(build, reason)| is_wanted(*build).then_some(reason))
    }

    pub(super) fn delivered(&mut self, id: ClientId) {
        self.clients.entry(id).and_modify(|client| client.frames_out -= 1);
        self.to_serve.insert(id);
    }

    /// All that there is to do now.
    pub(super) fn take_steps(&mut self) -> Vec<Step> {
        while let Some(id) = self.to_serve.pop_first() {
            if let Some(mut client) = self.clients.remove(&id) {
                self.serve(id, &mut client);
                self.clients.insert(id, client);
            }
        }
        std::mem::take(&mut self.steps)
    }

    fn serve(&mut self, id: ClientId, client: &mut Client) {
        let Some(view) = client.view.clone().filter(|_| client.has_room()) else { return };
        if client.learns_view() {
            self.tell(id, client, &Notice::View(&view));
        }
        while let Some(tile) = client.next_tile() {
            let build = client.build_key(tile);
            if let Some(pieces) = self.cache.get(build) {
                offer(id, client, &pieces, &mut self.steps);
            } else if self.building.contains_key(&build) || self.try_build(build) {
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
            && !self.failed.keys().any(|build| client.wants(*build))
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
            || Search::new(near).next(&self.progress[client.request.dimension].settled).is_some();
        generates
            && !self.settings.paused
            && (self.unrefined.keys().any(|build| client.wants(*build)) || is_unfinished())
    }

    fn tell(&mut self, id: ClientId, client: &mut Client, notice: &Notice<'_>) {
        client.frames_out += 1;
        self.steps.push(Step::Send(id, self.sources.format.notice(notice)));
    }

    /// Without samples a tile waits for all its batches that are coming.
    fn try_build(&mut self, build: BuildKey) -> bool {
        let progress = &self.progress[build.dimension];
        if build.is_full || self.fast_path(build.dimension) == FastPath::None {
            let coming = progress.coming_in(build.tile);
            self.unrefined
                .extend(coming.filter(|_| build.tile.level > 0).map(|batch| (build, batch)));
            if coming.is_some() || progress.finished_in(build.tile).next().is_none() {
                return false;
            }
        }
        self.build(build, 1);
        true
    }

    fn build(&mut self, build: BuildKey, tries: u32) {
        self.building.insert(build, Building { is_outdated: false, tries });
        let finished = self.finished_in(build.dimension, build.tile);
        self.steps.push(Step::Build(
            build,
            finished,
            self.fast_path(build.dimension) != FastPath::None,
        ));
    }
}

fn offer(id: ClientId, client: &mut Client, pieces: &[Piece], steps: &mut Vec<Step>) {
    for piece in pieces {
        if client.takes(piece) {
            client.frames_out += 1;
            steps.push(Step::Send(id, piece.frame.clone()));
        }
    }
}

//! Which tiles are built when, and who gets them.

mod builds;
mod stored;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use self::builds::Building;
use self::stored::Ordered;
use super::cache::Cache;
use super::client::Client;
use super::progress::Progress;
use crate::model::view::{Detail, PieceKey, TileKey, View};
use crate::model::{Area, BatchPos, ChunkPos, DimensionId, PerDimension, Search, Standing};
use crate::ports::{FastPath, Notice, Piece};
use crate::sim::protocol::{BuildKey, ClientId, ClientRequest, Demand, LiveSettings, Reply};
use crate::sim::sources::{Sources, TileParts};

const KEYS_PER_FORGET: usize = 16_384;
/// The least that a client sees of a generator whose samples are final, unless it asks for less.
const FINAL_RADIUS: u32 = 128;
/// How far whole chunks in a game's own form are sent where generation does not reach.
const STORED_RADIUS: u32 = 256;
/// How many builds a client may wait for: enough to keep the workers from idling.
const BUILDS_AHEAD: usize = 16;
/// With this many under way, each client may wait for only a few. So all take short turns.
const CROWDED_BUILDS: usize = 64;
const BUILDS_AHEAD_IN_A_CROWD: usize = 2;

/// What the actor must do.
pub(super) enum Step {
    Send {
        client: ClientId,
        bytes: Arc<[u8]>,
        is_replacement: bool,
    },
    Answer(Reply<Result<Piece, String>>, Result<Piece, String>),
    BuildTile(BuildKey, TileParts, Weak<()>),
    BuildChunks(BuildKey, Weak<()>),
    /// Have these stored batches of a tile reduced, for clients or else for a map.
    Order(BuildKey, Vec<BatchPos>, Option<Weak<()>>),
    Demand(ClientId, Option<Demand>),
    /// Call [`TileScheduler::retry`] in a while.
    RetryLater,
    DimensionRemoved(DimensionId),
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
    /// The tiles that are not built until their stored batches are.
    ordered: FxHashMap<BuildKey, Ordered>,
    /// The clients for which something may have become possible.
    to_serve: BTreeSet<ClientId>,
    steps: Vec<Step>,
}

impl TileScheduler {
    pub(super) fn new(
        sources: Arc<Sources>,
        settings: LiveSettings,
        progress: Vec<Progress>,
    ) -> Self {
        Self {
            sources,
            settings,
            progress: progress.into_iter().collect(),
            clients: BTreeMap::new(),
            demands: BTreeMap::new(),
            cache: Cache::default(),
            building: FxHashMap::default(),
            failed: FxHashMap::default(),
            is_retry_due: false,
            unrefined: FxHashMap::default(),
            ordered: FxHashMap::default(),
            to_serve: BTreeSet::new(),
            steps: Vec::new(),
        }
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
        self.review(id);
    }

    pub(super) fn move_client(&mut self, id: ClientId, dimension: DimensionId, center: ChunkPos) {
        if let Some(client) = self.clients.get_mut(&id) {
            (client.request.dimension, client.request.center) = (dimension, center);
            self.review(id);
        }
    }

    pub(super) fn disconnect(&mut self, id: ClientId) {
        self.clients.remove(&id);
        self.review(id);
        if self.clients.is_empty() {
            self.cache = Cache::default();
        }
    }

    pub(super) fn configure(&mut self, settings: LiveSettings) {
        self.settings = settings;
        for client in self.clients.values_mut() {
            std::mem::take(&mut client.parked).into_iter().for_each(|tile| client.queue(tile));
        }
        Vec::from_iter(self.clients.keys().copied()).into_iter().for_each(|id| self.review(id));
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
            _ if request.takes_own_form => (Detail::Full, lod.radius),
            FastPath::Final => (Detail::Tiles, lod.radius.max(FINAL_RADIUS)),
            _ => (request.detail.unwrap_or(lod.detail), lod.radius),
        };
        let fast_path =
            if detail == Detail::Tiles { self.fast_path(dimension) } else { FastPath::None };
        let furthest = match fast_path {
            FastPath::None if request.takes_own_form => generation.radius.max(STORED_RADIUS),
            FastPath::None => generation.radius,
            _ => u32::MAX,
        };
        let radius = request.radius.unwrap_or(usual_radius).min(furthest);
        let view =
            View { dimension: self.sources.dimensions.name(dimension), center, radius, detail };
        let generates = (generation.enabled && fast_path != FastPath::Final)
            .then(|| Area::disc(center, generation.radius));
        let demand = Demand { dimension, generates, sees: view.area() };
        let exists = self.sources.dimensions.standing(dimension) != Standing::Closed;
        (exists && (lod.enabled || !request.is_local)).then_some((view, demand))
    }

    /// Works out anew what a client sees and causes, and what that means for the others.
    fn review(&mut self, id: ClientId) {
        let (view, demand) = self.clients.get(&id).and_then(|it| self.plan(it.request)).unzip();
        self.clients.entry(id).and_modify(|client| client.set_view(view));
        self.to_serve.insert(id);
        if self.demands.get(&id) == demand.as_ref() {
            return;
        }
        let old = self.demands.remove(&id);
        self.demands.extend(demand.map(|demand| (id, demand)));
        self.clients.entry(id).and_modify(|client| client.outdated = None);
        self.steps.push(Step::Demand(id, demand));
        if let Some(Demand { dimension, generates: Some(area), .. }) = demand {
            self.progress[dimension].add_range(area);
        }
        if let Some(Demand { dimension, generates: Some(area), .. }) = old
            && self.progress[dimension].remove_range(area)
        {
            self.refine_within(dimension, area);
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

    /// A dimension has been removed. Its clients see nothing until they move to another.
    pub(super) fn forget(&mut self, dimension: DimensionId) {
        let own = self.clients.iter().filter(|(_, it)| it.request.dimension == dimension);
        Vec::from_iter(own.map(|(id, _)| *id)).into_iter().for_each(|id| self.review(id));
        let cached: Vec<_> = self.cache.builds().filter(|it| it.dimension == dimension).collect();
        cached.into_iter().for_each(|build| self.cache.remove(build));
        self.building.retain(|build, _| build.dimension != dimension);
        self.failed.retain(|build, _| build.dimension != dimension);
        self.unrefined.retain(|build, _| build.dimension != dimension);
        self.ordered.retain(|build, _| build.dimension != dimension);
        self.progress.all.remove(&dimension);
        self.steps.push(Step::DimensionRemoved(dimension));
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
        while let Some(tile) = client.next_tile(self.builds_ahead()) {
            self.provide(id, client, tile);
        }
        for keys in client.take_surplus().chunks(KEYS_PER_FORGET) {
            self.tell(id, client, &Notice::Forget(&view.dimension, keys));
        }
        if !client.knows_it_is_current
            && !client.request.takes_own_form
            && client.is_served()
            && !self.failed.keys().any(|build| client.wants(*build))
            && !self.is_more_coming(id, client, &view)
        {
            client.knows_it_is_current = true;
            self.tell(id, client, &Notice::UpToDate(&view.dimension));
        }
    }

    fn builds_ahead(&self) -> usize {
        if self.building.len() < CROWDED_BUILDS { BUILDS_AHEAD } else { BUILDS_AHEAD_IN_A_CROWD }
    }

    /// Sends `tile`, or has `client` wait for whatever it lacks.
    fn provide(&mut self, id: ClientId, client: &mut Client, tile: TileKey) {
        let build = client.build_key(tile);
        // It is let go only after the next is taken, so that the order is not cancelled in between.
        let _earlier = client.ordered.remove(&tile);
        if let Some(pieces) = self.cache.get(build) {
            offer(id, client, &pieces, &mut self.steps);
        } else if let Some(interest) = self.order_stored(build) {
            client.ordered.insert(tile, interest);
        } else if let Some(interest) = self.join_build(build).or_else(|| self.try_build(build)) {
            client.awaited.insert(tile, interest);
        } else {
            client.parked.insert(tile);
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
        if !client.request.takes_own_form {
            client.frames_out += 1;
            let bytes = self.sources.format.notice(notice);
            self.steps.push(Step::Send { client: id, bytes, is_replacement: false });
        }
    }
}

fn offer(id: ClientId, client: &mut Client, pieces: &[Piece], steps: &mut Vec<Step>) {
    for piece in pieces {
        if let Some(is_replacement) = client.takes(piece) {
            client.frames_out += 1;
            steps.push(Step::Send { client: id, bytes: piece.frame.clone(), is_replacement });
        }
    }
}

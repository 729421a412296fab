//! What one client has, and what it is still to get.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::view::{Detail, PieceKey, TileKey, View, tile_of};
use crate::model::{BatchPos, DimensionId};
use crate::ports::Piece;
use crate::sim::protocol::{BuildKey, ClientRequest, Form, Interest};

/// How many frames may be on their way to a client. Then nothing more is built for it.
const WINDOW_FRAMES: usize = 32;
/// A client in a game's own form keeps this many chunks that it has left behind, so that walking to
/// and fro does not have them sent again.
const SPARE_CHUNKS: usize = 8192;

pub(super) struct Client {
    pub(super) request: ClientRequest,
    /// `None` while it is to get nothing.
    pub(super) view: Option<View>,
    knows_view: bool,
    pub(super) knows_it_is_current: bool,
    /// The batches that were edited before it came to see them, until they are made again.
    /// `None` until generation has said which they are.
    pub(super) outdated: Option<FxHashSet<BatchPos>>,
    wants: FxHashSet<TileKey>,
    /// Nearest first.
    todo: BTreeSet<(i64, TileKey)>,
    /// Wanted, and being built.
    pub(super) awaited: FxHashMap<TileKey, Interest>,
    /// Wanted, with nothing to build them from yet.
    pub(super) parked: FxHashSet<TileKey>,
    /// Wanted, once their stored batches have tiles.
    pub(super) ordered: FxHashMap<TileKey, Interest>,
    held: FxHashMap<PieceKey, u64>,
    /// The dimension and the detail of `held`.
    held_as: Option<(DimensionId, Detail)>,
    may_hold_surplus: bool,
    pub(super) frames_out: usize,
}

impl Client {
    pub(super) fn new(request: ClientRequest, held: Vec<(PieceKey, u64)>) -> Self {
        Self {
            request,
            view: None,
            knows_view: false,
            knows_it_is_current: false,
            outdated: None,
            wants: FxHashSet::default(),
            todo: BTreeSet::new(),
            awaited: FxHashMap::default(),
            ordered: FxHashMap::default(),
            parked: FxHashSet::default(),
            held: held.into_iter().collect(),
            held_as: None,
            may_hold_surplus: true,
            frames_out: 0,
        }
    }

    fn form(&self) -> Form {
        match &self.view {
            _ if self.request.takes_own_form => Form::OwnChunks,
            Some(view) if view.detail == Detail::Full => Form::Chunks,
            _ => Form::Tile,
        }
    }

    pub(super) fn build_key(&self, tile: TileKey) -> BuildKey {
        BuildKey { dimension: self.request.dimension, tile, form: self.form() }
    }

    pub(super) fn wants(&self, build: BuildKey) -> bool {
        self.build_key(build.tile) == build && self.wants.contains(&build.tile)
    }

    /// Only the tiles that are newly wanted are queued: it has the others, or they are on their way.
    pub(super) fn set_view(&mut self, view: Option<View>) {
        if self.view == view {
            return;
        }
        let form = |view: &View| (view.dimension.clone(), view.detail);
        if self.view.as_ref().map(form) != view.as_ref().map(form) {
            (self.wants, self.todo, self.awaited, self.parked, self.ordered) = Default::default();
        }
        let wants: FxHashSet<_> = view.iter().flat_map(View::tiles).collect();
        let mut queued: Vec<_> = wants.difference(&self.wants).copied().collect();
        queued.extend(std::mem::take(&mut self.todo).into_iter().map(|(_, tile)| tile));
        self.awaited.retain(|tile, _| wants.contains(tile));
        self.ordered.retain(|tile, _| wants.contains(tile));
        self.parked.retain(|tile| wants.contains(tile));
        self.view = view;
        self.wants = wants;
        self.knows_view = false;
        self.knows_it_is_current = false;
        self.may_hold_surplus = true;
        queued.into_iter().for_each(|tile| self.queue(tile));
    }

    /// Whether it must be told its view. A client that hears of another dimension or detail drops
    /// all that it has, and one that was too slow to hear of it does not.
    pub(super) fn learns_view(&mut self) -> bool {
        let form = self.view.as_ref().map(|view| (self.request.dimension, view.detail));
        if std::mem::replace(&mut self.held_as, form).is_some_and(|old| Some(old) != form) {
            self.held = FxHashMap::default();
        }
        !std::mem::replace(&mut self.knows_view, true)
    }

    /// Has `tile` looked at again, if it is wanted.
    pub(super) fn queue(&mut self, tile: TileKey) {
        if let Some(view) = self.view.as_ref().filter(|_| self.wants.contains(&tile)) {
            self.parked.remove(&tile);
            self.todo.insert((view.gap_squared(tile), tile));
        }
    }

    pub(super) fn has_room(&self) -> bool {
        self.frames_out < WINDOW_FRAMES
    }

    /// `None` while it waits for `most_builds`.
    pub(super) fn next_tile(&mut self, most_builds: usize) -> Option<TileKey> {
        let may = self.has_room() && self.awaited.len() < most_builds;
        may.then(|| self.todo.pop_first())?.map(|(_, tile)| tile)
    }

    /// Whether nothing is queued, being built or known to be outdated for it.
    pub(super) fn is_served(&self) -> bool {
        self.todo.is_empty()
            && self.awaited.is_empty()
            && self.ordered.is_empty()
            && self.outdated.as_ref().is_some_and(FxHashSet::is_empty)
    }

    /// Notes that it gets `piece`, and says whether that replaces another version. `None` if it has
    /// this one already.
    pub(super) fn takes(&mut self, piece: &Piece) -> Option<bool> {
        let old = self.held.insert(piece.key, piece.version);
        let is_new = old != Some(piece.version);
        self.knows_it_is_current &= !is_new;
        is_new.then_some(old.is_some())
    }

    /// What it holds and no longer needs. That stays until the tiles that replace it have been
    /// sent, so that no gap opens where a level changes, unless it would pile up.
    pub(super) fn take_surplus(&mut self) -> Vec<PieceKey> {
        let (held, wanted, is_full) = (self.held.len(), self.wants.len(), self.form().is_full());
        let may_go = match self.form() {
            Form::OwnChunks => held > 16 * wanted + SPARE_CHUNKS,
            Form::Chunks => true,
            _ => held > 2 * wanted || (self.is_served() && self.parked.is_empty()),
        };
        if !(self.may_hold_surplus && may_go) {
            return Vec::new();
        }
        self.may_hold_surplus = false;
        let is_wanted = |key: &PieceKey| match *key {
            PieceKey::Tile(tile) => !is_full && self.wants.contains(&tile),
            PieceKey::Chunk(chunk) => is_full && self.wants.contains(&tile_of(chunk.batch(), 0)),
        };
        self.held.extract_if(|key, _| !is_wanted(key)).map(|(key, _)| key).collect()
    }
}

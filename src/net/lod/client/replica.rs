//! What a client holds, as the messages that it has been sent make it. It does no I/O.

use std::time::{Duration, Instant};

use chunkloom_actors::model::settings::MAX_HORIZON_RADIUS;
use chunkloom_actors::model::view::{self, Detail, MAX_TILE_LEVEL, PieceKey, TileKey, View};
use chunkloom_actors::model::{Area, Overlap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{LodFigures, LodUpdate};
use crate::net::lod::LodError;
use crate::net::lod::message::{self, PREFIX_BYTES, PROTOCOL, ToClient};
use crate::{ChunkPos, Dimension};

pub(super) struct Held {
    pub(super) version: u64,
    /// Empty in a replica that keeps only versions.
    pub(super) data: Box<[u8]>,
}

pub(crate) struct Replica {
    keeps_data: bool,
    pub(super) view: Option<View>,
    pub(super) pieces: FxHashMap<PieceKey, Held>,
    /// Whether nothing has come since the last `up_to_date`.
    pub(super) is_up_to_date: bool,
    /// The view's tiles, and those of them that are not covered, until the first full coverage.
    wanted: FxHashSet<TileKey>,
    gaps: FxHashSet<TileKey>,
    joined: Instant,
    horizon: Option<Duration>,
    bytes: u64,
    messages: u64,
    duplicates: u64,
}

impl Replica {
    pub(crate) fn new(keeps_data: bool, joined: Instant) -> Self {
        Self {
            keeps_data,
            view: None,
            pieces: FxHashMap::default(),
            is_up_to_date: false,
            wanted: FxHashSet::default(),
            gaps: FxHashSet::default(),
            joined,
            horizon: None,
            bytes: 0,
            messages: 0,
            duplicates: 0,
        }
    }

    /// Applies a frame that has its length in front, as the engine gives them.
    pub(crate) fn apply_frame(
        &mut self,
        frame: &[u8],
        now: Instant,
    ) -> Result<LodUpdate, LodError> {
        self.apply(frame.get(PREFIX_BYTES..).unwrap_or_default(), now)
    }

    pub(super) fn apply(&mut self, body: &[u8], now: Instant) -> Result<LodUpdate, LodError> {
        self.bytes += (PREFIX_BYTES + body.len()) as u64;
        self.messages += 1;
        let update = match message::parse(body).map_err(LodError::malformed)? {
            ToClient::Close { code, reason, .. } => {
                let (code, reason) = (message::sanitised(code), message::sanitised(reason));
                return Err(LodError::Closed { code, reason });
            }
            message => self.handle(message).map_err(LodError::malformed)?,
        };
        self.is_up_to_date = update == LodUpdate::UpToDate;
        if self.horizon.is_none() && self.gaps.is_empty() {
            self.horizon = Some(now.saturating_duration_since(self.joined));
            self.wanted = Default::default();
            self.gaps = Default::default();
        }
        Ok(update)
    }

    fn handle(&mut self, message: ToClient<'_>) -> Result<LodUpdate, String> {
        match message {
            ToClient::View { protocol, dimension, x, z, radius, detail } => {
                if protocol != PROTOCOL {
                    return Err(format!("version {protocol} of the protocol, not {PROTOCOL}"));
                }
                if radius > MAX_HORIZON_RADIUS {
                    return Err(format!("a radius past the limit of {MAX_HORIZON_RADIUS}"));
                }
                self.look(chunkloom_actors::model::view::view_of(
                    dimension,
                    message::chunk_pos(x, z)?,
                    radius,
                    detail,
                ));
                Ok(LodUpdate::View)
            }
            ToClient::Tile { dimension, level, x, z, version, data } => {
                self.check(&dimension)?;
                self.insert(message::tile_key(level, x, z)?, version, data);
                Ok(LodUpdate::Tile(TileKey { level, x, z }))
            }
            ToClient::Chunk { dimension, x, z, version, data } => {
                self.check(&dimension)?;
                let pos = message::chunk_pos(x, z)?;
                self.insert(PieceKey::Chunk(pos), version, data);
                Ok(LodUpdate::Chunk(pos))
            }
            ToClient::Forget { dimension, tiles, chunks } => {
                self.check(&dimension)?;
                for (level, x, z) in tiles {
                    self.remove(message::tile_key(level, x, z)?);
                }
                for (x, z) in chunks {
                    self.remove(PieceKey::Chunk(message::chunk_pos(x, z)?));
                }
                Ok(LodUpdate::Forgot)
            }
            ToClient::UpToDate { dimension } => {
                self.check(&dimension).map(|()| LodUpdate::UpToDate)
            }
            ToClient::Close { .. } => unreachable!("`apply` has turned it into an error"),
        }
    }

    fn check(&self, dimension: &Dimension) -> Result<(), String> {
        match &self.view {
            Some(view) if view.dimension == *dimension => Ok(()),
            _ => Err(format!("a message for `{dimension}`, which is not in view")),
        }
    }

    fn look(&mut self, view: View) {
        let is_alike = |old: &View| old.dimension == view.dimension && old.detail == view.detail;
        if !self.view.as_ref().is_some_and(is_alike) {
            self.pieces = FxHashMap::default();
        }
        if self.horizon.is_none() {
            self.wanted = view.tiles().into_iter().collect();
            self.gaps = self.wanted.iter().copied().filter(|it| !self.covers(&view, *it)).collect();
        }
        self.view = Some(view);
    }

    fn insert(&mut self, key: PieceKey, version: u64, data: &[u8]) {
        let data = if self.keeps_data { data.into() } else { Box::default() };
        let old = self.pieces.insert(key, Held { version, data });
        self.duplicates += u64::from(old.is_some_and(|old| old.version == version));
        if let Some(view) = &self.view
            && let Some(gap) = ancestors(key).find(|tile| self.gaps.contains(tile))
            && self.covers(view, gap)
        {
            self.gaps.remove(&gap);
        }
    }

    fn remove(&mut self, key: PieceKey) {
        self.pieces.remove(&key);
        if let Some(view) = &self.view
            && let Some(tile) = ancestors(key).find(|tile| self.wanted.contains(tile))
            && !self.covers(view, tile)
        {
            self.gaps.insert(tile);
        }
    }

    /// Whether it holds `tile`, or finer pieces for all of it that is in view.
    fn covers(&self, view: &View, tile: TileKey) -> bool {
        self.is_settled(view.area(), tile)
            || match view::children_of(tile) {
                Some(children) => children.into_iter().all(|child| self.covers(view, child)),
                None => view.detail == Detail::Full && self.absent_chunks(tile).next().is_none(),
            }
    }

    fn missing_in(&self, area: Area, tile: TileKey, touched: &FxHashSet<TileKey>) -> u64 {
        let (first, last) = view::batches_of(tile);
        if self.is_settled(area, tile) {
            return 0;
        }
        if !touched.contains(&tile) && area.overlap(first, last) == Overlap::Whole {
            return 16 << (2 * tile.level);
        }
        match view::children_of(tile) {
            Some(children) => children.iter().map(|it| self.missing_in(area, *it, touched)).sum(),
            None => self.absent_chunks(tile).count() as u64,
        }
    }

    /// Whether `tile` is held, or is not needed.
    fn is_settled(&self, area: Area, tile: TileKey) -> bool {
        let (first, last) = view::batches_of(tile);
        self.pieces.contains_key(&PieceKey::Tile(tile))
            || area.overlap(first, last) == Overlap::None
    }

    fn absent_chunks(&self, tile: TileKey) -> impl Iterator<Item = ChunkPos> {
        let chunks = view::batches_of(tile).0.chunks(u16::MAX);
        chunks.filter(|pos| !self.pieces.contains_key(&PieceKey::Chunk(*pos)))
    }

    /// Whether it has been given a view, and has not yet had all of one.
    pub(crate) fn awaits_horizon(&self) -> bool {
        self.view.is_some() && self.horizon.is_none()
    }

    /// It takes time in proportion to what is held.
    pub(crate) fn figures(&self) -> LodFigures {
        let touched = self.pieces.keys().copied().flat_map(ancestors).collect();
        let missing = |view: &View| {
            view.tiles().into_iter().map(|tile| self.missing_in(view.area(), tile, &touched)).sum()
        };
        LodFigures {
            bytes: self.bytes,
            messages: self.messages,
            duplicates: self.duplicates,
            missing: self.view.as_ref().map_or(0, missing),
            horizon: self.horizon,
        }
    }
}

/// The tiles that contain a piece, finest first.
fn ancestors(key: PieceKey) -> impl Iterator<Item = TileKey> {
    let (batch, finest) = match key {
        PieceKey::Tile(tile) => (view::batches_of(tile).0, tile.level),
        PieceKey::Chunk(pos) => (pos.batch(), 0),
    };
    (finest..=MAX_TILE_LEVEL).map(move |level| view::tile_of(batch, level))
}

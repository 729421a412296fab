//! The storage actor: it gathers what regions hand it into saves, one at a time, and keeps the
//! hashes behind the digest. Every load passes through it, so a chunk or a player whose save is
//! still queued comes back as it left.

mod backlog;
mod digest;
mod saves;

use std::sync::Arc;
use std::time::Instant;

use lru::LruCache;
use rustc_hash::FxBuildHasher;

use self::backlog::{Backlog, Place};
use self::digest::Digest;
pub(crate) use self::saves::SaveTarget;
use self::saves::Saves;
use super::chunks::{ChunkNotes, LoadRequest};
use super::protocol::{
    Activity, BackgroundMessage, Busy, Directory, Gather, GenerationMessage, GlobalMessage,
    JobKind, Machine, Message, Outbox, Purpose, StorageMessage,
};
use super::tick::{StoreUpdate, UnchangedChunk};
use crate::model::{DimensionId, Error, Standing};
use crate::ports::StoredChunk;

/// With this many players unsaved, joins wait, so that a slow disk cannot make memory grow.
const FULL_BACKLOG: usize = 4096;

/// With this many chunks unsaved, loads wait. A save of all that are `loaded` does not fill it.
pub(crate) fn unsaved_chunks_limit(loaded: u64) -> u64 {
    (loaded + loaded / 4).max(FULL_BACKLOG as u64)
}

pub(crate) struct Storage {
    target: Arc<SaveTarget>,
    directory: Arc<Directory>,
    /// What lockstep ticks wait for.
    activity: Arc<Activity>,
    backlog: Backlog,
    saves: Saves,
    /// Chunks that were unloaded lately, for the players who wander back to them. Each is as the
    /// store or the generator would give it. It leaves when it is loaded, so it cannot be outdated.
    unloaded: LruCache<Place, Box<UnchangedChunk>, FxBuildHasher>,
    /// False if it could show which of them were kept.
    keeps_unloaded: bool,
    digest: Digest,
    /// Loads that wait for room in the backlog. They count as activity, so lockstep waits too.
    held_loads: Option<(Vec<LoadRequest>, Busy)>,
    held_player: Option<Arc<str>>,
    /// Background work waits at half of the least backlog, which leaves the rest to urgent chunks.
    held_batches: Vec<Gather>,
    /// The dimensions that are being deleted. Lockstep waits for that, since it frees their names.
    removals: Vec<(DimensionId, Busy)>,
}

impl Machine for Storage {
    fn handle(&mut self, message: Message, now: Instant, out: &mut Outbox) {
        let Message::Storage(message) = message else { return };
        match message {
            StorageMessage::Update(dimension, updates) => {
                updates.into_iter().for_each(|update| self.update(dimension, update));
            }
            StorageMessage::Load(requests) => {
                let (held, _) = self.held_loads.get_or_insert((Vec::new(), self.activity.busy()));
                if held.len() + requests.len() > held.capacity() {
                    held.retain(LoadRequest::is_wanted);
                }
                held.extend(requests);
            }
            StorageMessage::LoadPlayer(name) => self.held_player = Some(name),
            StorageMessage::Gather(gather) if self.is_closed(gather.purpose.batch().0) => {}
            StorageMessage::Batch(result) if self.is_closed(result.batch.0) => {
                self.target.unsaved_tiles.remove(&result.batch);
            }
            StorageMessage::Gather(mut gather) => {
                let batch = gather.purpose.batch();
                gather
                    .fill(|pos| Some((self.backlog.latest((batch.0, pos))?.chunk.clone(), false)));
                if let Purpose::Batch(_) = gather.purpose {
                    self.backlog.begin_batch(batch);
                    self.held_batches.push(*gather);
                } else {
                    out.send(BackgroundMessage::Gathered(gather));
                }
            }
            StorageMessage::Batch(result) => self.backlog.push_batch(*result),
            StorageMessage::NewAssets => self.keeps_unloaded = self.target.durable,
            StorageMessage::Digest(share) => self.digest.sum = self.digest.sum.wrapping_add(share),
            StorageMessage::Autosave => self.saves.schedule(now, out),
            StorageMessage::Due => self.saves.note_due(),
            StorageMessage::Saved(saved) => {
                self.saves.finish(&self.target, &mut self.backlog, saved, now, out)
            }
            StorageMessage::Flush(reply) => self.saves.flush(&self.backlog, reply),
            StorageMessage::Close(reply) => self.saves.close(self.digest.sum, reply),
        }
        self.saves.begin_if_due(&self.target, &mut self.backlog, now, out);
        for (id, _busy) in self.removals.extract_if(.., |(id, _)| !self.backlog.is_removing(*id)) {
            out.send(GlobalMessage::DimensionDeleted(id));
        }
        self.removals.retain(|_| !self.saves.is_broken());
        self.trim();
        self.release_held(now, out);
    }
}

impl Storage {
    pub(crate) fn new(
        target: SaveTarget,
        directory: Arc<Directory>,
        activity: Arc<Activity>,
    ) -> Self {
        Self {
            target: Arc::new(target),
            directory,
            activity,
            backlog: Backlog::default(),
            saves: Saves::default(),
            unloaded: LruCache::unbounded_with_hasher(FxBuildHasher),
            keeps_unloaded: true,
            digest: Digest::default(),
            held_loads: None,
            held_player: None,
            held_batches: Vec::new(),
            removals: Vec::new(),
        }
    }

    fn is_closed(&self, dimension: DimensionId) -> bool {
        self.target.dimensions.standing(dimension) == Standing::Closed
    }

    fn update(&mut self, dimension: DimensionId, update: StoreUpdate) {
        match update {
            StoreUpdate::Chunk { stored, blocks_changed, edited } => {
                let place = (dimension, stored.chunk.pos());
                self.unloaded.pop(&place);
                self.backlog.push(place, stored, blocks_changed);
                if edited {
                    self.backlog.push_edit(place);
                }
            }
            StoreUpdate::Unedited(stored) => {
                self.backlog.push_unedited((dimension, stored.chunk.pos()), stored);
            }
            StoreUpdate::Unchanged(chunk) => {
                self.unloaded.put((dimension, chunk.stored.chunk.pos()), chunk);
            }
            StoreUpdate::Digest(change) => {
                self.digest.add(dimension, &self.target.dimensions.name(dimension), change);
            }
            // It set off as the dimension closed, and is turned away when it arrives.
            StoreUpdate::Stray(dimension, entity) if self.is_closed(dimension) => {
                self.backlog.push_stray(DimensionId::OVERWORLD, *entity);
            }
            StoreUpdate::Stray(dimension, entity) => self.backlog.push_stray(dimension, *entity),
            StoreUpdate::Despawned(id) => self.backlog.push_despawned(id),
            StoreUpdate::Player(player) => self.backlog.push_player(*player),
            StoreUpdate::Sent(letter) => self.backlog.sent.push(*letter),
            StoreUpdate::Received(id) => self.backlog.received.push(id),
            StoreUpdate::Globals(globals) => self.backlog.globals = Some(*globals),
            StoreUpdate::DimensionRemoved => {
                let places = self.unloaded.iter().map(|(place, _)| *place);
                let own: Vec<_> = places.filter(|place| place.0 == dimension).collect();
                own.iter().for_each(|place| _ = self.unloaded.pop(place));
                self.digest.forget(dimension);
                self.backlog.push_removal(dimension);
                self.removals.push((dimension, self.activity.busy()));
            }
        }
    }

    /// Keeps half as many unloaded chunks as are loaded, and says how full all is.
    fn trim(&mut self) {
        let loaded = self.target.telemetry.counts().chunks_loaded;
        let limit = if self.keeps_unloaded { loaded / 2 } else { 0 };
        while self.unloaded.len() as u64 > limit {
            self.unloaded.pop_lru();
        }
        let mut figures = self.target.telemetry.figures();
        figures.unloaded_chunks = self.unloaded.len() as u64;
        figures.unloaded_chunks_limit = limit;
        figures.unsaved_chunks = self.backlog.chunk_count() as u64;
    }

    /// With a broken store the backlog never empties, and the engine needs its loads to stop.
    fn release_held(&mut self, now: Instant, out: &mut Outbox) {
        let has_room = |count, limit| count < limit || self.saves.is_broken();
        let limit = unsaved_chunks_limit(self.target.telemetry.counts().chunks_loaded) as usize;
        let (chunks, players) = (self.backlog.chunk_count(), self.backlog.player_count());
        let player = self.held_player.take_if(|_| has_room(players, FULL_BACKLOG));
        if let Some((requests, _busy)) = self.held_loads.take_if(|_| has_room(chunks, limit)) {
            self.load(requests, out);
        }
        if let Some(name) = player {
            self.load_player(name, now, out);
        }
        if chunks < FULL_BACKLOG / 2 {
            let gathered = |gather| BackgroundMessage::Gathered(Box::new(gather)).into();
            out.extend(self.held_batches.drain(..).map(gathered));
        }
    }

    fn load(&mut self, requests: Vec<LoadRequest>, out: &mut Outbox) {
        let (mut deliveries, mut others) = (Vec::new(), Vec::new());
        for request in requests {
            let place = (request.dimension, request.pos);
            if let Some(chunk) = self.unloaded.pop(&place) {
                deliveries.extend(request.answer(chunk.stored, chunk.notes, false));
            } else if let Some(unsaved) = self.backlog.latest(place) {
                deliveries.extend(request.answer(
                    StoredChunk::clone(unsaved),
                    ChunkNotes::default(),
                    false,
                ));
            } else {
                others.push(request);
            }
        }
        self.directory.deliver(deliveries, out);
        if !others.is_empty() {
            out.send(GenerationMessage::Urgent(others));
        }
    }

    fn load_player(&self, name: Arc<str>, now: Instant, out: &mut Outbox) {
        if let Some(unsaved) = self.backlog.player(&name) {
            return out.send(GlobalMessage::PlayerLoaded(Ok(Some(Box::new(unsaved.clone())))));
        }
        let target = self.target.clone();
        out.run(JobKind::Disk, now, move |_| {
            let failed = |error| Error::World(format!("cannot read the player {name:?}: {error}"));
            let found = target.ask(|store| store.load_player(&name)).map_err(failed);
            Some(GlobalMessage::PlayerLoaded(found.map(|it| it.map(Box::new))).into())
        });
    }
}

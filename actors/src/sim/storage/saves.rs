//! When the backlog is saved, and who waits for that.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::backlog::Backlog;
use crate::model::{Dimensions, Error, PlayerRecord, WorldTime, guarded};
use crate::ports::{SaveBatch, SavedTime, Store, StoreError, StoredPlayer};
use crate::sim::protocol::{
    JobKind, Lifecycle, Outbox, Reply, StorageMessage, UnsavedTiles, WorldClock,
};
use crate::telemetry::Telemetry;

/// A save costs several syncs, so it waits this long for more, or for this many chunks or players.
const SAVE_DELAY: Duration = Duration::from_secs(1);
const SAVE_RECORDS: usize = 1024;
/// Saves that nobody has asked for share a line of the log for this long.
const LOG_PERIOD: Duration = Duration::from_secs(60);

/// The store, with what a save stamps on it and tells others. Its methods block.
pub(crate) struct SaveTarget {
    pub(crate) store: Arc<dyn Store>,
    /// Whether the store outlives the engine.
    pub(crate) durable: bool,
    pub(crate) logs_saves: bool,
    /// Which of the world's engines this is.
    pub(crate) run: u64,
    pub(crate) unedited_per_save: usize,
    pub(crate) dimensions: Dimensions,
    pub(crate) unsaved_tiles: Arc<UnsavedTiles>,
    pub(crate) clock: Arc<WorldClock>,
    pub(crate) lifecycle: Arc<Lifecycle>,
    pub(crate) telemetry: Arc<Telemetry>,
}

impl SaveTarget {
    pub(super) fn ask<T>(
        &self,
        ask: impl FnOnce(&dyn Store) -> Result<T, StoreError>,
    ) -> Result<T, String> {
        guarded(|| ask(&*self.store).map_err(|error| error.to_string())).flatten()
    }

    /// Returns how many chunks it has written.
    fn save(&self, batch: &SaveBatch) -> Result<u64, String> {
        let _span = tracing::debug_span!("save", chunks = batch.chunks.len()).entered();
        self.ask(|store| store.save(batch))?;
        for save in &batch.tiles {
            if let (Some(saved), Some(id)) = (&save.tile, self.dimensions.find(&save.dimension)) {
                self.unsaved_tiles.remove_if(&(id, save.batch), |_, tile| Arc::ptr_eq(saved, tile));
            }
        }
        let changed = batch.chunks.iter().filter(|it| it.blocks_changed && self.durable);
        Ok((changed.count() + batch.encoded.len()) as u64)
    }

    /// Returns this run's players in order of name, and their digest with that of the `chunks`.
    fn close(&self, chunks: u64) -> Closed {
        if let Some(Err(reason)) = self.lifecycle.take_last_look().map(guarded) {
            tracing::warn!(reason, "the last look at the world has failed");
        }
        let players = self.ask(|store| store.players_of_run(self.run));
        let closed = self.ask(|store| store.close());
        let failed = |reason| Error::Fault(format!("cannot close the world: {reason}"));
        let mut players = closed.and(players).map_err(failed)?;
        players.sort_unstable_by(|one, other| one.name.cmp(&other.name));
        let digest = players.iter().map(StoredPlayer::digest).fold(chunks, u64::wrapping_add);
        Ok((players.iter().map(StoredPlayer::record).collect(), digest))
    }
}

type Closed = Result<(Vec<PlayerRecord>, u64), Error>;
type Flush = Reply<Result<(), Error>>;

#[derive(Default)]
pub(super) struct Saves {
    alarm_set: bool,
    is_due: bool,
    /// Those who wait for a later save, each with the backlog's mark, and for the one that is under way.
    next_flushes: Vec<(u64, Flush)>,
    flushes: Vec<Flush>,
    /// Why no more saves are made.
    broken: Option<Error>,
    /// The chunks' digest, and who waits for the store to be closed.
    closing: Option<(u64, Reply<Closed>)>,
    /// When a save was last logged, and how many chunks had been saved by then.
    logged: Option<(Instant, u64)>,
}

impl Saves {
    pub(super) fn is_broken(&self) -> bool {
        self.broken.is_some()
    }

    pub(super) fn schedule(&mut self, now: Instant, out: &mut Outbox) {
        if !self.is_due && !std::mem::replace(&mut self.alarm_set, true) {
            out.send_at(now + SAVE_DELAY, StorageMessage::Due);
        }
    }

    pub(super) fn note_due(&mut self) {
        self.alarm_set = false;
        self.is_due = true;
    }

    pub(super) fn flush(&mut self, backlog: &Backlog, reply: Flush) {
        self.next_flushes.push((backlog.mark(), reply));
    }

    pub(super) fn close(&mut self, digest: u64, reply: Reply<Closed>) {
        self.closing = Some((digest, reply));
    }

    pub(super) fn begin_if_due(
        &mut self,
        target: &Arc<SaveTarget>,
        backlog: &mut Backlog,
        now: Instant,
        out: &mut Outbox,
    ) {
        let is_quiet = self.broken.is_some() || !backlog.is_saving();
        if let Some((digest, reply)) = self.closing.take_if(|_| is_quiet) {
            self.broken.get_or_insert(Error::ShutDown);
            let target = target.clone();
            out.run(JobKind::Disk, now, move |_| {
                reply.send(target.close(digest)).ok();
                None
            });
        }
        if let Some(error) = &self.broken {
            return self.next_flushes.drain(..).for_each(|it| out.reply(it.1, Err(error.clone())));
        }
        if backlog.is_saving() {
            return;
        }
        let is_awaited = !self.next_flushes.is_empty();
        let is_large = backlog.chunk_count().max(backlog.player_count()) >= SAVE_RECORDS;
        if !(is_awaited || self.is_due || is_large || backlog.has_removal()) {
            if backlog.has_waiting() {
                self.schedule(now, out);
            }
            return;
        }
        self.is_due = false;
        backlog.hasten_oldest(target.unedited_per_save);
        let reached =
            self.next_flushes.extract_if(.., |(mark, _)| backlog.next_save_reaches(*mark));
        self.flushes = reached.map(|(_, reply)| reply).collect();
        let checkpoint = !self.flushes.is_empty();
        let WorldTime { game_time, day_time, weather } = target.clock.time();
        let time = SavedTime { game_time, day_time, weather, runs: target.run };
        let batch =
            SaveBatch { is_awaited, ..backlog.begin_save(&target.dimensions, time, checkpoint) };
        target.telemetry.figures().saving_since = Some(now);
        let target = target.clone();
        out.run(JobKind::Disk, now, move |runner| {
            let began = runner.now();
            let saved = target.save(&batch);
            let took = runner.now() - began;
            target.telemetry.figures().saves.record(took);
            Some(StorageMessage::Saved(saved).into())
        });
    }

    pub(super) fn finish(
        &mut self,
        target: &SaveTarget,
        backlog: &mut Backlog,
        saved: Result<u64, String>,
        now: Instant,
        out: &mut Outbox,
    ) {
        let began = target.telemetry.figures().saving_since.take().unwrap_or(now);
        let saved =
            saved.map_err(|reason| Error::Fault(format!("cannot save the world: {reason}")));
        match &saved {
            Ok(written) => {
                backlog.finish_save();
                target.telemetry.counts().chunks_saved += written;
                self.log(target, began, now);
            }
            // The batch stays in the backlog, so loads still see it while the engine stops.
            Err(error) => target.lifecycle.fail(self.broken.insert(error.clone()).clone()),
        }
        self.flushes.drain(..).for_each(|reply| out.reply(reply, saved.clone().map(drop)));
    }

    fn log(&mut self, target: &SaveTarget, began: Instant, now: Instant) {
        let is_due = self.logged.is_none_or(|(at, _)| now >= at + LOG_PERIOD);
        if target.logs_saves && (is_due || !self.flushes.is_empty()) {
            let total = target.telemetry.counts().chunks_saved;
            let chunks = total - self.logged.replace((now, total)).map_or(0, |(_, then)| then);
            let took_ms = now.saturating_duration_since(began).as_millis() as u64;
            tracing::info!(chunks, took_ms, "the world is saved");
        }
    }
}

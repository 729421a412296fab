//! Gathers changes into saves, and runs them on a blocking thread, one at a time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ractor::{Actor, ActorProcessingErr, ActorRef};
use tokio::sync::oneshot;

use super::backlog::Backlog;
use super::digest::Digest;
use super::recent::Recent;
use super::{BatchResult, Changes, Unloaded};
use crate::Error;
use crate::env::DimensionId;
use crate::generation::{self, Gather, LoadRequest, Purpose, deliver};
use crate::ports::{StoredChunk, TileSave};
use crate::runtime::{Busy, Envelope, guarded};
use crate::shared::Shared;

/// With this many chunks unsaved, loads wait, so that a slow disk cannot make memory grow.
pub(crate) const FULL_BACKLOG_CHUNKS: usize = 4096;
/// A save costs several syncs, so it waits this long for more, or for this many chunks.
const SAVE_DELAY: Duration = Duration::from_secs(1);
const SAVE_CHUNKS: usize = 1024;

pub(crate) enum Message {
    Changes(DimensionId, Changes),
    Load(Vec<LoadRequest>),
    Gather(Box<Gather>),
    Batch(BatchResult),
    /// Save soon, even if only the time has changed.
    Autosave,
    Due,
    Saved(Result<u64, String>),
    /// Answers once all that came before is saved.
    Flush(oneshot::Sender<Result<(), Error>>),
    Digest(oneshot::Sender<u64>),
}

pub(crate) struct StorageActor(pub(crate) Arc<Shared>);

#[derive(Default)]
pub(crate) struct State {
    backlog: Backlog,
    recent: Recent,
    digest: Digest,
    /// Loads that wait for room in the backlog. They count as activity, so lockstep waits too.
    held_loads: Option<(Vec<LoadRequest>, Busy)>,
    /// Background work waits at half of the backlog, which leaves the rest to urgent chunks.
    held_batches: Vec<Gather>,
    is_waiting: bool,
    due: bool,
    /// Those who wait for the next save, and for the one that is under way.
    next_flushes: Vec<oneshot::Sender<Result<(), Error>>>,
    flushes: Vec<oneshot::Sender<Result<(), Error>>>,
    broken: Option<Error>,
}

impl Actor for StorageActor {
    type Msg = Envelope<Message>;
    type State = State;
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Self::Msg>, (): ()) -> Result<State, ActorProcessingErr> {
        Ok(State::default())
    }

    async fn handle(
        &self,
        _: ActorRef<Self::Msg>,
        envelope: Self::Msg,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        let (message, busy) = envelope.open().await;
        match message {
            Message::Changes(dimension, changes) => {
                state.digest.add(&self.0.env, dimension, &changes.visits);
                for (stored, blocks_changed) in changes.chunks {
                    state.recent.take((dimension, stored.chunk.pos()));
                    state.backlog.push((dimension, stored.chunk.pos()), stored, blocks_changed);
                }
                for unloaded in changes.unchanged {
                    state.recent.put((dimension, unloaded.stored.chunk.pos()), unloaded);
                }
                self.trim(&mut state.recent);
                changes
                    .edited
                    .into_iter()
                    .for_each(|pos| state.backlog.push_edit((dimension, pos)));
                state.backlog.push_others(changes.despawned, changes.players);
            }
            Message::Load(requests) => {
                let (held, _) =
                    state.held_loads.get_or_insert((Vec::new(), self.0.activity.busy()));
                if held.len() + requests.len() > held.capacity() {
                    held.retain(LoadRequest::is_wanted);
                }
                held.extend(requests);
            }
            Message::Gather(mut gather) => {
                let batch = gather.purpose.batch();
                gather.fill(|pos| state.backlog.latest((batch.0, pos)).map(|it| it.chunk.clone()));
                if let Purpose::Batch(_) = gather.purpose {
                    state.backlog.begin_batch(batch);
                    state.held_batches.push(*gather);
                } else {
                    gather.finish(&self.0);
                }
            }
            Message::Batch(result) => state.backlog.push_batch(result),
            Message::Autosave => self.save_soon(state),
            Message::Due => (state.is_waiting, state.due) = (false, true),
            Message::Saved(saved) => self.finish_save(state, saved),
            Message::Flush(reply) => state.next_flushes.push(reply),
            Message::Digest(reply) => drop(reply.send(state.digest.sum)),
        }
        self.begin_save(state);
        if state.backlog.chunk_count() < FULL_BACKLOG_CHUNKS || state.broken.is_some() {
            state.held_loads.take().into_iter().for_each(|(held, _)| self.load(state, held));
        }
        if state.backlog.chunk_count() < FULL_BACKLOG_CHUNKS / 2 {
            state.held_batches.drain(..).for_each(|gather| gather.finish(&self.0));
        }
        self.0.meters.levels.unsaved_chunks.set(state.backlog.chunk_count());
        drop(busy);
        Ok(())
    }
}

impl StorageActor {
    fn trim(&self, recent: &mut Recent) {
        let levels = &self.0.meters.levels;
        levels.recent_chunks.set(recent.trim(self.0.recent_chunks_limit()));
    }

    fn load(&self, State { backlog, recent, .. }: &mut State, requests: Vec<LoadRequest>) {
        self.trim(recent);
        let (mut deliveries, mut others) = (Vec::new(), Vec::new());
        for request in requests {
            let place = (request.dimension, request.pos);
            let unsaved = || {
                Some(Unloaded {
                    stored: StoredChunk::clone(backlog.latest(place)?),
                    blocks_digest: None,
                })
            };
            match recent.take(place).or_else(unsaved) {
                Some(it) => deliveries.extend(request.answer(it.stored, it.blocks_digest, false)),
                None => others.push(request),
            }
        }
        deliver(&self.0, deliveries);
        if !others.is_empty() {
            self.0.generation().send(generation::Message::Urgent(others));
        }
    }

    fn save_soon(&self, state: &mut State) {
        if !state.due && !std::mem::replace(&mut state.is_waiting, true) {
            let shared = Arc::downgrade(&self.0);
            tokio::spawn(async move {
                tokio::time::sleep(SAVE_DELAY).await;
                shared.upgrade().into_iter().for_each(|it| it.storage().send(Message::Due));
            });
        }
    }

    fn begin_save(&self, state: &mut State) {
        if let Some(error) = &state.broken {
            return state
                .next_flushes
                .drain(..)
                .for_each(|reply| drop(reply.send(Err(error.clone()))));
        }
        let checkpoint = !state.next_flushes.is_empty();
        if state.backlog.is_saving() {
            return;
        }
        if !(checkpoint || state.due || state.backlog.chunk_count() >= SAVE_CHUNKS) {
            if state.backlog.has_waiting() {
                self.save_soon(state);
            }
            return;
        }
        (state.due, state.flushes) = (false, std::mem::take(&mut state.next_flushes));
        let (shared, time) = (self.0.clone(), self.0.saved_time());
        let batch = state.backlog.begin_save(&shared.env, time, checkpoint);
        tokio::task::spawn_blocking(move || {
            let _span = tracing::debug_span!("save", chunks = batch.chunks.len()).entered();
            let began = Instant::now();
            let saved = guarded(|| shared.store.save(&batch).map_err(|error| error.to_string()));
            shared.meters.saves.lock().record(began.elapsed());
            for TileSave { dimension, batch, tile, .. } in
                batch.tiles.iter().filter(|_| saved == Ok(Ok(())))
            {
                let is_this_one =
                    |_: &_, unsaved: &_| tile.as_ref().is_some_and(|it| Arc::ptr_eq(it, unsaved));
                let key = shared.env.locate(dimension, true).map(|dimension| (dimension, *batch));
                key.into_iter().for_each(|key| {
                    drop(shared.horizon.unsaved_tiles.remove_if(&key, is_this_one))
                });
            }
            let written =
                batch.chunks.iter().filter(|it| it.blocks_changed && shared.env.durable).count()
                    + batch.encoded.len();
            shared.storage().send(Message::Saved(saved.flatten().map(|()| written as u64)));
        });
    }

    fn finish_save(&self, state: &mut State, saved: Result<u64, String>) {
        let saved =
            saved.map_err(|reason| Error::Fault(format!("cannot save the world: {reason}")));
        match &saved {
            Ok(written) => {
                state.backlog.finish_save();
                self.0.stats.count(|counts| counts.chunks_saved += written);
            }
            // The batch stays in the backlog, so loads still see it while the engine stops.
            Err(error) => self.0.fail(state.broken.insert(error.clone()).clone()),
        }
        state.flushes.drain(..).for_each(|reply| drop(reply.send(saved.clone().map(drop))));
    }
}

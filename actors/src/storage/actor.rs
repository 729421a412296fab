//! Runs saves on a blocking thread, one at a time.

use std::sync::Arc;

use ractor::{Actor, ActorProcessingErr, ActorRef};
use rustc_hash::FxHashMap;
use tokio::sync::oneshot;

use super::Unloaded;
use super::backlog::{Backlog, Place};
use crate::Error;
use crate::env::DimensionId;
use crate::generation::{self, LoadRequest, deliver};
use crate::ports::StoredChunk;
use crate::runtime::{Envelope, guarded};
use crate::shared::Shared;
use crate::world::hash;

pub(crate) enum Message {
    Unloaded(DimensionId, Vec<Unloaded>),
    Load(Vec<LoadRequest>),
    Saved(Result<(), String>),
    /// Answers with the chunks' digest once all that came before is saved, or saving has failed.
    Flush(oneshot::Sender<u64>),
}

pub(crate) struct StorageActor(pub(crate) Arc<Shared>);

#[derive(Default)]
pub(crate) struct State {
    backlog: Backlog,
    digests: FxHashMap<Place, u64>,
    flushes: Vec<oneshot::Sender<u64>>,
    broken: bool,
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
        let (message, _busy) = envelope.open().await;
        match message {
            Message::Unloaded(dimension, chunks) => {
                for Unloaded { pos, digest, changed } in chunks {
                    state.digests.extend(digest.map(|digest| ((dimension, pos), digest)));
                    changed
                        .into_iter()
                        .for_each(|chunk| state.backlog.push((dimension, pos), chunk));
                }
            }
            Message::Load(requests) => self.load(&state.backlog, requests),
            Message::Saved(Ok(())) => state.backlog.finish_save(),
            // The batch stays in the backlog, so loads still see it while the engine stops.
            Message::Saved(Err(reason)) => {
                state.broken = true;
                self.0.fail(Error::Fault(format!("cannot save the world: {reason}")));
            }
            Message::Flush(reply) => state.flushes.push(reply),
        }
        self.save(&mut state.backlog);
        if state.backlog.is_empty() || state.broken {
            for reply in std::mem::take(&mut state.flushes) {
                reply.send(self.digest(&state.digests)).ok();
            }
        }
        Ok(())
    }
}

impl StorageActor {
    fn load(&self, backlog: &Backlog, requests: Vec<LoadRequest>) {
        let (mut deliveries, mut others) = (Vec::new(), Vec::new());
        for request in requests {
            match backlog.latest((request.dimension, request.pos)) {
                Some(stored) => deliveries.extend(request.answer(StoredChunk::clone(stored), None)),
                None => others.push(request),
            }
        }
        deliver(&self.0, deliveries);
        if !others.is_empty() {
            self.0.generation().send(generation::Message::Urgent(others));
        }
    }

    fn save(&self, backlog: &mut Backlog) {
        let Some(batch) = backlog.begin_save() else { return };
        let name = |dimension| self.0.env.dimension(dimension).name.clone();
        let chunks: Vec<_> =
            batch.iter().map(|(place, chunk)| (name(place.0), chunk.clone())).collect();
        let shared = self.0.clone();
        tokio::task::spawn_blocking(move || {
            let saved = guarded(|| shared.store.save(&chunks).map_err(|error| error.to_string()));
            shared.storage().send(Message::Saved(saved.flatten()));
        });
    }

    fn digest(&self, digests: &FxHashMap<Place, u64>) -> u64 {
        let name =
            |dimension| hash::of_bytes(self.0.env.dimension(dimension).name.name().as_bytes());
        let parts = digests.iter().map(|(place, digest)| hash::combine(name(place.0), *digest));
        parts.fold(0, u64::wrapping_add)
    }
}

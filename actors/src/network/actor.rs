//! Carries out the [`Audience`]'s actions.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use ractor::{Actor, ActorProcessingErr, ActorRef, SupervisionEvent};
use rustc_hash::FxHashMap;
use tokio::sync::{mpsc, oneshot};

use super::audience::{Action, Audience};
use super::client::Wish;
use super::outlet::OutletActor;
use super::viewer::Whereabouts;
use super::{Frame, Unit};
use crate::Error;
use crate::env::DimensionId;
use crate::generation::{self, CLIENTS_WAIT, DistanceGraph, Gather, News, Purpose};
use crate::horizon::{BatchKey, BatchNews, ClientId, Demand, LiveSettings};
use crate::meters::ActorKind;
use crate::ports::{Generator, Piece, TileSource};
use crate::runtime::{Envelope, Job, Mailbox, guarded};
use crate::shared::Shared;
use crate::world::BatchPos;
use crate::world::view::{PieceKey, TileKey};

const RETRY_AFTER: Duration = Duration::from_secs(5);

pub(crate) enum Message {
    Connect {
        id: ClientId,
        wish: Wish,
        held: Vec<(PieceKey, u64)>,
        outlet: mpsc::UnboundedSender<Frame>,
        reply: oneshot::Sender<Result<(), Error>>,
    },
    Moved(ClientId, Arc<Mutex<Whereabouts>>),
    Delivered(ClientId),
    Disconnect(ClientId),
    Configure(LiveSettings),
    /// The generator of this dimension has new assets.
    Resample(DimensionId),
    Batch(BatchKey, BatchNews),
    /// Generation's answer to a demand: the batches in its sight whose edits are not in their tiles yet.
    Outdated(ClientId, Demand, Vec<BatchPos>),
    Retry,
    Built(Unit, Result<Vec<Piece>, String>),
    /// The store no longer has the tiles of these batches, which the unit needs.
    Lost(Unit, Vec<BatchKey>),
}

pub(crate) struct NetworkActor(pub(crate) Arc<Shared>);

pub(crate) struct State {
    audience: Audience,
    /// Each client's child, and whether the client is in this process.
    outlets: FxHashMap<ClientId, (Mailbox<Frame>, bool)>,
}

impl Actor for NetworkActor {
    type Msg = Envelope<Message>;
    type State = State;
    /// The finished batches of each dimension.
    type Arguments = Vec<DistanceGraph>;

    async fn pre_start(
        &self,
        _: ActorRef<Self::Msg>,
        finished: Self::Arguments,
    ) -> Result<State, ActorProcessingErr> {
        let (format, settings) =
            (self.0.horizon.format.clone(), self.0.horizon.settings.lock().clone());
        Ok(State {
            audience: Audience::new(&self.0.env, format, settings, finished),
            outlets: FxHashMap::default(),
        })
    }

    async fn handle(
        &self,
        myself: ActorRef<Self::Msg>,
        envelope: Self::Msg,
        State { audience, outlets }: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        let ((message, _busy), env) = (envelope.open().await, &self.0.env);
        match message {
            Message::Connect { wish, reply, .. } if !audience.has_room_for(&wish) => {
                reply
                    .send(Err(Error::TooManyClients(
                        self.0.horizon.settings.lock().lod.max_clients,
                    )))
                    .ok();
            }
            Message::Connect { id, wish, held, outlet, reply } => {
                let (parent, meter) = (myself.get_cell(), self.0.meters.actor(ActorKind::Client));
                let child = Mailbox::spawn(OutletActor(outlet), (), Some(parent), meter).await?;
                outlets.insert(id, (child, wish.is_local));
                self.count_clients(outlets);
                audience.connect(env, id, wish, held);
                reply.send(Ok(())).ok();
            }
            Message::Moved(id, whereabouts) => {
                let mut at = whereabouts.lock();
                let (dimension, center) = (at.dimension, at.center);
                at.is_announced = false;
                drop(at);
                audience.move_client(env, id, dimension, center);
            }
            Message::Delivered(id) => audience.delivered(id),
            Message::Disconnect(id) => {
                outlets.remove(&id).into_iter().for_each(|(child, _)| child.actor.kill());
                self.count_clients(outlets);
                audience.disconnect(env, id);
            }
            Message::Configure(settings) => {
                self.tell_generation(News::Configure(settings.clone()));
                audience.configure(env, settings);
            }
            Message::Retry => audience.retry(),
            Message::Resample(dimension) => audience.resample(dimension),
            Message::Outdated(id, demand, batches) => audience.await_refreshes(id, demand, batches),
            Message::Batch(batch, news) => audience.hear(batch, news),
            // Builds fail once the store has closed, and that is no news.
            Message::Built(..) | Message::Lost(..) if self.0.check_running().is_err() => {}
            Message::Built(unit, pieces) => audience.built(unit, Some(pieces)),
            Message::Lost(unit, batches) => {
                self.tell_generation(News::Lost(batches));
                audience.built(unit, None);
            }
        }
        self.0.meters.levels.cached_tile_bytes.set(audience.cached_bytes());
        *self.0.horizon.failure.lock() = audience.failure().cloned();
        for action in audience.take_actions() {
            match action {
                Action::Send(client, bytes) => {
                    let Some((child, is_local)) = outlets.get(&client) else { continue };
                    let _busy = is_local.then(|| self.0.horizon.activity.busy());
                    child.send(Frame { bytes, client, shared: self.0.clone(), _busy });
                }
                Action::Build(unit, ..) if unit.is_full => {
                    Gather::send(&self.0, Purpose::FullDetail(unit))
                }
                Action::Build(unit, finished, samples) => self.build_tile(unit, finished, samples),
                Action::RetryLater => {
                    let shared = Arc::downgrade(&self.0);
                    tokio::spawn(async move {
                        tokio::time::sleep(RETRY_AFTER).await;
                        shared.upgrade().inspect(|shared| shared.network().send(Message::Retry));
                    });
                }
                Action::Demand(client, demand) => {
                    self.tell_generation(News::Demand(client, demand))
                }
            }
        }
        Ok(())
    }

    /// A child that ends closes its own client's frames, and concerns no other.
    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<Self::Msg>,
        _: SupervisionEvent,
        _: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        Ok(())
    }
}

impl NetworkActor {
    fn count_clients(&self, outlets: &FxHashMap<ClientId, (Mailbox<Frame>, bool)>) {
        let local = outlets.values().filter(|(_, is_local)| *is_local).count();
        self.0.meters.levels.local_clients.set(local);
        self.0.meters.levels.remote_clients.set(outlets.len() - local);
    }

    fn tell_generation(&self, news: News) {
        self.0.background().send(generation::Message::Background(news));
    }

    fn build_tile(&self, unit: Unit, finished: Vec<BatchPos>, samples: bool) {
        let shared = self.0.clone();
        let work = move || {
            shared.network().send(
                match build_tile(&shared, (unit.dimension, unit.tile), &finished, samples) {
                    (piece, lost) if lost.is_empty() => {
                        Message::Built(unit, piece.map(|piece| vec![piece]))
                    }
                    (_, lost) => Message::Lost(unit, lost),
                },
            );
        };
        let (deadline, busy) = (Instant::now() + CLIENTS_WAIT, self.0.horizon.activity.busy());
        self.0.generation_pool.submit(Job { label: None, deadline, busy, work: Box::new(work) });
    }
}

/// A tile from its `finished` batches, and the batches whose tiles the store turned out to lack.
pub(crate) fn build_tile(
    shared: &Shared,
    (id, key): (DimensionId, TileKey),
    finished: &[BatchPos],
    samples: bool,
) -> (Result<Piece, String>, Vec<BatchKey>) {
    let (dimension, lost) = (shared.env.dimension(id), Mutex::new(Vec::new()));
    let find = |batch| {
        let unsaved = shared.horizon.unsaved_tiles.get(&(id, batch)).map(|it| it.clone());
        unsaved
            .map_or_else(|| shared.store.load_tile(&dimension.name, batch), |tile| Ok(Some(tile)))
    };
    let reduced = |batch| {
        find(batch).map_err(|error| error.to_string())?.ok_or_else(|| {
            let missing = finished.iter().filter(|it| matches!(find(**it), Ok(None)));
            lost.lock().extend(missing.map(|batch| (id, *batch)));
            "a tile is lost".to_owned()
        })
    };
    let sampler = samples.then_some::<&dyn Generator>(&*dimension.generator);
    let source = TileSource { sampler, finished, reduced: &reduced };
    let piece = guarded(|| shared.horizon.format.tile(&dimension.name, key, &source)).flatten();
    (piece, lost.into_inner())
}

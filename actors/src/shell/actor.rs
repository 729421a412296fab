//! The actor around any state machine: global, regioniser, region, generation, storage, network or
//! client. It supervises the actors that its machine starts, and a machine outlives its actor's failure.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use ractor::{Actor, ActorCell, ActorProcessingErr, ActorRef, SupervisionEvent};

use super::router::Router;
use crate::runtime::Envelope;
use crate::sim::protocol::{Address, Busy, Machine, Message, Outbox, Output};

pub(super) struct MachineActor {
    router: Arc<Router>,
    address: Address,
}

pub(super) struct State {
    machine: Option<Box<dyn Machine>>,
    outbox: Outbox,
    /// What its successor is to be told. The count lasts until then, so a lockstep tick waits for it.
    failing: Option<(Message, Option<Busy>)>,
}

impl MachineActor {
    /// The future is boxed because an actor of this type starts others.
    pub(super) fn start(
        router: &Arc<Router>,
        address: Address,
        machine: Box<dyn Machine>,
        supervisor: ActorCell,
    ) -> BoxFuture<'_, Result<(), ActorProcessingErr>> {
        Box::pin(async move {
            let actor = Self { router: router.clone(), address };
            let (actor, _) = Actor::spawn_linked(None, actor, machine, supervisor).await?;
            router.mailboxes.attach(address, actor);
            Ok(())
        })
    }

    async fn carry(
        &self,
        myself: ActorRef<Envelope>,
        Envelope { message, mut busy, waiting }: Envelope,
        State { machine, outbox, failing }: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        self.router.jitter().await;
        let now = Instant::now();
        waiting.end(now);
        if let Some(machine) = machine {
            machine.handle(message, now, outbox);
        }
        for output in outbox.0.drain(..) {
            match output {
                Output::Act(action) => self.router.act(action),
                Output::Start(address, child) => {
                    Self::start(&self.router, address, child, myself.get_cell()).await?;
                }
                Output::Stop => {
                    self.router.mailboxes.remove(self.address);
                    myself.drain()?;
                }
                // ractor drops the mailbox of an actor that fails. Draining it first gives every
                // message to the machine, and the later ones are kept for its next actor.
                Output::Fail(message) => {
                    *failing = Some((message, busy.take()));
                    self.router.mailboxes.detach(self.address);
                    myself.drain()?;
                }
            }
        }
        outbox.0.shrink_to(IDLE_OUTBOX_CAPACITY);
        Ok(())
    }
}

/// A burst of messages must not cost an actor memory for the rest of its life.
const IDLE_OUTBOX_CAPACITY: usize = 16;

impl Actor for MachineActor {
    type Msg = Envelope;
    type State = State;
    type Arguments = Box<dyn Machine>;

    async fn pre_start(
        &self,
        _: ActorRef<Envelope>,
        machine: Box<dyn Machine>,
    ) -> Result<State, ActorProcessingErr> {
        Ok(State { machine: Some(machine), outbox: Outbox::default(), failing: None })
    }

    fn handle(
        &self,
        myself: ActorRef<Envelope>,
        envelope: Envelope,
        state: &mut State,
    ) -> impl Future<Output = Result<(), ActorProcessingErr>> + Send {
        self.router.meters.of(self.address).handlers.instrument(self.carry(myself, envelope, state))
    }

    async fn post_stop(
        &self,
        _: ActorRef<Envelope>,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        match state.machine.take().zip(state.failing.take()) {
            Some((machine, (message, busy))) => {
                let remains = Mutex::new((machine, message, busy));
                Err(Box::new(FailedActor { address: self.address, remains }))
            }
            None => Ok(()),
        }
    }

    async fn handle_supervisor_evt(
        &self,
        myself: ActorRef<Envelope>,
        event: SupervisionEvent,
        _: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        let SupervisionEvent::ActorFailed(_, error) = event else { return Ok(()) };
        // A failure that carries no machine cannot be mended here, and goes up to the root.
        let FailedActor { address, remains } = *error.downcast::<FailedActor>()?;
        let (machine, message, _busy) = remains.into_inner();
        Self::start(&self.router, address, machine, myself.get_cell()).await?;
        self.router.send(message);
        Ok(())
    }
}

/// The error with which an actor fails. It takes the machine to the supervisor.
struct FailedActor {
    address: Address,
    remains: Mutex<(Box<dyn Machine>, Message, Option<Busy>)>,
}

impl fmt::Display for FailedActor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} has failed", self.address)
    }
}

impl fmt::Debug for FailedActor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for FailedActor {}

//! The ractor actor around a region's [`Shell`], and how its state outlives a failure.

use std::fmt;

use parking_lot::Mutex;
use ractor::{Actor, ActorCell, ActorProcessingErr, ActorRef};

use super::{Message, Shell};
use crate::meters::ActorKind;
use crate::runtime::{Busy, Envelope, Mailbox, guarded};

pub(crate) struct RegionActor;

pub(crate) struct State {
    shell: Option<Shell>,
    /// From a failure until the restart, so that a lockstep tick waits for it.
    failing: Option<Busy>,
}

impl RegionActor {
    /// Starts an actor for `shell`, which is new or comes from a [`Wreck`].
    pub(crate) async fn start(
        mut shell: Shell,
        supervisor: ActorCell,
    ) -> Result<(), ActorProcessingErr> {
        shell.note_restart();
        let (link, shared) = (shell.link.clone(), shell.shared().clone());
        let meter = shared.meters.actor(ActorKind::Region);
        let mailbox = Mailbox::spawn(Self, shell, Some(supervisor), meter).await?;
        link.attach(mailbox.counted(&shared.activity));
        link.send(Message::Wake);
        Ok(())
    }
}

impl Actor for RegionActor {
    type Msg = Envelope<Message>;
    type State = State;
    type Arguments = Shell;

    async fn pre_start(
        &self,
        _: ActorRef<Self::Msg>,
        shell: Shell,
    ) -> Result<State, ActorProcessingErr> {
        Ok(State { shell: Some(shell), failing: None })
    }

    async fn handle(
        &self,
        myself: ActorRef<Self::Msg>,
        envelope: Self::Msg,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        let (message, busy) = envelope.open().await;
        let Some(shell) = &mut state.shell else { return Ok(()) };
        let had_ended = shell.has_ended();
        if let Err(panic) = guarded(|| shell.receive(message)) {
            shell.failure = Some(panic);
        }
        // ractor drops the mailbox of an actor that fails. Draining it first puts every message
        // into the shell, and the link keeps the later ones.
        if shell.has_ended() && !had_ended {
            shell.link.close();
            myself.drain()?;
        } else if shell.failure.is_some() && state.failing.is_none() && !shell.has_ended() {
            state.failing = Some(busy);
            shell.link.detach();
            myself.drain()?;
        }
        Ok(())
    }

    async fn post_stop(
        &self,
        _: ActorRef<Self::Msg>,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        match (state.shell.take(), state.failing.take()) {
            (Some(shell), Some(busy)) => Err(Box::new(Wreck(Mutex::new((shell, busy))))),
            _ => Ok(()),
        }
    }
}

/// The error with which a region's actor fails. It takes the region to the supervisor.
pub(crate) struct Wreck(Mutex<(Shell, Busy)>);

impl Wreck {
    pub(crate) fn salvage(self) -> (Shell, Busy) {
        self.0.into_inner()
    }
}

impl fmt::Display for Wreck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shell, _) = &*self.0.lock();
        write!(
            f,
            "region {} failed: {}",
            shell.link.id,
            shell.failure.as_deref().unwrap_or_default()
        )
    }
}

impl fmt::Debug for Wreck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Wreck {}

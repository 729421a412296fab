//! Where each address leads. An address outlasts restarts of its actor.

use dashmap::DashMap;
use parking_lot::Mutex;
use ractor::{ActorRef, MessagingErr};
use rustc_hash::FxBuildHasher;

use super::meters::Waiting;
use crate::sim::protocol::{Address, Busy, Message};

/// A message on its way.
pub(crate) struct Envelope {
    pub(crate) message: Message,
    /// The handler keeps this until it has sent all that follows from the message.
    pub(crate) busy: Option<Busy>,
    pub(crate) waiting: Waiting,
}

enum Route {
    Actor(ActorRef<Envelope>),
    /// The actor has failed. Its successor gets these.
    Restarting(Mutex<Vec<Envelope>>),
}

#[derive(Default)]
pub(crate) struct Mailboxes(DashMap<Address, Route, FxBuildHasher>);

impl Mailboxes {
    /// Gives the envelope back if its actor has ended.
    pub(crate) fn send(&self, address: Address, envelope: Envelope) -> Option<Envelope> {
        // The route's lock is held during the cast, so none follows a change of route.
        match self.0.get(&address).as_deref() {
            Some(Route::Actor(actor)) => cast(actor, envelope),
            Some(Route::Restarting(backlog)) => {
                backlog.lock().push(envelope);
                None
            }
            None => Some(envelope),
        }
    }

    /// Points `address` at a new actor, which first gets all that was kept for it.
    pub(crate) fn attach(&self, address: Address, actor: ActorRef<Envelope>) {
        let mut route = self.0.entry(address).or_insert(Route::Restarting(Mutex::default()));
        let refused: Vec<_> = match std::mem::replace(&mut *route, Route::Actor(actor.clone())) {
            Route::Restarting(backlog) => {
                backlog.into_inner().into_iter().filter_map(|it| cast(&actor, it)).collect()
            }
            Route::Actor(_) => Vec::new(),
        };
        // Dropping a message may send another.
        drop((route, refused));
    }

    /// Keeps messages until the next [`Self::attach`].
    pub(crate) fn detach(&self, address: Address) {
        self.0.insert(address, Route::Restarting(Mutex::default()));
    }

    /// Refuses all further messages.
    pub(crate) fn remove(&self, address: Address) {
        self.0.remove(&address);
    }

    pub(crate) fn close(&self) {
        let addresses: Vec<_> = self.0.iter().map(|route| *route.key()).collect();
        addresses.into_iter().for_each(|address| self.remove(address));
    }
}

fn cast(actor: &ActorRef<Envelope>, envelope: Envelope) -> Option<Envelope> {
    match actor.cast(envelope) {
        Err(MessagingErr::SendErr(envelope)) => Some(envelope),
        _ => None,
    }
}

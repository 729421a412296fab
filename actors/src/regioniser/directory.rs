//! How anyone finds the region that owns a section.

use std::sync::Arc;

use dashmap::DashMap;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use super::RegionId;
use super::gate::Gate;
use crate::region::{Message, Order};
use crate::runtime::Mailbox;
use crate::survey::Noticeboard;
use crate::world::SectionPos;

/// The owner of each section. Only the regioniser writes it, and only after it has sent the
/// orders for a change, so what a reader sends arrives behind those orders.
pub(crate) type Directory = DashMap<SectionPos, Arc<RegionLink>, FxBuildHasher>;

/// A region's address. It outlasts restarts of the region's actor.
pub(crate) struct RegionLink {
    pub(crate) id: RegionId,
    pub(crate) gate: Gate,
    pub(crate) noticeboard: Noticeboard,
    route: Mutex<Route>,
}

enum Route {
    Actor(Mailbox<Message>),
    /// The actor has not started yet, or has failed. Its successor gets these.
    Waiting(Vec<Message>),
    Ended,
}

impl RegionLink {
    pub(crate) fn new(id: RegionId) -> Arc<Self> {
        let (gate, noticeboard) = Default::default();
        Arc::new(Self { id, gate, noticeboard, route: Mutex::new(Route::Waiting(Vec::new())) })
    }

    /// Gives the message back if the region has ended.
    pub(crate) fn try_send(&self, message: Message) -> Option<Message> {
        match &mut *self.route.lock() {
            Route::Actor(mailbox) => return mailbox.try_send(message),
            Route::Waiting(backlog) => backlog.push(message),
            Route::Ended => return Some(message),
        }
        None
    }

    /// For messages that mean nothing to a region that has ended.
    pub(crate) fn send(&self, message: Message) {
        self.try_send(message);
    }

    pub(crate) fn order(&self, order: Order) {
        self.send(Message::Order(order));
    }

    /// Points the link at a new actor, which first gets all that was kept for it.
    pub(crate) fn attach(&self, mailbox: Mailbox<Message>) {
        let mut route = self.route.lock();
        if let Route::Waiting(backlog) = &mut *route {
            backlog.drain(..).for_each(|message| mailbox.send(message));
        }
        *route = Route::Actor(mailbox);
    }

    /// Keeps messages until the next [`Self::attach`].
    pub(crate) fn detach(&self) {
        *self.route.lock() = Route::Waiting(Vec::new());
    }

    /// Refuses all further messages.
    pub(crate) fn close(&self) {
        *self.route.lock() = Route::Ended;
    }
}

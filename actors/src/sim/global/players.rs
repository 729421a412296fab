//! Who is online, and the joins that wait for an earlier visit to end.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use crate::model::settings::MAX_PLAYERS;
use crate::model::{DimensionId, Error, PlayerRecord, Spot};
use crate::sim::game::{Inbox, TaskError};

/// How many visits of one name may wait. All but the last have been left already, so past this
/// the oldest is skipped.
const MAX_WAITING_VISITS: usize = 16;

/// A join that has been accepted.
pub(super) struct Visit {
    pub(super) dimension: DimensionId,
    pub(super) spot: Spot,
    pub(super) view_distance: Option<u8>,
    pub(super) inbox: Arc<Inbox>,
}

impl Visit {
    pub(super) fn new((dimension, spot): (DimensionId, Spot), view_distance: Option<u8>) -> Self {
        let inbox = Arc::<Inbox>::default();
        inbox.set_in_transit(true);
        Self { dimension, spot, view_distance, inbox }
    }
}

#[derive(Default)]
pub(super) struct Online {
    inbox: Arc<Inbox>,
    /// Where the player was before this visit.
    pub(super) last_seen: Option<PlayerRecord>,
    /// They wait for the visit before them to end, so that a player is never there twice.
    waiting: VecDeque<Visit>,
}

impl Online {
    pub(super) fn queue(&mut self, name: &str, visit: Visit) -> Result<Arc<Inbox>, Error> {
        if !self.waiting.back().map_or(&self.inbox, |last| &last.inbox).is_leaving() {
            return Err(Error::AlreadyJoined(name.to_owned()));
        }
        if self.waiting.len() == MAX_WAITING_VISITS
            && let Some(skipped) = self.waiting.pop_front()
        {
            skipped.inbox.close(&TaskError::TargetGone);
        }
        let inbox = visit.inbox.clone();
        self.waiting.push_back(visit);
        Ok(inbox)
    }
}

impl Drop for Online {
    /// The inboxes of waiting visits are listed nowhere else, so nobody else closes them.
    fn drop(&mut self) {
        self.waiting.iter().for_each(|visit| visit.inbox.close(&TaskError::ShutDown));
    }
}

#[derive(Default)]
pub(super) struct OnlinePlayers(BTreeMap<Arc<str>, Online>);

impl OnlinePlayers {
    pub(super) fn names(&self) -> impl ExactSizeIterator<Item = &Arc<str>> {
        self.0.keys()
    }

    pub(super) fn get_mut(&mut self, name: &str) -> Option<&mut Online> {
        self.0.get_mut(name)
    }

    pub(super) fn check_room(&self) -> Result<(), Error> {
        if self.0.len() < MAX_PLAYERS { Ok(()) } else { Err(Error::TooManyPlayers) }
    }

    pub(super) fn begin(
        &mut self,
        name: Arc<str>,
        inbox: Arc<Inbox>,
        last_seen: Option<PlayerRecord>,
    ) {
        let online = self.0.entry(name).or_default();
        online.inbox = inbox;
        online.last_seen = last_seen;
    }

    /// Ends a player's visit, and returns the next if one waits. That must begin at once.
    pub(super) fn end(&mut self, name: &str) -> Option<Visit> {
        let next = self.0.get_mut(name)?.waiting.pop_front();
        if next.is_none() {
            self.0.remove(name);
        }
        next
    }

    pub(super) fn close(&mut self) {
        self.0.clear();
    }
}

//! Joins and leaves. What is kept of those who are offline is with storage, and is asked for.

use std::sync::Arc;

use super::Global;
use super::players::Visit;
use crate::model::{DataMap, EntityId, EntityKind, Error, PlayerRecord};
use crate::ports::StoredPlayer;
use crate::sim::game::{Entity, Inbox, Input, PlaceWork, PlayerState, Work};
use crate::sim::protocol::{GlobalRequest, Outbox, Reply, StorageMessage};
use crate::sim::tick::StoreUpdate;

/// The height of a player who joins on the surface, until the landing.
const FIRST_HEIGHT: f64 = 64.0;

impl Global {
    /// Answers about a player who is online, and has storage look up any other.
    pub(super) fn serve_player(&mut self, request: GlobalRequest, out: &mut Outbox) {
        let name = match &request {
            GlobalRequest::Join(name, ..) | GlobalRequest::LastSeen(name, _) => name,
            GlobalRequest::CheckRecipient(name) if !self.is_closed => name,
            _ => return,
        };
        let Some(online) = self.players.get_mut(name) else {
            out.send(StorageMessage::LoadPlayer(name.clone()));
            self.looking_up = Some(request);
            return;
        };
        match request {
            GlobalRequest::Join(name, place, view_distance, reply) => {
                let visit = Visit::new(place, view_distance);
                let queued =
                    self.lifecycle.check_running().and_then(|()| online.queue(&name, visit));
                answer_join(reply, queued, out);
            }
            GlobalRequest::LastSeen(_, reply) => out.reply(reply, Ok(online.last_seen.clone())),
            _ => {}
        }
    }

    pub(super) fn finish_lookup(
        &mut self,
        found: Result<Option<Box<StoredPlayer>>, Error>,
        out: &mut Outbox,
    ) {
        let found = found.map(|player| player.map(|player| *player));
        match self.looking_up.take() {
            Some(GlobalRequest::Join(name, place, view_distance, reply)) => {
                let may_join = self.lifecycle.check_running().and(self.players.check_room());
                let joined = may_join.and(found).map(|last| {
                    let visit = Visit::new(place, view_distance);
                    let inbox = visit.inbox.clone();
                    self.admit(name, visit, last, out);
                    inbox
                });
                answer_join(reply, joined, out);
            }
            Some(GlobalRequest::LastSeen(_, reply)) => {
                out.reply(reply, found.map(|player| Some(self.record(&player?))));
            }
            Some(GlobalRequest::CheckRecipient(name)) if found == Ok(None) => {
                self.release_letters(&name, false, out);
            }
            _ => {}
        }
    }

    /// A rate is of this run only.
    fn record(&self, player: &StoredPlayer) -> PlayerRecord {
        let tps = player.tps.filter(|_| player.run == self.env.run());
        PlayerRecord { tps, ..player.record() }
    }

    /// Sends a player to their first region, with the data that they `last` had.
    fn admit(
        &mut self,
        name: Arc<str>,
        visit: Visit,
        last: Option<StoredPlayer>,
        out: &mut Outbox,
    ) {
        let Visit { dimension, spot, view_distance, inbox } = visit;
        self.players.begin(name.clone(), inbox.clone(), last.as_ref().map(|it| self.record(it)));
        self.telemetry.figures().players = self.players.names().len() as u64;

        let id = EntityId::of_player(&name);
        let facing = last.as_ref().map(|last| last.entity.motion.facing).unwrap_or_default();
        let data = last.map(|last| DataMap::decode(last.entity.data)).unwrap_or_default();
        let mut entity = Entity::new(id, EntityKind::PLAYER, spot.or_height(FIRST_HEIGHT), data);
        entity.place(spot);
        entity.tracking.inbox = inbox.clone();
        entity.set_facing(facing);
        entity.tracking.player.insert(PlayerState::new(name.clone())).view_distance = view_distance;
        self.env.inboxes.insert(id, inbox);
        // On the way there the player is in no region, so no save would find them.
        if self.env.durable
            && let Some(player) = entity.stored_player(&self.env, dimension)
        {
            out.send(StorageMessage::Update(
                dimension,
                vec![StoreUpdate::Player(Box::new(player))],
            ));
        }
        let ticket = entity.wanted_ticket(&self.env);
        let arrival = Work::Place(dimension, PlaceWork::Arrival(Box::new(entity), ticket));
        self.send_work(vec![(self.env.next_sequence(), arrival)], out);
        self.release_letters(&name, true, out);
    }

    pub(super) fn note_leaves(&mut self, out: &mut Outbox) {
        let mut left = std::mem::take(&mut self.left);
        left.sort_by(|one, other| one.name.cmp(&other.name));
        left.into_iter().for_each(|player| self.note_leave(player, out));
    }

    /// A region has let a player go. A join that waited for this goes ahead.
    pub(super) fn note_leave(&mut self, player: StoredPlayer, out: &mut Outbox) {
        match self.players.end(&player.name) {
            Some(next) => self.admit(player.name.clone(), next, Some(player), out),
            None => self.telemetry.figures().players = self.players.names().len() as u64,
        }
    }
}

/// A caller that has gone cannot make its player leave, so that is done for it.
fn answer_join(
    reply: Reply<Result<Arc<Inbox>, Error>>,
    joined: Result<Arc<Inbox>, Error>,
    out: &mut Outbox,
) {
    out.call(|| {
        if let Err(Ok(inbox)) = reply.send(joined) {
            inbox.push(Input::Leave);
        }
    });
}

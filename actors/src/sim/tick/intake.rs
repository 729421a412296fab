//! The start of a tick: work for places is taken in, inputs are applied, and tickets follow.

use std::time::Instant;

use super::save_group::Record;
use super::{Region, StoreUpdate};
use crate::model::{CauseKind, DimensionId, Event, Standing, hash};
use crate::ports::StoredPlayer;
use crate::sim::chunks::TicketTime;
use crate::sim::game::{
    CallId, Entity, Env, FeedState, Input, PlaceWork, PlayerState, TaskError, ViewerState, Work,
};
use crate::sim::territory::{Addressed, Ticket};

/// Where an entity's inputs have left it.
enum Outcome {
    Stays,
    Travels(DimensionId),
    Leaves,
}

impl Region {
    pub(super) fn ticket_time(&self, env: &Env, now: Instant) -> TicketTime {
        let expires = self.world.clock + env.world.unload_delay_ticks;
        TicketTime { now, expires, shift: env.shift }
    }

    /// Takes in the work, whose sections the regioniser has claimed, and asks for its chunks.
    pub(super) fn admit(&mut self, env: &Env, now: Instant) {
        let at = self.ticket_time(env, now);
        let mut arrived = Vec::new();
        for work in std::mem::take(&mut self.incoming) {
            self.world.chunks.move_ticket(None, Some(work.ticket()), at);
            // A task, also an entity's, may have been cancelled on its way, before the last look.
            self.cancellations_seen = 0;
            match work {
                PlaceWork::Task(waiting) => {
                    let due = self.world.clock.saturating_add(waiting.task.skip_ticks);
                    self.tasks.insert((due, waiting.task.sequence), waiting);
                }
                PlaceWork::Arrival(mut entity, ticket) => {
                    entity.tracking.ticket = Some(ticket);
                    entity.tracking.set_in_transit(entity.tracking.landing);
                    self.out.counts.entities_change += i64::from(entity.tracking.player.is_none());
                    arrived.push(*entity);
                }
            }
        }
        if !arrived.is_empty() {
            self.add_entities(arrived);
            self.announce_players();
        }
    }

    /// For those that have been elsewhere, where something may have been sent to them.
    pub(super) fn add_entities(&mut self, entities: Vec<Entity>) {
        self.entities.add(entities);
        self.sent_seen = None;
    }

    /// Says which players are new to this region.
    pub(super) fn announce_players(&mut self) {
        let (to, dimension) = (self.world.id, &self.world.info.name);
        let players = self.entities.players();
        for entity in &mut self.entities[players] {
            let Some(player) = &mut entity.tracking.player else { continue };
            let from = player.region.replace(to);
            if from != Some(to) {
                let (name, dimension) = (player.name.clone(), dimension.clone());
                let moved = Event::PlayerMoved { player: entity.id, name, dimension, from, to };
                self.out.events.push(moved);
            }
        }
    }

    /// Applies every entity's inputs, in the order in which they were sent.
    pub(super) fn take_inputs(&mut self, env: &Env, now: Instant, phase: u32) {
        let at = self.ticket_time(env, now);
        let mut inputs = Vec::new();
        let mut going = Vec::new();
        // Read first, so that a teleport that was sent before the removal is in its inbox.
        let is_closing = self.world.info.standing() != Standing::Open;
        for index in self.slots_with_inputs(env) {
            let outcome = match self.entities[index].tracking.inbox.has_input() {
                true => self.apply_inputs(env, index, phase, &mut inputs),
                false => Outcome::Stays,
            };
            match outcome {
                Outcome::Stays if is_closing && self.entities[index].tracking.player.is_some() => {
                    going.push((index, Some(self.entities[index].evict())));
                }
                Outcome::Stays if self.follow_with_ticket(env, index, at) => {}
                Outcome::Stays => going.push((index, Some(self.world.dimension))),
                Outcome::Travels(dimension) => going.push((index, Some(dimension))),
                Outcome::Leaves => going.push((index, None)),
            }
        }
        self.entities.note_moves(self.entities.players());
        if !going.is_empty() {
            going.sort_unstable_by_key(|(slot, _)| *slot);
            let (slots, destinations): (Vec<_>, Vec<_>) = going.into_iter().unzip();
            let mut gone: Vec<_> =
                self.entities.remove(&slots).into_iter().zip(destinations).collect();
            gone.sort_by_key(|(entity, _)| entity.id);
            gone.into_iter()
                .for_each(|(entity, destination)| self.send_off(env, entity, destination));
        }
    }

    /// In order of id. Every player is among them, since a system may have moved one over a border.
    fn slots_with_inputs(&mut self, env: &Env) -> Vec<usize> {
        let players = self.entities.players();
        let mut slots: Vec<_> = players.clone().collect();
        let sent = env.inboxes.sent();
        if self.sent_seen.replace(sent) != Some(sent) {
            let others = players.end..self.entities.len();
            slots.extend(others.filter(|slot| self.entities[*slot].tracking.inbox.has_input()));
        }
        if slots.len() > players.end {
            self.entities.are_others_busy = true;
            self.entities.note_moves(0..slots[slots.len() - 1] + 1);
            slots.sort_by_key(|slot| self.entities[*slot].id);
        }
        slots
    }

    fn apply_inputs(
        &mut self,
        env: &Env,
        index: usize,
        phase: u32,
        inputs: &mut Vec<Input>,
    ) -> Outcome {
        let entity = &mut self.entities[index];
        let new = entity.tracking.inbox.take(inputs);
        if let Some(player) = &mut entity.tracking.player {
            player.feed = new.feed.map(FeedState::new).or(player.feed.take());
            player.viewer = new.updates.map(ViewerState::new).or(player.viewer.take());
            player.view_distance = new.view_distance.or(player.view_distance);
        }
        let (mut dimension, mut leaves, mut summons) = (self.world.dimension, false, Vec::new());
        for input in inputs.drain(..) {
            match input {
                Input::Move(spot) => entity.place(spot),
                Input::ClientMove(reported) => entity.follow_client(*reported),
                Input::Teleport(to, _, promise)
                    if env.dimensions.standing(to) != Standing::Open =>
                {
                    promise.finish(Err(TaskError::DimensionRemoved));
                }
                Input::Teleport(to, spot, promise) if promise.begin() => {
                    dimension = to;
                    entity.place(spot);
                    entity.tracking.set_in_transit(true);
                    entity.tracking.teleports.push(promise);
                }
                Input::Teleport(..) => {}
                Input::Summon(traveller, promise) => summons.push((traveller, promise)),
                Input::Leave => leaves = true,
                // The region may have looked for this cancellation before the task came. Kept
                // until it is due, the task would shift the numbers of its entity's other calls.
                Input::Task(task) if task.is_cancelled() => {}
                Input::Task(task) => entity.tracking.tasks.get_mut().push(task),
            }
        }
        let subject = hash::combine(self.world.salt, entity.id.hash());
        let sent = &mut self.out.calls.sent;
        sent.begin_call(self.world.clock, CallId { phase, subject, call: 0 });
        for (traveller, promise) in summons {
            if leaves {
                promise.finish(Err(TaskError::TargetGone));
            } else {
                let input = Input::Teleport(dimension, entity.spot(), promise);
                let sequence = sent.next_sequence(env);
                sent.work.push((sequence, Work::Entity(traveller, input)));
            }
        }
        match (leaves, dimension == self.world.dimension) {
            (true, true) => Outcome::Leaves,
            // A player who teleports and then leaves is last seen at the far end.
            (true, false) => {
                entity.tracking.inbox.leave_again();
                Outcome::Travels(dimension)
            }
            (false, true) => Outcome::Stays,
            (false, false) => Outcome::Travels(dimension),
        }
    }

    /// Moves an entity's ticket to where it is. False if this region does not own all of that.
    fn follow_with_ticket(&mut self, env: &Env, index: usize, at: TicketTime) -> bool {
        let entity = &mut self.entities[index];
        let (old, new) = (entity.tracking.ticket, entity.wanted_ticket(env));
        if old == Some(new) || (old.is_none() && !entity.tracking.landing) {
            return true;
        }
        let cause = || entity.holder(new).cause(entity.movement());
        if !self.territory.try_claim((old, new), env.shift, cause) {
            return false;
        }
        if let Some(old) = old {
            let cause = || old.holder(entity.name()).cause(entity.movement());
            self.territory.note_departure(&env.regions, (old, Some(new)), at.expires, cause);
        }
        self.world.chunks.move_ticket(old, Some(new), at);
        entity.tracking.ticket = Some(new);
        true
    }

    /// Lets go of a ticket: an entity's, for the reason given with it, or else a task's.
    pub(super) fn release_ticket(
        &mut self,
        env: &Env,
        ticket: Ticket,
        by: Option<(&Entity, CauseKind)>,
    ) {
        let at = self.ticket_time(env, self.world.tick_began);
        let (entity, kind) = by.unzip();
        let cause = || ticket.holder(entity.and_then(Entity::name)).cause(kind.unwrap_or_default());
        self.territory.note_departure(&env.regions, (ticket, None), at.expires, cause);
        self.world.chunks.move_ticket(Some(ticket), None, at);
    }

    /// Sends an entity to another region, or with no `destination`, out of the world.
    fn send_off(&mut self, env: &Env, mut entity: Entity, destination: Option<DimensionId>) {
        if let Some(ticket) = entity.tracking.ticket.take() {
            let kind = destination.map_or(CauseKind::Left, |_| entity.movement());
            self.release_ticket(env, ticket, Some((&entity, kind)));
        }
        if self.out.save_group.contains(Record::Entity(entity.id)) {
            self.save_group(env);
        }
        let Some(dimension) = destination else {
            return self.remove_entity(env, entity, &TaskError::TargetGone);
        };
        // On its way it is in no region, so no save would find it.
        if env.durable {
            self.out.save_entity(env, dimension, &mut entity);
        }
        match &mut entity.tracking.player {
            Some(player) => {
                if let Some(feed) = &mut player.feed {
                    feed.start_over();
                }
                if let Some(viewer) = &mut player.viewer {
                    viewer.set_off(&self.world, &self.sightings);
                }
            }
            None => self.out.counts.entities_change -= 1,
        }
        entity.tracking.set_in_transit(true);
        let ticket = entity.wanted_ticket(env);
        self.out.departures.push((dimension, PlaceWork::Arrival(Box::new(entity), ticket)));
    }

    /// Takes out of the world a player, or at shutdown an entity whose chunk has not come.
    pub(super) fn remove_entity(&mut self, env: &Env, mut entity: Entity, why: &TaskError) {
        let dimension = self.world.dimension;
        entity.retire(env, why);
        let Some(player) = entity.stored_player(env, dimension) else {
            return self.out.save_entity(env, dimension, &mut entity);
        };
        self.out.note_entity_errors(env, dimension, &entity);
        let player =
            StoredPlayer { tps: entity.tracking.player().and_then(PlayerState::tps), ..player };
        self.out.events.push(Event::PlayerLeft { player: entity.id, name: player.name.clone() });
        self.out.updates.push(StoreUpdate::Player(Box::new(player.clone())));
        self.out.left.push(player);
    }
}

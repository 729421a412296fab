//! The start of a tick: mail is taken in, inputs are applied, and tickets follow.

use std::time::Instant;

use super::chunks::TicketTime;
use super::feed::Viewer;
use super::holders::leave_trail;
use super::{Region, Ticket};
use crate::bonds::{Cause, CauseKind};
use crate::env::{DimensionId, Env};
use crate::events::Event;
use crate::post::{Input, Mail, Post, Source};
use crate::task::TaskError;
use crate::world::{Entity, hash};

/// Where an entity's inputs have left it.
enum Fate {
    Stays,
    Travels(DimensionId),
    Leaves,
}

impl Region {
    pub(super) fn ticket_time(&self, env: &Env, now: Instant) -> TicketTime {
        let expires = self.world.clock + env.world.unload_delay_ticks;
        TicketTime { now, expires, shift: env.shift }
    }

    /// Takes in the mail, whose sections the regioniser has claimed, and asks for its chunks.
    pub(super) fn admit(&mut self, env: &Env, now: Instant) {
        let at = self.ticket_time(env, now);
        let known_entities = self.entities.len();
        for mail in std::mem::take(&mut self.mail) {
            self.world.chunks.move_ticket(None, Some(mail.ticket()), at);
            // A task, also an entity's, may have been cancelled on its way, before the last look.
            self.cancellations_seen = 0;
            match mail {
                Mail::Task(waiting) => {
                    let due = self.world.clock.saturating_add(waiting.task.skip_ticks);
                    self.tasks.insert((due, waiting.task.stamp), waiting);
                }
                Mail::Arrival(mut entity, ticket) => {
                    entity.tether.ticket = Some(ticket);
                    entity.tether.inbox.set_in_transit(entity.tether.landing);
                    self.out.counts.entities_change += i64::from(entity.tether.player.is_none());
                    self.entities.push(*entity);
                }
            }
        }
        if self.entities.len() > known_entities {
            self.sort_entities();
            self.announce_players(env);
        }
    }

    pub(super) fn sort_entities(&mut self) {
        self.entities.sort_by_key(|entity| entity.id);
        self.world.index.invalidate();
    }

    /// Says which players are new to this region.
    pub(super) fn announce_players(&mut self, env: &Env) {
        let (to, dimension) = (self.world.id, &env.dimension(self.world.dimension).name);
        for entity in &mut self.entities {
            let Some(player) = &mut entity.tether.player else { continue };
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
        for index in 0..self.entities.len() {
            let entity = &self.entities[index];
            let fate = match entity.tether.inbox.has_mail() {
                true => self.apply_inputs(env, index, phase, &mut inputs),
                // A system may have moved a player over a border.
                false if entity.tether.player.is_some() => Fate::Stays,
                false => continue,
            };
            match fate {
                Fate::Stays if self.follow_with_ticket(env, index, at) => {}
                Fate::Stays => going.push((index, Some(self.world.dimension))),
                Fate::Travels(dimension) => going.push((index, Some(dimension))),
                Fate::Leaves => going.push((index, None)),
            }
        }
        if !going.is_empty() {
            let mut indices =
                (0..).map(|index| going.binary_search_by_key(&index, |go| go.0).is_ok());
            let gone: Vec<_> =
                self.entities.extract_if(.., |_| indices.next() == Some(true)).collect();
            for (entity, (_, destination)) in gone.into_iter().zip(going) {
                self.send_off(env, entity, destination, at);
            }
        }
        self.world.index.invalidate();
    }

    fn apply_inputs(
        &mut self,
        env: &Env,
        index: usize,
        phase: u32,
        inputs: &mut Vec<Input>,
    ) -> Fate {
        let entity = &mut self.entities[index];
        if let (Some(feed), Some(player)) =
            (entity.tether.inbox.take(inputs), &mut entity.tether.player)
        {
            player.viewer = Some(Viewer::new(feed));
        }
        let (mut dimension, mut leaves, mut summons) = (self.world.dimension, false, Vec::new());
        for input in inputs.drain(..) {
            match input {
                Input::Move(spot) => entity.place(spot),
                Input::Teleport(to, spot, promise) if promise.begin() => {
                    dimension = to;
                    entity.place(spot);
                    entity.tether.inbox.set_in_transit(true);
                    entity.tether.teleports.push(promise);
                }
                Input::Teleport(..) => {}
                Input::Summon(traveller, promise) => summons.push((traveller, promise)),
                Input::Leave => leaves = true,
                // The region may have looked for this cancellation before the task came. Kept
                // until it is due, the task would shift the numbers of its entity's other calls.
                Input::Task(task) if task.is_cancelled() => {}
                Input::Task(task) => entity.tether.tasks.push(task),
            }
        }
        let subject = hash::combine(env.dimension(self.world.dimension).salt, entity.id.hash());
        let outbox = &mut self.out.outbox;
        outbox.begin_call(self.world.clock, Source { phase, subject, call: 0 });
        for (traveller, promise) in summons {
            if leaves {
                promise.finish(Err(TaskError::TargetGone));
            } else {
                let input = Input::Teleport(dimension, entity.spot(), promise);
                let stamp = outbox.next_stamp(env);
                outbox.posts.push((stamp, Post::Entity(traveller, input)));
            }
        }
        match (leaves, dimension == self.world.dimension) {
            (true, true) => Fate::Leaves,
            // A player who teleports and then leaves is last seen at the far end.
            (true, false) => {
                entity.tether.inbox.leave_again();
                Fate::Travels(dimension)
            }
            (false, true) => Fate::Stays,
            (false, false) => Fate::Travels(dimension),
        }
    }

    /// Moves an entity's ticket to where it is. False if this region does not own all of that.
    fn follow_with_ticket(&mut self, env: &Env, index: usize, at: TicketTime) -> bool {
        let entity = &mut self.entities[index];
        let (old, new) = (entity.tether.ticket, entity.wanted_ticket(env));
        if old == Some(new) || (old.is_none() && !entity.tether.landing) {
            return true;
        }
        let claim: Vec<_> = new.held().sections_minus(old.map(Ticket::held), env.shift).collect();
        if !claim.iter().all(|section| self.sections.contains(section)) {
            return false;
        }
        if !claim.is_empty() {
            self.out.claims.push((claim, Cause::by(entity.holder(new), entity.way())));
        }
        if let Some(old) = old {
            leave_trail(
                &mut self.trails,
                env,
                (old, Some(new)),
                at.expires,
                Some((entity, entity.way())),
            );
        }
        self.world.chunks.move_ticket(old, Some(new), at);
        entity.tether.ticket = Some(new);
        true
    }

    /// Sends an entity to another region, or with no `destination`, out of the world.
    fn send_off(
        &mut self,
        env: &Env,
        mut entity: Entity,
        destination: Option<DimensionId>,
        at: TicketTime,
    ) {
        if let Some(old) = entity.tether.ticket.take() {
            let way = destination.map_or(CauseKind::Left, |_| entity.way());
            leave_trail(&mut self.trails, env, (old, None), at.expires, Some((&entity, way)));
            self.world.chunks.move_ticket(Some(old), None, at);
        }
        let Some(dimension) = destination else {
            return self.see_out(env, entity, &TaskError::TargetGone);
        };
        match &mut entity.tether.player {
            Some(player) => player.viewer.iter_mut().for_each(Viewer::start_over),
            None => self.out.counts.entities_change -= 1,
        }
        entity.tether.inbox.set_in_transit(true);
        let ticket = entity.wanted_ticket(env);
        self.out.departures.push((dimension, Mail::Arrival(Box::new(entity), ticket)));
    }

    /// Takes a player out of the world.
    pub(super) fn see_out(&mut self, env: &Env, mut entity: Entity, why: &TaskError) {
        entity.retire(env, why);
        if let Some(departed) = entity.departed(&env.dimension(self.world.dimension).name) {
            let name = departed.player.name.clone();
            self.out.changes.players.extend(env.durable.then(|| departed.player.clone()));
            self.out.events.push(Event::PlayerLeft { player: entity.id, name });
            self.out.left.push(departed);
        }
    }

    /// Finishes the moves and teleports whose chunks are loaded.
    pub(super) fn land(&mut self, env: &Env, now: Instant) {
        let at = self.ticket_time(env, now);
        for entity in self.entities.iter_mut().filter(|entity| entity.tether.landing) {
            let column = entity.position.block();
            let Some(loaded) = self.world.chunks.get(column.chunk()) else { continue };
            if entity.tether.on_surface {
                let top = loaded.chunk.top_block(column.x, column.z);
                entity.position.y =
                    top.map_or(loaded.chunk.height().min_y(), |(y, _)| y + 1).into();
            }
            (entity.tether.landing, entity.tether.on_surface) = (false, false);
            entity.tether.inbox.set_in_transit(false);
            entity.tether.teleports.drain(..).for_each(|promise| promise.finish(Ok(())));
            if let Some(old) = entity.tether.ticket.take_if(|_| entity.tether.player.is_none()) {
                leave_trail(&mut self.trails, env, (old, None), at.expires, None);
                self.world.chunks.move_ticket(Some(old), None, at);
            }
        }
        self.world.index.invalidate();
    }
}

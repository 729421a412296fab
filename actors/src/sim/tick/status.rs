//! What a region says of itself.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::{Region, TickInput};
use crate::model::RegionInfo;
use crate::sim::game::{Entity, PlaceWork};
use crate::sim::territory::TicketHolder;

/// What a region says of itself.
#[derive(Clone, Default)]
pub struct RegionStatus {
    /// Players in order of name, and then other work.
    pub holders: Vec<TicketHolder>,
    /// The players who lack chunks, in order of name.
    pub waits: Vec<ChunkWait>,
    /// Its loaded chunks.
    pub chunks: usize,
    /// Those of them that are simulated.
    pub simulated: usize,
    /// Its entities, without players.
    pub entities: usize,
    /// The failure by which it has halted.
    pub halt_reason: Option<Arc<str>>,
    /// The milliseconds of a tick by phase, over about a second. Empty if it has run no rules.
    pub phases_ms: Vec<f64>,
}

/// The chunks in one player's view that have not arrived.
#[derive(Clone)]
pub struct ChunkWait {
    /// Who waits.
    pub player: Arc<str>,
    /// For how many.
    pub chunks: usize,
    /// For how long the first of them has been wanted.
    pub longest: Duration,
}

impl RegionStatus {
    /// Its players' names, in order.
    pub fn players(&self) -> impl Iterator<Item = &Arc<str>> {
        self.holders.iter().filter_map(|holder| holder.player.as_ref())
    }
}

impl Region {
    pub(crate) fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// Its entities, with those that its next tick takes in.
    pub(crate) fn all_entities(&self) -> impl Iterator<Item = &Entity> {
        let arriving = self.incoming.iter().filter_map(|work| match work {
            PlaceWork::Arrival(entity, _) => Some(&**entity),
            PlaceWork::Task(_) => None,
        });
        self.entities.iter().chain(arriving)
    }

    pub(crate) fn describe(&self) -> RegionInfo {
        let mut players: Vec<_> = self.all_entities().filter_map(Entity::name).cloned().collect();
        players.sort_unstable();
        RegionInfo {
            id: self.world.id,
            dimension: self.world.info.name.clone(),
            sections: self.territory.sections.len(),
            chunks: self.world.chunks.loaded_count(),
            entities: self.all_entities().count() - players.len(),
            players,
            ticking: !self.is_halted(),
        }
    }

    pub(crate) fn status(&self, now: Instant) -> RegionStatus {
        RegionStatus {
            holders: self.holders(),
            waits: self.waits(now),
            chunks: self.world.chunks.loaded_count(),
            simulated: self.world.chunks.simulated.len(),
            entities: self.entities.len() - self.entities.players().len(),
            halt_reason: self.halt_reason.clone(),
            phases_ms: if self.is_halted() { Vec::new() } else { self.profile.mean_ms.clone() },
        }
    }

    /// Brings its monitor up to date, before any of the game's code can hang.
    pub(super) fn publish_status(&mut self, input: TickInput<'_>) {
        let players = self.entities.players().len();
        let has_new_players = std::mem::replace(&mut self.published_players, players) != players;
        match self.profile.take_news() || has_new_players {
            true => input.monitor.publish(self.status(input.now)),
            false => input.monitor.count_chunks(self.world.chunks.loaded_count()),
        }
    }

    fn waits(&self, now: Instant) -> Vec<ChunkWait> {
        let mut awaited = self.world.chunks.awaited();
        if awaited.is_empty() {
            return Vec::new();
        }
        awaited.sort_unstable_by_key(|(pos, _)| pos.x);
        let wait = |player: &Entity| {
            let view = player.tracking.ticket?.loaded();
            let first = awaited.partition_point(|(pos, _)| pos.x < view.min().x);
            let strip = awaited[first..].iter().take_while(|(pos, _)| pos.x <= view.max().x);
            let own = strip.filter(|(pos, _)| view.contains(*pos));
            let longest = now.saturating_duration_since(own.clone().map(|it| it.1).min()?);
            Some(ChunkWait { player: player.name()?.clone(), chunks: own.count(), longest })
        };
        let mut waits: Vec<_> =
            self.entities[self.entities.players()].iter().filter_map(wait).collect();
        waits.sort_unstable_by(|one, other| one.player.cmp(&other.player));
        waits
    }

    /// Its players in order of name, and then the other places that are held, each once.
    pub(super) fn holders(&self) -> Vec<TicketHolder> {
        let entities = self.entities.iter().filter_map(|it| Some(it.holder(it.tracking.ticket?)));
        let tasks = self.tasks.values().map(|task| task.ticket.holder(None));
        let all = entities.chain(tasks).chain(self.incoming.iter().map(PlaceWork::holder));
        let mut places = FxHashSet::default();
        let is_new = |it: &TicketHolder| {
            it.player.is_some() || places.insert((it.held.center, it.held.radius))
        };
        let mut holders: Vec<_> = all.filter(is_new).collect();
        holders
            .sort_by(|a, b| (a.player.is_none(), &a.player).cmp(&(b.player.is_none(), &b.player)));
        holders
    }
}

//! What a region says of itself.

use std::time::Duration;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Region, stalled_tps};
use crate::model::RegionInfo;
use crate::model::settings::TICKS_PER_SECOND;
use crate::sim::game::{Entity, PlaceWork};
use crate::sim::territory::TicketHolder;

/// What a region says of itself.
#[derive(Clone, Default)]
pub struct RegionStatus {
    /// Players in order of name, and then other work.
    pub holders: Vec<TicketHolder>,
    /// Its loaded chunks.
    pub chunks: usize,
    /// Those of them that are simulated.
    pub simulated: usize,
    /// Its entities, without players.
    pub entities: usize,
    /// Whether it ticks.
    pub health: Health,
    /// Its recent rate, in real time.
    pub tps: Option<f64>,
    /// The milliseconds of a recent tick.
    pub mspt: Option<f64>,
    /// The same by phase.
    pub phases_ms: Vec<f64>,
}

impl RegionStatus {
    /// Brings it up to date for a region whose tick has been `running` since it answered.
    pub(crate) fn note_running_tick(&mut self, running: Duration, hang_limit: Duration) {
        let Some(tps) = stalled_tps(running) else { return };
        self.tps = self.tps.map(|before| before.min(tps));
        self.mspt = Some(self.mspt.unwrap_or(0.0).max(running.as_secs_f64() * 1e3));
        if running >= hang_limit {
            self.health = Health::Hung;
        }
    }
}

/// Whether a region ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    /// It does.
    #[default]
    Ticking,
    /// It has failed too often.
    Halted,
    /// Its tick does not end.
    Hung,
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
            ticking: !self.halted,
        }
    }

    pub(crate) fn status(&self, tps: Option<f64>) -> RegionStatus {
        let phases_ms = self.profile.mean_ms.clone();
        RegionStatus {
            holders: self.holders(),
            chunks: self.world.chunks.loaded_count(),
            simulated: self.world.chunks.simulated.len(),
            entities: self.entities.len() - self.entities.players().len(),
            health: if self.halted { Health::Halted } else { Health::Ticking },
            tps: tps.map(|tps| if self.halted { 0.0 } else { tps.min(TICKS_PER_SECOND as f64) }),
            mspt: (!phases_ms.is_empty()).then(|| phases_ms.iter().sum()),
            phases_ms,
        }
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

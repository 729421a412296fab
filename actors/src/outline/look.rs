//! What can be asked of an [`Outline`] between two ticks.

use super::coverage::Coverage;
use super::{Group, Outline};
use crate::bonds::Holder;
use crate::region::RegionInfo;
use crate::regioniser::RegionId;
use crate::stats::Statistics;
use crate::survey::{Load, RegionSurvey, Survey, Vitals};
use crate::world::SectionPos;

impl Outline {
    /// Its counts of regions, chunks and entities. Each player stands for `mobs_per_player`.
    pub fn statistics(&self) -> &Statistics {
        &self.counts
    }

    /// The players who are online.
    pub fn online(&self) -> u64 {
        self.online
    }

    /// What each region has to tick, in order of id.
    pub fn loads(&self) -> impl Iterator<Item = Load> {
        self.groups.iter().map(|(id, group)| Load {
            region: *id,
            dimension: group.dimension,
            players: group.players.len(),
            entities: self.entities(group),
            chunks: group.simulated as usize,
        })
    }

    /// Every region, in order of id.
    pub fn regions(&self) -> Vec<RegionInfo> {
        let describe = |RegionSurvey { id, dimension, sections, vitals }| RegionInfo {
            players: vitals.holders.into_iter().filter_map(|it| it.player).collect(),
            chunks: vitals.chunks,
            entities: vitals.entities,
            ticking: true,
            ..RegionInfo::outline(id, dimension, sections.len())
        };
        self.survey().regions.into_iter().map(describe).collect()
    }

    /// The same with their shapes.
    pub fn survey(&self) -> Survey {
        let region = |(id, group): (&RegionId, &Group)| {
            let land = &self.lands[group.dimension];
            let sections = land.map.sections(*id).to_vec();
            let vitals = Vitals {
                holders: self.holders(*id, group),
                chunks: self.count_in(&land.loaded, &sections) as usize,
                simulated: group.simulated as usize,
                entities: self.entities(group),
                ..Vitals::default()
            };
            RegionSurvey { id: *id, dimension: land.name.clone(), sections, vitals }
        };
        Survey { regions: self.groups.iter().map(region).collect(), frontiers: Vec::new() }
    }

    fn entities(&self, group: &Group) -> usize {
        group.players.len() * self.world.mobs_per_player as usize
    }

    pub(super) fn count_in(&self, coverage: &Coverage, sections: &[SectionPos]) -> i64 {
        sections.iter().map(|it| coverage.count(self.shift.corner(*it), self.shift.width())).sum()
    }

    pub(super) fn player_holders(&self, group: &Group) -> Vec<Holder> {
        let players = group.players.iter().map(|index| &self.players[*index]);
        players.filter_map(|player| Some(player.holder(player.held?.1))).collect()
    }

    /// Its players in order of name, and then its tasks.
    pub(super) fn holders(&self, id: RegionId, group: &Group) -> Vec<Holder> {
        let mut holders = self.player_holders(group);
        holders.sort_unstable_by(|one, other| one.player.cmp(&other.player));
        let tasks = self.tasks.values().flatten();
        let own = tasks.filter(|(dimension, ticket)| self.owner(*dimension, *ticket) == id);
        holders.extend(own.map(|(_, ticket)| ticket.holder(None)));
        holders
    }
}

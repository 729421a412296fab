//! What can be asked of a [`RegionsOnly`] between two ticks.

use super::coverage::Coverage;
use super::{Region, RegionsOnly};
use crate::model::{Dimension, DimensionId, RegionId, RegionInfo, SectionPos};
use crate::sim::protocol::{Load, RegionSurvey, Survey, count_pairs};
use crate::sim::territory::TicketHolder;
use crate::sim::tick::RegionStatus;
use crate::telemetry::Statistics;

impl RegionsOnly {
    /// Its counts of regions, chunks and entities. Each player stands for `mobs_per_player`.
    pub fn statistics(&self) -> Statistics {
        self.telemetry.counts().clone()
    }

    /// The players who are online.
    pub fn online(&self) -> u64 {
        self.online
    }

    /// What each region has to tick, in order of id. See [`Survey::loads`] for `sight`.
    pub fn loads(&self, sight: Option<u32>) -> impl Iterator<Item = Load> {
        let chunk = |player: &usize| self.players[*player].position.chunk();
        self.regions.iter().map(move |(id, region)| Load {
            region: *id,
            dimension: region.dimension.0,
            players: region.players.len(),
            pairs: count_pairs(region.players.iter().map(chunk), sight),
            entities: self.entities(region),
            chunks: region.simulated_chunks as usize,
        })
    }

    /// Every region, in order of id.
    pub fn regions(&self) -> Vec<RegionInfo> {
        let describe = |RegionSurvey { id, dimension, sections, status, .. }| RegionInfo {
            players: status.holders.into_iter().filter_map(|it| it.player).collect(),
            chunks: status.chunks,
            entities: status.entities,
            ticking: true,
            ..RegionInfo::of_sections(id, dimension, sections.len())
        };
        self.survey().regions.into_iter().map(describe).collect()
    }

    /// The same with their shapes.
    pub fn survey(&self) -> Survey {
        let survey = |(id, region): (&RegionId, &Region)| {
            let dimension = &self.dimensions[region.dimension.0];
            let sections = dimension.regioniser.sections(*id).to_vec();
            let status = RegionStatus {
                holders: self.holders(region),
                chunks: self.count_in(&dimension.loaded, &sections) as usize,
                simulated: region.simulated_chunks as usize,
                entities: self.entities(region),
                ..RegionStatus::default()
            };
            let dimension = dimension.name.clone();
            RegionSurvey { id: *id, dimension, sections, status, condition: Default::default() }
        };
        Survey { regions: self.regions.iter().map(survey).collect(), frontiers: Vec::new() }
    }

    pub(super) fn name(&self, dimension: DimensionId) -> &Dimension {
        &self.dimensions[dimension.0].name
    }

    fn entities(&self, region: &Region) -> usize {
        region.players.len() * self.world.mobs_per_player as usize
    }

    pub(super) fn count_in(&self, coverage: &Coverage, sections: &[SectionPos]) -> i64 {
        sections.iter().map(|it| coverage.count(self.shift.corner(*it), self.shift.width())).sum()
    }

    pub(super) fn player_holders(&self, region: &Region) -> Vec<TicketHolder> {
        let players = region.players.iter().map(|index| &self.players[*index]);
        players.filter_map(|player| Some(player.holder(player.held?.1))).collect()
    }

    /// Its players in order of name, and then its tasks.
    pub(super) fn holders(&self, region: &Region) -> Vec<TicketHolder> {
        let mut holders = self.player_holders(region);
        holders.sort_unstable_by(|one, other| one.player.cmp(&other.player));
        let tasks = self.tasks.values().flatten();
        let own = tasks.filter(|(it, ticket)| self.owner(*it, *ticket) == region.territory.id);
        holders.extend(own.map(|(_, ticket)| ticket.holder(None)));
        holders
    }
}

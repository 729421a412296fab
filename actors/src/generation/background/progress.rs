//! How far the scheduler has got, for those who watch.

use super::{Land, Scheduler, Stage};
use crate::env::{DimensionId, Env};
use crate::meters::{GenerationStatus, Levels};
use crate::survey::Frontier;
use crate::world::view::{TileKey, batches_of};
use crate::world::{Area, BatchPos};

impl Scheduler {
    /// The chunks that some client wants generated, and that are neither finished nor given up.
    pub(in crate::generation) fn remaining(&self) -> u64 {
        let in_land = |(index, land): (usize, &Land)| {
            let demands =
                self.seekers.values().map(|it| it.demand).filter(|it| it.dimension.0 == index);
            land.settled
                .count_missing_in_any(&demands.filter_map(|it| it.generates).collect::<Vec<_>>())
        };
        self.lands.iter().enumerate().map(in_land).sum()
    }

    pub(in crate::generation) fn status(&self, levels: &Levels) -> GenerationStatus {
        levels.batches_in_flight.set(self.flying);
        levels.batches_queued.set(self.busy.len());
        let has_work = !self.is_idle() || self.seekers.values().any(|it| it.search.is_some());
        match () {
            () if !self.settings.generation.enabled => GenerationStatus::Disabled,
            () if self.settings.paused => GenerationStatus::Paused,
            () if self.brake.is_throttled() => GenerationStatus::Throttled,
            () if has_work => GenerationStatus::Running,
            () => GenerationStatus::Idle,
        }
    }

    pub(in crate::generation) fn frontiers(&self, env: &Env) -> Vec<Frontier> {
        let frontier = |id: DimensionId| {
            let flying = self
                .busy
                .iter()
                .filter(|(key, (_, stage))| key.0 == id && matches!(stage, Stage::Flying { .. }));
            let demands = self.seekers.values().map(|it| it.demand).filter(|it| it.dimension == id);
            Frontier {
                dimension: env.dimension(id).name.clone(),
                done: self.lands[id.0].finished.squares().collect(),
                working: flying.map(|(key, _)| key.1).collect(),
                targets: demands.filter_map(|it| it.generates).collect(),
            }
        };
        let is_begun = |it: &Frontier| !(it.done.is_empty() && it.targets.is_empty());
        env.dimension_ids().map(frontier).filter(is_begun).collect()
    }

    pub(in crate::generation) fn finished_in(
        &self,
        dimension: DimensionId,
        tile: TileKey,
    ) -> Vec<BatchPos> {
        let (first, last) = batches_of(tile);
        let area = Area::rectangle(first.corner(), last.corner());
        self.lands[dimension.0].finished.batches_in(area).collect()
    }
}

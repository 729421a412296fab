//! How far the scheduler has got, for those who watch.

use std::collections::BTreeSet;

use super::{Scheduler, Stage};
use crate::model::{DimensionId, Dimensions};
use crate::sim::protocol::Frontier;
use crate::telemetry::{Figures, GenerationStatus};

impl Scheduler {
    /// The chunks that some client wants generated, and that are neither finished nor given up.
    pub(crate) fn remaining(&self) -> u64 {
        let in_dimension = |id: DimensionId| {
            let demands = self.clients.values().map(|it| it.demand).filter(|it| it.dimension == id);
            self.progress[id]
                .settled
                .count_missing_in_any(&demands.filter_map(|it| it.generates).collect::<Vec<_>>())
        };
        let wanted: BTreeSet<_> = self.clients.values().map(|it| it.demand.dimension).collect();
        wanted.into_iter().map(in_dimension).sum()
    }

    pub(crate) fn publish_status(&self, figures: &mut Figures) {
        figures.batches_in_flight = self.running as u64;
        figures.batches_queued = self.busy.len() as u64;
        let has_work = !self.is_idle() || self.clients.values().any(|it| it.search.is_some());
        figures.generation_status = match () {
            () if !self.settings.generation.enabled => GenerationStatus::Disabled,
            () if self.settings.paused => GenerationStatus::Paused,
            () if self.throttle.is_throttled() => GenerationStatus::Throttled,
            () if has_work => GenerationStatus::Running,
            () => GenerationStatus::Idle,
        };
    }

    pub(crate) fn frontiers(&self, dimensions: &Dimensions) -> Vec<Frontier> {
        let frontier = |id: DimensionId| {
            let running = self
                .busy
                .iter()
                .filter(|(key, (_, stage))| key.0 == id && matches!(stage, Stage::Running { .. }));
            let demands = self.clients.values().map(|it| it.demand).filter(|it| it.dimension == id);
            Frontier {
                dimension: dimensions.name(id),
                done: self.progress[id].finished.squares().collect(),
                working: running.map(|(key, _)| key.1).collect(),
                targets: demands.filter_map(|it| it.generates).collect(),
            }
        };
        let is_begun = |it: &Frontier| !(it.done.is_empty() && it.targets.is_empty());
        dimensions.ids().map(frontier).filter(is_begun).collect()
    }
}

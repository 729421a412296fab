//! Stored land that has no tiles yet. No sample may stand for it, so a client's tile waits.

use std::sync::{Arc, Weak};

use super::{Step, TileScheduler};
use crate::model::view::{MAX_TILE_LEVEL, tile_of};
use crate::model::{BatchPos, DimensionId};
use crate::sim::protocol::{BuildKey, Form, Interest};

pub(super) struct Ordered {
    interest: Weak<()>,
    /// They are made from the last to the first.
    batches: Vec<BatchPos>,
}

impl TileScheduler {
    /// How many chunks are stored, and how many of those have tiles.
    pub(in crate::sim::lod) fn stored_counts(&self) -> (u64, u64) {
        let each = self.progress.all.values().map(|it| it.stored_counts());
        each.fold((0, 0), |sum, own| (sum.0 + own.0, sum.1 + own.1))
    }

    /// `None` if `build` need not wait.
    pub(super) fn order_stored(&mut self, build: BuildKey) -> Option<Interest> {
        if build.form != Form::Tile {
            return None;
        }
        if let Some(interest) = self.ordered.get(&build).and_then(|it| it.interest.upgrade()) {
            return Some(interest);
        }
        let batches = self.progress[build.dimension].open_stored_in(build.tile);
        if batches.is_empty() {
            return None;
        }
        if self.ordered.len() == self.ordered.capacity() {
            self.ordered.retain(|_, ordered| ordered.interest.strong_count() > 0);
        }
        let interest = Interest::default();
        self.steps.push(Step::Order(build, batches.clone(), Some(Arc::downgrade(&interest))));
        self.ordered.insert(build, Ordered { interest: Arc::downgrade(&interest), batches });
        Some(interest)
    }

    /// Whether a batch that has just come was the last that `build` waited for.
    pub(super) fn completes_order(&mut self, build: BuildKey) -> bool {
        let Some(Ordered { batches, .. }) = self.ordered.get_mut(&build) else { return false };
        let progress = &self.progress[build.dimension];
        while batches.pop_if(|batch| !progress.is_open(*batch)).is_some() {}
        batches.is_empty() && self.ordered.remove(&build).is_some()
    }

    /// Another program has changed these batches. Returns those whose tiles must be made again.
    pub(in crate::sim::lod) fn land_changed(
        &mut self,
        dimension: DimensionId,
        batches: &[(BatchPos, u16)],
    ) -> Vec<BatchPos> {
        let mut outdated = Vec::new();
        for &(batch, chunks) in batches {
            let progress = &mut self.progress[dimension];
            progress.add_stored(batch, chunks);
            // One that is being made just now may have read the old file.
            if progress.is_finished(batch) || progress.is_stored(batch) {
                outdated.push(batch);
            }
            if progress.is_finished(batch) || chunks == 0 {
                continue;
            }
            for tile in (0..=MAX_TILE_LEVEL).map(|level| tile_of(batch, level)) {
                for form in [Form::Tile, Form::MapTile] {
                    self.invalidate(BuildKey { dimension, tile, form });
                }
            }
            self.invalidate_chunks((dimension, batch));
        }
        outdated
    }
}

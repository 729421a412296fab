//! Stored and edited land that clients or maps wait for.

use std::collections::BTreeMap;
use std::time::Instant;

use super::Scheduler;
use crate::model::DimensionId;
use crate::model::view::{batches_of, tile_of};
use crate::sim::protocol::{BatchKey, Cause, LandOrder};

/// The smallest goes first. So a client's near tiles do, and a map of a whole world holds nobody up.
#[derive(Default)]
pub(super) struct Orders {
    by_size: BTreeMap<(usize, u64), LandOrder>,
    count: u64,
}

impl Orders {
    pub(super) fn forget(&mut self, dimension: DimensionId) {
        self.by_size.retain(|_, order| order.dimension != dimension);
    }

    fn push(&mut self, order: LandOrder, now: Instant) {
        self.count += 1;
        // Large ones may not come to the front for a long time.
        if self.count.is_multiple_of(self.by_size.len().next_power_of_two() as u64) {
            self.by_size.retain(|_, order| order.wanted.is_still(now));
        }
        self.by_size.insert((order.batches.len(), self.count), order);
    }

    fn pop(&mut self, now: Instant) -> Option<BatchKey> {
        loop {
            let mut first = self.by_size.first_entry()?;
            let LandOrder { dimension, batches, wanted, .. } = first.get_mut();
            match batches.pop_if(|_| wanted.is_still(now)) {
                Some(batch) => return Some((*dimension, batch)),
                None => drop(first.remove()),
            }
        }
    }
}

impl Scheduler {
    /// Takes an order, and adds to it the batches of its tile that have been edited out of sight.
    pub(in crate::sim::generation) fn order(&mut self, mut order: LandOrder, now: Instant) {
        let (LandOrder { dimension, tile, .. }, (first, last)) = (&order, batches_of(order.tile));
        let between = self.stale.range((*dimension, first)..=(*dimension, last));
        let edited = between.map(|key| key.1).filter(|it| tile_of(*it, tile.level) == *tile);
        let edited: Vec<_> = edited.collect();
        order.batches.extend(edited);
        if !order.batches.is_empty() {
            self.orders.push(order, now);
        }
    }

    pub(super) fn next_ordered(&mut self, now: Instant) -> Option<(BatchKey, Cause)> {
        loop {
            let key = self.orders.pop(now)?;
            let is_stale = self.stale.remove(&key);
            let is_done = self.is_finished(key) || self.is_settled(key);
            match self.busy.get_mut(&key) {
                Some(_) if is_stale => _ = self.again.insert(key, Cause::Refresh),
                // Now it is tried to the end, even if generation moves away.
                Some((tries, _)) => tries.cause = tries.cause.max(Cause::Stored),
                None if is_stale => return Some((key, Cause::Refresh)),
                None if is_done => {}
                None => return Some((key, Cause::Stored)),
            }
        }
    }
}

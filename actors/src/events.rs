//! What happens in an engine, for those who subscribe.

use std::sync::Arc;

use parking_lot::RwLock;

use crate::bonds::Cause;
use crate::regioniser::RegionId;
use crate::runtime::Queue;
use crate::world::{ChunkPos, Dimension, EntityId};

/// How many events wait for a subscriber before it starts to miss them.
pub(crate) const CAPACITY: usize = 16_384;

/// Something that happened in an engine.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's text names its fields")]
pub enum Event {
    /// `region` has started in `dimension`, by itself or as a part of a split. Said once.
    #[non_exhaustive]
    RegionCreated { region: RegionId, dimension: Dimension },
    /// `region` was absorbed or has emptied, or the engine has shut down. Said once.
    #[non_exhaustive]
    RegionEnded { region: RegionId },
    /// `survivor` takes all that `absorbed` had, in `dimension`, because of `cause`.
    #[non_exhaustive]
    RegionsMerged { survivor: RegionId, absorbed: RegionId, dimension: Dimension, cause: Cause },
    /// `parts` leave `region` because of `cause`, and it goes on as the largest part in `dimension`.
    #[non_exhaustive]
    RegionSplit { region: RegionId, parts: Vec<RegionId>, dimension: Dimension, cause: Cause },
    /// The actor of `region` failed for `reason`, and restarts with all that it had. If `halted`,
    /// it has failed too often and no longer ticks.
    #[non_exhaustive]
    RegionFailed { region: RegionId, reason: String, halted: bool },
    /// A tick of `region` has run for 5 seconds.
    #[non_exhaustive]
    RegionHung { region: RegionId },
    /// The system or task called `name` panicked with `reason` at `chunk` in `dimension`.
    #[non_exhaustive]
    CallPanicked { name: String, dimension: Dimension, chunk: ChunkPos, reason: String },
    /// A region has taken in `chunk` of `dimension`.
    #[non_exhaustive]
    ChunkLoaded { dimension: Dimension, chunk: ChunkPos },
    /// `player`, called `name`, is now in the region `to`, in `dimension`. `from` is the region
    /// before, or `None` for a join.
    #[non_exhaustive]
    PlayerMoved {
        player: EntityId,
        name: Arc<str>,
        dimension: Dimension,
        from: Option<RegionId>,
        to: RegionId,
    },
    /// `player`, called `name`, has left.
    #[non_exhaustive]
    PlayerLeft { player: EntityId, name: Arc<str> },
    /// The generators of `dimensions` have read their assets anew, and now build from those.
    #[non_exhaustive]
    AssetsReloaded { dimensions: Vec<Dimension> },
    /// A reload failed for `reason`, and every generator keeps the assets that it had.
    #[non_exhaustive]
    AssetsRefused { reason: String },
    /// The subscriber fell behind, and lost `count` events at this point.
    #[non_exhaustive]
    Missed { count: u64 },
}

struct Subscriber {
    queue: Arc<Queue<(u64, Event)>>,
    filter: fn(&Event) -> bool,
}

/// `None` once the engine has stopped.
pub(crate) struct Subscribers(RwLock<Option<Vec<Subscriber>>>);

impl Subscribers {
    pub(crate) fn new() -> Self {
        Self(RwLock::new(Some(Vec::new())))
    }

    pub(crate) fn subscribe(&self, filter: fn(&Event) -> bool) -> Events {
        let queue = Arc::<Queue<_>>::default();
        match &mut *self.0.write() {
            Some(subscribers) => {
                subscribers.retain(|subscriber| !subscriber.queue.is_closed());
                subscribers.push(Subscriber { queue: queue.clone(), filter });
            }
            None => queue.close(),
        }
        Events(queue)
    }

    pub(crate) fn emit(&self, tick: u64, event: &Event) {
        for Subscriber { queue, filter } in self.0.read().iter().flatten() {
            if queue.is_closed() || !filter(event) {
                continue;
            }
            queue.write(|events| match (events.len() < CAPACITY, events.back_mut()) {
                (true, _) => events.push_back((tick, event.clone())),
                (false, Some((_, Event::Missed { count }))) => *count += 1,
                (false, _) => events.push_back((tick, Event::Missed { count: 1 })),
            });
        }
    }

    pub(crate) fn fullest(&self) -> usize {
        let subscribers = self.0.read();
        let open = subscribers.iter().flatten().filter(|it| !it.queue.is_closed());
        open.map(|it| it.queue.len()).max().unwrap_or(0)
    }

    pub(crate) fn close(&self) {
        let subscribers = self.0.write().take();
        subscribers.iter().flatten().for_each(|subscriber| subscriber.queue.close());
    }
}

/// A subscription to an engine's events, each with the game time at which it happened.
///
/// It never holds the engine up. A subscriber that falls 16,384 events behind loses the next
/// ones, and gets [`Event::Missed`] in their place.
pub struct Events(Arc<Queue<(u64, Event)>>);

impl Events {
    /// The next event, or `None` once the engine has stopped and all have been read.
    pub async fn next(&mut self) -> Option<(u64, Event)> {
        self.0.next().await
    }

    /// The next event, if one is waiting.
    pub fn try_next(&mut self) -> Option<(u64, Event)> {
        self.0.try_next()
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        self.0.close();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_subscriber_is_told_what_it_missed() {
        let subscribers = Subscribers::new();
        let mut events = subscribers.subscribe(|_| true);
        let event = |n| Event::RegionEnded { region: RegionId(n) };
        (0..CAPACITY as u64 + 10).for_each(|n| subscribers.emit(n, &event(n)));
        let read: Vec<_> = std::iter::from_fn(|| events.try_next()).collect();
        assert_eq!(read.len(), CAPACITY + 1);
        assert_eq!(read[CAPACITY], (CAPACITY as u64, Event::Missed { count: 10 }));
        subscribers.emit(7, &event(7));
        assert_eq!(events.try_next(), Some((7, event(7))));
    }
}

//! Those who listen to an engine's events.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::RwLock;

use super::WorldClock;
use crate::model::{Event, guarded};
use crate::sim::game::{Queue, Reader};

/// How many events wait for a subscriber before it starts to miss them.
pub(crate) const CAPACITY: usize = 16_384;

struct Subscriber {
    queue: Arc<Queue<(u64, Event)>>,
    filter: fn(&Event) -> bool,
    has_panicked: AtomicBool,
}

impl Subscriber {
    /// A filter that panics has not refused the event, so nothing is lost by it.
    fn wants(&self, event: &Event) -> bool {
        guarded(|| (self.filter)(event)).unwrap_or_else(|panic| {
            if !self.has_panicked.swap(true, Ordering::Relaxed) {
                tracing::error!(panic, "a subscriber's filter panicked; it gets every such event");
            }
            true
        })
    }
}

pub(crate) struct Subscribers {
    /// `None` once the engine has stopped.
    all: RwLock<Option<Vec<Subscriber>>>,
    clock: Arc<WorldClock>,
}

impl Subscribers {
    pub(crate) fn new(clock: Arc<WorldClock>) -> Self {
        Self { all: RwLock::new(Some(Vec::new())), clock }
    }

    pub(crate) fn subscribe(&self, filter: fn(&Event) -> bool) -> Events {
        let (reader, queue) = Reader::open();
        match &mut *self.all.write() {
            Some(subscribers) => {
                subscribers.retain(|subscriber| !subscriber.queue.is_closed());
                subscribers.push(Subscriber { queue, filter, has_panicked: false.into() });
            }
            None => queue.close(),
        }
        Events(reader)
    }

    pub(crate) fn emit(&self, event: &Event) {
        for subscriber in self.all.read().iter().flatten() {
            if subscriber.queue.is_closed() || !subscriber.wants(event) {
                continue;
            }
            let tick = self.clock.time().game_time;
            subscriber.queue.write(|events| match (events.len() < CAPACITY, events.back_mut()) {
                (true, _) => events.push_back((tick, event.clone())),
                (false, Some((_, Event::Missed { count }))) => *count += 1,
                (false, _) => events.push_back((tick, Event::Missed { count: 1 })),
            });
        }
    }

    pub(crate) fn fullest(&self) -> usize {
        let subscribers = self.all.read();
        let open = subscribers.iter().flatten().filter(|it| !it.queue.is_closed());
        open.map(|it| it.queue.len()).max().unwrap_or(0)
    }

    pub(crate) fn close(&self) {
        let subscribers = self.all.write().take();
        subscribers.iter().flatten().for_each(|subscriber| subscriber.queue.close());
    }
}

/// A subscription to an engine's events, each with the game time at which it happened.
///
/// It never holds the engine up. A subscriber that falls 16,384 events behind loses the next
/// ones, and gets [`Event::Missed`] in their place.
pub struct Events(Reader<(u64, Event)>);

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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{RegionId, WorldTime};

    #[test]
    fn a_slow_subscriber_is_told_what_it_missed() {
        let clock = Arc::<WorldClock>::default();
        let subscribers = Subscribers::new(clock.clone());
        let mut events = subscribers.subscribe(|_| true);
        let event = |n| Event::RegionEnded { region: RegionId(n) };
        let emit = |game_time| {
            clock.set(WorldTime { game_time, ..WorldTime::default() });
            subscribers.emit(&event(game_time));
        };
        (0..CAPACITY as u64 + 10).for_each(emit);
        let read: Vec<_> = std::iter::from_fn(|| events.try_next()).collect();
        assert_eq!(read.len(), CAPACITY + 1);
        assert_eq!(read[CAPACITY], (CAPACITY as u64, Event::Missed { count: 10 }));
        emit(7);
        assert_eq!(events.try_next(), Some((7, event(7))));
    }
}

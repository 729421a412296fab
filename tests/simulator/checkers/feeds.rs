//! A feed tells of each entity once, and leaves its reader with just those that are in view.

use std::collections::BTreeMap;

use chunkloom::{EntityId, Feed, FeedEvent, Player, Position};
use chunkloom_actors::simulator::Observation;

struct Reader {
    feed: Feed,
    /// `None` until the first reset.
    known: Option<BTreeMap<EntityId, Position>>,
}

pub(crate) struct Feeds {
    view_distance: u32,
    readers: BTreeMap<EntityId, Reader>,
    /// Whether the last observation was the end of a tick, after which nothing has been done.
    is_after_tick: bool,
    pub(crate) compared: u64,
}

impl Feeds {
    pub(crate) fn new(view_distance: u32) -> Self {
        Self { view_distance, readers: BTreeMap::new(), is_after_tick: false, compared: 0 }
    }

    pub(crate) fn open(&mut self, player: &Player) {
        self.readers.insert(player.id(), Reader { feed: player.feed(), known: None });
    }

    pub(crate) fn close(&mut self, player: &Player) {
        self.readers.remove(&player.id());
    }

    pub(crate) fn read(&mut self) {
        for Reader { feed, known } in self.readers.values_mut() {
            while let Some(event) = feed.try_next() {
                let entities = known.get_or_insert_default();
                let is_news = match event {
                    FeedEvent::Reset(_) => {
                        entities.clear();
                        true
                    }
                    FeedEvent::EntityAppeared(it) => entities.insert(it.id, it.position).is_none(),
                    FeedEvent::EntityMoved(id, to) => {
                        entities.insert(id, to).is_some_and(|at| at != to)
                    }
                    FeedEvent::EntityGone(id) => entities.remove(&id).is_some(),
                    _ => true,
                };
                assert!(is_news, "a feed contradicts itself: {event:?}");
            }
        }
    }

    pub(crate) fn observe(&mut self, observation: &Observation) {
        let is_end = matches!(observation, Observation::TickEndedOnLoan(_));
        let was_end = std::mem::replace(&mut self.is_after_tick, is_end);
        let (Observation::Owns { positions, .. }, true) = (observation, was_end) else { return };
        for (player, at) in positions {
            let Some(Reader { known: Some(known), .. }) = self.readers.get(player) else {
                continue;
            };
            let is_seen =
                |it: &(_, Position)| it.1.chunk().distance(at.chunk()) <= self.view_distance;
            assert_eq!(
                *known,
                positions.iter().copied().filter(is_seen).collect(),
                "{player} at {at:?}"
            );
            self.compared += 1;
        }
    }
}

//! What has become of a region's entities in one tick. It is worked out once, for all who watch.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::pace::Pace;
use super::queue::Run;
use super::shown::Shown;
use super::{Entities, Entity, FeedEvent, PlayerUpdate, TickChanges, World};
use crate::model::{ChunkPos, EntityId, EntityView, Square};

/// An entity as viewers were last told of it.
#[derive(Clone)]
pub(super) struct Seen {
    pub(super) view: EntityView,
    pub(super) data: Shown,
}

impl Seen {
    pub(super) fn of(entity: &Entity) -> Self {
        Self { view: entity.view(), data: entity.tracking.shown.clone() }
    }

    fn is_in(&self, area: Square) -> bool {
        area.contains(self.view.position.chunk())
    }

    pub(super) fn has_other_data(&self, entity: &Entity) -> bool {
        self.data.as_ref().map(Arc::as_ptr) != entity.tracking.shown.as_ref().map(Arc::as_ptr)
    }
}

/// With its name, if it is a player.
type Named = (Seen, Option<Arc<str>>);

/// The moves in the chunks that have this `z`, from west to east.
pub(super) struct MovesOfRow<E> {
    pub(super) z: i32,
    pub(super) xs: Vec<i32>,
    pub(super) moves: Arc<Run<E>>,
}

pub(super) struct SharedLists<E> {
    pub(super) rows: Vec<MovesOfRow<E>>,
    /// The two chunks of each move from one to another, and those moves, cut into runs.
    pub(super) crossings: (Vec<[ChunkPos; 2]>, Vec<Arc<Run<E>>>),
}

/// An entity that is new, or is in another chunk than it was.
pub(super) struct Crossing {
    pub(super) slot: usize,
    pub(super) from: Option<ChunkPos>,
    pub(super) to: ChunkPos,
}

/// An entity that is no longer in the chunk where it was.
pub(super) struct Departure {
    pub(super) id: EntityId,
    pub(super) from: ChunkPos,
    /// `None` if it has left the region.
    pub(super) to: Option<ChunkPos>,
}

/// It is empty while nobody watches.
#[derive(Default)]
pub(crate) struct Sightings {
    /// The entities at the end of the last tick. While viewers are told, they are in their slots.
    pub(super) before: Vec<Option<Seen>>,
    gone: Vec<Seen>,
    /// By the row and then the column of `to`, so those that one viewer sees lie side by side.
    pub(super) crossings: Vec<Crossing>,
    /// By the row of `from`.
    pub(super) departures: Vec<Departure>,
    /// The slots of those that have moved or turned within a chunk.
    pub(super) moved: Vec<(ChunkPos, usize)>,
    /// The slots of those with new data, each with the chunk that it was in and the one that it is in.
    pub(super) changed: Vec<([ChunkPos; 2], usize)>,
    /// The moves as each kind of stream tells it, once a viewer has asked.
    pub(super) feed_moves: OnceLock<SharedLists<FeedEvent>>,
    pub(super) update_moves: OnceLock<SharedLists<PlayerUpdate>>,
    /// All the entities as they are now, by slot, once a viewer has met many.
    pub(super) copy: OnceLock<Arc<[Named]>>,
    /// While it skips ticks, `before` stays as it is.
    pub(crate) pace: Pace,
}

/// All that viewers are told from, when a tick has ended.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub(crate) world: &'a World,
    pub(crate) changed: &'a TickChanges,
    pub(crate) entities: &'a Entities,
    pub(crate) sightings: &'a Sightings,
    /// If not, `entities` and `sightings` are not up to date.
    pub(crate) tells_entities: bool,
}

impl Sightings {
    /// Compares `entities` with what they were.
    pub(crate) fn compare(&mut self, entities: &[Entity]) {
        self.follow_to_slots(entities);
        for (slot, (before, entity)) in self.before.iter().zip(entities).enumerate() {
            let (from, to) =
                (before.as_ref().map(|it| it.view.position.chunk()), entity.position.chunk());
            if let Some(from) =
                from.filter(|_| before.as_ref().is_some_and(|it| it.has_other_data(entity)))
            {
                self.changed.push(([from, to], slot));
            }
            if from != Some(to) {
                self.crossings.push(Crossing { slot, from, to });
                self.departures.extend(from.map(|from| Departure {
                    id: entity.id,
                    from,
                    to: Some(to),
                }));
            } else if before.as_ref().is_some_and(|it| it.view != entity.view()) {
                self.moved.push((to, slot));
            }
        }
        let vanished = |Seen { view, .. }: &Seen| Departure {
            id: view.id,
            from: view.position.chunk(),
            to: None,
        };
        self.departures.extend(self.gone.iter().map(vanished));
        self.departures.sort_unstable_by_key(|it| it.from.z);
        self.crossings.sort_unstable_by_key(|it| (it.to.z, it.to.x, it.slot));
    }

    fn follow_to_slots(&mut self, entities: &[Entity]) {
        let mut displaced = FxHashMap::default();
        for (slot, before) in self.before.iter_mut().enumerate() {
            let id = entities.get(slot).map(Entity::id);
            if let Some(seen) = before.take_if(|it| Some(it.view.id) != id) {
                displaced.insert(seen.view.id, seen);
            }
        }
        self.before.resize(entities.len(), None);
        if !displaced.is_empty() {
            for (before, entity) in self.before.iter_mut().zip(entities).filter(|it| it.0.is_none())
            {
                *before = displaced.remove(&entity.id);
            }
            self.gone.extend(displaced.into_values());
        }
    }

    /// Every viewer has been told.
    pub(crate) fn settle(&mut self, entities: &[Entity]) {
        let crossed = self.crossings.drain(..).map(|it| it.slot);
        let stayed =
            self.moved.drain(..).map(|it| it.1).chain(self.changed.drain(..).map(|it| it.1));
        crossed.chain(stayed).for_each(|slot| self.before[slot] = Some(Seen::of(&entities[slot])));
        self.gone.clear();
        self.departures.clear();
        self.feed_moves.take();
        self.update_moves.take();
        self.copy.take();
    }

    /// Whether viewers may be elsewhere than where they last heard of entities.
    pub(crate) fn is_behind(&self) -> bool {
        self.pace.has_skipped
    }

    /// Whether an entity has gone from one to the other, unknown to the viewers where it was.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (self.pace.has_skipped || other.pace.has_skipped) && {
            let own: FxHashSet<_> = self.before.iter().flatten().map(|it| it.view.id).collect();
            other.before.iter().flatten().any(|it| own.contains(&it.view.id))
        }
    }

    /// Nobody watches, so what was seen would go out of date.
    pub(crate) fn forget(&mut self) {
        if !self.before.is_empty() {
            *self = Self::default();
        }
    }

    pub(crate) fn absorb(&mut self, mut other: Self) {
        self.before.append(&mut other.before);
        self.pace.absorb(&other.pace);
    }

    pub(crate) fn split(&mut self, leaves: impl Fn(ChunkPos) -> bool) -> Self {
        let goes =
            |it: &mut Option<Seen>| it.as_ref().is_some_and(|it| leaves(it.view.position.chunk()));
        Self {
            before: self.before.extract_if(.., goes).collect(),
            pace: self.pace.split(),
            ..Self::default()
        }
    }

    /// The entities that were in `area` when the last tick ended.
    pub(super) fn last_seen(&self, area: Square) -> FxHashMap<EntityId, Seen> {
        let inside = self.before.iter().flatten().chain(&self.gone).filter(|it| it.is_in(area));
        inside.map(|it| (it.view.id, it.clone())).collect()
    }
}

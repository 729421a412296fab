//! Where the entities were when a phase began.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::Entity;
use crate::model::{ChunkPos, EntityId, EntityView, Position, Square};

/// The width of the strips that entities are sorted into, as a shift of z.
const STRIP_SHIFT: u32 = 2;
/// An entity that has gone further than this since the last sort is sorted in anew.
const SHORT_STEP_BLOCKS: f64 = 2.0;

/// An entity's *slot* is its place in the region's list.
#[derive(Default)]
pub(crate) struct EntityIndex {
    views: Vec<EntityView>,
    slots: FxHashMap<EntityId, u32>,
    /// Of the players, who have the first slots.
    names: Vec<Option<Arc<str>>>,
    /// It is sorted only if a call asks.
    by_place: OnceLock<ByPlace>,
    /// What that last was. Few entities change their order from one tick to the next.
    outdated: Mutex<ByPlace>,
}

#[derive(Default)]
struct ByPlace {
    /// By strip, then x, then id: an order that does not depend on who else is in the region.
    placed: Vec<Placed>,
    by_slot: Vec<Placed>,
    /// Where each 2^`shift` strips begin, from `first_strip` on, and where the last end.
    starts: Vec<u32>,
    first_strip: i32,
    shift: u32,
}

#[derive(Clone, Copy)]
struct Placed {
    strip: i32,
    slot: u32,
    x: f64,
    z: f64,
}

#[inline]
pub(super) fn strip_of(z: f64) -> i32 {
    Position::new(0.0, 0.0, z).block().z >> STRIP_SHIFT
}

impl EntityIndex {
    pub(super) fn rebuild(&mut self, entities: &[Entity], players: usize) {
        self.views.clear();
        self.views.extend(entities.iter().map(Entity::view));
        self.slots.clear();
        self.slots.extend(entities.iter().map(Entity::id).zip(0..));
        self.names.clear();
        self.names.extend(entities[..players].iter().map(|it| it.name().cloned()));
        self.outdate_order();
    }

    /// Notes that the entities in `slots` may have moved or turned.
    pub(super) fn refresh(&mut self, entities: &[Entity], slots: Range<usize>) {
        let mut has_moved = false;
        for (view, entity) in self.views[slots.clone()].iter_mut().zip(&entities[slots]) {
            has_moved |=
                (view.position.x, view.position.z) != (entity.position.x, entity.position.z);
            *view = entity.view();
        }
        if has_moved {
            self.outdate_order();
        }
    }

    /// As [`Self::refresh`], from `views` that are right in `slots`. Those are left with any values.
    pub(super) fn exchange(&mut self, views: &mut Vec<EntityView>, slots: Range<usize>) {
        if slots.len() * 2 < views.len() {
            self.views[slots.clone()].copy_from_slice(&views[slots]);
            return self.outdate_order();
        }
        views[..slots.start].copy_from_slice(&self.views[..slots.start]);
        views[slots.end..].copy_from_slice(&self.views[slots.end..]);
        std::mem::swap(&mut self.views, views);
        self.outdate_order();
    }

    /// Notes that `entity` now has `slot`, which may be a new one at the end.
    pub(super) fn put(&mut self, slot: usize, entity: &Entity) {
        match self.views.get_mut(slot) {
            Some(view) => *view = entity.view(),
            None => self.views.push(entity.view()),
        }
        self.slots.insert(entity.id, slot as u32);
        self.outdate_order();
    }

    /// Notes that the last slot has gone, with the entity `id`.
    pub(super) fn pop(&mut self, id: EntityId) {
        self.views.pop();
        self.slots.remove(&id);
        self.outdate_order();
    }

    fn outdate_order(&mut self) {
        if let Some(by_place) = self.by_place.take() {
            *self.outdated.get_mut() = by_place;
        }
    }

    #[inline]
    pub(super) fn slot_of(&self, id: EntityId) -> Option<usize> {
        self.slots.get(&id).map(|slot| *slot as usize)
    }

    #[inline]
    pub(super) fn views(&self) -> &[EntityView] {
        &self.views
    }

    pub(super) fn name(&self, slot: usize) -> Option<&Arc<str>> {
        self.names.get(slot)?.as_ref()
    }

    /// The slots of the entities in the chunks of `area`.
    pub(super) fn inside(&self, area: Square) -> impl Iterator<Item = usize> {
        self.between([area.min(), area.max()])
    }

    /// As [`Self::inside`], for the north-west and south-east chunks of a rectangle.
    pub(super) fn between(&self, corners: [ChunkPos; 2]) -> impl Iterator<Item = usize> {
        self.by_place().strips(corners).flatten().map(|it| it.slot as usize)
    }

    /// It takes time for each strip, and none for each entity.
    pub(super) fn count_inside(&self, area: Square) -> usize {
        self.by_place().strips([area.min(), area.max()]).map(<[_]>::len).sum()
    }

    #[inline]
    fn by_place(&self) -> &ByPlace {
        let sort = || std::mem::take(&mut *self.outdated.lock()).sorted_again(&self.views);
        self.by_place.get_or_init(sort)
    }

    /// The slots of the entities that are at most `blocks` from `center` along both x and z.
    #[inline]
    pub(super) fn within(&self, center: Position, blocks: f64) -> impl Iterator<Item = usize> {
        let by_place = self.by_place();
        let (west, east) = (center.x - blocks, center.x + blocks);
        let last_strip = strip_of(center.z + blocks);
        let mut next = by_place.seek(strip_of(center.z - blocks), west);
        std::iter::from_fn(move || {
            loop {
                let it = by_place.placed.get(next).filter(|it| it.strip <= last_strip)?;
                if it.x < west {
                    next = by_place.seek(it.strip, west);
                } else if it.x <= east {
                    next += 1;
                    if (it.z - center.z).abs() <= blocks {
                        return Some(it.slot as usize);
                    }
                } else if it.strip < last_strip {
                    next = by_place.seek(it.strip + 1, west);
                } else {
                    return None;
                }
            }
        })
    }
}

impl ByPlace {
    /// The first entity that is not before `x` in `strip`.
    #[inline]
    fn seek(&self, strip: i32, x: f64) -> usize {
        let bucket = ((strip - self.first_strip).max(0) >> self.shift) as usize;
        let Some(&[from, to, ..]) = self.starts.get(bucket..) else { return self.placed.len() };
        let is_before = |it: &Placed| (it.strip < strip) | ((it.strip == strip) & (it.x < x));
        from as usize + self.placed[from as usize..to as usize].partition_point(is_before)
    }

    /// The entities of each strip that are in the chunks from `low` to `high`.
    fn strips(&self, [low, high]: [ChunkPos; 2]) -> impl Iterator<Item = &[Placed]> {
        let [west, east] = [low.x, high.x + 1].map(|x| f64::from(x) * 16.0);
        let [mut strip, end] = [low.z, high.z + 1].map(|z| strip_of(f64::from(z) * 16.0));
        std::iter::from_fn(move || {
            while strip < end {
                let from = self.seek(strip, west);
                let found = self.placed.get(from)?.strip;
                if found == strip {
                    strip += 1;
                    return Some(&self.placed[from..self.seek(found, east)]);
                }
                strip = found;
            }
            None
        })
    }

    /// Keeps those that are still in order, and merges the others in.
    fn sorted_again(mut self, views: &[EntityView]) -> Self {
        let place = |(view, slot): (&EntityView, u32)| {
            let Position { x, z, .. } = view.position;
            Placed { strip: strip_of(z), slot, x, z }
        };
        // Small enough to stay in the cache while it is read out of order, as the views are not.
        self.by_slot.clear();
        self.by_slot.extend(views.iter().zip(0..).map(place));
        let order = |a: &Placed, b: &Placed| {
            let along = a.x.partial_cmp(&b.x).unwrap_or(Ordering::Equal);
            let by_id = || views[a.slot as usize].id.cmp(&views[b.slot as usize].id);
            a.strip.cmp(&b.strip).then(along).then_with(by_id)
        };
        let placed = &mut self.placed;
        let mut others: Vec<_> = self.by_slot.get(placed.len()..).unwrap_or_default().to_vec();
        let mut kept = 0;
        for at in 0..placed.len() {
            let old = placed[at];
            let Some(&new) = self.by_slot.get(old.slot as usize) else { continue };
            let is_near = new.strip == old.strip && (new.x - old.x).abs() <= SHORT_STEP_BLOCKS;
            if is_near && (kept == 0 || order(&placed[kept - 1], &new).is_lt()) {
                placed[kept] = new;
                kept += 1;
            } else {
                others.push(new);
            }
        }
        others.sort_unstable_by(order);
        placed.truncate(kept);
        placed.extend_from_slice(&others);
        while let Some(other) = others.pop() {
            let stay = placed[..kept].partition_point(|it| order(it, &other).is_lt());
            placed.copy_within(stay..kept, stay + others.len() + 1);
            placed[stay + others.len()] = other;
            kept = stay;
        }
        self.find_starts();
        self
    }

    fn find_starts(&mut self) {
        self.starts.clear();
        let (Some(first), Some(last)) = (self.placed.first(), self.placed.last()) else { return };
        let strips_each = (last.strip - first.strip) as usize / self.placed.len();
        self.first_strip = first.strip;
        self.shift = (strips_each + 1).ilog2();
        for (at, it) in (0..).zip(&self.placed) {
            let bucket = ((it.strip - self.first_strip) >> self.shift) as usize;
            if bucket >= self.starts.len() {
                self.starts.resize(bucket + 1, at);
            }
        }
        self.starts.push(self.placed.len() as u32);
    }
}

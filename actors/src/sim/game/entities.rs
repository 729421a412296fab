//! A region's entities, in one list.

use std::ops::{Deref, DerefMut, Range};

use super::index::{EntityIndex, strip_of};
use super::{Entity, Others};
use crate::model::{EntityId, EntityKind, EntityView};

/// Once this share of a list has come or gone, it is put in order again.
const DISORDER_SHARE: usize = 8;
/// This many entities no longer stay in the cache until the phase is over.
const MANY: usize = 1024;

/// Entities that a phase may change. If they are many, it leaves a view of each as it goes.
pub(crate) type Lent<'a> = (&'a mut [Entity], &'a mut [EntityView]);

/// Players come first, in order of id. The others follow kind by kind, roughly in order of place,
/// so that one call finds the blocks of the last in the cache. The world never depends on that order.
#[derive(Default)]
pub(crate) struct Entities {
    all: Vec<Entity>,
    /// Each with the slot at which its entities end.
    kinds: Vec<(EntityKind, usize)>,
    players: usize,
    index: EntityIndex,
    /// Where a phase leaves the views of those that it was lent.
    next_views: Vec<EntityView>,
    /// The slots of which the index may be out of date.
    moved: Range<usize>,
    /// How many have come and gone since it was put in order.
    disorder: usize,
    /// Whether any but players may have tasks, or be landing.
    pub(crate) are_others_busy: bool,
}

impl Deref for Entities {
    type Target = [Entity];

    #[inline]
    fn deref(&self) -> &[Entity] {
        &self.all
    }
}

/// Whoever moves or turns one must say so, with [`Entities::note_moves`].
impl DerefMut for Entities {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Entity] {
        &mut self.all
    }
}

impl Entities {
    pub(crate) fn players(&self) -> Range<usize> {
        0..self.players
    }

    /// The slots of at least those that have tasks, or are landing.
    pub(crate) fn busy(&self) -> Range<usize> {
        if self.are_others_busy { 0..self.len() } else { self.players() }
    }

    pub(crate) fn of_kind(&self, kind: EntityKind) -> Range<usize> {
        let Some(at) = self.kinds.iter().position(|it| it.0 == kind) else { return 0..0 };
        at.checked_sub(1).map_or(0, |before| self.kinds[before].1)..self.kinds[at].1
    }

    pub(crate) fn slot_of(&self, id: EntityId) -> Option<usize> {
        self.index.slot_of(id)
    }

    pub(crate) fn note_moves(&mut self, slots: Range<usize>) {
        if self.moved.is_empty() {
            self.moved = slots;
        } else if !slots.is_empty() {
            self.moved = self.moved.start.min(slots.start)..self.moved.end.max(slots.end);
        }
    }

    /// Brings the index up to date, for a phase that begins.
    pub(crate) fn refresh(&mut self) {
        let Range { start, end } = std::mem::take(&mut self.moved);
        self.index.refresh(&self.all, start.min(self.all.len())..end.min(self.all.len()));
    }

    pub(super) fn index(&self) -> &EntityIndex {
        debug_assert!(self.moved.is_empty());
        &self.index
    }

    /// All of them, for calls that change none.
    pub(crate) fn lend_none(&mut self) -> Others<'_> {
        self.lend(0..0).1
    }

    /// Those in `slots`, for calls that may change them, and the rest.
    pub(crate) fn lend(&mut self, slots: Range<usize>) -> (Lent<'_>, Others<'_>) {
        self.refresh();
        self.moved = slots.clone();
        let (before, rest) = self.all.split_at_mut(slots.start);
        let (lent, after) = rest.split_at_mut(slots.len());
        let mut views = &mut [][..];
        if slots.len() >= MANY {
            self.next_views.resize(self.index.views().len(), lent[0].view());
            views = &mut self.next_views[slots];
        }
        ((lent, views), Others::new(&self.index, before, after))
    }

    /// The phase is over, and has left all the views that it had room for.
    pub(crate) fn take_back(&mut self) {
        if self.moved.len() >= MANY {
            self.index.exchange(&mut self.next_views, std::mem::take(&mut self.moved));
        }
    }

    pub(crate) fn add(&mut self, mut new: Vec<Entity>) {
        self.are_others_busy |= new.iter_mut().any(Entity::is_busy_other);
        self.disorder += new.len();
        let has_player = new.iter().any(|it| it.kind == EntityKind::PLAYER);
        if has_player || self.disorder > self.len() / DISORDER_SHARE {
            self.all.extend(new);
            return self.put_in_order();
        }
        new.into_iter().for_each(|entity| self.insert(entity));
    }

    /// Takes out those in `slots`, which ascend, and returns them in that order.
    pub(crate) fn remove(&mut self, slots: &[usize]) -> Vec<Entity> {
        self.disorder += slots.len();
        if slots.first().is_some_and(|first| *first < self.players) {
            let mut is_named = (0..).map(|slot| slots.binary_search(&slot).is_ok());
            let removed = self.all.extract_if(.., |_| is_named.next() == Some(true)).collect();
            self.list_anew();
            return removed;
        }
        let mut removed: Vec<_> = slots.iter().rev().filter_map(|slot| self.take(*slot)).collect();
        removed.reverse();
        removed
    }

    pub(crate) fn remove_if(&mut self, goes: impl Fn(&Entity) -> bool) -> Vec<Entity> {
        let slots: Vec<_> = (0..self.len()).filter(|slot| goes(&self.all[*slot])).collect();
        self.remove(&slots)
    }

    pub(crate) fn into_vec(self) -> Vec<Entity> {
        self.all
    }

    /// Each later kind gives its first slot, and takes the one after its last.
    fn insert(&mut self, entity: Entity) {
        let own = self.kinds.iter().position(|it| it.0 == entity.kind).unwrap_or_else(|| {
            self.kinds.push((entity.kind, self.all.len()));
            self.kinds.len() - 1
        });
        let mut slot = self.len();
        self.index.put(slot, &entity);
        self.all.push(entity);
        for kind in (own..self.kinds.len()).rev() {
            let end = self.kinds[kind].1;
            self.swap(std::mem::replace(&mut slot, end), end);
            self.kinds[kind].1 += 1;
        }
    }

    fn take(&mut self, mut slot: usize) -> Option<Entity> {
        for kind in self.kinds.partition_point(|(_, end)| *end <= slot)..self.kinds.len() {
            self.kinds[kind].1 -= 1;
            let last = self.kinds[kind].1;
            self.swap(std::mem::replace(&mut slot, last), last);
        }
        self.all.pop().inspect(|entity| self.index.pop(entity.id))
    }

    fn swap(&mut self, one: usize, other: usize) {
        if one != other {
            self.all.swap(one, other);
            self.index.put(one, &self.all[one]);
            self.index.put(other, &self.all[other]);
        }
    }

    fn put_in_order(&mut self) {
        let mut kinds = vec![EntityKind::PLAYER];
        self.all.sort_by_cached_key(|it| match kinds.iter().position(|kind| *kind == it.kind) {
            Some(0) => (0, it.id.as_u128() as i128 ^ i128::MIN),
            known => {
                kinds.extend(known.is_none().then_some(it.kind));
                let place = i128::from(strip_of(it.position.z)) << 32;
                (known.unwrap_or(kinds.len() - 1), place + i128::from(it.position.block().x))
            }
        });
        self.disorder = 0;
        self.list_anew();
    }

    fn list_anew(&mut self) {
        self.kinds.clear();
        let mut end = 0;
        for same in self.all.chunk_by(|one, other| one.kind == other.kind) {
            end += same.len();
            self.kinds.push((same[0].kind, end));
        }
        self.players = self.of_kind(EntityKind::PLAYER).end;
        self.moved = 0..0;
        self.index.rebuild(&self.all, self.players);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::hash::Random;
    use crate::model::{DataMap, Position, Square};

    const KINDS: [EntityKind; 4] =
        [EntityKind::PLAYER, EntityKind::new("a"), EntityKind::new("b"), EntityKind::new("c")];

    /// Half of them are on whole blocks, so that some share a place.
    fn point(random: &mut Random, width: f64) -> Position {
        let [x, z] = [0; 2].map(|_| (random.unit() - 0.5) * width);
        if random.chance(0.5) {
            Position::new(x, 0.0, z)
        } else {
            Position::new(x.round(), 0.0, z.round())
        }
    }

    fn check(entities: &mut Entities, center: Position, blocks: f64) {
        entities.refresh();
        assert!(entities[entities.players()].is_sorted_by_key(Entity::id));
        for (slot, entity) in entities.iter().enumerate() {
            assert_eq!(entities.slot_of(entity.id), Some(slot));
            assert_eq!(entities.index().views()[slot], entity.view());
            assert!(entities.of_kind(entity.kind).contains(&slot));
        }
        let is_near = |it: Position| (it.x - center.x).abs().max((it.z - center.z).abs()) <= blocks;
        let mut scanned: Vec<_> = entities.iter().filter(|it| is_near(it.position)).collect();
        let key = |it: &Entity| (strip_of(it.position.z), it.position.x, it.id);
        scanned.sort_by(|one, other| key(one).partial_cmp(&key(other)).unwrap());
        let found = entities.index().within(center, blocks).map(|slot| entities[slot].id);
        assert!(found.eq(scanned.into_iter().map(Entity::id)));

        let area = Square::new(center.chunk(), blocks as i32 / 16);
        let mut found: Vec<_> = entities.index().inside(area).collect();
        assert_eq!(entities.index().count_inside(area), found.len());
        found.sort_unstable();
        let is_inside = |slot: &usize| area.contains(entities[*slot].position.chunk());
        assert_eq!(found, Vec::from_iter((0..entities.len()).filter(is_inside)));
    }

    #[test]
    fn a_query_finds_what_a_scan_finds_as_entities_come_move_and_go() {
        for width in [3.0, 60.0, 9000.0] {
            let (mut entities, random) = (Entities::default(), &mut Random::new(1));
            for _ in 0..400 {
                let count = random.below(6);
                let new = |_| {
                    let kind = if random.chance(0.02) { 0 } else { 1 + random.below(3) as usize };
                    let id = EntityId::from_u128(u128::from(random.bits()) << 64);
                    Entity::new(id, KINDS[kind], point(random, width), DataMap::default())
                };
                entities.add((0..count).map(new).collect());
                let ((lent, _), _) =
                    entities.lend(entities.of_kind(KINDS[random.below(4) as usize]));
                for entity in lent {
                    entity.position.x += random.unit() - 0.5;
                    entity.position.z += random.unit() - 0.5;
                }
                let slots: Vec<_> = (0..entities.len()).filter(|_| random.chance(0.006)).collect();
                let named: Vec<_> = slots.iter().map(|slot| entities[*slot].id).collect();
                assert!(entities.remove(&slots).iter().map(Entity::id).eq(named.iter().copied()));
                assert!(named.iter().all(|id| entities.slot_of(*id).is_none()));
                let blocks = [0.0, 0.7, width / 10.0, width][random.below(4) as usize];
                check(&mut entities, point(random, width), blocks);
            }
        }
    }
}

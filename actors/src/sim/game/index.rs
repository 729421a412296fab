//! Where the entities were when a phase began.

use std::cmp::Ordering;
use std::sync::OnceLock;

use super::Entity;
use crate::model::{EntityId, EntityView, Position};

/// The width of the strips that entities are sorted into, as a shift of z.
const STRIP_SHIFT: u32 = 2;

#[derive(Default)]
pub(crate) struct EntityIndex {
    by_id: Vec<EntityView>,
    /// By strip, then x, then id: an order that does not depend on who else is in the region.
    /// It is sorted only if a call asks.
    by_place: OnceLock<Vec<Placed>>,
    current: bool,
}

#[derive(Clone, Copy)]
struct Placed {
    strip: i32,
    index: u32,
    x: f64,
    z: f64,
}

fn strip_of(position: Position) -> i32 {
    position.block().z >> STRIP_SHIFT
}

impl EntityIndex {
    pub(crate) fn invalidate(&mut self) {
        self.current = false;
    }

    pub(crate) fn refresh(&mut self, entities: &[Entity]) {
        if !std::mem::replace(&mut self.current, true) {
            self.by_id.clear();
            self.by_id.extend(entities.iter().map(Entity::view));
            self.by_place.take();
        }
    }

    /// Notes that the entity at `index` may have moved, which is cheaper than a refresh.
    pub(crate) fn update(&mut self, index: usize, entity: &Entity) {
        if let Some(view) = self.by_id.get_mut(index)
            && std::mem::replace(view, entity.view()).position != entity.position
        {
            self.by_place.take();
        }
    }

    pub(crate) fn get(&self, id: EntityId) -> Option<EntityView> {
        let index = self.by_id.binary_search_by_key(&id, |view| view.id).ok()?;
        Some(self.by_id[index])
    }

    /// The entities that are at most `blocks` from `center` along both x and z.
    pub(crate) fn within(&self, center: Position, blocks: f64) -> impl Iterator<Item = EntityView> {
        self.indices_within(center, blocks).map(|index| self.by_id[index])
    }

    /// Their places in the list that this was made from.
    pub(crate) fn indices_within(
        &self,
        center: Position,
        blocks: f64,
    ) -> impl Iterator<Item = usize> {
        let placed = self.by_place.get_or_init(|| self.sort());
        let (west, east) = (center.x - blocks, center.x + blocks);
        let strip_at = |z| strip_of(Position::new(0.0, 0.0, z));
        let strips = strip_at(center.z - blocks)..strip_at(center.z + blocks) + 1;
        let in_strip = move |strip| {
            let first = placed.partition_point(|it| (it.strip, it.x) < (strip, west));
            placed[first..].iter().take_while(move |it| it.strip == strip && it.x <= east)
        };
        let near = strips.flat_map(in_strip).filter(move |it| (it.z - center.z).abs() <= blocks);
        near.map(|it| it.index as usize)
    }

    fn sort(&self) -> Vec<Placed> {
        let place = |(index, view): (usize, &EntityView)| {
            let Position { x, z, .. } = view.position;
            Placed { strip: strip_of(view.position), index: index as u32, x, z }
        };
        let mut placed: Vec<_> = self.by_id.iter().enumerate().map(place).collect();
        placed.sort_unstable_by(|a, b| {
            let along = a.x.partial_cmp(&b.x).unwrap_or(Ordering::Equal);
            a.strip.cmp(&b.strip).then(along).then(a.index.cmp(&b.index))
        });
        placed
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::hash::Random;
    use crate::model::{DataMap, EntityKind};

    #[test]
    fn a_query_finds_what_a_scan_finds() {
        let mut random = Random::new(1);
        let mut point =
            || Position::new(random.unit() * 60.0 - 30.0, 0.0, random.unit() * 60.0 - 30.0);
        let entity = |n| {
            Entity::new(EntityId::from_u128(n), EntityKind::PLAYER, point(), DataMap::default())
        };
        let entities: Vec<_> = (0..500).map(entity).collect();
        let mut index = EntityIndex::default();
        index.refresh(&entities);
        for blocks in [0.0, 0.7, 5.0, 100.0] {
            for center in entities.iter().map(Entity::position).take(50) {
                let mut found: Vec<_> = index.within(center, blocks).map(|view| view.id).collect();
                found.sort_unstable();
                let near =
                    |p: Position| (p.x - center.x).abs().max((p.z - center.z).abs()) <= blocks;
                let scanned = entities.iter().filter(|entity| near(entity.position));
                assert_eq!(found, scanned.map(Entity::id).collect::<Vec<_>>());
            }
        }
    }
}

//! The small numbers by which clients know entities. All clients use the same ones, so that a
//! move's packet suits them all.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use dashmap::DashMap;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use crate::EntityId;

#[derive(Default)]
pub(crate) struct EntityNumbers {
    in_use: DashMap<EntityId, Weak<EntityNumber>, FxBuildHasher>,
    spare: Mutex<Spare>,
}

#[derive(Default)]
struct Spare {
    returned: Vec<i32>,
    highest: i32,
}

/// It is the entity's for as long as anyone holds it.
pub(crate) struct EntityNumber {
    pub(crate) value: i32,
    id: EntityId,
    is_client: AtomicBool,
    numbers: Arc<EntityNumbers>,
}

impl EntityNumbers {
    pub(crate) fn of(self: &Arc<Self>, id: EntityId) -> Arc<EntityNumber> {
        let mut entry = self.in_use.entry(id).or_default();
        entry.upgrade().unwrap_or_else(|| {
            let mut spare = self.spare.lock();
            let value = spare.returned.pop().unwrap_or_else(|| {
                spare.highest += 1;
                spare.highest
            });
            let numbers = self.clone();
            let number = Arc::new(EntityNumber { value, id, is_client: false.into(), numbers });
            *entry = Arc::downgrade(&number);
            number
        })
    }
}

impl EntityNumber {
    /// Whether it is a player whom a client of this gateway moves.
    pub(crate) fn is_client(&self) -> bool {
        self.is_client.load(Ordering::Relaxed)
    }

    pub(crate) fn mark_as_client(&self) {
        self.is_client.store(true, Ordering::Relaxed);
    }
}

impl Drop for EntityNumber {
    fn drop(&mut self) {
        self.numbers.in_use.remove_if(&self.id, |_, number| number.strong_count() == 0);
        self.numbers.spare.lock().returned.push(self.value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_used_again_only_when_nobody_holds_it() {
        let numbers = Arc::<EntityNumbers>::default();
        let of = |id| numbers.of(EntityId::from_u128(id));
        let held = [of(7), of(7)];
        assert_eq!([held[0].value, held[1].value, of(8).value], [1, 1, 2]);
        drop(held);
        assert_eq!(of(9).value, 1);
        assert!(numbers.in_use.is_empty());
    }
}

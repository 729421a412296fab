//! The plans that generators keep with a world. They wait in memory for the next save.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use chunkloom_actors::ports::{Occupancy, PlanStore};
use parking_lot::Mutex;

use super::OpenDatabase;
use crate::Dimension;

/// Past this a note is dropped, which only costs working it out again.
const MAX_BYTES: usize = 4 << 20;
/// What a note costs beyond its key and its contents.
const OVERHEAD_BYTES: usize = 128;

type Key = (Dimension, String);
pub(super) type Notes = BTreeMap<Key, Arc<[u8]>>;

/// The notes that the database may not have yet, and their size.
#[derive(Default)]
pub(super) struct Unsaved(Mutex<(Notes, usize)>);

fn size((_, key): &Key, note: &[u8]) -> usize {
    key.len() + note.len() + OVERHEAD_BYTES
}

impl Unsaved {
    fn insert(&self, key: Key, note: Arc<[u8]>) {
        let (notes, bytes) = &mut *self.0.lock();
        let after = *bytes + size(&key, &note) - notes.get(&key).map_or(0, |old| size(&key, old));
        if after <= MAX_BYTES {
            *bytes = after;
            notes.insert(key, note);
        }
    }

    /// They stay here too, so that they can be read while they are being saved.
    pub(super) fn all(&self) -> Notes {
        self.0.lock().0.clone()
    }

    /// One that has been written again meanwhile waits for the next save.
    pub(super) fn forget(&self, saved: &Notes) {
        let (notes, bytes) = &mut *self.0.lock();
        notes.retain(|key, note| !saved.get(key).is_some_and(|saved| Arc::ptr_eq(saved, note)));
        *bytes = notes.iter().map(|(key, note)| size(key, note)).sum();
    }

    pub(super) fn occupancy(&self) -> Occupancy {
        Occupancy::new("unsaved_notes", self.0.lock().1, MAX_BYTES)
    }
}

/// One dimension's notes.
pub(super) struct WorldPlans {
    pub(super) dimension: Dimension,
    pub(super) unsaved: Arc<Unsaved>,
    /// Weak, because a generator may outlive its world, and must not keep that locked.
    pub(super) database: Weak<OpenDatabase>,
}

impl PlanStore for WorldPlans {
    fn read(&self, key: &str) -> Option<Vec<u8>> {
        let unsaved = self.unsaved.0.lock().0.get(&(self.dimension.clone(), key.into())).cloned();
        unsaved.map(|note| note.to_vec()).or_else(|| {
            // A disk that fails is reported by the next load or save.
            self.database.upgrade()?.read().as_ref()?.0.note(&self.dimension, key).ok()?
        })
    }

    fn write(&self, key: &str, note: Vec<u8>) {
        self.unsaved.insert((self.dimension.clone(), key.to_owned()), note.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_buffer_is_bounded_and_keeps_what_was_written_during_a_save() {
        let dimension = Dimension::END;
        let unsaved = Arc::default();
        let database = Weak::new();
        let plan_store = WorldPlans { dimension, unsaved, database };
        ["a", "b"].into_iter().for_each(|key| plan_store.write(key, vec![1]));
        plan_store.write("huge", vec![0; MAX_BYTES]);
        let saved = plan_store.unsaved.all();
        plan_store.write("b", vec![2]);
        plan_store.unsaved.forget(&saved);
        assert_eq!(["a", "b", "huge"].map(|key| plan_store.read(key)), [None, Some(vec![2]), None]);
        assert_eq!(plan_store.unsaved.occupancy().used, 130);
    }
}

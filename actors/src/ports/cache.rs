//! A cache for what generation works out once and reads many times.

use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::Occupancy;
use crate::model::CacheLimits;

/// Builds each key once, however many threads ask, and holds no lock while it does.
///
/// The caching crates evict in batches, some time later. This keeps its limits exactly.
pub struct Cache<K, V> {
    name: &'static str,
    limits: CacheLimits,
    entries: Mutex<Entries<K, V>>,
}

struct Entries<K, V> {
    /// With its weight.
    by_key: FxHashMap<K, (Slot<V>, usize)>,
    by_age: VecDeque<(Instant, K)>,
    weight: usize,
}

type Slot<V> = Arc<OnceLock<V>>;

impl<K: Eq + Hash, V> Entries<K, V> {
    /// Takes out the oldest until the rest keep to `limits`. Freeing them may take a while, so
    /// the caller does that once it has let go of the lock.
    fn trim(&mut self, limits: CacheLimits, now: Instant) -> Vec<Slot<V>> {
        let mut evicted = Vec::new();
        while let Some((_, key)) = self.by_age.pop_front_if(|(at, _)| {
            self.weight > limits.entries || now.duration_since(*at) >= limits.age
        }) {
            if let Some((slot, weight)) = self.by_key.remove(&key) {
                self.weight -= weight;
                evicted.push(slot);
            }
        }
        evicted
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Cache<K, V> {
    /// `name` labels its metrics.
    pub fn new(name: &'static str, limits: CacheLimits) -> Self {
        let entries = Entries { by_key: FxHashMap::default(), by_age: VecDeque::new(), weight: 0 };
        Self { name, limits, entries: Mutex::new(entries) }
    }

    /// If `build` panics, the next to ask builds it instead.
    pub fn get(&self, key: K, build: impl FnOnce() -> V) -> V {
        self.slot(key, Instant::now()).get_or_init(build).clone()
    }

    /// As [`Self::get`], for values of many sizes.
    pub fn get_weighed(
        &self,
        key: K,
        build: impl FnOnce() -> V,
        weigh: impl FnOnce(&V) -> usize,
    ) -> V {
        let value = self.get(key.clone(), build);
        let new = weigh(&value);
        let mut entries = self.entries.lock();
        if let Some((_, weight)) = entries.by_key.get_mut(&key) {
            let old = std::mem::replace(weight, new);
            entries.weight = entries.weight - old + new;
        }
        let evicted = entries.trim(self.limits, Instant::now());
        drop((entries, evicted));
        value
    }

    /// Forgets the value of `key`, such as a failure that may not happen again.
    pub fn forget(&self, key: &K) {
        if let Some((slot, _)) = self.entries.lock().by_key.get_mut(key) {
            *slot = Arc::default();
        }
    }

    fn slot(&self, key: K, now: Instant) -> Slot<V> {
        let mut entries = self.entries.lock();
        let expired = entries.trim(self.limits, now);
        let Entries { by_key, by_age, weight } = &mut *entries;
        let (slot, _) = by_key.entry(key).or_insert_with_key(|key| {
            by_age.push_back((now, key.clone()));
            *weight += 1;
            (Arc::default(), 1)
        });
        let (slot, surplus) = (slot.clone(), entries.trim(self.limits, now));
        drop((entries, expired, surplus));
        slot
    }

    /// Forgets everything.
    pub fn clear(&self) {
        let mut entries = self.entries.lock();
        (entries.by_key, entries.by_age, entries.weight) = Default::default();
    }

    /// In entries, or their weights.
    pub fn occupancy(&self) -> Occupancy {
        Occupancy::new(self.name, self.entries.lock().weight, self.limits.entries)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicU32, Ordering};

    use std::time::Duration;

    use super::*;

    fn cache(entries: usize) -> Cache<u32, u32> {
        Cache::new("test", CacheLimits { entries, age: Duration::from_secs(60) })
    }

    #[test]
    fn a_key_is_built_once_under_concurrent_demand_while_others_are_served() {
        let (cache, builds, start) = (cache(8), AtomicU32::new(0), Barrier::new(8));
        let build = || builds.fetch_add(1, Ordering::Relaxed) + cache.get(2, || 40);
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    start.wait();
                    assert_eq!(cache.get(1, build), 40);
                });
            }
        });
        assert_eq!(builds.into_inner(), 1);
    }

    #[test]
    fn weights_count_towards_the_limit() {
        let cache = cache(10);
        let get = |key, value| cache.get_weighed(key, || value, |it| *it as usize);
        assert_eq!([get(1, 4), get(2, 5), get(1, 0), cache.occupancy().used as u32], [4, 5, 4, 9]);
        assert_eq!([get(3, 3), get(2, 0), cache.occupancy().used as u32], [3, 5, 8]);
        assert_eq!((get(4, 11), cache.occupancy().used), (11, 0));
    }

    #[test]
    fn it_is_bounded_by_size_and_by_age_and_outlives_a_panic() {
        let cache = cache(2);
        assert!(crate::model::guarded(|| cache.get(1, || panic!("once"))).is_err());
        assert_eq!([1, 2, 3].map(|key| cache.get(key, || key)), [1, 2, 3]);
        assert_eq!((cache.get(3, || 0), cache.get(1, || 0), cache.occupancy().used), (3, 0, 2));
        cache.slot(9, Instant::now() + Duration::from_secs(61));
        assert_eq!(cache.occupancy().used, 1);
    }
}

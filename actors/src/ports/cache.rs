//! A cache for what generation works out once and reads many times.

use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::meters::Fill;

/// How much a [`Cache`] keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheLimits {
    /// Past this many, the oldest goes.
    pub entries: usize,
    /// An older one goes when the cache is next used.
    pub age: Duration,
}

/// Builds each key once, however many threads ask, and holds no lock while it does.
///
/// The caching crates evict in batches, some time later. This keeps its limits exactly.
pub struct Cache<K, V> {
    name: &'static str,
    limits: CacheLimits,
    entries: Mutex<Entries<K, V>>,
}

struct Entries<K, V> {
    by_key: FxHashMap<K, Arc<OnceLock<V>>>,
    by_age: VecDeque<(Instant, K)>,
}

impl<K: Clone + Eq + Hash, V: Clone> Cache<K, V> {
    /// `name` labels its metrics.
    pub fn new(name: &'static str, limits: CacheLimits) -> Self {
        let entries = Entries { by_key: FxHashMap::default(), by_age: VecDeque::new() };
        Self { name, limits, entries: Mutex::new(entries) }
    }

    /// If `build` panics, the next to ask builds it instead.
    pub fn get(&self, key: K, build: impl FnOnce() -> V) -> V {
        self.slot(key, Instant::now()).get_or_init(build).clone()
    }

    /// Forgets the value of `key`, such as a failure that may not happen again.
    pub fn forget(&self, key: &K) {
        self.entries.lock().by_key.get_mut(key).into_iter().for_each(|slot| *slot = Arc::default());
    }

    fn slot(&self, key: K, now: Instant) -> Arc<OnceLock<V>> {
        // Freeing a value may take a while, so that waits until the lock is let go.
        let mut evicted = Vec::new();
        let Entries { by_key, by_age } = &mut *self.entries.lock();
        while let Some((_, old)) =
            by_age.pop_front_if(|(at, _)| now.duration_since(*at) >= self.limits.age)
        {
            evicted.push(by_key.remove(&old));
        }
        if let Some(slot) = by_key.get(&key) {
            return slot.clone();
        }
        if by_age.len() >= self.limits.entries {
            evicted.push(by_age.pop_front().and_then(|(_, oldest)| by_key.remove(&oldest)));
        }
        by_age.push_back((now, key.clone()));
        by_key.entry(key).or_default().clone()
    }

    /// Forgets everything.
    pub fn clear(&self) {
        let mut entries = self.entries.lock();
        (entries.by_key, entries.by_age) = Default::default();
    }

    /// In entries.
    pub fn fill(&self) -> Fill {
        Fill::new(self.name, self.entries.lock().by_age.len(), self.limits.entries)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicU32, Ordering};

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
    fn it_is_bounded_by_size_and_by_age_and_outlives_a_panic() {
        let cache = cache(2);
        assert!(crate::runtime::guarded(|| cache.get(1, || panic!("once"))).is_err());
        assert_eq!([1, 2, 3].map(|key| cache.get(key, || key)), [1, 2, 3]);
        assert_eq!((cache.get(3, || 0), cache.get(1, || 0), cache.fill().used), (3, 0, 2));
        cache.slot(9, Instant::now() + Duration::from_secs(61));
        assert_eq!(cache.fill().used, 1);
    }
}

//! Threads that help one tick through a long phase, on the places that no other tick needs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::{Inner, State};
use crate::model::settings::TICK;
use crate::sim::tick::Runner;

/// Several, so that the threads end together though calls differ.
const RUNS_PER_THREAD: usize = 8;
/// A helper gives way only between two runs, so those must be short.
const MOST_CALLS_PER_RUN: usize = 1024;
/// How often a helper that has given way looks for a place.
const RETRY_PERIOD: Duration = Duration::from_micros(200);

/// A pool's thread, as its job sees it.
pub(super) struct PoolRunner<'a>(pub(super) &'a Inner);

/// A helper's place, until this is dropped.
struct Place<'a>(&'a Inner);

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.0.state.lock().helpers -= 1;
    }
}

impl Inner {
    /// The pool's own threads do not count helpers, so a tick that is due never waits for one.
    fn has_idle_place(&self, state: &State) -> bool {
        state.working() + state.helpers < self.size && !self.has_due_job(state, Instant::now())
    }

    fn take_idle_place(&self) -> Option<Place<'_>> {
        let mut state = self.state.lock();
        self.has_idle_place(&state).then(|| {
            state.helpers += 1;
            Place(self)
        })
    }
}

impl Runner for PoolRunner<'_> {
    fn now(&self) -> Instant {
        Instant::now()
    }

    fn runs_for(&self, calls: usize, is_long: bool) -> usize {
        let pool = self.0;
        // If other ticks are well overdue, no place will be idle.
        let may_get_help = || {
            let state = pool.state.lock();
            let overdue = Instant::now().checked_sub(TICK / 4);
            pool.size > 1 && !overdue.is_some_and(|then| pool.has_due_job(&state, then))
        };
        match is_long && may_get_help() {
            true => calls.min((pool.size * RUNS_PER_THREAD).max(calls / MOST_CALLS_PER_RUN)),
            false => 1,
        }
    }

    fn run_all(&self, runs: usize, run: &(dyn Fn(usize) + Sync)) {
        let (pool, next) = (self.0, AtomicUsize::new(0));
        let run_next =
            || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|it| *it < runs).map(run);
        let help = || {
            while next.load(Ordering::Relaxed) < runs {
                match pool.take_idle_place() {
                    Some(_place) => _ = run_next(),
                    None => std::thread::park_timeout(RETRY_PERIOD),
                }
            }
        };
        std::thread::scope(|scope| {
            // If a thread cannot be started, the others do its share.
            let start =
                |_| std::thread::Builder::new().name("tick".into()).spawn_scoped(scope, help).ok();
            let helpers: Vec<_> = (1..pool.size.min(runs)).map_while(start).collect();
            while run_next().is_some() {}
            helpers.iter().for_each(|helper| helper.thread().unpark());
        });
    }
}

//! A large phase on several threads.
//!
//! Calls read the world as the phase began, and only ask for changes. So they can be cut into runs
//! that each have an output of their own, and joining those in order gives what one thread would.

use std::time::Instant;

use parking_lot::Mutex;

use super::Output;
use crate::sim::game::RegionDataMap;

/// Whoever runs a job: a pool's thread, or the simulator.
pub(crate) trait Runner {
    /// For timings. Nothing in the world depends on it.
    fn now(&self) -> Instant;

    /// Into how many runs a phase of so many `calls` is to be cut. One that `is_long` has lately
    /// taken longer than it takes to start a thread.
    fn runs_for(&self, _calls: usize, _is_long: bool) -> usize {
        1
    }

    /// Calls `run` once with each number below `runs`, in any order and on any threads.
    fn run_all(&self, runs: usize, run: &(dyn Fn(usize) + Sync)) {
        (0..runs).for_each(run);
    }
}

/// A clock is a runner with no help.
impl<F: Fn() -> Instant> Runner for F {
    fn now(&self) -> Instant {
        self()
    }
}

/// What a phase's calls are for, in their order.
pub(super) trait Subjects: Sized + Send {
    fn count(&self) -> usize;

    /// The first `count`, and the rest.
    fn cut(self, count: usize) -> (Self, Self);
}

impl<T: Sync> Subjects for &[T] {
    fn count(&self) -> usize {
        self.len()
    }

    fn cut(self, count: usize) -> (Self, Self) {
        self.split_at(count.min(self.len()))
    }
}

impl<T: Send> Subjects for &mut [T] {
    fn count(&self) -> usize {
        self.len()
    }

    fn cut(self, count: usize) -> (Self, Self) {
        self.split_at_mut(count.min(self.len()))
    }
}

/// The second has something for each of the first, or nothing at all.
impl<A: Subjects, B: Subjects> Subjects for (A, B) {
    fn count(&self) -> usize {
        self.0.count()
    }

    fn cut(self, count: usize) -> (Self, Self) {
        let (one, other) = (self.0.cut(count), self.1.cut(count));
        ((one.0, other.0), (one.1, other.1))
    }
}

/// Cuts one phase into runs.
pub(super) struct Runs<'a> {
    pub(super) runner: &'a dyn Runner,
    pub(super) is_long: bool,
    pub(super) region_data: &'a RegionDataMap,
    pub(super) out: &'a mut Output,
}

/// Some of a phase's calls.
pub(super) struct Run<'a, S> {
    /// How many come before them.
    pub(super) first: usize,
    pub(super) subjects: S,
    pub(super) region_data: Option<&'a RegionDataMap>,
    pub(super) out: &'a mut Output,
}

impl Runs<'_> {
    pub(super) fn each<S: Subjects>(self, subjects: S, work: impl Fn(Run<'_, S>) + Sync) {
        let Self { runner, is_long, region_data, out } = self;
        // Two threads cannot share a game's per-region values.
        let may_cut = subjects.count() > 1 && region_data.is_empty();
        let count = if may_cut { runner.runs_for(subjects.count(), is_long) } else { 1 };
        if count <= 1 {
            return work(Run { first: 0, subjects, region_data: Some(region_data), out });
        }
        let length = subjects.count().div_ceil(count);
        let (mut runs, mut rest) = (Vec::with_capacity(count), subjects);
        while rest.count() > 0 {
            let run;
            (run, rest) = rest.cut(length);
            runs.push(Mutex::new((Some(run), Output::default())));
        }
        runner.run_all(runs.len(), &|number| {
            let (subjects, out) = &mut *runs[number].lock();
            let subjects = subjects.take().expect("each run is made once");
            work(Run { first: number * length, subjects, region_data: None, out });
        });
        runs.into_iter().for_each(|run| out.join(run.into_inner().1));
    }
}

impl Output {
    /// Takes in all that calls can put out.
    fn join(&mut self, mut run: Self) {
        self.calls.effects.append(&mut run.calls.effects);
        self.calls.callers.append(&mut run.calls.callers);
        self.calls.sent.work.append(&mut run.calls.sent.work);
        self.calls.failure = run.calls.failure.or(self.calls.failure.take());
        self.events.append(&mut run.events);
        self.counts.panics += run.counts.panics;
        self.save_group.absorb(run.save_group);
    }
}

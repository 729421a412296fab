//! Stands in for the threads that share a phase.

use std::cell::{Cell, RefCell};
use std::time::Instant;

use crate::model::hash::Random;
use crate::sim::tick::Runner;

/// It cuts half of all phases, however short, and takes their runs in a random order.
pub(super) struct ShufflingRunner {
    now: Instant,
    random: RefCell<Random>,
    phases_cut: Cell<usize>,
}

impl ShufflingRunner {
    pub(super) fn new(now: Instant, seed: u64) -> Self {
        Self { now, random: Random::new(seed).into(), phases_cut: Cell::new(0) }
    }

    pub(super) fn phases_cut(&self) -> usize {
        self.phases_cut.get()
    }

    fn pick(&self, count: usize) -> usize {
        self.random.borrow_mut().below(count as u32) as usize
    }
}

impl Runner for ShufflingRunner {
    fn now(&self) -> Instant {
        self.now
    }

    fn runs_for(&self, _: usize, _: bool) -> usize {
        [1, 1, 2, 5][self.pick(4)]
    }

    fn run_all(&self, runs: usize, run: &(dyn Fn(usize) + Sync)) {
        self.phases_cut.update(|count| count + 1);
        let mut left: Vec<_> = (0..runs).collect();
        while !left.is_empty() {
            run(left.swap_remove(self.pick(left.len())));
        }
    }
}

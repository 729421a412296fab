//! The samples and events that a page gets when it is opened, and then as they come.

use std::collections::VecDeque;

/// The last items of each rank, and how many there have ever been.
pub(super) struct History<T, const RANKS: usize> {
    /// Each with its number.
    items: [VecDeque<(usize, T)>; RANKS],
    limits: [usize; RANKS],
    total: usize,
}

impl<T: Clone, const RANKS: usize> History<T, RANKS> {
    pub(super) fn new(limits: [usize; RANKS]) -> Self {
        Self { items: limits.map(|_| VecDeque::new()), limits, total: 0 }
    }

    pub(super) fn push(&mut self, item: T, rank: usize) {
        if self.items[rank].len() == self.limits[rank] {
            self.items[rank].pop_front();
        }
        self.items[rank].push_back((self.total, item));
        self.total += 1;
    }

    /// Those after the first `seen`, in order, and the count to ask with next.
    pub(super) fn after(&self, seen: usize) -> (Vec<T>, usize) {
        let all = self.items.iter().flatten();
        let mut new: Vec<_> = all.filter(|(number, _)| *number >= seen).collect();
        new.sort_by_key(|(number, _)| *number);
        (new.into_iter().map(|(_, item)| item.clone()).collect(), self.total)
    }
}

//! How often, and how far, the viewers of a crowded region hear of entities.
//!
//! Moves add up, so skipping ticks saves on them. Entities that come into view and leave it do not,
//! so only a shorter range saves on those.

use super::shown::EntityLimits;

/// However large a crowd, its viewers hear of it once a second.
const MAX_SKIPPED_TICKS: usize = 19;
/// An entity that comes into view and leaves it again costs as much as this many shared moves.
const MOVES_PER_MEETING: usize = 64;
/// Each time that the strain rises by this much, the limit of a view is divided by one more.
const STRAIN_PER_DIVISOR: usize = 20;
/// A view keeps an eighth of its limit at least.
const MAX_STRAIN: usize = 7 * STRAIN_PER_DIVISOR;
/// In a tick with too many meetings. It falls by one in any other.
const STRAIN_RISE: usize = 4;

/// What one viewer has got of entities in a tick.
#[derive(Clone, Copy, Default)]
pub(crate) struct Told {
    pub(super) updates: usize,
    /// The entities that have left its view.
    pub(super) gone: usize,
    /// Whether its reader had much left from earlier ticks.
    pub(super) is_behind: bool,
}

#[derive(Default)]
pub(crate) struct Pace {
    /// How many more ticks viewers hear nothing of entities.
    ticks_to_skip: usize,
    /// The ticks since they last did.
    untold_ticks: usize,
    pub(super) has_skipped: bool,
    pause_for_readers: usize,
    strain: usize,
}

impl Pace {
    /// Counts a tick off. True if viewers are to hear nothing of entities in it.
    pub(crate) fn skip_tick(&mut self) -> bool {
        self.has_skipped = self.ticks_to_skip > 0;
        self.ticks_to_skip = self.ticks_to_skip.saturating_sub(1);
        self.untold_ticks += 1;
        self.has_skipped
    }

    /// Viewers have just been `told` of entities. While many of their readers fall behind, they get
    /// fewer updates than the limits allow.
    pub(crate) fn note(&mut self, told: impl ExactSizeIterator<Item = Told>, limits: EntityLimits) {
        let viewers = told.len();
        let (updates, gone, behind) = told.fold((0, 0, 0), |(updates, gone, behind), it| {
            (updates + it.updates, gone + it.gone, behind + usize::from(it.is_behind))
        });
        let by_readers = if behind * 8 > viewers {
            self.pause_for_readers + 2
        } else {
            self.pause_for_readers.saturating_sub(1)
        };
        let ticks = std::mem::take(&mut self.untold_ticks);
        let (meetings, budget) = (gone * MOVES_PER_MEETING, limits.per_tick.saturating_mul(ticks));
        // The meetings of a pause all fall to the tick that ends it, which must not grow long.
        let affordable = budget.saturating_mul(2).checked_div(meetings).unwrap_or(usize::MAX);
        self.pause_for_readers = by_readers.min(affordable.clamp(1, MAX_SKIPPED_TICKS));
        let by_budget = updates.saturating_sub(1) / limits.per_tick.max(1);
        self.ticks_to_skip = by_budget.min(MAX_SKIPPED_TICKS).max(self.pause_for_readers);
        self.strain = match meetings > budget {
            true => (self.strain + ticks * STRAIN_RISE).min(MAX_STRAIN),
            false => self.strain.saturating_sub(ticks),
        };
    }

    /// How many entities a viewer may be told of now.
    pub(super) fn per_viewer(&self, limits: EntityLimits) -> usize {
        limits.per_viewer.saturating_mul(STRAIN_PER_DIVISOR) / (STRAIN_PER_DIVISOR + self.strain)
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        self.has_skipped |= other.has_skipped;
        self.strain = self.strain.max(other.strain);
    }

    pub(super) fn split(&self) -> Self {
        Self { has_skipped: self.has_skipped, strain: self.strain, ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: EntityLimits = EntityLimits { per_tick: 6400, per_viewer: 800 };

    /// Returns how many of the ticks were told.
    fn run(pace: &mut Pace, ticks: usize, updates: usize, gone: usize) -> usize {
        let mut tell = || {
            let told = Told { updates, gone, is_behind: false };
            (!pace.skip_tick()).then(|| pace.note([told].into_iter(), LIMITS))
        };
        (0..ticks).filter_map(|_| tell()).count()
    }

    #[test]
    fn many_moves_cost_ticks_and_many_meetings_cost_range_until_they_end() {
        let mut pace = Pace::default();
        assert_eq!((run(&mut pace, 100, 25_600, 100), pace.per_viewer(LIMITS)), (25, 800));
        assert_eq!((run(&mut pace, 100, 1000, 500), pace.per_viewer(LIMITS)), (100, 100));
        run(&mut pace, 120, 1000, 100);
        assert_eq!(pace.per_viewer(LIMITS), 400);
        run(&mut pace, 20, 1000, 100);
        assert_eq!(pace.per_viewer(LIMITS), 800);
    }

    #[test]
    fn readers_that_are_behind_get_a_long_pause_only_if_few_come_and_go() {
        let pause = |gone_per_tick: usize| {
            let mut pace = Pace::default();
            for _ in 0..300 {
                if !pace.skip_tick() {
                    let gone = gone_per_tick * pace.untold_ticks;
                    pace.note([Told { updates: 1000, gone, is_behind: true }].into_iter(), LIMITS);
                }
            }
            pace.pause_for_readers
        };
        assert_eq!([0, 40, 500].map(pause), [19, 5, 1]);
    }
}

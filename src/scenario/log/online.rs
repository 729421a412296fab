//! Who was online when, gathered from rows in any order without keeping them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::calendar::HOUR_MS;
use super::times::MS_PER_TICK;

/// Some 150 MB. A log comes near it only if most of its rows are more than `gap` apart, or if
/// tens of millions of them are shuffled.
const MAX_VISITS: usize = 4_000_000;

pub(super) struct OnlineTimes {
    /// For each player, the first and last time of each visit.
    visits: Vec<BTreeMap<i64, i64>>,
    count: usize,
    /// The longest silence within a visit.
    gap_ms: i64,
    /// Whether `gap_ms` has been widened, to keep within `MAX_VISITS`.
    pub(super) is_coarse: bool,
}

impl OnlineTimes {
    pub(super) fn new(gap_ticks: u64) -> Self {
        let gap_ms = (gap_ticks * MS_PER_TICK + MS_PER_TICK / 2) as i64;
        Self { visits: Vec::new(), count: 0, gap_ms, is_coarse: false }
    }

    pub(super) fn see(&mut self, player: usize, ms: i64) {
        if player >= self.visits.len() {
            self.visits.resize_with(player + 1, BTreeMap::new);
        }
        self.add(player, ms, ms);
        while self.count > MAX_VISITS {
            self.coarsen(self.gap_ms * 2);
        }
    }

    fn coarsen(&mut self, gap_ms: i64) {
        self.gap_ms = gap_ms;
        self.count = 0;
        self.is_coarse = true;
        for player in 0..self.visits.len() {
            for (first, last) in std::mem::take(&mut self.visits[player]) {
                self.add(player, first, last);
            }
        }
    }

    fn add(&mut self, player: usize, first: i64, mut last: i64) {
        let visits = &mut self.visits[player];
        if let Some((&next, &end)) = visits.range(first + 1..).next()
            && next - last <= self.gap_ms
        {
            visits.remove(&next);
            last = end;
            self.count -= 1;
        }
        match visits.range_mut(..=first).next_back() {
            Some((_, end)) if first - *end <= self.gap_ms => *end = last.max(*end),
            _ => {
                visits.insert(first, last);
                self.count += 1;
            }
        }
    }

    /// How many different players were online in each of `hours` hours from `start_ms`, which
    /// cover the log.
    pub(super) fn distinct(&self, start_ms: i64, hours: usize) -> Vec<usize> {
        let hour = |ms: i64| ((ms - start_ms) / HOUR_MS) as usize;
        let mut changes = vec![0_isize; hours + 1];
        for visits in &self.visits {
            let mut counted = 0;
            for (first, last) in visits {
                changes[hour(*first).max(counted)] += 1;
                counted = hour(*last) + 1;
                changes[counted] -= 1;
            }
        }
        let levels = changes[..hours].iter().scan(0, |level, change| {
            *level += change;
            Some(*level as usize)
        });
        levels.collect()
    }

    pub(super) fn counts(&self) -> OnlineCounts {
        let visits = self.visits.iter().flatten().map(|(first, last)| (*first, *last));
        let (mut joins, mut leaves): (Vec<_>, Vec<_>) = visits.unzip();
        joins.sort_unstable();
        leaves.sort_unstable();
        OnlineCounts { joins, leaves }
    }
}

/// How many were online at each moment. Both lists ascend.
pub(super) struct OnlineCounts {
    joins: Vec<i64>,
    leaves: Vec<i64>,
}

impl OnlineCounts {
    /// The most online at once in each of `hours` hours from `start_ms`, which cover the log.
    pub(super) fn peaks(&self, start_ms: i64, hours: usize) -> Vec<usize> {
        let online = |ms| before(&self.joins, ms + 1) - before(&self.leaves, ms);
        let mut peaks: Vec<_> =
            (0..hours as i64).map(|hour| online(start_ms + hour * HOUR_MS)).collect();
        for &join in &self.joins {
            let peak = &mut peaks[((join - start_ms) / HOUR_MS) as usize];
            *peak = online(join).max(*peak);
        }
        peaks
    }

    /// The start of the earliest stretch of `length_ms` inside `within` that has the most
    /// player-time. If none fits, it is the start of `within`.
    pub(super) fn busiest(&self, length_ms: i64, within: Range<i64>) -> i64 {
        let (joined, left) = (elapsed(&self.joins), elapsed(&self.leaves));
        // A player stays for the tick of its last row, so a visit of one row counts too.
        let last_ticks = |ms| before(&self.joins, ms) as i128 * i128::from(MS_PER_TICK);
        let played = |ms| joined(ms) - left(ms) + last_ticks(ms);
        // Player-time stops rising only where a stretch starts at a join or ends at a leave.
        let corners = self.joins.iter().copied().chain(self.leaves.iter().map(|it| it - length_ms));
        let latest = within.start.max(within.end - length_ms);
        let starts = corners.chain([within.start, latest]).map(|it| it.clamp(within.start, latest));
        starts.max_by_key(|it| (played(it + length_ms) - played(*it), -it)).unwrap_or(within.start)
    }
}

fn before(times: &[i64], ms: i64) -> usize {
    times.partition_point(|time| *time < ms)
}

/// For any moment, the sum of the time that has passed since each of `times`.
fn elapsed(times: &[i64]) -> impl Fn(i64) -> i128 {
    let mut sums = vec![0];
    sums.extend(times.iter().scan(0, |sum, time| {
        *sum += i128::from(*time);
        Some(*sum)
    }));
    move |ms| {
        let count = before(times, ms);
        count as i128 * i128::from(ms) - sums[count]
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn online(gap_ticks: u64, rows: &[(usize, i64)]) -> OnlineTimes {
        let mut online = OnlineTimes::new(gap_ticks);
        rows.iter().for_each(|(player, second)| online.see(*player, second * 1000));
        online
    }

    proptest! {
        #[test]
        fn visits_depend_on_the_gap_and_not_on_the_order(rows in vec((0..3_usize, 0..99_i64), 1..60)) {
            let mut sorted = rows.clone();
            sorted.sort_unstable();
            let expected = online(100, &sorted);
            prop_assert_eq!(&online(100, &rows).visits, &expected.visits);
            let mut coarse = online(20, &rows);
            coarse.coarsen(expected.gap_ms);
            prop_assert_eq!((coarse.visits, coarse.count), (expected.visits, expected.count));
        }

        #[test]
        fn no_stretch_beats_the_busiest(rows in vec((0..3_usize, 0..99_i64), 1..19), length in 1..40_i64) {
            let online = online(200, &rows);
            let played = |start: i64| -> i64 {
                let visits = online.visits.iter().flatten();
                visits.map(|(a, b)| ((start + length * 1000).min(*b) - start.max(*a)).max(0)).sum()
            };
            let best = (0..=100 - length).map(|second| played(second * 1000)).max();
            prop_assert_eq!(Some(played(online.counts().busiest(length * 1000, 0..100_000))), best);
        }
    }
}

//! Durations counted in fixed buckets, so that two readings can be subtracted.

use std::time::Duration;

/// The preferred numbers of a decade. Each is about a quarter more than the last.
const STEPS: [u64; 10] = [100, 125, 160, 200, 250, 320, 400, 500, 630, 800];
/// From a microsecond to ten seconds.
const BOUNDS_NS: [u64; 71] = {
    let (mut bounds, mut index) = ([0; 71], 0);
    while index < bounds.len() {
        bounds[index] = STEPS[index % 10] * 10_u64.pow(1 + index as u32 / 10);
        index += 1;
    }
    bounds
};

/// How many durations fell into each bucket.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Distribution {
    /// The last is for what is past every bound.
    counts: [u64; BOUNDS_NS.len() + 1],
    sum: Duration,
}

impl Default for Distribution {
    fn default() -> Self {
        Self { counts: [0; _], sum: Duration::ZERO }
    }
}

impl Distribution {
    pub(crate) fn record(&mut self, duration: Duration) {
        let nanos = duration.as_nanos() as u64;
        self.counts[BOUNDS_NS.partition_point(|bound| *bound < nanos)] += 1;
        self.sum += duration;
    }

    /// What has been recorded since `earlier` was read.
    #[must_use]
    pub fn since(&self, earlier: &Self) -> Self {
        let counts = std::array::from_fn(|at| self.counts[at].saturating_sub(earlier.counts[at]));
        Self { counts, sum: self.sum.saturating_sub(earlier.sum) }
    }

    /// How many there are.
    pub fn count(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// Their total.
    pub fn sum(&self) -> Duration {
        self.sum
    }

    /// Their mean, if there are any.
    pub fn mean(&self) -> Option<Duration> {
        Some(self.count()).filter(|it| *it > 0).map(|count| self.sum.div_f64(count as f64))
    }

    /// The duration that this share of them is within, to a quarter.
    pub fn quantile(&self, share: f64) -> Option<Duration> {
        let mut rank = share * self.count() as f64;
        for (index, count) in self.counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            if rank <= *count as f64 {
                let low = index.checked_sub(1).map_or(0, |below| BOUNDS_NS[below]);
                let width = BOUNDS_NS.get(index).map_or(0, |high| high - low);
                let nanos = low as f64 + width as f64 * rank / *count as f64;
                return Some(Duration::from_nanos(nanos as u64));
            }
            rank -= *count as f64;
        }
        None
    }

    /// The bounds 1, 2.5 and 5 of each decade from 10 µs, each with the count up to it.
    pub fn cumulative(&self) -> impl Iterator<Item = (Duration, u64)> {
        let running = self.counts.iter().scan(0, |total, count| {
            *total += count;
            Some(*total)
        });
        let buckets = BOUNDS_NS.map(Duration::from_nanos).into_iter().zip(running).enumerate();
        buckets.skip(10).filter(|(index, _)| matches!(index % 10, 0 | 4 | 7)).map(|(_, it)| it)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_has_its_own_quantiles_and_a_bound_includes_itself() {
        let (mut all, millis) = (Distribution::default(), Duration::from_millis);
        (0..1000).for_each(|_| all.record(Duration::from_secs(60)));
        let earlier = all.clone();
        (1..=100).for_each(|n| all.record(millis(n)));
        let window = all.since(&earlier);
        assert_eq!(window.mean(), Some(Duration::from_micros(50_500)));
        assert_eq!(window.quantile(0.99), Some(millis(99)));
        assert!(window.cumulative().any(|bucket| bucket == (millis(50), 50)));
        assert_eq!(all.cumulative().last(), Some((Duration::from_secs(10), 100)));
        assert_eq!(window.since(&window).quantile(0.5), None);
    }
}

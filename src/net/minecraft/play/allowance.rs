//! A limit on a rate, which lets a burst through.

use std::time::Instant;

pub(super) struct Allowance {
    per_second: f64,
    burst: f64,
    left: f64,
    as_of: Instant,
}

impl Allowance {
    pub(super) fn new(per_second: f64, burst: f64, now: Instant) -> Self {
        Self { per_second, burst, left: burst, as_of: now }
    }

    pub(super) fn set_rate(&mut self, per_second: f64, burst: f64) {
        self.per_second = per_second;
        self.burst = burst;
    }

    /// Takes `amount`, even if that leaves a debt.
    pub(super) fn overdraw(&mut self, amount: f64) {
        self.left -= amount;
    }

    /// False if less than `amount` is left, and then none is taken.
    pub(super) fn take(&mut self, amount: f64, now: Instant) -> bool {
        let passed = now.saturating_duration_since(std::mem::replace(&mut self.as_of, now));
        self.left = (self.left + passed.as_secs_f64() * self.per_second).min(self.burst);
        let is_enough = self.left >= amount;
        if is_enough {
            self.left -= amount;
        }
        is_enough
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_silence_saves_up_one_burst() {
        let start = Instant::now();
        let mut allowance = Allowance::new(2.0, 10.0, start);
        let mut taken_at = |seconds| {
            let now = start + std::time::Duration::from_secs(seconds);
            (0..).take_while(|_| allowance.take(1.0, now)).count()
        };
        assert_eq!([taken_at(0), taken_at(1), taken_at(1000)], [10, 2, 10]);
    }
}

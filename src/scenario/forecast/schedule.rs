//! Schedules regions' ticks on some cores, in virtual time, as the engine's tick pool does.
//!
//! The earliest deadline goes first, a tick is never interrupted, and a region that starts late
//! drops the deadlines that it has missed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Times are microseconds.
const TICK: u64 = 50_000;
const SECOND: u64 = 1_000_000;
/// A region gets its state back before it can ask again, so a core that it frees goes to whoever
/// is waiting.
const HAND_BACK: u64 = 50;
pub(super) const FULL_TPS: f64 = 20.0;
/// A rate is taken over this many seconds, as the report's `ticks.tps_min` is.
const WINDOW: usize = 5;

/// What one region asks for.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    pub(super) id: u64,
    pub(super) players: usize,
    pub(super) cost_ms: f64,
}

pub(super) struct RegionClock {
    pub(super) demand: Demand,
    cost: u64,
    deadline: u64,
    /// When its last tick began and ended.
    began: u64,
    free: u64,
    /// For each recent second, the ticks that it ran and the deadlines that those used up.
    recent: [(f64, f64); WINDOW],
    seconds: usize,
}

impl RegionClock {
    fn new(demand: Demand, now: u64) -> Self {
        let recent = [(0.0, 0.0); WINDOW];
        let mut clock =
            Self { demand, cost: 0, deadline: 0, began: 0, free: 0, recent, seconds: 0 };
        clock.restart(now);
        clock
    }

    /// Regions that start together are spread over a tick, as in the engine.
    fn restart(&mut self, now: u64) {
        let golden_fraction = self.demand.id.wrapping_mul(0x9e37_79b9) & 0xffff_ffff;
        self.deadline = now + ((golden_fraction * TICK) >> 32);
        self.began = now;
        self.free = now;
    }

    /// The rate that it would have on a core of its own.
    pub(super) fn best_tps(&self) -> f64 {
        FULL_TPS.min(1e3 / self.demand.cost_ms)
    }

    pub(super) fn has_full_window(&self) -> bool {
        self.seconds >= WINDOW
    }

    fn this_second(&mut self) -> &mut (f64, f64) {
        &mut self.recent[self.seconds % WINDOW]
    }

    fn tps(&self, now: u64) -> f64 {
        let (ticks, deadlines) = self.recent.iter().fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        // A tick that takes longer than the window shows in no count.
        let by_last_tick = SECOND as f64 / (now.max(self.free) - self.began) as f64;
        let rate = if deadlines > 0.0 { FULL_TPS * ticks / deadlines } else { by_last_tick };
        if self.cost >= SECOND { rate.min(self.best_tps()) } else { rate.min(FULL_TPS) }
    }
}

pub(super) struct Schedule {
    cores: usize,
    now: u64,
    /// In order of id.
    clocks: Vec<RegionClock>,
    /// When each core is free. It is empty while nothing has to wait for one.
    busy: BinaryHeap<Reverse<u64>>,
}

impl Schedule {
    pub(super) fn new(cores: usize) -> Self {
        Self { cores, now: 0, clocks: Vec::new(), busy: BinaryHeap::new() }
    }

    /// These are the regions from now on, in order of id.
    pub(super) fn set(&mut self, demands: impl Iterator<Item = Demand>) {
        let mut old = std::mem::take(&mut self.clocks).into_iter().peekable();
        self.clocks.reserve(old.len());
        for demand in demands {
            while old.next_if(|clock| clock.demand.id < demand.id).is_some() {}
            let kept = old.next_if(|clock| clock.demand.id == demand.id);
            let cost = (demand.cost_ms * 1e3).round().min(1e12) as u64;
            self.clocks.push(RegionClock {
                demand,
                cost,
                ..kept.unwrap_or_else(|| RegionClock::new(demand, self.now))
            });
        }
    }

    /// Each region with its recent rate.
    pub(super) fn rates(&self) -> impl Iterator<Item = (&RegionClock, f64)> {
        self.clocks.iter().map(|clock| (clock, clock.tps(self.now)))
    }

    pub(super) fn run_second(&mut self) {
        for clock in &mut self.clocks {
            clock.seconds += 1;
            *clock.this_second() = (0.0, 0.0);
        }
        if self.has_room() {
            self.busy.clear();
            self.clocks
                .iter_mut()
                .for_each(|clock| *clock.this_second() = (clock.best_tps(), FULL_TPS));
        } else {
            self.contend();
        }
        self.now += SECOND;
    }

    /// Whether every region is sure to get its best rate, so that there is nothing to simulate.
    ///
    /// A region that takes a whole tick keeps a core to itself, but for one light tick that may
    /// slip in after each of its own. Any other waits for at most one tick of each of the rest, on
    /// the cores that are left.
    fn has_room(&self) -> bool {
        let light = self.clocks.iter().map(|clock| clock.cost).filter(|cost| *cost < TICK);
        let (count, total, longest) =
            light.fold((0, 0, 0), |a, cost| (a.0 + 1, a.1 + cost, cost.max(a.2)));
        let left = self.cores.saturating_sub(self.clocks.len() - count) as u64;
        let is_barely_delayed =
            |clock: &RegionClock| clock.cost < TICK || longest * 100 <= clock.cost;
        self.clocks.len() <= self.cores
            || (left > 0
                && (total - longest).div_ceil(left) + longest <= TICK
                && self.clocks.iter().all(is_barely_delayed))
    }

    fn contend(&mut self) {
        if self.busy.is_empty() {
            self.busy.extend(std::iter::repeat_n(Reverse(self.now), self.cores));
            self.clocks.iter_mut().for_each(|clock| clock.restart(self.now));
        }
        // A time within reach of this second and a clock, packed so that the heaps compare one word.
        let origin =
            self.clocks.iter().map(|clock| clock.deadline).min().unwrap_or(0).min(self.now);
        let bits = self.clocks.len().ilog2() + 1;
        let key = |time: u64, index: usize| {
            Reverse((time - origin).min(u64::MAX >> bits) << bits | index as u64)
        };
        let parts = |Reverse(key): Reverse<u64>| {
            (origin + (key >> bits), (key & ((1 << bits) - 1)) as usize)
        };

        let ready_at =
            |(index, clock): (usize, &RegionClock)| key(clock.deadline.max(clock.free), index);
        let mut waiting: BinaryHeap<_> = self.clocks.iter().enumerate().map(ready_at).collect();
        let mut due = BinaryHeap::new();
        let mut time = self.now;
        while let Some(mut core) = self.busy.peek_mut() {
            let next_ready = waiting.peek().filter(|_| due.is_empty()).map_or(0, |it| parts(*it).0);
            time = time.max(core.0).max(next_ready);
            if time >= self.now + SECOND {
                break;
            }
            while let Some((_, index)) =
                waiting.peek().map(|it| parts(*it)).filter(|it| it.0 <= time)
            {
                waiting.pop();
                due.push(key(self.clocks[index].deadline, index));
            }
            let Some((_, index)) = due.pop().map(parts) else { break };
            let clock = &mut self.clocks[index];
            let deadlines = (time - clock.deadline) / TICK + 1;
            clock.deadline += deadlines * TICK;
            clock.began = time;
            clock.free = time + clock.cost + HAND_BACK;
            core.0 = time + clock.cost;
            let second = clock.this_second();
            *second = (second.0 + 1.0, second.1 + deadlines as f64);
            waiting.push(ready_at((index, clock)));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn schedule(cores: usize, costs_ms: &[f64]) -> Schedule {
        let mut schedule = Schedule::new(cores);
        schedule.set((1..).zip(costs_ms).map(|(id, cost_ms)| Demand {
            id,
            players: 1,
            cost_ms: *cost_ms,
        }));
        schedule
    }

    fn rates(cores: usize, costs_ms: &[f64]) -> Vec<f64> {
        let mut schedule = schedule(cores, costs_ms);
        (0..60).for_each(|_| schedule.run_second());
        schedule.rates().map(|(_, tps)| tps).collect()
    }

    #[test]
    fn equal_regions_share_the_cores_equally() {
        for (cores, cost_ms, expected) in [(2, 10.0, 10.0), (1, 100.0, 0.5), (1, 9e3, 1.0 / 180.0)]
        {
            let tps = rates(cores, &[cost_ms; 20])[0];
            assert!(
                (tps / expected - 1.0).abs() < 0.02 || cost_ms > 1e3 && tps < 0.1,
                "{cost_ms}: {tps}"
            );
        }
    }

    #[test]
    fn a_heavy_region_slows_others_only_if_they_must_share_its_core() {
        assert_eq!(rates(2, &[200.0, 1.0, 1.0]), [5.0, 20.0, 20.0]);
        let shared = rates(1, &[200.0, 1.0, 1.0]);
        assert!(shared.iter().all(|tps| (2.0..10.5).contains(tps)), "{shared:?}");
    }

    proptest! {
        #[test]
        fn the_short_cut_agrees_with_the_simulation(
            cores in 1..6_usize,
            costs_ms in prop::collection::vec(prop_oneof![9 => 0.0..20.0, 1 => 20.0..150.0], 1..12),
        ) {
            let mut simulated = schedule(cores, &costs_ms);
            if simulated.has_room() {
                for _ in 0..20 {
                    simulated.contend();
                    simulated.now += SECOND;
                }
                for (clock, tps) in simulated.rates() {
                    prop_assert!((tps / clock.best_tps() - 1.0).abs() < 0.02, "{tps}");
                }
            }
        }
    }
}

//! A schedule's figures over a whole run.

use super::schedule::{FULL_TPS, Schedule};
use crate::scenario::report::{Limit, Outlook};

/// Rates are counted in hundredths.
const STEPS: f64 = 100.0;

/// A schedule in one second.
#[derive(Clone, Copy)]
pub(super) struct SecondStats {
    pub(super) tps_min: f64,
    pub(super) mspt_max: f64,
    pub(super) cores_busy: f64,
}

pub(super) struct Totals {
    pub(super) schedule: Schedule,
    cores: f64,
    /// Player-seconds at each rate.
    player_time: Vec<f64>,
    /// The lowest rate of regions that are five seconds old, and of all.
    tps_min: [Option<f64>; 2],
    mspt_max: f64,
    cores_busy_max: f64,
    /// Players' ticks that were lost because a tick took too long, and in waiting for a core.
    lost: [f64; 2],
}

impl Totals {
    pub(super) fn new(cores: usize) -> Self {
        Self {
            schedule: Schedule::new(cores),
            cores: cores as f64,
            player_time: vec![0.0; (FULL_TPS * STEPS) as usize + 1],
            tps_min: [None; 2],
            mspt_max: 0.0,
            cores_busy_max: 0.0,
            lost: [0.0; 2],
        }
    }

    /// Runs one second, and counts it as this many.
    pub(super) fn run_second(&mut self, weight: u64) -> SecondStats {
        self.schedule.run_second();
        let mut stats = SecondStats { tps_min: FULL_TPS, mspt_max: 0.0, cores_busy: 0.0 };
        for (clock, tps) in self.schedule.rates() {
            let cost_ms = clock.demand.cost_ms;
            let best = clock.best_tps();
            stats.tps_min = stats.tps_min.min(tps);
            stats.mspt_max = stats.mspt_max.max(cost_ms);
            stats.cores_busy += tps.min(best) * cost_ms / 1e3;
            if weight > 0 {
                let time = clock.demand.players as f64 * weight as f64;
                self.player_time[(tps * STEPS).round() as usize] += time;
                self.lost[0] += time * (FULL_TPS - best);
                self.lost[1] += time * (best - tps).max(0.0);
                let lowest = &mut self.tps_min[usize::from(!clock.has_full_window())..];
                lowest.iter_mut().for_each(|it| *it = Some(it.map_or(tps, |it| it.min(tps))));
            }
        }
        stats.cores_busy = stats.cores_busy.min(self.cores);
        if weight > 0 {
            self.mspt_max = self.mspt_max.max(stats.mspt_max);
            self.cores_busy_max = self.cores_busy_max.max(stats.cores_busy);
        }
        stats
    }

    pub(super) fn outlook(&self) -> Outlook {
        let total = self.player_time.iter().sum::<f64>();
        let mut below = 0.0;
        let step = self.player_time.iter().position(|time| {
            below += time;
            below > total * 0.05
        });
        let tps_p5 = step.map(|step| step as f64 / STEPS);
        // Regions too young to count towards the lowest rate may still make up the worst 5%.
        let tps_min = self.tps_min[0].or(self.tps_min[1]).map(|it| it.min(tps_p5.unwrap_or(it)));
        let rounded = |figure: f64, steps: f64| (figure * steps).round() / steps;
        Outlook {
            tps_min: tps_min.map(|tps| rounded(tps, STEPS)),
            tps_p5,
            mspt_max: rounded(self.mspt_max, 1e3),
            cores_busy_max: rounded(self.cores_busy_max, 1e3),
        }
    }

    pub(super) fn limit(&self) -> Limit {
        match self.lost {
            [size, cores] if size + cores == 0.0 => Limit::None,
            [size, cores] if size >= cores => Limit::Region,
            _ => Limit::Cores,
        }
    }
}

//! Finds the settings that reach the goal, and take the least from players.

use serde::Serialize;

use super::GOAL_TPS;
use super::trial::{Settings, Trial};
use crate::scenario::Scenario;
use crate::scenario::report::Costs;

/// The view and simulation distances that are tried after the server's own, in order.
const DISTANCES: [(u32, u32); 7] = [(32, 8), (32, 6), (10, 6), (8, 6), (8, 5), (7, 4), (6, 4)];
/// Folia's sections of 16, 8 and 4 chunks. Smaller ones cost it more than they part.
const GRID_EXPONENTS: [u32; 3] = [4, 3, 2];

#[derive(Clone, Copy, Serialize)]
pub(super) struct Outcome {
    #[serde(flatten)]
    pub(super) settings: Settings,
    pub(super) tps_p5: f64,
    pub(super) mspt_max: f64,
}

impl Outcome {
    pub(super) fn meets(&self) -> bool {
        self.tps_p5 >= GOAL_TPS
    }

    /// Differences that nobody would notice count for nothing.
    fn merit(&self) -> (bool, i64, i64) {
        (self.meets(), (self.tps_p5 * 10.0).round() as i64, -self.mspt_max.log(1.1) as i64)
    }
}

/// The best, and of equals the first.
pub(super) fn best(outcomes: &[Outcome]) -> Outcome {
    *outcomes.iter().rev().max_by_key(|it| it.merit()).expect("the server's own settings are tried")
}

/// For each of `costs`, what was tried until something met the goal.
pub(super) fn search<const N: usize>(scenario: &Scenario, costs: [Costs; N]) -> [Vec<Outcome>; N] {
    let own = Settings::of(scenario);
    let mut exponents = vec![own.grid_exponent];
    exponents.extend(GRID_EXPONENTS.into_iter().filter(|it| *it != own.grid_exponent));
    let capped =
        DISTANCES.map(|it| (it.0.min(own.view_distance), it.1.min(own.simulation_distance)));
    let mut distances = vec![(own.view_distance, own.simulation_distance)];
    distances.extend(capped);
    distances.dedup();

    let mut tried = [const { Vec::<Outcome>::new() }; N];
    for (step, &(view_distance, simulation_distance)) in distances.iter().enumerate() {
        let mut open: Vec<_> = (0..N).filter(|it| !tried[*it].iter().any(Outcome::meets)).collect();
        if open.is_empty() {
            break;
        }
        let try_exponent = |grid_exponent, open: &[usize]| {
            let settings = Settings { grid_exponent, view_distance, simulation_distance };
            let trial = Trial::run(scenario, settings);
            let outcome = |index: &usize| {
                let outlook = trial.forecast(&costs[*index]).0.regions;
                let tps_p5 = outlook.tps_p5.unwrap_or(0.0);
                (*index, Outcome { settings, tps_p5, mspt_max: outlook.mspt_max })
            };
            (open.iter().map(outcome).collect::<Vec<_>>(), trial)
        };
        let (mut outcomes, trial) = try_exponent(exponents[0], &open);
        // Small sections are slow to try. The first and the last distances are advised even if they fail.
        let is_end = step == 0 || step + 1 == distances.len();
        open.retain(|index| is_end || trial.could_meet(&costs[*index]));
        drop(trial);
        std::thread::scope(|scope| {
            let others = exponents[1..].iter().filter(|_| !open.is_empty());
            let threads: Vec<_> =
                others.map(|it| scope.spawn(|| try_exponent(*it, &open).0)).collect();
            for thread in threads {
                outcomes.extend(thread.join().unwrap_or_else(|it| std::panic::resume_unwind(it)));
            }
        });
        outcomes.into_iter().for_each(|(index, outcome)| tried[index].push(outcome));
    }
    tried
}

//! `chunkloom advise`: from a movement log to Folia's own settings.

mod page;
mod places;
mod question;
mod search;
mod server_folder;
mod text;
mod trial;

use serde::Serialize;

use self::places::Place;
pub(crate) use self::question::Question;
use self::question::Situation;
use self::search::{Outcome, best};
use self::trial::{Settings, Trial};
use super::ScenarioError;
use super::forecast::Point;
use super::report::{Costs, Forecast};
use super::run::Replay;
use crate::format::input::error::{Problem, SourceLocation};

/// What 95% of player-time should beat.
const GOAL_TPS: f64 = 19.0;

/// Every rate in it is the one that 95% of player-time beats.
#[derive(Serialize)]
pub(crate) struct Advice {
    log: String,
    /// The busiest hour.
    from: String,
    to: String,
    peak_players: usize,
    cores: u32,
    verdict: Verdict,
    folia: Folia,
    view_distance: u32,
    simulation_distance: u32,
    /// Whether these settings reach the goal.
    meets: bool,
    forecast: Forecast,
    /// How many more than the peak would fit. It is negative if the peak does not.
    more_players: i64,
    current: Current,
    places: Vec<Place>,
    half_costs: Outcome,
    double_costs: Outcome,
    tried: Vec<Outcome>,
    mobs_per_player: u32,
    /// The milliseconds of the real tick that the costs are fitted to.
    reading: Option<f64>,
    /// Whether its folder has Folia's settings. A reading is then of its slowest region.
    runs_folia: bool,
    #[serde(skip)]
    has_spigot_distances: bool,
    #[serde(skip)]
    points: Vec<Point>,
}

/// Whether Folia would help, at the server's own distances.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Helps,
    /// One thread keeps up.
    NotNeeded,
    DoesNotHelp,
}

#[derive(Serialize)]
struct Folia {
    grid_exponent: u32,
    threads: u32,
}

/// The server with its own distances.
#[derive(Serialize)]
struct Current {
    #[serde(flatten)]
    settings: Settings,
    threads: u32,
    classic_tps: f64,
    /// With this `grid_exponent` and these `threads`.
    folia_tps: f64,
    /// With the best exponent, and the advised threads.
    tuned_folia_tps: f64,
}

/// What Folia makes of `threads: -1`.
fn default_threads(cores: u32) -> u32 {
    if cores / 2 <= 4 { 1 } else { cores / 2 / 4 }
}

impl Situation {
    pub(crate) fn advise(&self) -> Result<Advice, ScenarioError> {
        let (scenario, own) = (&self.scenario, Settings::of(&self.scenario));
        let as_it_is = Trial::run(scenario, own);
        let peak_players = trial::players(as_it_is.fullest());
        if peak_players == 0 {
            let advice = "log each player's position every few seconds, as `chunkloom record` does";
            let problem = Problem::new("nobody in this log stays online for a second", advice);
            return Err(problem.at(SourceLocation::whole(&scenario.name)));
        }
        let (costs, reading) = self.costs(&as_it_is)?;
        let threads =
            self.server.threads.map_or(default_threads(self.cores), |it| it.min(4096) as u32);
        let (untuned, _) = as_it_is.forecast(&Costs { cores: threads, ..costs.clone() });
        drop(as_it_is);

        let [tried, half, double] =
            search::search(scenario, [1.0, 0.5, 2.0].map(|it| costs.scaled(it)));
        let is_as_far =
            |it: &&Outcome| Settings { grid_exponent: own.grid_exponent, ..it.settings } == own;
        let current = Current {
            settings: own,
            threads,
            classic_tps: untuned.classic.tps_p5.unwrap_or(0.0),
            folia_tps: untuned.regions.tps_p5.unwrap_or(0.0),
            tuned_folia_tps: best(&tried.iter().filter(is_as_far).copied().collect::<Vec<_>>())
                .tps_p5,
        };
        let chosen = best(&tried);
        let trial = Trial::run(scenario, chosen.settings);
        let (forecast, points) = trial.forecast(&costs);
        Ok(Advice {
            log: scenario.name.clone(),
            from: scenario.logs[0].time_of(0),
            to: scenario.logs[0].time_of(scenario.duration_ticks().saturating_sub(20)),
            peak_players,
            cores: self.cores,
            verdict: current.verdict(),
            folia: Folia { grid_exponent: chosen.settings.grid_exponent, threads: costs.cores },
            view_distance: chosen.settings.view_distance,
            simulation_distance: chosen.settings.simulation_distance,
            meets: chosen.meets(),
            forecast,
            more_players: ((trial.growth(&costs) - 1.0) * peak_players as f64).floor() as i64,
            current,
            places: places::slowest(&trial, &costs),
            half_costs: best(&half),
            double_costs: best(&double),
            tried,
            mobs_per_player: scenario.world.mobs_per_player,
            reading,
            runs_folia: self.server.is_folia && !self.has_classic_reading(),
            has_spigot_distances: self.server.has_spigot_distances,
            points,
        })
    }

    fn has_classic_reading(&self) -> bool {
        self.scenario
            .cost
            .as_ref()
            .and_then(|it| it.observed.as_ref())
            .is_some_and(|it| it.is_classic)
    }

    /// With the reading that they fit. One that has no time is of the fullest moment.
    fn costs(&self, as_it_is: &Trial) -> Result<(Costs, Option<f64>), ScenarioError> {
        let spec = self.scenario.cost.as_ref().expect("a question's scenario has `[cost]`");
        let costs = match &self.at_reading {
            Some(scenario) => {
                let mut replay = Replay::quiet(scenario);
                replay.reach(0);
                spec.fitted(&replay.loads())?
            }
            None => spec.fitted(as_it_is.fullest())?,
        };
        Ok((costs, spec.observed.as_ref().map(|it| it.mspt)))
    }
}

impl Current {
    fn verdict(&self) -> Verdict {
        if self.classic_tps >= GOAL_TPS {
            Verdict::NotNeeded
        } else if self.tuned_folia_tps >= GOAL_TPS.min(self.classic_tps * 1.2) {
            Verdict::Helps
        } else {
            Verdict::DoesNotHelp
        }
    }
}

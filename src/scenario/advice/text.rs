//! The advice in words, for the terminal and the page.

use std::fmt;
use std::sync::Arc;

use super::places::Place;
use super::search::Outcome;
use super::trial::MAX_GROWTH;
use super::{Advice, Current, GOAL_TPS, Verdict};
use crate::format::text::{counted, printable};
use crate::scenario::report::Limit;

const MAX_NAMES: usize = 4;

impl Advice {
    pub(super) fn subject(&self) -> String {
        let Self { log, from, to, .. } = self;
        let players = counted(self.peak_players as u64, "player");
        let cores = counted(self.cores.into(), "core");
        format!(
            "{log}: the busiest hour is {from} to {to}, with up to {players}. The server has {cores}."
        )
    }

    pub(super) fn headline(&self) -> String {
        let Current { classic_tps: classic, tuned_folia_tps: folia, .. } = self.current;
        let own = self.current.folia_tps;
        let expected = self.forecast.regions.tps_p5.unwrap_or(0.0);
        let verdict = match self.verdict {
            _ if self.runs_folia => {
                return format!(
                    "It runs Folia already: {own:.1} TPS as it is set now, and {expected:.1} with these settings."
                );
            }
            Verdict::Helps => {
                format!("Folia would help: {folia:.1} TPS, against {classic:.1} on one thread.")
            }
            Verdict::NotNeeded => {
                format!("Folia is not needed yet: one thread holds {classic:.1} TPS.")
            }
            Verdict::DoesNotHelp => {
                format!(
                    "Folia alone would not help: {folia:.1} TPS, against {classic:.1} on one thread."
                )
            }
        };
        match self.shortens_distances() {
            true => format!("{verdict} With shorter distances too, it gives {expected:.1}."),
            false => verdict,
        }
    }

    fn shortens_distances(&self) -> bool {
        let own = self.current.settings;
        (own.view_distance, own.simulation_distance)
            != (self.view_distance, self.simulation_distance)
    }

    /// Each file, with the lines to put in it.
    pub(super) fn files(&self) -> Vec<(&'static str, String)> {
        let (view, simulation) = (self.view_distance, self.simulation_distance);
        let (threads, exponent) = (self.folia.threads, self.folia.grid_exponent);
        let mut files = vec![
            (
                "config/paper-global.yml",
                format!("threaded-regions:\n  threads: {threads}\n  grid-exponent: {exponent}"),
            ),
            (
                "server.properties",
                format!("view-distance={view}\nsimulation-distance={simulation}"),
            ),
        ];
        if self.has_spigot_distances {
            let lines = format!("    view-distance: {view}\n    simulation-distance: {simulation}");
            files.push(("spigot.yml", format!("world-settings:\n  default:\n{lines}")));
        }
        files
    }

    /// Each with a label.
    pub(super) fn findings(&self) -> Vec<(&'static str, String)> {
        let mut lines = vec![("expect", self.expectation()), ("room", self.room())];
        lines.push(("untuned", self.untuned()));
        lines.push(("limit", self.limit().to_owned()));
        lines.extend(self.places.iter().map(|place| ("place", place.sentence())));
        lines.extend(self.assumptions());
        lines.push(("half", self.alternative("half", &self.half_costs)));
        lines.push(("double", self.alternative("double", &self.double_costs)));
        lines
    }

    fn expectation(&self) -> String {
        let outlook = &self.forecast.regions;
        let (usual, worst) = (outlook.tps_p5.unwrap_or(0.0), outlook.tps_min.unwrap_or(0.0));
        let mut text = format!("{usual:.1} TPS for 95% of player-time, and {worst:.1} at worst");
        let own = self.current.settings;
        if self.shortens_distances() {
            text += &format!(
                "; it takes shorter distances than your {} and {}",
                own.view_distance, own.simulation_distance
            );
        }
        if !self.meets {
            text += &format!("; nothing that was tried reaches {GOAL_TPS}");
        }
        text
    }

    fn room(&self) -> String {
        let (peak, more) = (self.peak_players as i64, self.more_players);
        let players = |count: i64| counted(count.unsigned_abs(), "player");
        match more {
            ..0 => format!(
                "none: it holds about {} at {GOAL_TPS} TPS, of your {peak}",
                players(peak + more)
            ),
            0 => "none: it only just holds the players that you have".to_owned(),
            _ if (peak + more) as f64 >= peak as f64 * MAX_GROWTH => {
                format!("at least {} more, if they go where the others are", players(more))
            }
            _ => format!("about {} more, if they go where the others are", players(more)),
        }
    }

    fn untuned(&self) -> String {
        let Current { settings, threads, folia_tps, .. } = self.current;
        let threads = counted(threads.into(), "thread");
        let exponent = settings.grid_exponent;
        format!("{folia_tps:.1} TPS, with Folia left at {threads} and grid-exponent {exponent}")
    }

    fn limit(&self) -> &'static str {
        let outlook = &self.forecast.regions;
        let is_nearer_a_tick =
            outlook.mspt_max / 50.0 >= outlook.cores_busy_max / f64::from(self.folia.threads);
        match self.forecast.limit {
            Limit::Region => "one large region, which more cores would not help",
            Limit::Cores => "the number of threads, so more cores would help",
            Limit::None if is_nearer_a_tick => "not reached; the first will be one large region",
            Limit::None => "not reached; the first will be the number of threads",
        }
    }

    fn assumptions(&self) -> [(&'static str, String); 2] {
        let mobs = counted(self.mobs_per_player.into(), "mob");
        let costs = format!("{}, with {mobs} for each player", self.forecast.cost.sentence());
        let reading = match self.reading {
            Some(mspt) if self.runs_folia => format!(
                "these are fitted to {mspt} ms a tick in the slowest region, since paper-global.yml has \
                 threaded-regions; if the reading is from Paper, add --set cost.observed.classic=true"
            ),
            Some(mspt) => format!("these are fitted to your reading of {mspt} ms a tick"),
            None => {
                "none, so the costs are assumed. Run /mspt when the server is full, and give the \
                     average as --mspt 80, with --at TIME if that was not at the peak"
                    .to_owned()
            }
        };
        [("costs", costs), ("reading", reading)]
    }

    fn alternative(&self, factor: &str, outcome: &Outcome) -> String {
        let Outcome { settings, tps_p5, .. } = outcome;
        let changes = [
            ("grid-exponent", settings.grid_exponent, self.folia.grid_exponent),
            ("view-distance", settings.view_distance, self.view_distance),
            ("simulation-distance", settings.simulation_distance, self.simulation_distance),
        ];
        let changes = changes.iter().filter(|(_, other, own)| other != own);
        let changes: Vec<_> = changes.map(|(key, other, _)| format!("{key} {other}")).collect();
        match changes.is_empty() {
            true => format!("at {factor} the costs the advice is the same, for {tps_p5:.1} TPS"),
            false => format!(
                "at {factor} the costs it changes to {}, for {tps_p5:.1} TPS",
                changes.join(", ")
            ),
        }
    }
}

impl Place {
    pub(super) fn sentence(&self) -> String {
        let Self { time, dimension, x, z, mspt, .. } = self;
        let players = counted(self.players.len() as u64, "player");
        let mut text =
            format!("{mspt} ms a tick around {x}, {z} in the {dimension} at {time}: {players}");
        text += &format!(" ({})", some_of(&self.players));
        if !self.links.is_empty() {
            text += &format!(", chained together by {}", some_of(&self.links));
        }
        text
    }
}

fn some_of(names: &[Arc<str>]) -> String {
    names[..names.len().min(MAX_NAMES)].join(", ")
        + if names.len() > MAX_NAMES { ", …" } else { "" }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n\n{}\n", printable(&self.subject()), self.headline())?;
        self.files().iter().try_for_each(|(name, lines)| writeln!(f, "# {name}\n{lines}\n"))?;
        self.findings()
            .iter()
            .try_for_each(|(label, text)| writeln!(f, "{label:>8}  {}", printable(text)))?;
        writeln!(f, "\nThis is a forecast from the costs above, and not a measurement.")
    }
}

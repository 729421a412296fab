//! The forecast in a report, and how it is put to a person.

use serde::Serialize;

use crate::format::text::counted;

/// What the run's regions would do on a server with the scenario's `[cost]`. Nothing in it is
/// measured.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Forecast {
    /// With the scenario's regions. In JSON these keys are the forecast's own.
    #[serde(flatten)]
    pub regions: Outlook,
    /// With one region for each dimension.
    pub single: Outlook,
    /// With one thread that ticks every dimension, as vanilla and Paper do.
    pub classic: Outlook,
    /// What costs players the most ticks.
    pub limit: Limit,
    /// The region with the longest tick.
    pub largest: LargestRegion,
    /// The costs behind it all.
    pub cost: Costs,
}

/// The figures of a [`Forecast`], after the warm-up.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outlook {
    /// The lowest rate that any region holds over 5 s. `None` if there is no region.
    pub tps_min: Option<f64>,
    /// The rate that 95% of player-time beats. `None` if there is no player.
    pub tps_p5: Option<f64>,
    /// The longest tick, in milliseconds.
    pub mspt_max: f64,
    /// The most cores that ticks keep busy.
    pub cores_busy_max: f64,
}

/// Why players lose ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Limit {
    /// They lose none.
    #[default]
    None,
    /// A region's tick takes over 50 ms, which more cores cannot mend.
    Region,
    /// Ticks wait for a core.
    Cores,
}

/// A region at the time of the longest tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LargestRegion {
    /// When that first was.
    pub tick: u64,
    /// Its players.
    pub players: u64,
    /// Its entities, without players.
    pub entities: u64,
    /// Its simulated chunks.
    pub chunks: u64,
}

/// What a tick costs, in milliseconds, after any scaling.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Costs {
    /// The cores that tick regions.
    pub cores: u32,
    /// For each player.
    pub player_ms: f64,
    /// For each other player that a player sees.
    pub pair_ms: f64,
    /// For each other entity.
    pub entity_ms: f64,
    /// For each simulated chunk.
    pub chunk_ms: f64,
    /// What the scenario's costs were multiplied by, to fit its `observed`.
    pub scale: f64,
}

impl Default for Costs {
    fn default() -> Self {
        Self {
            cores: 8,
            player_ms: 0.2,
            pair_ms: 0.0,
            entity_ms: 0.005,
            chunk_ms: 0.002,
            scale: 1.0,
        }
    }
}

impl Costs {
    pub(crate) fn sentence(&self) -> String {
        let [player, pair, entity, chunk] =
            [self.player_ms, self.pair_ms, self.entity_ms, self.chunk_ms].map(four_digits);
        let pair =
            if pair > 0.0 { format!(", {pair} ms a player in sight") } else { String::new() };
        format!(
            "{player} ms a player{pair}, {entity} ms an entity and {chunk} ms a simulated chunk"
        )
    }
}

impl Forecast {
    /// The forecast in words, each part with a label. `time` writes a number of ticks.
    pub(crate) fn lines(&self, time: fn(u64) -> String) -> [(&'static str, String); 5] {
        let Costs { cores, scale, .. } = self.cost;
        let mut costs = format!("{}, on {}", self.cost.sentence(), counted(cores.into(), "core"));
        if scale != 1.0 {
            costs += &format!("; scaled by {} to fit `observed`", four_digits(scale));
        }
        [
            ("regions", self.regions.sentence()),
            ("single", self.single.sentence()),
            ("classic", self.classic.sentence()),
            ("limit", self.verdict(time)),
            ("costs", costs),
        ]
    }

    fn verdict(&self, time: fn(u64) -> String) -> String {
        let LargestRegion { tick, players, .. } = &self.largest;
        let cores = self.cost.cores;
        let Outlook { mspt_max, cores_busy_max, .. } = self.regions;
        let largest = format!("{} at {}", counted(*players, "player"), time(tick + 1));
        let of_tick = mspt_max * 2.0;
        let of_cores = cores_busy_max * 100.0 / f64::from(cores);
        match self.limit {
            Limit::Region => format!("one large region ({largest}); more cores would not help it"),
            Limit::Cores if mspt_max > 50.0 => {
                format!("the number of cores; with more, it would be one large region ({largest})")
            }
            Limit::Cores => {
                "the number of cores; with enough, every region would keep up".to_owned()
            }
            Limit::None if of_tick >= of_cores => {
                format!(
                    "not reached; the nearest is one large region ({largest}), at {of_tick:.0}% of a tick"
                )
            }
            Limit::None => {
                format!("not reached; the nearest is the number of cores, at {of_cores:.0}% busy")
            }
        }
    }
}

impl Outlook {
    fn sentence(&self) -> String {
        let Self { mspt_max, cores_busy_max, .. } = self;
        let Some((p5, min)) = self.tps_p5.zip(self.tps_min) else {
            return "no player is online".to_owned();
        };
        format!(
            "{p5:.1} TPS for 95% of player-time, {min:.1} at worst, ticks up to {mspt_max:.1} ms, {cores_busy_max:.1} cores busy"
        )
    }
}

fn four_digits(figure: f64) -> f64 {
    format!("{figure:.3e}").parse().unwrap_or(figure)
}

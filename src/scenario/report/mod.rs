//! What a run found. A [`Report`] serialises to the documented JSON, and prints as a summary.

mod forecast;
mod summary;
mod timeline;

use std::collections::BTreeMap;

use chunkloom_actors::model::settings::Clock;
use serde::Serialize;

pub use self::forecast::{Costs, Forecast, LargestRegion, Limit, Outlook};
pub(super) use self::timeline::names;
pub use self::timeline::{Happening, Highlight};

/// The version of the JSON's layout.
pub(super) const FORMAT: u32 = 1;

/// What a run found. A figure that was not measured is `None`, and `null` in JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this layout: 1.
    pub format: u32,
    /// The scenario's name.
    pub scenario: String,
    /// The seed as it was written, signed or not.
    pub seed: i128,
    /// What made time pass.
    pub clock: Clock,
    /// Whether it had tickets and regions only, with no terrain or rules.
    pub regions_only: bool,
    /// Whether every expectation held. A run that has some and is cut short does not pass.
    pub passed: bool,
    /// A hash of the final world, in hexadecimal. It is repeatable on the lockstep clock, and
    /// empty for `serve`.
    pub digest: String,
    /// The run as a whole.
    pub run: RunStats,
    /// How regions came and went.
    pub regions: RegionStats,
    /// What they would do on a server with the scenario's `[cost]`, if it has one.
    pub forecast: Option<Forecast>,
    /// How long ticks took, after the warm-up.
    pub ticks: TickStats,
    /// How many chunks there were.
    pub chunks: ChunkStats,
    /// How many entities there were, without players.
    pub entities: EntityStats,
    /// How far background generation got.
    pub generation: GenerationStats,
    /// What the scripted players' clients received of distant terrain.
    pub lod: LodStats,
    /// What the scripted players with `feed = true` read.
    pub feeds: FeedStats,
    /// What the gateway for Minecraft clients did.
    pub minecraft: MinecraftStats,
    /// Where each player was last, by name.
    pub players: BTreeMap<String, PlayerState>,
    /// The regions at each of the scenario's `snapshots`, by time.
    pub snapshots: Vec<Snapshot>,
    /// What each `probe` event found, by time.
    pub probes: Vec<Probe>,
    /// The first hundred times that a region halted or hung.
    pub outages: Vec<Outage>,
    /// How each expectation fared.
    pub expectations: Vec<Outcome>,
    /// The first things that happened, by time, for the summary. It is not serialised.
    #[serde(skip)]
    pub highlights: Vec<Highlight>,
}

/// A run as a whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RunStats {
    /// The ticks that ran.
    pub ticks: u64,
    /// The ticks that were meant to. `None` for `serve`.
    pub planned_ticks: Option<u64>,
    /// The most players online at once.
    pub peak_players: u64,
    /// Seconds on the wall clock.
    pub wall_s: f64,
    /// Seconds of processor time, on all threads.
    pub cpu_s: Option<f64>,
    /// The most memory that the process held.
    pub peak_rss_mb: Option<f64>,
    /// Panics that were caught in systems and tasks.
    pub faults: u64,
    /// Whether a signal stopped the run before its end.
    pub interrupted: bool,
    /// Whether a region was hung at the end, so that its changes are lost.
    pub ended_hung: bool,
}

/// How regions came and went.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RegionStats {
    /// Regions that started.
    pub created: u64,
    /// Absorbed regions that were not transient.
    pub merges: u64,
    /// Times that a region split.
    pub splits: u64,
    /// The most regions at once.
    pub peak: u64,
    /// Regions just before shutdown. It is `final` in JSON.
    #[serde(rename = "final")]
    pub at_end: u64,
    /// Times that a failed region was restarted.
    pub restarts: u64,
    /// Regions that stopped ticking after repeated failures.
    pub halted: u64,
    /// Ticks that ran for 5 s or more.
    pub hung: u64,
    /// The most players in one region.
    pub most_players: u64,
}

/// How long regions' ticks took.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TickStats {
    /// The lowest rate that any region held over 5 s. `None` on the lockstep clock.
    pub tps_min: Option<f64>,
    /// The longest that a merge or a split paused a region. `None` if none did, or in lockstep.
    pub pause_ms_max: Option<f64>,
    /// The median tick, in milliseconds.
    pub mspt_p50: Option<f64>,
    /// The 99th percentile.
    pub mspt_p99: Option<f64>,
    /// The longest tick.
    pub mspt_max: Option<f64>,
    /// How late ticks started, at the 99th percentile.
    pub late_ms_p99: Option<f64>,
}

/// How many chunks there were.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ChunkStats {
    /// Chunks that a generator made.
    pub generated: u64,
    /// Chunks that were read from the world folder or the base.
    pub loaded_from_disk: u64,
    /// Chunks that were written to the world folder.
    pub saved: u64,
    /// Chunks that were generated only for distant terrain, and not saved.
    pub skipped_saves: u64,
    /// Such chunks that were saved after all, because a player came near or they were edited.
    pub promoted: u64,
    /// Stored chunks that were found damaged, and generated anew.
    pub damaged: u64,
    /// The most chunks loaded at once.
    pub peak_loaded: u64,
    /// From a chunk coming into view to its arrival, at the 99th percentile.
    pub wait_ms_p99: Option<f64>,
}

/// How many entities there were, without players.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EntityStats {
    /// The most at once.
    pub peak: u64,
    /// Just before shutdown. It is `final` in JSON.
    #[serde(rename = "final")]
    pub at_end: u64,
}

/// How far background generation got, in chunks.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GenerationStats {
    /// Those that it finished.
    pub completed: u64,
    /// Those of them that workers made.
    pub remote: u64,
    /// Those that it had no need to generate.
    pub skipped: u64,
    /// Those that it gave up on.
    pub failed: u64,
    /// Those that were still wanted at the end.
    pub remaining: u64,
    /// The chunks that the world folder had at the start, and those of the base.
    pub stored: u64,
    /// Those of them that distant terrain could show at the end.
    pub stored_shown: u64,
    /// Seconds for which a slow region held it back.
    pub throttled_s: f64,
}

/// What the scripted players' clients received of distant terrain.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LodStats {
    /// As sent on a socket.
    pub bytes: u64,
    /// Messages of every kind.
    pub messages: u64,
    /// Chunks in view that no piece covered at a fine enough level, over the clients at the end.
    pub missing: u64,
    /// Pieces that came in a version that the client held already.
    pub duplicates: u64,
    /// The longest wall time from a join to full coverage. `None` if no client got there, or one
    /// was still waiting at the end.
    pub horizon_s: Option<f64>,
}

/// What the scripted players with `feed = true` read.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FeedStats {
    /// Events of every kind.
    pub items: u64,
    /// Times that a view was built anew, after the first: for a teleport, or for falling behind.
    pub resets: u64,
}

/// What the gateway for Minecraft clients did.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MinecraftStats {
    /// Times that a client began to play.
    pub joined: u64,
    /// The most that played at once.
    pub peak: u64,
    /// Connections that were turned away for who or what they were, or for want of room.
    pub refused: u64,
    /// Connections that were ended for being slow, silent, malformed or past a limit.
    pub dropped: u64,
    /// As sent on the sockets.
    pub bytes: u64,
    /// Seconds that threads spent on clients and on encoding their chunks.
    pub busy_s: f64,
}

/// Where a player was last.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PlayerState {
    /// The dimension's name.
    pub dimension: String,
    /// East.
    pub x: f64,
    /// Up.
    pub y: f64,
    /// South.
    pub z: f64,
    /// The mean rate of the regions that it was in. `None` on the lockstep clock.
    pub tps: Option<f64>,
    /// The bytes of distant terrain that it was sent.
    pub lod_bytes: u64,
}

/// The regions after one tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Snapshot {
    /// The tick that had just run.
    pub tick: u64,
    /// Every region, in all dimensions.
    pub regions: Vec<RegionState>,
}

/// One region in a [`Snapshot`].
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RegionState {
    /// Its id.
    pub id: u64,
    /// Its dimension's name.
    pub dimension: String,
    /// The names of its players.
    pub players: Vec<String>,
    /// All the sections that it owns.
    pub sections: u64,
    /// Its loaded chunks.
    pub chunks: u64,
    /// Its entities, without players.
    pub entities: u64,
}

/// One block after one tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Probe {
    /// The tick that had just run.
    pub tick: u64,
    /// The dimension's name.
    pub dimension: String,
    /// x, y and z.
    pub pos: [i32; 3],
    /// As Minecraft's commands spell it, with all properties, sorted.
    pub block: String,
}

/// A region that stopped ticking, for good or for 5 s or more.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outage {
    /// When it was noticed.
    pub tick: u64,
    /// The region's id.
    pub region: u64,
    /// True if it halted, and false if it hung.
    pub halted: bool,
    /// The failure by which it halted, or the phase or the system that it hung in.
    pub reason: String,
    /// The names of its players.
    pub players: Vec<String>,
}

/// How one expectation fared.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The dotted key in the report.
    pub key: String,
    /// The comparison, such as `>= 1`.
    pub rule: String,
    /// What the report holds there: a number, a boolean or null.
    pub value: serde_json::Value,
    /// Whether the rule held. It does not on null.
    pub passed: bool,
}

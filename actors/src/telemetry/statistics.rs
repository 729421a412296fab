//! The counts and timings that a report has.

use std::time::Duration;

use hdrhistogram::Histogram;

/// An engine's counts and timings so far. Timings leave out the warm-up.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// Regions that have started, parts of splits included.
    pub regions_created: u64,
    /// Regions now.
    pub regions: u64,
    /// The most regions after any tick.
    pub regions_peak: u64,
    /// Regions that were absorbed.
    pub merges: u64,
    /// Times that a region split.
    pub splits: u64,
    /// The longest that a merge or a split has kept a region from starting a tick, with any wait
    /// for the other side's tick. `None` on the lockstep clock.
    pub longest_pause: Option<Duration>,
    /// Times that a region's actor was restarted.
    pub restarts: u64,
    /// Times that a region stopped ticking because it kept failing.
    pub halts: u64,
    /// Ticks that have run for so long that their regions count as hung.
    pub hangs: u64,
    /// The most players online after any tick.
    pub players_peak: u64,
    /// Panics that were caught in systems and tasks.
    pub panics: u64,
    /// The most players that one region has had.
    pub most_players: u64,
    /// Chunks that generators have made for regions.
    pub chunks_generated: u64,
    /// Chunks that were read from the world folder or from the base.
    pub chunks_from_disk: u64,
    /// Chunks that were written to the world folder.
    pub chunks_saved: u64,
    /// Times that a stored chunk was found damaged, and generated anew.
    pub chunks_damaged: u64,
    /// Chunks in regions now.
    pub chunks_loaded: u64,
    /// The most chunks in regions after any tick.
    pub chunks_peak: u64,
    /// Entities in regions now, without players.
    pub entities: u64,
    /// The most entities after any tick, without players.
    pub entities_peak: u64,
    /// Chunks that background generation has made.
    pub background_completed: u64,
    /// Chunks of its batches that were loaded or stored already.
    pub background_skipped: u64,
    /// Those of the completed ones that workers made.
    pub background_remote: u64,
    /// Chunks of the batches that it has given up.
    pub background_failed: u64,
    /// Chunks that it is still to get to, for the clients that there are.
    pub background_remaining: u64,
    /// The chunks a second that it has finished lately.
    pub background_rate: f64,
    /// How long the rest will take at that rate.
    pub background_eta: Option<Duration>,
    /// How long slow regions have held it back.
    pub throttled: Duration,
    /// Chunks that it has made and that are kept only as tiles.
    pub skipped_saves: u64,
    /// Chunks that were only in a tile, and are saved whole since a player came near or edited them.
    pub promoted: u64,
    /// The chunks that the world folder had at the start, and those of the base.
    pub stored_chunks: u64,
    /// Those of them that distant terrain can show. The others' tiles are built when someone looks.
    pub stored_chunks_shown: u64,
    /// Bytes of distant terrain that have gone to clients.
    pub lod_bytes: u64,
    /// Messages of distant terrain that have gone to clients.
    pub lod_messages: u64,
    /// The lowest rate that any region has held over 5 s, or over its life if none is that old.
    /// `None` on the lockstep clock.
    pub tps_min: Option<f64>,
    /// How long regions' ticks take.
    pub tick_time: Option<Spread>,
    /// How late ticks start. `None` on the lockstep clock.
    pub tick_lateness: Option<Spread>,
    /// How long chunks take from coming into view to being in their region.
    pub chunk_wait: Option<Spread>,
}

impl Statistics {
    /// Called between ticks, so that the peaks do not depend on which region finished first.
    pub(crate) fn note_peaks(&mut self, players: u64) {
        self.players_peak = self.players_peak.max(players);
        self.regions_peak = self.regions_peak.max(self.regions);
        self.chunks_peak = self.chunks_peak.max(self.chunks_loaded);
        self.entities_peak = self.entities_peak.max(self.entities);
    }
}

/// How a duration varies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spread {
    /// The median.
    pub p50: Duration,
    /// The 99th percentile.
    pub p99: Duration,
    /// The longest.
    pub max: Duration,
}

/// Microseconds up to a day, to three digits.
pub(super) struct Durations(Histogram<u64>);

impl Default for Durations {
    fn default() -> Self {
        Self(Histogram::new_with_max(86_400_000_000, 3).expect("the bounds are valid"))
    }
}

impl Durations {
    pub(super) fn record(&mut self, duration: Duration) {
        self.0.saturating_record(duration.as_nanos().div_ceil(1000) as u64);
    }

    pub(super) fn spread(&self) -> Option<Spread> {
        let at = |quantile| Duration::from_micros(self.0.value_at_quantile(quantile));
        (!self.0.is_empty()).then(|| Spread { p50: at(0.5), p99: at(0.99), max: at(1.0) })
    }
}

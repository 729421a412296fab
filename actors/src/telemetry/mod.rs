//! What an engine counts and times. Each figure is written once, here, and reports, metrics and
//! the dashboard all read it. It knows nothing of who writes or reads, and reads no clock.

mod distribution;
mod figures;
mod statistics;

use std::collections::BTreeMap;
use std::time::Duration;

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

pub use self::distribution::Distribution;
pub use self::figures::{Figures, GenerationStatus, Ticks};
use self::statistics::Durations;
pub use self::statistics::{Spread, Statistics};

/// A region's ticks a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rate {
    OverFiveSeconds(f64),
    OverItsLife(f64),
}

/// What a region adds to the counts.
#[derive(Default, PartialEq)]
pub(crate) struct RegionCounts {
    pub(crate) chunks_change: i64,
    pub(crate) entities_change: i64,
    pub(crate) players: u64,
    pub(crate) panics: u64,
    /// How long each of the chunks that it has taken in was awaited.
    pub(crate) waits: Vec<Duration>,
}

/// How one tick went.
#[derive(Clone, Copy)]
pub(crate) struct TickTiming {
    pub(crate) took: Duration,
    pub(crate) late: Option<Duration>,
    /// False in the warm-up and at shutdown.
    pub(crate) is_measured: bool,
}

pub(crate) struct Telemetry {
    totals: Mutex<Totals>,
    /// By generator. Threads of low priority write these, so no tick may wait for their lock.
    generation_times: Mutex<BTreeMap<String, Distribution>>,
    /// The game time from which ticks are measured.
    warm_from: u64,
}

#[derive(Default)]
struct Totals {
    figures: Figures,
    /// The lowest rate of a region that did not live for five seconds.
    young_tps_min: Option<f64>,
    /// These three are exact, and leave out the warm-up.
    tick_time: Durations,
    tick_lateness: Durations,
    chunk_wait: Durations,
}

impl Telemetry {
    pub(crate) fn new(phases: usize, warm_from: u64) -> Self {
        let mut totals = Totals::default();
        totals.figures.ticks.phases = vec![Duration::ZERO; phases];
        Self { totals: Mutex::new(totals), generation_times: Mutex::default(), warm_from }
    }

    pub(crate) fn is_warm(&self, game_time: u64) -> bool {
        game_time >= self.warm_from
    }

    /// The figures, to read or to change. It is a lock, so let go of it at once.
    pub(crate) fn figures(&self) -> MappedMutexGuard<'_, Figures> {
        MutexGuard::map(self.totals.lock(), |totals| &mut totals.figures)
    }

    /// As [`Self::figures`], for the counts among them.
    pub(crate) fn counts(&self) -> MappedMutexGuard<'_, Statistics> {
        MutexGuard::map(self.totals.lock(), |totals| &mut totals.figures.statistics)
    }

    pub(crate) fn generation_times(&self) -> BTreeMap<String, Distribution> {
        self.generation_times.lock().clone()
    }

    pub(crate) fn record_generation(&self, generator: &str, took: Duration) {
        let mut all = self.generation_times.lock();
        match all.get_mut(generator) {
            Some(times) => times.record(took),
            None => all.entry(generator.to_owned()).or_default().record(took),
        }
    }

    /// Adds what a region has done, with the timing and the phases of its tick if it was one.
    pub(crate) fn record(&self, new: &RegionCounts, tick: Option<(TickTiming, &[Duration])>) {
        let Totals { figures, tick_time, tick_lateness, chunk_wait, .. } = &mut *self.totals.lock();
        let Figures { statistics: counts, ticks, .. } = figures;
        counts.chunks_loaded = counts.chunks_loaded.saturating_add_signed(new.chunks_change);
        counts.entities = counts.entities.saturating_add_signed(new.entities_change);
        counts.most_players = counts.most_players.max(new.players);
        counts.panics += new.panics;
        let Some((TickTiming { took, late, is_measured }, phases)) = tick else { return };
        let series = [
            (&mut ticks.time, tick_time, &[took][..]),
            (&mut ticks.lateness, tick_lateness, late.as_slice()),
            (&mut ticks.chunk_wait, chunk_wait, &new.waits),
        ];
        for (all, measured, durations) in series {
            for duration in durations {
                all.record(*duration);
                if is_measured {
                    measured.record(*duration);
                }
            }
        }
        ticks.phases.iter_mut().zip(phases).for_each(|(total, phase)| *total += *phase);
    }

    pub(crate) fn record_rate(&self, rate: Option<Rate>) {
        let Some(rate) = rate else { return };
        let totals = &mut *self.totals.lock();
        let (lowest, rate) = match rate {
            Rate::OverFiveSeconds(rate) => (&mut totals.figures.statistics.tps_min, rate),
            Rate::OverItsLife(rate) => (&mut totals.young_tps_min, rate),
        };
        *lowest = Some(lowest.map_or(rate, |lowest| lowest.min(rate)));
    }

    /// The counts with the timings, which take a while to work out.
    pub(crate) fn statistics(&self) -> Statistics {
        let totals = self.totals.lock();
        let counts = totals.figures.statistics.clone();
        Statistics {
            tps_min: counts.tps_min.or(totals.young_tps_min),
            tick_time: totals.tick_time.spread(),
            tick_lateness: totals.tick_lateness.spread(),
            chunk_wait: totals.chunk_wait.spread(),
            ..counts
        }
    }
}

//! The plain values that an engine is started with.

use std::time::Duration;

use super::Error;
use super::settings::{
    Clock, GenerationSettings, LodSettings, MAX_THREADS, RegionSettings, WorldSettings, within,
};

/// Some 40 MB of bases, which is enough for the rows of a wide map.
pub const STAGE_CACHE: CacheLimits = CacheLimits { entries: 2048, age: Duration::from_secs(60) };

/// How much a cache keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheLimits {
    /// Past this many, the oldest goes. A weighed one counts as its weight.
    pub entries: usize,
    /// An older one goes when the cache is next used.
    pub age: Duration,
}

/// The plain values that an engine is started with.
#[derive(Clone, Debug)]
pub struct Options {
    /// The world's seed.
    pub seed: i64,
    /// What makes time pass.
    pub clock: Clock,
    /// The size of the tick pool, and of the generation pool.
    pub threads: usize,
    /// How chunks follow players.
    pub world: WorldSettings,
    /// How chunks are grouped.
    pub regions: RegionSettings,
    /// How chunks are generated in the background, at the start.
    pub generation: GenerationSettings,
    /// How distant terrain is sent, at the start.
    pub lod: LodSettings,
    /// The ticks that are left out of the timings.
    pub warmup_ticks: u64,
    /// How many tasks may wait at once.
    pub max_tasks: usize,
    /// Whether to keep a hash of every chunk that was loaded, for the digest.
    pub digest: bool,
    /// How long a tick may run before the watchdog names it.
    pub hang_limit: Duration,
    /// With a seed, messages are held up at random. For tests.
    pub jitter_seed: Option<u64>,
    /// How many bases, and how many chunks' feature writes, each dimension keeps.
    pub stage_cache: CacheLimits,
    /// The most chunks that nobody has edited in one save. It bounds a save's time and memory.
    pub unedited_per_save: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            seed: 0,
            clock: Clock::default(),
            threads: std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS),
            world: WorldSettings::default(),
            regions: RegionSettings::default(),
            generation: GenerationSettings::default(),
            lod: LodSettings::default(),
            warmup_ticks: 0,
            max_tasks: 1 << 20,
            digest: false,
            hang_limit: Duration::from_secs(5),
            jitter_seed: None,
            stage_cache: STAGE_CACHE,
            unedited_per_save: 4096,
        }
    }
}

impl Options {
    /// Checks every limit.
    ///
    /// # Errors
    /// The first value that is past its limit.
    pub fn validate(&self) -> Result<(), Error> {
        self.world.validate()?;
        self.regions.validate()?;
        self.generation.validate()?;
        self.lod.validate()?;
        Ok(within("threads", self.threads, 1, MAX_THREADS)?)
    }
}

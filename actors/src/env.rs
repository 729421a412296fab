//! What an engine is started with, and the part of it that every state machine reads.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use crate::address::AddressBook;
use crate::ports::{CacheLimits, LodFormat, Resumed, STAGE_CACHE, Staged, Store, Workers};
use crate::post::Stamp;
use crate::settings::{
    Clock, GenerationSettings, LodSettings, MAX_THREADS, RegionSettings, WorldSettings, within,
};
use crate::task::TaskBudget;
use crate::world::{Dimension, SectionShift, hash};
use crate::{Error, Game};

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

/// All that an engine is started with.
pub struct Config {
    /// Its plain values.
    pub options: Options,
    /// Its blocks and rules.
    pub game: Game,
    /// Its dimensions.
    pub dimensions: Vec<(Dimension, Arc<Staged>)>,
    /// Where its changed chunks go.
    pub store: Arc<dyn Store>,
    /// What the store had, if it outlives the engine. Then generated chunks, players and the
    /// time are saved too.
    pub resumed: Option<Resumed>,
    /// How distant terrain is reduced and encoded.
    pub lod: Arc<dyn LodFormat>,
    /// Who else makes background batches.
    pub workers: Option<Arc<dyn Workers>>,
}

/// A dimension's index in its engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct DimensionId(pub(crate) usize);

pub(crate) struct DimensionEnv {
    pub(crate) name: Dimension,
    pub(crate) generator: Arc<Staged>,
    /// A hash of the seed and the name, from which the dimension's random numbers follow.
    pub(crate) salt: u64,
}

/// It holds no actor and no clock, so state machines can be tested with nothing else.
pub(crate) struct Env {
    options: Options,
    pub(crate) shift: SectionShift,
    pub(crate) game: Game,
    dimensions: Vec<DimensionEnv>,
    pub(crate) addresses: AddressBook,
    pub(crate) tasks: Arc<TaskBudget>,
    sequence: AtomicU64,
    /// Whether the store outlives the engine.
    pub(crate) durable: bool,
    pub(crate) earlier_runs: u64,
    /// Whether some chunks may be kept only as tiles, so that players' nearness matters.
    pub(crate) promotes: AtomicBool,
}

impl std::ops::Deref for Env {
    type Target = Options;

    fn deref(&self) -> &Options {
        &self.options
    }
}

impl Env {
    pub(crate) fn new(
        mut options: Options,
        game: Game,
        dimensions: Vec<(Dimension, Arc<Staged>)>,
    ) -> Result<Self, Error> {
        options.validate()?;
        let world = &mut options.world;
        world.simulation_distance = world.simulation_distance.min(world.view_distance);
        let dimensions = dimensions.into_iter().map(|(name, generator)| {
            let salt = hash::combine(options.seed as u64, hash::of_bytes(name.name().as_bytes()));
            DimensionEnv { name, generator, salt }
        });
        Ok(Self {
            shift: options.regions.shift(),
            game,
            dimensions: dimensions.collect(),
            addresses: AddressBook::default(),
            tasks: TaskBudget::new(options.max_tasks),
            sequence: AtomicU64::new(0),
            durable: false,
            earlier_runs: 0,
            promotes: AtomicBool::new(!options.generation.save_normal_chunks),
            options,
        })
    }

    #[inline]
    pub(crate) fn dimension(&self, id: DimensionId) -> &DimensionEnv {
        &self.dimensions[id.0]
    }

    pub(crate) fn dimension_ids(&self) -> impl Iterator<Item = DimensionId> + use<> {
        (0..self.dimensions.len()).map(DimensionId)
    }

    /// Checks a place that a caller has named.
    pub(crate) fn locate(&self, name: &Dimension, in_bounds: bool) -> Result<DimensionId, Error> {
        let index = self.dimensions.iter().position(|dimension| dimension.name == *name);
        let index = index.ok_or_else(|| Error::UnknownDimension(name.clone()))?;
        if in_bounds { Ok(DimensionId(index)) } else { Err(Error::OutOfBounds) }
    }

    /// A number that this engine has not given out before.
    pub(crate) fn next_number(&self) -> u64 {
        self.sequence.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(crate) fn next_stamp(&self) -> Stamp {
        Stamp::Counted(self.next_number())
    }
}

#[cfg(test)]
impl Env {
    /// One dimension of air, and no rules.
    pub(crate) fn of_nothing() -> Self {
        struct Void;
        impl crate::ports::Generator for Void {
            fn name(&self) -> &str {
                "void"
            }

            fn base(
                &self,
                _: &mut crate::ports::ChunkDraft<'_>,
            ) -> Result<(), crate::ports::GenerateError> {
                Ok(())
            }
        }
        let void = Staged::new(Arc::new(Void), &Dimension::OVERWORLD, Vec::new(), STAGE_CACHE);
        let dimensions = vec![(Dimension::OVERWORLD, Arc::new(void))];
        Self::new(Options::default(), Game::new(Arc::default()), dimensions).unwrap()
    }
}

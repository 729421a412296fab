//! Collects settings, generators and rules, and starts an engine with them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use chunkloom_actors::Kernel;
use chunkloom_actors::model::Options;
use chunkloom_actors::ports::FeatureGenerator;
use chunkloom_actors::sim::Config;
use chunkloom_actors::sim::game::Game;
use chunkloom_actors::simulator::Simulator;
use ractor::ActorCell;

use super::OwnMetrics;
use super::WantedHeight;
use super::parts::{ConnectWorkers, Parts};
use crate::lod::EncodeChunk;
use crate::store::FaultInjector;
use crate::store::{ChunkDecoder, stored_height, stored_version};
use crate::{
    Audience, BlockDef, BlockPos, BlockState, ChunkSystem, Clock, Context, Data, Dimension, Engine,
    EntityKind, EntitySystem, Error, Feature, GameMessage, GenerationSettings, Generator,
    HeightRange, LodSettings, Metrics, RegionSettings, Registry, Rule, Terrain, WorldSettings,
};

/// What can be added only once every block is registered.
type Addition = Box<dyn FnOnce(&mut Game) -> Result<(), Error> + Send>;

/// Sets up an [`Engine`]. Mistakes are reported by [`Self::start`].
#[must_use]
pub struct Builder {
    pub(crate) options: Options,
    registry: Registry,
    /// `None` is `terrain`, which is made once the seed is known.
    generators: BTreeMap<Dimension, Option<Arc<dyn Generator>>>,
    features: Vec<(Dimension, Arc<dyn Feature>)>,
    pub(crate) heights: BTreeMap<Dimension, WantedHeight>,
    pub(crate) kinds: Vec<EntityKind>,
    rules: Vec<Rule>,
    additions: Vec<Addition>,
    metrics: Vec<OwnMetrics>,
    pub(super) own_form: Option<EncodeChunk>,
    folder: Option<PathBuf>,
    base: Option<PathBuf>,
    pub(crate) connect_workers: Option<ConnectWorkers>,
}

impl Default for Builder {
    fn default() -> Self {
        let usual = [Dimension::OVERWORLD, Dimension::NETHER, Dimension::END];
        Self {
            options: Options::default(),
            registry: Registry::default(),
            generators: usual.into_iter().map(|dimension| (dimension, None)).collect(),
            features: Vec::new(),
            heights: BTreeMap::new(),
            kinds: Vec::new(),
            rules: Vec::new(),
            additions: Vec::new(),
            metrics: Vec::new(),
            own_form: None,
            folder: None,
            base: None,
            connect_workers: None,
        }
    }
}

impl Builder {
    /// The world's seed. The default is 0.
    pub fn seed(mut self, seed: i64) -> Self {
        self.options.seed = seed;
        self
    }

    /// What makes time pass. The default is lockstep.
    pub fn clock(mut self, clock: Clock) -> Self {
        self.options.clock = clock;
        self
    }

    /// The size of the tick pool, and of the generation pool. The default is one for each core.
    pub fn threads(mut self, threads: usize) -> Self {
        self.options.threads = threads;
        self
    }

    /// Changes how chunks follow players: `.world(|world| world.view_distance = 6)`.
    pub fn world(mut self, change: impl FnOnce(&mut WorldSettings)) -> Self {
        change(&mut self.options.world);
        self
    }

    /// Changes how chunks are grouped into regions.
    pub fn regions(mut self, change: impl FnOnce(&mut RegionSettings)) -> Self {
        change(&mut self.options.regions);
        self
    }

    /// Changes how chunks are generated in the background, around clients of distant terrain.
    pub fn generation(mut self, change: impl FnOnce(&mut GenerationSettings)) -> Self {
        change(&mut self.options.generation);
        self
    }

    /// Changes how distant terrain is sent.
    pub fn lod(mut self, change: impl FnOnce(&mut LodSettings)) -> Self {
        change(&mut self.options.lod);
        self
    }

    /// Keeps the world in `folder`, as a Minecraft Java 1.21.1 world, and goes on from what is
    /// there. Without one, changed chunks are kept in memory until the engine ends.
    pub fn world_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Some(folder.into());
        self
    }

    /// Lays a Minecraft world of 1.18 or later under this one. It is never written to.
    pub fn base(mut self, folder: impl Into<PathBuf>) -> Self {
        self.base = Some(folder.into());
        self
    }

    /// Gives `dimension` blocks from `min_y` up to `min_y + height - 1`. Both are multiples of 16,
    /// and the blocks lie from -2,032 to 2,031. The default is the height that it has in the world
    /// folder, or else in the base, or else [its usual one](Dimension::height).
    pub fn height(mut self, dimension: Dimension, min_y: i32, height: u32) -> Self {
        self.heights.insert(dimension, WantedHeight { min_y: Some(min_y), blocks: Some(height) });
        self
    }

    /// How many tasks, teleports and holds may wait at once. The default is 1,048,576.
    pub fn max_tasks(mut self, tasks: usize) -> Self {
        self.options.max_tasks = tasks;
        self
    }

    /// Has the shutdown's [`Summary`](crate::Summary) carry a digest of the world.
    pub fn digest(mut self) -> Self {
        self.options.digest = true;
        self
    }

    /// Adds a dimension of `terrain`. The overworld, the nether and the end are always there.
    pub fn dimension(mut self, dimension: Dimension) -> Self {
        self.generators.entry(dimension).or_default();
        self
    }

    /// Has `generator` make the chunks of `dimension`, which is added if it is new.
    pub fn generator(self, dimension: Dimension, generator: impl Generator) -> Self {
        self.shared_generator(dimension, Some(Arc::new(generator)))
    }

    /// Lets dimensions called `namespace:anything` be [added](crate::GlobalContext::add_dimension)
    /// and removed while the engine runs. They have blocks from -64 to 319.
    ///
    /// `template` makes the generator of each, in the global tick, so it must be quick. It is called
    /// again when the world is next opened, and must then make the same one.
    pub fn dimension_template<G: Generator>(
        self,
        namespace: &str,
        template: impl Fn(&Dimension) -> G + Send + Sync + 'static,
    ) -> Self {
        let namespace = namespace.to_owned();
        self.add(|game| game.add_template(namespace, Box::new(move |it| Arc::new(template(it)))))
    }

    pub(crate) fn has_generator(&self, dimension: &Dimension) -> bool {
        self.generators.get(dimension).is_some_and(Option::is_some)
    }

    /// `None` is `terrain`.
    pub(crate) fn shared_generator(
        mut self,
        dimension: Dimension,
        generator: Option<Arc<dyn Generator>>,
    ) -> Self {
        self.generators.insert(dimension, generator);
        self
    }

    /// Has `feature` add to the new chunks of `dimension`, whatever its generator. A world folder
    /// does not record it: chunks that are stored stay as they are.
    ///
    /// ```
    /// use chunkloom::{BlockState, Dimension, Engine, Feature, FeatureContext, GenerateError};
    ///
    /// struct Waymarks(BlockState);
    ///
    /// impl Feature for Waymarks {
    ///     fn name(&self) -> &str {
    ///         "waymarks"
    ///     }
    ///
    ///     fn place(&self, context: &mut FeatureContext<'_>) -> Result<(), GenerateError> {
    ///         let (pos, corner) = (context.pos(), context.pos().block(0, 0, 0));
    ///         if !context.site(pos).is_city()
    ///             && let Some(base) = context.base(pos)
    ///             && let Some((y, _)) = base.top_block(corner.x, corner.z)
    ///         {
    ///             // The first of these lies in the chunk to the west.
    ///             (-1..=1).for_each(|x| context.set_block_in_air(pos.block(x, y + 1, 0), self.0));
    ///         }
    ///         Ok(())
    ///     }
    /// }
    ///
    /// let waymarks = Waymarks(BlockState::vanilla("cobblestone")?);
    /// let builder = Engine::builder().feature(Dimension::OVERWORLD, waymarks);
    /// # Ok::<(), chunkloom::Error>(())
    /// ```
    pub fn feature(mut self, dimension: Dimension, feature: impl Feature) -> Self {
        self.features.push((dimension, Arc::new(feature)));
        self
    }

    /// Adds a block, and returns its default state, which is valid in the engine that this starts.
    ///
    /// # Errors
    /// If the name is taken or has no namespace of its own, or a property is malformed.
    pub fn register_block(&mut self, block: BlockDef) -> Result<BlockState, Error> {
        Ok(self.registry.register(block)?)
    }

    /// The blocks and biomes so far.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Lets entities of `kind` be spawned. Stored ones of an unknown kind are kept, and lie still.
    pub fn entity_kind(mut self, kind: EntityKind) -> Self {
        self.kinds.push(kind);
        self
    }

    /// Has [players' updates](crate::Player::updates) tell `audience` of every value of type `T`,
    /// and of each change. No client hears of a type that is not shown.
    pub fn show<T: Data>(self, audience: Audience) -> Self {
        self.add(move |game| {
            game.show::<T>(audience);
            Ok(())
        })
    }

    /// Keeps one `field` of the block entities of one `kind` out of players' updates. `Items`,
    /// `LootTable`, `LootTableSeed`, `Lock` and `Command` always are, except in a campfire.
    pub fn private_field(self, kind: &str, field: &str) -> Self {
        let (kind, field) = (kind.to_owned(), field.to_owned());
        self.add(|game| {
            game.add_private_field(kind, field);
            Ok(())
        })
    }

    /// Keeps a crowd's [updates](crate::Player::updates) affordable, which grow with the square of
    /// its size. The simulation is not changed.
    ///
    /// A region whose viewers would together get more than `per_tick` updates of entities tells of
    /// entities only every second tick, or third, and at least once a second. So does one whose
    /// readers fall behind. A tick that has nothing else to tell is then left out. That limit is off
    /// while a [`Feed`](crate::Feed) is open there.
    ///
    /// A viewer with more than `per_viewer` entities in view is told only of those in a smaller
    /// square, which is 3 chunks wide at least. That number falls, down to an eighth, while more than
    /// `per_tick / 64` entities leave the region's views in a tick.
    pub fn limit_entity_updates(self, per_tick: usize, per_viewer: usize) -> Self {
        self.add(move |game| {
            game.limit_entity_updates(per_tick, per_viewer);
            Ok(())
        })
    }

    /// Lets messages of type `T` be [sent](Context::send). Stored ones of an unknown type are kept.
    pub fn message<T: GameMessage>(self) -> Self {
        self.add(Game::add_message::<T>)
    }

    /// Adds built-in rules: `.rules(Rule::ALL)`, or `.rules([Rule::Water])`.
    pub fn rules(mut self, rules: impl AsRef<[Rule]>) -> Self {
        for rule in rules.as_ref().iter().copied() {
            if !self.rules.contains(&rule) {
                self.rules.push(rule);
                self.kinds.extend(rule.entity_kind());
                self = self.add(move |game| rule.install(game));
            }
        }
        self
    }

    fn add(
        mut self,
        addition: impl FnOnce(&mut Game) -> Result<(), Error> + Send + 'static,
    ) -> Self {
        self.additions.push(Box::new(addition));
        self
    }

    /// Adds a phase to each tick. Systems run in the order in which they are added.
    pub fn entity_system(self, system: impl EntitySystem) -> Self {
        self.add(|game| game.add_entity_system(Box::new(system)))
    }

    /// Adds a phase to each tick. Systems run in the order in which they are added.
    pub fn chunk_system(self, system: impl ChunkSystem) -> Self {
        self.add(|game| game.add_chunk_system(Box::new(system)))
    }

    /// Sets what every state of `block` does in a scheduled tick, in place of any earlier handler.
    ///
    /// With `after_change_ticks`, it gets such a tick that long after it, or a block beside it,
    /// has changed. Otherwise it gets one only when a rule or a generator asks.
    pub fn on_scheduled_tick(
        self,
        block: &str,
        after_change_ticks: Option<u32>,
        handler: impl Fn(BlockPos, BlockState, &mut Context<'_>) + Send + Sync + 'static,
    ) -> Self {
        let block = block.to_owned();
        self.add(move |game| game.on_scheduled_tick(&block, after_change_ticks, Box::new(handler)))
    }

    /// Sets what every state of `block` does in a random tick, in place of any earlier handler.
    pub fn on_random_tick(
        self,
        block: &str,
        handler: impl Fn(BlockPos, BlockState, &mut Context<'_>) + Send + Sync + 'static,
    ) -> Self {
        let block = block.to_owned();
        self.add(move |game| game.on_random_tick(&block, Box::new(handler)))
    }

    /// Has `add` put the game's own figures beside the engine's, whenever the metrics are read.
    /// If it panics, that is logged, and what it has not added yet is left out.
    pub fn metrics(mut self, add: impl Fn(&mut Metrics) + Send + Sync + 'static) -> Self {
        self.metrics.push(OwnMetrics::new(Box::new(add)));
        self
    }

    /// Starts the engine's actors on the current tokio runtime, which needs its timer enabled.
    ///
    /// # Errors
    /// If a setting is past its limit, or a rule names a block or an entity kind that is unknown,
    /// or if the world folder or the base cannot be used.
    pub async fn start(self) -> Result<Engine, Error> {
        self.start_under(None).await
    }

    pub(super) async fn start_under(mut self, parent: Option<ActorCell>) -> Result<Engine, Error> {
        let metrics = std::mem::take(&mut self.metrics);
        let extensions = Arc::new(super::Extensions { metrics, ..Default::default() });
        Ok(super::Engine(Arc::new(Kernel::start(self.config().await?, parent).await?), extensions))
    }

    pub(crate) fn folder(&self) -> Option<&std::path::Path> {
        self.folder.as_deref()
    }

    async fn config(self) -> Result<Config, Error> {
        let opened = tokio::task::spawn_blocking(|| self.parts()?.into_config()).await;
        opened.map_err(|error| Error::Fault(format!("cannot open the world: {error}")))?
    }

    /// The height that `dimension` will have, with what `first` says before all else.
    pub(crate) fn height_of(
        &self,
        dimension: &Dimension,
        first: WantedHeight,
    ) -> Result<HeightRange, Error> {
        let mut worlds = [&self.folder, &self.base].into_iter().flatten();
        let stored = worlds.find_map(|root| stored_height(root, dimension));
        let wanted = first.or(self.heights.get(dimension).copied().unwrap_or_default());
        wanted.over(dimension, stored).map_err(Error::Setup)
    }

    /// It blocks while it reads the heights of stored worlds.
    pub(crate) fn parts(self) -> Result<Parts, Error> {
        self.options.validate()?;
        let height =
            |name: &Dimension| Ok((name.clone(), self.height_of(name, WantedHeight::default())?));
        let heights: BTreeMap<_, _> =
            self.generators.keys().map(height).collect::<Result<_, Error>>()?;
        let registry = Arc::new(self.registry);
        let mut game = Game::new(registry.clone());
        self.kinds.into_iter().try_for_each(|kind| game.add_entity_kind(kind))?;
        self.additions.into_iter().try_for_each(|addition| addition(&mut game))?;
        let mut wanted =
            self.features.iter().map(|(dimension, _)| dimension).chain(self.heights.keys());
        if let Some(unknown) = wanted.find(|it| !self.generators.contains_key(it)) {
            return Err(Error::UnknownDimension(unknown.clone()));
        }
        let (seed, limits) = (self.options.seed, self.options.stage_cache);
        let generators = self.generators.into_iter().map(|(dimension, generator)| {
            let generator = generator.unwrap_or_else(|| Arc::new(Terrain::new(seed, &dimension)));
            let mut worlds = [&self.folder, &self.base].into_iter().flatten();
            let stored = worlds.find_map(|root| stored_version(root, &dimension, &*generator));
            let generator = at_version(generator, stored, &registry)?;
            let own = self.features.iter().filter(|(of, _)| *of == dimension);
            let added = own.map(|(_, feature)| feature.clone()).collect();
            let generator = FeatureGenerator::new(generator, &dimension, added, limits);
            let generator = Arc::new(generator.with_height(heights[&dimension]));
            Ok((dimension, generator))
        });
        let generators = generators.collect::<Result<_, Error>>()?;
        let has_rule = Box::new(game.scheduled_blocks());
        let decoder = Arc::new(ChunkDecoder { registry: registry.clone(), heights, has_rule });
        let folder = self.folder;
        let base = self.base;
        Ok(Parts {
            options: self.options,
            game,
            registry,
            decoder,
            generators,
            folder,
            base,
            connect_workers: self.connect_workers,
            own_form: self.own_form,
            faults: Arc::default(),
        })
    }
}

/// `generator` as it was when it began a stored world, if it can still be that.
fn at_version(
    generator: Arc<dyn Generator>,
    stored: Option<u32>,
    registry: &Registry,
) -> Result<Arc<dyn Generator>, Error> {
    let Some(version) = stored.filter(|it| *it < generator.version()) else { return Ok(generator) };
    let earlier = generator.earlier(version, registry).map_err(|error| {
        Error::World(format!("the world was begun by version {version} of its generator: {error}"))
    })?;
    Ok(earlier.unwrap_or(generator))
}

/// Changes options that have no method, such as the watchdog's patience.
pub fn tune(mut builder: Builder, change: impl FnOnce(&mut Options)) -> Builder {
    change(&mut builder.options);
    builder
}

/// What the kernel would be started with, for a test that swaps a part of it.
///
/// # Errors
/// As for [`Builder::start`].
pub async fn config(builder: Builder) -> Result<Config, Error> {
    builder.config().await
}

/// Starts an engine in the simulator. Its world folder is written through `faults`, and `swap` may
/// replace any of its parts.
///
/// # Errors
/// As for [`Builder::start`].
pub fn simulate(
    builder: Builder,
    seed: u64,
    faults: Arc<FaultInjector>,
    swap: impl FnOnce(Config) -> Config,
) -> Result<(Simulator, Engine), Error> {
    let config = Parts { faults, ..builder.parts()? }.into_config()?;
    let (simulator, kernel) = Simulator::start(swap(config), seed)?;
    Ok((simulator, super::Engine(Arc::new(kernel), Arc::default())))
}

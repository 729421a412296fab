// The documented API of release 0.1.0, one item a line. Lines may be added, and none may go.
// `tests/released/api.rs` includes this file and explains it.

fn generate_error(this: GenerateError) -> Box<dyn std::error::Error + Send + Sync> { this }
const _: i32 = MAX_COORDINATE;
const _: EntityKind = MOB;
fn reload<'a>(this: Reload<'a>) -> Box<dyn FnOnce() + 'a> { this }
fn root(engine: &Engine) -> supervision::ractor::ActorCell { supervision::root(engine) }
async fn start_linked(builder: Builder, supervisor: supervision::ractor::ActorCell) -> Result<Engine, Error> { send(supervision::start_linked(builder, supervisor)).await }

mod asset_error_type {
    use super::*;
    fn implements(this: AssetError) -> impl Clone + Debug + Display + From<ScenarioError> + Send + Sync + Unpin + std::error::Error { this }
    fn implements_2(this: CitiesError) -> impl From<AssetError> { this }
}

mod background_scheduler_type {
    use super::*;
    fn run<T: Send + 'static>(this: BackgroundScheduler<'_>, task: impl Future<Output = T> + Send + 'static) -> Result<TaskHandle<T>, Error> { BackgroundScheduler::run::<T>(this, task) }
    fn after<T: Send + 'static>(this: BackgroundScheduler<'_>, delay: Duration, task: impl Future<Output = T> + Send + 'static) -> Result<TaskHandle<T>, Error> { BackgroundScheduler::after::<T>(this, delay, task) }
    fn every<T: Send + 'static, F: Future<Output = std::ops::ControlFlow<T>> + Send>(this: BackgroundScheduler<'_>, period: Duration, task: impl FnMut() -> F + Send + 'static) -> Result<TaskHandle<T>, Error> { BackgroundScheduler::every::<T, F>(this, period, task) }
    fn implements<'a>(this: BackgroundScheduler<'a>) -> impl Send + Unpin { this }
}

mod biome_type {
    use super::*;
    fn vanilla(name: &str) -> Option<Biome> { Biome::vanilla(name) }
    fn vanilla_names() -> impl Iterator<Item = &'static str> { Biome::vanilla_names() }
    fn implements(this: Biome) -> impl Clone + Copy + Debug + Default + Eq + Hash + PartialEq + Send + Sync + Unpin { this }
}

mod block_def_type {
    use super::*;
    fn new(name: impl AsRef<str>) -> BlockDef { BlockDef::new(name) }
    fn property(this: BlockDef, name: &str, values: impl IntoIterator<Item: ToString>) -> BlockDef { BlockDef::property(this, name, values) }
    fn solid(this: BlockDef, solid: bool) -> BlockDef { BlockDef::solid(this, solid) }
    fn opacity(this: BlockDef, opacity: u8) -> BlockDef { BlockDef::opacity(this, opacity) }
    fn light(this: BlockDef, light: u8) -> BlockDef { BlockDef::light(this, light) }
    fn map_colour(this: BlockDef, colour: [u8; 3]) -> BlockDef { BlockDef::map_colour(this, colour) }
    fn implements(this: BlockDef) -> impl Clone + Debug + Send + Sync + Unpin { this }
}

mod block_entity_type {
    use super::*;
    field!(BlockEntity, id: String);
    field!(BlockEntity, data: std::collections::BTreeMap<String, Tag>);
    fn new(id: impl Into<String>) -> BlockEntity { BlockEntity::new(id) }
    fn implements(this: BlockEntity) -> impl Clone + Debug + PartialEq + Send + Serialize + Sync + Unpin { this }
    fn implements_2<'de>(this: BlockEntity) -> impl Deserialize<'de> { this }
}

mod block_error_type {
    use super::*;
    fn implements(this: BlockError) -> impl Clone + Debug + Display + Eq + PartialEq + Send + Sync + Unpin + std::error::Error { this }
    fn implements_2(this: Error) -> impl From<BlockError> { this }
}

mod block_pos_type {
    use super::*;
    field!(BlockPos, x: i32);
    field!(BlockPos, y: i32);
    field!(BlockPos, z: i32);
    const fn new(x: i32, y: i32, z: i32) -> BlockPos { BlockPos::new(x, y, z) }
    const fn chunk(this: BlockPos) -> ChunkPos { BlockPos::chunk(this) }
    const fn offset(this: BlockPos, dx: i32, dy: i32, dz: i32) -> BlockPos { BlockPos::offset(this, dx, dy, dz) }
    fn foot(this: BlockPos) -> Position { BlockPos::foot(this) }
    fn is_in_bounds(this: BlockPos) -> bool { BlockPos::is_in_bounds(this) }
    fn corners(this: BlockPos, other: BlockPos) -> (BlockPos, BlockPos) { BlockPos::corners(this, other) }
    fn implements(this: BlockPos) -> impl Clone + Copy + Debug + Display + Eq + Hash + Ord + PartialEq + PartialOrd + Send + Serialize + Sync + Unpin { this }
    fn implements_2<'de>(this: BlockPos) -> impl Deserialize<'de> { this }
}

mod block_state_type {
    use super::*;
    const _: BlockState = BlockState::AIR;
    fn vanilla(text: &str) -> Result<BlockState, BlockError> { BlockState::vanilla(text) }
    const fn is_air(this: BlockState) -> bool { BlockState::is_air(this) }
    fn implements(this: BlockState) -> impl Clone + Copy + Debug + Default + Eq + Hash + PartialEq + Send + Sync + Unpin { this }
}

#[cfg(feature = "nats")]
mod broker_type {
    use super::*;
    async fn connect(settings: BrokerSettings) -> Result<Broker, BrokerError> { send(Broker::connect(settings)).await }
    async fn connect_is_send(request: LodRequest) { _ = send(LodClient::connect("", request)).await }
    fn implements(this: Broker) -> impl Clone + Debug + Send + Sync + Unpin { this }
}

#[cfg(feature = "nats")]
mod broker_error_type {
    use super::*;
    fn implements(this: BrokerError) -> impl Clone + Debug + Display + Send + Sync + Unpin + std::error::Error { this }
}

#[cfg(feature = "nats")]
mod broker_settings_type {
    use super::*;
    field!(BrokerSettings, url: String);
    field!(BrokerSettings, user: Option<(String, String)>);
    field!(BrokerSettings, token: Option<String>);
    field!(BrokerSettings, credentials_file: Option<PathBuf>);
    field!(BrokerSettings, nkey_file: Option<PathBuf>);
    field!(BrokerSettings, root_certificates: Option<PathBuf>);
    field!(BrokerSettings, client_certificate: Option<(PathBuf, PathBuf)>);
    fn new(url: impl Into<String>) -> BrokerSettings { BrokerSettings::new(url) }
    fn from_env(url: impl Into<String>) -> BrokerSettings { BrokerSettings::from_env(url) }
    fn implements(this: BrokerSettings) -> impl Clone + Debug + Default + Send + Sync + Unpin { this }
}

mod builder_type {
    use super::*;
    fn seed(this: Builder, seed: i64) -> Builder { Builder::seed(this, seed) }
    fn clock(this: Builder, clock: Clock) -> Builder { Builder::clock(this, clock) }
    fn threads(this: Builder, threads: usize) -> Builder { Builder::threads(this, threads) }
    fn world(this: Builder, change: impl FnOnce(&mut WorldSettings)) -> Builder { Builder::world(this, change) }
    fn regions(this: Builder, change: impl FnOnce(&mut RegionSettings)) -> Builder { Builder::regions(this, change) }
    fn generation(this: Builder, change: impl FnOnce(&mut GenerationSettings)) -> Builder { Builder::generation(this, change) }
    fn lod(this: Builder, change: impl FnOnce(&mut LodSettings)) -> Builder { Builder::lod(this, change) }
    fn world_folder(this: Builder, folder: impl Into<PathBuf>) -> Builder { Builder::world_folder(this, folder) }
    fn base(this: Builder, folder: impl Into<PathBuf>) -> Builder { Builder::base(this, folder) }
    #[cfg(feature = "nats")] fn workers(this: Builder, broker: Broker) -> Builder { Builder::workers(this, broker) }
    fn max_tasks(this: Builder, tasks: usize) -> Builder { Builder::max_tasks(this, tasks) }
    fn digest(this: Builder) -> Builder { Builder::digest(this) }
    fn dimension(this: Builder, dimension: Dimension) -> Builder { Builder::dimension(this, dimension) }
    fn generator(this: Builder, dimension: Dimension, generator: impl Generator) -> Builder { Builder::generator(this, dimension, generator) }
    fn feature(this: Builder, dimension: Dimension, feature: impl Feature) -> Builder { Builder::feature(this, dimension, feature) }
    fn register_block(this: &mut Builder, block: BlockDef) -> Result<BlockState, Error> { Builder::register_block(this, block) }
    fn registry(this: &Builder) -> &Registry { Builder::registry(this) }
    fn entity_kind(this: Builder, kind: EntityKind) -> Builder { Builder::entity_kind(this, kind) }
    fn rules(this: Builder, rules: impl AsRef<[Rule]>) -> Builder { Builder::rules(this, rules) }
    fn entity_system(this: Builder, system: impl EntitySystem) -> Builder { Builder::entity_system(this, system) }
    fn chunk_system(this: Builder, system: impl ChunkSystem) -> Builder { Builder::chunk_system(this, system) }
    fn on_scheduled_tick(this: Builder, block: &str, after_change_ticks: Option<u32>, handler: impl Fn(BlockPos, BlockState, &mut Context<'_>) + Send + Sync + 'static) -> Builder { Builder::on_scheduled_tick(this, block, after_change_ticks, handler) }
    fn on_random_tick(this: Builder, block: &str, handler: impl Fn(BlockPos, BlockState, &mut Context<'_>) + Send + Sync + 'static) -> Builder { Builder::on_random_tick(this, block, handler) }
    fn metrics(this: Builder, add: impl Fn(&mut Metrics) + Send + Sync + 'static) -> Builder { Builder::metrics(this, add) }
    async fn start(this: Builder) -> Result<Engine, Error> { send(Builder::start(this)).await }
    fn implements(this: Builder) -> impl Default + Send + Unpin { this }
}

mod building_type {
    use super::*;
    field!(Building, name: Arc<str>);
    field!(Building, first: ChunkPos);
    field!(Building, last: ChunkPos);
    field!(Building, floors: u32);
    field!(Building, cellars: u32);
    field!(Building, top_y: i32);
    field!(Building, is_ruin: bool);
    fn implements(this: Building) -> impl Clone + Debug + Default + Eq + PartialEq + Send + Sync + Unpin { this }
}

mod cause_type {
    use super::*;
    field!(Cause, kind: CauseKind);
    field!(Cause, player: Option<Arc<str>>);
    field!(Cause, x: i32);
    field!(Cause, z: i32);
    field!(Cause, others: Vec<Arc<str>>);
    fn implements(this: Cause) -> impl Clone + Debug + Default + Eq + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod cause_kind_type {
    use super::*;
    const _: CauseKind = CauseKind::Joined;
    const _: CauseKind = CauseKind::Moved;
    const _: CauseKind = CauseKind::Teleported;
    const _: CauseKind = CauseKind::Left;
    const _: CauseKind = CauseKind::Work;
    const _: CauseKind = CauseKind::Unknown;
    fn implements(this: CauseKind) -> impl Clone + Copy + Debug + Default + Eq + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod chunk_type {
    use super::*;
    fn empty(pos: ChunkPos, height: HeightRange) -> Chunk { Chunk::empty(pos, height) }
    fn pos(this: &Chunk) -> ChunkPos { Chunk::pos(this) }
    fn height(this: &Chunk) -> HeightRange { Chunk::height(this) }
    fn block(this: &Chunk, pos: BlockPos) -> Option<BlockState> { Chunk::block(this, pos) }
    fn set_block(this: &mut Chunk, pos: BlockPos, state: BlockState) -> Option<BlockState> { Chunk::set_block(this, pos, state) }
    fn top_block(this: &Chunk, x: i32, z: i32) -> Option<(i32, BlockState)> { Chunk::top_block(this, x, z) }
    fn biome(this: &Chunk, pos: BlockPos) -> Option<Biome> { Chunk::biome(this, pos) }
    fn block_entity(this: &Chunk, pos: BlockPos) -> Option<&BlockEntity> { Chunk::block_entity(this, pos) }
    fn block_entities(this: &Chunk) -> impl Iterator<Item = (BlockPos, &BlockEntity)> { Chunk::block_entities(this) }
    fn digest(this: &Chunk, registry: &Registry) -> u64 { Chunk::digest(this, registry) }
    fn implements(this: Chunk) -> impl Clone + Debug + Send + Sync + Unpin { this }
}

mod chunk_draft_type {
    use super::*;
    fn pos<'a>(this: &ChunkDraft<'a>) -> ChunkPos { ChunkDraft::pos(this) }
    fn height<'a>(this: &ChunkDraft<'a>) -> HeightRange { ChunkDraft::height(this) }
    fn seed<'a>(this: &ChunkDraft<'a>) -> i64 { ChunkDraft::seed(this) }
    fn registry<'a>(this: &ChunkDraft<'a>) -> &'a Registry { ChunkDraft::registry(this) }
    fn block<'a>(this: &ChunkDraft<'a>, pos: BlockPos) -> Option<BlockState> { ChunkDraft::block(this, pos) }
    fn set_block<'a>(this: &mut ChunkDraft<'a>, pos: BlockPos, state: BlockState) { ChunkDraft::set_block(this, pos, state) }
    fn fill_layers<'a>(this: &mut ChunkDraft<'a>, min_y: i32, max_y: i32, state: BlockState) { ChunkDraft::fill_layers(this, min_y, max_y, state) }
    fn set_subchunk<'a>(this: &mut ChunkDraft<'a>, y: i32, palette: &[BlockState], cells: &[u8; 4096]) { ChunkDraft::set_subchunk(this, y, palette, cells) }
    fn set_biome_columns<'a>(this: &mut ChunkDraft<'a>, biomes: [Biome; 16]) { ChunkDraft::set_biome_columns(this, biomes) }
    fn set_biome<'a>(this: &mut ChunkDraft<'a>, pos: BlockPos, biome: Biome) { ChunkDraft::set_biome(this, pos, biome) }
    fn set_block_entity<'a>(this: &mut ChunkDraft<'a>, pos: BlockPos, entity: BlockEntity) { ChunkDraft::set_block_entity(this, pos, entity) }
    fn schedule_tick<'a>(this: &mut ChunkDraft<'a>, pos: BlockPos, delay_ticks: u32) { ChunkDraft::schedule_tick(this, pos, delay_ticks) }
    fn add_entity<'a>(this: &mut ChunkDraft<'a>, kind: EntityKind, position: Position, data: DataMap) { ChunkDraft::add_entity(this, kind, position, data) }
    fn random<'a>(this: &ChunkDraft<'a>, salt: u64) -> Random { ChunkDraft::random(this, salt) }
    fn with_scratch<'a, T: Default + Send + 'static, R>(this: &mut ChunkDraft<'a>, work: impl FnOnce(&mut ChunkDraft<'a>, &mut T) -> R) -> R { ChunkDraft::with_scratch::<T, R>(this, work) }
    fn implements<'a>(this: ChunkDraft<'a>) -> impl Send + Unpin { this }
}

mod chunk_pos_type {
    use super::*;
    field!(ChunkPos, x: i32);
    field!(ChunkPos, z: i32);
    const fn new(x: i32, z: i32) -> ChunkPos { ChunkPos::new(x, z) }
    const fn block(this: ChunkPos, dx: i32, y: i32, dz: i32) -> BlockPos { ChunkPos::block(this, dx, y, dz) }
    const fn offset(this: ChunkPos, dx: i32, dz: i32) -> ChunkPos { ChunkPos::offset(this, dx, dz) }
    fn distance(this: ChunkPos, other: ChunkPos) -> u32 { ChunkPos::distance(this, other) }
    fn up_to(this: ChunkPos, south_east: ChunkPos) -> impl Iterator<Item = ChunkPos> { ChunkPos::up_to(this, south_east) }
    const fn bits(this: ChunkPos) -> u64 { ChunkPos::bits(this) }
    fn implements(this: ChunkPos) -> impl Clone + Copy + Debug + Default + Display + Eq + Hash + Ord + PartialEq + PartialOrd + Send + Serialize + Sync + Unpin { this }
    fn implements_2<'de>(this: ChunkPos) -> impl Deserialize<'de> { this }
}

mod chunk_system_trait {
    use super::*;
    struct Required;
    impl ChunkSystem for Required {
        fn name(&self) -> &str { unimplemented!() }
        fn tick(&self, _: &mut Context<'_>) { unimplemented!() }
    }
    struct Complete;
    impl ChunkSystem for Complete {
        fn name(&self) -> &str { unimplemented!() }
        fn reach(&self) -> u32 { unimplemented!() }
        fn tick(&self, _: &mut Context<'_>) { unimplemented!() }
    }
    fn supertraits(this: impl ChunkSystem) -> impl Send + Sync + 'static { this }
    fn as_dyn(_: &dyn ChunkSystem) {}
}

mod cities_type {
    use super::*;
    fn new(seed: i64, dimension: &Dimension, profile: CityProfile, assets: Option<&Path>, registry: &Registry) -> Result<Cities, CitiesError> { Cities::new(seed, dimension, profile, assets, registry) }
    fn implements(this: Cities) -> impl Generator + Send + Sync + Unpin { this }
}

mod cities_error_type {
    use super::*;
    variant!(CitiesError, Profile { 0: ProfileError });
    variant!(CitiesError, Assets { 0: AssetError });
    fn implements(this: CitiesError) -> impl Debug + Display + From<AssetError> + From<ProfileError> + Send + Sync + Unpin + std::error::Error { this }
}

mod city_profile_type {
    use super::*;
    fn with(this: CityProfile, key: &str, value: f64) -> Result<CityProfile, ProfileError> { CityProfile::with(this, key, value) }
    fn named(name: &str) -> Result<CityProfile, ProfileError> { CityProfile::named(name) }
    fn with_style(this: CityProfile, style: impl Into<String>) -> CityProfile { CityProfile::with_style(this, style) }
    fn implements(this: CityProfile) -> impl Clone + Debug + Default + PartialEq + Send + Sync + Unpin { this }
}

mod clock_type {
    use super::*;
    const _: Clock = Clock::Lockstep;
    const _: Clock = Clock::Realtime;
    fn implements(this: Clock) -> impl Clone + Copy + Debug + Default + Eq + PartialEq + Send + Serialize + Sync + Unpin { this }
    fn implements_2<'de>(this: Clock) -> impl Deserialize<'de> { this }
}

mod context_type {
    use super::*;
    fn tick<'a>(this: &Context<'a>) -> u64 { Context::tick(this) }
    fn game_time<'a>(this: &Context<'a>) -> u64 { Context::game_time(this) }
    fn day_time<'a>(this: &Context<'a>) -> u32 { Context::day_time(this) }
    fn weather<'a>(this: &Context<'a>) -> Weather { Context::weather(this) }
    fn dimension<'a>(this: &Context<'a>) -> &'a Dimension { Context::dimension(this) }
    fn chunk<'a>(this: &Context<'a>) -> ChunkPos { Context::chunk(this) }
    fn registry<'a>(this: &Context<'a>) -> &'a Registry { Context::registry(this) }
    fn settings<'a>(this: &Context<'a>) -> &'a WorldSettings { Context::settings(this) }
    fn random<'this, 'a>(this: &'this mut Context<'a>) -> &'this mut Random { Context::random(this) }
    fn is_simulated<'a>(this: &Context<'a>, chunk: ChunkPos) -> bool { Context::is_simulated(this, chunk) }
    fn block<'a>(this: &Context<'a>, pos: BlockPos) -> Option<BlockState> { Context::block(this, pos) }
    fn top_block<'a>(this: &Context<'a>, x: i32, z: i32) -> Option<(i32, BlockState)> { Context::top_block(this, x, z) }
    fn biome<'a>(this: &Context<'a>, pos: BlockPos) -> Option<Biome> { Context::biome(this, pos) }
    fn block_entity<'a>(this: &Context<'a>, pos: BlockPos) -> Option<&'a BlockEntity> { Context::block_entity(this, pos) }
    fn set_block<'a>(this: &mut Context<'a>, pos: BlockPos, state: BlockState) -> bool { Context::set_block(this, pos, state) }
    fn set_blocks_if_unchanged<'a>(this: &mut Context<'a>, blocks: &[(BlockPos, BlockState)]) -> bool { Context::set_blocks_if_unchanged(this, blocks) }
    fn fill<'a>(this: &mut Context<'a>, from: BlockPos, to: BlockPos, state: BlockState) -> bool { Context::fill(this, from, to, state) }
    fn set_block_entity<'a>(this: &mut Context<'a>, pos: BlockPos, entity: BlockEntity) -> bool { Context::set_block_entity(this, pos, entity) }
    fn schedule_block_tick<'a>(this: &mut Context<'a>, pos: BlockPos, delay_ticks: u32) -> bool { Context::schedule_block_tick(this, pos, delay_ticks) }
    fn entity<'a>(this: &Context<'a>, id: EntityId) -> Option<EntityView> { Context::entity(this, id) }
    fn entities_near<'a>(this: &Context<'a>, center: Position, blocks: f64) -> impl Iterator<Item = EntityView> + use<'a> { Context::entities_near(this, center, blocks) }
    fn spawn<'a>(this: &mut Context<'a>, kind: EntityKind, position: Position, data: DataMap) -> Result<EntityId, Error> { Context::spawn(this, kind, position, data) }
    fn despawn<'a>(this: &mut Context<'a>, id: EntityId) -> bool { Context::despawn(this, id) }
    fn chunk_data<'this, 'a, T: Data>(this: &'this Context<'a>) -> Option<&'this T> { Context::chunk_data::<T>(this) }
    fn update_chunk_data<'a, T: Data + Default>(this: &mut Context<'a>, change: impl FnOnce(&mut T) + Send + 'static) { Context::update_chunk_data::<T>(this, change) }
    fn region<'a>(this: &Context<'a>) -> RegionId { Context::region(this) }
    fn region_data<'a, T: RegionData>(this: &Context<'a>) -> Option<&'a T> { Context::region_data::<T>(this) }
    fn update_region_data<'a, T: RegionData>(this: &mut Context<'a>, change: impl FnOnce(&mut T) + Send + 'static) { Context::update_region_data::<T>(this, change) }
    fn fail_region<'a>(this: &mut Context<'a>, reason: impl Into<String>) { Context::fail_region(this, reason) }
    fn at<'this, 'a>(this: &'this mut Context<'a>, dimension: &Dimension, pos: BlockPos) -> PlaceScheduler<'this> { Context::at(this, dimension, pos) }
    fn on_entity<'this, 'a>(this: &'this mut Context<'a>, id: EntityId) -> EntityScheduler<'this> { Context::on_entity(this, id) }
    fn global<'this, 'a>(this: &'this mut Context<'a>) -> GlobalScheduler<'this> { Context::global(this) }
    fn background<'this, 'a>(this: &'this mut Context<'a>) -> BackgroundScheduler<'this> { Context::background(this) }
    fn implements<'a>(this: Context<'a>) -> impl Unpin { this }
}

mod dashboard_type {
    use super::*;
    fn address(this: &Dashboard) -> std::net::SocketAddr { Dashboard::address(this) }
    fn implements(this: Dashboard) -> impl Debug + Send + Sync + Unpin { this }
}

mod data_trait {
    use super::*;
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Required;
    impl Data for Required {
        const KEY: &'static str = "released";
    }
    fn supertraits(this: impl Data) -> impl Serialize + serde::de::DeserializeOwned + Send + Sync + 'static { this }
}

mod data_map_type {
    use super::*;
    fn get<T: Data>(this: &DataMap) -> Option<&T> { DataMap::get::<T>(this) }
    fn get_mut<T: Data>(this: &mut DataMap) -> Option<&mut T> { DataMap::get_mut::<T>(this) }
    fn get_or_default<T: Data + Default>(this: &mut DataMap) -> &mut T { DataMap::get_or_default::<T>(this) }
    fn insert<T: Data>(this: &mut DataMap, value: T) { DataMap::insert::<T>(this, value) }
    fn with<T: Data>(this: DataMap, value: T) -> DataMap { DataMap::with::<T>(this, value) }
    fn remove<T: Data>(this: &mut DataMap) { DataMap::remove::<T>(this) }
    fn implements(this: DataMap) -> impl Default + Send + Sync + Unpin { this }
}

mod detail_type {
    use super::*;
    const _: Detail = Detail::Tiles;
    const _: Detail = Detail::Full;
    fn implements(this: Detail) -> impl Clone + Copy + Debug + Default + Eq + PartialEq + Send + Serialize + Sync + Unpin { this }
    fn implements_2<'de>(this: Detail) -> impl Deserialize<'de> { this }
}

mod dimension_type {
    use super::*;
    const _: Dimension = Dimension::OVERWORLD;
    const _: Dimension = Dimension::NETHER;
    const _: Dimension = Dimension::END;
    fn name(this: &Dimension) -> &str { Dimension::name(this) }
    fn height(this: &Dimension) -> HeightRange { Dimension::height(this) }
    fn implements(this: Dimension) -> impl Clone + Debug + Display + Eq + Hash + Ord + PartialEq + PartialOrd + Send + Serialize + Sync + TryFrom<String, Error = DimensionError> + Unpin + std::str::FromStr<Err = DimensionError> { this }
    fn implements_2<'de>(this: Dimension) -> impl Deserialize<'de> { this }
    fn implements_3(this: String) -> impl From<Dimension> { this }
}

mod dimension_error_type {
    use super::*;
    fn implements(this: DimensionError) -> impl Clone + Debug + Display + Eq + PartialEq + Send + Sync + Unpin + std::error::Error { this }
}

mod earth_type {
    use super::*;
    fn new(seed: i64, dimension: &Dimension, settings: EarthSettings) -> Result<Earth, EarthError> { Earth::new(seed, dimension, settings) }
    fn implements(this: Earth) -> impl Generator + Send + Sync + Unpin { this }
}

mod earth_error_type {
    use super::*;
    fn implements(this: EarthError) -> impl Clone + Debug + Display + Send + Sync + Unpin + std::error::Error { this }
}

mod earth_settings_type {
    use super::*;
    field!(EarthSettings, source: PathBuf);
    field!(EarthSettings, lat: f64);
    field!(EarthSettings, lon: f64);
    field!(EarthSettings, metres_per_block: f64);
    field!(EarthSettings, vertical_metres_per_block: Option<f64>);
    field!(EarthSettings, land_cover: Option<PathBuf>);
    field!(EarthSettings, zero_is_sea: bool);
    field!(EarthSettings, cache_mb: u32);
    field!(EarthSettings, max_zoom: u32);
    field!(EarthSettings, max_downloads: u32);
    field!(EarthSettings, download_timeout: Duration);
    field!(EarthSettings, download_retries: u32);
    field!(EarthSettings, download_folder: Option<PathBuf>);
    field!(EarthSettings, download_cache_mb: u32);
    fn new(source: impl Into<PathBuf>) -> EarthSettings { EarthSettings::new(source) }
    fn implements(this: EarthSettings) -> impl Clone + Debug + Send + Sync + Unpin { this }
}

mod engine_type {
    use super::*;
    fn builder() -> Builder { Engine::builder() }
    fn registry(this: &Engine) -> &Registry { Engine::registry(this) }
    fn game_time(this: &Engine) -> u64 { Engine::game_time(this) }
    async fn step(this: &Engine, ticks: u64) -> Result<(), Error> { send(Engine::step(this, ticks)).await }
    async fn reached(this: &Engine, game_time: u64) -> Result<(), Error> { send(Engine::reached(this, game_time)).await }
    async fn join(this: &Engine, name: &str, dimension: &Dimension, spot: impl Into<Spot>) -> Result<Player, Error> { Engine::join(this, name, dimension, spot).await }
    async fn join_is_send(this: &Engine, spot: Spot) { _ = send(this.join("", &Dimension::END, spot)).await }
    async fn last_seen(this: &Engine, name: &str) -> Result<Option<PlayerRecord>, Error> { send(Engine::last_seen(this, name)).await }
    fn hold(this: &Engine, dimension: &Dimension, center: ChunkPos, radius: u32) -> Result<Hold, Error> { Engine::hold(this, dimension, center, radius) }
    async fn chunk(this: &Engine, dimension: &Dimension, pos: ChunkPos) -> Result<Chunk, Error> { send(Engine::chunk(this, dimension, pos)).await }
    async fn block(this: &Engine, dimension: &Dimension, pos: BlockPos) -> Result<BlockState, Error> { send(Engine::block(this, dimension, pos)).await }
    fn site(this: &Engine, dimension: &Dimension, pos: ChunkPos) -> Result<Site, Error> { Engine::site(this, dimension, pos) }
    fn set_block(this: &Engine, dimension: &Dimension, pos: BlockPos, state: BlockState) -> Result<TaskHandle<()>, Error> { Engine::set_block(this, dimension, pos, state) }
    fn fill(this: &Engine, dimension: &Dimension, from: BlockPos, to: BlockPos, state: BlockState) -> Result<Vec<TaskHandle<()>>, Error> { Engine::fill(this, dimension, from, to, state) }
    fn at<'this>(this: &'this Engine, dimension: &Dimension, pos: BlockPos) -> PlaceScheduler<'this> { Engine::at(this, dimension, pos) }
    fn on_entity(this: &Engine, id: EntityId) -> EntityScheduler<'_> { Engine::on_entity(this, id) }
    fn global(this: &Engine) -> GlobalScheduler<'_> { Engine::global(this) }
    fn background(this: &Engine) -> BackgroundScheduler<'_> { Engine::background(this) }
    fn presence(this: &Engine, id: EntityId) -> Presence { Engine::presence(this, id) }
    fn subscribe(this: &Engine) -> Events { Engine::subscribe(this) }
    fn subscribe_to(this: &Engine, filter: fn(&Event) -> bool) -> Events { Engine::subscribe_to(this, filter) }
    fn regions(this: &Engine) -> impl Future<Output = Result<Vec<RegionInfo>, Error>> + Send + use<> { Engine::regions(this) }
    fn configure_generation(this: &Engine, change: impl FnOnce(&mut GenerationSettings)) -> Result<(), Error> { Engine::configure_generation(this, change) }
    fn configure_lod(this: &Engine, change: impl FnOnce(&mut LodSettings)) -> Result<(), Error> { Engine::configure_lod(this, change) }
    async fn reload_assets(this: &Engine) -> Result<(), Error> { send(Engine::reload_assets(this)).await }
    async fn clear_caches(this: &Engine) -> Result<(), Error> { send(Engine::clear_caches(this)).await }
    fn pause_generation(this: &Engine) { Engine::pause_generation(this) }
    fn resume_generation(this: &Engine) { Engine::resume_generation(this) }
    async fn horizon_settled(this: &Engine) -> Result<(), Error> { send(Engine::horizon_settled(this)).await }
    fn statistics(this: &Engine) -> Statistics { Engine::statistics(this) }
    async fn save(this: &Engine) -> Result<(), Error> { send(Engine::save(this)).await }
    async fn shutdown(this: &Engine) -> Result<Summary, Error> { send(Engine::shutdown(this)).await }
    fn dashboard(this: &Engine, address: std::net::SocketAddr) -> std::io::Result<Dashboard> { Engine::dashboard(this, address) }
    fn metrics(this: &Engine) -> Metrics { Engine::metrics(this) }
    async fn lod_client(this: &Engine, request: LodRequest) -> Result<LodClient, Error> { send(Engine::lod_client(this, request)).await }
    fn listen(this: &Engine, address: std::net::SocketAddr, token: Option<&str>) -> Result<LodServer, LodError> { Engine::listen(this, address, token) }
    fn implements(this: Engine) -> impl Clone + Debug + Send + Sync + Unpin { this }
}

mod entity_type {
    use super::*;
    fn id(this: &Entity) -> EntityId { Entity::id(this) }
    fn kind(this: &Entity) -> EntityKind { Entity::kind(this) }
    fn name(this: &Entity) -> Option<&Arc<str>> { Entity::name(this) }
    fn position(this: &Entity) -> Position { Entity::position(this) }
    fn set_position(this: &mut Entity, position: Position) { Entity::set_position(this, position) }
    fn data(this: &Entity) -> &DataMap { Entity::data(this) }
    fn data_mut(this: &mut Entity) -> &mut DataMap { Entity::data_mut(this) }
    fn implements(this: Entity) -> impl Send + Unpin { this }
}

mod entity_id_type {
    use super::*;
    const fn from_u128(bits: u128) -> EntityId { EntityId::from_u128(bits) }
    const fn as_u128(this: EntityId) -> u128 { EntityId::as_u128(this) }
    fn implements(this: EntityId) -> impl Clone + Copy + Debug + Display + Eq + Hash + Ord + PartialEq + PartialOrd + Send + Serialize + Sync + Unpin { this }
    fn implements_2<'de>(this: EntityId) -> impl Deserialize<'de> { this }
}

mod entity_kind_type {
    use super::*;
    const _: EntityKind = EntityKind::PLAYER;
    const fn new(name: &'static str) -> EntityKind { EntityKind::new(name) }
    const fn name(this: EntityKind) -> &'static str { EntityKind::name(this) }
    fn implements(this: EntityKind) -> impl Clone + Copy + Debug + Eq + PartialEq + Send + Sync + Unpin { this }
}

mod entity_scheduler_type {
    use super::*;
    fn teleport(this: EntityScheduler<'_>, dimension: &Dimension, spot: impl Into<Spot>) -> Result<TaskHandle<()>, Error> { EntityScheduler::teleport(this, dimension, spot) }
    fn teleport_to(this: EntityScheduler<'_>, target: EntityId) -> Result<TaskHandle<()>, Error> { EntityScheduler::teleport_to(this, target) }
    fn run<T: Send + 'static>(this: EntityScheduler<'_>, task: impl FnOnce(&mut Entity, &mut Context<'_>) -> T + Send + 'static) -> Result<TaskHandle<T>, Error> { EntityScheduler::run::<T>(this, task) }
    fn after<T: Send + 'static>(this: EntityScheduler<'_>, ticks: u64, task: impl FnOnce(&mut Entity, &mut Context<'_>) -> T + Send + 'static) -> Result<TaskHandle<T>, Error> { EntityScheduler::after::<T>(this, ticks, task) }
    fn every<T: Send + 'static>(this: EntityScheduler<'_>, ticks: u64, task: impl FnMut(&mut Entity, &mut Context<'_>) -> std::ops::ControlFlow<T> + Send + 'static) -> Result<TaskHandle<T>, Error> { EntityScheduler::every::<T>(this, ticks, task) }
    fn implements<'a>(this: EntityScheduler<'a>) -> impl Send + Unpin { this }
}

mod entity_system_trait {
    use super::*;
    struct Required;
    impl EntitySystem for Required {
        fn name(&self) -> &str { unimplemented!() }
        fn kind(&self) -> EntityKind { unimplemented!() }
        fn tick(&self, _: &mut Entity, _: &mut Context<'_>) { unimplemented!() }
    }
    struct Complete;
    impl EntitySystem for Complete {
        fn name(&self) -> &str { unimplemented!() }
        fn kind(&self) -> EntityKind { unimplemented!() }
        fn reach(&self) -> u32 { unimplemented!() }
        fn tick(&self, _: &mut Entity, _: &mut Context<'_>) { unimplemented!() }
    }
    fn supertraits(this: impl EntitySystem) -> impl Send + Sync + 'static { this }
    fn as_dyn(_: &dyn EntitySystem) {}
}

mod entity_view_type {
    use super::*;
    field!(EntityView, id: EntityId);
    field!(EntityView, kind: EntityKind);
    field!(EntityView, position: Position);
    fn implements(this: EntityView) -> impl Clone + Copy + Debug + PartialEq + Send + Sync + Unpin { this }
}

mod error_type {
    use super::*;
    variant!(Error, Settings { 0: SettingsError });
    variant!(Error, Block { 0: BlockError });
    variant!(Error, Setup { 0: String });
    variant!(Error, World { 0: String });
    variant!(Error, Generator { 0: String });
    variant!(Error, UnknownDimension { 0: Dimension });
    variant!(Error, UnknownEntityKind { 0: &'static str });
    const _: Error = Error::OutOfBounds;
    const _: Error = Error::OutOfReach;
    const _: Error = Error::FillTooLarge;
    variant!(Error, QueueFull { 0: usize });
    variant!(Error, AlreadyJoined { 0: String });
    const _: Error = Error::TooManyPlayers;
    variant!(Error, TooManyClients { 0: u32 });
    const _: Error = Error::PlayerLeft;
    const _: Error = Error::NotLockstep;
    const _: Error = Error::RegionHung;
    const _: Error = Error::ShutDown;
    variant!(Error, Fault { 0: String });
    fn implements(this: Error) -> impl Clone + Debug + Display + Eq + From<BlockError> + From<SettingsError> + PartialEq + Send + Sync + Unpin + std::error::Error { this }
}

mod event_type {
    use super::*;
    variant!(Event, RegionCreated { region: RegionId, dimension: Dimension });
    variant!(Event, RegionEnded { region: RegionId });
    variant!(Event, RegionsMerged { survivor: RegionId, absorbed: RegionId, dimension: Dimension, cause: Cause });
    variant!(Event, RegionSplit { region: RegionId, parts: Vec<RegionId>, dimension: Dimension, cause: Cause });
    variant!(Event, RegionFailed { region: RegionId, reason: String, halted: bool });
    variant!(Event, RegionHung { region: RegionId });
    variant!(Event, CallPanicked { name: String, dimension: Dimension, chunk: ChunkPos, reason: String });
    variant!(Event, ChunkLoaded { dimension: Dimension, chunk: ChunkPos });
    variant!(Event, PlayerMoved { player: EntityId, name: Arc<str>, dimension: Dimension, from: Option<RegionId>, to: RegionId });
    variant!(Event, PlayerLeft { player: EntityId, name: Arc<str> });
    variant!(Event, AssetsReloaded { dimensions: Vec<Dimension> });
    variant!(Event, AssetsRefused { reason: String });
    variant!(Event, Missed { count: u64 });
    fn implements(this: Event) -> impl Clone + Debug + PartialEq + Send + Sync + Unpin { this }
}

mod events_type {
    use super::*;
    async fn next(this: &mut Events) -> Option<(u64, Event)> { send(Events::next(this)).await }
    fn try_next(this: &mut Events) -> Option<(u64, Event)> { Events::try_next(this) }
    fn implements(this: Events) -> impl Send + Sync + Unpin { this }
}

mod fast_path_type {
    use super::*;
    const _: FastPath = FastPath::None;
    const _: FastPath = FastPath::Preview;
    const _: FastPath = FastPath::Final;
    fn implements(this: FastPath) -> impl Clone + Copy + Debug + Eq + PartialEq + Send + Sync + Unpin { this }
}

mod feature_trait {
    use super::*;
    struct Required;
    impl Feature for Required {
        fn name(&self) -> &str { unimplemented!() }
        fn place(&self, _: &mut FeatureContext<'_>) -> Result<(), GenerateError> { unimplemented!() }
    }
    fn supertraits(this: impl Feature) -> impl Send + Sync + 'static { this }
    fn as_dyn(_: &dyn Feature) {}
}

mod feature_context_type {
    use super::*;
    fn pos<'a>(this: &FeatureContext<'a>) -> ChunkPos { FeatureContext::pos(this) }
    fn height<'a>(this: &FeatureContext<'a>) -> HeightRange { FeatureContext::height(this) }
    fn registry<'a>(this: &FeatureContext<'a>) -> &'a Registry { FeatureContext::registry(this) }
    fn random<'this, 'a>(this: &'this mut FeatureContext<'a>) -> &'this mut Random { FeatureContext::random(this) }
    fn site<'a>(this: &FeatureContext<'a>, pos: ChunkPos) -> Site { FeatureContext::site(this, pos) }
    fn base<'this, 'a>(this: &'this mut FeatureContext<'a>, pos: ChunkPos) -> Option<&'this Chunk> { FeatureContext::base(this, pos) }
    fn block<'a>(this: &mut FeatureContext<'a>, pos: BlockPos) -> BlockState { FeatureContext::block(this, pos) }
    fn set_block<'a>(this: &mut FeatureContext<'a>, pos: BlockPos, state: BlockState) { FeatureContext::set_block(this, pos, state) }
    fn set_block_in_air<'a>(this: &mut FeatureContext<'a>, pos: BlockPos, state: BlockState) { FeatureContext::set_block_in_air(this, pos, state) }
    fn set_block_with<'a>(this: &mut FeatureContext<'a>, pos: BlockPos, state: BlockState, entity: BlockEntity) { FeatureContext::set_block_with(this, pos, state, entity) }
    fn implements<'a>(this: FeatureContext<'a>) -> impl Unpin { this }
}

mod feed_type {
    use super::*;
    async fn next(this: &mut Feed) -> Option<FeedEvent> { send(Feed::next(this)).await }
    fn try_next(this: &mut Feed) -> Option<FeedEvent> { Feed::try_next(this) }
    fn implements(this: Feed) -> impl Send + Sync + Unpin { this }
}

mod feed_event_type {
    use super::*;
    variant!(FeedEvent, Reset { 0: Dimension });
    variant!(FeedEvent, ChunkEntered { 0: Box<Chunk> });
    variant!(FeedEvent, ChunkLeft { 0: ChunkPos });
    variant!(FeedEvent, BlockChanged { 0: BlockPos, 1: BlockState });
    variant!(FeedEvent, EntityAppeared { 0: EntityView });
    variant!(FeedEvent, EntityMoved { 0: EntityId, 1: Position });
    variant!(FeedEvent, EntityGone { 0: EntityId });
    fn implements(this: FeedEvent) -> impl Clone + Debug + Send + Sync + Unpin { this }
}

mod flat_type {
    use super::*;
    const _: Flat = Flat;
    fn implements(this: Flat) -> impl Clone + Copy + Debug + Default + Generator + Send + Sync + Unpin { this }
}

mod full_chunk_type {
    use super::*;
    fn chunk(this: &FullChunk) -> &Chunk { FullChunk::chunk(this) }
    fn sky_light(this: &FullChunk, pos: BlockPos) -> Option<u8> { FullChunk::sky_light(this, pos) }
    fn block_light(this: &FullChunk, pos: BlockPos) -> Option<u8> { FullChunk::block_light(this, pos) }
    fn implements(this: FullChunk) -> impl Clone + Debug + Send + Sync + Unpin { this }
}

mod generation_settings_type {
    use super::*;
    field!(GenerationSettings, enabled: bool);
    field!(GenerationSettings, radius: u32);
    field!(GenerationSettings, max_active_tasks: u32);
    field!(GenerationSettings, max_queue_size: u32);
    field!(GenerationSettings, max_rate: u32);
    field!(GenerationSettings, min_tps: f64);
    field!(GenerationSettings, save_normal_chunks: bool);
    field!(GenerationSettings, fast_path: bool);
    fn validate(this: &GenerationSettings) -> Result<(), SettingsError> { GenerationSettings::validate(this) }
    fn implements(this: GenerationSettings) -> impl Clone + Debug + Default + PartialEq + Send + Sync + Unpin { this }
}

mod generator_trait {
    use super::*;
    struct Required;
    impl Generator for Required {
        fn name(&self) -> &str { unimplemented!() }
        fn base(&self, _: &mut ChunkDraft<'_>) -> Result<(), GenerateError> { unimplemented!() }
    }
    struct Complete;
    impl Generator for Complete {
        fn name(&self) -> &str { unimplemented!() }
        fn version(&self) -> u32 { unimplemented!() }
        fn settings(&self) -> String { unimplemented!() }
        fn fast_path(&self) -> FastPath { unimplemented!() }
        fn sample(&self, _: &mut TileDraft<'_>) -> Result<(), GenerateError> { unimplemented!() }
        fn base(&self, _: &mut ChunkDraft<'_>) -> Result<(), GenerateError> { unimplemented!() }
        fn features(&self) -> Vec<Arc<dyn Feature>> { unimplemented!() }
        fn site(&self, _: ChunkPos) -> Site { unimplemented!() }
        fn assets(&self) -> Option<String> { unimplemented!() }
        fn reload(&self, _: &Registry) -> Result<Option<Reload<'_>>, GenerateError> { unimplemented!() }
        fn clear_caches(&self) { unimplemented!() }
    }
    fn supertraits(this: impl Generator) -> impl Send + Sync + 'static { this }
    fn as_dyn(_: &dyn Generator) {}
}

mod global_context_type {
    use super::*;
    fn game_time(this: &GlobalContext<'_>) -> u64 { GlobalContext::game_time(this) }
    fn day_time(this: &GlobalContext<'_>) -> u32 { GlobalContext::day_time(this) }
    fn set_day_time(this: &mut GlobalContext<'_>, ticks: u32) { GlobalContext::set_day_time(this, ticks) }
    fn weather(this: &GlobalContext<'_>) -> Weather { GlobalContext::weather(this) }
    fn set_weather(this: &mut GlobalContext<'_>, weather: Weather) { GlobalContext::set_weather(this, weather) }
    fn players(this: &GlobalContext<'_>) -> Vec<(Arc<str>, EntityId)> { GlobalContext::players(this) }
    fn at<'this>(this: &'this mut GlobalContext<'_>, dimension: &Dimension, pos: BlockPos) -> PlaceScheduler<'this> { GlobalContext::at(this, dimension, pos) }
    fn on_entity<'this>(this: &'this mut GlobalContext<'_>, id: EntityId) -> EntityScheduler<'this> { GlobalContext::on_entity(this, id) }
    fn global<'this>(this: &'this mut GlobalContext<'_>) -> GlobalScheduler<'this> { GlobalContext::global(this) }
    fn background<'this>(this: &'this mut GlobalContext<'_>) -> BackgroundScheduler<'this> { GlobalContext::background(this) }
    fn implements<'a>(this: GlobalContext<'a>) -> impl Send + Unpin { this }
}

mod global_scheduler_type {
    use super::*;
    fn run<T: Send + 'static>(this: GlobalScheduler<'_>, task: impl FnOnce(&mut GlobalContext<'_>) -> T + Send + 'static) -> Result<TaskHandle<T>, Error> { GlobalScheduler::run::<T>(this, task) }
    fn after<T: Send + 'static>(this: GlobalScheduler<'_>, ticks: u64, task: impl FnOnce(&mut GlobalContext<'_>) -> T + Send + 'static) -> Result<TaskHandle<T>, Error> { GlobalScheduler::after::<T>(this, ticks, task) }
    fn every<T: Send + 'static>(this: GlobalScheduler<'_>, ticks: u64, task: impl FnMut(&mut GlobalContext<'_>) -> std::ops::ControlFlow<T> + Send + 'static) -> Result<TaskHandle<T>, Error> { GlobalScheduler::every::<T>(this, ticks, task) }
    fn implements<'a>(this: GlobalScheduler<'a>) -> impl Send + Unpin { this }
}

mod height_range_type {
    use super::*;
    const fn min_y(this: HeightRange) -> i32 { HeightRange::min_y(this) }
    const fn max_y(this: HeightRange) -> i32 { HeightRange::max_y(this) }
    const fn contains(this: HeightRange, y: i32) -> bool { HeightRange::contains(this, y) }
    fn implements(this: HeightRange) -> impl Clone + Copy + Debug + Eq + PartialEq + Send + Sync + Unpin { this }
}

mod hold_type {
    use super::*;
    fn implements(this: Hold) -> impl Debug + Send + Sync + Unpin { this }
}

#[cfg(feature = "nats")]
mod job_type {
    use super::*;
    field!(Job, seed: i64);
    field!(Job, dimension: Dimension);
    field!(Job, generator: String);
    field!(Job, settings: String);
    fn implements(this: Job) -> impl Clone + Debug + Send + Sync + Unpin { this }
}

mod lod_client_type {
    use super::*;
    async fn connect(address: impl tokio::net::ToSocketAddrs, request: LodRequest) -> Result<LodClient, LodError> { LodClient::connect(address, request).await }
    async fn reconnect(this: &mut LodClient, address: impl tokio::net::ToSocketAddrs) -> Result<(), LodError> { LodClient::reconnect(this, address).await }
    async fn reconnect_is_send(this: &mut LodClient) { _ = send(this.reconnect("")).await }
    async fn move_to(this: &mut LodClient, dimension: &Dimension, to: ChunkPos) -> Result<(), LodError> { send(LodClient::move_to(this, dimension, to)).await }
    async fn next(this: &mut LodClient) -> Result<LodUpdate, LodError> { send(LodClient::next(this)).await }
    async fn until_up_to_date(this: &mut LodClient) -> Result<(), LodError> { send(LodClient::until_up_to_date(this)).await }
    fn is_up_to_date(this: &LodClient) -> bool { LodClient::is_up_to_date(this) }
    fn view(this: &LodClient) -> Option<&View> { LodClient::view(this) }
    fn figures(this: &LodClient) -> LodFigures { LodClient::figures(this) }
    fn tiles(this: &LodClient) -> impl Iterator<Item = TileKey> { LodClient::tiles(this) }
    fn chunks(this: &LodClient) -> impl Iterator<Item = ChunkPos> { LodClient::chunks(this) }
    fn tile_at(this: &LodClient, x: i32, z: i32) -> Option<TileKey> { LodClient::tile_at(this, x, z) }
    fn tile(this: &LodClient, key: TileKey, registry: &Registry) -> Result<Option<Tile>, LodError> { LodClient::tile(this, key, registry) }
    fn chunk(this: &LodClient, pos: ChunkPos, registry: &Registry) -> Result<Option<FullChunk>, LodError> { LodClient::chunk(this, pos, registry) }
    fn implements(this: LodClient) -> impl Debug + Send + Sync + Unpin { this }
}

mod lod_error_type {
    use super::*;
    variant!(LodError, Io { 0: std::io::Error });
    variant!(LodError, Closed { code: String, reason: String });
    variant!(LodError, Malformed { 0: String });
    variant!(LodError, TokenNeeded { 0: std::net::SocketAddr });
    variant!(LodError, Engine { 0: Error });
    fn implements(this: LodError) -> impl Debug + Display + From<Error> + From<std::io::Error> + Send + Sync + Unpin + std::error::Error { this }
}

mod lod_figures_type {
    use super::*;
    field!(LodFigures, bytes: u64);
    field!(LodFigures, messages: u64);
    field!(LodFigures, duplicates: u64);
    field!(LodFigures, missing: u64);
    field!(LodFigures, horizon: Option<Duration>);
    fn implements(this: LodFigures) -> impl Clone + Copy + Debug + Default + Eq + PartialEq + Send + Sync + Unpin { this }
}

mod lod_request_type {
    use super::*;
    fn new(dimension: &Dimension, center: ChunkPos) -> LodRequest { LodRequest::new(dimension, center) }
    fn radius(this: LodRequest, radius: u32) -> LodRequest { LodRequest::radius(this, radius) }
    fn detail(this: LodRequest, detail: Detail) -> LodRequest { LodRequest::detail(this, detail) }
    fn token(this: LodRequest, token: impl Into<String>) -> LodRequest { LodRequest::token(this, token) }
    fn implements(this: LodRequest) -> impl Clone + Debug + Send + Sync + Unpin { this }
}

mod lod_server_type {
    use super::*;
    fn address(this: &LodServer) -> std::net::SocketAddr { LodServer::address(this) }
    async fn close(this: LodServer) { send(LodServer::close(this)).await }
    fn implements(this: LodServer) -> impl Debug + Send + Sync + Unpin { this }
}

mod lod_settings_type {
    use super::*;
    field!(LodSettings, enabled: bool);
    field!(LodSettings, radius: u32);
    field!(LodSettings, detail: Detail);
    field!(LodSettings, update_interval_ticks: u64);
    field!(LodSettings, max_bandwidth: u64);
    field!(LodSettings, max_clients: u32);
    fn validate(this: &LodSettings) -> Result<(), SettingsError> { LodSettings::validate(this) }
    fn implements(this: LodSettings) -> impl Clone + Debug + Default + PartialEq + Send + Sync + Unpin { this }
}

mod lod_update_type {
    use super::*;
    const _: LodUpdate = LodUpdate::View;
    variant!(LodUpdate, Tile { 0: TileKey });
    variant!(LodUpdate, Chunk { 0: ChunkPos });
    const _: LodUpdate = LodUpdate::Forgot;
    const _: LodUpdate = LodUpdate::UpToDate;
    fn implements(this: LodUpdate) -> impl Clone + Copy + Debug + Eq + PartialEq + Send + Sync + Unpin { this }
}

mod metrics_type {
    use super::*;
    fn value(this: &Metrics, name: &str, labels: &[(&str, &str)]) -> Option<f64> { Metrics::value(this, name, labels) }
    fn counter(this: &mut Metrics, name: &str, help: &str, labels: &[(&str, &str)], value: f64) { Metrics::counter(this, name, help, labels, value) }
    fn gauge(this: &mut Metrics, name: &str, help: &str, labels: &[(&str, &str)], value: f64) { Metrics::gauge(this, name, help, labels, value) }
    fn implements(this: Metrics) -> impl Clone + Debug + Display + Send + Sync + Unpin { this }
}

mod place_scheduler_type {
    use super::*;
    fn run<T: Send + 'static>(this: PlaceScheduler<'_>, task: impl FnOnce(&mut Context<'_>) -> T + Send + 'static) -> Result<TaskHandle<T>, Error> { PlaceScheduler::run::<T>(this, task) }
    fn after<T: Send + 'static>(this: PlaceScheduler<'_>, ticks: u64, task: impl FnOnce(&mut Context<'_>) -> T + Send + 'static) -> Result<TaskHandle<T>, Error> { PlaceScheduler::after::<T>(this, ticks, task) }
    fn every<T: Send + 'static>(this: PlaceScheduler<'_>, ticks: u64, task: impl FnMut(&mut Context<'_>) -> std::ops::ControlFlow<T> + Send + 'static) -> Result<TaskHandle<T>, Error> { PlaceScheduler::every::<T>(this, ticks, task) }
    fn implements<'a>(this: PlaceScheduler<'a>) -> impl Send + Unpin { this }
}

mod player_type {
    use super::*;
    fn id(this: &Player) -> EntityId { Player::id(this) }
    fn move_to(this: &Player, spot: impl Into<Spot>) -> Result<(), Error> { Player::move_to(this, spot) }
    fn teleport(this: &Player, dimension: &Dimension, spot: impl Into<Spot>) -> Result<TaskHandle<()>, Error> { Player::teleport(this, dimension, spot) }
    fn tasks(this: &Player) -> EntityScheduler<'_> { Player::tasks(this) }
    fn feed(this: &Player) -> Feed { Player::feed(this) }
    fn leave(this: &Player) { Player::leave(this) }
    fn implements(this: Player) -> impl Clone + Debug + Send + Sync + Unpin { this }
}

mod player_record_type {
    use super::*;
    field!(PlayerRecord, name: Arc<str>);
    field!(PlayerRecord, dimension: Dimension);
    field!(PlayerRecord, position: Position);
    field!(PlayerRecord, tps: Option<f64>);
    fn implements(this: PlayerRecord) -> impl Clone + Debug + PartialEq + Send + Sync + Unpin { this }
}

mod position_type {
    use super::*;
    field!(Position, x: f64);
    field!(Position, y: f64);
    field!(Position, z: f64);
    const fn new(x: f64, y: f64, z: f64) -> Position { Position::new(x, y, z) }
    fn block(this: Position) -> BlockPos { Position::block(this) }
    fn chunk(this: Position) -> ChunkPos { Position::chunk(this) }
    fn is_in_bounds(this: Position) -> bool { Position::is_in_bounds(this) }
    fn implements(this: Position) -> impl Clone + Copy + Debug + Default + PartialEq + Send + Serialize + Sync + Unpin { this }
    fn implements_2<'de>(this: Position) -> impl Deserialize<'de> { this }
    fn implements_3(this: Spot) -> impl From<Position> { this }
}

mod presence_type {
    use super::*;
    const _: Presence = Presence::InWorld;
    const _: Presence = Presence::InTransit;
    const _: Presence = Presence::Gone;
    fn implements(this: Presence) -> impl Clone + Copy + Debug + Default + Eq + PartialEq + Send + Sync + Unpin { this }
}

mod profile_error_type {
    use super::*;
    variant!(ProfileError, Unknown { 0: String });
    variant!(ProfileError, Invalid { key: &'static str, rule: String });
    fn implements(this: ProfileError) -> impl Clone + Debug + Display + PartialEq + Send + Sync + Unpin + std::error::Error { this }
    fn implements_2(this: CitiesError) -> impl From<ProfileError> { this }
}

mod random_type {
    use super::*;
    const fn new(seed: u64) -> Random { Random::new(seed) }
    fn bits(this: &mut Random) -> u64 { Random::bits(this) }
    fn below(this: &mut Random, bound: u32) -> u32 { Random::below(this, bound) }
    fn between(this: &mut Random, low: i32, high: i32) -> i32 { Random::between(this, low, high) }
    fn unit(this: &mut Random) -> f64 { Random::unit(this) }
    fn chance(this: &mut Random, probability: f64) -> bool { Random::chance(this, probability) }
    fn implements(this: Random) -> impl Clone + Debug + Send + Sync + Unpin { this }
}

mod region_data_trait {
    use super::*;
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Required;
    impl RegionData for Required {
        fn merge(&mut self, _: Self) { unimplemented!() }
        fn split(&mut self, _: &dyn Fn(ChunkPos) -> bool) -> Self { unimplemented!() }
    }
    fn supertraits(this: impl RegionData) -> impl Default + Send + 'static { this }
}

mod region_id_type {
    use super::*;
    const fn get(this: RegionId) -> u64 { RegionId::get(this) }
    fn implements(this: RegionId) -> impl Clone + Copy + Debug + Display + Eq + Hash + Ord + PartialEq + PartialOrd + Send + Serialize + Sync + Unpin { this }
}

mod region_info_type {
    use super::*;
    field!(RegionInfo, id: RegionId);
    field!(RegionInfo, dimension: Dimension);
    field!(RegionInfo, players: Vec<Arc<str>>);
    field!(RegionInfo, sections: usize);
    field!(RegionInfo, chunks: usize);
    field!(RegionInfo, entities: usize);
    field!(RegionInfo, ticking: bool);
    fn implements(this: RegionInfo) -> impl Clone + Debug + Eq + PartialEq + Send + Sync + Unpin { this }
}

mod region_settings_type {
    use super::*;
    field!(RegionSettings, section_shift: u32);
    field!(RegionSettings, merge_radius: u32);
    field!(RegionSettings, max_dead_fraction: f64);
    field!(RegionSettings, single: bool);
    fn validate(this: &RegionSettings) -> Result<(), SettingsError> { RegionSettings::validate(this) }
    fn implements(this: RegionSettings) -> impl Clone + Debug + Default + PartialEq + Send + Sync + Unpin { this }
}

mod registry_type {
    use super::*;
    fn register(this: &mut Registry, def: BlockDef) -> Result<BlockState, BlockError> { Registry::register(this, def) }
    fn block(this: &Registry, text: &str) -> Result<BlockState, BlockError> { Registry::block(this, text) }
    fn describe(this: &Registry, state: BlockState) -> String { Registry::describe(this, state) }
    fn name(this: &Registry, state: BlockState) -> Arc<str> { Registry::name(this, state) }
    fn property<'this>(this: &'this Registry, state: BlockState, property: &str) -> Option<&'this str> { Registry::property(this, state, property) }
    fn with(this: &Registry, state: BlockState, property: &str, value: &str) -> Option<BlockState> { Registry::with(this, state, property, value) }
    fn states(this: &Registry, name: &str) -> Result<Vec<BlockState>, BlockError> { Registry::states(this, name) }
    fn is_solid(this: &Registry, state: BlockState) -> bool { Registry::is_solid(this, state) }
    fn opacity(this: &Registry, state: BlockState) -> u8 { Registry::opacity(this, state) }
    fn light(this: &Registry, state: BlockState) -> u8 { Registry::light(this, state) }
    fn map_colour(this: &Registry, state: BlockState) -> Option<[u8; 3]> { Registry::map_colour(this, state) }
    fn biome(this: &Registry, name: &str) -> Result<Biome, BlockError> { Registry::biome(this, name) }
    fn biome_name(this: &Registry, biome: Biome) -> Arc<str> { Registry::biome_name(this, biome) }
    fn implements(this: Registry) -> impl Default + Send + Sync + Unpin { this }
}

mod report_type {
    use super::*;
    field!(Report, format: u32);
    field!(Report, scenario: String);
    field!(Report, seed: i128);
    field!(Report, clock: Clock);
    field!(Report, regions_only: bool);
    field!(Report, passed: bool);
    field!(Report, digest: String);
    field!(Report, run: report::RunStats);
    field!(Report, regions: report::RegionStats);
    field!(Report, forecast: Option<report::Forecast>);
    field!(Report, ticks: report::TickStats);
    field!(Report, chunks: report::ChunkStats);
    field!(Report, entities: report::EntityStats);
    field!(Report, generation: report::GenerationStats);
    field!(Report, lod: report::LodStats);
    field!(Report, players: std::collections::BTreeMap<String, report::PlayerState>);
    field!(Report, snapshots: Vec<report::Snapshot>);
    field!(Report, probes: Vec<report::Probe>);
    field!(Report, expectations: Vec<report::Outcome>);
    field!(Report, highlights: Vec<report::Highlight>);
    fn implements(this: report::Report) -> impl Clone + Debug + Default + Display + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod rule_type {
    use super::*;
    const _: Rule = Rule::Water;
    const _: Rule = Rule::FallingBlocks;
    const _: Rule = Rule::Plants;
    const _: Rule = Rule::Mobs;
    const _: &[Rule] = Rule::ALL;
    fn implements(this: Rule) -> impl Clone + Copy + Debug + Eq + PartialEq + Send + Sync + Unpin { this }
}

mod run_type {
    use super::*;
    field!(Run, top: i32);
    field!(Run, bottom: i32);
    field!(Run, block: BlockState);
    field!(Run, biome: Biome);
    field!(Run, sky_light: u8);
    field!(Run, block_light: u8);
    fn implements(this: Run) -> impl Clone + Copy + Debug + Eq + PartialEq + Send + Sync + Unpin { this }
}

mod run_error_type {
    use super::*;
    variant!(RunError, Scenario { 0: ScenarioError });
    variant!(RunError, Engine { 0: Error });
    fn implements(this: RunError) -> impl Debug + Display + From<Error> + From<ScenarioError> + Send + Sync + Unpin + std::error::Error { this }
}

mod scenario_type {
    use super::*;
    async fn run(this: &Scenario, builder: Builder) -> Result<report::Report, RunError> { send(Scenario::run(this, builder)).await }
    fn load(path: impl AsRef<Path>, overrides: &[&str]) -> Result<Scenario, ScenarioError> { Scenario::load(path, overrides) }
    fn from_text(text: &str, overrides: &[&str]) -> Result<Scenario, ScenarioError> { Scenario::from_text(text, overrides) }
    fn replay(log: impl AsRef<Path>, columns: &[&str], overrides: &[&str]) -> Result<Scenario, ScenarioError> { Scenario::replay(log, columns, overrides) }
    fn name(this: &Scenario) -> &str { Scenario::name(this) }
    fn seed(this: &Scenario) -> u64 { Scenario::seed(this) }
    fn duration_ticks(this: &Scenario) -> u64 { Scenario::duration_ticks(this) }
    fn player_names(this: &Scenario) -> &[String] { Scenario::player_names(this) }
    fn warnings(this: &Scenario) -> &[String] { Scenario::warnings(this) }
    fn check_blocks(this: &Scenario, registry: &Registry) -> Result<(), ScenarioError> { Scenario::check_blocks(this, registry) }
    fn implements(this: Scenario) -> impl Clone + Debug + Send + Sync + Unpin { this }
}

mod scenario_error_type {
    use super::*;
    fn file(this: &ScenarioError) -> &str { ScenarioError::file(this) }
    fn line(this: &ScenarioError) -> Option<u64> { ScenarioError::line(this) }
    fn cause(this: &ScenarioError) -> &str { ScenarioError::cause(this) }
    fn suggestion(this: &ScenarioError) -> &str { ScenarioError::suggestion(this) }
    fn implements(this: ScenarioError) -> impl Clone + Debug + Display + Eq + PartialEq + Send + Sync + Unpin + std::error::Error { this }
    fn implements_2(this: RunError) -> impl From<ScenarioError> { this }
    fn implements_3(this: AssetError) -> impl From<ScenarioError> { this }
}

mod settings_error_type {
    use super::*;
    fn key(this: &SettingsError) -> &'static str { SettingsError::key(this) }
    fn implements(this: SettingsError) -> impl Clone + Debug + Display + Eq + PartialEq + Send + Sync + Unpin + std::error::Error { this }
    fn implements_2(this: Error) -> impl From<SettingsError> { this }
}

mod site_type {
    use super::*;
    field!(Site, level: Option<u32>);
    field!(Site, ground_y: Option<i32>);
    field!(Site, street: Option<Street>);
    field!(Site, is_park: bool);
    field!(Site, building: Option<Building>);
    field!(Site, highways: Vec<i32>);
    field!(Site, has_railway: bool);
    fn is_city(this: &Site) -> bool { Site::is_city(this) }
    fn implements(this: Site) -> impl Clone + Debug + Default + Eq + PartialEq + Send + Sync + Unpin { this }
}

mod spot_type {
    use super::*;
    const fn surface(x: f64, z: f64) -> Spot { Spot::surface(x, z) }
    fn implements(this: Spot) -> impl Clone + Copy + Debug + From<Position> + PartialEq + Send + Sync + Unpin { this }
}

mod spread_type {
    use super::*;
    field!(Spread, p50: Duration);
    field!(Spread, p99: Duration);
    field!(Spread, max: Duration);
    fn implements(this: Spread) -> impl Clone + Copy + Debug + Eq + PartialEq + Send + Sync + Unpin { this }
}

mod statistics_type {
    use super::*;
    field!(Statistics, regions_created: u64);
    field!(Statistics, regions: u64);
    field!(Statistics, regions_peak: u64);
    field!(Statistics, merges: u64);
    field!(Statistics, splits: u64);
    field!(Statistics, longest_pause: Option<Duration>);
    field!(Statistics, restarts: u64);
    field!(Statistics, halts: u64);
    field!(Statistics, panics: u64);
    field!(Statistics, most_players: u64);
    field!(Statistics, chunks_generated: u64);
    field!(Statistics, chunks_from_disk: u64);
    field!(Statistics, chunks_saved: u64);
    field!(Statistics, chunks_damaged: u64);
    field!(Statistics, chunks_loaded: u64);
    field!(Statistics, chunks_peak: u64);
    field!(Statistics, entities: u64);
    field!(Statistics, entities_peak: u64);
    field!(Statistics, background_completed: u64);
    field!(Statistics, background_skipped: u64);
    field!(Statistics, background_remote: u64);
    field!(Statistics, background_failed: u64);
    field!(Statistics, background_remaining: u64);
    field!(Statistics, background_rate: f64);
    field!(Statistics, background_eta: Option<Duration>);
    field!(Statistics, throttled: Duration);
    field!(Statistics, skipped_saves: u64);
    field!(Statistics, promoted: u64);
    field!(Statistics, lod_bytes: u64);
    field!(Statistics, lod_messages: u64);
    field!(Statistics, tps_min: Option<f64>);
    field!(Statistics, tick_time: Option<Spread>);
    field!(Statistics, tick_lateness: Option<Spread>);
    field!(Statistics, chunk_wait: Option<Spread>);
    fn implements(this: Statistics) -> impl Clone + Debug + Default + PartialEq + Send + Sync + Unpin { this }
}

mod street_type {
    use super::*;
    const _: Street = Street::Main;
    const _: Street = Street::Side;
    const _: Street = Street::Bridge;
    fn implements(this: Street) -> impl Clone + Copy + Debug + Eq + PartialEq + Send + Sync + Unpin { this }
}

mod summary_type {
    use super::*;
    field!(Summary, game_time: u64);
    field!(Summary, statistics: Statistics);
    field!(Summary, players: Vec<PlayerRecord>);
    field!(Summary, digest: Option<u64>);
    fn implements(this: Summary) -> impl Clone + Debug + Send + Sync + Unpin { this }
}

mod tag_type {
    use super::*;
    variant!(Tag, Byte { 0: i8 });
    variant!(Tag, Short { 0: i16 });
    variant!(Tag, Int { 0: i32 });
    variant!(Tag, Long { 0: i64 });
    variant!(Tag, Float { 0: f32 });
    variant!(Tag, Double { 0: f64 });
    variant!(Tag, String { 0: String });
    variant!(Tag, ByteArray { 0: Vec<i8> });
    variant!(Tag, IntArray { 0: Vec<i32> });
    variant!(Tag, LongArray { 0: Vec<i64> });
    variant!(Tag, List { 0: Vec<Tag> });
    variant!(Tag, Compound { 0: std::collections::BTreeMap<String, Tag> });
    fn implements(this: Tag) -> impl Clone + Debug + PartialEq + Send + Serialize + Sync + Unpin { this }
    fn implements_2<'de>(this: Tag) -> impl Deserialize<'de> { this }
}

mod task_error_type {
    use super::*;
    const _: TaskError = TaskError::Cancelled;
    const _: TaskError = TaskError::TargetGone;
    variant!(TaskError, Panicked { 0: String });
    const _: TaskError = TaskError::RegionHalted;
    const _: TaskError = TaskError::ShutDown;
    fn implements(this: TaskError) -> impl Clone + Debug + Display + Eq + PartialEq + Send + Sync + Unpin + std::error::Error { this }
}

mod task_handle_type {
    use super::*;
    fn cancel<T>(this: &TaskHandle<T>) { TaskHandle::cancel(this) }
    fn is_finished<T>(this: &TaskHandle<T>) -> bool { TaskHandle::is_finished(this) }
    fn try_take<T>(this: &mut TaskHandle<T>) -> Option<Result<T, TaskError>> { TaskHandle::try_take(this) }
    fn implements<T>(this: TaskHandle<T>) -> impl Send + Sync where T: Send { this }
    fn implements_2<T>(this: TaskHandle<T>) -> impl Debug + Future<Output = Result<T, TaskError>> + Unpin { this }
}

mod terrain_type {
    use super::*;
    fn new(seed: i64, dimension: &Dimension) -> Terrain { Terrain::new(seed, dimension) }
    fn implements(this: Terrain) -> impl Generator + Send + Sync + Unpin { this }
}

mod tile_type {
    use super::*;
    fn key(this: &Tile) -> TileKey { Tile::key(this) }
    fn is_exact(this: &Tile) -> bool { Tile::is_exact(this) }
    fn column(this: &Tile, x: usize, z: usize) -> &[Run] { Tile::column(this, x, z) }
    fn implements(this: Tile) -> impl Clone + Debug + Eq + PartialEq + Send + Sync + Unpin { this }
}

mod tile_draft_type {
    use super::*;
    const _: usize = TileDraft::SIDE;
    fn column_width<'a>(this: &TileDraft<'a>) -> i32 { TileDraft::column_width(this) }
    fn corner<'a>(this: &TileDraft<'a>, x: usize, z: usize) -> (i32, i32) { TileDraft::corner(this, x, z) }
    fn height<'a>(this: &TileDraft<'a>) -> HeightRange { TileDraft::height(this) }
    fn seed<'a>(this: &TileDraft<'a>) -> i64 { TileDraft::seed(this) }
    fn registry<'a>(this: &TileDraft<'a>) -> &'a Registry { TileDraft::registry(this) }
    fn set_column<'a>(this: &mut TileDraft<'a>, x: usize, z: usize, biome: Biome, runs: impl IntoIterator<Item = (std::ops::RangeInclusive<i32>, BlockState)>) { TileDraft::set_column(this, x, z, biome, runs) }
    fn implements<'a>(this: TileDraft<'a>) -> impl Send + Sync + Unpin { this }
}

mod tile_key_type {
    use super::*;
    field!(TileKey, level: u8);
    field!(TileKey, x: i32);
    field!(TileKey, z: i32);
    fn implements(this: TileKey) -> impl Clone + Copy + Debug + Eq + Hash + Ord + PartialEq + PartialOrd + Send + Serialize + Sync + Unpin { this }
    fn implements_2<'de>(this: TileKey) -> impl Deserialize<'de> { this }
}

mod view_type {
    use super::*;
    field!(View, dimension: Dimension);
    field!(View, center: ChunkPos);
    field!(View, radius: u32);
    field!(View, detail: Detail);
    fn tiles(this: &View) -> Vec<TileKey> { View::tiles(this) }
    fn implements(this: View) -> impl Clone + Debug + Eq + PartialEq + Send + Sync + Unpin { this }
}

mod weather_type {
    use super::*;
    const _: Weather = Weather::Clear;
    const _: Weather = Weather::Rain;
    const _: Weather = Weather::Thunder;
    fn implements(this: Weather) -> impl Clone + Copy + Debug + Default + Eq + PartialEq + Send + Serialize + Sync + Unpin { this }
    fn implements_2<'de>(this: Weather) -> impl Deserialize<'de> { this }
}

#[cfg(feature = "nats")]
mod worker_type {
    use super::*;
    fn name(this: Worker, name: impl Into<String>) -> Worker { Worker::name(this, name) }
    fn threads(this: Worker, threads: usize) -> Worker { Worker::threads(this, threads) }
    fn data_folder(this: Worker, folder: impl Into<PathBuf>) -> Worker { Worker::data_folder(this, folder) }
    fn setup(this: Worker, setup: impl Fn(&Job) -> Result<Builder, GenerateError> + Send + Sync + 'static) -> Worker { Worker::setup(this, setup) }
    async fn run(this: Worker, broker: Broker, stop: impl Future<Output = ()>) -> Result<(), BrokerError> { Worker::run(this, broker, stop).await }
    async fn run_is_send(this: Worker, broker: Broker) { _ = send(this.run(broker, async {})).await }
    fn implements(this: Worker) -> impl Default + Send + Sync + Unpin { this }
}

mod world_settings_type {
    use super::*;
    field!(WorldSettings, view_distance: u32);
    field!(WorldSettings, simulation_distance: u32);
    field!(WorldSettings, ticket_margin: u32);
    field!(WorldSettings, unload_delay_ticks: u64);
    field!(WorldSettings, load_budget: u32);
    field!(WorldSettings, unload_budget: u32);
    field!(WorldSettings, autosave_ticks: u64);
    field!(WorldSettings, random_tick_speed: u32);
    field!(WorldSettings, mobs_per_player: u32);
    fn validate(this: &WorldSettings) -> Result<(), SettingsError> { WorldSettings::validate(this) }
    fn implements(this: WorldSettings) -> impl Clone + Debug + Default + PartialEq + Send + Sync + Unpin { this }
}

mod report_chunk_stats_type {
    use super::*;
    field!(report::ChunkStats, generated: u64);
    field!(report::ChunkStats, loaded_from_disk: u64);
    field!(report::ChunkStats, saved: u64);
    field!(report::ChunkStats, skipped_saves: u64);
    field!(report::ChunkStats, promoted: u64);
    field!(report::ChunkStats, damaged: u64);
    field!(report::ChunkStats, peak_loaded: u64);
    field!(report::ChunkStats, wait_ms_p99: Option<f64>);
    fn implements(this: report::ChunkStats) -> impl Clone + Debug + Default + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod report_costs_type {
    use super::*;
    field!(report::Costs, cores: u32);
    field!(report::Costs, player_ms: f64);
    field!(report::Costs, entity_ms: f64);
    field!(report::Costs, chunk_ms: f64);
    field!(report::Costs, scale: f64);
    fn implements(this: report::Costs) -> impl Clone + Debug + Default + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod report_entity_stats_type {
    use super::*;
    field!(report::EntityStats, peak: u64);
    field!(report::EntityStats, at_end: u64);
    fn implements(this: report::EntityStats) -> impl Clone + Debug + Default + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod report_forecast_type {
    use super::*;
    field!(report::Forecast, regions: report::Outlook);
    field!(report::Forecast, single: report::Outlook);
    field!(report::Forecast, limit: report::Limit);
    field!(report::Forecast, largest: report::LargestRegion);
    field!(report::Forecast, cost: report::Costs);
    fn implements(this: report::Forecast) -> impl Clone + Debug + Default + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod report_generation_stats_type {
    use super::*;
    field!(report::GenerationStats, completed: u64);
    field!(report::GenerationStats, remote: u64);
    field!(report::GenerationStats, skipped: u64);
    field!(report::GenerationStats, failed: u64);
    field!(report::GenerationStats, remaining: u64);
    field!(report::GenerationStats, throttled_s: f64);
    fn implements(this: report::GenerationStats) -> impl Clone + Debug + Default + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod report_happening_type {
    use super::*;
    const _: report::Happening = report::Happening::Joined;
    const _: report::Happening = report::Happening::Left;
    variant!(report::Happening, ChangedDimension { 0: Dimension });
    const _: report::Happening = report::Happening::Merged;
    const _: report::Happening = report::Happening::Split;
    const _: report::Happening = report::Happening::Restarted;
    fn implements(this: report::Happening) -> impl Clone + Debug + Eq + PartialEq + Send + Sync + Unpin { this }
}

mod report_highlight_type {
    use super::*;
    field!(report::Highlight, tick: u64);
    field!(report::Highlight, what: report::Happening);
    field!(report::Highlight, players: Vec<String>);
    fn implements(this: report::Highlight) -> impl Clone + Debug + Eq + PartialEq + Send + Sync + Unpin { this }
}

mod report_largest_region_type {
    use super::*;
    field!(report::LargestRegion, tick: u64);
    field!(report::LargestRegion, players: u64);
    field!(report::LargestRegion, entities: u64);
    field!(report::LargestRegion, chunks: u64);
    fn implements(this: report::LargestRegion) -> impl Clone + Debug + Default + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod report_limit_type {
    use super::*;
    const _: report::Limit = report::Limit::None;
    const _: report::Limit = report::Limit::Region;
    const _: report::Limit = report::Limit::Cores;
    fn implements(this: report::Limit) -> impl Clone + Copy + Debug + Default + Eq + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod report_lod_stats_type {
    use super::*;
    field!(report::LodStats, bytes: u64);
    field!(report::LodStats, messages: u64);
    field!(report::LodStats, missing: u64);
    field!(report::LodStats, duplicates: u64);
    field!(report::LodStats, horizon_s: Option<f64>);
    fn implements(this: report::LodStats) -> impl Clone + Debug + Default + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod report_outcome_type {
    use super::*;
    field!(report::Outcome, key: String);
    field!(report::Outcome, rule: String);
    field!(report::Outcome, value: serde_json::Value);
    field!(report::Outcome, passed: bool);
    fn implements(this: report::Outcome) -> impl Clone + Debug + Default + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod report_outlook_type {
    use super::*;
    field!(report::Outlook, tps_min: Option<f64>);
    field!(report::Outlook, tps_p5: Option<f64>);
    field!(report::Outlook, mspt_max: f64);
    field!(report::Outlook, cores_busy_max: f64);
    fn implements(this: report::Outlook) -> impl Clone + Debug + Default + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod report_player_state_type {
    use super::*;
    field!(report::PlayerState, dimension: String);
    field!(report::PlayerState, x: f64);
    field!(report::PlayerState, y: f64);
    field!(report::PlayerState, z: f64);
    field!(report::PlayerState, tps: Option<f64>);
    field!(report::PlayerState, lod_bytes: u64);
    fn implements(this: report::PlayerState) -> impl Clone + Debug + Default + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod report_probe_type {
    use super::*;
    field!(report::Probe, tick: u64);
    field!(report::Probe, dimension: String);
    field!(report::Probe, pos: [i32; 3]);
    field!(report::Probe, block: String);
    fn implements(this: report::Probe) -> impl Clone + Debug + Default + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod report_region_state_type {
    use super::*;
    field!(report::RegionState, id: u64);
    field!(report::RegionState, dimension: String);
    field!(report::RegionState, players: Vec<String>);
    field!(report::RegionState, sections: u64);
    field!(report::RegionState, chunks: u64);
    field!(report::RegionState, entities: u64);
    fn implements(this: report::RegionState) -> impl Clone + Debug + Default + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod report_region_stats_type {
    use super::*;
    field!(report::RegionStats, created: u64);
    field!(report::RegionStats, merges: u64);
    field!(report::RegionStats, splits: u64);
    field!(report::RegionStats, peak: u64);
    field!(report::RegionStats, at_end: u64);
    field!(report::RegionStats, restarts: u64);
    field!(report::RegionStats, halted: u64);
    field!(report::RegionStats, most_players: u64);
    fn implements(this: report::RegionStats) -> impl Clone + Debug + Default + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod report_report_type {
    use super::*;
    field!(report::Report, format: u32);
    field!(report::Report, scenario: String);
    field!(report::Report, seed: i128);
    field!(report::Report, clock: Clock);
    field!(report::Report, regions_only: bool);
    field!(report::Report, passed: bool);
    field!(report::Report, digest: String);
    field!(report::Report, run: report::RunStats);
    field!(report::Report, regions: report::RegionStats);
    field!(report::Report, forecast: Option<report::Forecast>);
    field!(report::Report, ticks: report::TickStats);
    field!(report::Report, chunks: report::ChunkStats);
    field!(report::Report, entities: report::EntityStats);
    field!(report::Report, generation: report::GenerationStats);
    field!(report::Report, lod: report::LodStats);
    field!(report::Report, players: std::collections::BTreeMap<String, report::PlayerState>);
    field!(report::Report, snapshots: Vec<report::Snapshot>);
    field!(report::Report, probes: Vec<report::Probe>);
    field!(report::Report, expectations: Vec<report::Outcome>);
    field!(report::Report, highlights: Vec<report::Highlight>);
    fn implements(this: report::Report) -> impl Clone + Debug + Default + Display + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod report_run_stats_type {
    use super::*;
    field!(report::RunStats, ticks: u64);
    field!(report::RunStats, wall_s: f64);
    field!(report::RunStats, cpu_s: Option<f64>);
    field!(report::RunStats, peak_rss_mb: Option<f64>);
    field!(report::RunStats, faults: u64);
    field!(report::RunStats, interrupted: bool);
    fn implements(this: report::RunStats) -> impl Clone + Debug + Default + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod report_snapshot_type {
    use super::*;
    field!(report::Snapshot, tick: u64);
    field!(report::Snapshot, regions: Vec<report::RegionState>);
    fn implements(this: report::Snapshot) -> impl Clone + Debug + Default + PartialEq + Send + Serialize + Sync + Unpin { this }
}

mod report_tick_stats_type {
    use super::*;
    field!(report::TickStats, tps_min: Option<f64>);
    field!(report::TickStats, pause_ms_max: Option<f64>);
    field!(report::TickStats, mspt_p50: Option<f64>);
    field!(report::TickStats, mspt_p99: Option<f64>);
    field!(report::TickStats, mspt_max: Option<f64>);
    field!(report::TickStats, late_ms_p99: Option<f64>);
    fn implements(this: report::TickStats) -> impl Clone + Debug + Default + PartialEq + Send + Serialize + Sync + Unpin { this }
}

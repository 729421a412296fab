//! Where new chunks come from.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Feature, Occupancy, Site, StoredChunk, StoredEntity, TileDraft};
use crate::model::{
    Biome, BlockEntity, BlockPos, BlockState, Chunk, ChunkPos, Contained, DataMap, Dimension,
    EntityId, EntityKind, HeightRange, Position, Registry, Subchunk, guarded, hash,
};

/// Makes the chunks of one dimension.
///
/// A generator must be pure: a chunk depends on the generator's settings, the seed and the
/// position, never on what was generated before or on which thread asks. It is called from
/// several threads at once.
pub trait Generator: Send + Sync + 'static {
    /// A short name for messages and stored worlds, such as `terrain`.
    fn name(&self) -> &str;

    /// Raise this whenever the same settings and seed start to give different blocks.
    fn version(&self) -> u32 {
        1
    }

    /// The same generator as it was at an earlier [`Self::version`], if it can still be that.
    /// A stored world that the earlier version began goes on with it, and so gets no seam.
    ///
    /// # Errors
    /// Then the world does not open.
    fn earlier(
        &self,
        _version: u32,
        _registry: &Registry,
    ) -> Result<Option<Arc<dyn Generator>>, GenerateError> {
        Ok(None)
    }

    /// Its settings, as text. A stored world refuses a generator whose name or settings differ
    /// from those that it was made with.
    fn settings(&self) -> String {
        String::new()
    }

    /// Whether it can describe distant terrain without building chunks.
    fn fast_path(&self) -> FastPath {
        FastPath::None
    }

    /// The fast path: describes one tile of distant terrain, about as its chunks would look.
    /// It is called only if [`Self::fast_path`] says that there is one, and must be pure too.
    ///
    /// # Errors
    /// A tile that fails is never sent half-made.
    fn sample(&self, _draft: &mut TileDraft<'_>) -> Result<(), GenerateError> {
        Ok(())
    }

    /// Fills in one chunk, which starts as air.
    ///
    /// # Errors
    /// A chunk that fails or panics is tried again, and is never used half-made.
    fn base(&self, draft: &mut ChunkDraft<'_>) -> Result<(), GenerateError>;

    /// Its own features, which finish what [`Self::base`] makes. It is asked once.
    fn features(&self) -> Vec<Arc<dyn Feature>> {
        Vec::new()
    }

    /// What a chunk is, without generating it.
    fn site(&self, _pos: ChunkPos) -> Site {
        Site::default()
    }

    /// A fingerprint of the assets that it builds from, if it has any. A stored world records
    /// each change of it.
    fn assets(&self) -> Option<String> {
        None
    }

    /// Reads and checks its assets anew, and returns what switches to them. The engine calls
    /// that once no chunk is in progress, and then [`Self::clear_caches`].
    ///
    /// # Errors
    /// If they are not valid. Then every generator keeps what it has.
    fn reload(&self, _registry: &Registry) -> Result<Option<Reload<'_>>, GenerateError> {
        Ok(None)
    }

    /// Forgets all that it could work out again. The engine calls it with no chunk in progress.
    fn clear_caches(&self) {}

    /// How full its caches are, in entries.
    #[doc(hidden)]
    fn caches(&self) -> Vec<Occupancy> {
        Vec::new()
    }

    /// How a worker can make the same generator, if it is built in.
    #[doc(hidden)]
    fn recipe(&self) -> Option<Vec<u8>> {
        None
    }

    /// Where a built-in generator finds its data, as keys of a scenario with their values. A world
    /// folder records them, so that it can be served with no scenario.
    #[doc(hidden)]
    fn source_keys(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// A hash of every byte of the files that it reads as it goes.
    #[doc(hidden)]
    fn data_hash(&self) -> Result<u64, GenerateError> {
        Ok(0)
    }

    /// Gives it a place in the world folder, before it makes its first chunk.
    #[doc(hidden)]
    fn attach(&self, _plans: Arc<dyn PlanStore>) {}
}

/// Switches a [`Generator`] to the assets that it has just read.
pub type Reload<'a> = Box<dyn FnOnce() + 'a>;

/// Where a generator keeps costly plans with one dimension of a world. What it loses is only
/// worked out again.
pub trait PlanStore: Send + Sync + 'static {
    /// What was last written under `key`. A key has a hash of all that its plan depends on.
    fn read(&self, key: &str) -> Option<Vec<u8>>;

    /// It does not wait for the disk: the note goes out with the next save.
    fn write(&self, key: &str, note: Vec<u8>);
}

/// Whether a [`Generator`] can describe distant terrain without building chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FastPath {
    /// It cannot, so clients see only as far as chunks are generated.
    None,
    /// Its samples fill the horizon at once, and real chunks replace them in the background.
    Preview,
    /// Its samples are as good as chunks, so none are generated in the background. Clients get
    /// tiles whatever `fast_path` and `detail` say, and a `lod.radius` of at least 128.
    Final,
}

/// Why a [`Generator`] could not make a chunk.
pub type GenerateError = Box<dyn std::error::Error + Send + Sync>;

/// The buffers that one worker reuses from chunk to chunk, by type.
#[derive(Default)]
pub struct Scratch(FxHashMap<TypeId, Contained<Box<dyn Any + Send>>>);

/// Runs `generator` for the blocks of one chunk, on this thread.
///
/// # Errors
/// Whatever the generator returns.
pub fn generate(
    generator: &dyn Generator,
    seed: i64,
    pos: ChunkPos,
    height: HeightRange,
    registry: &Registry,
    scratch: &mut Scratch,
) -> Result<Chunk, GenerateError> {
    run(generator, seed, Chunk::empty(pos, height), registry, scratch).map(|whole| whole.chunk)
}

/// As [`generate`], with the entities and block ticks that the generator leaves. It uses this
/// thread's own buffers, and turns a panic into an error.
pub(super) fn generate_whole(
    generator: &dyn Generator,
    seed: i64,
    dimension: &Dimension,
    empty: Chunk,
    registry: &Registry,
) -> Result<StoredChunk, String> {
    thread_local! {
        static SCRATCH: Cell<Scratch> = Cell::default();
    }
    let (mut scratch, pos) = (SCRATCH.take(), empty.pos());
    let make = || run(generator, seed, empty, registry, &mut scratch).map_err(|it| it.to_string());
    let made = guarded(make)?;
    SCRATCH.set(scratch);
    let mut made = made?;
    for (number, entity) in (0..).zip(&mut made.entities) {
        let dimension = hash::of_bytes(dimension.name().as_bytes());
        entity.id = EntityId::from_origin(&[seed as u64, dimension, pos.bits(), number]);
    }
    Ok(made)
}

fn run(
    generator: &dyn Generator,
    seed: i64,
    chunk: Chunk,
    registry: &Registry,
    scratch: &mut Scratch,
) -> Result<StoredChunk, GenerateError> {
    let (ticks, entities) = Default::default();
    let mut draft = ChunkDraft { chunk, ticks, entities, seed, registry, scratch };
    generator.base(&mut draft)?;
    Ok(StoredChunk {
        ticks: draft.ticks,
        entities: draft.entities,
        ..StoredChunk::new(draft.chunk)
    })
}

/// The chunk that a [`Generator`] is writing.
///
/// Positions are world coordinates. A write outside the chunk is ignored, so that every chunk
/// can draw the whole of a tree and keep only its own piece.
pub struct ChunkDraft<'a> {
    chunk: Chunk,
    ticks: Vec<(BlockPos, u32)>,
    entities: Vec<StoredEntity>,
    seed: i64,
    registry: &'a Registry,
    scratch: &'a mut Scratch,
}

impl<'a> ChunkDraft<'a> {
    /// Which chunk this is.
    pub fn pos(&self) -> ChunkPos {
        self.chunk.pos()
    }

    /// The heights that the dimension has.
    pub fn height(&self) -> HeightRange {
        self.chunk.height()
    }

    /// The world's seed.
    pub fn seed(&self) -> i64 {
        self.seed
    }

    /// The engine's blocks and biomes.
    pub fn registry(&self) -> &'a Registry {
        self.registry
    }

    /// The block at `pos`, or `None` outside this chunk.
    #[inline]
    pub fn block(&self, pos: BlockPos) -> Option<BlockState> {
        self.chunk.block(pos)
    }

    /// Sets one block.
    #[inline]
    pub fn set_block(&mut self, pos: BlockPos, state: BlockState) {
        self.chunk.set_block(pos, state);
    }

    /// Sets every block of this chunk from `min_y` to `max_y`, inclusive.
    pub fn fill_layers(&mut self, min_y: i32, max_y: i32, state: BlockState) {
        let (low, high) = (self.pos().block(0, min_y, 0), self.pos().block(15, max_y, 15));
        self.chunk.fill(low, high, state);
    }

    /// Replaces the 16 layers that hold height `y`. This is the fast way to write terrain.
    ///
    /// `cells[(y * 16 + z) * 16 + x]` is an index into `palette`, which may have unused entries.
    /// An index past its end is air.
    pub fn set_subchunk(&mut self, y: i32, palette: &[BlockState], cells: &[u8; 4096]) {
        self.chunk.set_subchunk(y, Subchunk::from_cells(palette, cells));
    }

    /// Sets the biome of every 4x4 column, for the whole height: `biomes[z * 4 + x]`.
    pub fn set_biome_columns(&mut self, biomes: [Biome; 16]) {
        self.chunk.set_biome_columns(biomes);
    }

    /// Sets the biome of the 4x4x4 cell that holds `pos`.
    pub fn set_biome(&mut self, pos: BlockPos, biome: Biome) {
        self.chunk.set_biome(pos, biome);
    }

    /// Attaches data to the block at `pos`. Set the block first: changing it removes the data.
    pub fn set_block_entity(&mut self, pos: BlockPos, entity: BlockEntity) {
        self.chunk.set_block_entity(pos, entity);
    }

    /// Has the block at `pos` get a scheduled tick, once its chunk has ticked `delay_ticks` times.
    pub fn schedule_tick(&mut self, pos: BlockPos, delay_ticks: u32) {
        if self.block(pos).is_some() {
            self.ticks.push((pos, delay_ticks));
        }
    }

    /// Leaves an entity here. It appears once, when a region first owns the chunk.
    pub fn add_entity(&mut self, kind: EntityKind, position: Position, mut data: DataMap) {
        if position.is_in_bounds() && position.chunk() == self.pos() {
            // The id is given afterwards, where the dimension is known.
            let id = EntityId::from_u128(0);
            self.entities.push(StoredEntity::new(id, kind, position, data.encode()));
        }
    }

    /// The base of another chunk, with a draft of its own and this worker's spare buffers.
    pub(super) fn nested(
        &mut self,
        generator: &dyn Generator,
        pos: ChunkPos,
    ) -> Result<StoredChunk, GenerateError> {
        run(generator, self.seed, Chunk::empty(pos, self.height()), self.registry, self.scratch)
    }

    pub(super) fn replace(&mut self, stored: StoredChunk) {
        (self.chunk, self.ticks, self.entities) = (stored.chunk, stored.ticks, stored.entities);
    }

    /// Numbers that follow from the seed, this chunk and `salt`, which tells their uses apart.
    pub fn random(&self, salt: u64) -> hash::Random {
        hash::Random::new(
            [self.pos().bits(), salt].into_iter().fold(self.seed as u64, hash::combine),
        )
    }

    /// Lends `work` a buffer that this worker keeps between chunks.
    ///
    /// It holds whatever the last call left in it. A nested call gets a fresh one, and so does
    /// the call after a panic.
    pub fn with_scratch<T: Default + Send + 'static, R>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut T) -> R,
    ) -> R {
        let kept = self.scratch.0.remove(&TypeId::of::<T>()).map(Contained::into_inner);
        let mut buffer: Box<T> = kept.and_then(|any| any.downcast().ok()).unwrap_or_default();
        let result = work(self, &mut buffer);
        self.scratch.0.insert(TypeId::of::<T>(), Contained::new(buffer));
        result
    }
}

/// The blocks that `draft` has so far.
pub fn drafted_chunk<'a>(draft: &'a ChunkDraft<'_>) -> &'a Chunk {
    &draft.chunk
}

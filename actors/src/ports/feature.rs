//! Features: what is added to a generator's chunks once their neighbours are known.

use super::{GenerateError, Site};
use crate::model::hash::Random;
use crate::model::{BlockEntity, BlockPos, BlockState, Chunk, ChunkPos, HeightRange, Registry};

/// Adds to the chunks of any generator: a vine, a well, a tower.
///
/// It runs for one chunk, reads the *base* (the generator's own blocks) of the 3x3 chunks around
/// that, and writes anywhere in them. It never sees another feature's writes. Where writes
/// overlap the last wins: origins go from north to south and west to east, and at each, the
/// generator's own features come first and then the others in the order of their adding.
///
/// Like a generator it must be pure, and it may be run more than once for a chunk.
pub trait Feature: Send + Sync + 'static {
    /// Names it in errors, and seeds its random numbers.
    fn name(&self) -> &str;

    /// Says what to write for one chunk.
    ///
    /// # Errors
    /// The chunks that it might have reached are tried again, and are never used without it.
    fn place(&self, context: &mut FeatureContext<'_>) -> Result<(), GenerateError>;

    /// Whether it writes only into its own chunk. Then it runs before the others, and no
    /// neighbour waits for it.
    #[doc(hidden)]
    fn is_local(&self) -> bool {
        false
    }
}

/// One block that a feature asks for.
#[derive(Clone)]
pub(super) struct Write {
    pub(super) pos: BlockPos,
    pub(super) state: BlockState,
    pub(super) only_in_air: bool,
    pub(super) entity: Option<Box<BlockEntity>>,
}

/// Where a [`FeatureContext`] finds what it is asked about.
pub(super) trait Surroundings {
    fn base(&mut self, pos: ChunkPos) -> Result<&Chunk, String>;
    fn site(&self, pos: ChunkPos) -> Site;
}

/// What a [`Feature`] has for one chunk.
pub struct FeatureContext<'a> {
    pub(super) origin: ChunkPos,
    pub(super) height: HeightRange,
    pub(super) random: Random,
    pub(super) registry: &'a Registry,
    pub(super) surroundings: &'a mut dyn Surroundings,
    pub(super) writes: &'a mut Vec<Write>,
    /// The first thing that has gone wrong. It fails the call, whatever the feature returns.
    pub(super) failure: Option<String>,
}

impl<'a> FeatureContext<'a> {
    /// The chunk that this call is for.
    pub fn pos(&self) -> ChunkPos {
        self.origin
    }

    /// The heights that the dimension has.
    pub fn height(&self) -> HeightRange {
        self.height
    }

    /// The engine's blocks and biomes.
    pub fn registry(&self) -> &'a Registry {
        self.registry
    }

    /// Numbers that follow from the seed, the dimension, the chunk and the feature's name.
    pub fn random(&mut self) -> &mut Random {
        &mut self.random
    }

    /// What any chunk is. This generates nothing, so ask it before reading blocks.
    pub fn site(&self, pos: ChunkPos) -> Site {
        self.surroundings.site(pos)
    }

    /// The base of one of the 3x3 chunks. Asking for another fails the call.
    pub fn base(&mut self, pos: ChunkPos) -> Option<&Chunk> {
        if self.origin.distance(pos) > 1 {
            self.failure.get_or_insert(format!("read chunk {pos}, beyond the 3x3 around its own"));
            return None;
        }
        self.surroundings.base(pos).map_err(|reason| self.failure.get_or_insert(reason)).ok()
    }

    /// One block of [`Self::base`]. Above and below the world is air.
    pub fn block(&mut self, pos: BlockPos) -> BlockState {
        self.base(pos.chunk()).and_then(|chunk| chunk.block(pos)).unwrap_or_default()
    }

    /// Writes a block. Beyond the 3x3 chunks that fails the call; above or below the world it
    /// does nothing.
    pub fn set_block(&mut self, pos: BlockPos, state: BlockState) {
        self.write(Write { pos, state, only_in_air: false, entity: None });
    }

    /// As [`Self::set_block`], but only if there is air when the write's turn comes. Unlike
    /// reading first, it needs no neighbour's base.
    pub fn set_block_in_air(&mut self, pos: BlockPos, state: BlockState) {
        self.write(Write { pos, state, only_in_air: true, entity: None });
    }

    /// As [`Self::set_block`], for a block with data.
    pub fn set_block_with(&mut self, pos: BlockPos, state: BlockState, entity: BlockEntity) {
        self.write(Write { pos, state, only_in_air: false, entity: Some(Box::new(entity)) });
    }

    fn write(&mut self, write: Write) {
        if self.origin.distance(write.pos.chunk()) > 1 {
            let BlockPos { x, y, z } = write.pos;
            let text = || format!("wrote to {x},{y},{z}, beyond the 3x3 chunks around its own");
            self.failure.get_or_insert_with(text);
        } else {
            self.writes.push(write);
        }
    }
}

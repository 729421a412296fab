//! What calls read of a region, and what they ask of it.

use std::sync::Arc;
use std::time::Instant;

use super::globals::GlobalCopy;
use super::region_data::RegionDataMap;
use super::{Claim, Entity, Env, Letter, Peers, SentWork};
use crate::model::{
    BlockEntity, BlockPos, BlockState, ChunkPos, Contained, DataMap, DataValue, DimensionId,
    DimensionInfo, EntityId, RegionId, WorldTime, hash,
};
use crate::ports::LetterId;
use crate::sim::chunks::ChunkMap;

/// The part of a region that systems and tasks read, besides its entities. Threads may share it.
pub(crate) struct World {
    pub(crate) id: RegionId,
    pub(crate) dimension: DimensionId,
    pub(crate) info: Arc<DimensionInfo>,
    /// A hash of the seed and the dimension's name, from which its random numbers follow.
    pub(crate) salt: u64,
    /// The tick that is running, or the next one.
    pub(crate) clock: u64,
    pub(crate) time: WorldTime,
    pub(crate) tick_began: Instant,
    /// Keeps new entities' ids unique where a tick's number can come up twice.
    pub(crate) id_salt: u64,
    pub(crate) chunks: ChunkMap,
    pub(crate) globals: Arc<GlobalCopy>,
    pub(crate) peers: Peers,
}

impl World {
    pub(crate) fn new(
        env: &Env,
        id: RegionId,
        dimension: DimensionId,
        clock: u64,
        now: Instant,
    ) -> Self {
        let info = env.dimensions.info(dimension);
        Self {
            salt: hash::combine(env.seed as u64, hash::of_bytes(info.name.name().as_bytes())),
            info,
            globals: env.globals.current(),
            peers: Peers::None,
            id,
            dimension,
            clock,
            time: WorldTime::default(),
            tick_began: now,
            id_salt: 0,
            chunks: ChunkMap::default(),
        }
    }

    pub(crate) fn block(&self, pos: BlockPos) -> Option<BlockState> {
        self.chunks.get(pos.chunk())?.chunk.block(pos)
    }
}

/// What the calls of a tick have asked for.
#[derive(Default)]
pub(crate) struct CallOutput {
    /// Those of this phase, in the order of their calls.
    pub(crate) effects: Vec<Effect>,
    /// In an entity system, whose call has asked for each of them.
    pub(crate) callers: Vec<EntityId>,
    pub(crate) sent: SentWork,
    /// Why a call has asked the region's actor to fail.
    pub(crate) failure: Option<String>,
}

pub(crate) type Update<T> = Contained<Box<dyn FnOnce(&mut T) + Send>>;

/// A change that is made once its phase is over.
pub(crate) enum Effect {
    SetBlock(BlockPos, BlockState),
    /// Each block with the state that it must still have, and its new one.
    Replace(Vec<(BlockPos, BlockState, BlockState)>),
    Fill(BlockPos, BlockPos, BlockState),
    SetBlockEntity(BlockPos, Box<BlockEntity>),
    ScheduleTick(BlockPos, u32),
    Spawn(Box<Entity>),
    Despawn(EntityId),
    ChunkData(ChunkPos, Update<DataMap>),
    RegionData(ChunkPos, Update<RegionDataMap>),
    Claim(Box<Claim>),
    Send(Box<Letter>),
    Received(LetterId),
    Event(Box<Change>),
}

/// What a tick has changed.
#[derive(Default)]
pub(crate) struct TickChanges {
    pub(crate) blocks: Vec<(BlockPos, BlockState)>,
    /// The chunks that have changed in a way that a list of blocks does not tell.
    pub(crate) chunks: Vec<ChunkPos>,
    /// The chunks that have been loaded.
    pub(crate) loaded: Vec<ChunkPos>,
    /// Each with the number of `blocks` that came before it.
    pub(crate) others: Vec<(usize, Change)>,
}

impl TickChanges {
    pub(crate) fn note(&mut self, change: Change) {
        self.others.push((self.blocks.len(), change));
    }
}

/// What players' updates tell, besides changes of single blocks.
pub(crate) enum Change {
    Filled(ChunkPos),
    /// As viewers may know it.
    BlockEntity(BlockPos, Box<BlockEntity>),
    ChunkData(ChunkPos),
    Told(EntityId, DataValue),
    Announced(ChunkPos, DataValue),
}

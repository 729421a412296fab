//! A game's rules: what runs in every tick.

use super::{Context, Entity};
use crate::model::{BlockPos, BlockState, ChunkPos, EntityKind};

/// The furthest that any call can see or change, in chunks. All that is loaded this near is in
/// the caller's region, whatever the size of sections.
pub const MAX_REACH: u32 = 8;

/// A rule that is called once a tick for each entity of one kind in a simulated chunk.
///
/// Each system is a phase of the tick. A call sees the world as it was when the phase began, and
/// changes its own entity directly. What it asks of the [`Context`] happens after the phase.
pub trait EntitySystem: Send + Sync + 'static {
    /// Its name in logs.
    fn name(&self) -> &str;

    /// The entities that it is called for.
    fn kind(&self) -> EntityKind;

    /// How many chunks around the entity's own it can see and change, at most 8.
    fn reach(&self) -> u32 {
        1
    }

    /// Whether it reads [the data of other entities](Context::entity_data) of its own kind. Its
    /// calls change that data, so the engine must then copy it before each phase.
    fn reads_peers(&self) -> bool {
        false
    }

    /// One tick of one entity.
    fn tick(&self, entity: &mut Entity, context: &mut Context<'_>);
}

/// A rule that is called once a tick for each simulated chunk.
///
/// Each system is a phase of the tick. A call sees the world as it was when the phase began, and
/// changes its own chunk's data directly. All else that it asks for happens after the phase.
pub trait ChunkSystem: Send + Sync + 'static {
    /// Its name in logs.
    fn name(&self) -> &str;

    /// How many chunks around its own it can see and change, at most 8.
    fn reach(&self) -> u32 {
        1
    }

    /// Whether it reads [the data of other chunks](Context::chunk_data_at). Its calls change that
    /// data, so the engine must then copy it before each phase.
    fn reads_peers(&self) -> bool {
        false
    }

    /// One tick of [`Context::chunk`].
    fn tick(&self, context: &mut Context<'_>);
}

/// What a block does in a scheduled or a random tick. Its reach is 1 chunk.
pub trait BlockHandler: Fn(BlockPos, BlockState, &mut Context<'_>) + Send + Sync + 'static {}

impl<F: Fn(BlockPos, BlockState, &mut Context<'_>) + Send + Sync + 'static> BlockHandler for F {}

/// A value that each region has one of, such as a cache or a counter. It is not saved.
///
/// It shows how the world is divided, so a game that lets it affect the world gives up the
/// promise that regions are invisible.
pub trait RegionData: Default + Send + 'static {
    /// Takes in the value of a region that this one absorbs.
    fn merge(&mut self, absorbed: Self);

    /// Takes out the value for a part that splits off. `leaves` says which chunks go with it.
    #[must_use]
    fn split(&mut self, leaves: &dyn Fn(ChunkPos) -> bool) -> Self;
}

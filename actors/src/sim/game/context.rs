//! What a system, a block handler or a task can see and ask for.

use std::cell::Cell;

use super::{
    BackgroundScheduler, CallId, CallOutput, Effect, Entity, EntityScheduler, Env, GlobalScheduler,
    Others, PlaceScheduler, RegionData, RegionDataMap, Sender, TaskError, World,
};
use crate::model::hash::{self, Random};
use crate::model::settings::WorldSettings;
use crate::model::{
    Biome, BlockEntity, BlockPos, BlockState, ChunkPos, Contained, Data, DataMap, Dimension,
    EntityId, EntityKind, EntityView, Error, Facing, HeightRange, Motion, Position, RegionId,
    Registry, Subchunk, Vector, Weather,
};
use crate::sim::chunks::LoadedChunk;

/// One call's window on the world.
///
/// It reads the world as it was when the phase began, as far as the call's reach: its system's,
/// 1 chunk for a block handler, and 8 for a task. Beyond that, and where nothing is loaded,
/// reads give `None` and writes give `false`. Writes happen after the phase, in an order that
/// does not depend on how the world is divided. Each task is a phase of its own.
pub struct Context<'a> {
    pub(super) env: &'a Env,
    pub(super) world: &'a World,
    pub(super) others: Others<'a>,
    /// `None` in a phase that runs on several threads. Only a region without any has those.
    region_data: Option<&'a RegionDataMap>,
    pub(super) out: &'a mut CallOutput,
    pub(super) origin: ChunkPos,
    pub(super) reach: u32,
    /// The chunk's data, in a chunk system.
    pub(super) own_data: Option<&'a mut DataMap>,
    /// A hash of seed, dimension, tick and call.
    identity: u64,
    random: Random,
    spawned: u64,
    /// Most reads of a call go to one chunk, and to one subchunk. Each is kept with its place.
    last_read: Cell<Option<(ChunkPos, &'a LoadedChunk)>>,
    last_subchunk: Cell<Option<(ChunkPos, i32, &'a Subchunk)>>,
    /// The chunk's data, if the call has looked at it in the world.
    read_data: Cell<Option<&'a DataMap>>,
    /// Why the call must be undone: it needs data that cannot be read, or has refused a message.
    pub(crate) refusal: Option<Box<TaskError>>,
}

/// Who is called, and where.
#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub(crate) origin: ChunkPos,
    pub(crate) reach: u32,
    pub(crate) call_id: CallId,
    /// For a claim, which of that call's it is, from 1. Otherwise 0.
    pub(crate) claim: u32,
}

/// The block that a call is for, or at which its entity stands, with what holds it.
#[derive(Clone, Copy)]
pub(crate) struct Start<'a> {
    pub(crate) pos: BlockPos,
    pub(crate) loaded: &'a LoadedChunk,
    /// `None` above and below the world.
    pub(crate) subchunk: Option<&'a Subchunk>,
}

impl<'a> Context<'a> {
    #[inline]
    pub(crate) fn new(
        env: &'a Env,
        (world, others, region_data): (&'a World, Others<'a>, Option<&'a RegionDataMap>),
        out: &'a mut CallOutput,
        Call { origin, reach, call_id, claim }: Call,
        own_data: Option<&'a mut DataMap>,
    ) -> Self {
        out.sent.begin_call(world.clock, call_id);
        out.sent.claim = claim;
        let step = (u64::from(call_id.phase) << 32) | u64::from(call_id.call);
        let identity = hash::combine(hash::combine(call_id.subject, world.clock), step);
        let identity = if claim == 0 { identity } else { hash::combine(identity, claim.into()) };
        Self {
            env,
            world,
            others,
            region_data,
            out,
            origin,
            reach,
            own_data,
            identity,
            random: Random::new(identity),
            spawned: 0,
            last_read: Cell::new(None),
            last_subchunk: Cell::new(None),
            read_data: Cell::new(None),
            refusal: None,
        }
    }

    /// Spares the call the search for its own blocks.
    #[inline]
    pub(crate) fn begin_at(&self, Start { pos, loaded, subchunk }: Start<'a>) {
        self.last_read.set(Some((pos.chunk(), loaded)));
        self.last_subchunk.set(subchunk.map(|subchunk| (pos.chunk(), pos.y >> 4, subchunk)));
    }

    /// The chunk's data, if the call may have found a fault in it.
    #[inline]
    pub(crate) fn used_data(&self) -> Option<&DataMap> {
        self.own_data.as_deref().or(self.read_data.get())
    }

    /// The region's clock. In lockstep it is the game time. In real time it falls behind when
    /// the region is slow and can jump in a merge, so count ticks instead of storing it.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.world.clock
    }

    /// The ticks since the world began.
    pub fn game_time(&self) -> u64 {
        self.world.time.game_time
    }

    /// The time of day, from 0 to 23,999 ticks. 0 is sunrise.
    pub fn day_time(&self) -> u32 {
        self.world.time.day_time
    }

    /// The weather.
    pub fn weather(&self) -> Weather {
        self.world.time.weather
    }

    /// The dimension that the call is in.
    pub fn dimension(&self) -> &'a Dimension {
        &self.world.info.name
    }

    /// The heights at which that dimension has blocks.
    pub fn height(&self) -> HeightRange {
        self.world.info.height
    }

    /// The chunk that the call is for, from which its reach is measured.
    pub fn chunk(&self) -> ChunkPos {
        self.origin
    }

    /// The engine's blocks and biomes.
    #[inline]
    pub fn registry(&self) -> &'a Registry {
        &self.env.game.registry
    }

    /// The engine's settings.
    #[inline]
    pub fn settings(&self) -> &'a WorldSettings {
        &self.env.world
    }

    /// Random numbers that follow from the seed, the tick, and what the call is for.
    #[inline]
    pub fn random(&mut self) -> &mut Random {
        &mut self.random
    }

    #[inline]
    pub(super) fn loaded(&self, pos: ChunkPos) -> Option<&'a LoadedChunk> {
        if let Some((_, last)) = self.last_read.get().filter(|(last, _)| *last == pos) {
            return Some(last);
        }
        let loaded = self.world.chunks.get(pos).filter(|_| self.reaches(pos))?;
        self.last_read.set(Some((pos, loaded)));
        Some(loaded)
    }

    #[inline]
    pub(super) fn reaches(&self, pos: ChunkPos) -> bool {
        self.origin.distance(pos) <= self.reach
    }

    /// Whether `chunk` is in reach and ticks.
    pub fn is_simulated(&self, chunk: ChunkPos) -> bool {
        self.reaches(chunk) && self.world.chunks.is_simulated(chunk)
    }

    /// The block at `pos`.
    #[inline]
    pub fn block(&self, pos: BlockPos) -> Option<BlockState> {
        let subchunk = match self.last_subchunk.get() {
            Some((chunk, y, last)) if chunk == pos.chunk() && y == pos.y >> 4 => last,
            _ => self.subchunk_at(pos)?,
        };
        Some(subchunk.get(pos.cell()))
    }

    fn subchunk_at(&self, pos: BlockPos) -> Option<&'a Subchunk> {
        let chunk = &self.loaded(pos.chunk())?.chunk;
        let subchunk = chunk.subchunk(chunk.height().subchunk_of(pos.y))?;
        self.last_subchunk.set(Some((pos.chunk(), pos.y >> 4, subchunk)));
        Some(subchunk)
    }

    /// The highest block that is not air at `x`, `z`, with its height.
    pub fn top_block(&self, x: i32, z: i32) -> Option<(i32, BlockState)> {
        self.loaded(BlockPos::new(x, 0, z).chunk())?.chunk.top_block(x, z)
    }

    /// The biome at `pos`.
    pub fn biome(&self, pos: BlockPos) -> Option<Biome> {
        self.loaded(pos.chunk())?.chunk.biome(pos)
    }

    /// The data attached to the block at `pos`.
    pub fn block_entity(&self, pos: BlockPos) -> Option<&'a BlockEntity> {
        self.loaded(pos.chunk())?.chunk.block_entity(pos)
    }

    pub(super) fn ask(&mut self, allowed: bool, effect: Effect) -> bool {
        self.out.effects.extend(allowed.then_some(effect));
        allowed
    }

    /// Sets a block. It and its six neighbours get scheduled ticks, if their rules ask for that.
    /// If only its properties change, it keeps its block entity.
    pub fn set_block(&mut self, pos: BlockPos, state: BlockState) -> bool {
        self.ask(self.block(pos).is_some(), Effect::SetBlock(pos, state))
    }

    /// Sets all of `blocks` or none: none if an earlier call of this phase has changed one of
    /// them. With it, two blocks that move into one place do not become one.
    pub fn set_blocks_if_unchanged(&mut self, blocks: &[(BlockPos, BlockState)]) -> bool {
        let with_old = |(pos, new): &(BlockPos, BlockState)| Some((*pos, self.block(*pos)?, *new));
        let Some(changes) = blocks.iter().map(with_old).collect() else { return false };
        self.ask(true, Effect::Replace(changes))
    }

    /// Sets every block of the box with these two corners, if all its chunks are in reach.
    /// Only the blocks on and beside its faces get scheduled ticks.
    pub fn fill(&mut self, from: BlockPos, to: BlockPos, state: BlockState) -> bool {
        let (low, high) = from.corners(to);
        let in_reach = self.reaches(low.chunk()) && self.reaches(high.chunk());
        let allowed =
            in_reach && low.chunk().up_to(high.chunk()).all(|pos| self.loaded(pos).is_some());
        self.ask(allowed, Effect::Fill(low, high, state))
    }

    /// Attaches data to the block at `pos`, until another block takes its place. Data that is past NBT's
    /// limits is refused.
    pub fn set_block_entity(&mut self, pos: BlockPos, entity: BlockEntity) -> bool {
        self.ask(
            self.block(pos).is_some() && entity.fits_nbt(),
            Effect::SetBlockEntity(pos, Box::new(entity)),
        )
    }

    /// Gives the block at `pos` a scheduled tick, unless it has one pending. The delay, at least
    /// 1, counts only the ticks in which its chunk is simulated.
    pub fn schedule_block_tick(&mut self, pos: BlockPos, delay_ticks: u32) -> bool {
        self.ask(self.block(pos).is_some(), Effect::ScheduleTick(pos, delay_ticks))
    }

    /// The entity with this id, if it is in reach.
    #[inline]
    pub fn entity(&self, id: EntityId) -> Option<EntityView> {
        let view = self.others.index.views()[self.others.index.slot_of(id)?];
        self.reaches(view.position.chunk()).then_some(view)
    }

    /// The entities in reach that are at most `blocks` from `center` along both x and z, at any
    /// height. The caller's own is among them.
    #[inline]
    pub fn entities_near(
        &self,
        center: Position,
        blocks: f64,
    ) -> impl Iterator<Item = EntityView> + use<'a> {
        let (origin, reach) = (self.origin, self.reach);
        // Bounds the strips that are searched, whatever the caller passes.
        let blocks = blocks.min(f64::from(reach + 1) * 32.0);
        let index = self.others.index;
        let near = index.within(center, blocks).map(|slot| index.views()[slot]);
        near.filter(move |view| origin.distance(view.position.chunk()) <= reach)
    }

    /// Adds an entity, and returns the id that it will have.
    ///
    /// # Errors
    /// If the kind is not registered, or the position is not in a loaded chunk in reach.
    pub fn spawn(
        &mut self,
        kind: EntityKind,
        position: Position,
        data: DataMap,
    ) -> Result<EntityId, Error> {
        self.spawn_moving(kind, position, Facing::default(), Vector::ZERO, data)
    }

    /// As [`Self::spawn`], with a facing and a velocity.
    ///
    /// # Errors
    /// As for [`Self::spawn`].
    pub fn spawn_moving(
        &mut self,
        kind: EntityKind,
        position: Position,
        facing: Facing,
        velocity: Vector,
        data: DataMap,
    ) -> Result<EntityId, Error> {
        let known = self.env.game.kind_named(kind.name());
        let kind = known.ok_or(Error::UnknownEntityKind(kind.name()))?;
        if !(position.is_in_bounds() && facing.is_finite() && velocity.is_finite()) {
            return Err(Error::OutOfBounds);
        }
        self.loaded(position.chunk()).ok_or(Error::OutOfReach)?;
        self.spawned += 1;
        let id = EntityId::from_origin(&[self.identity, self.spawned, self.world.id_salt]);
        let mut entity = Box::new(Entity::new(id, kind, position, data));
        entity.motion = Motion { facing, velocity };
        self.out.effects.push(Effect::Spawn(entity));
        Ok(id)
    }

    /// Removes an entity that is in reach and is not a player. Several calls of one phase may all
    /// get `true`, so take what it holds in a [`Self::claim`].
    pub fn despawn(&mut self, id: EntityId) -> bool {
        let allowed = self.entity(id).is_some_and(|view| view.kind != EntityKind::PLAYER);
        self.ask(allowed, Effect::Despawn(id))
    }

    fn own_chunk_data(&self) -> Option<&DataMap> {
        if self.own_data.is_none() {
            self.read_data.set(self.loaded(self.origin).map(|loaded| &loaded.data));
        }
        self.used_data()
    }

    /// The value of type `T` that [`Self::chunk`] has, as [`DataMap::get`] gives it.
    pub fn chunk_data<T: Data>(&self) -> Option<&T> {
        self.own_chunk_data()?.get()
    }

    /// Changes the value of type `T` that [`Self::chunk`] has, which starts as the default.
    /// In a chunk system this happens at once, and elsewhere after the phase.
    ///
    /// A stored value that cannot be read stays as it is, and the call fails: all that it has
    /// asked of its context is undone.
    pub fn update_chunk_data<T: Data + Default>(
        &mut self,
        change: impl FnOnce(&mut T) + Send + 'static,
    ) {
        if let Some(Err(error)) = self.own_chunk_data().map(DataMap::try_get::<T>) {
            self.refusal = Some(Box::new(TaskError::Data(error)));
        } else if let Some(data) = &mut self.own_data {
            change(data.lend().get_or_default());
        } else {
            let change = Box::new(|data: &mut DataMap| change(data.get_or_default()));
            self.out.effects.push(Effect::ChunkData(self.origin, Contained::new(change)));
        }
    }

    /// The region that the call runs in. See [`RegionData`] for what using it gives up.
    pub fn region(&self) -> RegionId {
        self.world.id
    }

    /// The region's value of type `T`.
    pub fn region_data<T: RegionData>(&self) -> Option<&'a T> {
        self.region_data?.get()
    }

    /// Changes the region's value of type `T` after the phase. It starts as the default.
    pub fn update_region_data<T: RegionData>(
        &mut self,
        change: impl FnOnce(&mut T) + Send + 'static,
    ) {
        let effect =
            Effect::RegionData(self.origin, Contained::new(Box::new(|data| data.update(change))));
        self.out.effects.push(effect);
    }

    /// Makes the region's actor fail when this tick ends, to try out how a game survives that.
    pub fn fail_region(&mut self, reason: impl Into<String>) {
        self.out.failure = Some(reason.into());
    }

    fn sender(&mut self) -> Sender<'_> {
        Sender::Inside(self.env, &mut self.out.sent)
    }

    /// Schedules work at any place. It arrives in the next tick, also within this region.
    pub fn at(&mut self, dimension: &Dimension, pos: BlockPos) -> PlaceScheduler<'_> {
        PlaceScheduler { sender: self.sender(), dimension: dimension.clone(), pos }
    }

    /// Schedules work on any entity, or teleports it.
    pub fn on_entity(&mut self, id: EntityId) -> EntityScheduler<'_> {
        EntityScheduler { sender: self.sender(), id }
    }

    /// Schedules work in the global tick.
    pub fn global(&mut self) -> GlobalScheduler<'_> {
        GlobalScheduler { sender: self.sender() }
    }

    /// Schedules a future, which starts when this tick ends.
    pub fn background(&mut self) -> BackgroundScheduler<'_> {
        BackgroundScheduler { sender: self.sender() }
    }
}

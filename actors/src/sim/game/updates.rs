//! All that one player's client must be told, as a stream.

use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::queue::{Run, Taken};
use super::shown::{Shown, difference};
use super::sightings::SharedLists;
use super::watch::EntityNews;
use super::{Change, Context, DataChange, Effect, Entity, Queue, Reader, Sightings};
use crate::model::{
    BlockEntity, BlockPos, BlockState, ChunkPos, ChunkSnapshot, Data, DataValue, Dimension,
    EntityId, EntityKind, EntityView, Error, Facing, HeightRange, Pose, Position, Vector, Weather,
};

pub(crate) type UpdateQueue = Queue<PlayerUpdate>;

/// Something that a player's client must be told. Applying them in order keeps its view equal to
/// what it may know of the world.
///
/// Those of one tick come in this order: chunks; entities that move, change and appear; changes of
/// blocks and the game's events, as they were made; entities that are gone; a correction; the end.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum PlayerUpdate {
    /// Forget everything: the view is built anew, in this dimension. The stream starts with it. It
    /// also follows a change of dimension, and a reader's falling behind, which loses events.
    Reset(Dimension, HeightRange),
    /// The view is now this many chunks around this one. It comes before the chunks that enter it.
    ViewMoved(ChunkPos, u32),
    /// A chunk has come into view, or has changed too much to list. It replaces any older one.
    ChunkEntered(ChunkSnapshot),
    /// A chunk that the client has is now lit exactly. Only its light is news.
    ChunkRelit(ChunkSnapshot),
    /// A chunk has gone out of view, with its data.
    ChunkLeft(ChunkPos),
    /// Data of a chunk in view.
    ChunkData(ChunkPos, DataChange),
    /// A block has changed, and has lost any block entity. If it keeps one, that follows.
    BlockChanged(BlockPos, BlockState),
    /// What viewers may know of a block entity has changed.
    BlockEntityChanged(BlockPos, Box<BlockEntity>),
    /// An entity has come into view, with its name if it is a player. The player's own is among them.
    EntityAppeared(EntityView, Option<Arc<str>>),
    /// The position, facing or velocity of an entity in view has changed, from this pose.
    EntityMoved(EntityView, Pose),
    /// Data of an entity in view.
    EntityData(EntityId, DataChange),
    /// An entity has gone out of view, or out of the world.
    EntityGone(EntityId),
    /// Global data.
    GlobalData(DataChange),
    /// One of the game's own events, from [`Context::tell`] or [`Context::announce`].
    Event(DataValue),
    /// The server has moved, turned or pushed the player. The client must take this over, and
    /// give `sequence` with its [moves](super::ClientMove) from now on.
    #[non_exhaustive]
    Corrected {
        /// It rises with each correction.
        sequence: u32,
        /// Where the player is.
        position: Position,
        /// Where they look.
        facing: Facing,
        /// How fast they go.
        velocity: Vector,
    },
    /// All of a tick has been told, so this is the time to flush a socket.
    #[non_exhaustive]
    TickEnded {
        /// Its number, as [`Context::tick`] gave it.
        tick: u64,
        /// The ticks since the world began.
        game_time: u64,
        /// The time of day.
        day_time: u32,
        /// The weather.
        weather: Weather,
    },
}

/// The stream of what one player's client must be told. Merges, splits and teleports within a
/// dimension do not break it.
///
/// It never holds the engine up. If the reader falls 16,384 updates behind, those are dropped for
/// a [`PlayerUpdate::Reset`].
pub struct PlayerUpdates(Reader<PlayerUpdate>);

impl PlayerUpdates {
    pub(crate) fn open() -> (Self, Arc<UpdateQueue>) {
        let (reader, queue) = Reader::open();
        (Self(reader), queue)
    }

    /// The next update, or `None` once the player has left and all have been read.
    pub async fn next(&mut self) -> Option<PlayerUpdate> {
        self.0.next().await
    }

    /// The next update, if one is waiting. Those of one tick all come at once.
    #[inline]
    pub fn try_next(&mut self) -> Option<PlayerUpdate> {
        self.0.try_next()
    }

    /// As [`Self::try_next`], with the moves of a crowd in the form that all its viewers share. For
    /// a reader that calls this, 16 such moves count as one update towards a reset.
    pub fn try_next_run(&mut self) -> Option<UpdateRun> {
        Some(match self.0.try_next_piece()? {
            Taken::One(update) => UpdateRun::One(update),
            Taken::Shared((run, part)) => UpdateRun::Moves(SharedMoves { run, part }),
        })
    }
}

/// What [`PlayerUpdates::try_next_run`] gives.
#[derive(Debug)]
pub enum UpdateRun {
    /// Any update.
    One(PlayerUpdate),
    /// Several [`PlayerUpdate::EntityMoved`].
    Moves(SharedMoves),
}

/// One viewer's part of a list of moves that other viewers have parts of too. A server can encode
/// the list once, and send each viewer a slice of the bytes.
pub struct SharedMoves {
    run: Arc<Run<PlayerUpdate>>,
    part: Range<usize>,
}

impl SharedMoves {
    /// The whole list: each entity as it is now, and the pose that it had.
    pub fn all(&self) -> impl Iterator<Item = (&EntityView, &Pose)> {
        self.run.items.iter().filter_map(|update| match update {
            PlayerUpdate::EntityMoved(now, from) => Some((now, from)),
            _ => None,
        })
    }

    /// The places in [`Self::all`] that this viewer is to be told of.
    pub fn part(&self) -> Range<usize> {
        self.part.clone()
    }

    /// What `make` gives. It is called once for each list, `key` and type, whichever viewer asks.
    pub fn derive<T: Any + Send + Sync>(&self, key: usize, make: impl FnOnce() -> T) -> Arc<T> {
        let mut derived = self.run.derived.lock();
        let mut known = derived.iter().filter(|(other, _)| *other == key);
        known.find_map(|(_, value)| value.clone().downcast().ok()).unwrap_or_else(|| {
            let value = Arc::new(make());
            derived.push((key, value.clone()));
            value
        })
    }
}

impl std::fmt::Debug for SharedMoves {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(&self.run.items[self.part()]).finish()
    }
}

impl EntityNews for PlayerUpdate {
    fn appeared(view: EntityView, name: Option<&Arc<str>>) -> Self {
        Self::EntityAppeared(view, name.cloned())
    }

    fn moved(before: &EntityView, now: &Entity) -> Option<Self> {
        let from = Pose { position: before.position, facing: before.facing };
        Some(now.view()).filter(|now| now != before).map(|now| Self::EntityMoved(now, from))
    }

    fn of_data(id: EntityId, [before, now]: [&Shown; 2], owner: EntityId) -> Vec<Self> {
        let changes = difference(before, now, id == owner).into_iter();
        changes.map(|change| Self::EntityData(id, change)).collect()
    }

    fn shared_moves(sightings: &Sightings) -> &OnceLock<SharedLists<Self>> {
        &sightings.update_moves
    }
}

impl Context<'_> {
    /// Sends an event to the [updates](PlayerUpdates) of one player in reach, in order with the
    /// changes of blocks. For a player who is further away, do this in a task on them.
    ///
    /// # Errors
    /// If that is no player in reach, or the event cannot be written.
    pub fn tell<T: Data>(&mut self, player: EntityId, event: &T) -> Result<(), Error> {
        self.entity(player).filter(|it| it.kind == EntityKind::PLAYER).ok_or(Error::OutOfReach)?;
        self.out.effects.push(Effect::Event(Box::new(Change::Told(player, DataValue::of(event)?))));
        Ok(())
    }

    /// As [`Self::tell`], for every player who has `pos` in view.
    ///
    /// # Errors
    /// If the place is not loaded or not in reach, or the event cannot be written.
    pub fn announce<T: Data>(&mut self, pos: BlockPos, event: &T) -> Result<(), Error> {
        self.loaded(pos.chunk()).ok_or(Error::OutOfReach)?;
        let announced = Change::Announced(pos.chunk(), DataValue::of(event)?);
        self.out.effects.push(Effect::Event(Box::new(announced)));
        Ok(())
    }
}

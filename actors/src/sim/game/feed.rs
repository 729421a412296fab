//! The blocks and positions that one player sees, as a stream of changes.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Queue, TickChanges, World};
use crate::model::{
    BlockPos, BlockState, Chunk, ChunkPos, Dimension, EntityId, EntityView, Position, Square,
};

/// How many events wait for a reader before its view starts over.
pub(crate) const CAPACITY: usize = 16_384;
/// Chunks and entities are introduced only while fewer than this many events wait.
pub(super) const INTRODUCE_BELOW: usize = CAPACITY / 2;

pub(crate) type FeedQueue = Queue<FeedEvent>;

/// A change in what a player sees. Applying them in order keeps a view equal to the world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum FeedEvent {
    /// Forget all chunks and entities: the view is built anew, in this dimension. A feed starts
    /// with it. It also follows a teleport to another region, and a reader's falling behind.
    Reset(Dimension),
    /// A chunk has come into view, or has changed too much to list. It replaces any older one.
    ChunkEntered(Box<Chunk>),
    /// A chunk has gone out of view.
    ChunkLeft(ChunkPos),
    /// A block has changed in a chunk that is in view.
    BlockChanged(BlockPos, BlockState),
    /// An entity has come into view. The player's own is among them.
    EntityAppeared(EntityView),
    /// An entity in view has moved.
    EntityMoved(EntityId, Position),
    /// An entity has gone out of view, or out of the world.
    EntityGone(EntityId),
}

/// The stream of what one player sees, unbroken by merges, splits and teleports.
///
/// It never holds the engine up. If the reader falls 16,384 events behind, those are dropped for
/// a [`FeedEvent::Reset`].
pub struct Feed(Arc<FeedQueue>);

impl Feed {
    pub(crate) fn open() -> (Self, Arc<FeedQueue>) {
        let queue = Arc::<FeedQueue>::default();
        (Self(queue.clone()), queue)
    }

    /// The next event, or `None` once the player has left and all have been read.
    pub async fn next(&mut self) -> Option<FeedEvent> {
        self.0.next().await
    }

    /// The next event, if one is waiting.
    pub fn try_next(&mut self) -> Option<FeedEvent> {
        self.0.try_next()
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// What a feed's reader has been told. It travels with the player.
pub(crate) struct FeedState {
    queue: Arc<FeedQueue>,
    needs_reset: bool,
    /// The view of which every chunk has been sent.
    complete: Option<Square>,
    chunks: FxHashSet<ChunkPos>,
    entities: FxHashMap<EntityId, Position>,
}

impl FeedState {
    pub(crate) fn new(queue: Arc<FeedQueue>) -> Self {
        let (chunks, entities) = Default::default();
        Self { queue, needs_reset: true, complete: None, chunks, entities }
    }

    /// In transit a player misses changes, so nothing that was sent can be relied on.
    pub(crate) fn start_over(&mut self) {
        self.needs_reset = true;
    }

    pub(crate) fn is_abandoned(&self) -> bool {
        self.queue.is_closed()
    }

    pub(crate) fn update(&mut self, world: &World, changed: &TickChanges, view: Square) {
        self.queue.clone().write(|events| {
            if !self.needs_reset {
                self.report_changes(world, changed, view, events);
            }
            if events.len() > CAPACITY {
                events.clear();
                self.needs_reset = true;
            }
            if std::mem::take(&mut self.needs_reset) {
                events.push_back(FeedEvent::Reset(world.info.name.clone()));
                self.chunks.clear();
                self.entities.clear();
                self.complete = None;
            }
            self.introduce_chunks(world, view, events);
            self.introduce_entities(world, view, events);
        });
    }

    fn report_changes(
        &mut self,
        world: &World,
        changed: &TickChanges,
        view: Square,
        events: &mut VecDeque<FeedEvent>,
    ) {
        if self.complete != Some(view) {
            events.extend(
                self.chunks.extract_if(|pos| !view.contains(*pos)).map(FeedEvent::ChunkLeft),
            );
        }
        let changes = changed.blocks.iter().filter(|(pos, _)| self.chunks.contains(&pos.chunk()));
        let changes = changes.map(|(pos, state)| FeedEvent::BlockChanged(*pos, *state));
        events.extend(changes.take(CAPACITY + 1));
        let rewritten: FxHashSet<_> = changed.chunks.iter().copied().collect();
        let rewritten =
            rewritten.intersection(&self.chunks).filter_map(|pos| world.chunks.get(*pos));
        events.extend(rewritten.map(|it| FeedEvent::ChunkEntered(Box::new(it.chunk.clone()))));
        self.entities.retain(|id, told| {
            let now =
                world.index.get(*id).map(|it| it.position).filter(|it| view.contains(it.chunk()));
            match now {
                Some(position) if position == *told => {}
                Some(position) => {
                    *told = position;
                    events.push_back(FeedEvent::EntityMoved(*id, position));
                }
                None => events.push_back(FeedEvent::EntityGone(*id)),
            }
            now.is_some()
        });
    }

    fn introduce_chunks(&mut self, world: &World, view: Square, events: &mut VecDeque<FeedEvent>) {
        if self.complete == Some(view) {
            return;
        }
        let mut unsent: Vec<_> = view.chunks().filter(|pos| !self.chunks.contains(pos)).collect();
        unsent.sort_by_key(|pos| pos.distance(view.center));
        self.complete = Some(view);
        for pos in unsent {
            match world.chunks.get(pos).filter(|_| events.len() < INTRODUCE_BELOW) {
                Some(loaded) => {
                    self.chunks.insert(pos);
                    events.push_back(FeedEvent::ChunkEntered(Box::new(loaded.chunk.clone())));
                }
                None => self.complete = None,
            }
        }
    }

    fn introduce_entities(
        &mut self,
        world: &World,
        view: Square,
        events: &mut VecDeque<FeedEvent>,
    ) {
        let middle = view.center.block(8, 0, 8).foot();
        for entity in world.index.within(middle, f64::from(view.radius + 1) * 16.0) {
            let is_new =
                view.contains(entity.position.chunk()) && !self.entities.contains_key(&entity.id);
            if is_new && events.len() < INTRODUCE_BELOW {
                self.entities.insert(entity.id, entity.position);
                events.push_back(FeedEvent::EntityAppeared(entity));
            }
        }
    }
}

impl Drop for FeedState {
    fn drop(&mut self) {
        self.queue.close();
    }
}

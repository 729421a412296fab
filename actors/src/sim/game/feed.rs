//! The blocks and positions that one player sees, as a stream of changes.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::queue::Items;
use super::sightings::SharedLists;
use super::watch::{CAPACITY, EntityNews, INTRODUCE_BELOW, Watch};
use super::{Entity, Queue, Reader, Scene, Sightings, World};
use crate::model::{
    BlockPos, BlockState, Chunk, ChunkPos, Dimension, EntityId, EntityView, Position, Square,
};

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
pub struct Feed(Reader<FeedEvent>);

impl Feed {
    pub(crate) fn open() -> (Self, Arc<FeedQueue>) {
        let (reader, queue) = Reader::open();
        (Self(reader), queue)
    }

    /// The next event, or `None` once the player has left and all have been read.
    pub async fn next(&mut self) -> Option<FeedEvent> {
        self.0.next().await
    }

    /// The next event, if one is waiting.
    #[inline]
    pub fn try_next(&mut self) -> Option<FeedEvent> {
        self.0.try_next()
    }
}

impl EntityNews for FeedEvent {
    fn appeared(view: EntityView, _name: Option<&Arc<str>>) -> Self {
        Self::EntityAppeared(view)
    }

    fn moved(before: &EntityView, now: &Entity) -> Option<Self> {
        (before.position != now.position).then_some(Self::EntityMoved(now.id, now.position))
    }

    fn shared_moves(sightings: &Sightings) -> &OnceLock<SharedLists<Self>> {
        &sightings.feed_moves
    }
}

/// What a feed's reader has been told. It travels with the player.
pub(crate) struct FeedState {
    queue: Arc<FeedQueue>,
    needs_reset: bool,
    view: Option<Square>,
    /// The chunks of the view that it has not been sent.
    unsent: FxHashSet<ChunkPos>,
    entities: Watch,
}

impl FeedState {
    pub(crate) fn new(queue: Arc<FeedQueue>) -> Box<Self> {
        let (unsent, entities) = Default::default();
        Box::new(Self { queue, needs_reset: true, view: None, unsent, entities })
    }

    /// In transit a player misses changes, so nothing that was sent can be relied on.
    pub(crate) fn start_over(&mut self) {
        self.needs_reset = true;
    }

    /// It lists the entities that it knows, so that it no longer depends on `sightings`.
    pub(crate) fn detach(&mut self, sightings: &Sightings) {
        self.entities.set_off(sightings);
    }

    pub(crate) fn is_abandoned(&self) -> bool {
        self.queue.is_closed()
    }

    pub(crate) fn update(&mut self, scene: Scene<'_>, (owner, view): (EntityId, Square)) {
        let world = scene.world;
        self.queue.clone().write(|events| {
            let mut new = Vec::new();
            if !self.needs_reset {
                self.move_view(view, events);
                self.report_blocks(scene, view, events);
                let turnover = self.entities.follow(scene, (owner, view), events);
                let gone = turnover.gone.into_iter();
                events.defer(gone.len(), gone.map(FeedEvent::EntityGone));
                new = turnover.new;
            }
            if events.len() > CAPACITY {
                events.clear();
                self.needs_reset = true;
            }
            if std::mem::take(&mut self.needs_reset) {
                events.push_back(FeedEvent::Reset(world.info.name.clone()));
                self.view = Some(view);
                self.unsent = view.chunks().collect();
                self.entities = Watch::default();
            }
            self.introduce_chunks(world, view, events);
            self.entities.introduce((scene, new), (owner, view), events);
        });
    }

    fn move_view(&mut self, view: Square, events: &mut Items<FeedEvent>) {
        if let Some(old) = self.view.replace(view).filter(|old| *old != view) {
            let left = old.minus(Some(view)).filter(|pos| !self.unsent.remove(pos));
            events.extend(left.map(FeedEvent::ChunkLeft));
            self.unsent.extend(view.minus(Some(old)));
        }
    }

    fn report_blocks(
        &mut self,
        Scene { world, changed, .. }: Scene<'_>,
        view: Square,
        events: &mut Items<FeedEvent>,
    ) {
        let is_known = |chunk| view.contains(chunk) && !self.unsent.contains(&chunk);
        let changes = changed.blocks.iter().filter(|(pos, _)| is_known(pos.chunk()));
        let changes = changes.map(|(pos, state)| FeedEvent::BlockChanged(*pos, *state));
        events.extend(changes.take(CAPACITY + 1));
        let rewritten: FxHashSet<_> = changed.chunks.iter().filter(|it| is_known(**it)).collect();
        let rewritten = rewritten.into_iter().filter_map(|pos| world.chunks.get(*pos));
        events.extend(rewritten.map(|it| FeedEvent::ChunkEntered(Box::new(it.chunk.clone()))));
    }

    fn introduce_chunks(&mut self, world: &World, view: Square, events: &mut Items<FeedEvent>) {
        if self.unsent.is_empty() {
            return;
        }
        let loaded = self.unsent.iter().filter_map(|pos| Some((*pos, world.chunks.get(*pos)?)));
        let mut ready: Vec<_> = loaded.collect();
        ready.sort_unstable_by_key(|(pos, _)| (pos.distance(view.center), pos.z, pos.x));
        for (pos, loaded) in ready.into_iter().take(INTRODUCE_BELOW.saturating_sub(events.len())) {
            self.unsent.remove(&pos);
            events.push_back(FeedEvent::ChunkEntered(Box::new(loaded.chunk.clone())));
        }
        self.unsent.shrink_to_fit();
    }
}

impl Drop for FeedState {
    fn drop(&mut self) {
        self.queue.close();
    }
}

//! Stands in for the actors around a region.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use crate::model::settings::{Clock, WorldSettings};
use crate::model::{
    Chunk, ChunkPos, DataMap, Dimension, DimensionId, Dimensions, EntityId, EntityKind, Event,
    Options, RegionId, SectionPos, Square,
};
use crate::ports::StoredChunk;
use crate::sim::chunks::LoadRequest;
use crate::sim::game::{
    Entity, Env, Game, Inbox, Input, PlaceTask, PlaceWork, PlayerState, Task, TaskHandle,
};
use crate::sim::territory::Ticket;
use crate::sim::tick::{Monitor, Output, Region, StoreUpdate, TickInput};

const DIMENSION: DimensionId = DimensionId(0);

pub(super) struct Rig(pub(super) Env);

/// What one tick has told the outside.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Ticked {
    pub(super) requested: BTreeSet<ChunkPos>,
    pub(super) loaded: Vec<ChunkPos>,
    pub(super) unloaded: BTreeSet<ChunkPos>,
    pub(super) claimed: Vec<SectionPos>,
    pub(super) released: Vec<SectionPos>,
}

pub(super) fn square(center: ChunkPos, radius: i32) -> BTreeSet<ChunkPos> {
    Square::new(center, radius).chunks().collect()
}

pub(super) fn walk(player: &Inbox, to: ChunkPos) {
    assert!(player.push(Input::Move(to.block(8, 64, 8).foot().into())));
}

impl Rig {
    pub(super) fn new(change: impl FnOnce(&mut WorldSettings)) -> Self {
        // With the digest on, storage hears of every chunk that is unloaded.
        let mut options = Options { clock: Clock::Realtime, digest: true, ..Options::default() };
        change(&mut options.world);
        let dimensions = Dimensions::new([(Dimension::OVERWORLD, Dimension::OVERWORLD.height())]);
        Self(Env::new(options, Game::new(Arc::default()), dimensions, None))
    }

    /// The sections within two of the one that has `center`.
    pub(super) fn sections(&self, center: ChunkPos) -> Vec<SectionPos> {
        self.0.shift.section(center).around(2).collect()
    }

    pub(super) fn region(&self, center: ChunkPos, clock: u64) -> Region {
        let mut region = Region::new(&self.0, self.new_id(), DIMENSION, clock, Instant::now());
        region.territory.sections.extend(self.sections(center));
        region
    }

    fn new_id(&self) -> RegionId {
        RegionId(self.0.next_number())
    }

    pub(super) fn split(&self, region: &mut Region, center: ChunkPos) -> Region {
        region.split(&self.0, &[(self.new_id(), self.sections(center))]).remove(0)
    }

    pub(super) fn join(&self, region: &mut Region, name: &str, chunk: ChunkPos) -> Arc<Inbox> {
        let (id, position) = (EntityId::of_player(name), chunk.block(8, 64, 8).foot());
        let mut entity = Entity::new(id, EntityKind::PLAYER, position, DataMap::default());
        entity.tracking.player = Some(PlayerState::new(name.into()));
        let (inbox, ticket) = (entity.tracking.inbox.clone(), entity.wanted_ticket(&self.0));
        region.incoming.push(PlaceWork::Arrival(Box::new(entity), ticket));
        inbox
    }

    pub(super) fn timer(&self, delay_ticks: u64) -> (Task, TaskHandle<()>) {
        let (promise, handle) = self.0.tasks.promise().unwrap();
        (Task::new(promise, self.0.next_sequence(), delay_ticks, |_| Some(())), handle)
    }

    pub(super) fn timer_at(&self, region: &mut Region, at: ChunkPos, ticks: u64) -> TaskHandle<()> {
        let (task, handle) = self.timer(ticks);
        region.incoming.push(PlaceWork::Task(PlaceTask { ticket: Ticket::single(at), task }));
        handle
    }

    pub(super) fn timer_on(&self, entity: &Inbox, ticks: u64) -> TaskHandle<()> {
        let (task, handle) = self.timer(ticks);
        assert!(entity.push(Input::Task(task)));
        handle
    }

    /// One tick. All the chunks that it asks for arrive before the next.
    pub(super) fn tick(&self, region: &mut Region) -> Ticked {
        let (ticked, requests) = self.tick_unanswered(region);
        requests.into_iter().for_each(|request| assert!(answer(region, request)));
        ticked
    }

    pub(super) fn tick_unanswered(&self, region: &mut Region) -> (Ticked, Vec<LoadRequest>) {
        let (time, now) = (Default::default(), Instant::now());
        let monitor = &Monitor::new(region.world.dimension, now);
        region.whole_tick(
            &self.0,
            TickInput { time, now, runner: &|| now, monitor, interval: None, last_round: None },
        );
        let Output { loads, events, updates, .. } = std::mem::take(&mut region.out);
        let unloaded = updates.into_iter().filter_map(|update| match update {
            StoreUpdate::Digest(change) => Some(change.chunk),
            _ => None,
        });
        let loaded = events.into_iter().filter_map(|event| match event {
            Event::ChunkLoaded { chunk, .. } => Some(chunk),
            _ => None,
        });
        let ticked = Ticked {
            requested: loads.iter().map(|request| request.pos).collect(),
            loaded: loaded.collect(),
            unloaded: unloaded.collect(),
            claimed: region.territory.claims.drain(..).flat_map(|(sections, _)| sections).collect(),
            released: std::mem::take(&mut region.territory.releases),
        };
        (ticked, loads)
    }

    /// Ticks until a tick does nothing.
    pub(super) fn settle(&self, region: &mut Region) {
        assert!((0..100).any(|_| self.tick(region) == Ticked::default()));
    }
}

/// Offers `region` the chunk, and says whether it took it.
pub(super) fn answer(region: &mut Region, request: LoadRequest) -> bool {
    let chunk = Chunk::empty(request.pos, Dimension::OVERWORLD.height());
    let (ticks, entities, data, foreign) = Default::default();
    let delivery = request
        .answer(StoredChunk { chunk, ticks, entities, data, foreign }, Default::default(), true)
        .unwrap();
    region.world.chunks.receive(Box::new(delivery)).is_none()
}

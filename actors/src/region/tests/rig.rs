//! Stands in for the actors around a region.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use crate::address::Inbox;
use crate::env::{DimensionId, Env, Options};
use crate::generation::LoadRequest;
use crate::ports::{ChunkDraft, GenerateError, Generator, STAGE_CACHE, Staged, StoredChunk};
use crate::post::{Input, Mail, PlaceTask};
use crate::region::{Output, Player, Region, TickInput, Ticket};
use crate::regioniser::RegionId;
use crate::settings::{Clock, WorldSettings};
use crate::task::{Task, TaskHandle};
use crate::world::{
    Chunk, ChunkPos, DataMap, Dimension, Entity, EntityId, EntityKind, SectionPos, Square,
};
use crate::{Event, Game};

const DIMENSION: DimensionId = DimensionId(0);

struct Unused;

impl Generator for Unused {
    fn name(&self) -> &str {
        "unused"
    }

    fn base(&self, _: &mut ChunkDraft<'_>) -> Result<(), GenerateError> {
        unreachable!("the rig answers every request itself")
    }
}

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
        let dimensions = vec![(
            Dimension::OVERWORLD,
            Arc::new(Staged::new(Arc::new(Unused), &Dimension::OVERWORLD, Vec::new(), STAGE_CACHE)),
        )];
        Self(Env::new(options, Game::new(Arc::default()), dimensions).unwrap())
    }

    /// The sections within two of the one that has `center`.
    pub(super) fn sections(&self, center: ChunkPos) -> Vec<SectionPos> {
        self.0.shift.section(center).around(2).collect()
    }

    pub(super) fn region(&self, center: ChunkPos, clock: u64) -> Region {
        let mut region = Region::new(self.new_id(), DIMENSION, clock, Instant::now());
        region.sections.extend(self.sections(center));
        region
    }

    fn new_id(&self) -> RegionId {
        RegionId(self.0.next_number())
    }

    pub(super) fn split(&self, region: &mut Region, center: ChunkPos) -> Region {
        region.split(&self.0, self.new_id(), self.sections(center))
    }

    pub(super) fn join(&self, region: &mut Region, name: &str, chunk: ChunkPos) -> Arc<Inbox> {
        let (id, position) = (EntityId::of_player(name), chunk.block(8, 64, 8).foot());
        let mut entity = Entity::new(id, EntityKind::PLAYER, position, DataMap::default());
        entity.tether.player = Some(Player::new(name.into()));
        let (inbox, ticket) = (entity.tether.inbox.clone(), entity.wanted_ticket(&self.0));
        region.mail.push(Mail::Arrival(Box::new(entity), ticket));
        inbox
    }

    pub(super) fn timer(&self, delay_ticks: u64) -> (Task, TaskHandle<()>) {
        let (promise, handle) = self.0.tasks.promise().unwrap();
        (Task::new(promise, self.0.next_stamp(), delay_ticks, |_| Some(())), handle)
    }

    pub(super) fn timer_at(&self, region: &mut Region, at: ChunkPos, ticks: u64) -> TaskHandle<()> {
        let (task, handle) = self.timer(ticks);
        region.mail.push(Mail::Task(PlaceTask { ticket: Ticket::single(at), task }));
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
        region.whole_tick(&self.0, TickInput { time, now, interval: None, last_round: None });
        let Output { loads, events, changes, claims, releases, .. } =
            std::mem::take(&mut region.out);
        let loaded = events.into_iter().filter_map(|event| match event {
            Event::ChunkLoaded { chunk, .. } => Some(chunk),
            _ => None,
        });
        let ticked = Ticked {
            requested: loads.iter().map(|request| request.pos).collect(),
            loaded: loaded.collect(),
            unloaded: changes.visits.iter().map(|visit| visit.chunk).collect(),
            claimed: claims.into_iter().flat_map(|(sections, _)| sections).collect(),
            released: releases,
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
    let delivery =
        request.answer(StoredChunk { chunk, ticks, entities, data, foreign }, None, true).unwrap();
    region.world.chunks.receive(Box::new(delivery)).is_none()
}

//! What the reader of a player's updates has been told, and what it must be told next.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::entity_range::EntityRange;
use super::queue::Items;
use super::shown::{Shown, difference};
use super::watch::{CAPACITY, INTRODUCE_BELOW, Watch};
use super::{
    Change, Entity, Env, PlayerUpdate, Scene, Sightings, TickChanges, Told, UpdateQueue, World,
};
use crate::model::{ChunkPos, ChunkSnapshot, DimensionId, EntityId, Motion, Square, WorldTime};
use crate::sim::chunks::ChunkCopies;

type Updates = Items<PlayerUpdate>;

/// A reader with more than this unread is behind.
const BEHIND_FROM: usize = 256;

/// How well a client knows a chunk.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Knowledge {
    /// It must be sent again.
    Outdated,
    /// Its light may be wrong.
    Blocks,
    Exact,
}

struct KnownChunk {
    knowledge: Knowledge,
    /// The round in which its blocks were sent, with all of that tick's changes in them.
    sent_in: u64,
    /// Its version when the player last set off for another region.
    version: u64,
    data: Shown,
}

/// It travels with the player.
pub(crate) struct ViewerState {
    queue: Arc<UpdateQueue>,
    /// Counts the ticks that have been told.
    round: u64,
    /// `None` until the first reset.
    dimension: Option<DimensionId>,
    view: Option<Square>,
    /// Whether no chunk of the view can be sent.
    is_complete: bool,
    /// All that are due, and maybe others. A chunk waits here until it and its neighbours are loaded.
    due: Vec<ChunkPos>,
    /// In transit a player misses changes.
    has_travelled: bool,
    chunks: FxHashMap<ChunkPos, KnownChunk>,
    entities: Watch,
    entity_range: EntityRange,
    globals: Shown,
    sequence: Option<u32>,
}

impl ViewerState {
    pub(crate) fn new(queue: Arc<UpdateQueue>) -> Box<Self> {
        Box::new(Self {
            queue,
            round: 0,
            dimension: None,
            view: None,
            is_complete: false,
            due: Vec::new(),
            has_travelled: false,
            chunks: FxHashMap::default(),
            entities: Watch::default(),
            entity_range: EntityRange::default(),
            globals: None,
            sequence: None,
        })
    }

    pub(crate) fn is_abandoned(&self) -> bool {
        self.queue.is_closed()
    }

    /// The player leaves `world` between two ticks. Chunks that are the same at the far end need
    /// not be sent again.
    pub(crate) fn set_off(&mut self, world: &World, sightings: &Sightings) {
        self.entities.set_off(sightings);
        self.entity_range.count_soon();
        if !std::mem::replace(&mut self.has_travelled, true) {
            for (pos, known) in &mut self.chunks {
                known.version = world.chunks.get(*pos).map_or(0, |loaded| loaded.version);
            }
        }
    }

    /// It lists the entities that it knows, so that it no longer depends on `sightings`.
    pub(crate) fn detach(&mut self, sightings: &Sightings) {
        self.entities.set_off(sightings);
    }

    /// Tells of a tick that has ended.
    pub(crate) fn update(
        &mut self,
        env: &Env,
        scene: Scene<'_>,
        (player, view): (&Entity, Square),
        copies: &mut ChunkCopies,
    ) -> Told {
        let Scene { world, changed, .. } = scene;
        let mut told = Told::default();
        self.queue.clone().write(|updates| {
            told.is_behind = updates.len() > BEHIND_FROM;
            let at_start = updates.added;
            self.round += 1;
            if updates.len() > CAPACITY {
                updates.clear();
                self.dimension = None;
            }
            if self.dimension != Some(world.dimension) {
                self.reset(world, updates);
            }
            self.move_view(view, updates);
            self.outdate_chunks(env, world, changed, updates);
            if !self.due.is_empty() && changed.loaded.iter().any(|pos| view.contains(*pos)) {
                self.is_complete = false;
            }
            self.send_chunks(env, (world, copies), view, updates);
            let mut gone = Vec::new();
            if scene.tells_entities {
                let before = updates.added;
                let view = env.game.visibility.entity_limits.map_or(view, |limits| {
                    let most = scene.sightings.pace.per_viewer(limits);
                    self.entity_range.within(view, scene.entities, most, self.round)
                });
                let turnover = self.entities.follow(scene, (player.id, view), updates);
                self.entities.introduce((scene, turnover.new), (player.id, view), updates);
                gone = turnover.gone;
                told.gone = gone.len();
                told.updates = updates.added - before + gone.len();
            }
            self.send_changes(env, (world, changed), (player.id, view), updates);
            updates.defer(gone.len(), gone.into_iter().map(PlayerUpdate::EntityGone));
            self.correct(world, player, updates);
            if scene.tells_entities || updates.added != at_start {
                let WorldTime { game_time, day_time, weather } = world.time;
                updates.push_back(PlayerUpdate::TickEnded {
                    tick: world.clock,
                    game_time,
                    day_time,
                    weather,
                });
            }
        });
        told
    }

    fn reset(&mut self, world: &World, updates: &mut Updates) {
        updates.push_back(PlayerUpdate::Reset(world.info.name.clone(), world.info.height));
        self.dimension = Some(world.dimension);
        self.view = None;
        self.chunks.clear();
        self.due.clear();
        self.entities = Watch::default();
        self.globals = None;
        self.sequence = None;
    }

    fn move_view(&mut self, view: Square, updates: &mut Updates) {
        let old = self.view.replace(view);
        if old == Some(view) {
            return;
        }
        let inner = |view: Square| Square::new(view.center, view.radius - 1);
        if let Some(old) = old {
            let left = old.minus(Some(view)).filter(|pos| self.chunks.remove(pos).is_some());
            updates.extend(left.map(PlayerUpdate::ChunkLeft));
            // The client hears of no torch beyond the rim.
            inner(old).minus(Some(inner(view))).for_each(|pos| self.dim(pos));
        }
        self.due.extend(view.minus(old).chain(inner(view).minus(old.map(inner))));
        updates.push_back(PlayerUpdate::ViewMoved(view.center, view.radius as u32));
        self.is_complete = false;
    }

    fn outdate_chunks(
        &mut self,
        env: &Env,
        world: &World,
        changed: &TickChanges,
        updates: &mut Updates,
    ) {
        for (_, change) in &changed.others {
            if let Change::Filled(pos) = change {
                self.outdate(*pos);
            }
        }
        if std::mem::take(&mut self.has_travelled) {
            self.is_complete = false;
            let mut versions: Vec<_> =
                self.chunks.iter().map(|(pos, it)| (*pos, it.version)).collect();
            versions.sort_unstable();
            for (pos, version) in versions {
                match world.chunks.get(pos) {
                    Some(loaded) if loaded.version == version => {
                        self.send_data(env, world, pos, updates)
                    }
                    _ => self.outdate(pos),
                }
            }
        }
    }

    /// A client does not light a chunk that it is sent, nor its neighbours from it.
    fn outdate(&mut self, chunk: ChunkPos) {
        Square::new(chunk, 1).chunks().for_each(|pos| self.dim(pos));
        self.lower_knowledge(chunk, Knowledge::Outdated);
    }

    fn dim(&mut self, pos: ChunkPos) {
        self.lower_knowledge(pos, Knowledge::Blocks);
    }

    fn lower_knowledge(&mut self, pos: ChunkPos, most: Knowledge) {
        if let Some(known) = self.chunks.get_mut(&pos).filter(|it| it.knowledge > most) {
            known.knowledge = most;
            self.due.push(pos);
            self.is_complete = false;
        }
    }

    /// Nearest first. A chunk waits for those of its neighbours that are in view.
    fn send_chunks(
        &mut self,
        env: &Env,
        (world, copies): (&World, &mut ChunkCopies),
        view: Square,
        updates: &mut Updates,
    ) {
        if std::mem::replace(&mut self.is_complete, true) {
            return;
        }
        let is_inner = |pos: ChunkPos| pos.distance(view.center) < view.radius as u32;
        let is_due = |pos: &ChunkPos| match self.chunks.get(pos).map(|known| known.knowledge) {
            None | Some(Knowledge::Outdated) => true,
            Some(Knowledge::Blocks) => is_inner(*pos),
            Some(Knowledge::Exact) => false,
        };
        let mut due = std::mem::take(&mut self.due);
        due.retain(|pos| view.contains(*pos) && is_due(pos));
        due.sort_by_key(|pos| (pos.distance(view.center), pos.z, pos.x));
        due.dedup();
        for pos in due {
            self.is_complete &= updates.len() < INTRODUCE_BELOW;
            let Some(around) = self.is_complete.then(|| world.chunks.around(pos, view)).flatten()
            else {
                self.due.push(pos);
                continue;
            };
            let chunk =
                around.middle().with_block_entities(|it| env.game.visibility.of_block_entity(it));
            let (chunks, registry) =
                ((chunk, around.neighbours(copies)), env.game.registry.clone());
            let snapshot = ChunkSnapshot::new(chunks, around.versions(), is_inner(pos), registry);
            let new =
                KnownChunk { knowledge: Knowledge::Outdated, sent_in: 0, version: 0, data: None };
            let known = self.chunks.entry(pos).or_insert(new);
            let knowledge = if is_inner(pos) { Knowledge::Exact } else { Knowledge::Blocks };
            if std::mem::replace(&mut known.knowledge, knowledge) == Knowledge::Blocks {
                updates.push_back(PlayerUpdate::ChunkRelit(snapshot));
            } else {
                known.sent_in = self.round;
                updates.push_back(PlayerUpdate::ChunkEntered(snapshot));
                self.send_data(env, world, pos, updates);
            }
        }
    }

    fn send_data(&mut self, env: &Env, world: &World, pos: ChunkPos, updates: &mut Updates) {
        if let (Some(known), Some(loaded)) = (self.chunks.get_mut(&pos), world.chunks.get(pos)) {
            let old = std::mem::replace(&mut known.data, env.game.visibility.of_data(&loaded.data));
            let changes = difference(&old, &known.data, false).into_iter();
            updates.extend(changes.map(|change| PlayerUpdate::ChunkData(pos, change)));
        }
    }

    fn is_current(&self, pos: ChunkPos) -> bool {
        let known = self.chunks.get(&pos);
        known.is_some_and(|it| it.knowledge != Knowledge::Outdated && it.sent_in != self.round)
    }

    fn send_changes(
        &mut self,
        env: &Env,
        (world, changed): (&World, &TickChanges),
        (player, view): (EntityId, Square),
        updates: &mut Updates,
    ) {
        let mut others = changed.others.iter().peekable();
        for index in 0..=changed.blocks.len() {
            while let Some((_, change)) =
                others.next_if(|(blocks_before, _)| *blocks_before == index)
            {
                match change {
                    Change::BlockEntity(pos, entity) if self.is_current(pos.chunk()) => {
                        updates.push_back(PlayerUpdate::BlockEntityChanged(*pos, entity.clone()));
                    }
                    Change::ChunkData(pos) => self.send_data(env, world, *pos, updates),
                    Change::Told(to, event) if *to == player => {
                        updates.push_back(PlayerUpdate::Event(event.clone()));
                    }
                    Change::Announced(pos, event) if view.contains(*pos) => {
                        updates.push_back(PlayerUpdate::Event(event.clone()));
                    }
                    _ => {}
                }
            }
            match changed.blocks.get(index) {
                // One tick may bring more than a reader can be left with. Whole chunks are fewer.
                Some((pos, _)) if updates.len() >= CAPACITY => self.outdate(pos.chunk()),
                Some((pos, state)) if self.is_current(pos.chunk()) => {
                    updates.push_back(PlayerUpdate::BlockChanged(*pos, *state));
                }
                _ => {}
            }
        }
    }

    fn correct(&mut self, world: &World, player: &Entity, updates: &mut Updates) {
        let changes = difference(&self.globals, &world.globals.shown, false);
        updates.extend(changes.into_iter().map(PlayerUpdate::GlobalData));
        self.globals = world.globals.shown.clone();
        let sequence = player.tracking.player().map_or(0, |it| it.sequence);
        // Until it has landed, a player who is bound for the surface has no height to tell.
        if !player.tracking.on_surface && self.sequence.replace(sequence) != Some(sequence) {
            let (position, Motion { facing, velocity }) = (player.position, player.motion);
            updates.push_back(PlayerUpdate::Corrected { sequence, position, facing, velocity });
        }
    }
}

impl Drop for ViewerState {
    fn drop(&mut self) {
        self.queue.close();
    }
}

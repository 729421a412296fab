//! An entity in the world, with the part of it that only the engine sees.

use std::sync::Arc;
use std::time::Duration;

use sync_wrapper::SyncWrapper;

use super::handle::Promise;
use super::shown::Shown;
use super::{Env, FeedState, Inbox, Task, TaskError, ViewerState};
use crate::model::settings::TICKS_PER_SECOND;
use crate::model::{
    CauseKind, ChunkPos, DataMap, DimensionId, EntityId, EntityKind, EntityView, Facing, Motion,
    Position, RegionId, Spot, Vector,
};
use crate::ports::{StoredEntity, StoredPlayer};
use crate::sim::territory::{Ticket, TicketHolder};

/// A thing in the world that moves, as its own systems and tasks see it.
pub struct Entity {
    pub(crate) id: EntityId,
    pub(crate) kind: EntityKind,
    pub(crate) position: Position,
    pub(crate) motion: Motion,
    pub(crate) data: DataMap,
    pub(crate) tracking: Tracking,
}

impl Entity {
    pub(crate) fn new(id: EntityId, kind: EntityKind, position: Position, data: DataMap) -> Self {
        Self { id, kind, position, motion: Motion::default(), data, tracking: Tracking::default() }
    }

    /// Its UUID.
    #[inline]
    pub fn id(&self) -> EntityId {
        self.id
    }

    /// What it is.
    #[inline]
    pub fn kind(&self) -> EntityKind {
        self.kind
    }

    /// Its name, if it is a player.
    pub fn name(&self) -> Option<&Arc<str>> {
        self.tracking.player().map(|player| &player.name)
    }

    /// Where its feet are.
    #[inline]
    pub fn position(&self) -> Position {
        self.position
    }

    /// Moves it. A move that ends out of the caller's reach, or in a chunk that is not loaded, is
    /// undone when the call returns: that takes a teleport.
    #[inline]
    pub fn set_position(&mut self, position: Position) {
        self.position = position;
    }

    /// Where it looks.
    #[inline]
    pub fn facing(&self) -> Facing {
        self.motion.facing
    }

    /// Turns it. Angles that are not finite are ignored.
    #[inline]
    pub fn set_facing(&mut self, facing: Facing) {
        if facing.is_finite() {
            self.motion.facing = facing;
        }
    }

    /// In blocks a tick. The engine keeps it and tells viewers, and moves nothing by it: that is
    /// for a system, with [`Context::slide`](super::Context::slide), or for a player's client.
    #[inline]
    pub fn velocity(&self) -> Vector {
        self.motion.velocity
    }

    /// Sets its velocity, unless that is not finite. For a player this is a correction, as a change
    /// of position or facing is: the client's moves are ignored until it has heard of it.
    #[inline]
    pub fn set_velocity(&mut self, velocity: Vector) {
        if velocity.is_finite() {
            self.motion.velocity = velocity;
            self.overrule_client();
        }
    }

    /// Its typed data.
    #[inline]
    pub fn data(&self) -> &DataMap {
        &self.data
    }

    /// Its typed data.
    #[inline]
    pub fn data_mut(&mut self) -> &mut DataMap {
        self.tracking.data_loans = self.tracking.data_loans.wrapping_add(1);
        self.data.lend()
    }

    #[inline]
    pub(crate) fn view(&self) -> EntityView {
        let Motion { facing, velocity } = self.motion;
        EntityView { id: self.id, kind: self.kind, position: self.position, facing, velocity }
    }
}

/// Where a player's client says that the player is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClientMove {
    /// That of the last [correction](super::PlayerUpdate::Corrected) that the client has heard of.
    pub sequence: u32,
    /// Where the player's feet are.
    pub position: Position,
    /// Where they look.
    pub facing: Facing,
    /// In blocks a tick.
    pub velocity: Vector,
}

/// All of an entity that a game can change.
pub(crate) struct Checkpoint {
    position: Position,
    motion: Motion,
    data: DataMap,
    data_loans: u32,
}

/// What the engine keeps with an entity.
#[derive(Default)]
pub(crate) struct Tracking {
    pub(crate) inbox: Arc<Inbox>,
    pub(crate) tasks: SyncWrapper<Vec<Task>>,
    /// A player always has one. Another entity has one only while it lands.
    pub(crate) ticket: Option<Ticket>,
    /// It has been put somewhere, and that chunk has not been seen loaded yet.
    pub(crate) landing: bool,
    /// What its inbox says, so that a walk need not lock that.
    is_in_transit: bool,
    /// Its height is to be taken from the chunk when it lands.
    pub(crate) on_surface: bool,
    /// The teleports that end when it lands.
    pub(crate) teleports: Vec<Promise<()>>,
    /// Whether the store may have a record of it, which its despawning must remove.
    pub(crate) was_stored: bool,
    pub(crate) player: Option<Box<PlayerState>>,
    /// What clients may know of its data, as of the last tick in which any could see it.
    pub(crate) shown: Shown,
    /// Counts the calls of `data_mut`.
    data_loans: u32,
}

impl Tracking {
    pub(crate) fn set_in_transit(&mut self, is_in_transit: bool) {
        self.is_in_transit = is_in_transit;
        self.inbox.set_in_transit(is_in_transit);
    }

    #[inline]
    pub(crate) fn end_transit(&mut self) {
        if self.is_in_transit {
            self.set_in_transit(false);
        }
    }

    #[inline]
    pub(crate) fn player(&self) -> Option<&PlayerState> {
        self.player.as_deref()
    }
}

pub(crate) struct PlayerState {
    pub(crate) name: Arc<str>,
    pub(crate) region: Option<RegionId>,
    pub(crate) feed: Option<Box<FeedState>>,
    pub(crate) viewer: Option<Box<ViewerState>>,
    /// `None` follows the world's settings.
    pub(crate) view_distance: Option<u8>,
    /// The column in which it was last put on the surface, its chunk's version, and its height.
    pub(crate) last_surface: Option<((i32, i32), u64, i32)>,
    /// Counts the corrections.
    pub(crate) sequence: u32,
    /// What the client knows, once it has heard of the last of them. `None` if another is due.
    agreed: Option<(Position, Facing)>,
    /// Where it was when the chunks around it were last promoted.
    pub(crate) promoted_at: Option<(DimensionId, ChunkPos)>,
    pub(crate) measured_ticks: u64,
    pub(crate) measured_time: Duration,
}

impl PlayerState {
    pub(crate) fn new(name: Arc<str>) -> Box<Self> {
        Box::new(Self {
            name,
            region: None,
            feed: None,
            viewer: None,
            view_distance: None,
            last_surface: None,
            sequence: 0,
            agreed: None,
            promoted_at: None,
            measured_ticks: 0,
            measured_time: Duration::ZERO,
        })
    }

    /// The mean tick rate of the regions that the player has been in.
    pub(crate) fn tps(&self) -> Option<f64> {
        let rate = self.measured_ticks as f64 / self.measured_time.as_secs_f64();
        (!self.measured_time.is_zero()).then(|| rate.min(TICKS_PER_SECOND as f64))
    }
}

impl Entity {
    /// Puts the entity at `spot`. Its ticket must follow before the tick goes on.
    pub(crate) fn place(&mut self, spot: Spot) {
        self.position = spot.or_height(self.position.y);
        self.tracking.landing = true;
        self.tracking.on_surface = spot.y.is_none();
        self.overrule_client();
    }

    /// Whether it is no player, and has tasks or is landing.
    pub(crate) fn is_busy_other(&mut self) -> bool {
        let Tracking { player, landing, tasks, .. } = &mut self.tracking;
        player.is_none() && (*landing || !tasks.get_mut().is_empty())
    }

    #[inline]
    fn overrule_client(&mut self) {
        if let Some(player) = &mut self.tracking.player {
            player.agreed = None;
        }
    }

    /// Counts a correction, if the server has moved, turned or pushed this player since the last.
    pub(crate) fn note_correction(&mut self) {
        let now = Some((self.position, self.motion.facing));
        if let Some(player) = self.tracking.player.as_mut().filter(|it| it.agreed != now) {
            player.agreed = now;
            player.sequence = player.sequence.wrapping_add(1);
        }
    }

    /// Takes over a client's move, unless it was made before the last correction, or the player is
    /// still to be put on the surface.
    pub(crate) fn follow_client(
        &mut self,
        ClientMove { sequence, position, facing, velocity }: ClientMove,
    ) {
        self.note_correction();
        let is_current = self.tracking.player().is_some_and(|player| player.sequence == sequence);
        if is_current && !self.tracking.on_surface {
            self.place(position.into());
            self.motion = Motion { facing, velocity };
        }
        if let Some(player) = &mut self.tracking.player {
            player.agreed = Some((self.position, self.motion.facing));
        }
    }

    /// Its dimension is being removed. Returns where it goes instead.
    pub(crate) fn evict(&mut self) -> DimensionId {
        self.place(Spot::surface(self.position.x, self.position.z));
        let teleports = self.tracking.teleports.drain(..);
        teleports.for_each(|promise| promise.finish(Err(TaskError::DimensionRemoved)));
        DimensionId::OVERWORLD
    }

    pub(crate) fn checkpoint(&mut self) -> Checkpoint {
        let (data, data_loans) = (self.data.copy(), self.tracking.data_loans);
        Checkpoint { position: self.position, motion: self.motion, data, data_loans }
    }

    pub(crate) fn restore(
        &mut self,
        Checkpoint { position, motion, data, data_loans }: Checkpoint,
    ) {
        self.position = position;
        self.motion = motion;
        // The copy lacks what serde skips.
        if data_loans != self.tracking.data_loans {
            self.data.restore(data);
        }
    }

    /// Where another entity must go to be where this one is.
    pub(crate) fn spot(&self) -> Spot {
        match self.tracking.on_surface {
            true => Spot::surface(self.position.x, self.position.z),
            false => self.position.into(),
        }
    }

    /// The ticket that the entity needs where it is now.
    pub(crate) fn wanted_ticket(&self, env: &Env) -> Ticket {
        match self.tracking.player() {
            Some(player) => {
                let usual = Ticket::player(self.position.chunk(), &env.world);
                player.view_distance.map_or(usual, |distance| usual.with_view(distance))
            }
            None => Ticket::single(self.position.chunk()),
        }
    }

    pub(crate) fn stored(&mut self) -> StoredEntity {
        let stored = StoredEntity::new(self.id, self.kind, self.position, self.data.encode());
        StoredEntity { motion: self.motion, ..stored }
    }

    /// Takes the entity out of the world, and tells all who wait for it why.
    pub(crate) fn retire(&mut self, env: &Env, why: &TaskError) {
        env.inboxes.remove(self.id, why);
        self.tracking.tasks.get_mut().drain(..).for_each(|task| task.fail(why.clone()));
        self.tracking.teleports.drain(..).for_each(|promise| promise.finish(Err(why.clone())));
    }

    /// The record of a player who is in `dimension`, or on the way there.
    pub(crate) fn stored_player(
        &mut self,
        env: &Env,
        dimension: DimensionId,
    ) -> Option<StoredPlayer> {
        let (name, dimension) = (self.name()?.clone(), env.dimensions.name(dimension));
        Some(StoredPlayer { name, dimension, entity: self.stored(), run: env.run(), tps: None })
    }

    /// The entity where it stands, with `ticket`.
    pub(crate) fn holder(&self, ticket: Ticket) -> TicketHolder {
        ticket.holder_at(self.position, self.name())
    }

    /// How it has come to where it is.
    pub(crate) fn movement(&self) -> CauseKind {
        match self.tracking.player() {
            Some(player) if player.region.is_none() => CauseKind::Joined,
            _ if self.tracking.teleports.is_empty() => CauseKind::Moved,
            _ => CauseKind::Teleported,
        }
    }
}

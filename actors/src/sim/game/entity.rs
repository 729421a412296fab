//! An entity in the world, with the part of it that only the engine sees.

use std::sync::Arc;
use std::time::Duration;

use super::handle::Promise;
use super::{Env, FeedState, Inbox, Task, TaskError};
use crate::model::settings::TICKS_PER_SECOND;
use crate::model::{
    CauseKind, ChunkPos, DataMap, DimensionId, EntityId, EntityKind, EntityView, Position,
    RegionId, Spot,
};
use crate::ports::{StoredEntity, StoredPlayer};
use crate::sim::territory::{Ticket, TicketHolder};

/// A thing in the world that moves, as its own systems and tasks see it.
pub struct Entity {
    pub(crate) id: EntityId,
    pub(crate) kind: EntityKind,
    pub(crate) position: Position,
    pub(crate) data: DataMap,
    pub(crate) tracking: Tracking,
}

impl Entity {
    pub(crate) fn new(id: EntityId, kind: EntityKind, position: Position, data: DataMap) -> Self {
        Self { id, kind, position, data, tracking: Tracking::default() }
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

    /// Its typed data.
    #[inline]
    pub fn data(&self) -> &DataMap {
        &self.data
    }

    /// Its typed data.
    #[inline]
    pub fn data_mut(&mut self) -> &mut DataMap {
        &mut self.data
    }

    #[inline]
    pub(crate) fn view(&self) -> EntityView {
        EntityView { id: self.id, kind: self.kind, position: self.position }
    }
}

/// What the engine keeps with an entity.
#[derive(Default)]
pub(crate) struct Tracking {
    pub(crate) inbox: Arc<Inbox>,
    pub(crate) tasks: Vec<Task>,
    /// A player always has one. Another entity has one only while it lands.
    pub(crate) ticket: Option<Ticket>,
    /// It has been put somewhere, and that chunk has not been seen loaded yet.
    pub(crate) landing: bool,
    /// Its height is to be taken from the chunk when it lands.
    pub(crate) on_surface: bool,
    /// The teleports that end when it lands.
    pub(crate) teleports: Vec<Promise<()>>,
    /// Whether the store may have a record of it, which its despawning must remove.
    pub(crate) was_stored: bool,
    pub(crate) player: Option<Box<PlayerState>>,
}

impl Tracking {
    #[inline]
    pub(crate) fn player(&self) -> Option<&PlayerState> {
        self.player.as_deref()
    }
}

pub(crate) struct PlayerState {
    pub(crate) name: Arc<str>,
    pub(crate) region: Option<RegionId>,
    pub(crate) feed: Option<FeedState>,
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
        match self.tracking.player {
            Some(_) => Ticket::player(self.position.chunk(), &env.world),
            None => Ticket::single(self.position.chunk()),
        }
    }

    pub(crate) fn stored(&mut self) -> StoredEntity {
        let kind = self.kind.name().to_owned();
        StoredEntity { id: self.id, kind, position: self.position, data: self.data.encode() }
    }

    /// Takes the entity out of the world, and tells all who wait for it why.
    pub(crate) fn retire(&mut self, env: &Env, why: &TaskError) {
        env.inboxes.remove(self.id, why);
        self.tracking.tasks.drain(..).for_each(|task| task.fail(why.clone()));
        self.tracking.teleports.drain(..).for_each(|promise| promise.finish(Err(why.clone())));
    }

    /// The record of a player who is in `dimension`, or on the way there.
    pub(crate) fn stored_player(
        &mut self,
        env: &Env,
        dimension: DimensionId,
    ) -> Option<StoredPlayer> {
        let (name, dimension) = (self.name()?.clone(), env.dimensions.name(dimension).clone());
        let player = StoredPlayer::new(name, dimension, self.position, self.data.encode());
        Some(StoredPlayer { run: env.run(), ..player })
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

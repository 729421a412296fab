//! The part of an entity that only the engine sees.

use std::sync::Arc;
use std::time::Duration;

use super::Ticket;
use super::feed::Viewer;
use crate::address::Inbox;
use crate::env::{DimensionId, Env};
use crate::ports::{StoredEntity, StoredPlayer};
use crate::regioniser::RegionId;
use crate::settings::TICKS_PER_SECOND;
use crate::task::{Promise, Task, TaskError};
use crate::world::{ChunkPos, Dimension, Entity, Spot};

#[derive(Default)]
pub(crate) struct Tether {
    pub(crate) inbox: Arc<Inbox>,
    pub(super) tasks: Vec<Task>,
    /// A player always has one. Another entity has one only while it lands.
    pub(super) ticket: Option<Ticket>,
    /// It has been put somewhere, and that chunk has not been seen loaded yet.
    pub(super) landing: bool,
    /// Its height is to be taken from the chunk when it lands.
    pub(super) on_surface: bool,
    /// The teleports that end when it lands.
    pub(super) teleports: Vec<Promise<()>>,
    /// Whether the store may have a record of it, which its despawning must remove.
    pub(super) was_stored: bool,
    pub(crate) player: Option<Box<Player>>,
}

impl Tether {
    #[inline]
    pub(crate) fn player(&self) -> Option<&Player> {
        self.player.as_deref()
    }
}

pub(crate) struct Player {
    pub(crate) name: Arc<str>,
    pub(super) region: Option<RegionId>,
    pub(super) viewer: Option<Viewer>,
    /// Where it was when the chunks around it were last promoted.
    pub(super) promoted_at: Option<(DimensionId, ChunkPos)>,
    pub(super) measured_ticks: u64,
    pub(super) measured_time: Duration,
}

impl Player {
    pub(crate) fn new(name: Arc<str>) -> Box<Self> {
        let measured_time = Duration::ZERO;
        Box::new(Self {
            name,
            region: None,
            viewer: None,
            promoted_at: None,
            measured_ticks: 0,
            measured_time,
        })
    }
}

/// A player who has left the world.
pub(crate) struct Departed {
    pub(crate) player: StoredPlayer,
    pub(crate) tps: Option<f64>,
}

impl Entity {
    /// Puts the entity at `spot`. Its ticket must follow before the tick goes on.
    pub(crate) fn place(&mut self, spot: Spot) {
        self.position = spot.or_height(self.position.y);
        (self.tether.landing, self.tether.on_surface) = (true, spot.y.is_none());
    }

    /// Where another entity must go to be where this one is.
    pub(super) fn spot(&self) -> Spot {
        match self.tether.on_surface {
            true => Spot::surface(self.position.x, self.position.z),
            false => self.position.into(),
        }
    }

    /// The ticket that the entity needs where it is now.
    pub(crate) fn wanted_ticket(&self, env: &Env) -> Ticket {
        match self.tether.player {
            Some(_) => Ticket::player(self.position.chunk(), &env.world),
            None => Ticket::single(self.position.chunk()),
        }
    }

    pub(super) fn stored(&self) -> StoredEntity {
        let (kind, data) = (self.kind.name().to_owned(), self.data.encode());
        StoredEntity { id: self.id, kind, position: self.position, data }
    }

    /// Takes the entity out of the world, and tells all who wait for it why.
    pub(super) fn retire(&mut self, env: &Env, why: &TaskError) {
        env.addresses.remove(self.id, why);
        self.tether.tasks.drain(..).for_each(|task| task.fail(why.clone()));
        self.tether.teleports.drain(..).for_each(|promise| promise.finish(Err(why.clone())));
    }

    pub(super) fn stored_player(&self, dimension: &Dimension) -> Option<StoredPlayer> {
        Some(StoredPlayer {
            name: self.name()?.clone(),
            dimension: dimension.clone(),
            entity: self.stored(),
        })
    }

    pub(super) fn departed(&self, dimension: &Dimension) -> Option<Departed> {
        let player = self.tether.player()?;
        let rate = player.measured_ticks as f64 / player.measured_time.as_secs_f64();
        let tps = (!player.measured_time.is_zero()).then(|| rate.min(TICKS_PER_SECOND as f64));
        Some(Departed { player: self.stored_player(dimension)?, tps })
    }
}

//! A player's handle.

use std::sync::Arc;

use super::Connection;
use crate::model::settings::{MAX_VIEW_DISTANCE, within};
use crate::model::{Dimension, EntityId, Error, Spot};
use crate::sim::game::{
    ClientMove, EntityScheduler, Feed, Inbox, Input, NewSettings, PlayerUpdates, Sender, TaskHandle,
};

/// A player who has joined. Clones stand for the same visit, which lasts until [`Self::leave`].
///
/// What is sent to a player reaches its region in order. Moves, teleports and the leave apply at
/// the start of a tick, and that tick's tasks run after them.
#[derive(Clone)]
pub struct Player {
    pub(super) connection: Arc<Connection>,
    pub(super) id: EntityId,
    pub(super) inbox: Arc<Inbox>,
}

impl Player {
    /// The player's UUID, which follows from the name.
    pub fn id(&self) -> EntityId {
        self.id
    }

    fn send(&self, input: Input) -> Result<(), Error> {
        self.connection.lifecycle.check_running()?;
        if self.inbox.push(input) { Ok(()) } else { Err(Error::PlayerLeft) }
    }

    /// Moves the player within its dimension, however far, and whatever the game has done to them.
    /// For what a client reports, use [`Self::report_move`].
    ///
    /// # Errors
    /// If the place is not in the world, the player has left, or the engine has shut down.
    pub fn move_to(&self, spot: impl Into<Spot>) -> Result<(), Error> {
        let spot = spot.into();
        if spot.is_in_bounds() { self.send(Input::Move(spot)) } else { Err(Error::OutOfBounds) }
    }

    /// Moves the player as their client says, unless the server has moved, turned or pushed them
    /// since the correction that the client has last heard of. It checks no speed and no walls.
    ///
    /// # Errors
    /// As for [`Self::move_to`], and if an angle or the velocity is not finite.
    pub fn report_move(&self, reported: ClientMove) -> Result<(), Error> {
        let ClientMove { position, facing, velocity, .. } = reported;
        if !(position.is_in_bounds() && facing.is_finite() && velocity.is_finite()) {
            return Err(Error::OutOfBounds);
        }
        self.send(Input::ClientMove(Box::new(reported)))
    }

    /// From the next tick on, loads and sends the chunks this near, in place of the world's
    /// `view_distance`. Chunks are simulated no further than that either.
    ///
    /// # Errors
    /// If it is over 32, the player has left, or the engine has shut down.
    pub fn set_view_distance(&self, chunks: u32) -> Result<(), Error> {
        let view_distance = Some(check_view_distance(chunks)?);
        self.connection.lifecycle.check_running()?;
        let is_there = self.inbox.set(NewSettings { view_distance, ..NewSettings::default() });
        if is_there { Ok(()) } else { Err(Error::PlayerLeft) }
    }

    /// Moves the player to any dimension. The handle finishes when it is in a loaded chunk there.
    ///
    /// # Errors
    /// As for [`Self::move_to`], and if the task queue is full.
    pub fn teleport(
        &self,
        dimension: &Dimension,
        spot: impl Into<Spot>,
    ) -> Result<TaskHandle<()>, Error> {
        let spot = spot.into();
        let dimension = self.connection.env.dimensions.locate(dimension, spot.is_in_bounds())?;
        let (promise, handle) = self.connection.env.tasks.promise()?;
        self.send(Input::Teleport(dimension, spot, promise)).map(|()| handle)
    }

    /// Schedules work on the player, such as what its client has asked for.
    pub fn tasks(&self) -> EntityScheduler<'_> {
        EntityScheduler { sender: Sender::Visit(&*self.connection, &self.inbox), id: self.id }
    }

    /// Opens the stream of all that the player's client must be told, from the next tick on. It
    /// ends any earlier one.
    pub fn updates(&self) -> PlayerUpdates {
        let (updates, queue) = PlayerUpdates::open();
        self.connection.watch_feed(&queue);
        self.inbox.set(NewSettings { updates: Some(queue), ..NewSettings::default() });
        updates
    }

    /// As [`Self::updates`], for a plainer stream with only blocks and positions. Its chunks have
    /// their block entities whole, private parts too.
    pub fn feed(&self) -> Feed {
        let (feed, queue) = Feed::open();
        self.connection.watch_feed(&queue);
        self.inbox.set(NewSettings { feed: Some(queue), ..NewSettings::default() });
        feed
    }

    /// Takes the player out of the world at the start of its next tick. Its data is kept for its
    /// next join, and its waiting tasks end with [`TargetGone`](crate::sim::game::TaskError::TargetGone).
    pub fn leave(&self) {
        self.inbox.push(Input::Leave);
    }
}

pub(super) fn check_view_distance(chunks: u32) -> Result<u8, Error> {
    within("view_distance", chunks, 0, MAX_VIEW_DISTANCE)?;
    Ok(chunks as u8)
}

impl std::fmt::Debug for Player {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Player").field(&self.id).finish()
    }
}

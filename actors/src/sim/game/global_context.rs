//! What a global task can see and ask for.

use std::sync::Arc;

use super::{
    BackgroundScheduler, EntityScheduler, Env, GlobalScheduler, PlaceScheduler, Sender, SentWork,
};
use crate::model::{BlockPos, Dimension, EntityId, TICKS_PER_DAY, Weather, WorldTime};

/// A global task's window on the world: the time, the weather and who is online.
pub struct GlobalContext<'a> {
    pub(crate) env: &'a Env,
    pub(crate) time: &'a mut WorldTime,
    /// Gives the names of those who are online, in order.
    pub(crate) online: &'a (dyn Fn() -> Vec<Arc<str>> + Sync),
    pub(crate) sent: &'a mut SentWork,
}

impl GlobalContext<'_> {
    /// The ticks since the world began.
    pub fn game_time(&self) -> u64 {
        self.time.game_time
    }

    /// The time of day, from 0 to 23,999 ticks. 0 is sunrise.
    pub fn day_time(&self) -> u32 {
        self.time.day_time
    }

    /// Sets the time of day.
    pub fn set_day_time(&mut self, ticks: u32) {
        self.time.day_time = ticks % TICKS_PER_DAY;
    }

    /// The weather.
    pub fn weather(&self) -> Weather {
        self.time.weather
    }

    /// Sets the weather. It is drawn anew every 6,000 ticks of game time.
    pub fn set_weather(&mut self, weather: Weather) {
        self.time.weather = weather;
    }

    /// The name and id of each player who is online, in order of name.
    pub fn players(&self) -> Vec<(Arc<str>, EntityId)> {
        (self.online)().into_iter().map(|name| (name.clone(), EntityId::of_player(&name))).collect()
    }

    fn sender(&mut self) -> Sender<'_> {
        Sender::Inside(self.env, self.sent)
    }

    /// Schedules work at a place.
    pub fn at(&mut self, dimension: &Dimension, pos: BlockPos) -> PlaceScheduler<'_> {
        PlaceScheduler { sender: self.sender(), dimension: dimension.clone(), pos }
    }

    /// Schedules work on an entity, or teleports it.
    pub fn on_entity(&mut self, id: EntityId) -> EntityScheduler<'_> {
        EntityScheduler { sender: self.sender(), id }
    }

    /// Schedules work in a later global tick.
    pub fn global(&mut self) -> GlobalScheduler<'_> {
        GlobalScheduler { sender: self.sender() }
    }

    /// Schedules a future.
    pub fn background(&mut self) -> BackgroundScheduler<'_> {
        BackgroundScheduler { sender: self.sender() }
    }
}

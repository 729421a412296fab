//! What a global task can see and ask for.

use std::sync::Arc;

use super::{
    BackgroundScheduler, EntityScheduler, Env, GlobalScheduler, PlaceScheduler, Sender, SentWork,
    TaskError, TaskHandle, Work,
};
use crate::model::settings::MAX_ADDED_DIMENSIONS;
use crate::model::{
    BlockPos, DataMap, Dimension, DimensionId, EntityId, Error, TICKS_PER_DAY, Weather, WorldTime,
};
use crate::ports::{Generators, LetterId};

/// A global task's window on the world: the time, the weather, who is online, the global data and
/// the dimensions.
pub struct GlobalContext<'a> {
    pub(crate) env: &'a Env,
    pub(crate) time: &'a mut WorldTime,
    /// Gives the names of those who are online, in order.
    pub(crate) online: &'a (dyn Fn() -> Vec<Arc<str>> + Sync),
    pub(crate) data: &'a mut DataMap,
    /// Once the call may have changed the data, what that goes back to if it fails.
    pub(crate) data_before: Option<DataMap>,
    pub(crate) generators: &'a Generators,
    pub(crate) out: &'a mut GlobalOutput,
    /// Why the call must be undone.
    pub(crate) refusal: Option<Box<TaskError>>,
}

/// What the global tasks of one tick have asked for.
#[derive(Default)]
pub(crate) struct GlobalOutput {
    pub(crate) sent: SentWork,
    pub(crate) received: Vec<LetterId>,
    /// They are in the table already, so that the same task can send work there.
    pub(crate) added: Vec<DimensionId>,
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

    /// The world's own typed data, such as a scoreboard. Regions [read a copy](super::Context::global_data).
    pub fn data(&self) -> &DataMap {
        self.data
    }

    /// The world's own typed data. What a tick changes is saved at once, with the messages that it
    /// sends and accepts, and the dimensions that it adds and removes. A task that fails changes nothing.
    pub fn data_mut(&mut self) -> &mut DataMap {
        self.data_before.get_or_insert_with(|| self.data.copy());
        self.data.lend()
    }

    /// The dimensions that there are, without those that are being removed.
    pub fn dimensions(&self) -> Vec<Dimension> {
        let mut open = self.env.dimensions.open();
        open.retain(|name| self.locate(name).is_ok());
        open
    }

    /// A removal that this tick has asked for counts as begun.
    fn locate(&self, dimension: &Dimension) -> Result<DimensionId, Error> {
        let id = self.env.dimensions.locate(dimension, true)?;
        let mut asked = self.out.sent.work.iter();
        match asked.any(|(_, work)| matches!(work, Work::Close(closed, _) if *closed == id)) {
            true => Err(Error::UnknownDimension(dimension.clone())),
            false => Ok(id),
        }
    }

    /// Makes a dimension from the template of its namespace. It can be used at once, and is there
    /// again when the world is next opened.
    ///
    /// # Errors
    /// If the name is taken or has no template, the template panics, or there are too many.
    pub fn add_dimension(&mut self, dimension: &Dimension) -> Result<(), Error> {
        let dimensions = &self.env.dimensions;
        if dimensions.find(dimension).is_some() {
            return Err(Error::DimensionExists(dimension.clone()));
        }
        if dimensions.added_count() >= MAX_ADDED_DIMENSIONS {
            return Err(Error::TooManyDimensions);
        }
        let id = dimensions.next_id();
        self.generators.insert(id, self.env.game.instantiate(dimension, self.env.stage_cache)?);
        dimensions.add(dimension);
        self.out.added.push(id);
        Ok(())
    }

    /// Removes an added dimension with all that is in it, from the store too. Players who are still
    /// there when the work sent before this has arrived go to the overworld's surface, at the same
    /// x and z. The handle finishes once the chunks have unloaded and the name is free.
    ///
    /// # Errors
    /// If there is no such dimension, it is being removed or is one of the builder's, or the task queue is full.
    pub fn remove_dimension(&mut self, dimension: &Dimension) -> Result<TaskHandle<()>, Error> {
        let id = self.locate(dimension)?;
        if self.env.dimensions.is_fixed(id) {
            return Err(Error::NoTemplate(dimension.clone()));
        }
        self.sender().send(|promise, _| Work::Close(id, promise))
    }

    fn sender(&mut self) -> Sender<'_> {
        Sender::Inside(self.env, &mut self.out.sent)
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

//! Dimensions that come and go.
//!
//! A removal has three steps. The dimension *closes*: its regions send their players away and drop
//! their tickets, and so end by the usual rules. Then its regioniser ends. Then the store deletes it.

use std::collections::BTreeMap;

use super::Global;
use crate::model::{Dimension, DimensionId, Error, Event, Standing};
use crate::sim::game::{PlaceWork, Promise, TaskError, Work};
use crate::sim::protocol::{
    Address, LodMessage, Machine, Message, Outbox, Output, RegioniserMessage, StorageMessage,
};
use crate::sim::territory::Request;
use crate::sim::tick::StoreUpdate;

/// Makes the regioniser of a dimension, whose regions may have to wait to be told to tick.
pub(crate) type MakeRegioniser = Box<dyn Fn(DimensionId, bool) -> Box<dyn Machine> + Send>;

pub(crate) struct AddedDimensions {
    pub(crate) make_regioniser: MakeRegioniser,
    /// As they are stored, each with whether it is being removed. Those for which this game has no
    /// template are only here.
    pub(crate) stored: BTreeMap<Dimension, bool>,
    /// Those that are closing, with who waits for their removal.
    pub(crate) closing: BTreeMap<DimensionId, Vec<Promise<()>>>,
}

impl Global {
    pub(super) fn start_dimension(&mut self, id: DimensionId, out: &mut Outbox) {
        let machine = (self.dimensions.make_regioniser)(id, self.is_stepping);
        out.push(Output::Start(Address::Regioniser(id), machine));
    }

    /// Takes a dimension out of the tables, and frees its name.
    pub(super) fn forget_dimension(&self, id: DimensionId) {
        self.env.dimensions.remove(id);
        self.generators.remove(id);
    }

    pub(super) fn close_dimension(&mut self, id: DimensionId, promise: Promise<()>) {
        let info = self.env.dimensions.info(id);
        if info.standing() == Standing::Open {
            info.set_standing(Standing::Closing);
        } else if !self.dimensions.closing.contains_key(&id) {
            return promise.finish(Ok(()));
        }
        self.dimensions.closing.entry(id).or_default().push(promise);
    }

    /// False if no dimension is closing.
    pub(super) fn end_empty_dimensions(&self, out: &mut Outbox) -> bool {
        let ids = self.dimensions.closing.keys();
        let closing = ids.filter(|id| self.env.dimensions.standing(**id) == Standing::Closing);
        out.extend(closing.map(|id| Message::Regioniser(*id, RegioniserMessage::EndIfEmpty)));
        !self.dimensions.closing.is_empty()
    }

    pub(super) fn delete_dimension(&mut self, id: DimensionId, out: &mut Outbox) {
        let info = self.env.dimensions.info(id);
        info.set_standing(Standing::Closed);
        self.dimensions.stored.remove(&info.name);
        let globals = self.env.durable.then(|| StoreUpdate::Globals(self.stored_globals()));
        let updates = globals.into_iter().chain([StoreUpdate::DimensionRemoved]).collect();
        out.send(StorageMessage::Update(id, updates));
        out.send(LodMessage::DimensionRemoved(id));
    }

    pub(super) fn finish_removal(&mut self, id: DimensionId, out: &mut Outbox) {
        out.emit(Event::DimensionRemoved { dimension: self.env.dimensions.name(id) });
        self.forget_dimension(id);
        let promises = self.dimensions.closing.remove(&id).unwrap_or_default();
        out.call(|| promises.into_iter().for_each(|promise| promise.finish(Ok(()))));
    }

    /// Sends `message` again if its regioniser has started since, and else answers in its stead.
    pub(super) fn rescue(&mut self, id: DimensionId, message: RegioniserMessage, out: &mut Outbox) {
        match message {
            _ if self.is_closed => {}
            _ if self.env.dimensions.is_fixed(id) => {}
            message if self.env.dimensions.standing(id) != Standing::Closed => {
                out.send(Message::Regioniser(id, message));
            }
            RegioniserMessage::Request(Request::Work(PlaceWork::Arrival(mut entity, ticket))) => {
                let arrival = Work::Place(entity.evict(), PlaceWork::Arrival(entity, ticket));
                self.send_work(vec![(self.env.next_sequence(), arrival)], out);
            }
            RegioniserMessage::Request(Request::Work(PlaceWork::Task(it))) => {
                it.task.fail(TaskError::DimensionRemoved);
            }
            RegioniserMessage::Read(_, reader) => {
                out.reply(reader, Err(Error::UnknownDimension(self.env.dimensions.name(id))));
            }
            RegioniserMessage::Describe(reply) => out.reply(reply, Vec::new()),
            RegioniserMessage::Survey(_, reply) => out.reply(reply, Vec::new()),
            _ => {}
        }
    }
}

//! A regioniser's actor: it starts the regions, and passes on what is for one of them or for all.

use std::sync::Arc;
use std::time::Instant;

use futures_channel::oneshot;
use rustc_hash::FxHashMap;

use super::{Command, Regioniser};
use crate::model::{DimensionId, Event, RegionId, RegionIds, RegionInfo};
use crate::sim::chunks::LoadRequest;
use crate::sim::game::PlaceWork;
use crate::sim::protocol::{
    Action, Address, Directory, GlobalMessage, Instruction, Machine, Message, Outbox, Output,
    RegionMessage, RegioniserMessage, StorageMessage,
};
use crate::sim::region::{Loan, LoanJob, RegionMachine, RegionServices};
use crate::sim::territory::{Order, Request};

pub(crate) struct RegioniserMachine {
    dimension: DimensionId,
    regioniser: Regioniser<PlaceWork>,
    directory: Arc<Directory>,
    /// For the regions that it starts.
    services: RegionServices,
    loans: FxHashMap<RegionId, Arc<Loan>>,
    /// Whether it has passed a question on since the last stage, which the next must not overtake.
    has_asked: bool,
    /// Whether regions tick only when told to.
    is_stepped: bool,
    is_closed: bool,
    /// Each region that has not ended has a clone. `None` once the regioniser has ended itself.
    alive: Option<Arc<()>>,
}

impl Machine for RegioniserMachine {
    fn handle(&mut self, message: Message, now: Instant, out: &mut Outbox) {
        let Some(alive) = &self.alive else { return out.extend(message.bounce()) };
        let Message::Regioniser(_, message) = message else { return };
        let regioniser = &mut self.regioniser;
        self.has_asked |=
            !matches!(message, RegioniserMessage::Stage(_) | RegioniserMessage::Request(_));
        match message {
            // It was sent as the shutdown began, and has missed the last rounds.
            RegioniserMessage::Request(_) if self.is_closed => {}
            RegioniserMessage::Request(request) => {
                let commands = regioniser.handle(request, Some(now));
                commands.into_iter().for_each(|command| self.carry_out(command, now, out));
            }
            RegioniserMessage::Close => {
                self.is_closed = true;
                let commands = regioniser.close();
                commands.into_iter().for_each(|command| self.carry_out(command, now, out));
            }
            RegioniserMessage::EndIfEmpty => {
                if Arc::strong_count(alive) == 1 {
                    self.alive = None;
                    out.send(GlobalMessage::DimensionEmptied(self.dimension));
                    out.push(Output::Stop);
                }
            }
            // A chunk with no owner here is no longer wanted, and is dropped.
            RegioniserMessage::Reroute(deliveries) => {
                for delivery in deliveries {
                    if let Some(region) = regioniser.region_at(delivery.pos()) {
                        let deliveries = vec![delivery];
                        out.instruct(region, Instruction::Chunks { deliveries, rerouted: true });
                    }
                }
            }
            RegioniserMessage::Read(pos, reader) => match regioniser.region_at(pos) {
                Some(region) => out.instruct(region, Instruction::Read(pos, reader)),
                None => {
                    let request = LoadRequest::for_reader(self.dimension, pos, reader);
                    out.send(StorageMessage::Load(vec![request]));
                }
            },
            RegioniserMessage::Gather(gather) => match regioniser.region_at(gather.middle()) {
                Some(region) => out.instruct(region, Instruction::Gather(gather)),
                None => out.send(StorageMessage::Gather(gather)),
            },
            RegioniserMessage::Stage(stage) if self.has_asked => {
                self.has_asked = false;
                regioniser.regions().for_each(|it| out.instruct(it, Instruction::Stage(stage)));
            }
            RegioniserMessage::Stage(stage) => {
                let job = |region| LoanJob::job(&self.loans[&region], Some(stage), now);
                out.act(Action::RunTicks(regioniser.regions().map(job).collect()));
            }
            RegioniserMessage::Save(receipt) => {
                for region in regioniser.regions() {
                    out.instruct(region, Instruction::Save(receipt.clone()));
                }
            }
            RegioniserMessage::StopClocks => {
                self.is_stepped = true;
                out.extend(
                    regioniser.regions().map(|it| Message::Region(it, RegionMessage::StopClock)),
                );
            }
            RegioniserMessage::Describe(reply) => {
                let name = self.services.env.dimensions.name(self.dimension);
                let ask = |region| {
                    let (reply, answer) = oneshot::channel();
                    out.instruct(region, Instruction::Describe(reply));
                    let sections = regioniser.sections(region).len();
                    (RegionInfo::of_sections(region, name.clone(), sections), answer)
                };
                let answers = regioniser.regions().map(ask).collect();
                out.reply(reply, answers);
            }
            RegioniserMessage::Survey(receipt, reply) => {
                let ask = |region| {
                    let monitor = self.loans[&region].monitor.clone();
                    if let Some(receipt) = receipt.as_ref().filter(|_| monitor.ask()) {
                        out.instruct(region, Instruction::Survey(receipt.clone()));
                    }
                    (region, regioniser.sections(region).to_vec(), monitor)
                };
                let answers = regioniser.regions().map(ask).collect();
                out.reply(reply, answers);
            }
        }
    }
}

impl RegioniserMachine {
    pub(crate) fn new(
        dimension: DimensionId,
        ids: RegionIds,
        directory: Arc<Directory>,
        services: RegionServices,
        is_stepped: bool,
    ) -> Self {
        let telemetry = services.telemetry.clone();
        Self {
            dimension,
            regioniser: Regioniser::new(dimension, &services.env.regions, ids, telemetry),
            directory,
            loans: FxHashMap::default(),
            has_asked: false,
            is_stepped,
            alive: Some(Arc::default()),
            is_closed: false,
            services,
        }
    }

    fn carry_out(&mut self, command: Command<PlaceWork>, now: Instant, out: &mut Outbox) {
        match command {
            Command::Start { region, gate, parent } => {
                // The part of a split is announced by its parent, behind the split itself.
                if parent.is_none() {
                    let dimension = self.services.env.dimensions.name(self.dimension);
                    out.emit(Event::RegionCreated { region, dimension });
                }
                let (services, place) = (self.services.clone(), (region, self.dimension));
                let ties = (gate, self.alive.clone().unwrap_or_default());
                let machine =
                    RegionMachine::new(services, place, ties, parent, self.is_stepped, now);
                self.loans.insert(region, machine.loan());
                out.push(Output::Start(Address::Region(region), Box::new(machine)));
            }
            Command::Order(region, order) => {
                if matches!(order, Order::End | Order::Surrender(_)) {
                    self.loans.remove(&region);
                }
                out.instruct(region, Instruction::Order(order));
            }
            Command::Assign(sections, owner) => {
                sections.into_iter().for_each(|it| self.directory.set((self.dimension, it), owner));
            }
            Command::Forward(dimension, work) => {
                let request = RegioniserMessage::Request(Request::Work(work));
                out.send(Message::Regioniser(dimension, request));
            }
        }
    }
}

//! A region's actor. It carries out its instructions one after another, lends its state to the
//! tick pool, and sends on what the region has to say.

mod lending;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use super::chunks::LoadRequest;
use super::game::{Env, PlaceWork, Work};
use super::protocol::{
    BackgroundMessage, GlobalMessage, Handover, Instruction, Lifecycle, Machine, Message, Outbox,
    Output, RegionMessage, RegioniserMessage, Stage, StorageMessage, WorldClock,
};
use super::territory::{Gate, Order, Request};
use super::tick::{Region, TickSchedule};
use crate::model::{Cause, DimensionId, Error, Event, RegionId, guarded};
use crate::telemetry::{RegionCounts, Telemetry};

/// What every region of an engine is given.
#[derive(Clone)]
pub(crate) struct RegionServices {
    pub(crate) env: Arc<Env>,
    pub(crate) clock: Arc<WorldClock>,
    pub(crate) telemetry: Arc<Telemetry>,
    pub(crate) lifecycle: Arc<Lifecycle>,
}

/// Where a region's state is.
enum State {
    /// The region is a part of a split, and its state is on the way.
    Awaited,
    Here(Box<Region>),
    Lent,
    Ended,
}

/// A restarted actor goes on with the same one.
pub(crate) struct RegionMachine {
    services: RegionServices,
    id: RegionId,
    dimension: DimensionId,
    gate: Arc<Gate>,
    state: State,
    instructions: VecDeque<Instruction>,
    /// In the order of their coming, each with the region that gives it.
    handovers: Vec<(RegionId, Box<Handover>)>,
    schedule: TickSchedule,
    /// Whether it ticks only when told to: in lockstep, and in any shutdown.
    is_stepped: bool,
    /// A lockstep tick that waits for its chunks, with its round at shutdown.
    staged: Option<Option<u32>>,
    /// Deadlines only move later, so one timer at a time is enough.
    alarm_set: bool,
    is_slow: bool,
    /// Why its actor is failing, until a new one has taken over.
    failure: Option<String>,
    /// Its regioniser counts these, because a parent that stops kills its children.
    alive: Option<Arc<()>>,
}

impl Machine for RegionMachine {
    fn handle(&mut self, message: Message, now: Instant, out: &mut Outbox) {
        let Message::Region(_, message) = message else { return };
        // The game's code is contained, so this is a fault of the engine's. It may have lost a part
        // of the region, which going on would hide. The other regions can still be saved.
        if let Err(panic) = guarded(|| self.receive(message, now, out)) {
            let text = format!("region {} failed between two ticks: {panic}", self.id);
            self.services.lifecycle.fail(Error::Fault(text));
        }
    }
}

impl RegionMachine {
    /// It begins empty, or with the state that its `parent` hands over in a split.
    pub(crate) fn new(
        services: RegionServices,
        (id, dimension): (RegionId, DimensionId),
        (gate, alive): (Arc<Gate>, Arc<()>),
        parent: Option<RegionId>,
        is_stepped: bool,
        now: Instant,
    ) -> Self {
        let clock = services.clock.time().game_time;
        let empty = || Box::new(Region::new(&services.env, id, dimension, clock, now));
        let absorb = |parent| Instruction::Order(Order::Absorb(parent, Cause::default()));
        Self {
            state: if parent.is_some() { State::Awaited } else { State::Here(empty()) },
            instructions: parent.map(absorb).into_iter().collect(),
            handovers: Vec::new(),
            schedule: TickSchedule::new(id, now),
            is_stepped,
            staged: None,
            alarm_set: false,
            is_slow: false,
            failure: None,
            alive: Some(alive),
            services,
            id,
            dimension,
            gate,
        }
    }

    /// Its state, unless that is in a tick or with another region.
    pub(crate) fn region(&self) -> Option<&Region> {
        match &self.state {
            State::Here(region) => Some(region),
            _ => None,
        }
    }

    fn receive(&mut self, message: RegionMessage, now: Instant, out: &mut Outbox) {
        match message {
            RegionMessage::Instruction(instruction) => self.queue(instruction),
            RegionMessage::Handover(giver, handover) => self.handovers.push((giver, handover)),
            RegionMessage::Wake => self.alarm_set = false,
            RegionMessage::Returned(region, finished) => self.finish_tick(region, finished, out),
            RegionMessage::StopClock => {
                self.services.telemetry.record_rate(self.schedule.rate_until(now));
                self.schedule = TickSchedule::new(self.id, now);
                self.is_stepped = true;
            }
            RegionMessage::Restarted => self.note_restart(out),
        }
        while self.failure.is_none() && self.can_obey() {
            let Some(instruction) = self.instructions.pop_front() else {
                return self.tick_if_due(now, out);
            };
            self.obey(instruction, now, out);
            if let Some(alive) = self.alive.take_if(|_| matches!(self.state, State::Ended)) {
                out.call(|| drop(alive));
            }
        }
    }

    /// Questions that were given up go, so that they do not pile up in a hang.
    fn queue(&mut self, instruction: Instruction) {
        if self.instructions.len() == self.instructions.capacity() {
            self.instructions.retain(|instruction| match instruction {
                Instruction::Read(_, reader) => !reader.is_canceled(),
                Instruction::Describe(reply) => !reply.is_canceled(),
                _ => true,
            });
        }
        self.instructions.push_back(instruction);
    }

    fn can_obey(&self) -> bool {
        match (&self.state, self.instructions.front()) {
            (State::Lent, _) => false,
            (_, Some(Instruction::Order(Order::Absorb(giver, _)))) => {
                self.handovers.iter().any(|(from, _)| from == giver)
            }
            _ => true,
        }
    }

    fn obey(&mut self, instruction: Instruction, now: Instant, out: &mut Outbox) {
        let env = &*self.services.env;
        match (instruction, &mut self.state) {
            (Instruction::Order(order), _) => self.obey_order(order, now, out),
            (Instruction::Chunks { deliveries, rerouted }, State::Here(region)) => {
                let offer = |it| region.world.chunks.receive(Box::new(it)).map(|it| *it);
                let refused = deliveries.into_iter().filter_map(offer).collect();
                return out.extend(Message::reroute(refused).filter(|_| !rerouted));
            }
            // The directory can be a moment out of date. All else comes before the last order.
            (Instruction::Chunks { deliveries, .. }, _) => out.extend(Message::reroute(deliveries)),
            (_, State::Awaited | State::Lent | State::Ended) => {}
            (Instruction::Stage(_), _) if !self.gate.is_open() => {}
            (Instruction::Stage(Stage::Inputs { last_round }), State::Here(region)) => {
                region.inputs_stage(env, now, last_round);
                self.send_output(out);
                self.report(false, out);
            }
            (Instruction::Stage(Stage::Tick { last_round }), State::Here(region)) => {
                region.request_chunks(env, now);
                self.staged = Some(last_round);
            }
            (Instruction::Read(pos, reader), State::Here(region)) => {
                match region.world.chunks.get(pos) {
                    Some(loaded) => out.reply(reader, Ok(loaded.chunk.clone())),
                    None => {
                        region.out.loads.push(LoadRequest::for_reader(self.dimension, pos, reader))
                    }
                }
            }
            (Instruction::Gather(mut gather), State::Here(region)) => {
                gather.fill(|pos| {
                    region.world.chunks.get(pos).map(|it| (it.chunk.clone(), it.edited))
                });
                out.send(StorageMessage::Gather(gather));
            }
            (Instruction::Save(receipt), State::Here(region)) => {
                region.save(env);
                self.send_output(out);
                out.call(|| drop(receipt));
            }
            (Instruction::Survey(status, _receipt), State::Here(region)) => {
                status.set(region.status(self.schedule.recent_tps()));
            }
            (Instruction::Describe(reply), State::Here(region)) => {
                out.reply(reply, region.describe());
            }
        }
        self.send_output(out);
    }

    fn obey_order(&mut self, order: Order<PlaceWork>, now: Instant, out: &mut Outbox) {
        let RegionServices { env, clock, telemetry, .. } = &self.services;
        match (order, &mut self.state) {
            (Order::Absorb(giver, claim), state) => {
                let mut from_giver = self.handovers.extract_if(.., |(from, _)| *from == giver);
                let Some((_, handover)) = from_giver.next() else { return };
                let Handover { region: absorbed, schedule } = *handover;
                if let State::Here(region) = state {
                    region.absorb(env, absorbed, claim);
                    self.schedule.absorb(&schedule);
                } else {
                    *state = State::Here(Box::new(absorbed));
                    self.schedule = schedule;
                }
            }
            (_, State::Awaited | State::Lent | State::Ended) => {}
            (Order::Grow(sections), State::Here(region)) => region.territory.grow(sections),
            (Order::Shrink(sections), State::Here(region)) => region.territory.shrink(&sections),
            (Order::Work(work), State::Here(region)) => region.incoming.push(work),
            (Order::Resume(paused), State::Here(region)) => {
                if let Some(since) = paused
                    && !self.is_stepped
                    && telemetry.is_warm(clock.time().game_time)
                {
                    let mut counts = telemetry.counts();
                    let pause = now.saturating_duration_since(since);
                    counts.longest_pause = counts.longest_pause.max(Some(pause));
                }
                region.territory.resume(&self.gate, region.world.clock);
            }
            (Order::Split(parts), State::Here(region)) => {
                let parts = region.split(env, &parts);
                self.send_output(out);
                parts.into_iter().for_each(|part| self.hand_over(part.world.id, part, out));
            }
            (Order::Surrender(survivor), _) => {
                if let State::Here(region) = self.end(now, out) {
                    self.hand_over(survivor, *region, out);
                }
            }
            (Order::End, State::Here(region)) => {
                region.close(env, now);
                self.send_output(out);
                self.end(now, out);
                out.emit(Event::RegionEnded { region: self.id });
            }
        }
    }

    fn hand_over(&self, to: RegionId, region: Region, out: &mut Outbox) {
        let handover = Box::new(Handover { region, schedule: self.schedule.clone() });
        out.send(Message::Region(to, RegionMessage::Handover(self.id, handover)));
    }

    /// Returns the state that it had.
    fn end(&mut self, now: Instant, out: &mut Outbox) -> State {
        self.services.telemetry.record_rate(self.schedule.rate_until(now));
        self.publish_tps(None);
        out.push(Output::Stop);
        std::mem::replace(&mut self.state, State::Ended)
    }

    /// Counts a restart against the region, and announces it.
    fn note_restart(&mut self, out: &mut Outbox) {
        let (Some(reason), State::Here(state)) = (self.failure.take(), &mut self.state) else {
            return;
        };
        let region = self.id;
        let halted = state.note_restart(self.services.clock.time().game_time);
        tracing::error!(%region, reason, halted, "a region failed, and restarts with all that it had");
        let mut counts = self.services.telemetry.counts();
        counts.restarts += 1;
        counts.halts += u64::from(halted);
        out.emit(Event::RegionFailed { region, reason, halted });
    }

    /// Sends the work of its calls, and tells the regioniser what it must hear. While regions are
    /// stepped, both go by way of the global actor, which puts them in order.
    fn report(&mut self, ends_tick: bool, out: &mut Outbox) {
        let State::Here(region) = &mut self.state else { return };
        let mut for_places = std::mem::take(&mut region.out.departures);
        let sent = &mut region.out.calls.sent.work;
        if self.is_stepped && !sent.is_empty() {
            out.send(GlobalMessage::Work(std::mem::take(sent)));
        }
        for (sequence, work) in sent.drain(..) {
            match work {
                // In the report, so that it is at its place before this region ticks again.
                Work::Place(dimension, work) => for_places.push((dimension, work)),
                other => out.deliver(&self.services.env, sequence, other),
            }
        }
        match region.territory.report(&self.gate, for_places, ends_tick) {
            Some(report) if self.is_stepped => {
                out.send(GlobalMessage::Report(self.dimension, report))
            }
            Some(report) => {
                let report = RegioniserMessage::Request(Request::Report(report));
                out.send(Message::Regioniser(self.dimension, report));
            }
            None => {}
        }
    }

    fn send_output(&mut self, out: &mut Outbox) {
        let State::Here(region) = &mut self.state else { return };
        let (said, dimension) = (&mut region.out, self.dimension);
        if said.counts != RegionCounts::default() {
            self.services.telemetry.record(&std::mem::take(&mut said.counts), None);
        }
        if !said.updates.is_empty() {
            out.send(StorageMessage::Update(dimension, std::mem::take(&mut said.updates)));
        }
        if !said.loads.is_empty() {
            out.send(StorageMessage::Load(std::mem::take(&mut said.loads)));
        }
        if !(said.edited_chunks.is_empty() && said.approached.is_empty()) {
            let edited = std::mem::take(&mut said.edited_chunks);
            let approached = std::mem::take(&mut said.approached);
            out.send(BackgroundMessage::Ticked { dimension, edited, approached });
        }
        std::mem::take(&mut said.events).into_iter().for_each(|event| out.emit(event));
        said.left.drain(..).for_each(|player| out.send(GlobalMessage::Left(Box::new(player))));
    }
}

//! A region's actor. It carries out its instructions one after another, lends its state to the
//! tick pool, and sends on what the region has to say.

mod job;
mod loan;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use self::job::LoanJob;
pub(crate) use self::loan::Loan;
use super::chunks::LoadRequest;
use super::game::{Env, PlaceWork, Work};
use super::protocol::{
    BackgroundMessage, GlobalMessage, Handover, Instruction, Lifecycle, Machine, Message, Outbox,
    Output, RegionMessage, RegioniserMessage, Stage, StorageMessage, WorldClock,
};
use super::territory::{Gate, Order, Request};
use super::tick::{Monitors, Region};
use crate::model::settings::Clock;
use crate::model::{Cause, DimensionId, Error, Event, RegionId, guarded};
use crate::telemetry::{RegionCounts, Telemetry};

/// How often a region that may not tick looks whether it is due to save.
const HELD_PERIOD: Duration = Duration::from_millis(250);

/// What every region of an engine is given.
#[derive(Clone)]
pub(crate) struct RegionServices {
    pub(crate) env: Arc<Env>,
    pub(crate) clock: Arc<WorldClock>,
    pub(crate) telemetry: Arc<Telemetry>,
    pub(crate) lifecycle: Arc<Lifecycle>,
    pub(crate) monitors: Arc<Monitors>,
}

impl RegionServices {
    /// The game's code is contained, so this is a fault of the engine's. It may have lost a part
    /// of the region, which going on would hide. The other regions can still be saved.
    fn fail(&self, region: RegionId, panic: &str) {
        let text = format!("region {region} failed between two ticks: {panic}");
        self.lifecycle.fail(Error::Fault(text));
    }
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
    loan: Arc<Loan>,
    id: RegionId,
    dimension: DimensionId,
    state: State,
    instructions: VecDeque<Instruction>,
    /// In the order of their coming, each with the region that gives it.
    handovers: Vec<(RegionId, Box<Handover>)>,
    /// Whether it ticks only when told to: in lockstep, and in any shutdown.
    is_stepped: bool,
    /// A lockstep tick that waits for its chunks, with its round at shutdown.
    staged: Option<Option<u32>>,
    /// When it is next reminded that it is held.
    reminder: Instant,
    /// Why its actor is failing, until a new one has taken over.
    failure: Option<String>,
    /// Its regioniser counts these, because a parent that stops kills its children.
    alive: Option<Arc<()>>,
}

impl Machine for RegionMachine {
    fn handle(&mut self, message: Message, now: Instant, out: &mut Outbox) {
        let Message::Region(_, message) = message else { return };
        if let Err(panic) = guarded(|| self.receive(message, now, out)) {
            self.loan.services.fail(self.id, &panic);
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
            is_stepped,
            staged: None,
            reminder: now,
            failure: None,
            alive: Some(alive),
            loan: Arc::new(Loan::new(services, (id, dimension), gate, now)),
            id,
            dimension,
        }
    }

    pub(crate) fn loan(&self) -> Arc<Loan> {
        self.loan.clone()
    }

    /// Shows `look` its state, unless that is in a tick or with another region.
    pub(crate) fn inspect<T>(&self, look: impl FnOnce(&Region) -> T) -> Option<T> {
        match &self.state {
            State::Here(region) => Some(look(region)),
            _ => self.loan.inspect(look),
        }
    }

    fn receive(&mut self, message: RegionMessage, now: Instant, out: &mut Outbox) {
        if let Some(region) = self.loan.recall() {
            self.state = State::Here(region);
        }
        match message {
            RegionMessage::Instruction(instruction) => self.queue(instruction),
            RegionMessage::Handover(giver, handover) => self.handovers.push((giver, handover)),
            RegionMessage::Returned(region, failure) => self.finish_tick(region, failure, out),
            RegionMessage::Held => {
                if let (State::Here(region), false) = (&mut self.state, self.is_stepped) {
                    let RegionServices { env, clock, .. } = &self.loan.services;
                    region.autosave_if_due(env, clock.time().game_time);
                    self.send_output(out);
                }
            }
            RegionMessage::InputsTaken => self.finish_inputs(out),
            RegionMessage::StopClock => {
                self.loan.stop_rating(now);
                self.is_stepped = true;
            }
            RegionMessage::Restarted => self.note_restart(now, out),
        }
        while self.failure.is_none() && self.can_obey() {
            let Some(instruction) = self.instructions.pop_front() else {
                return self.lend_if_ready(now, out);
            };
            self.obey(instruction, now, out);
            if let Some(alive) = self.alive.take_if(|_| matches!(self.state, State::Ended)) {
                out.call(|| drop(alive));
            }
        }
    }

    fn lend_if_ready(&mut self, now: Instant, out: &mut Outbox) {
        let State::Here(region) = &self.state else { return };
        let is_lockstep = self.loan.services.env.clock == Clock::Lockstep;
        let is_ready = match self.staged {
            Some(_) => !region.world.chunks.any_missing() && self.loan.gate.try_start(),
            None => is_lockstep || (!self.is_stepped && self.loan.gate.is_open()),
        };
        if !is_ready && !self.is_stepped && self.reminder <= now {
            self.reminder = now + HELD_PERIOD;
            out.send_at(self.reminder, Message::Region(self.id, RegionMessage::Held));
        }
        if is_ready && let State::Here(region) = std::mem::replace(&mut self.state, State::Lent) {
            match self.staged.take() {
                Some(last_round) => self.loan.lend_once(region, last_round, now, out),
                None if is_lockstep => drop(self.loan.deposit(region)),
                None => self.loan.lend(region, out),
            }
        }
    }

    fn finish_inputs(&mut self, out: &mut Outbox) {
        self.send_output(out);
        self.report(false, out);
    }

    fn finish_tick(&mut self, mut region: Box<Region>, failure: Option<String>, out: &mut Outbox) {
        let game_time = region.world.time.game_time;
        region.autosave_if_due(&self.loan.services.env, game_time);
        self.state = State::Here(region);
        // Chunks must be on their way to storage before their sections can go to anyone else.
        self.send_output(out);
        self.report(true, out);
        if failure.is_some() {
            self.failure = failure;
            out.push(Output::Fail(Message::Region(self.id, RegionMessage::Restarted)));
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
        let env = &*self.loan.services.env;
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
            (Instruction::Stage(_), _) if !self.loan.gate.is_open() => {}
            (Instruction::Stage(Stage::Inputs { last_round }), State::Here(region)) => {
                region.inputs_stage(env, now, last_round);
                self.finish_inputs(out);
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
            (Instruction::Survey(_receipt), State::Here(region)) => {
                self.loan.monitor.answer(region.status(now));
            }
            (Instruction::Describe(reply), State::Here(region)) => {
                out.reply(reply, region.describe());
            }
        }
        self.send_output(out);
    }

    fn obey_order(&mut self, order: Order<PlaceWork>, now: Instant, out: &mut Outbox) {
        let RegionServices { env, clock, telemetry, .. } = &self.loan.services;
        match (order, &mut self.state) {
            (Order::Absorb(giver, claim), state) => {
                let mut from_giver = self.handovers.extract_if(.., |(from, _)| *from == giver);
                let Some((_, handover)) = from_giver.next() else { return };
                let Handover { region: absorbed, schedule } = *handover;
                if let State::Here(region) = state {
                    region.absorb(env, absorbed, claim);
                    self.loan.terms().schedule.absorb(&schedule);
                } else {
                    *state = State::Here(Box::new(absorbed));
                    self.loan.terms().schedule = schedule;
                }
                if let State::Here(region) = state {
                    self.loan.monitor.publish(region.status(now));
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
                region.territory.resume(&self.loan.gate, region.world.clock);
            }
            (Order::Split(parts), State::Here(region)) => {
                let parts = region.split(env, &parts);
                self.loan.monitor.publish(region.status(now));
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
        let handover = Box::new(Handover { region, schedule: self.loan.terms().schedule.clone() });
        out.send(Message::Region(to, RegionMessage::Handover(self.id, handover)));
    }

    /// Returns the state that it had.
    fn end(&mut self, now: Instant, out: &mut Outbox) -> State {
        let mut terms = self.loan.terms();
        self.loan.services.telemetry.record_rate(terms.schedule.rate_until(now));
        self.loan.publish_tps(&mut terms, None);
        self.loan.services.monitors.remove(self.id);
        out.push(Output::Stop);
        std::mem::replace(&mut self.state, State::Ended)
    }

    /// Counts a restart against the region, and announces it.
    fn note_restart(&mut self, now: Instant, out: &mut Outbox) {
        let (Some(reason), State::Here(state)) = (self.failure.take(), &mut self.state) else {
            return;
        };
        let region = self.id;
        let halted = state.note_restart(self.loan.services.clock.time().game_time, &reason);
        self.loan.monitor.publish(state.status(now));
        match halted {
            true => tracing::error!(%region, reason, "a region failed too often, and has halted"),
            false => {
                tracing::error!(%region, reason, "a region failed, and restarts with all that it had")
            }
        }
        let mut counts = self.loan.services.telemetry.counts();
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
                other => out.deliver(&self.loan.services.env, sequence, other),
            }
        }
        match region.territory.report(&self.loan.gate, for_places, ends_tick) {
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
            self.loan.services.telemetry.record(&std::mem::take(&mut said.counts), None);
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

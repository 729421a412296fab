//! The global actor: game time, day time, weather, joins and leaves, global tasks and data,
//! messages, and the dimensions that come and go. It has no chunks. On the lockstep clock it also leads every tick.

mod dimensions;
mod joins;
mod lockstep;
mod mail;
mod players;
mod tasks;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use futures_channel::mpsc;

pub(crate) use self::dimensions::AddedDimensions;
use self::lockstep::Step;
use self::mail::WaitingLetters;
use self::players::OnlinePlayers;
use super::game::{Env, Letter, PlaceWork, Sequence, Task, Work};
use super::protocol::{
    GlobalMessage, GlobalRequest, Lifecycle, LodMessage, Machine, Message, Outbox,
    RegioniserMessage, StorageMessage, WorldClock,
};
use super::territory::Report;
use crate::model::settings::{Clock, TICK};
use crate::model::{DataMap, DimensionId, EncodedData, WorldTime};
use crate::ports::{Generators, StoredLetter, StoredPlayer};
use crate::telemetry::Telemetry;

pub(crate) struct Global {
    env: Arc<Env>,
    clock: Arc<WorldClock>,
    lifecycle: Arc<Lifecycle>,
    telemetry: Arc<Telemetry>,
    time: WorldTime,
    players: OnlinePlayers,
    data: DataMap,
    /// The `data` as regions and storage have it.
    published: EncodedData,
    letters: WaitingLetters,
    dimensions: AddedDimensions,
    generators: Arc<Generators>,
    tasks: BTreeMap<(u64, Sequence), Task>,
    cancellations_seen: u64,
    /// The game time of the last autosave.
    autosaved_at: u64,
    /// When the real-time clock's next tick begins.
    next_beat: Instant,
    requests: VecDeque<GlobalRequest>,
    /// The request whose player storage is looking up.
    looking_up: Option<GlobalRequest>,
    /// What is left to do of the lockstep tick, or the shutdown, that is under way.
    steps: VecDeque<Step>,
    /// Whether regions tick only when told to: in lockstep, and in any shutdown.
    is_stepping: bool,
    /// Whether the regions have ended.
    is_closed: bool,
    /// While stepping, these three wait until nothing moves, and are then put in order.
    work: Vec<(Sequence, Work)>,
    reports: Vec<(DimensionId, Report<PlaceWork>)>,
    left: Vec<StoredPlayer>,
}

impl Machine for Global {
    fn handle(&mut self, message: Message, now: Instant, out: &mut Outbox) {
        let Message::Global(message) = message else { return };
        match message {
            GlobalMessage::Start => self.start(now, out),
            GlobalMessage::Beat if self.is_stepping => {}
            GlobalMessage::Beat => self.beat(now, out),
            GlobalMessage::Request(request) => self.requests.push_back(request),
            GlobalMessage::PlayerLoaded(player) => self.finish_lookup(player, out),
            GlobalMessage::Left(player) if self.is_stepping => self.left.push(*player),
            GlobalMessage::Left(player) => self.note_leave(*player, out),
            GlobalMessage::Work(work) => self.send_work(work, out),
            GlobalMessage::Report(dimension, report) => self.reports.push((dimension, report)),
            GlobalMessage::Save(receipt) => out.call(|| drop(receipt)),
            GlobalMessage::Stranded(dimension, message) => self.rescue(dimension, *message, out),
            GlobalMessage::DimensionEmptied(dimension) => self.delete_dimension(dimension, out),
            GlobalMessage::DimensionDeleted(dimension) => self.finish_removal(dimension, out),
            GlobalMessage::Idle => self.take_steps(out),
        }
        while self.steps.is_empty()
            && self.looking_up.is_none()
            && let Some(request) = self.requests.pop_front()
        {
            match request {
                GlobalRequest::Step(reply) => self.begin_tick(reply, out),
                GlobalRequest::WindDown(reply) => self.begin_wind_down(reply, out),
                about_a_player => self.serve_player(about_a_player, out),
            }
        }
    }
}

impl Global {
    pub(crate) fn new(
        env: Arc<Env>,
        clock: Arc<WorldClock>,
        lifecycle: Arc<Lifecycle>,
        telemetry: Arc<Telemetry>,
        (dimensions, generators): (AddedDimensions, Arc<Generators>),
        (data, mut letters): (EncodedData, Vec<StoredLetter>),
        now: Instant,
    ) -> Self {
        let time = clock.time();
        env.globals.publish(&env.game, data.clone());
        letters.sort_unstable_by_key(|letter| letter.id);
        let letters =
            letters.into_iter().zip(0..).map(|(it, number)| Letter::resume(&env, it, number));
        Self {
            data: DataMap::decode(data.clone()),
            published: data,
            letters: WaitingLetters::default(),
            dimensions,
            generators,
            time,
            players: OnlinePlayers::default(),
            tasks: BTreeMap::new(),
            cancellations_seen: 0,
            autosaved_at: time.game_time,
            next_beat: now,
            requests: VecDeque::new(),
            looking_up: None,
            steps: VecDeque::new(),
            is_stepping: env.clock == Clock::Lockstep,
            is_closed: false,
            work: letters.map(|letter| (letter.sequence, Work::Letter(letter))).collect(),
            reports: Vec::new(),
            left: Vec::new(),
            env,
            clock,
            lifecycle,
            telemetry,
        }
    }

    fn start(&mut self, now: Instant, out: &mut Outbox) {
        let dimensions = self.env.dimensions.clone();
        let added = dimensions.ids().filter(|id| !dimensions.is_fixed(*id));
        added.for_each(|id| self.start_dimension(id, out));
        out.send(LodMessage::CheckStore);
        if !self.is_stepping {
            self.next_beat = now + TICK;
            out.send_at(self.next_beat, GlobalMessage::Beat);
            let stored_letters = std::mem::take(&mut self.work);
            self.send_work(stored_letters, out);
        }
    }

    /// Sends work on, or while stepping, keeps it for the next tick.
    fn send_work(&mut self, mut work: Vec<(Sequence, Work)>, out: &mut Outbox) {
        // It was sent as the shutdown began, and has missed the last rounds.
        if self.is_closed {
            return;
        }
        if self.is_stepping {
            return self.work.append(&mut work);
        }
        for (sequence, work) in work {
            if let Some(work) = self.take_own(work, 1, out) {
                out.deliver(&self.env, sequence, work);
            }
        }
    }

    /// Takes the work that is for this actor, and returns what must go on to another.
    fn take_own(&mut self, work: Work, ticks_ahead: u64, out: &mut Outbox) -> Option<Work> {
        match work {
            Work::Global(task) => self.accept(task, ticks_ahead),
            Work::Close(dimension, promise) => self.close_dimension(dimension, promise),
            Work::Letter(letter) => {
                let delivery = self.address(letter, out)?;
                return self.take_own(delivery, ticks_ahead, out);
            }
            other => return Some(other),
        }
        None
    }

    /// Queues a task whose first possible tick is `ticks_ahead` of game time.
    fn accept(&mut self, task: Task, ticks_ahead: u64) {
        let due = (self.time.game_time + ticks_ahead).saturating_add(task.skip_ticks);
        // It may have been cancelled on its way, before the last look.
        if !task.is_cancelled() {
            self.tasks.insert((due, task.sequence), task);
        }
    }

    fn tell_regionisers(&self, message: impl Fn() -> RegioniserMessage, out: &mut Outbox) {
        out.extend(self.env.dimensions.ids().map(|id| Message::Regioniser(id, message())));
    }

    /// Game time follows the wall clock. Tasks that a stall has made overdue run once.
    fn beat(&mut self, now: Instant, out: &mut Outbox) {
        while self.next_beat <= now {
            self.next_beat += TICK;
            self.time.advance(self.env.seed);
        }
        self.collect_undelivered(out);
        self.run_tasks(0, out);
        self.end_empty_dimensions(out);
        self.finish_tick(out);
        out.send_at(self.next_beat, GlobalMessage::Beat);
    }

    fn finish_tick(&mut self, out: &mut Outbox) {
        self.telemetry.figures().note_peaks();
        let (period, now) = (self.env.world.autosave_ticks, self.time.game_time);
        if self.env.durable && period > 0 && now - self.autosaved_at >= period {
            self.autosaved_at = now;
            // In real time, each region saves at a moment of its own.
            if self.env.clock == Clock::Lockstep {
                let (receipt, _) = mpsc::unbounded();
                self.tell_regionisers(|| RegioniserMessage::Save(receipt.clone()), out);
            }
            out.send(StorageMessage::Autosave);
        }
    }
}

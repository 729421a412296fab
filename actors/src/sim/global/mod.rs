//! The global actor: game time, day time, weather, joins and leaves, and global tasks. It has no
//! chunks. On the lockstep clock it also leads every tick.

mod joins;
mod lockstep;
mod players;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use futures_channel::mpsc;

use self::lockstep::Step;
use self::players::OnlinePlayers;
use super::game::{
    CallId, Env, GlobalContext, PlaceWork, Ran, Scope, SentWork, Sequence, Task, Work,
};
use super::protocol::{
    GlobalMessage, GlobalRequest, Lifecycle, Machine, Message, Outbox, RegioniserMessage,
    StorageMessage, WorldClock,
};
use super::territory::Report;
use crate::model::settings::{Clock, TICK};
use crate::model::{DimensionId, WorldTime};
use crate::ports::StoredPlayer;
use crate::telemetry::Telemetry;

pub(crate) struct Global {
    env: Arc<Env>,
    clock: Arc<WorldClock>,
    lifecycle: Arc<Lifecycle>,
    telemetry: Arc<Telemetry>,
    time: WorldTime,
    players: OnlinePlayers,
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
            GlobalMessage::Start | GlobalMessage::Beat if self.is_stepping => {}
            GlobalMessage::Start => {
                self.next_beat = now + TICK;
                out.send_at(self.next_beat, GlobalMessage::Beat);
            }
            GlobalMessage::Beat => self.beat(now, out),
            GlobalMessage::Request(request) => self.requests.push_back(request),
            GlobalMessage::PlayerLoaded(player) => self.finish_lookup(player, out),
            GlobalMessage::Left(player) if self.is_stepping => self.left.push(*player),
            GlobalMessage::Left(player) => self.note_leave(*player, out),
            GlobalMessage::Work(work) => self.send_work(work, out),
            GlobalMessage::Report(dimension, report) => self.reports.push((dimension, report)),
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
        now: Instant,
    ) -> Self {
        let time = clock.time();
        Self {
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
            work: Vec::new(),
            reports: Vec::new(),
            left: Vec::new(),
            env,
            clock,
            lifecycle,
            telemetry,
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
            match work {
                Work::Global(task) => self.accept(task, 1),
                other => out.deliver(&self.env, sequence, other),
            }
        }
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
        self.run_tasks(0, out);
        self.finish_tick(out);
        out.send_at(self.next_beat, GlobalMessage::Beat);
    }

    fn finish_tick(&mut self, out: &mut Outbox) {
        self.telemetry.counts().note_peaks();
        let (period, now) = (self.env.world.autosave_ticks, self.time.game_time);
        if self.env.durable && period > 0 && now - self.autosaved_at >= period {
            self.autosaved_at = now;
            let (receipt, _) = mpsc::unbounded();
            self.tell_regionisers(|| RegioniserMessage::Save(receipt.clone()), out);
            out.send(StorageMessage::Autosave);
        }
    }

    /// Runs the tasks that are due, and publishes the time that they leave.
    fn run_tasks(&mut self, phase: u32, out: &mut Outbox) {
        let (env, now) = (&*self.env, self.time.game_time);
        let cancellations = env.tasks.cancellations();
        if std::mem::replace(&mut self.cancellations_seen, cancellations) != cancellations {
            self.tasks.retain(|_, task| !task.is_cancelled());
        }
        let mut sent = SentWork::default();
        sent.begin_call(now, CallId { phase, ..CallId::default() });
        while let Some(entry) = self.tasks.first_entry().filter(|entry| entry.key().0 <= now) {
            let mut task = entry.remove();
            let sent_before = sent.work.len();
            let online = &|| self.players.names().cloned().collect();
            let mut context = GlobalContext { env, time: &mut self.time, online, sent: &mut sent };
            match task.run(Scope::Global(&mut context)) {
                Ran::Done => {}
                Ran::Again => {
                    self.tasks.insert((now.saturating_add(task.period_ticks), task.sequence), task);
                }
                Ran::Panicked(reason) => {
                    tracing::error!(reason, "a global task panicked");
                    self.telemetry.counts().panics += 1;
                    sent.recall(sent_before);
                }
            }
        }
        self.send_work(sent.work, out);
        self.clock.set(self.time);
    }
}

//! Plays all of an engine's actors on one thread and on virtual time, so that a seed replays a run
//! exactly.
//!
//! The state machines and the handle are the real ones. A seeded scheduler picks what happens next:
//! an actor takes a message, or does one of the things that it has asked for; a job starts or ends;
//! a future is polled. Any of them may be held up. The only order that is kept is the one that the
//! real actors keep too: each mailbox is first in, first out.

mod delays;
mod host;
mod observation;
mod runner;

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use self::delays::Delays;
use self::host::VirtualHost;
pub use self::observation::Observation;
use self::runner::ShufflingRunner;
use crate::kernel::Kernel;
use crate::model::{Error, hash};
use crate::runtime::Host;
use crate::sim::Config;
use crate::sim::assembly::{Actors, Assembly};
use crate::sim::game::Timer;
use crate::sim::protocol::{
    Action, Address, Busy, GlobalMessage, Job, JobEnd, JobKind, Lifecycle, Machine, Message,
    Outbox, Output, Subscribers,
};
use crate::sim::region::LoanJob;
use crate::sim::watchdog::Watchdog;

/// One engine's actors. Dropping it is a crash: nothing more runs, and nothing more is saved.
pub struct Simulator {
    host: Arc<VirtualHost>,
    lifecycle: Arc<Lifecycle>,
    subscribers: Arc<Subscribers>,
    watchdog: Watchdog,
    delays: Delays,
    began: Instant,
    actors: BTreeMap<Address, Actor>,
    jobs: Vec<RunningJob>,
    futures: Vec<SpawnedFuture>,
    timers: BTreeMap<(Instant, u64), (Message, Option<Busy>)>,
    timers_set: u64,
    observations: Vec<Observation>,
    trace: u64,
}

struct Actor {
    machine: Box<dyn Machine>,
    mailbox: VecDeque<(Message, Option<Busy>)>,
    /// What it has yet to do for its last message, whose count lasts until it has.
    outputs: VecDeque<Output>,
    busy: Option<Busy>,
    ready_at: Instant,
    has_stopped: bool,
}

struct RunningJob {
    job: Job,
    /// Whether it has been worked out. Its end is then held back until `ready_at`.
    has_run: bool,
    busy: Option<Busy>,
    started: Instant,
    ready_at: Instant,
    is_hung: bool,
}

struct SpawnedFuture {
    future: BoxFuture<'static, Option<Message>>,
    is_woken: Arc<Flag>,
}

struct Flag(AtomicBool);

impl Wake for Flag {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Something that can happen now.
#[derive(Clone, Copy)]
enum Choice {
    Actor(Address),
    Job(usize),
    Future(usize),
}

impl Simulator {
    /// Starts an engine, which does nothing but in [`Self::step`].
    ///
    /// # Errors
    /// If an option is past its limit.
    pub fn start(config: Config, seed: u64) -> Result<(Self, Kernel), Error> {
        // Only distances from this moment are ever used.
        let began = Instant::now();
        let Assembly { env, lifecycle, actors, observed } = Assembly::new(config, began)?;
        let Actors { machines, activities, subscribers, shutdown, watchdog } = actors;
        let host = VirtualHost::new(began, activities, shutdown);
        let mut simulator = Self {
            host: host.clone(),
            lifecycle: lifecycle.clone(),
            subscribers,
            watchdog,
            delays: Delays::new(seed),
            began,
            actors: BTreeMap::new(),
            jobs: Vec::new(),
            futures: Vec::new(),
            timers: BTreeMap::new(),
            timers_set: 0,
            observations: Vec::new(),
            trace: seed,
        };
        machines.into_iter().for_each(|(address, machine)| simulator.add_actor(address, machine));
        simulator.spawn(host.clone().supervise().map(|()| None).boxed());
        simulator.send(GlobalMessage::Start.into());
        Ok((simulator, Kernel::new((env, lifecycle), observed, host, None)))
    }

    /// The virtual time since the start.
    pub fn elapsed(&self) -> Duration {
        self.host.now() - self.began
    }

    /// A hash of every step so far, which shows whether two runs were the same.
    pub fn trace(&self) -> u64 {
        self.trace
    }

    /// What the steps since the last call have shown of the regions.
    pub fn observations(&mut self) -> impl Iterator<Item = Observation> {
        self.observations.drain(..)
    }

    /// Makes one thing happen, after letting time pass if it must. False if nothing ever will,
    /// unless the engine is asked for something.
    pub fn step(&mut self) -> bool {
        self.take_requests();
        if self.lifecycle.has_stopped() {
            self.close();
            return false;
        }
        let now = self.host.now();
        self.fire_timers(now);
        let count = self.choices(now).count();
        let pick = self.delays.pick(count);
        let choice = self.choices(now).nth(pick);
        match choice {
            Some(Choice::Actor(address)) => self.run_actor(address, now),
            Some(Choice::Job(index)) => self.run_job(index, now),
            Some(Choice::Future(index)) => self.poll_future(index),
            None => match self.next_moment() {
                Some(next) => self.host.advance_to(next),
                None => return false,
            },
        }
        let step = [count as u64, pick as u64, self.elapsed().as_nanos() as u64];
        self.trace = step.into_iter().fold(self.trace, hash::combine);
        self.host.advance_to(self.host.now() + Delays::STEP);
        self.take_requests();
        true
    }

    fn choices(&self, now: Instant) -> impl Iterator<Item = Choice> {
        let actors = self.actors.iter().filter(move |(_, it)| it.has_work() && it.ready_at <= now);
        let jobs = self.jobs.iter().enumerate().filter(move |(_, job)| job.ready_at <= now);
        let futures = self.futures.iter().enumerate();
        let futures = futures.filter(|(_, it)| it.is_woken.0.load(Ordering::Relaxed));
        (actors.map(|(address, _)| Choice::Actor(*address)))
            .chain(jobs.map(|(index, _)| Choice::Job(index)))
            .chain(futures.map(|(index, _)| Choice::Future(index)))
    }

    fn next_moment(&self) -> Option<Instant> {
        let actors = self.actors.values().filter(|it| it.has_work()).map(|it| it.ready_at);
        let watched = self.jobs.iter().filter(|job| job.has_run && !job.is_hung);
        let hangs = watched.map(|job| job.started + self.watchdog.limit(job.job.kind));
        let timers = self.timers.keys().next().map(|(at, _)| *at);
        let jobs = self.jobs.iter().map(|job| job.ready_at);
        actors.chain(jobs).chain(hangs).chain(timers).chain(self.host.next_wake()).min()
    }

    fn fire_timers(&mut self, now: Instant) {
        while let Some(due) = self.timers.first_entry().filter(|timer| timer.key().0 <= now) {
            let (message, _busy) = due.remove();
            self.send(message);
        }
        for job in self.jobs.iter_mut().filter(|job| job.has_run) {
            if !job.is_hung && now >= job.started + self.watchdog.limit(job.job.kind) {
                job.is_hung = true;
                self.watchdog.note_hung(job.job.kind);
            }
            job.busy.take_if(|_| job.is_hung && self.watchdog.gives_up(job.job.kind));
        }
        self.take_requests();
    }

    /// Does what the handle, or the end of an activity, has asked for.
    fn take_requests(&mut self) {
        while let Some((action, _busy)) = self.host.next_request() {
            self.act(action);
        }
    }

    fn add_actor(&mut self, address: Address, machine: Box<dyn Machine>) {
        let (mailbox, outputs) = (VecDeque::new(), VecDeque::new());
        let ready_at = self.host.now();
        let actor = Actor { machine, mailbox, outputs, busy: None, ready_at, has_stopped: false };
        self.actors.insert(address, actor);
    }

    fn send(&mut self, message: Message) {
        match self.actors.get_mut(&message.address()).filter(|actor| !actor.has_stopped) {
            Some(actor) => {
                let busy = self.host.activities().count_message(&message);
                actor.mailbox.push_back((message, busy));
            }
            None => message.bounce().into_iter().for_each(|bounced| self.send(bounced)),
        }
    }

    fn send_at(&mut self, at: Instant, message: Message, busy: Option<Busy>) {
        self.timers_set += 1;
        self.timers.insert((at + self.delays.of_message(), self.timers_set), (message, busy));
    }

    fn spawn(&mut self, future: BoxFuture<'static, Option<Message>>) {
        self.futures.push(SpawnedFuture { future, is_woken: Arc::new(Flag(true.into())) });
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Send(message) => self.send(message),
            Action::SendAt(at, message, busy) => self.send_at(at, message, busy),
            Action::SendWhenIdle(message) => {
                let host = Arc::downgrade(&self.host);
                let send = move || _ = host.upgrade().inspect(|it| it.act(Action::Send(message)));
                self.host.activities().ticks.when_idle(send);
            }
            Action::SendWhenReady(message) => self.spawn(message.map(Some).boxed()),
            Action::Run(job) => {
                let busy = self.host.activities().count_job(job.kind);
                self.add_job(job, self.host.now(), busy);
            }
            Action::RunTicks(jobs) => jobs.into_iter().for_each(|job| self.act(Action::Run(job))),
            Action::RunWhenDue(job) => self.add_job_when_due(job),
            Action::Spawn(task) => self.spawn(task(self.host.clone()).map(|()| None).boxed()),
            Action::Emit(event) => self.subscribers.emit(&event),
            Action::Call(call) => call(),
        }
    }

    fn run_actor(&mut self, address: Address, now: Instant) {
        let Some(actor) = self.actors.get_mut(&address) else { return };
        actor.ready_at = now + self.delays.of_message();
        match actor.outputs.pop_front() {
            Some(Output::Act(action)) => self.act(action),
            Some(Output::Start(address, machine)) => self.add_actor(address, machine),
            Some(Output::Stop) => actor.has_stopped = true,
            // Its machine goes on taking messages, as it does while a real actor is replaced.
            Some(Output::Fail(message)) => {
                let busy = actor.busy.take();
                self.send_at(now, message, busy);
            }
            None => {
                let Some((message, busy)) = actor.mailbox.pop_front() else { return };
                let mut outbox = Outbox::default();
                Observation::before(&message, &mut self.observations);
                actor.machine.handle(message, now, &mut outbox);
                let dimensions = &self.watchdog.dimensions;
                Observation::after(
                    address,
                    &*actor.machine,
                    &outbox,
                    dimensions,
                    &mut self.observations,
                );
                actor.outputs = outbox.0.into();
                actor.busy = busy;
            }
        }
        if let Some(actor) = self.actors.get_mut(&address).filter(|it| it.outputs.is_empty()) {
            actor.busy = None;
            if actor.has_stopped && actor.mailbox.is_empty() {
                self.actors.remove(&address);
            }
        }
    }

    fn add_job(&mut self, job: Job, started: Instant, busy: Option<Busy>) {
        let ready_at = started + self.delays.of_message();
        self.jobs.push(RunningJob { job, has_run: false, busy, started, ready_at, is_hung: false });
    }

    fn add_job_when_due(&mut self, job: Job) {
        let due = job.deadline.max(self.host.now());
        self.add_job(job, due, None);
    }

    fn run_job(&mut self, index: usize, now: Instant) {
        let RunningJob { job, has_run, busy, started, ready_at, .. } = &mut self.jobs[index];
        if std::mem::replace(has_run, true) {
            return self.finish_job(index);
        }
        *busy = busy.take().or_else(|| self.host.activities().count_job(job.kind));
        let runner = ShufflingRunner::new(now, self.delays.seed());
        job.work.run(&runner);
        *started = now;
        *ready_at = now + self.delays.of_job(job.kind);
        self.observations.extend((0..runner.phases_cut()).map(|_| Observation::PhaseCut));
        match (&*job.work as &dyn Any).downcast_ref().map(LoanJob::is_in_a_tick) {
            Some(true) => Observation::of_tick_on_loan(job.kind, &mut self.observations),
            Some(false) => self.finish_job(index),
            None => {}
        }
    }

    fn finish_job(&mut self, index: usize) {
        let RunningJob { mut job, busy: _busy, .. } = self.jobs.swap_remove(index);
        let was_ticking =
            (&*job.work as &dyn Any).downcast_ref().is_some_and(LoanJob::is_in_a_tick);
        let end = job.work.finish();
        if let JobKind::Tick(region) = job.kind
            && was_ticking
            && !matches!(end, JobEnd::Done(Some(_)))
        {
            let machine = &*self.actors[&Address::Region(region)].machine;
            let owns = Observation::of(region, machine, &self.watchdog.dimensions);
            self.observations.extend([Observation::TickEndedOnLoan(region), owns]);
        }
        match end {
            JobEnd::Done(result) => result.into_iter().for_each(|message| self.send(message)),
            JobEnd::Again(deadline) => self.add_job_when_due(Job { deadline, ..job }),
        }
    }

    fn poll_future(&mut self, index: usize) {
        let SpawnedFuture { future, is_woken } = &mut self.futures[index];
        is_woken.0.store(false, Ordering::Relaxed);
        let waker = Waker::from(is_woken.clone());
        if let Poll::Ready(result) = future.poll_unpin(&mut Context::from_waker(&waker)) {
            self.futures.swap_remove(index);
            if let Some(message) = result {
                self.send(message);
            }
        }
    }

    /// Drops all that is under way, which tells whoever waits for it.
    fn close(&mut self) {
        self.host.close();
        self.actors.clear();
        self.jobs.clear();
        self.futures.clear();
        self.timers.clear();
    }
}

impl Actor {
    fn has_work(&self) -> bool {
        !(self.outputs.is_empty() && self.mailbox.is_empty())
    }
}

impl Drop for Simulator {
    fn drop(&mut self) {
        self.close();
    }
}

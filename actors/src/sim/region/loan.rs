//! A region's state on loan to the tick pool.
//!
//! It stays there from tick to tick, and its actor hears nothing. It goes back when a tick has
//! something to send, and whenever the actor recalls it.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::{Mutex, MutexGuard};

use super::{LoanJob, RegionServices};
use crate::model::{DimensionId, RegionId, guarded};
use crate::sim::protocol::{Action, JobKind, Message, Outbox, RegionMessage};
use crate::sim::territory::Gate;
use crate::sim::tick::{Monitor, Region, Runner, SLOW_TPS, TickInput, TickSchedule};
use crate::telemetry::{Rate, TickTiming};

/// What a region's actor and its ticks share.
pub(crate) struct Loan {
    pub(super) services: RegionServices,
    pub(super) id: RegionId,
    pub(super) gate: Arc<Gate>,
    pub(crate) monitor: Arc<Monitor>,
    terms: Mutex<Terms>,
}

/// Nobody holds its lock during a tick.
pub(super) struct Terms {
    /// The state, while it waits for its next tick.
    pub(super) waiting: Option<Box<Region>>,
    pub(super) schedule: TickSchedule,
    pub(super) is_recalled: bool,
    /// Whether the pool has a job for it. Deadlines only move later, so one is enough.
    pub(super) has_job: bool,
    /// Whether its rate counts, which it does not once real time is over.
    is_rated: bool,
    is_slow: bool,
}

pub(super) enum Tick {
    /// A whole one in real time, with its deadline and the start of the one before.
    Due(Instant, Option<Instant>),
    /// A lockstep tick's second half, with its round at shutdown.
    Stepped(Option<u32>),
}

/// A tick that has run.
pub(super) struct Ticked {
    pub(super) region: Box<Region>,
    started: Instant,
    timing: TickTiming,
    /// Why the actor must fail.
    pub(super) failure: Option<String>,
}

impl Loan {
    pub(super) fn new(
        services: RegionServices,
        (id, dimension): (RegionId, DimensionId),
        gate: Arc<Gate>,
        now: Instant,
    ) -> Self {
        let terms = Terms {
            waiting: None,
            schedule: TickSchedule::new(id, now),
            is_recalled: false,
            has_job: false,
            is_rated: true,
            is_slow: false,
        };
        let monitor = Arc::new(Monitor::new(dimension, now));
        services.monitors.add(id, monitor.clone());
        Self { services, id, gate, monitor, terms: Mutex::new(terms) }
    }

    pub(super) fn terms(&self) -> MutexGuard<'_, Terms> {
        self.terms.lock()
    }

    /// Leaves `region` for the jobs of lockstep's stages.
    pub(super) fn deposit(&self, region: Box<Region>) -> MutexGuard<'_, Terms> {
        let mut terms = self.terms();
        terms.waiting = Some(region);
        terms.is_recalled = false;
        terms
    }

    /// Has `region` tick whenever that is due.
    pub(super) fn lend(self: &Arc<Self>, region: Box<Region>, out: &mut Outbox) {
        let mut terms = self.deposit(region);
        if !std::mem::replace(&mut terms.has_job, true) {
            out.act(Action::RunWhenDue(LoanJob::job(self, None, terms.schedule.next_tick)));
        }
    }

    /// Has `region` run a lockstep tick's second half, which has been started at the gate.
    pub(super) fn lend_once(
        self: &Arc<Self>,
        region: Box<Region>,
        last_round: Option<u32>,
        now: Instant,
        out: &mut Outbox,
    ) {
        let loan = self.clone();
        out.run(JobKind::Tick(self.id), now, move |runner| {
            Some(loan.give_back(loan.tick(region, Tick::Stepped(last_round), runner.now(), runner)))
        });
    }

    /// The state, unless it is in a tick. Then it comes in a message, when that ends.
    pub(super) fn recall(&self) -> Option<Box<Region>> {
        let mut terms = self.terms();
        terms.is_recalled = true;
        terms.waiting.take()
    }

    /// Shows `look` the state, if it waits for a tick.
    pub(super) fn inspect<T>(&self, look: impl FnOnce(&Region) -> T) -> Option<T> {
        self.terms().waiting.as_deref().map(look)
    }

    /// Real time is over, or the region is: its rate up to `now` is its last.
    pub(super) fn stop_rating(&self, now: Instant) {
        let mut terms = self.terms();
        self.services.telemetry.record_rate(terms.schedule.rate_until(now));
        terms.schedule = TickSchedule::new(self.id, now);
        terms.is_rated = false;
    }

    /// Says how slow this region is, for background generation. One that keeps up takes no lock.
    pub(super) fn publish_tps(&self, terms: &mut Terms, tps: Option<f64>) {
        let tps = tps.filter(|tps| *tps < SLOW_TPS);
        if std::mem::replace(&mut terms.is_slow, tps.is_some()) || terms.is_slow {
            let slow_rates = &mut self.services.telemetry.figures().slow_rates;
            slow_rates.remove(&self.id);
            slow_rates.extend(tps.map(|tps| (self.id, tps)));
        }
    }

    pub(super) fn tick(
        &self,
        mut region: Box<Region>,
        tick: Tick,
        started: Instant,
        runner: &dyn Runner,
    ) -> Ticked {
        let RegionServices { env, clock, telemetry, .. } = &self.services;
        let _span =
            tracing::trace_span!("tick", region = %self.id, tick = region.world.clock).entered();
        let (deadline, last_start, last_round) = match tick {
            Tick::Due(deadline, last_start) => (Some(deadline), last_start, None),
            Tick::Stepped(last_round) => (None, None, last_round),
        };
        let time = clock.time();
        let is_measured = telemetry.is_warm(time.game_time) && last_round.is_none();
        let interval = last_start.filter(|_| is_measured).map(|last| started - last);
        let monitor = &*self.monitor;
        let input = TickInput { time, now: started, runner, monitor, interval, last_round };
        region.profile.begin_tick(env, started);
        let ticked = guarded(|| match deadline {
            Some(_) => region.whole_tick(env, input),
            None => region.tick(env, input),
        });
        let late = deadline.map(|deadline| started.saturating_duration_since(deadline));
        let timing = TickTiming { took: runner.now() - started, late, is_measured };
        region.profile.end_tick(timing.took);
        let failure = ticked.err().or_else(|| region.out.calls.failure.take());
        let counts = std::mem::take(&mut region.out.counts);
        telemetry.record(&counts, Some((timing, &region.profile.last)));
        Ticked { region, started, timing, failure }
    }

    pub(super) fn give_back(&self, Ticked { region, failure, .. }: Ticked) -> Message {
        Message::Region(self.id, RegionMessage::Returned(region, failure))
    }

    pub(super) fn note_rate(
        &self,
        terms: &mut Terms,
        Ticked { region, started, timing, .. }: &Ticked,
    ) {
        terms.schedule.ticked(*started);
        let recent = terms.schedule.recent_tps();
        self.publish_tps(terms, recent);
        self.monitor.note_tick(*started, timing.took, recent);
        if timing.is_measured && terms.is_rated {
            self.services.telemetry.record_rate(match region.is_halted() {
                true => Some(Rate::OverFiveSeconds(0.0)),
                false => terms.schedule.measure(*started),
            });
        }
    }
}

//! A tick is a loan: when a region's state goes to the tick pool, and what follows its return.

use std::time::Instant;

use super::{RegionMachine, State};
use crate::model::guarded;
use crate::sim::protocol::{FinishedTick, JobKind, Message, Outbox, Output, RegionMessage};
use crate::sim::tick::{Region, TickInput};
use crate::telemetry::TickTiming;

/// Above this, a region's rate differs from 20 only by its timer's jitter.
const SLOW_TPS: f64 = 19.8;

impl RegionMachine {
    pub(super) fn tick_if_due(&mut self, now: Instant, out: &mut Outbox) {
        let State::Here(region) = &self.state else { return };
        let deadline = self.schedule.next_tick;
        if let Some(last_round) = self.staged {
            if !region.world.chunks.any_missing() && self.gate.try_start() {
                self.staged = None;
                self.lend(None, last_round, now, out);
            }
        } else if self.is_stepped {
            // It ticks when it is told to.
        } else if now < deadline {
            if !std::mem::replace(&mut self.alarm_set, true) {
                out.send_at(deadline, Message::Region(self.id, RegionMessage::Wake));
            }
        } else if self.gate.try_start() {
            self.lend(Some(deadline), None, now, out);
        }
    }

    /// With a `deadline` this is a whole real-time tick, and otherwise a lockstep tick's second half.
    fn lend(
        &mut self,
        deadline: Option<Instant>,
        last_round: Option<u32>,
        now: Instant,
        out: &mut Outbox,
    ) {
        let State::Here(mut region) = std::mem::replace(&mut self.state, State::Lent) else {
            return;
        };
        let (env, clock) = (self.services.env.clone(), self.services.clock.clone());
        let telemetry = self.services.telemetry.clone();
        let (id, last_start) = (self.id, self.schedule.last_start());
        out.run(JobKind::Tick(id), deadline.unwrap_or(now), move |stopwatch| {
            let _span =
                tracing::trace_span!("tick", region = %id, tick = region.world.clock).entered();
            let (time, started) = (clock.time(), stopwatch());
            let is_measured = telemetry.is_warm(time.game_time) && last_round.is_none();
            let interval = last_start.filter(|_| is_measured).map(|last| started - last);
            let input = TickInput { time, now: started, stopwatch, interval, last_round };
            region.profile.begin_tick(&env, started);
            let ticked = guarded(|| match deadline {
                Some(_) => region.whole_tick(&env, input),
                None => region.tick(&env, input),
            });
            let late = deadline.map(|deadline| started.saturating_duration_since(deadline));
            let timing = TickTiming { took: stopwatch() - started, late, is_measured };
            region.profile.end_tick(timing.took);
            let failure = ticked.err().or_else(|| region.out.calls.failure.take());
            let finished = FinishedTick { started, timing, failure };
            Some(Message::Region(id, RegionMessage::Returned(region, finished)))
        });
    }

    pub(super) fn finish_tick(
        &mut self,
        mut region: Box<Region>,
        finished: FinishedTick,
        out: &mut Outbox,
    ) {
        let FinishedTick { started, timing, failure } = finished;
        let counts = std::mem::take(&mut region.out.counts);
        self.services.telemetry.record(&counts, Some((timing, &region.profile.last)));
        let was_real_time = timing.late.is_some();
        if was_real_time {
            self.schedule.ticked(started);
            self.publish_tps(self.schedule.recent_tps());
            if timing.is_measured && !self.is_stepped {
                let rate = match region.halted {
                    true => self.schedule.rate_until(started),
                    false => self.schedule.measure(started),
                };
                self.services.telemetry.record_rate(rate);
            }
        }
        self.state = State::Here(region);
        // Chunks must be on their way to storage before their sections can go to anyone else.
        self.send_output(out);
        self.report(true, out);
        if failure.is_some() {
            self.failure = failure;
            out.push(Output::Fail(Message::Region(self.id, RegionMessage::Restarted)));
        }
    }

    /// Says how slow this region is, for background generation. One that keeps up takes no lock.
    pub(super) fn publish_tps(&mut self, tps: Option<f64>) {
        let tps = tps.filter(|tps| *tps < SLOW_TPS);
        if std::mem::replace(&mut self.is_slow, tps.is_some()) || self.is_slow {
            let slow_rates = &mut self.services.telemetry.figures().slow_rates;
            slow_rates.remove(&self.id);
            slow_rates.extend(tps.map(|tps| (self.id, tps)));
        }
    }
}

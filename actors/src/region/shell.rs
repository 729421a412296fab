//! Carries out a region's orders one after another, lends its state to the tick pool, and sends
//! on what it has to say.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::handover::{Parcel, merge, split};
use super::pace::Pace;
use super::phases::first_phase;
use super::{Message, Order, Region, Stage, TickInput};
use crate::bonds::Cause;
use crate::env::DimensionId;
use crate::events::Event;
use crate::generation::{self, Delivery, LoadRequest, News};
use crate::regioniser::{self, RegionLink, Report};
use crate::runtime::{Job, guarded};
use crate::shared::Shared;
use crate::stats::TickTiming;
use crate::storage;

/// Above this, a region's rate differs from 20 only by its timer's jitter.
const SLOW_TPS: f64 = 19.8;

pub(crate) struct Finished {
    started: Instant,
    /// The real-time deadline that it ran for.
    deadline: Option<Instant>,
    timing: TickTiming,
    /// Whether it counts towards the statistics.
    measured: bool,
    panic: Option<String>,
}

enum Custody {
    /// The region is a part of a split, and its state is on the way.
    Awaited,
    Home(Box<Region>),
    Lent,
    Ended,
}

/// All that a region's actor has. A restarted actor goes on with the same one.
pub(crate) struct Shell {
    shared: Arc<Shared>,
    dimension: DimensionId,
    pub(super) link: Arc<RegionLink>,
    custody: Custody,
    orders: VecDeque<Order>,
    handovers: FxHashMap<u64, Box<Parcel>>,
    pace: Pace,
    /// Deadlines only move later, so one timer at a time is enough.
    alarm_set: bool,
    /// A lockstep tick that waits for its chunks.
    staged: Option<Option<u32>>,
    /// It has grown, so the regioniser must check it for dead sections after its next tick.
    must_report: bool,
    /// It has dropped its dead sections, and a split may follow before it resumes.
    has_shrunk: bool,
    is_slow: bool,
    /// Why the actor must fail.
    pub(super) failure: Option<String>,
}

impl Shell {
    pub(crate) fn new(
        shared: Arc<Shared>,
        dimension: DimensionId,
        link: Arc<RegionLink>,
        handover: Option<u64>,
    ) -> Self {
        let now = Instant::now();
        let empty = || Box::new(Region::new(link.id, dimension, shared.time().game_time, now));
        Self {
            custody: if handover.is_some() { Custody::Awaited } else { Custody::Home(empty()) },
            orders: handover.map(|it| Order::Absorb(it, Cause::default())).into_iter().collect(),
            handovers: FxHashMap::default(),
            pace: Pace::new(link.id, now),
            alarm_set: false,
            staged: None,
            must_report: false,
            has_shrunk: false,
            is_slow: false,
            failure: None,
            shared,
            dimension,
            link,
        }
    }

    pub(super) fn shared(&self) -> &Arc<Shared> {
        &self.shared
    }

    pub(super) fn has_ended(&self) -> bool {
        matches!(self.custody, Custody::Ended)
    }

    pub(super) fn receive(&mut self, message: Message) {
        match message {
            Message::Order(order) => self.orders.push_back(order),
            Message::Handover(handover, parcel) => drop(self.handovers.insert(handover, parcel)),
            Message::Wake => self.alarm_set = false,
            Message::Returned(region, finished) => self.finish_tick(region, finished),
            Message::StopClock => {
                self.shared.stats.rate(self.pace.rate_until(Instant::now()));
                self.pace = Pace::new(self.link.id, Instant::now());
            }
        }
        while self.failure.is_none() && self.can_obey() {
            let Some(order) = self.orders.pop_front() else { return self.tick_if_due() };
            self.obey(order);
        }
    }

    fn can_obey(&self) -> bool {
        match (&self.custody, self.orders.front()) {
            (Custody::Lent, _) => false,
            (_, Some(Order::Absorb(handover, _))) => self.handovers.contains_key(handover),
            _ => true,
        }
    }

    fn obey(&mut self, order: Order) {
        let (shared, now) = (self.shared.clone(), Instant::now());
        let (env, Custody::Home(region)) = (&shared.env, &mut self.custody) else {
            return self.obey_without_state(order);
        };
        match order {
            Order::Grow(sections) => {
                region.sections.extend(sections);
                self.must_report = true;
            }
            Order::Shrink(sections) => {
                sections.iter().for_each(|it| _ = region.sections.remove(it));
                self.has_shrunk = true;
            }
            Order::Absorb(handover, claim) => {
                let Some(parcel) = self.handovers.remove(&handover) else { return };
                merge(&shared, region, parcel.region, claim);
                self.pace.absorb(&parcel.pace);
                self.must_report = true;
            }
            Order::Surrender { to, handover } => {
                if let Some(region) = self.end(now) {
                    let parcel = Box::new(Parcel { region: *region, pace: self.pace.clone() });
                    to.send(Message::Handover(handover, parcel));
                }
            }
            Order::Split(parts) => split(&shared, region, &self.pace, parts),
            Order::End => {
                region.close(env, now);
                self.send_output(None);
                self.end(now);
                shared.emit(Event::RegionEnded { region: self.link.id });
            }
            Order::Resume(paused) => {
                if !shared.is_stepping() && shared.time().game_time >= shared.warm_from {
                    let pause = paused.map(|since| now.saturating_duration_since(since));
                    pause.into_iter().for_each(|it| {
                        shared.stats.count(|counts| {
                            counts.longest_pause = counts.longest_pause.max(Some(it))
                        })
                    });
                }
                if std::mem::take(&mut self.has_shrunk) {
                    region.trails.forget_before(region.world.clock);
                }
                self.link.gate.release();
            }
            Order::Mail(mail) => region.mail.push(mail),
            Order::Chunks { deliveries, rerouted } => {
                let offer =
                    |delivery| region.world.chunks.receive(Box::new(delivery)).map(|it| *it);
                let strays = deliveries.into_iter().filter_map(offer).collect();
                if !rerouted {
                    self.reroute(strays);
                }
                return;
            }
            Order::Stage(_) if !self.link.gate.is_open() => {}
            Order::Stage(Stage::Inputs { last_round }) => {
                region.admit(env, now);
                region.take_inputs(env, now, first_phase(last_round));
                self.report(false);
            }
            Order::Stage(Stage::Tick { last_round }) => {
                region.admit(env, now);
                region.world.chunks.request(self.dimension, &mut region.out.loads);
                self.staged = Some(last_round);
            }
            Order::Read(pos, reader) => match region.world.chunks.get(pos) {
                Some(loaded) => drop(reader.send(Ok(loaded.chunk.clone()))),
                None => region.out.loads.push(LoadRequest::for_reader(self.dimension, pos, reader)),
            },
            Order::Gather(mut gather) => {
                region.supply(&mut gather);
                return shared.storage().send(storage::Message::Gather(gather));
            }
            Order::Save(_receipt) => {
                region.save(env);
                return self.send_output(None);
            }
            Order::Survey(_receipt) => {
                return self.link.noticeboard.post(region.vitals(self.pace.recent_tps()));
            }
            Order::Describe(reply) => drop(reply.send(region.describe(env))),
        }
        self.send_output(None);
    }

    fn obey_without_state(&mut self, order: Order) {
        match order {
            Order::Absorb(handover, _) => {
                if let Some(parcel) = self.handovers.remove(&handover) {
                    (self.custody, self.pace) =
                        (Custody::Home(Box::new(parcel.region)), parcel.pace);
                    self.send_output(None);
                }
            }
            // The directory can be a moment out of date. All else comes before the last order.
            Order::Chunks { deliveries, .. } => self.reroute(deliveries),
            _ => {}
        }
    }

    fn reroute(&self, mut deliveries: Vec<Delivery>) {
        deliveries.retain(Delivery::is_wanted);
        if !deliveries.is_empty() {
            self.shared.regioniser(self.dimension).send(regioniser::Message::Reroute(deliveries));
        }
    }

    fn end(&mut self, now: Instant) -> Option<Box<Region>> {
        self.shared.stats.rate(self.pace.rate_until(now));
        self.publish_tps(None);
        match std::mem::replace(&mut self.custody, Custody::Ended) {
            Custody::Home(region) => Some(region),
            _ => None,
        }
    }

    fn tick_if_due(&mut self) {
        let Custody::Home(region) = &self.custody else { return };
        let now = Instant::now();
        if let Some(last_round) = self.staged {
            if !region.world.chunks.any_missing() && self.link.gate.try_start() {
                self.staged = None;
                self.lend(None, last_round);
            }
        } else if self.shared.is_stepping() {
            // It ticks when it is told to.
        } else if now < self.pace.next_tick {
            self.set_alarm();
        } else if self.link.gate.try_start() {
            self.lend(Some(self.pace.next_tick), None);
        }
    }

    fn set_alarm(&mut self) {
        if !std::mem::replace(&mut self.alarm_set, true) {
            let (link, deadline) = (self.link.clone(), self.pace.next_tick);
            tokio::spawn(async move {
                tokio::time::sleep_until(deadline.into()).await;
                link.send(Message::Wake);
            });
        }
    }

    /// With a `deadline` this is a whole real-time tick, and otherwise a lockstep tick's second half.
    fn lend(&mut self, deadline: Option<Instant>, last_round: Option<u32>) {
        let Custody::Home(mut region) = std::mem::replace(&mut self.custody, Custody::Lent) else {
            return;
        };
        let (shared, link, last_start) =
            (self.shared.clone(), self.link.clone(), self.pace.last_start());
        let work = move || {
            let (env, time, started) = (&shared.env, shared.time(), Instant::now());
            let _span = tracing::trace_span!("tick", region = %link.id, tick = region.world.clock)
                .entered();
            let measured = time.game_time >= shared.warm_from && last_round.is_none();
            let interval = last_start.filter(|_| measured).map(|last| started.duration_since(last));
            let input = TickInput { time, now: started, interval, last_round };
            region.profile.begin_tick(env, started);
            let ticked = guarded(|| match deadline {
                Some(_) => region.whole_tick(env, input),
                None => region.tick(env, input),
            });
            let late = deadline.map(|deadline| started.saturating_duration_since(deadline));
            let timing = TickTiming { took: started.elapsed(), late };
            region.profile.end_tick(timing.took);
            let panic = ticked.err().or_else(|| region.out.failure.take());
            link.send(Message::Returned(
                region,
                Finished { started, deadline, timing, measured, panic },
            ));
        };
        let (label, busy) = (self.link.id, self.shared.activity.busy());
        let deadline = deadline.unwrap_or_else(Instant::now);
        self.shared.tick_pool.submit(Job { label, deadline, busy, work: Box::new(work) });
    }

    fn finish_tick(&mut self, region: Box<Region>, finished: Finished) {
        let Finished { started, deadline, timing, measured, panic } = finished;
        self.shared.meters.ticks.lock().record(
            timing,
            &region.profile.last,
            &region.out.counts.waits,
        );
        let timing = measured.then_some(timing);
        if deadline.is_some() {
            self.pace.ticked(started);
            self.publish_tps(self.pace.recent_tps());
            if timing.is_some() && !self.shared.is_stepping() {
                let pace = &mut self.pace;
                let rate =
                    if region.halted { pace.rate_until(started) } else { pace.measure(started) };
                self.shared.stats.rate(rate);
            }
        }
        (self.custody, self.failure) = (Custody::Home(region), panic);
        // Chunks must be on their way to storage before their sections can go to anyone else.
        self.send_output(timing);
        self.report(true);
    }

    /// Tells background generation how slow this region is. One that keeps up takes no lock.
    fn publish_tps(&mut self, tps: Option<f64>) {
        let tps = tps.filter(|tps| *tps < SLOW_TPS);
        if std::mem::replace(&mut self.is_slow, tps.is_some()) || self.is_slow {
            let mut slow_regions = self.shared.horizon.slow_regions.lock();
            slow_regions.remove(&self.link.id);
            slow_regions.extend(tps.map(|tps| (self.link.id, tps)));
        }
    }

    /// Counts a restart against the region, and announces it.
    pub(super) fn note_restart(&mut self) {
        let Some(reason) = self.failure.take() else { return };
        let (region, game_time) = (self.link.id, self.shared.time().game_time);
        let halted = match &mut self.custody {
            Custody::Home(state) => state.note_restart(game_time),
            _ => false,
        };
        tracing::error!(%region, reason, halted, "a region failed, and restarts with all that it had");
        self.shared.stats.count(|counts| {
            counts.restarts += 1;
            counts.halts += u64::from(halted);
        });
        self.shared.emit(Event::RegionFailed { region, reason, halted });
    }

    /// Tells the regioniser what has changed, if anything has or if it waits to hear.
    fn report(&mut self, ends_tick: bool) {
        let Custody::Home(region) = &mut self.custody else { return };
        let out = &mut region.out;
        let mut mail = std::mem::take(&mut out.departures);
        self.shared.post_from_tick(&mut out.outbox.posts, &mut mail);
        let (claims, releases) =
            (std::mem::take(&mut out.claims), std::mem::take(&mut out.releases));
        let has_news = !(claims.is_empty() && releases.is_empty() && mail.is_empty());
        let must_report = has_news || (ends_tick && std::mem::take(&mut self.must_report));
        if must_report || (ends_tick && !self.link.gate.try_end()) {
            let report = Report { region: self.link.id, claims, mail, releases, ends_tick };
            self.shared.report(self.dimension, report);
        }
    }

    fn send_output(&mut self, timing: Option<TickTiming>) {
        let Custody::Home(region) = &mut self.custody else { return };
        let (out, shared) = (&mut region.out, &self.shared);
        if !out.changes.is_empty() {
            let changes = std::mem::take(&mut out.changes);
            shared.storage().send(storage::Message::Changes(self.dimension, changes));
        }
        if !out.loads.is_empty() {
            shared.storage().send(storage::Message::Load(std::mem::take(&mut out.loads)));
        }
        if !(out.edited_chunks.is_empty() && out.approached.is_empty()) {
            let (edited, approached) =
                (std::mem::take(&mut out.edited_chunks), std::mem::take(&mut out.approached));
            let news = News::Ticked { dimension: self.dimension, edited, approached };
            shared.background().send(generation::Message::Background(news));
        }
        std::mem::take(&mut out.events).into_iter().for_each(|event| shared.emit(event));
        out.left.drain(..).for_each(|player| shared.depart(player));
        let counts = std::mem::take(&mut out.counts);
        if timing.is_some() || counts != Default::default() {
            shared.stats.tick(&counts, timing);
        }
    }
}

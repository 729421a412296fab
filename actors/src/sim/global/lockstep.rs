//! How the global actor leads a lockstep tick, and the last rounds before a shutdown.
//!
//! Regions send their work and their reports here. Between the stages, when nothing moves, those
//! are sorted and sent on. So even the ids of regions are the same from run to run.

use super::Global;
use crate::model::settings::Clock;
use crate::model::{DimensionId, Error, data};
use crate::sim::game::{PlaceWork, Work};
use crate::sim::protocol::{
    Action, GlobalMessage, Message, Outbox, RegioniserMessage, Reply, Stage, StorageMessage,
};
use crate::sim::territory::{Request, in_lockstep_order};
use crate::telemetry::Statistics;

/// Tasks may send more tasks at shutdown, and this ends a chain that would not end itself.
const MAX_LAST_ROUNDS: u32 = 16;

/// After a step that sends messages, the next waits until all that they cause is over.
pub(super) enum Step {
    DeliverWork,
    /// For one dimension, because the regionisers draw region ids from one count.
    Request(DimensionId, Vec<Request<PlaceWork>>),
    RunTasks {
        phase: u32,
    },
    Stage(Stage),
    DeliverReports,
    EndEmptyDimensions,
    Wait,
    EndTick(Reply<Result<(), Error>>),
    StopClocks,
    /// Runs this round at shutdown, if one is needed. `regions` are those before the first.
    LastRound {
        round: u32,
        regions: Option<u64>,
        reply: Reply<Statistics>,
    },
    Close,
    EndShutdown(Box<Statistics>, Reply<Statistics>),
}

fn round(last_round: Option<u32>) -> [Step; 6] {
    [
        Step::DeliverWork,
        Step::RunTasks { phase: last_round.map_or(0, |round| round + 1) },
        Step::Stage(Stage::Inputs { last_round }),
        Step::DeliverReports,
        Step::Stage(Stage::Tick { last_round }),
        Step::DeliverReports,
    ]
}

impl Global {
    pub(super) fn begin_tick(&mut self, reply: Reply<Result<(), Error>>, out: &mut Outbox) {
        if let Err(error) = self.lifecycle.check_running() {
            return out.reply(reply, Err(error));
        }
        self.steps.extend(round(None));
        self.steps.extend([Step::EndEmptyDimensions, Step::EndTick(reply)]);
        self.take_steps(out);
    }

    pub(super) fn begin_wind_down(&mut self, reply: Reply<Statistics>, out: &mut Outbox) {
        self.is_stepping = true;
        // The last rounds stand for the next tick, which only the lockstep clock shows already.
        if self.env.clock == Clock::Realtime {
            self.time.advance(self.env.seed);
        }
        let first = Step::LastRound { round: 0, regions: None, reply };
        self.steps.extend([Step::StopClocks, Step::DeliverReports, first]);
        self.take_steps(out);
    }

    /// Goes on until it must wait.
    pub(super) fn take_steps(&mut self, out: &mut Outbox) {
        while let Some(step) = self.steps.pop_front() {
            let waits = matches!(
                step,
                Step::Request(..) | Step::Stage(_) | Step::StopClocks | Step::Close | Step::Wait
            );
            self.take(step, out);
            if waits {
                return out.act(Action::SendWhenIdle(GlobalMessage::Idle.into()));
            }
        }
    }

    fn take(&mut self, step: Step, out: &mut Outbox) {
        match step {
            Step::DeliverWork => self.deliver_work(out),
            Step::Request(dimension, requests) => {
                let message = |it| Message::Regioniser(dimension, RegioniserMessage::Request(it));
                out.extend(requests.into_iter().map(message));
            }
            Step::RunTasks { phase } => self.run_tasks(phase, out),
            Step::Stage(stage) => self.tell_regionisers(|| RegioniserMessage::Stage(stage), out),
            Step::DeliverReports => {
                let requests = in_lockstep_order(std::mem::take(&mut self.reports));
                self.request_next(requests);
            }
            Step::EndEmptyDimensions => {
                // Once for the regionisers, and once for the store.
                if self.end_empty_dimensions(out) {
                    self.steps.push_front(Step::Wait);
                    self.steps.push_front(Step::Wait);
                }
            }
            Step::Wait => {}
            Step::EndTick(reply) => {
                // Within the step and in order, so that a rejoin races with nothing that the caller does.
                self.note_leaves(out);
                let result = self.lifecycle.check_fault();
                if result.is_ok() {
                    self.time.advance(self.env.seed);
                    self.clock.set(self.time);
                    self.finish_tick(out);
                }
                out.reply(reply, result);
            }
            Step::StopClocks => self.tell_regionisers(|| RegioniserMessage::StopClocks, out),
            Step::LastRound { round, regions, reply } => {
                self.plan_last_round(round, regions, reply)
            }
            Step::Close => self.tell_regionisers(|| RegioniserMessage::Close, out),
            Step::EndShutdown(statistics, reply) => {
                // Nobody waits for this actor to stop, and handles must have their answers first.
                self.is_closed = true;
                self.tasks.clear();
                self.work.clear();
                self.reports.clear();
                self.players.close();
                self.dimensions.closing.clear();
                let data = Some(&self.published).filter(|data| !data.is_empty());
                let data = data.map_or(0, |data| data::digest(0, data));
                out.send(StorageMessage::Digest(data.wrapping_add(self.letters.digest())));
                self.telemetry.figures().players = 0;
                out.reply(reply, *statistics);
            }
        }
    }

    fn plan_last_round(&mut self, number: u32, regions: Option<u64>, reply: Reply<Statistics>) {
        let regions = regions.unwrap_or_else(|| {
            let mut figures = self.telemetry.figures();
            figures.note_peaks();
            figures.statistics.regions
        });
        let has_work = !self.work.is_empty() || self.env.mail.has_undelivered();
        let has_more = has_work && self.lifecycle.check_fault().is_ok();
        if number == 0 || (number < MAX_LAST_ROUNDS && has_more) {
            self.steps.extend(round(Some(number)));
            self.steps.push_back(Step::LastRound {
                round: number + 1,
                regions: Some(regions),
                reply,
            });
        } else {
            let statistics = Box::new(Statistics { regions, ..self.telemetry.statistics() });
            self.steps.extend([Step::Close, Step::EndShutdown(statistics, reply)]);
        }
    }

    fn deliver_work(&mut self, out: &mut Outbox) {
        self.collect_undelivered(out);
        let mut all = std::mem::take(&mut self.work);
        all.sort_by_key(|(sequence, _)| *sequence);
        let mut requests = Vec::new();
        for (sequence, work) in all {
            match self.take_own(work, 0, out) {
                Some(Work::Place(dimension, work)) => {
                    requests.push((dimension, Request::Work(work)))
                }
                Some(other) => out.deliver(&self.env, sequence, other),
                None => {}
            }
        }
        requests.sort_by_key(|(dimension, _)| *dimension);
        self.request_next(requests);
    }

    /// Makes `requests`, which are in order of dimension, the next steps.
    fn request_next(&mut self, mut requests: Vec<(DimensionId, Request<PlaceWork>)>) {
        while let Some(&(last, _)) = requests.last() {
            let first = requests.partition_point(|(dimension, _)| *dimension < last);
            let own = requests.drain(first..).map(|(_, request)| request).collect();
            self.steps.push_front(Step::Request(last, own));
        }
    }
}

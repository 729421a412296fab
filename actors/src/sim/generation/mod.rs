//! The generation actor: it decides which chunks are made next, has jobs read or generate them,
//! and sends them in batches to the regions that own them.
//!
//! *Urgent* chunks are those that a ticket wants. *Background* batches feed distant terrain, and
//! use the generation threads' spare time.

mod background;
mod jobs;
mod scheduler;
mod throttle;
mod urgent;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use self::background::Background;
pub(crate) use self::jobs::Jobs;
pub(crate) use self::scheduler::{Progress, Scheduler};
use self::urgent::UrgentQueue;
use super::chunks::LoadRequest;
use super::protocol::{
    Action, Activity, Directory, GenerationMessage, JobKind, Lifecycle, Machine, Message, Outbox,
    UrgentResult,
};
use crate::model::{Error, Standing};

/// The waits before a chunk that has failed is tried again.
const BACK_OFF: [Duration; 3] =
    [Duration::from_millis(10), Duration::from_millis(100), Duration::from_millis(500)];

pub(crate) struct Generation {
    jobs: Arc<Jobs>,
    directory: Arc<Directory>,
    lifecycle: Arc<Lifecycle>,
    /// What lockstep ticks wait for.
    activity: Arc<Activity>,
    queue: UrgentQueue,
    background: Background,
}

impl Machine for Generation {
    fn handle(&mut self, message: Message, now: Instant, out: &mut Outbox) {
        let Message::Generation(message) = message else { return };
        match message {
            GenerationMessage::Background(_) if self.lifecycle.check_running().is_err() => {
                return self.background.stop();
            }
            GenerationMessage::Background(message) => {
                return self.background.handle(message, now, out);
            }
            GenerationMessage::Urgent(requests) => {
                requests.into_iter().for_each(|request| self.queue.push(request));
            }
            GenerationMessage::UrgentResult(fetched) => self.finish_job(*fetched, now, out),
        }
        while let Some(requests) = self.queue.next_job() {
            let jobs = self.jobs.clone();
            out.run(JobKind::Urgent(requests[0].dimension, requests[0].pos), now, move |runner| {
                Some(
                    GenerationMessage::UrgentResult(Box::new(jobs.urgent(requests, runner))).into(),
                )
            });
        }
        self.jobs.telemetry.figures().urgent_chunks = self.queue.len() as u64;
    }
}

impl Generation {
    pub(crate) fn new(
        jobs: Arc<Jobs>,
        threads: usize,
        background: Background,
        directory: Arc<Directory>,
        lifecycle: Arc<Lifecycle>,
        activity: Arc<Activity>,
    ) -> Self {
        Self { jobs, directory, lifecycle, activity, queue: UrgentQueue::new(threads), background }
    }

    fn finish_job(&mut self, fetched: UrgentResult, now: Instant, out: &mut Outbox) {
        self.queue.job_done();
        let mut counts = self.jobs.telemetry.counts();
        counts.chunks_generated += fetched.generated;
        counts.chunks_from_disk += fetched.from_disk;
        counts.chunks_damaged += fetched.damaged;
        drop(counts);
        self.directory.deliver(fetched.deliveries, out);
        for (request, reason) in fetched.failures {
            self.retry(request, &reason, now, out);
        }
    }

    fn retry(&self, mut request: LoadRequest, reason: &str, now: Instant, out: &mut Outbox) {
        if self.lifecycle.check_fault().is_err() {
            request.give_up(Error::ShutDown);
            return;
        }
        let (dimension, chunk) =
            (self.jobs.sources.dimensions.name(request.dimension), request.pos);
        if self.jobs.sources.dimensions.standing(request.dimension) == Standing::Closed {
            request.give_up(Error::UnknownDimension(dimension));
            return;
        }
        let Some(wait) = BACK_OFF.get(request.failures as usize) else {
            let tries = request.failures + 1;
            let text = format!("chunk {chunk} of the {dimension} failed {tries} times: {reason}");
            if let Some(error) = request.give_up(Error::Fault(text)) {
                self.lifecycle.fail(error);
            }
            return;
        };
        tracing::info!(%dimension, %chunk, reason, "a chunk failed, and will be tried again");
        request.failures += 1;
        let again = GenerationMessage::Urgent(vec![request]).into();
        out.act(Action::SendAt(now + *wait, again, Some(self.activity.busy())));
    }
}

//! Hands jobs to the generation pool, and their chunks to the regions.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ractor::{Actor, ActorProcessingErr, ActorRef};

use super::driver::Driver;
use super::queue::UrgentQueue;
use super::worker::{self, Outcome};
use super::{Land, LoadRequest, News, deliver};
use crate::Error;
use crate::runtime::{Envelope, Job};
use crate::shared::Shared;

/// The waits before a chunk that has failed is tried again.
const BACK_OFF: [Duration; 3] =
    [Duration::from_millis(10), Duration::from_millis(100), Duration::from_millis(500)];

pub(crate) enum Message {
    Urgent(Vec<LoadRequest>),
    Done(Outcome),
    Background(News),
}

pub(crate) struct GenerationActor(pub(crate) Arc<Shared>);

pub(crate) struct State(UrgentQueue, Driver);

impl Actor for GenerationActor {
    type Msg = Envelope<Message>;
    type State = State;
    type Arguments = Vec<Land>;

    async fn pre_start(
        &self,
        _: ActorRef<Self::Msg>,
        lands: Vec<Land>,
    ) -> Result<State, ActorProcessingErr> {
        Ok(State(UrgentQueue::new(self.0.env.threads), Driver::new(self.0.clone(), lands)))
    }

    async fn handle(
        &self,
        _: ActorRef<Self::Msg>,
        envelope: Self::Msg,
        State(queue, background): &mut State,
    ) -> Result<(), ActorProcessingErr> {
        let (message, _busy) = envelope.open().await;
        match message {
            Message::Background(news) => background.hear(news),
            Message::Urgent(requests) => {
                requests.into_iter().for_each(|request| queue.push(request))
            }
            Message::Done(Outcome { deliveries, counts: new, failures }) => {
                queue.job_done();
                self.0.stats.count(|counts| {
                    counts.chunks_generated += new.generated;
                    counts.chunks_from_disk += new.from_disk;
                    counts.chunks_damaged += new.damaged;
                });
                deliver(&self.0, deliveries);
                failures.into_iter().for_each(|(request, reason)| self.retry(request, &reason));
            }
        }
        while let Some(job) = queue.next_job() {
            self.start(job);
        }
        self.0.meters.levels.urgent_chunks.set(queue.len());
        Ok(())
    }
}

impl GenerationActor {
    fn start(&self, job: Vec<LoadRequest>) {
        let (shared, label) = (self.0.clone(), Some((job[0].dimension, job[0].pos)));
        let work = move || shared.generation().send(Message::Done(worker::work(&shared, job)));
        let (deadline, busy) = (Instant::now(), self.0.activity.busy());
        self.0.generation_pool.submit(Job { label, deadline, busy, work: Box::new(work) });
    }

    fn retry(&self, mut request: LoadRequest, reason: &str) {
        if self.0.check_fault().is_err() {
            request.give_up(Error::ShutDown);
            return;
        }
        let (dimension, chunk) = (&self.0.env.dimension(request.dimension).name, request.pos);
        let Some(wait) = BACK_OFF.get(request.failures as usize) else {
            let tries = request.failures + 1;
            let text = format!("chunk {chunk} of the {dimension} failed {tries} times: {reason}");
            return request.give_up(Error::Fault(text)).into_iter().for_each(|it| self.0.fail(it));
        };
        tracing::info!(%dimension, %chunk, reason, "a chunk failed, and will be tried again");
        request.failures += 1;
        let (shared, busy) = (self.0.clone(), self.0.activity.busy());
        tokio::spawn(async move {
            tokio::time::sleep(*wait).await;
            shared.generation().send(Message::Urgent(vec![request]));
            drop(busy);
        });
    }
}

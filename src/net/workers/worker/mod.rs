//! The side that makes batches, for any owner that calls.

mod session;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chunkloom_actors::model::settings::MAX_THREADS;
use futures_util::StreamExt;
use tokio::sync::Semaphore;

use self::session::JobSession;
use super::message::{CALLS, Call, JobId, WorkerId, unique};
use super::{Broker, BrokerError};
use crate::format::msgpack::parse;
use crate::{Builder, Dimension, Engine, GenerateError};

/// A job whose owner has not called for this long is dropped.
const JOB_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_JOBS: usize = 64;
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(1);

type Setup = Box<dyn Fn(&Job) -> Result<Builder, GenerateError> + Send + Sync>;

/// Makes background batches for the engines that share its [`Broker`].
///
/// It learns the built-in generators from each job's owner, and needs a set-up only for a game's
/// own generators, features and blocks.
///
/// ```no_run
/// # #[tokio::main] async fn main() -> Result<(), chunkloom::BrokerError> {
/// use chunkloom::{Broker, BrokerSettings, Engine, Flat, Worker};
///
/// let broker = Broker::connect(BrokerSettings::from_env("nats://127.0.0.1:4222")).await?;
/// let worker = Worker::default().setup(|job| Ok(Engine::builder().generator(job.dimension.clone(), Flat)));
/// worker.run(broker, std::future::pending()).await
/// # }
/// ```
#[must_use]
pub struct Worker {
    name: String,
    threads: usize,
    data_folder: Option<PathBuf>,
    setup: Setup,
}

/// What an owner asks of a [`Worker`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// The world's seed.
    pub seed: i64,
    /// The dimension.
    pub dimension: Dimension,
    /// The [name](crate::Generator::name) of its generator.
    pub generator: String,
    /// That generator's [settings](crate::Generator::settings).
    pub settings: String,
}

/// What all the jobs of a running worker share.
struct RunningWorker {
    id: WorkerId,
    worker: Worker,
    broker: Broker,
    threads: Arc<Semaphore>,
}

impl Default for Worker {
    fn default() -> Self {
        let host = std::fs::read_to_string("/proc/sys/kernel/hostname");
        Self {
            name: format!("{}-{}", host.as_deref().map_or("worker", str::trim), std::process::id()),
            threads: std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS),
            data_folder: None,
            setup: Box::new(|_| Ok(Engine::builder())),
        }
    }
}

impl Worker {
    /// What owners call it in logs and metrics. The default has the host and the process id.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: crate::format::text::clipped(&name.into(), 63), ..self }
    }

    /// How many batches it makes at once. The default is one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.clamp(1, MAX_THREADS), ..self }
    }

    /// Has it look here for the files or folders of `earth`, by their names, rather than at the
    /// owner's paths.
    pub fn data_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { data_folder: Some(folder.into()), ..self }
    }

    /// Has `setup` give the blocks, features and generator for each job, as the owner's builder has
    /// them. Where it names no generator, the owner's built-in one is used. An error refuses the job.
    pub fn setup(
        self,
        setup: impl Fn(&Job) -> Result<Builder, GenerateError> + Send + Sync + 'static,
    ) -> Self {
        Self { setup: Box::new(setup), ..self }
    }

    /// Works until `stop` ends, and then tells the owners that it is leaving.
    ///
    /// # Errors
    /// If the connection is closed for good.
    pub async fn run(
        self,
        broker: Broker,
        stop: impl Future<Output = ()>,
    ) -> Result<(), BrokerError> {
        let closed = || {
            BrokerError::new("the connection to NATS is closed".into(), "start the worker again")
        };
        let mut calls = broker.client.subscribe(CALLS).await.map_err(|_| closed())?;
        broker.client.flush().await.map_err(|_| closed())?;
        tracing::info!(
            "the worker {} is waiting for jobs",
            crate::format::text::printable(&self.name)
        );
        let threads = Arc::new(Semaphore::new(self.threads));
        let running = Arc::new(RunningWorker { id: unique(), worker: self, broker, threads });
        let mut sessions = BTreeMap::<JobId, (JobSession, Instant)>::new();
        let mut stop = pin!(stop);
        loop {
            let heard = tokio::select! {
                heard = tokio::time::timeout(JOB_TIMEOUT, calls.next()) => heard.ok(),
                () = &mut stop => break,
            };
            sessions.retain(|_, (_, called)| called.elapsed() < JOB_TIMEOUT);
            let Some(message) = heard else { continue };
            let Ok(call) = parse::<Call>(&message.ok_or_else(closed)?.payload) else { continue };
            if call.is_over {
                sessions.remove(&call.job);
            } else if sessions.len() < MAX_JOBS || sessions.contains_key(&call.job) {
                let start = || (JobSession::new(&running, call.job), Instant::now());
                let (session, called) = sessions.entry(call.job).or_insert_with(start);
                *called = Instant::now();
                session.answer(&call).await;
            }
        }
        for (session, _) in sessions.into_values() {
            session.leave().await;
        }
        tokio::time::timeout(GOODBYE_TIMEOUT, running.broker.client.flush()).await.ok();
        Ok(())
    }
}

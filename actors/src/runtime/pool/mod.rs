//! Threads for CPU work, which take the earliest deadline first. A tick also waits for its deadline.
//!
//! A pool's size is how many jobs may compute at once. A job that hangs, or in the tick pool one
//! that sleeps, gives up its place, and a spare thread takes that.

mod helpers;
mod sleepers;
#[cfg(test)]
mod tests;
mod worker;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use crate::sim::protocol::{Activities, Busy, Job, JobKind, Message};

/// How many threads a pool adds, so that endless hangs cannot exhaust the machine.
const MAX_SPARE_THREADS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PoolKind {
    Tick,
    /// Its threads give way to the process's others.
    Generation,
}

/// A pool of threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct PoolReading {
    /// Its threads, with those that are hung.
    pub threads: usize,
    /// The jobs that wait for one.
    pub waiting: usize,
    /// The time that its threads have been in jobs.
    pub busy: Duration,
    /// The share of the last second or so that they were.
    pub utilisation: f64,
}

pub(crate) struct Pool(Arc<Inner>);

struct Inner {
    kind: PoolKind,
    size: usize,
    /// Takes the jobs' results.
    send: Box<dyn Fn(Message) + Send + Sync>,
    activities: Activities,
    state: Mutex<State>,
    has_work: Condvar,
    /// Wakes the thread that looks for sleeping jobs.
    is_crowded: Condvar,
}

struct State {
    waiting: BTreeMap<(Instant, u64), (Job, Option<Busy>)>,
    running: Vec<Running>,
    submitted: u64,
    threads: usize,
    /// The threads that are helping a tick.
    helpers: usize,
    /// When the sleeping threads wake by themselves, and when one last did.
    alarms: Vec<Instant>,
    woke_at: Instant,
    /// When all places were last taken, unless that is long ago.
    crowded_at: Option<Instant>,
    /// When a job last had given up its place.
    stalled_at: Instant,
    closed: bool,
    /// The time in the jobs that have ended.
    worked: Duration,
    /// When the utilisation was last worked out, with the time in all jobs then.
    sampled: (Instant, Duration),
    utilisation: f64,
}

struct Running {
    number: u64,
    kind: JobKind,
    since: Instant,
    busy: Option<Busy>,
    /// Where the system says what the job's thread is doing, if it does.
    thread_status: Option<Arc<Path>>,
    is_hung: bool,
    is_asleep: bool,
}

impl State {
    fn busy(&self) -> Duration {
        self.worked + self.running.iter().map(|job| job.since.elapsed()).sum::<Duration>()
    }

    /// The jobs that have a place.
    fn working(&self) -> usize {
        self.running.len() - self.stalled()
    }

    /// The jobs that have given up their places.
    fn stalled(&self) -> usize {
        self.running.iter().filter(|job| job.is_hung || job.is_asleep).count()
    }
}

impl Pool {
    pub(crate) fn new(
        kind: PoolKind,
        size: usize,
        activities: Activities,
        send: impl Fn(Message) + Send + Sync + 'static,
    ) -> Self {
        let state = Mutex::new(State {
            waiting: BTreeMap::new(),
            running: Vec::new(),
            submitted: 0,
            threads: 0,
            helpers: 0,
            alarms: Vec::new(),
            woke_at: Instant::now(),
            crowded_at: None,
            stalled_at: Instant::now(),
            closed: false,
            worked: Duration::ZERO,
            sampled: (Instant::now(), Duration::ZERO),
            utilisation: 0.0,
        });
        let (has_work, is_crowded) = (Condvar::new(), Condvar::new());
        let send = Box::new(send);
        Self(Arc::new(Inner { kind, size, send, activities, state, has_work, is_crowded }))
    }

    pub(crate) fn start(&self) -> io::Result<()> {
        self.0.add_threads(&mut self.0.state.lock())?;
        if self.0.kind == PoolKind::Tick {
            let inner = self.0.clone();
            std::thread::Builder::new().name("tick-watch".into()).spawn(move || inner.watch())?;
        }
        Ok(())
    }

    /// With no `busy`, it counts as activity only while it runs.
    pub(crate) fn submit(&self, job: Job, busy: Option<Busy>) {
        let mut state = self.0.state.lock();
        if state.closed {
            return drop(state);
        }
        state.submitted += 1;
        let key = (job.deadline, state.submitted);
        let is_awaited = busy.is_some();
        state.waiting.insert(key, (job, busy));
        if !is_awaited {
            return self.0.keep_an_alarm(&state);
        }
        drop(state);
        self.0.has_work.notify_one();
    }

    /// As [`Self::submit`], with one lock and one waking for all.
    pub(crate) fn submit_all(&self, jobs: Vec<Job>) {
        let mut state = self.0.state.lock();
        if state.closed {
            return drop(state);
        }
        let count = jobs.len();
        for job in jobs {
            state.submitted += 1;
            let (key, busy) =
                ((job.deadline, state.submitted), self.0.activities.count_job(job.kind));
            state.waiting.insert(key, (job, busy));
        }
        drop(state);
        (0..count.min(self.0.size)).for_each(|_| _ = self.0.has_work.notify_one());
    }

    /// The jobs that are running, each with how long it has.
    pub(crate) fn running(&self) -> Vec<(JobKind, Duration)> {
        self.0.state.lock().running.iter().map(|job| (job.kind, job.since.elapsed())).collect()
    }

    /// Works out the utilisation anew, if that was last done a second ago.
    pub(crate) fn sample(&self) {
        let mut state = self.0.state.lock();
        let (since, before) = (state.sampled.0.elapsed(), state.sampled.1);
        if since >= Duration::from_secs(1) {
            state.sampled = (Instant::now(), state.busy());
            let share = state.sampled.1.saturating_sub(before).div_duration_f64(since);
            state.utilisation = (share / self.0.size as f64).min(1.0);
        }
    }

    pub(crate) fn read(&self) -> PoolReading {
        let state = self.0.state.lock();
        let waiting = match self.0.kind {
            PoolKind::Tick => state.waiting.range(..=(Instant::now(), u64::MAX)).count(),
            PoolKind::Generation => state.waiting.len(),
        };
        let threads = state.threads;
        PoolReading { threads, waiting, busy: state.busy(), utilisation: state.utilisation }
    }

    /// Names the jobs that have newly run for their `limit`, and has a thread take the place of each.
    pub(crate) fn find_hung(&self, limit: impl Fn(JobKind) -> Duration) -> Vec<JobKind> {
        let mut state = self.0.state.lock();
        let mut hung = Vec::new();
        for job in state.running.iter_mut().filter(|job| !job.is_hung) {
            job.is_hung = job.since.elapsed() >= limit(job.kind);
            hung.extend(job.is_hung.then_some(job.kind));
        }
        self.0.replace_stalled(&mut state);
        hung
    }

    /// Stops counting the hung jobs that `gives_up` picks as activity, so that nobody waits for them.
    pub(crate) fn abandon_hung(&self, gives_up: impl Fn(JobKind) -> bool) {
        let mut state = self.0.state.lock();
        let hung = state.running.iter_mut().filter(|job| job.is_hung);
        let abandoned: Vec<_> =
            hung.filter_map(|job| job.busy.take_if(|_| gives_up(job.kind))).collect();
        drop((state, abandoned));
    }

    /// Drops the waiting jobs. Each thread ends after the job that it is in.
    pub(crate) fn close(&self) {
        let mut state = self.0.state.lock();
        state.closed = true;
        let waiting = std::mem::take(&mut state.waiting);
        drop((state, waiting));
        self.0.has_work.notify_all();
        self.0.is_crowded.notify_all();
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.close();
    }
}

impl Inner {
    /// Starts threads until there is one for each place.
    fn add_threads(self: &Arc<Self>, state: &mut State) -> io::Result<()> {
        while state.threads < self.size + state.stalled().min(MAX_SPARE_THREADS) {
            let name = if self.kind == PoolKind::Tick { "tick" } else { "generate" };
            let inner = self.clone();
            std::thread::Builder::new().name(name.to_owned()).spawn(move || inner.work())?;
            state.threads += 1;
        }
        Ok(())
    }

    fn replace_stalled(self: &Arc<Self>, state: &mut State) {
        if let Err(error) = self.add_threads(state) {
            tracing::error!(%error, "cannot replace a stalled thread");
        }
        if state.stalled() > 0 {
            state.stalled_at = Instant::now();
            self.has_work.notify_all();
        }
    }
}

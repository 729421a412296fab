//! Threads for CPU work, which take the earliest deadline first and outlive a job that hangs.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::{Busy, guarded};
use crate::meters::PoolReading;

/// How many hung threads a pool replaces, so that endless hangs cannot exhaust the machine.
const MAX_SPARE_THREADS: usize = 64;

/// Whether a pool's threads give way to the process's other threads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Priority {
    Normal,
    Low,
}

pub(crate) struct Job<L> {
    /// What the watchdog names if the job hangs.
    pub(crate) label: L,
    pub(crate) deadline: Instant,
    pub(crate) busy: Busy,
    pub(crate) work: Box<dyn FnOnce() + Send>,
}

pub(crate) struct Pool<L>(Arc<Inner<L>>);

struct Inner<L> {
    name: &'static str,
    priority: Priority,
    size: usize,
    state: Mutex<State<L>>,
    wake: Condvar,
}

struct State<L> {
    waiting: BTreeMap<(Instant, u64), Job<L>>,
    running: BTreeMap<u64, Running<L>>,
    submitted: u64,
    threads: usize,
    closed: bool,
    /// The time in the jobs that have ended.
    worked: Duration,
    /// When the utilisation was last worked out, with the time in all jobs then.
    sampled: (Instant, Duration),
    utilisation: f64,
}

struct Running<L> {
    label: L,
    since: Instant,
    busy: Option<Busy>,
    hung: bool,
}

impl<L> State<L> {
    fn busy(&self) -> Duration {
        self.worked + self.running.values().map(|job| job.since.elapsed()).sum::<Duration>()
    }

    fn working_threads(&self) -> usize {
        self.threads - self.running.values().filter(|job| job.hung).count()
    }
}

impl<L: Clone + Send + 'static> Pool<L> {
    pub(crate) fn start(name: &'static str, size: usize, priority: Priority) -> io::Result<Self> {
        let (waiting, running) = Default::default();
        let state = Mutex::new(State {
            waiting,
            running,
            submitted: 0,
            threads: 0,
            closed: false,
            worked: Duration::ZERO,
            sampled: (Instant::now(), Duration::ZERO),
            utilisation: 0.0,
        });
        let pool = Self(Arc::new(Inner { name, priority, size, state, wake: Condvar::new() }));
        for _ in 0..size {
            pool.add_thread(&mut pool.0.state.lock())?;
        }
        Ok(pool)
    }

    pub(crate) fn submit(&self, job: Job<L>) {
        let mut state = self.0.state.lock();
        if !state.closed {
            state.submitted += 1;
            let key = (job.deadline, state.submitted);
            state.waiting.insert(key, job);
            drop(state);
            self.0.wake.notify_one();
        }
    }

    /// The jobs that are running, each with how long it has.
    pub(crate) fn running(&self) -> Vec<(L, Duration)> {
        let state = self.0.state.lock();
        state.running.values().map(|job| (job.label.clone(), job.since.elapsed())).collect()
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
        let (threads, waiting) = (state.threads, state.waiting.len());
        PoolReading { threads, waiting, busy: state.busy(), utilisation: state.utilisation }
    }

    /// Names the jobs that have newly run for `limit`, and starts a thread in place of each.
    pub(crate) fn find_hung(&self, limit: Duration) -> Vec<L> {
        let mut state = self.0.state.lock();
        let mut labels = Vec::new();
        for job in state.running.values_mut().filter(|job| !job.hung) {
            job.hung = job.since.elapsed() >= limit;
            labels.extend(job.hung.then(|| job.label.clone()));
        }
        while state.working_threads() < self.0.size
            && state.threads < self.0.size + MAX_SPARE_THREADS
        {
            if let Err(error) = self.add_thread(&mut state) {
                tracing::error!(%error, "cannot replace a hung thread");
                break;
            }
        }
        labels
    }

    /// Stops counting hung jobs as activity, so that nobody waits for them. Returns their names.
    pub(crate) fn abandon_hung(&self) -> Vec<L> {
        let mut state = self.0.state.lock();
        let hung = state.running.values_mut().filter(|job| job.hung);
        hung.filter_map(|job| job.busy.take().map(|_| job.label.clone())).collect()
    }

    fn add_thread(&self, state: &mut State<L>) -> io::Result<()> {
        let inner = self.0.clone();
        std::thread::Builder::new().name(self.0.name.to_owned()).spawn(move || inner.work())?;
        state.threads += 1;
        Ok(())
    }
}

impl<L> Pool<L> {
    /// Drops the waiting jobs. Each thread ends after the job that it is in.
    pub(crate) fn close(&self) {
        let mut state = self.0.state.lock();
        state.closed = true;
        let waiting = std::mem::take(&mut state.waiting);
        drop(state);
        drop(waiting);
        self.0.wake.notify_all();
    }
}

impl<L> Drop for Pool<L> {
    fn drop(&mut self) {
        self.close();
    }
}

impl<L> Inner<L> {
    fn work(&self) {
        if self.priority == Priority::Low {
            lower_priority();
        }
        let mut state = self.state.lock();
        // A thread that comes back from a hang finds its place taken, and leaves.
        while !state.closed && state.working_threads() <= self.size {
            let Some(((_, number), job)) = state.waiting.pop_first() else {
                self.wake.wait(&mut state);
                continue;
            };
            let Job { label, busy, work, .. } = job;
            let running = Running { label, since: Instant::now(), busy: Some(busy), hung: false };
            state.running.insert(number, running);
            if let Err(panic) = MutexGuard::unlocked(&mut state, || guarded(work)) {
                tracing::error!(pool = self.name, panic, "a job panicked");
            }
            let ended = state.running.remove(&number);
            state.worked += ended.map_or(Duration::ZERO, |job| job.since.elapsed());
        }
        state.threads -= 1;
        self.wake.notify_one();
    }
}

/// Only Linux has a nice value for each thread; elsewhere it would slow the whole process.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    if let Err(error) = rustix::process::nice(10) {
        tracing::debug!(%error, "cannot lower a worker's priority");
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;
    use crate::runtime::Activity;

    fn job(label: u32, deadline: Instant, work: impl FnOnce() + Send + 'static) -> Job<u32> {
        Job { label, deadline, busy: Activity::new(None).busy(), work: Box::new(work) }
    }

    #[test]
    fn a_hung_job_is_named_once_and_the_rest_run_earliest_deadline_first() {
        let (pool, now) = (Pool::start("test", 1, Priority::Normal).unwrap(), Instant::now());
        let ((_unblock, blocked), (done, order)) = (mpsc::channel::<()>(), mpsc::channel());
        let started = done.clone();
        pool.submit(job(7, now, move || {
            started.send(0).unwrap();
            blocked.recv().ok();
        }));
        assert_eq!(order.recv(), Ok(0));
        for n in [3, 1, 2] {
            let done = done.clone();
            pool.submit(job(0, now + Duration::from_secs(n), move || done.send(n).unwrap()));
        }
        assert_eq!(pool.find_hung(Duration::ZERO), [7]);
        assert_eq!(order.iter().take(3).collect::<Vec<_>>(), [1, 2, 3]);
        assert!(pool.find_hung(Duration::from_secs(60)).is_empty());
        assert_eq!(pool.abandon_hung(), [7]);
    }
}

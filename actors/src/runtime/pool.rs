//! Threads for CPU work, which take the earliest deadline first.
//!
//! A pool's size is how many jobs may compute at once. A job that hangs, or in the tick pool one
//! that sleeps, gives up its place, and a spare thread takes that.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::model::guarded;
use crate::model::settings::TICK;
use crate::sim::protocol::{Busy, Job, JobKind, Message};

/// How many threads a pool adds, so that endless hangs cannot exhaust the machine.
const MAX_SPARE_THREADS: usize = 64;
/// How long a spare thread waits to be needed again.
const SPARE_THREAD_LIFE: Duration = Duration::from_secs(10);
/// While ticks wait for a thread, how often the running ones are checked for being asleep.
const SLEEP_CHECK_PERIOD: Duration = Duration::from_millis(5);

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
    is_watched: bool,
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

    /// The jobs that have given up their places.
    fn stalled(&self) -> usize {
        self.running.iter().filter(|job| job.is_hung || job.is_asleep).count()
    }
}

impl Pool {
    pub(crate) fn new(
        kind: PoolKind,
        size: usize,
        send: impl Fn(Message) + Send + Sync + 'static,
    ) -> Self {
        let state = Mutex::new(State {
            waiting: BTreeMap::new(),
            running: Vec::new(),
            submitted: 0,
            threads: 0,
            is_watched: false,
            closed: false,
            worked: Duration::ZERO,
            sampled: (Instant::now(), Duration::ZERO),
            utilisation: 0.0,
        });
        let (has_work, is_crowded) = (Condvar::new(), Condvar::new());
        Self(Arc::new(Inner { kind, size, send: Box::new(send), state, has_work, is_crowded }))
    }

    pub(crate) fn start(&self) -> io::Result<()> {
        self.0.add_threads(&mut self.0.state.lock())?;
        if self.0.kind == PoolKind::Tick {
            let inner = self.0.clone();
            std::thread::Builder::new().name("tick-watch".into()).spawn(move || inner.watch())?;
        }
        Ok(())
    }

    pub(crate) fn submit(&self, job: Job, busy: Option<Busy>) {
        let mut state = self.0.state.lock();
        if state.closed {
            return drop(state);
        }
        state.submitted += 1;
        let key = (job.deadline, state.submitted);
        state.waiting.insert(key, (job, busy));
        let is_crowded = state.running.len() + state.waiting.len() > self.0.size;
        if is_crowded && !std::mem::replace(&mut state.is_watched, true) {
            self.0.is_crowded.notify_one();
        }
        drop(state);
        self.0.has_work.notify_one();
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
        let (threads, waiting) = (state.threads, state.waiting.len());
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
        if state.stalled() > 0 && !state.waiting.is_empty() {
            self.has_work.notify_all();
        }
    }

    fn work(&self) {
        if self.kind == PoolKind::Generation {
            lower_priority();
        }
        let thread_status: Option<Arc<Path>> =
            std::fs::canonicalize("/proc/thread-self/stat").ok().map(Into::into);
        let mut state = self.state.lock();
        while !state.closed {
            let has_place = state.running.len() - state.stalled() < self.size;
            let Some(first) = state.waiting.first_entry().filter(|_| has_place) else {
                if state.threads <= self.size {
                    self.has_work.wait(&mut state);
                } else if self.has_work.wait_for(&mut state, SPARE_THREAD_LIFE).timed_out()
                    && state.threads > self.size + state.stalled()
                {
                    break;
                }
                continue;
            };
            let ((_, number), (Job { kind, work, .. }, busy)) = first.remove_entry();
            let (since, thread_status) = (Instant::now(), thread_status.clone());
            let (is_hung, is_asleep) = (false, false);
            state.running.push(Running {
                number,
                kind,
                since,
                busy,
                thread_status,
                is_hung,
                is_asleep,
            });
            MutexGuard::unlocked(&mut state, || match guarded(|| work(&Instant::now)) {
                Ok(result) => result.into_iter().for_each(&self.send),
                Err(panic) => tracing::error!(?kind, panic, "a job panicked"),
            });
            state.worked += since.elapsed();
            let ended = state.running.extract_if(.., |job| job.number == number).next();
            // The end of the last activity sends a message, which must not wait for this lock.
            MutexGuard::unlocked(&mut state, || drop(ended));
        }
        state.threads -= 1;
        self.has_work.notify_one();
    }

    /// While jobs wait, finds those that hold a place and use no core.
    fn watch(self: &Arc<Self>) {
        let mut state = self.state.lock();
        while !state.closed {
            if !state.is_watched {
                self.is_crowded.wait(&mut state);
                continue;
            }
            self.is_crowded.wait_for(&mut state, SLEEP_CHECK_PERIOD);
            state.is_watched = !state.waiting.is_empty();
            let is_long =
                |job: &&Running| job.since.elapsed() >= SLEEP_CHECK_PERIOD / 2 && !job.is_hung;
            let long = state.running.iter().filter(is_long);
            let long: Vec<_> =
                long.map(|job| (job.number, job.since, job.thread_status.clone())).collect();
            for (number, since, status) in long {
                let known = MutexGuard::unlocked(&mut state, || is_asleep(&status?));
                if let Some(job) = state.running.iter_mut().find(|job| job.number == number) {
                    job.is_asleep = known.unwrap_or_else(|| since.elapsed() >= TICK);
                }
            }
            self.replace_stalled(&mut state);
        }
    }
}

/// Whether a thread waits for anything but a core. Its state follows its name, which is in brackets.
fn is_asleep(status: &Path) -> Option<bool> {
    let status = std::fs::read_to_string(status).ok()?;
    Some(!status.rsplit_once(") ")?.1.starts_with('R'))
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
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::sync::mpsc;

    use super::*;
    use crate::model::RegionId;
    use crate::sim::protocol::Activity;

    fn submit(pool: &Pool, region: u64, deadline: Instant, work: impl FnOnce() + Send + 'static) {
        let work = Box::new(|_: &dyn Fn() -> Instant| {
            work();
            None
        });
        let busy = Arc::<Activity>::default().busy();
        pool.submit(Job { kind: JobKind::Tick(RegionId(region)), deadline, work }, Some(busy));
    }

    #[test]
    fn a_hung_job_is_named_once_and_the_rest_run_earliest_deadline_first() {
        let (pool, now) = (Pool::new(PoolKind::Generation, 1, drop), Instant::now());
        pool.start().unwrap();
        let ((_unblock, blocked), (done, order)) = (mpsc::channel::<()>(), mpsc::channel());
        let started = done.clone();
        submit(&pool, 7, now, move || {
            started.send(0).unwrap();
            blocked.recv().ok();
        });
        assert_eq!(order.recv(), Ok(0));
        for n in [3, 1, 2] {
            let done = done.clone();
            submit(&pool, 0, now + Duration::from_secs(n), move || done.send(n).unwrap());
        }
        let hung = JobKind::Tick(RegionId(7));
        assert_eq!(pool.find_hung(|_| Duration::ZERO), [hung]);
        assert_eq!(order.iter().take(3).collect::<Vec<_>>(), [1, 2, 3]);
        assert!(pool.find_hung(|_| Duration::from_secs(60)).is_empty());
        pool.abandon_hung(|kind| kind == hung);
        assert!(pool.0.state.lock().running[0].busy.is_none());
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_tick_that_computes_keeps_its_place_and_one_that_sleeps_gives_it_up() {
        let (pool, now) = (Pool::new(PoolKind::Tick, 1, drop), Instant::now());
        pool.start().unwrap();
        let ((_unblock, blocked), (done, ran)) = (mpsc::channel::<()>(), mpsc::channel());
        let computes = Arc::new(AtomicBool::new(true));
        let flag = computes.clone();
        submit(&pool, 1, now, move || {
            while flag.load(Ordering::Relaxed) {
                std::hint::spin_loop();
            }
            blocked.recv().ok();
        });
        submit(&pool, 2, now, move || done.send(()).unwrap());
        assert!(ran.recv_timeout(TICK * 2).is_err());
        computes.store(false, Ordering::Relaxed);
        assert_eq!(ran.recv_timeout(Duration::from_secs(60)), Ok(()));
    }
}

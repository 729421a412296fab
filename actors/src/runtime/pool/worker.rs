//! What one of a pool's threads does: it runs the earliest job that is due, or sleeps until one is.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::MutexGuard;

use super::helpers::PoolRunner;
use super::{Inner, PoolKind, Running, State};
use crate::model::guarded;
use crate::sim::protocol::{Busy, Job, JobEnd};

/// How long a spare thread waits to be needed again.
const SPARE_THREAD_LIFE: Duration = Duration::from_secs(10);
/// Waking a thread costs as much as a small tick. So threads wake for deadlines at most this often,
/// and then run all that are due.
const WAKE_PERIOD: Duration = Duration::from_millis(3);
/// How many threads wake for one deadline. They wake others as they need them.
const MOST_ALARMS: usize = 2;

impl Inner {
    pub(super) fn work(&self) {
        if self.kind == PoolKind::Generation {
            lower_priority();
        }
        let thread_status: Option<Arc<Path>> =
            std::fs::canonicalize("/proc/thread-self/stat").ok().map(Into::into);
        let mut state = self.state.lock();
        while !state.closed {
            let (now, has_place) = (Instant::now(), state.working() < self.size);
            let is_ready = has_place && self.has_due_job(&state, now);
            let Some(((_, number), (job, busy))) =
                is_ready.then(|| state.waiting.pop_first()).flatten()
            else {
                let is_spare = state.threads > self.size + state.stalled();
                if is_spare && now > state.stalled_at + SPARE_THREAD_LIFE {
                    break;
                }
                self.sleep(&mut state, has_place);
                continue;
            };
            state.running.push(Running {
                number,
                kind: job.kind,
                since: now,
                busy: busy.or_else(|| self.activities.count_job(job.kind)),
                thread_status: thread_status.clone(),
                is_hung: false,
                is_asleep: false,
            });
            self.keep_an_alarm(&state);
            if state.working() >= self.size {
                self.note_crowding(&mut state, now);
            }
            let again = MutexGuard::unlocked(&mut state, || self.run(job));
            // The end of the last activity sends a message, which must not wait for this lock.
            let busy = self.end_job(&mut state, number, again);
            MutexGuard::unlocked(&mut state, || drop(busy));
        }
        state.threads -= 1;
        self.has_work.notify_one();
    }

    /// Returns the job if it is to run again.
    fn run(&self, mut job: Job) -> Option<Job> {
        let run = || {
            job.work.run(&PoolRunner(self));
            job.work.finish()
        };
        match guarded(run) {
            Ok(JobEnd::Again(deadline)) => return Some(Job { deadline, ..job }),
            Ok(JobEnd::Done(result)) => result.into_iter().for_each(&self.send),
            Err(panic) => tracing::error!(kind = ?job.kind, panic, "a job panicked"),
        }
        None
    }

    fn end_job(&self, state: &mut State, number: u64, again: Option<Job>) -> Option<Busy> {
        if let Some(job) = again.filter(|_| !state.closed) {
            state.waiting.insert((job.deadline, number), (job, None));
        }
        let ended = state.running.extract_if(.., |job| job.number == number).next()?;
        state.worked += ended.since.elapsed();
        ended.busy
    }

    /// For generation, a deadline only gives the order.
    pub(super) fn has_due_job(&self, state: &State, now: Instant) -> bool {
        let earliest = state.waiting.first_key_value();
        earliest
            .is_some_and(|((deadline, _), _)| self.kind == PoolKind::Generation || *deadline <= now)
    }

    /// When a thread must wake for the earliest tick, and how many will have by then.
    fn next_alarm(&self, state: &State) -> Option<(Instant, usize)> {
        let ((deadline, _), _) =
            state.waiting.first_key_value().filter(|_| self.kind == PoolKind::Tick)?;
        let at = (*deadline).max(state.woke_at + WAKE_PERIOD);
        Some((at, state.alarms.iter().filter(|alarm| **alarm <= at).count()))
    }

    /// Has a sleeping thread look, if there is a place and none would wake in time for it.
    pub(super) fn keep_an_alarm(&self, state: &State) {
        if state.working() < self.size && matches!(self.next_alarm(state), Some((_, 0))) {
            self.has_work.notify_one();
        }
    }

    fn sleep(&self, state: &mut MutexGuard<'_, State>, has_place: bool) {
        match self.next_alarm(state) {
            Some((at, ..MOST_ALARMS)) if has_place => {
                state.alarms.push(at);
                if self.has_work.wait_until(state, at).timed_out() {
                    state.woke_at = state.woke_at.max(at);
                }
                state.alarms.extract_if(.., |alarm| *alarm == at).next();
            }
            _ if state.threads > self.size => _ = self.has_work.wait_for(state, SPARE_THREAD_LIFE),
            _ => self.has_work.wait(state),
        }
    }
}

/// Only Linux has a nice value for each thread; elsewhere it would slow the whole process.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    if let Err(error) = rustix::process::nice(10) {
        tracing::debug!(%error, "cannot lower a worker's priority");
    }
}

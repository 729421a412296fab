//! Finds the ticks that hold a place and use no core.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::MutexGuard;

use super::{Inner, Running, State};
use crate::model::settings::TICK;

/// While all places are taken, how often the running ticks are checked for being asleep.
const SLEEP_CHECK_PERIOD: Duration = Duration::from_millis(5);

impl Inner {
    /// All places are taken at `now`.
    pub(super) fn note_crowding(&self, state: &mut State, now: Instant) {
        if state.crowded_at.replace(now).is_none() {
            self.is_crowded.notify_one();
        }
    }

    pub(super) fn watch(self: &Arc<Self>) {
        let mut state = self.state.lock();
        while !state.closed {
            if state.crowded_at.is_none() {
                self.is_crowded.wait(&mut state);
                continue;
            }
            self.is_crowded.wait_for(&mut state, SLEEP_CHECK_PERIOD);
            // It goes on for a while, since waking it for every tick would cost more.
            if state.running.len() < self.size {
                state.crowded_at.take_if(|at| at.elapsed() > TICK * 2);
            }
            if !self.has_due_job(&state, Instant::now()) {
                continue;
            }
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

//! Which urgent chunks are made next.

use std::collections::BTreeMap;

use crate::sim::chunks::LoadRequest;

/// The most chunks in one job: about a millisecond of work, so a nearer chunk never waits long.
const BATCH_CHUNKS: usize = 8;
/// The jobs that are handed out for each thread, so that none idles while the actor is busy.
const JOBS_PER_THREAD: usize = 4;

/// It holds at most twice the chunks that regions want, plus a constant.
pub(super) struct UrgentQueue {
    /// Nearest first, and the oldest of equals first.
    waiting: BTreeMap<(u32, u64), LoadRequest>,
    received: u64,
    /// The length at which cancelled requests are next swept out.
    sweep_at: usize,
    threads: usize,
    jobs_out: usize,
}

impl UrgentQueue {
    pub(super) fn new(threads: usize) -> Self {
        Self { waiting: BTreeMap::new(), received: 0, sweep_at: 4096, threads, jobs_out: 0 }
    }

    pub(super) fn push(&mut self, request: LoadRequest) {
        self.received += 1;
        self.waiting.insert((request.distance_squared, self.received), request);
        if self.waiting.len() >= self.sweep_at {
            self.waiting.retain(|_, request| request.is_wanted());
            self.sweep_at = self.waiting.len() * 2 + 4096;
        }
    }

    /// The next job, if there is work and room for it.
    pub(super) fn next_job(&mut self) -> Option<Vec<LoadRequest>> {
        if self.jobs_out >= self.threads * JOBS_PER_THREAD {
            return None;
        }
        let size = self.waiting.len().div_ceil(self.threads).min(BATCH_CHUNKS);
        let requests = std::iter::from_fn(|| self.waiting.pop_first()).map(|(_, request)| request);
        let job: Vec<_> = requests.filter(LoadRequest::is_wanted).take(size).collect();
        self.jobs_out += usize::from(!job.is_empty());
        (!job.is_empty()).then_some(job)
    }

    pub(super) fn len(&self) -> usize {
        self.waiting.len()
    }

    pub(super) fn job_done(&mut self) {
        self.jobs_out -= 1;
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::time::Instant;

    use super::*;
    use crate::model::{ChunkPos, DimensionId};
    use crate::sim::chunks::ChunkNeed;

    #[test]
    fn loads_go_nearest_first_and_cancelled_ones_are_dropped() {
        let mut queue = UrgentQueue::new(1);
        let mut wants = Vec::new();
        for x in (0..100).rev() {
            let want = Arc::new(ChunkNeed { since: Instant::now(), distance_squared: x * x });
            queue.push(LoadRequest::for_region(DimensionId(0), ChunkPos::new(x as i32, 0), &want));
            wants.extend((x % 2 == 0).then_some(want));
        }
        let handed: Vec<_> =
            std::iter::from_fn(|| queue.next_job()).flatten().map(|it| it.pos.x).collect();
        assert_eq!(handed, (0..64).step_by(2).collect::<Vec<_>>());
        queue.job_done();
        assert_eq!(queue.next_job().unwrap()[0].pos.x, 64);
    }
}

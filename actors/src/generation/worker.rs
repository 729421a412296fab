//! What a generation thread does with one job.

use super::{Delivery, LoadRequest};
use crate::ports::Fetched;
use crate::shared::Shared;

#[derive(Default)]
pub(crate) struct Outcome {
    pub(super) deliveries: Vec<Delivery>,
    pub(super) counts: Counts,
    pub(super) failures: Vec<(LoadRequest, String)>,
}

#[derive(Default)]
pub(super) struct Counts {
    pub(super) generated: u64,
    pub(super) from_disk: u64,
    pub(super) damaged: u64,
}

impl Counts {
    fn add(&mut self, fetched: &Fetched) {
        self.generated += u64::from(fetched.generated);
        self.from_disk += u64::from(fetched.from_disk);
        self.damaged += u64::from(fetched.damaged);
    }
}

pub(super) fn work(shared: &Shared, job: Vec<LoadRequest>) -> Outcome {
    let _span = tracing::debug_span!("batch", chunks = job.len()).entered();
    let mut outcome = Outcome::default();
    for request in job.into_iter().filter(LoadRequest::is_wanted) {
        match shared.fetch(request.dimension, request.pos) {
            Ok(fetched) => {
                outcome.counts.add(&fetched);
                let Fetched { mut stored, generated, .. } = fetched;
                stored.chunk.compact();
                let digest =
                    shared.env.digest.then(|| stored.chunk.digest(&shared.env.game.registry));
                outcome.deliveries.extend(request.answer(stored, digest, generated));
            }
            Err(reason) => outcome.failures.push((request, reason)),
        }
    }
    outcome
}

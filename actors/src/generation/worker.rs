//! What a generation thread does with one job.

use std::cell::RefCell;

use super::{Delivery, LoadRequest};
use crate::ports::{Scratch, StoredChunk, generate_whole};
use crate::runtime::guarded;
use crate::shared::Shared;
use crate::world::EntityId;

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

#[derive(Default)]
pub(crate) struct Outcome {
    pub(super) deliveries: Vec<Delivery>,
    pub(super) generated: u64,
    pub(super) failures: Vec<(LoadRequest, String)>,
}

pub(super) fn work(shared: &Shared, job: Vec<LoadRequest>) -> Outcome {
    let _span = tracing::debug_span!("batch", chunks = job.len()).entered();
    let mut outcome = Outcome::default();
    for request in job.into_iter().filter(LoadRequest::is_wanted) {
        match guarded(|| fetch(shared, &request, &mut outcome.generated)).flatten() {
            Ok(stored) => {
                let digest =
                    shared.env.digest.then(|| stored.chunk.digest(&shared.env.game.registry));
                outcome.deliveries.extend(request.answer(stored, digest));
            }
            Err(reason) => outcome.failures.push((request, reason)),
        }
    }
    outcome
}

/// A stored chunk is read, never generated again.
fn fetch(
    shared: &Shared,
    request: &LoadRequest,
    generated: &mut u64,
) -> Result<StoredChunk, String> {
    let (env, pos) = (&shared.env, request.pos);
    let dimension = env.dimension(request.dimension);
    if let Some(stored) = shared.store.load(&dimension.name, pos).map_err(|it| it.to_string())? {
        return Ok(stored);
    }
    let (generator, height) = (&*dimension.generator, dimension.name.height());
    let made = SCRATCH.with_borrow_mut(|scratch| {
        generate_whole(generator, env.seed, pos, height, &env.game.registry, scratch)
    });
    let mut made = made.map_err(|error| error.to_string())?;
    for (number, entity) in (0..).zip(&mut made.entities) {
        entity.id = EntityId::from_origin(&[dimension.salt, pos.bits(), number]);
    }
    *generated += 1;
    Ok(made)
}

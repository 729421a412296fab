//! Collects the current contents of a square of chunks, without loading any.
//!
//! It goes to the regioniser, then to the region that owns its middle, in line with that region's
//! merges, then to storage for what is queued there, and last to a thread or another
//! machine for the rest.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Permit;
use crate::env::DimensionId;
use crate::horizon::BatchKey;
use crate::network::{self, Unit};
use crate::ports::{Delivery, Order, StoredChunk, Workers};
use crate::runtime::{Busy, Job, guarded};
use crate::shared::Shared;
use crate::world::{Chunk, ChunkPos};
use crate::{generation, regioniser};

/// The pool takes the earliest deadline first. These put urgent chunks before all of this, what
/// a client waits for next, and new batches last.
pub(crate) const CLIENTS_WAIT: Duration = Duration::from_secs(3600);
const BATCHES_WAIT: Duration = Duration::from_secs(2 * 3600);

pub(crate) enum Purpose {
    Batch(Permit),
    /// Takes a ring of chunks more, for their light.
    FullDetail(Unit),
}

pub(crate) struct Gather {
    pub(crate) purpose: Purpose,
    /// Row by row, with those that have been found.
    chunks: Vec<(ChunkPos, Option<Chunk>)>,
    /// Whether one of them has an edit that is not saved.
    pub(crate) has_unsaved_edits: bool,
    busy: Busy,
}

/// A batch that has been made.
pub(crate) struct Made {
    pub(super) tile: Arc<[u8]>,
    pub(super) generated: Vec<StoredChunk>,
    /// If a worker has made it.
    pub(super) remote: Option<Delivery>,
    pub(super) damaged: u64,
    pub(super) has_unsaved_edits: bool,
}

impl Gather {
    pub(crate) fn send(shared: &Shared, purpose: Purpose) {
        let margin = i32::from(matches!(purpose, Purpose::FullDetail(_)));
        let (dimension, batch) = purpose.batch();
        let square = batch
            .corner()
            .offset(-margin, -margin)
            .up_to(batch.corner().offset(3 + margin, 3 + margin));
        let (chunks, busy) =
            (square.map(|pos| (pos, None)).collect(), shared.horizon.activity.busy());
        let gather = Box::new(Self { purpose, chunks, has_unsaved_edits: false, busy });
        shared.regioniser(dimension).send(regioniser::Message::Gather(gather));
    }

    /// Every loaded chunk of the square is within 8 of this one, and so in the region that owns it.
    pub(crate) fn middle(&self) -> ChunkPos {
        self.purpose.batch().1.corner().offset(2, 2)
    }

    pub(crate) fn fill(&mut self, mut find: impl FnMut(ChunkPos) -> Option<Chunk>) {
        let missing = self.chunks.iter_mut().filter(|(_, chunk)| chunk.is_none());
        missing.for_each(|(pos, chunk)| *chunk = find(*pos));
    }

    /// Has the rest read or generated, for what the chunks were gathered for.
    pub(crate) fn finish(self, shared: &Arc<Shared>) {
        match (&self.purpose, shared.workers.clone()) {
            (&Purpose::Batch(permit), Some(workers))
                if !permit.is_refresh
                    && self.chunks.iter().all(|(_, chunk)| chunk.is_none())
                    && workers.takes(&shared.env.dimension(permit.batch.0).name) =>
            {
                let (own, busy) = (shared.clone(), shared.horizon.activity.busy());
                let work = Box::new(move || self.order(permit, &*workers, own));
                let deadline = Instant::now() + CLIENTS_WAIT;
                shared.generation_pool.submit(Job { label: None, deadline, busy, work });
            }
            _ => self.finish_here(shared),
        }
    }

    /// Sends a batch to another machine, unless the store has some of it.
    fn order(self, permit: Permit, workers: &dyn Workers, shared: Arc<Shared>) {
        let (dimension, batch) =
            (shared.env.dimension(permit.batch.0).name.clone(), permit.batch.1);
        if !shared.store.is_blank(&dimension, batch, u16::MAX).unwrap_or(false) {
            return self.finish_here(&shared);
        }
        let order = Order {
            batch,
            chunks: u16::MAX,
            game_time: shared.time().game_time,
            wants_chunks: shared.env.durable,
            wants_light: false,
            wants_tile: true,
        };
        let receipt = move |remote: Option<Delivery>| {
            let Some(tile) = remote.as_ref().map(|it| it.tile.clone()) else {
                return self.finish_here(&shared);
            };
            let has_unsaved_edits = self.has_unsaved_edits;
            let made = Made { tile, generated: Vec::new(), remote, damaged: 0, has_unsaved_edits };
            let news = generation::News::Made(permit, Ok(made));
            shared.background().send(generation::Message::Background(news));
        };
        workers.order(&dimension, order, Box::new(receipt));
    }

    fn finish_here(self, shared: &Arc<Shared>) {
        let is_new_batch = matches!(self.purpose, Purpose::Batch(permit) if !permit.is_refresh);
        let wait = if is_new_batch { BATCHES_WAIT } else { CLIENTS_WAIT };
        let (Self { purpose, chunks, has_unsaved_edits, busy }, worker) = (self, shared.clone());
        let work = move || {
            let (shared, (dimension, batch)) = (&*worker, purpose.batch());
            let _span =
                tracing::debug_span!("background batch", x = batch.x, z = batch.z).entered();
            let (format, fetched) = (&shared.horizon.format, fetch_rest(shared, dimension, chunks));
            match purpose {
                Purpose::Batch(permit) => {
                    let made = fetched.and_then(|(chunks, generated, damaged)| {
                        let tile = guarded(|| format.reduce(batch, &chunks))?.into();
                        Ok(Made { tile, generated, remote: None, damaged, has_unsaved_edits })
                    });
                    shared.background().send(generation::Message::Background(
                        generation::News::Made(permit, made),
                    ));
                }
                Purpose::FullDetail(unit) => {
                    let name = &shared.env.dimension(dimension).name;
                    let pieces =
                        fetched.and_then(|(chunks, ..)| guarded(|| format.chunks(name, &chunks))?);
                    shared.network().send(network::Message::Built(unit, pieces));
                }
            }
        };
        let deadline = Instant::now() + wait;
        shared.generation_pool.submit(Job { label: None, deadline, busy, work: Box::new(work) });
    }
}

impl Purpose {
    pub(crate) fn batch(&self) -> BatchKey {
        match self {
            Self::Batch(permit) => permit.batch,
            Self::FullDetail(unit) => (unit.dimension, crate::world::view::batches_of(unit.tile).0),
        }
    }
}

/// All the chunks, those of them that had to be generated, and how many were found damaged.
fn fetch_rest(
    shared: &Shared,
    dimension: DimensionId,
    found: Vec<(ChunkPos, Option<Chunk>)>,
) -> Result<(Vec<Chunk>, Vec<StoredChunk>, u64), String> {
    let (mut chunks, mut generated, mut damaged) = (Vec::new(), Vec::new(), 0);
    for (pos, chunk) in found {
        if let Some(chunk) = chunk {
            chunks.push(chunk);
            continue;
        }
        let fetched =
            shared.fetch(dimension, pos).map_err(|reason| format!("chunk {pos}: {reason}"))?;
        damaged += u64::from(fetched.damaged);
        chunks.push(fetched.stored.chunk.clone());
        generated.extend(fetched.generated.then_some(fetched.stored));
    }
    Ok((chunks, generated, damaged))
}

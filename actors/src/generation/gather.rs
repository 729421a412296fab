//! Collects the current contents of a square of chunks, without loading any.
//!
//! It goes to the regioniser, then to the region that owns its middle, in line with that region's
//! merges, then to storage for what is queued there, and last to a worker for the rest.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Permit;
use crate::env::DimensionId;
use crate::horizon::BatchKey;
use crate::network::{self, Unit};
use crate::ports::StoredChunk;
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

    /// Has a worker read or generate the rest, and do what the chunks were gathered for.
    pub(crate) fn finish(self, shared: &Arc<Shared>) {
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
                        Ok(Made { tile, generated, damaged, has_unsaved_edits })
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

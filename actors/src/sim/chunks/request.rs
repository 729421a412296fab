//! A request for a chunk, and its answer's way back.

use std::sync::{Arc, Weak};
use std::time::Instant;

use futures_channel::oneshot;

use super::RandomTickSurvey;
use crate::model::{Chunk, ChunkPos, DimensionId, Error};
use crate::ports::StoredChunk;

/// A region's need for a chunk. The request lasts as long as this does.
pub(crate) struct ChunkNeed {
    pub(crate) since: Instant,
    /// From the centre of the ticket that first wanted it, in chunks.
    pub(crate) distance_squared: u32,
}

/// What has been worked out of a chunk's blocks. It holds until they change.
#[derive(Clone, Copy, Default)]
pub(crate) struct ChunkNotes {
    pub(crate) digest: Option<u64>,
    pub(crate) random_ticks: Option<RandomTickSurvey>,
}

/// Someone outside who needs a copy of a chunk, and does not load it by that.
pub(crate) type ChunkReader = oneshot::Sender<Result<Chunk, Error>>;

enum Recipient {
    Region(Weak<ChunkNeed>),
    Reader(ChunkReader),
}

pub(crate) struct LoadRequest {
    pub(crate) dimension: DimensionId,
    pub(crate) pos: ChunkPos,
    pub(crate) distance_squared: u32,
    pub(crate) failures: u32,
    recipient: Recipient,
}

impl LoadRequest {
    pub(crate) fn for_region(dimension: DimensionId, pos: ChunkPos, need: &Arc<ChunkNeed>) -> Self {
        let recipient = Recipient::Region(Arc::downgrade(need));
        Self { dimension, pos, distance_squared: need.distance_squared, failures: 0, recipient }
    }

    pub(crate) fn for_reader(dimension: DimensionId, pos: ChunkPos, reader: ChunkReader) -> Self {
        Self {
            dimension,
            pos,
            distance_squared: 0,
            failures: 0,
            recipient: Recipient::Reader(reader),
        }
    }

    pub(crate) fn is_wanted(&self) -> bool {
        match &self.recipient {
            Recipient::Region(need) => need.strong_count() > 0,
            Recipient::Reader(reader) => !reader.is_canceled(),
        }
    }

    /// Answers a reader at once. A region's answer is returned, to be sent with others.
    pub(crate) fn answer(
        self,
        stored: StoredChunk,
        notes: ChunkNotes,
        generated: bool,
    ) -> Option<ChunkDelivery> {
        match self.recipient {
            Recipient::Region(need) => {
                Some(ChunkDelivery { dimension: self.dimension, need, stored, notes, generated })
            }
            Recipient::Reader(reader) => {
                reader.send(Ok(stored.chunk)).ok();
                None
            }
        }
    }

    /// Tells a reader. A region cannot do without its chunk, so then the error is returned.
    pub(crate) fn give_up(self, error: Error) -> Option<Error> {
        match self.recipient {
            Recipient::Region(_) => Some(error),
            Recipient::Reader(reader) => {
                reader.send(Err(error)).ok();
                None
            }
        }
    }
}

/// A chunk on its way to a region. It is a copy, so dropping it loses nothing.
pub(crate) struct ChunkDelivery {
    pub(crate) dimension: DimensionId,
    need: Weak<ChunkNeed>,
    pub(crate) stored: StoredChunk,
    pub(crate) notes: ChunkNotes,
    /// Whether it is new, and in no store yet.
    pub(crate) generated: bool,
}

impl ChunkDelivery {
    pub(crate) fn pos(&self) -> ChunkPos {
        self.stored.chunk.pos()
    }

    pub(crate) fn is_wanted(&self) -> bool {
        self.need.strong_count() > 0
    }

    /// An answer to an older request may be older than a save that has happened since.
    pub(crate) fn answers(&self, need: &Arc<ChunkNeed>) -> bool {
        std::ptr::eq(self.need.as_ptr(), Arc::as_ptr(need))
    }
}

//! A request for a chunk, and its answer's way back.

use std::sync::{Arc, Weak};
use std::time::Instant;

use tokio::sync::oneshot;

use crate::Error;
use crate::env::DimensionId;
use crate::ports::StoredChunk;
use crate::region::{self, Order};
use crate::regioniser::{self, RegionLink};
use crate::shared::Shared;
use crate::world::{Chunk, ChunkPos};

/// A region's need for a chunk. The request lasts as long as this does.
pub(crate) struct Want {
    pub(crate) since: Instant,
    /// From the centre of the ticket that first wanted it, in chunks.
    pub(crate) distance_squared: u32,
}

/// Someone outside who wants a copy of a chunk, and does not load it by that.
pub(crate) type ChunkReader = oneshot::Sender<Result<Chunk, Error>>;

enum Recipient {
    Region(Weak<Want>),
    Reader(ChunkReader),
}

pub(crate) struct LoadRequest {
    pub(crate) dimension: DimensionId,
    pub(crate) pos: ChunkPos,
    pub(super) distance_squared: u32,
    pub(super) failures: u32,
    recipient: Recipient,
}

impl LoadRequest {
    pub(crate) fn for_region(dimension: DimensionId, pos: ChunkPos, want: &Arc<Want>) -> Self {
        let recipient = Recipient::Region(Arc::downgrade(want));
        Self { dimension, pos, distance_squared: want.distance_squared, failures: 0, recipient }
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
            Recipient::Region(want) => want.strong_count() > 0,
            Recipient::Reader(reader) => !reader.is_closed(),
        }
    }

    /// Answers a reader at once. A region's answer is returned, to be sent with others.
    pub(crate) fn answer(
        self,
        stored: StoredChunk,
        blocks_digest: Option<u64>,
        generated: bool,
    ) -> Option<Delivery> {
        match self.recipient {
            Recipient::Region(want) => {
                Some(Delivery { dimension: self.dimension, want, stored, blocks_digest, generated })
            }
            Recipient::Reader(reader) => {
                reader.send(Ok(stored.chunk)).ok();
                None
            }
        }
    }

    /// Tells a reader. A region cannot do without its chunk, so then the error is returned.
    pub(super) fn give_up(self, error: Error) -> Option<Error> {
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
pub(crate) struct Delivery {
    dimension: DimensionId,
    want: Weak<Want>,
    pub(crate) stored: StoredChunk,
    pub(crate) blocks_digest: Option<u64>,
    /// Whether it is new, and in no store yet.
    pub(crate) generated: bool,
}

impl Delivery {
    pub(crate) fn pos(&self) -> ChunkPos {
        self.stored.chunk.pos()
    }

    pub(crate) fn is_wanted(&self) -> bool {
        self.want.strong_count() > 0
    }

    /// An answer to an older request may be older than a save that has happened since.
    pub(crate) fn answers(&self, want: &Arc<Want>) -> bool {
        std::ptr::eq(self.want.as_ptr(), Arc::as_ptr(want))
    }
}

/// Sends one batch to each region that owns some of `deliveries`.
pub(crate) fn deliver(shared: &Shared, deliveries: Vec<Delivery>) {
    let reroute = |dimension, deliveries| {
        shared.regioniser(dimension).send(regioniser::Message::Reroute(deliveries));
    };
    let mut batches: Vec<(Arc<RegionLink>, Vec<Delivery>)> = Vec::new();
    for delivery in deliveries.into_iter().filter(Delivery::is_wanted) {
        let section = shared.env.shift.section(delivery.pos());
        let owner = shared.directory(delivery.dimension).get(&section).map(|link| link.clone());
        let Some(owner) = owner else {
            reroute(delivery.dimension, vec![delivery]);
            continue;
        };
        match batches.iter_mut().find(|(link, _)| link.id == owner.id) {
            Some((_, batch)) => batch.push(delivery),
            None => batches.push((owner, vec![delivery])),
        }
    }
    for (link, deliveries) in batches {
        let dimension = deliveries[0].dimension;
        let refused =
            link.try_send(region::Message::Order(Order::Chunks { deliveries, rerouted: false }));
        if let Some(region::Message::Order(Order::Chunks { deliveries, .. })) = refused {
            reroute(dimension, deliveries);
        }
    }
}

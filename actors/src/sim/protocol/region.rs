//! What a region's actor is sent.

use dashmap::DashMap;
use futures_channel::{mpsc, oneshot};
use rustc_hash::FxBuildHasher;

use super::{Gather, GlobalMessage, Message, Outbox, RegioniserMessage};
use crate::model::{ChunkPos, DimensionId, RegionId, RegionInfo, SectionPos, SectionShift};
use crate::sim::chunks::{ChunkDelivery, ChunkReader};
use crate::sim::game::PlaceWork;
use crate::sim::territory::Order;
use crate::sim::tick::{Region, TickSchedule};

pub(crate) enum RegionMessage {
    Instruction(Instruction),
    /// The state that an [`Order::Absorb`] waits for, with the region that gives it.
    Handover(RegionId, Box<Handover>),
    /// Its gate is held, so it may be due to save with no tick ending.
    Held,
    /// The tick pool has applied its inputs, which has left something to send.
    InputsTaken,
    /// The tick pool gives the state back, with the reason if the actor must fail.
    Returned(Box<Region>, Option<String>),
    /// Real time is over. Unlike an instruction, this reaches a region that is hung.
    StopClock,
    /// Its actor has failed, and a new one has taken over.
    Restarted,
}

/// These wait while the state is lent out, and are carried out in the order of their coming. So
/// nothing overtakes a merge.
pub(crate) enum Instruction {
    Order(Order<PlaceWork>),
    Chunks {
        deliveries: Vec<ChunkDelivery>,
        /// They come from the regioniser, which is never wrong about the owner.
        rerouted: bool,
    },
    Stage(Stage),
    Read(ChunkPos, ChunkReader),
    Gather(Box<Gather>),
    Describe(oneshot::Sender<RegionInfo>),
    /// Hand all that has changed to storage, and then drop the receipt.
    Save(Receipt),
    /// Bring the monitor up to date, and then drop the receipt.
    Survey(Receipt),
}

/// Its receiver hears when every copy has been dropped.
pub(crate) type Receipt = mpsc::UnboundedSender<()>;

/// Half of a lockstep tick. Merges happen between the halves. Each has its round at shutdown.
#[derive(Clone, Copy)]
pub(crate) enum Stage {
    Inputs { last_round: Option<u32> },
    Tick { last_round: Option<u32> },
}

/// A region's state on its way to another actor.
pub(crate) struct Handover {
    pub(crate) region: Region,
    pub(crate) schedule: TickSchedule,
}

/// The owner of each section, so that chunks need not pass through the regioniser, which alone
/// writes this. It can be a moment out of date: a chunk that misses its region goes there after all.
pub(crate) struct Directory {
    shift: SectionShift,
    owners: DashMap<(DimensionId, SectionPos), RegionId, FxBuildHasher>,
}

impl Directory {
    pub(crate) fn new(shift: SectionShift) -> Self {
        Self { shift, owners: DashMap::default() }
    }

    pub(crate) fn set(&self, section: (DimensionId, SectionPos), owner: Option<RegionId>) {
        match owner {
            Some(owner) => _ = self.owners.insert(section, owner),
            None => _ = self.owners.remove(&section),
        }
    }

    /// Sends one batch to each region that owns some of `deliveries`.
    pub(crate) fn deliver(&self, deliveries: Vec<ChunkDelivery>, out: &mut Outbox) {
        let mut batches: Vec<(RegionId, Vec<ChunkDelivery>)> = Vec::new();
        for delivery in deliveries.into_iter().filter(ChunkDelivery::is_wanted) {
            let section = (delivery.dimension, self.shift.section(delivery.pos()));
            let Some(owner) = self.owners.get(&section).map(|owner| *owner) else {
                out.extend(Message::reroute(vec![delivery]));
                continue;
            };
            match batches.iter_mut().find(|(region, _)| *region == owner) {
                Some((_, batch)) => batch.push(delivery),
                None => batches.push((owner, vec![delivery])),
            }
        }
        for (region, deliveries) in batches {
            out.instruct(region, Instruction::Chunks { deliveries, rerouted: false });
        }
    }
}

impl Message {
    /// For chunks of one dimension that have missed their region.
    pub(crate) fn reroute(mut deliveries: Vec<ChunkDelivery>) -> Option<Self> {
        deliveries.retain(ChunkDelivery::is_wanted);
        let dimension = deliveries.first()?.dimension;
        Some(Self::Regioniser(dimension, RegioniserMessage::Reroute(deliveries)))
    }

    /// What is sent instead, if the actor that this is for has ended. Anything else is dropped,
    /// which tells whoever waits on it.
    pub(crate) fn bounce(self) -> Option<Self> {
        match self {
            Self::Region(_, RegionMessage::Instruction(Instruction::Chunks { deliveries, .. })) => {
                Self::reroute(deliveries)
            }
            Self::Regioniser(dimension, message) => {
                Some(GlobalMessage::Stranded(dimension, Box::new(message)).into())
            }
            _ => None,
        }
    }
}

//! What a region's actor is sent.

use std::sync::Arc;
use std::time::Instant;

use tokio::sync::{mpsc, oneshot};

use super::handover::Parcel;
use super::shell::Finished;
use super::{Region, RegionInfo};
use crate::bonds::Cause;
use crate::generation::{ChunkReader, Delivery, Gather};
use crate::post::Mail;
use crate::regioniser::RegionLink;
use crate::world::{ChunkPos, SectionPos};

pub(crate) enum Message {
    Order(Order),
    /// The state that an [`Order::Absorb`] waits for.
    Handover(u64, Box<Parcel>),
    /// A deadline has come, or the actor has just started.
    Wake,
    /// The tick pool gives the state back.
    Returned(Box<Region>, Finished),
    /// Real time is over. Unlike an order, this reaches a region that is hung.
    StopClock,
}

/// These wait while the state is lent out, and are carried out in the order of their coming.
pub(crate) enum Order {
    Grow(Vec<SectionPos>),
    Shrink(Vec<SectionPos>),
    /// Take in the state of this hand-over. Later orders wait until it has come.
    Absorb(u64, Cause),
    Surrender {
        to: Arc<RegionLink>,
        handover: u64,
    },
    Split(Vec<Part>),
    End,
    /// The changes that the region was held for are complete. If it has merged or split, this says
    /// since when it was held.
    Resume(Option<Instant>),
    Mail(Mail),
    Chunks {
        deliveries: Vec<Delivery>,
        rerouted: bool,
    },
    Stage(Stage),
    Read(ChunkPos, ChunkReader),
    Gather(Box<Gather>),
    Describe(oneshot::Sender<RegionInfo>),
    /// Hand all that has changed to storage, and then drop the receipt.
    Save(Receipt),
    /// Post the vitals, and then drop the receipt.
    Survey(Receipt),
}

/// Its receiver hears when every copy has been dropped.
pub(crate) type Receipt = mpsc::Sender<()>;

/// Half of a lockstep tick. Merges happen between the halves. Each has its round at shutdown.
#[derive(Clone, Copy)]
pub(crate) enum Stage {
    Inputs { last_round: Option<u32> },
    Tick { last_round: Option<u32> },
}

pub(crate) struct Part {
    pub(crate) to: Arc<RegionLink>,
    pub(crate) handover: u64,
    pub(crate) sections: Vec<SectionPos>,
}

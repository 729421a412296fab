//! What happens in an engine, for those who subscribe.

use std::sync::Arc;

use super::{Cause, ChunkPos, DataError, Dimension, EntityId, Recipient, RegionId};

/// Something that happened in an engine.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's text names its fields")]
pub enum Event {
    /// `region` has started in `dimension`, by itself or as a part of a split. Said once.
    #[non_exhaustive]
    RegionCreated { region: RegionId, dimension: Dimension },
    /// `region` was absorbed or has emptied, or the engine has shut down. Said once.
    #[non_exhaustive]
    RegionEnded { region: RegionId },
    /// `survivor` takes all that `absorbed` had, in `dimension`, because of `cause`.
    #[non_exhaustive]
    RegionsMerged { survivor: RegionId, absorbed: RegionId, dimension: Dimension, cause: Cause },
    /// `parts` leave `region` because of `cause`, and it goes on as the largest part in `dimension`.
    #[non_exhaustive]
    RegionSplit { region: RegionId, parts: Vec<RegionId>, dimension: Dimension, cause: Cause },
    /// The actor of `region` failed for `reason`, and restarts with all that it had. If `halted`,
    /// it has failed too often and no longer ticks.
    #[non_exhaustive]
    RegionFailed { region: RegionId, reason: String, halted: bool },
    /// A tick of `region` has run for 5 seconds, and is in the phase or the system `phase`.
    #[non_exhaustive]
    RegionHung { region: RegionId, phase: String },
    /// The system or task called `name` panicked with `reason` at `chunk` in `dimension`.
    #[non_exhaustive]
    CallPanicked { name: String, dimension: Dimension, chunk: ChunkPos, reason: String },
    /// A value that is kept with `entity`, or else with `chunk` of `dimension`, cannot be read or
    /// cannot be saved, as `error` says. Its stored bytes are kept. Said once for each time that
    /// it is loaded, or fails to be saved.
    #[non_exhaustive]
    DataFailed { error: DataError, dimension: Dimension, chunk: ChunkPos, entity: Option<EntityId> },
    /// As [`Self::DataFailed`], for a global value.
    #[non_exhaustive]
    GlobalDataFailed { error: DataError },
    /// Nobody has accepted the message of the type `key` that went `from` a sender `to` a recipient.
    /// It is kept, and tried again when the world is next opened, or when a player who sent it
    /// next joins.
    #[non_exhaustive]
    MessageKept { key: String, from: Recipient, to: Recipient },
    /// `dimension` has been made from its template.
    #[non_exhaustive]
    DimensionAdded { dimension: Dimension },
    /// `dimension` is gone, from the store too.
    #[non_exhaustive]
    DimensionRemoved { dimension: Dimension },
    /// A region has taken in `chunk` of `dimension`.
    #[non_exhaustive]
    ChunkLoaded { dimension: Dimension, chunk: ChunkPos },
    /// `player`, called `name`, is now in the region `to`, in `dimension`. `from` is the region
    /// before, or `None` for a join.
    #[non_exhaustive]
    PlayerMoved {
        player: EntityId,
        name: Arc<str>,
        dimension: Dimension,
        from: Option<RegionId>,
        to: RegionId,
    },
    /// `player`, called `name`, has left.
    #[non_exhaustive]
    PlayerLeft { player: EntityId, name: Arc<str> },
    /// The generators of `dimensions` have read their assets anew, and now build from those.
    #[non_exhaustive]
    AssetsReloaded { dimensions: Vec<Dimension> },
    /// A reload failed for `reason`, and every generator keeps the assets that it had.
    #[non_exhaustive]
    AssetsRefused { reason: String },
    /// The subscriber fell behind, and lost `count` events at this point.
    #[non_exhaustive]
    Missed { count: u64 },
}

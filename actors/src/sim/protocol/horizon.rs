//! What generation, storage and the network actor tell each other about distant terrain.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::{Activity, Busy, Message, RegioniserMessage};
use crate::model::settings::{GenerationSettings, LodSettings};
use crate::model::view::{Detail, TileKey, batches_of};
use crate::model::{Area, BatchPos, Chunk, ChunkPos, DimensionId, Options};
use crate::ports::{BatchDelivery, StoredChunk};

/// Added to jobs' deadlines, these put urgent chunks before all distant terrain, what a client
/// waits for next, and new batches last.
pub(crate) const CLIENTS_WAIT: Duration = Duration::from_secs(3600);
pub(crate) const NEW_BATCHES_WAIT: Duration = Duration::from_secs(2 * 3600);

pub(crate) type BatchKey = (DimensionId, BatchPos);

/// Names a client for as long as it is connected.
pub(crate) type ClientId = u64;

/// The settings that can change while the engine runs.
#[derive(Clone, Debug, Default)]
pub(crate) struct LiveSettings {
    pub(crate) generation: GenerationSettings,
    pub(crate) lod: LodSettings,
    pub(crate) paused: bool,
}

impl LiveSettings {
    /// As they are at the start.
    pub(crate) fn of(options: &Options) -> Self {
        Self { generation: options.generation.clone(), lod: options.lod.clone(), paused: false }
    }
}

/// What one client asks of background generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Demand {
    pub(crate) dimension: DimensionId,
    /// `None` if nothing is generated for it.
    pub(crate) generates: Option<Area>,
    pub(crate) sees: Area,
}

/// What has become of a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BatchNews {
    Finished,
    /// It was made again, because its chunks have changed or its tile was lost.
    Refreshed,
    Failed,
}

/// Held by each who waits for a piece of work. When the last lets go, the work is cancelled.
pub(crate) type Interest = Arc<()>;

/// For how long work is wanted.
#[derive(Clone)]
pub(crate) enum Wanted {
    While(Weak<()>),
    Until(Instant),
}

impl Wanted {
    pub(crate) fn is_still(&self, now: Instant) -> bool {
        match self {
            Self::While(interest) => interest.strong_count() > 0,
            Self::Until(end) => now < *end,
        }
    }
}

/// Asks generation for what `tile` lacks of stored and edited land.
pub(crate) struct LandOrder {
    pub(crate) dimension: DimensionId,
    pub(crate) tile: TileKey,
    /// Its stored batches that have no tile yet.
    pub(crate) batches: Vec<BatchPos>,
    pub(crate) wanted: Wanted,
}

/// The tiles that the store may not have yet. Generation adds them, and storage takes them out.
pub(crate) type UnsavedTiles = DashMap<BatchKey, Arc<[u8]>, FxBuildHasher>;

/// What a client has asked for. `None` follows the settings.
#[derive(Clone, Copy)]
pub(crate) struct ClientRequest {
    pub(crate) dimension: DimensionId,
    pub(crate) center: ChunkPos,
    pub(crate) radius: Option<u32>,
    pub(crate) detail: Option<Detail>,
    pub(crate) is_local: bool,
    /// It gets whole chunks in the game's own form, and nothing else.
    pub(crate) takes_own_form: bool,
}

/// What a build makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Tile,
    /// A tile that waits for nothing, and is empty where stored land is not known yet.
    MapTile,
    Chunks,
    OwnChunks,
}

impl Form {
    pub(crate) fn is_full(self) -> bool {
        matches!(self, Self::Chunks | Self::OwnChunks)
    }
}

/// What is built in one go: a tile, or at full detail the 16 chunks of a level-0 tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BuildKey {
    pub(crate) dimension: DimensionId,
    pub(crate) tile: TileKey,
    pub(crate) form: Form,
}

/// Where a view is to be. However often a client moves, one message at most says so.
pub(crate) struct ViewPosition {
    pub(crate) dimension: DimensionId,
    pub(crate) center: ChunkPos,
    pub(crate) is_announced: bool,
}

/// One whole message for a client.
pub(crate) struct Frame {
    pub(crate) bytes: Arc<[u8]>,
    /// Whether it is a piece of which the client has had another version.
    pub(crate) is_replacement: bool,
    /// For a client in this process, which a lockstep run waits for at its end.
    pub(crate) _busy: Option<Busy>,
}

/// Why a batch is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    /// Generation has got there, or some of its chunks are to be saved.
    Generation,
    /// It is stored, and someone waits for its tile.
    Stored,
    /// Its tile is outdated or lost.
    Refresh,
}

/// One try at one batch. The result of a try that was given up as hung has an old number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Attempt {
    pub(crate) batch: BatchKey,
    pub(crate) cause: Cause,
    pub(crate) number: u64,
}

/// A batch that has been made.
pub(crate) struct GeneratedBatch {
    pub(crate) tile: Arc<[u8]>,
    pub(crate) generated: Vec<StoredChunk>,
    /// If a worker has made it.
    pub(crate) remote: Option<BatchDelivery>,
    pub(crate) damaged: u64,
    pub(crate) has_unsaved_edits: bool,
}

/// What background generation has for the store.
pub(crate) struct BatchResult {
    pub(crate) batch: BatchKey,
    /// With only the chunks that are to be saved whole.
    pub(crate) made: GeneratedBatch,
    /// False if some of its chunks are saved only in the tile.
    pub(crate) is_whole: bool,
}

/// What a [`Gather`] is for.
#[derive(Clone)]
pub(crate) enum Purpose {
    Batch(Attempt),
    /// Takes a ring of chunks more, for their light.
    FullDetail(BuildKey, Wanted),
}

impl Purpose {
    pub(crate) fn batch(&self) -> BatchKey {
        match self {
            Self::Batch(attempt) => attempt.batch,
            Self::FullDetail(key, _) => (key.dimension, batches_of(key.tile).0),
        }
    }
}

/// Collects the current contents of a square of chunks, without loading any.
///
/// It goes to the regioniser, then to the region that owns its middle, in line with that region's
/// merges, then to storage for what is queued there, and last to generation for the rest.
pub(crate) struct Gather {
    pub(crate) purpose: Purpose,
    /// Row by row, with those that have been found.
    pub(crate) chunks: Vec<(ChunkPos, Option<Chunk>)>,
    /// Whether one of them has an edit that is not saved.
    pub(crate) has_unsaved_edits: bool,
    _busy: Busy,
}

impl Gather {
    /// The message that starts it off. All its way counts as `activity`.
    pub(crate) fn begin(purpose: Purpose, activity: &Arc<Activity>) -> Message {
        let margin = i32::from(matches!(purpose, Purpose::FullDetail(..)));
        let (dimension, batch) = purpose.batch();
        let first = batch.corner().offset(-margin, -margin);
        let square = first.up_to(batch.corner().offset(3 + margin, 3 + margin));
        let chunks = square.map(|pos| (pos, None)).collect();
        let gather = Self { purpose, chunks, has_unsaved_edits: false, _busy: activity.busy() };
        Message::Regioniser(dimension, RegioniserMessage::Gather(Box::new(gather)))
    }

    /// Every loaded chunk of the square is within 8 of this one, and so in the region that owns it.
    pub(crate) fn middle(&self) -> ChunkPos {
        self.purpose.batch().1.corner().offset(2, 2)
    }

    /// `find` gives a chunk, and whether it has an edit that is not saved.
    pub(crate) fn fill(&mut self, find: impl Fn(ChunkPos) -> Option<(Chunk, bool)>) {
        for (pos, slot) in self.chunks.iter_mut().filter(|(_, slot)| slot.is_none()) {
            if let Some((chunk, is_edited)) = find(*pos) {
                *slot = Some(chunk);
                self.has_unsaved_edits |= is_edited;
            }
        }
    }
}

//! Every actor's address, and the messages of all but the regions.

use std::sync::Arc;
use std::time::Duration;

use futures_channel::{mpsc, oneshot};
use parking_lot::Mutex;

use super::{
    Attempt, BatchKey, BatchNews, BatchResult, BuildKey, ClientId, ClientRequest, Demand, Frame,
    Frontier, Gather, GeneratedBatch, LandOrder, LiveSettings, Receipt, RegionMessage, Stage,
    ViewPosition,
};
use crate::model::view::{PieceKey, TileKey};
use crate::model::{
    BatchPos, ChunkPos, DimensionId, Error, PlayerRecord, RegionId, RegionInfo, SectionPos, Spot,
};
use crate::ports::{BatchDelivery, ChangedLand, Piece, StoredPlayer};
use crate::sim::chunks::{ChunkDelivery, ChunkReader, LoadRequest};
use crate::sim::game::{Inbox, PlaceWork, Sequence, Work};
use crate::sim::territory::{Report, Request};
use crate::sim::tick::{Monitor, StoreUpdate};
use crate::telemetry::Statistics;

/// Where an answer goes. Dropping it tells the asker that none will come.
pub(crate) type Reply<T> = oneshot::Sender<T>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Address {
    Global,
    Regioniser(DimensionId),
    Region(RegionId),
    Storage,
    Generation,
    Lod,
    Client(ClientId),
}

pub(crate) enum Message {
    Global(GlobalMessage),
    Regioniser(DimensionId, RegioniserMessage),
    Region(RegionId, RegionMessage),
    Storage(StorageMessage),
    Generation(GenerationMessage),
    Lod(LodMessage),
    Client(ClientId, ClientMessage),
}

impl Message {
    pub(crate) fn address(&self) -> Address {
        match self {
            Self::Global(_) => Address::Global,
            Self::Regioniser(dimension, _) => Address::Regioniser(*dimension),
            Self::Region(region, _) => Address::Region(*region),
            Self::Storage(_) => Address::Storage,
            Self::Generation(_) => Address::Generation,
            Self::Lod(_) => Address::Lod,
            Self::Client(client, _) => Address::Client(*client),
        }
    }
}

pub(crate) enum GlobalMessage {
    /// The first message, once every actor is there.
    Start,
    Request(GlobalRequest),
    /// Storage's answer about the player of the request that is being served.
    PlayerLoaded(Result<Option<Box<StoredPlayer>>, Error>),
    Left(Box<StoredPlayer>),
    /// Global tasks, and while regions are stepped, all work that waits for the next tick.
    Work(Vec<(Sequence, Work)>),
    /// From a region that is stepped. It goes on to the regioniser when the stage is over.
    Report(DimensionId, Report<PlaceWork>),
    /// Drop the receipt once storage has all that global tasks have changed so far.
    Save(Receipt),
    /// It has missed its regioniser, which has not started yet or has ended.
    Stranded(DimensionId, Box<RegioniserMessage>),
    /// The regioniser of a closing dimension has ended.
    DimensionEmptied(DimensionId),
    /// The store no longer has it.
    DimensionDeleted(DimensionId),
    /// The stage is over.
    Idle,
    /// The wall clock has reached the next tick.
    Beat,
}

/// These are served one at a time, in their order.
pub(crate) enum GlobalRequest {
    /// With a view distance, if the player has one of their own.
    Join(Arc<str>, (DimensionId, Spot), Option<u8>, Reply<Result<Arc<Inbox>, Error>>),
    LastSeen(Arc<str>, Reply<Result<Option<PlayerRecord>, Error>>),
    /// Finds out whether the player for whom messages wait has ever joined.
    CheckRecipient(Arc<str>),
    /// One lockstep tick.
    Step(Reply<Result<(), Error>>),
    /// Stops the ticks, lands teleports, runs what is due, and ends every region. It answers
    /// with the statistics from before that.
    WindDown(Reply<Statistics>),
}

pub(crate) enum RegioniserMessage {
    Request(Request<PlaceWork>),
    /// Chunks that missed their region, because it merged, split or ended.
    Reroute(Vec<ChunkDelivery>),
    Read(ChunkPos, ChunkReader),
    Gather(Box<Gather>),
    /// Every region takes this stage of a lockstep tick.
    Stage(Stage),
    Save(Receipt),
    /// Real time is over: from now on regions tick when they are told to.
    StopClocks,
    /// Every region saves all that it has, and ends.
    Close,
    /// The regioniser of a closing dimension ends, if it has no region left.
    EndIfEmpty,
    /// For each region, what is known of it here, and where its own fuller answer will arrive.
    Describe(Reply<Vec<(RegionInfo, oneshot::Receiver<RegionInfo>)>>),
    /// With a receipt, every region brings its monitor up to date, and then drops that.
    Survey(Option<Receipt>, Reply<Vec<SurveyedRegion>>),
}

type SurveyedRegion = (RegionId, Vec<SectionPos>, Arc<Monitor>);

pub(crate) enum StorageMessage {
    Update(DimensionId, Vec<StoreUpdate>),
    Load(Vec<LoadRequest>),
    LoadPlayer(Arc<str>),
    Gather(Box<Gather>),
    Batch(Box<BatchResult>),
    /// A chunk that is generated again may differ from what it was.
    NewAssets,
    /// The global actor's share of the digest.
    Digest(u64),
    /// Save soon, even if only the time has changed.
    Autosave,
    Due,
    /// With the number of chunks that were written.
    Saved(Result<u64, String>),
    /// Answers once all that came before is saved.
    Flush(Reply<Result<(), Error>>),
    /// Closes the store. It answers with this run's players, and the world's digest.
    Close(Reply<Result<(Vec<PlayerRecord>, u64), Error>>),
}

pub(crate) enum GenerationMessage {
    Urgent(Vec<LoadRequest>),
    UrgentResult(Box<UrgentResult>),
    Background(BackgroundMessage),
}

/// What a job of urgent chunks has come to.
#[derive(Default)]
pub(crate) struct UrgentResult {
    pub(crate) deliveries: Vec<ChunkDelivery>,
    pub(crate) failures: Vec<(LoadRequest, String)>,
    pub(crate) generated: u64,
    pub(crate) from_disk: u64,
    pub(crate) damaged: u64,
}

pub(crate) enum BackgroundMessage {
    Demand(ClientId, Option<Demand>),
    Configure(Box<LiveSettings>),
    /// It has all that regions and storage had for it.
    Gathered(Box<Gather>),
    /// From another machine. With `None` the batch must be made here after all.
    Remote(Box<Gather>, Option<Box<BatchDelivery>>),
    Made(Attempt, Result<Box<GeneratedBatch>, String>),
    /// A region's tick has changed these chunks, and has players that are newly in those.
    Ticked {
        dimension: DimensionId,
        edited: Vec<ChunkPos>,
        approached: Vec<ChunkPos>,
    },
    Lost(Vec<BatchKey>),
    Order(LandOrder),
    /// Another program has changed these batches.
    Changed(DimensionId, Vec<BatchPos>),
    /// It comes by way of the network actor, after the last demand for that dimension.
    DimensionRemoved(DimensionId),
    /// Someone waits for all work to end, so edits need not wait for their interval.
    Hurry,
    Wake,
    Frontiers(Reply<Vec<Frontier>>),
}

pub(crate) enum LodMessage {
    Connect {
        id: ClientId,
        request: ClientRequest,
        held: Vec<(PieceKey, u64)>,
        frames: mpsc::UnboundedSender<Frame>,
        reply: Reply<Result<(), Error>>,
    },
    Moved(ClientId, Arc<Mutex<ViewPosition>>),
    Delivered(ClientId),
    Disconnect(ClientId),
    Configure(Box<LiveSettings>),
    /// The generator of this dimension has new assets.
    Resample(DimensionId),
    DimensionRemoved(DimensionId),
    Batch {
        batch: BatchKey,
        news: BatchNews,
        /// False if it has only been given a tile, and generation may still come to it.
        is_settled: bool,
    },
    /// It is time to ask the store whether other programs have changed it.
    CheckStore,
    /// The answer, and how long it took.
    StoreChecked(Vec<ChangedLand>, Duration),
    /// Generation's answer to a demand: the batches in its sight whose edits are not in their tiles yet.
    Outdated(ClientId, Demand, Vec<BatchPos>),
    Retry,
    Built(BuildKey, Result<Vec<Piece>, String>),
    /// The store no longer has the tiles of these batches, which the build needs.
    Lost(BuildKey, Vec<BatchKey>),
    /// Nobody wanted the build any more when its turn came.
    Cancelled(BuildKey),
    /// A tile for a map.
    Tile(DimensionId, TileKey, Reply<Result<Piece, String>>),
}

pub(crate) enum ClientMessage {
    Frame(Frame),
    /// Bytes a second. 0 is no cap.
    Bandwidth(u64),
    Wake,
    Close,
}

macro_rules! messages_from {
    ($($variant:ident($message:ty)),+) => {
        $(impl From<$message> for Message {
            fn from(message: $message) -> Self {
                Self::$variant(message.into())
            }
        })+
    };
}

messages_from!(
    Global(GlobalMessage),
    Storage(StorageMessage),
    Generation(GenerationMessage),
    Generation(BackgroundMessage),
    Lod(LodMessage)
);

impl From<BackgroundMessage> for GenerationMessage {
    fn from(message: BackgroundMessage) -> Self {
        Self::Background(message)
    }
}

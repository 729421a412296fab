//! Other machines that make background batches.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ChunkSave, EncodedChunk};
use crate::model::{BatchPos, Dimension};

/// Makes batches elsewhere. No method waits for the network.
pub trait Workers: Send + Sync + 'static {
    /// Whether there is a worker for `dimension`, or one is about to be ready.
    fn takes(&self, dimension: &Dimension) -> bool;

    /// How many batches the workers can have in hand at once.
    fn capacity(&self) -> usize;

    /// Has a batch made, of which no store has anything. `on_delivery` is called once.
    fn order(&self, dimension: &Dimension, order: BatchOrder, on_delivery: OnDelivery);

    /// What they are doing.
    fn read(&self) -> WorkersReading;

    /// Lets the workers go, and drops the callbacks that are pause out.
    fn close(&self);
}

/// Takes a batch, on a thread that may block. With `None` the batch must be made here after all,
/// and the call must not block.
pub type OnDelivery = Box<dyn FnOnce(Option<BatchDelivery>) + Send>;

/// What is wanted of one batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BatchOrder {
    /// Which it is.
    pub batch: BatchPos,
    /// Which of its chunks, as a mask. A tile needs all.
    pub chunks: u16,
    /// What the chunks are stamped with.
    pub game_time: u64,
    /// Whether the chunks themselves are wanted.
    pub wants_chunks: bool,
    /// Whether they are to have light and heightmaps.
    pub wants_light: bool,
    /// Whether its level-0 tile is wanted.
    pub wants_tile: bool,
}

/// A batch that is ready to be written.
#[derive(Default)]
pub struct BatchDelivery {
    /// Its new chunks.
    pub encoded: Vec<EncodedChunk>,
    /// The entities that the generator has left in some of those. Their blocks mean nothing.
    pub residents: Vec<ChunkSave>,
    /// Empty unless it was wanted.
    pub tile: Arc<[u8]>,
    /// The sum of the digests of its chunks.
    pub digest: u64,
    /// The sum of the hashes of their blocks alone, which is the digest to an owner of release 0.1.0.
    pub blocks_hash: u64,
}

/// The workers of one engine.
#[derive(Clone, Debug, Default, Serialize)]
pub struct WorkersReading {
    /// In order of name.
    pub workers: Vec<WorkerReading>,
    /// The batches that are ordered and not yet back.
    pub in_flight: u64,
    /// How often an order was lost, and sent again or taken back.
    pub lost: u64,
}

/// One worker.
#[derive(Clone, Debug, Serialize)]
pub struct WorkerReading {
    /// No other has it.
    pub name: String,
    /// Whether it takes batches.
    pub is_working: bool,
    /// Why it does not, if it has refused or was dismissed.
    pub reason: Option<String>,
    /// The chunks that it has delivered.
    pub chunks: u64,
    /// Its recent chunks a second.
    pub rate: f64,
}

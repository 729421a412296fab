//! How distant terrain is reduced and put on the wire. The kernel decides what is built and who
//! gets it, and never looks inside.

use std::sync::Arc;

use super::Generator;
use crate::model::view::{PieceKey, TileKey, View};
use crate::model::{BatchPos, Chunk, Dimension};

/// One version of a tile or a chunk, encoded once for all clients.
#[derive(Clone)]
pub struct Piece {
    /// What it is.
    pub key: PieceKey,
    /// A hash of its contents.
    pub version: u64,
    /// The whole message, as it goes on a socket.
    pub frame: Arc<[u8]>,
}

/// What a client is told besides pieces.
pub enum Notice<'a> {
    /// What it is to hold from now on. With another dimension or detail, it drops all that it has.
    View(&'a View),
    /// It is to drop these pieces, of this dimension. There are at most 16,384.
    Forget(&'a Dimension, &'a [PieceKey]),
    /// Nothing more is coming for this dimension until the world or the view changes.
    UpToDate(&'a Dimension),
}

/// What a tile is built from.
pub struct TileSource<'a> {
    /// The generator, if its fast path is to fill in where no batch is finished. Otherwise those
    /// columns are empty.
    pub sampler: Option<&'a dyn Generator>,
    /// The tile's finished batches.
    pub finished: &'a [BatchPos],
    /// Its stored chunks that are in no finished batch. Nothing is sampled over them.
    pub unknown: &'a [(BatchPos, u16)],
    /// What [`LodFormat::reduce`] gave for a finished batch.
    pub reduced: Payloads<'a, BatchPos>,
    /// What [`LodFormat::summarise`] gives for a part of a coarse tile, if someone keeps that.
    pub summary: Option<Payloads<'a, TileKey>>,
}

type Payloads<'a, K> = &'a dyn Fn(K) -> Result<Arc<[u8]>, String>;

/// Its methods are called on generation threads, several at once. All are pure.
pub trait LodFormat: Send + Sync + 'static {
    /// The level-0 tile of a batch's 16 chunks, which come row by row, in the form that is stored.
    fn reduce(&self, batch: BatchPos, chunks: &[Chunk]) -> Vec<u8>;

    /// A tile of any level.
    ///
    /// # Errors
    /// If `source` fails, or gives bytes that are no tile.
    fn tile(
        &self,
        dimension: &Dimension,
        key: TileKey,
        source: &TileSource<'_>,
    ) -> Result<Piece, String>;

    /// The tile `key` as bytes, with no message around them.
    ///
    /// # Errors
    /// As for [`Self::tile`].
    fn summarise(
        &self,
        dimension: &Dimension,
        key: TileKey,
        source: &TileSource<'_>,
    ) -> Result<Vec<u8>, String>;

    /// A batch's 16 chunks at full detail. `around` is 6x6 chunks, row by row, with those in the
    /// middle, because light crosses borders.
    ///
    /// # Errors
    /// If a chunk is too large for a message.
    fn chunks(&self, dimension: &Dimension, around: &[Chunk]) -> Result<Vec<Piece>, String>;

    /// Whether a game has given a form of its own for whole chunks.
    fn has_own_form(&self) -> bool;

    /// As [`Self::chunks`], in that form.
    fn own_chunks(&self, dimension: &Dimension, around: &[Chunk]) -> Vec<Piece>;

    /// The whole message for `notice`.
    fn notice(&self, notice: &Notice<'_>) -> Arc<[u8]>;
}

//! The client library.

mod link;
mod replica;
mod request;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};
use std::{fmt, io};

use chunkloom_actors::ViewRequest;
use chunkloom_actors::model::view::{self, MAX_TILE_LEVEL, PieceKey, VIEW_STEP_CHUNKS};
use futures_util::FutureExt;
use tokio::net::ToSocketAddrs;

use self::link::Link;
pub(crate) use self::replica::Replica;
pub use self::request::LodRequest;
use super::LodError;
use super::message::MAX_HELD;
use crate::{BlockPos, ChunkPos, Dimension, Engine, FullChunk, Registry, Tile, TileKey, View};

/// How long a server gets to accept a client. It may still be opening its world.
const CONNECT_LIMIT: Duration = Duration::from_secs(30);

/// Receives distant terrain, and holds it compressed. It reads only while [`Self::next`] or
/// [`Self::until_up_to_date`] runs, and the engine waits for it in between.
///
/// ```
/// use chunkloom::{ChunkPos, Dimension, Engine, Flat, LodClient, LodRequest};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let engine = Engine::builder().generator(Dimension::OVERWORLD, Flat).start().await?;
/// let server = engine.listen("127.0.0.1:0".parse()?, None)?;
///
/// let request = LodRequest::new(&Dimension::OVERWORLD, ChunkPos::new(0, 0)).radius(8);
/// let mut client = LodClient::connect(server.address(), request).await?;
/// client.until_up_to_date().await?;
/// assert_eq!(client.figures().missing, 0);
/// # Ok(()) }
/// ```
pub struct LodClient {
    link: Link,
    /// Its place is that of the last move.
    request: LodRequest,
    replica: Replica,
}

/// What one message has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LodUpdate {
    /// [`LodClient::view`] is new. With another dimension or detail, all that was held is gone.
    View,
    /// This tile is new, or has a new version.
    Tile(TileKey),
    /// This chunk is new, or has a new version.
    Chunk(ChunkPos),
    /// Pieces that are no longer needed are gone.
    Forgot,
    /// Nothing more is coming until the world or the view changes.
    UpToDate,
}

/// What a client has seen, over all its connections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LodFigures {
    /// Bytes received, as on a socket.
    pub bytes: u64,
    /// Messages received.
    pub messages: u64,
    /// Pieces that came in a version that it held already.
    pub duplicates: u64,
    /// Chunks of its view that no piece covers at a fine enough level.
    pub missing: u64,
    /// From joining until nothing was missing for the first time.
    pub horizon: Option<Duration>,
}

impl Engine {
    /// A client in this process, which gets the same frames as one on a socket.
    /// [`Self::horizon_settled`] waits until it has read them.
    ///
    /// # Errors
    /// If the place is not in the world, the radius is past its limit, or the engine has shut down.
    pub async fn lod_client(&self, request: LodRequest) -> Result<LodClient, crate::Error> {
        let replica = Replica::new(true, Instant::now());
        let LodRequest { dimension, center, radius, detail, .. } = request.clone();
        let held = Vec::new();
        let asked = ViewRequest { dimension, center, radius, detail, held, is_local: true };
        let (viewer, frames) = self.connect(asked).await?;
        Ok(LodClient { link: Link::Engine(viewer, frames), request, replica })
    }
}

impl LodClient {
    /// Connects over TCP, and returns once the server has given it a view.
    ///
    /// # Errors
    /// If there is no such server, it refuses, or it does not answer in 30 s.
    pub async fn connect(
        address: impl ToSocketAddrs,
        request: LodRequest,
    ) -> Result<Self, LodError> {
        let replica = Replica::new(true, Instant::now());
        let mut client = Self { link: Link::Broken, request, replica };
        client.reconnect(address).await?;
        Ok(client)
    }

    /// Ends its connection and makes a new one, on which it gets only what it lacks.
    ///
    /// # Errors
    /// As for [`Self::connect`]. It keeps what it holds, and can try again.
    pub async fn reconnect(&mut self, address: impl ToSocketAddrs) -> Result<(), LodError> {
        self.link = Link::Broken;
        self.replica.is_up_to_date = false;
        let held = self.declare();
        let handshake = async {
            let mut link = Link::open(address, &self.request, &held).await?;
            match link.deliver(&mut self.replica).await? {
                LodUpdate::View => Ok(link),
                _ => Err(LodError::malformed("its first message is not `view`")),
            }
        };
        let late = |_| io::Error::new(io::ErrorKind::TimedOut, "the server does not answer");
        self.link = tokio::time::timeout(CONNECT_LIMIT, handshake).await.map_err(late)??;
        Ok(())
    }

    /// What to tell a server that it holds. The rest is dropped, as no server would update it.
    fn declare(&mut self) -> Vec<(PieceKey, u64)> {
        let is_there = self.view().is_some_and(|view| view.dimension == self.request.dimension);
        let room = if is_there { MAX_HELD } else { 0 };
        let mut held = Vec::new();
        self.replica.pieces.retain(|key, piece| {
            let fits = held.len() < room;
            held.extend(fits.then_some((*key, piece.version)));
            fits
        });
        held
    }

    /// Moves the viewer. Its view follows in steps of two chunks.
    ///
    /// # Errors
    /// If the connection has ended. A place that is not in the world is an error here for a
    /// client in the engine's process; a server closes the connection for it.
    pub async fn move_to(&mut self, dimension: &Dimension, to: ChunkPos) -> Result<(), LodError> {
        self.link.move_to(dimension, to).await?;
        self.request.dimension = dimension.clone();
        self.request.center = to;
        Ok(())
    }

    /// Waits for one message, and applies it. It loses nothing when it is cancelled.
    ///
    /// # Errors
    /// If the connection ends, or the server breaks the protocol.
    pub async fn next(&mut self) -> Result<LodUpdate, LodError> {
        self.link.deliver(&mut self.replica).await
    }

    /// Applies what has arrived, and then more until [`Self::is_up_to_date`].
    ///
    /// # Errors
    /// As for [`Self::next`].
    pub async fn until_up_to_date(&mut self) -> Result<(), LodError> {
        loop {
            match self.is_up_to_date() {
                false => self.next().await?,
                true => match self.next().now_or_never() {
                    Some(update) => update?,
                    None => return Ok(()),
                },
            };
        }
    }

    /// Whether the last message said that nothing more is coming, for where the viewer is now.
    pub fn is_up_to_date(&self) -> bool {
        let LodRequest { dimension, center, .. } = &self.request;
        let is_current = |view: &View| {
            view.dimension == *dimension && view.center.distance(*center) < VIEW_STEP_CHUNKS
        };
        self.replica.is_up_to_date && self.view().is_some_and(is_current)
    }

    /// What the server has last said that it is to hold.
    pub fn view(&self) -> Option<&View> {
        self.replica.view.as_ref()
    }

    /// What it has seen so far. This takes time in proportion to what it holds.
    pub fn figures(&self) -> LodFigures {
        self.replica.figures()
    }

    /// The tiles that it holds, in no order.
    pub fn tiles(&self) -> impl Iterator<Item = TileKey> {
        self.replica.pieces.keys().filter_map(|key| match key {
            PieceKey::Tile(tile) => Some(*tile),
            PieceKey::Chunk(_) => None,
        })
    }

    /// The chunks that it holds at full detail, in no order.
    pub fn chunks(&self) -> impl Iterator<Item = ChunkPos> {
        self.replica.pieces.keys().filter_map(|key| match key {
            PieceKey::Tile(_) => None,
            PieceKey::Chunk(pos) => Some(*pos),
        })
    }

    /// The finest tile that it holds over the block column `x`, `z`.
    pub fn tile_at(&self, x: i32, z: i32) -> Option<TileKey> {
        let batch = BlockPos::new(x, 0, z).chunk().batch();
        let mut tiles = (0..=MAX_TILE_LEVEL).map(|level| view::tile_of(batch, level));
        tiles.find(|tile| self.replica.pieces.contains_key(&PieceKey::Tile(*tile)))
    }

    /// Decodes a tile, if it is held, with the blocks and biomes of `registry`.
    ///
    /// # Errors
    /// If the server has sent bytes that are no such tile.
    pub fn tile(&self, key: TileKey, registry: &Registry) -> Result<Option<Tile>, LodError> {
        let held = self.replica.pieces.get(&PieceKey::Tile(key));
        held.map(|held| Tile::decode(&held.data, key, registry).map_err(LodError::malformed))
            .transpose()
    }

    /// Decodes a chunk, if it is held, with the blocks and biomes of `registry`.
    ///
    /// # Errors
    /// If the server has sent bytes that are no such chunk.
    pub fn chunk(&self, pos: ChunkPos, registry: &Registry) -> Result<Option<FullChunk>, LodError> {
        let held = self.replica.pieces.get(&PieceKey::Chunk(pos)).zip(self.view());
        let decoded =
            held.map(|(held, view)| FullChunk::decode(&held.data, pos, &view.dimension, registry));
        decoded.transpose().map_err(LodError::malformed)
    }
}

impl fmt::Debug for LodClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LodClient")
            .field("view", &self.view())
            .field("pieces", &self.replica.pieces.len())
            .finish_non_exhaustive()
    }
}

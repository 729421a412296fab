//! The two ways in which frames reach a client.

use std::io::{self, ErrorKind};
use std::time::Instant;

use chunkloom_actors::model::view::{PieceKey, TileKey};
use chunkloom_actors::{Frames, Viewer};
use futures_util::StreamExt;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpStream, ToSocketAddrs};

use super::{LodRequest, LodUpdate, Replica};
use crate::net::lod::LodError;
use crate::net::lod::message::{self, FrameReader, Hello, MAX_TO_CLIENT_BYTES, PROTOCOL, ToServer};
use crate::{ChunkPos, Dimension, Error};

/// A piece takes 21 bytes at most, so this many fit in a frame.
const HELD_PER_FRAME: usize = 1 << 15;

pub(super) enum Link {
    Socket(FrameReader<TcpStream>),
    Engine(Viewer, Frames),
    /// After an attempt to reconnect has failed.
    Broken,
}

impl Link {
    /// Connects, and sends the client's side of the handshake.
    pub(super) async fn open(
        address: impl ToSocketAddrs,
        request: &LodRequest,
        held: &[(PieceKey, u64)],
    ) -> io::Result<Self> {
        let mut socket = TcpStream::connect(address).await?;
        socket.set_nodelay(true)?;
        let LodRequest { dimension, center: ChunkPos { x, z }, radius, detail, token } =
            request.clone();
        let protocol = PROTOCOL;
        let count = held.len();
        let hello = Hello { protocol, token, dimension, x, z, radius, detail, held: count };
        let lists = held.chunks(HELD_PER_FRAME).map(|part| list(&request.dimension, part));
        for message in [ToServer::Hello(hello)].into_iter().chain(lists) {
            // A server that stops reading has said why, which the first read finds.
            if socket.write_all(&message::frame(&message)).await.is_err() {
                break;
            }
        }
        Ok(Self::Socket(message::bodies(socket, MAX_TO_CLIENT_BYTES)))
    }

    /// Applies the next frame to `replica`. It loses nothing when it is cancelled.
    pub(super) async fn deliver(&mut self, replica: &mut Replica) -> Result<LodUpdate, LodError> {
        match self {
            Self::Socket(bodies) => match bodies.next().await {
                Some(Ok(body)) => replica.apply(&body, Instant::now()),
                Some(Err(error)) if error.kind() == ErrorKind::InvalidData => {
                    Err(LodError::malformed("a frame past the limit of 4 MiB"))
                }
                Some(Err(error)) => Err(error.into()),
                None => {
                    Err(io::Error::new(ErrorKind::UnexpectedEof, "the connection ended").into())
                }
            },
            Self::Engine(_, frames) => {
                let frame = frames.next().await.ok_or(Error::ShutDown)?;
                replica.apply_frame(&frame, Instant::now())
            }
            Self::Broken => Err(io::Error::from(ErrorKind::NotConnected).into()),
        }
    }

    pub(super) async fn move_to(
        &mut self,
        dimension: &Dimension,
        to: ChunkPos,
    ) -> Result<(), LodError> {
        match self {
            Self::Socket(bodies) => {
                let message = ToServer::Move { dimension: dimension.clone(), x: to.x, z: to.z };
                Ok(bodies.get_mut().write_all(&message::frame(&message)).await?)
            }
            Self::Engine(viewer, _) => Ok(viewer.move_to(dimension, to)?),
            Self::Broken => Err(io::Error::from(ErrorKind::NotConnected).into()),
        }
    }
}

fn list(dimension: &Dimension, held: &[(PieceKey, u64)]) -> ToServer {
    let mut tiles = Vec::new();
    let mut chunks = Vec::new();
    for &(key, version) in held {
        match key {
            PieceKey::Tile(TileKey { level, x, z }) => tiles.push((level, x, z, version)),
            PieceKey::Chunk(ChunkPos { x, z }) => chunks.push((x, z, version)),
        }
    }
    ToServer::Held { dimension: dimension.clone(), tiles, chunks }
}

//! The messages that a server is sent, and the checks on what either side reads from a socket.

use chunkloom_actors::model::view::{Detail, MAX_TILE_LEVEL, PieceKey, TileKey};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::AsyncRead;
use tokio_util::codec::{FramedRead, LengthDelimitedCodec};

use crate::format::text::{clipped, printable};
use crate::lod::message::MAX_NESTING;
pub(super) use crate::lod::message::{
    MAX_TO_CLIENT_BYTES, PREFIX_BYTES, PROTOCOL, ToClient, frame, parse,
};
use crate::{ChunkPos, Dimension, MAX_COORDINATE};

pub(super) const MAX_TO_SERVER_BYTES: usize = 1 << 20;
/// The most pieces that a client may say it holds. Full detail at radius 256 is 205,648.
pub(super) const MAX_HELD: usize = 1 << 18;
const MAX_REASON_CHARS: usize = 200;
/// A view that is centred at the edge of the world reaches past it.
const MAX_CHUNK: u32 = MAX_COORDINATE as u32 / 16 + (1 << 14);

/// It has no `Debug`, which would show the token.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ToServer {
    Hello(Hello),
    Held {
        dimension: Dimension,
        #[serde(default)]
        tiles: Vec<(u8, i32, i32, u64)>,
        #[serde(default)]
        chunks: Vec<(i32, i32, u64)>,
    },
    Move {
        dimension: Dimension,
        x: i32,
        z: i32,
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Hello {
    pub(super) protocol: u32,
    pub(super) token: Option<String>,
    pub(super) dimension: Dimension,
    pub(super) x: i32,
    pub(super) z: i32,
    pub(super) radius: Option<u32>,
    pub(super) detail: Option<Detail>,
    /// How many pieces the `held` messages after it list.
    #[serde(default)]
    pub(super) held: usize,
}

/// The part of a hello that every version of the protocol has.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum AnyHello {
    Hello { protocol: u64 },
}

/// As [`parse`], but it refuses bytes after the message.
pub(crate) fn parse_exactly<T: DeserializeOwned>(mut body: &[u8]) -> Result<T, String> {
    let mut reader = rmp_serde::Deserializer::new(&mut body);
    reader.set_max_depth(MAX_NESTING);
    let message = T::deserialize(&mut reader).map_err(|error| error.to_string())?;
    if body.is_empty() { Ok(message) } else { Err("bytes follow the message".to_owned()) }
}

/// Yields the bodies of frames.
pub(super) type FrameReader<R> = FramedRead<R, LengthDelimitedCodec>;

/// A frame of more than `max_bytes` is an error of the kind `InvalidData`, before any of it is read.
pub(super) fn bodies<R: AsyncRead>(socket: R, max_bytes: usize) -> FrameReader<R> {
    LengthDelimitedCodec::builder().max_frame_length(max_bytes).new_read(socket)
}

/// A tile that the other side has named, unless arithmetic on it could overflow.
pub(super) fn tile_key(level: u8, x: i32, z: i32) -> Result<PieceKey, String> {
    let is_near = |at: i32| at.unsigned_abs() <= (MAX_CHUNK / 4) >> level;
    match level <= MAX_TILE_LEVEL && is_near(x) && is_near(z) {
        true => Ok(PieceKey::Tile(TileKey { level, x, z })),
        false => Err(format!("there is no tile {x},{z} of level {level}")),
    }
}

/// A chunk that the other side has named, unless arithmetic on it could overflow.
pub(super) fn chunk_pos(x: i32, z: i32) -> Result<ChunkPos, String> {
    match x.unsigned_abs().max(z.unsigned_abs()) <= MAX_CHUNK {
        true => Ok(ChunkPos::new(x, z)),
        false => Err(format!("the chunk {x},{z} is past the limit of ±{MAX_COORDINATE} blocks")),
    }
}

/// Text that has the other side's words in it, short and safe to print.
pub(super) fn sanitised(text: &str) -> String {
    printable(&clipped(text, MAX_REASON_CHARS))
}

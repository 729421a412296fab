//! The messages that a client is sent, and the frames that hold messages in both directions.

use serde::{Deserialize, Serialize};

use crate::{Detail, Dimension};

pub(crate) const PROTOCOL: u32 = 1;
pub(crate) const PREFIX_BYTES: usize = 4;
pub(crate) const MAX_TO_CLIENT_BYTES: usize = 4 << 20;
/// Far more than any message needs, and far less than a stack holds.
pub(crate) const MAX_NESTING: usize = 16;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ToClient<'a> {
    View {
        protocol: u32,
        dimension: Dimension,
        x: i32,
        z: i32,
        radius: u32,
        detail: Detail,
    },
    Tile {
        dimension: Dimension,
        level: u8,
        x: i32,
        z: i32,
        version: u64,
        #[serde(with = "serde_bytes")]
        data: &'a [u8],
    },
    Chunk {
        dimension: Dimension,
        x: i32,
        z: i32,
        version: u64,
        #[serde(with = "serde_bytes")]
        data: &'a [u8],
    },
    Forget {
        dimension: Dimension,
        tiles: Vec<(u8, i32, i32)>,
        chunks: Vec<(i32, i32)>,
    },
    UpToDate {
        dimension: Dimension,
    },
    Close {
        /// `None` until the client has been accepted.
        dimension: Option<Dimension>,
        code: &'a str,
        reason: &'a str,
    },
}

/// `message` with its length in front.
pub(crate) fn frame(message: &impl Serialize) -> Vec<u8> {
    let mut frame = vec![0; PREFIX_BYTES];
    rmp_serde::encode::write_named(&mut frame, message).expect("a vector takes any message");
    let length = u32::try_from(frame.len() - PREFIX_BYTES).unwrap_or(u32::MAX);
    frame[..PREFIX_BYTES].copy_from_slice(&length.to_be_bytes());
    frame
}

/// The message in a frame's `body`, borrowing from it.
pub(crate) fn parse<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T, String> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(body);
    reader.set_max_depth(MAX_NESTING);
    T::deserialize(&mut reader).map_err(|error| error.to_string())
}

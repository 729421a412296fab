//! A region file in the Linear format of some Paper forks: all of its chunks in one Zstandard stream.
//!
//! It is big-endian. The header has a signature, a version, a time, a level, a count of chunks, the
//! body's length and 8 spare bytes. The body has 1,024 pairs of a size and a time, in Anvil's order,
//! and then each chunk's NBT. The signature follows it again.

use std::io::Read;

use super::anvil::{MAX_CHUNK_BYTES, compression};

const SIGNATURE: [u8; 8] = 0xc3ff_1318_3cca_9d9a_u64.to_be_bytes();
const HEADER_BYTES: usize = 32;
const CHUNKS: usize = 1024;
/// Of all chunks together, inflated.
const MAX_BODY_BYTES: u64 = 2 << 30;

/// A chunk's NBT under zlib, or why it cannot be read.
pub(crate) type Packed = Result<Box<[u8]>, String>;

#[derive(Debug, PartialEq)]
pub(crate) enum Refusal {
    /// It is of this version, which is not read.
    Version(u8),
    Damaged(String),
}

/// Checks the start of a file, and leaves `file` at its body, whose length it returns.
pub(crate) fn read_header(file: &mut impl Read) -> Result<u32, Refusal> {
    let mut header = [0; HEADER_BYTES];
    let read = file.read_exact(&mut header);
    read.map_err(|_| Refusal::Damaged("it ends within its header".to_owned()))?;
    match header[8] {
        _ if header[..8] != SIGNATURE => {
            Err(Refusal::Damaged("it is not in the Linear format".to_owned()))
        }
        1 | 2 => Ok(u32::from_be_bytes(header[20..].as_chunks().0[0])),
        version => Err(Refusal::Version(version)),
    }
}

/// The chunks at their places in Anvil's order. Each is packed on its own, so that reading one
/// does not take the whole file again.
pub(crate) fn read(mut file: impl Read) -> Result<Vec<Option<Packed>>, Refusal> {
    let length = read_header(&mut file)?;
    let damaged = |error: std::io::Error| format!("its file does not inflate: {error}");
    let mut table = [0; CHUNKS * 8];
    let body = zstd::Decoder::new(file.take(length.into())).map(|it| it.take(MAX_BODY_BYTES));
    let body = body.and_then(|mut body| body.read_exact(&mut table).map(|()| body));
    let mut body = body.map_err(|error| Refusal::Damaged(damaged(error)))?;
    let (mut nbt, mut failure) = (Vec::new(), None);
    let mut next = |size: usize| {
        nbt.resize(size.min(MAX_CHUNK_BYTES), 0);
        failure = failure.take().or_else(|| match size > MAX_CHUNK_BYTES {
            true => Some(compression::too_large()),
            false => body.read_exact(&mut nbt).err().map(damaged),
        });
        failure.clone().map_or_else(|| Ok(compression::deflate(&nbt).into()), Err)
    };
    let sizes = table.as_chunks::<4>().0.iter().step_by(2).map(|size| u32::from_be_bytes(*size));
    let chunks = sizes.map(|size| (size > 0).then(|| next(size as usize))).collect();
    // A checksum is at the end of the stream, and covers every chunk.
    match body.read(&mut [0]) {
        Err(error) if failure.is_none() => Err(Refusal::Damaged(damaged(error))),
        _ => Ok(chunks),
    }
}

//! The four ways in which a chunk can be compressed.

use std::cell::RefCell;
use std::io::Read;

use flate2::read::{GzDecoder, ZlibDecoder};
use libdeflater::{CompressionLvl, Compressor, DecompressionError, Decompressor};

use super::MAX_CHUNK_BYTES;

const GZIP: u8 = 1;
pub(crate) const ZLIB: u8 = 2;
const NONE: u8 = 3;
const LZ4: u8 = 4;

/// The size of the header before each of lz4-java's blocks, and what it starts with.
const LZ4_HEADER_BYTES: usize = 21;
const LZ4_MAGIC: &[u8] = b"LZ4Block";
const LZ4_CHECKSUM_SEED: u32 = 0x9747_b28c;
/// lz4-java keeps only these bits of a checksum.
const LZ4_CHECKSUM_MASK: u32 = 0x0fff_ffff;

pub(crate) fn too_large() -> String {
    format!("it takes more than the limit of {} MiB", MAX_CHUNK_BYTES >> 20)
}

pub(crate) fn inflate(kind: u8, bytes: &[u8]) -> Result<Vec<u8>, String> {
    match kind {
        GZIP => gunzip(bytes),
        ZLIB => with_inflated(bytes, |nbt| Ok(nbt.to_vec())),
        NONE => read_bounded(bytes),
        LZ4 => inflate_lz4(bytes),
        _ => Err(format!("its compression type {kind} is unknown")),
    }
}

pub(crate) fn gunzip(bytes: &[u8]) -> Result<Vec<u8>, String> {
    read_bounded(GzDecoder::new(bytes))
}

/// Lends `read` the contents of zlib data, in a buffer that this thread keeps.
pub(crate) fn with_inflated<T>(
    packed: &[u8],
    read: impl FnOnce(&[u8]) -> Result<T, String>,
) -> Result<T, String> {
    const USUAL_BYTES: usize = 256 << 10;
    thread_local! {
        static TOOLS: RefCell<(Decompressor, Vec<u8>)> = RefCell::new((Decompressor::new(), vec![0; USUAL_BYTES]));
    }
    TOOLS.with_borrow_mut(|(decompressor, buffer)| {
        match decompressor.zlib_decompress(packed, buffer) {
            Ok(length) => read(&buffer[..length]),
            Err(DecompressionError::InsufficientSpace) => {
                read(&read_bounded(ZlibDecoder::new(packed))?)
            }
            Err(error) => Err(format!("it does not inflate: {error}")),
        }
    })
}

fn read_bounded(reader: impl Read) -> Result<Vec<u8>, String> {
    let mut inflated = Vec::with_capacity(48 << 10);
    let read = reader.take(MAX_CHUNK_BYTES as u64 + 1).read_to_end(&mut inflated);
    read.map_err(|error| format!("it does not inflate: {error}"))?;
    if inflated.len() > MAX_CHUNK_BYTES { Err(too_large()) } else { Ok(inflated) }
}

fn inflate_lz4(mut bytes: &[u8]) -> Result<Vec<u8>, String> {
    let malformed = || "its LZ4 blocks are malformed".to_owned();
    let mut inflated = Vec::new();
    while !bytes.is_empty() {
        let header = bytes.split_off(..LZ4_HEADER_BYTES).and_then(|it| it.strip_prefix(LZ4_MAGIC));
        let (method, numbers) = header.and_then(<[u8]>::split_first).ok_or_else(malformed)?;
        let [packed, plain, checksum] =
            [0, 1, 2].map(|n| u32::from_le_bytes(numbers.as_chunks().0[n]));
        let start = inflated.len();
        let plain = plain as usize;
        if plain == 0 {
            break;
        }
        if plain > MAX_CHUNK_BYTES - start {
            return Err(too_large());
        }
        let block = bytes.split_off(..packed as usize).ok_or_else(malformed)?;
        inflated.resize(start + plain, 0);
        let out = &mut inflated[start..];
        match method & 0xf0 {
            0x10 if block.len() == plain => out.copy_from_slice(block),
            0x20 if lz4_flex::block::decompress_into(block, out).ok() == Some(plain) => {}
            _ => return Err(malformed()),
        }
        if (xxhash_rust::xxh32::xxh32(out, LZ4_CHECKSUM_SEED) ^ checksum) & LZ4_CHECKSUM_MASK != 0 {
            return Err("an LZ4 block has the wrong checksum".to_owned());
        }
    }
    Ok(inflated)
}

/// At the fastest level: the slower ones save little, and most chunks take one sector either way.
pub(crate) fn deflate(bytes: &[u8]) -> Vec<u8> {
    thread_local! {
        static COMPRESSOR: RefCell<Compressor> =
            RefCell::new(Compressor::new(CompressionLvl::new(1).unwrap_or_default()));
    }
    COMPRESSOR.with_borrow_mut(|compressor| {
        let mut packed = vec![0; compressor.zlib_compress_bound(bytes.len())];
        let length = compressor.zlib_compress(bytes, &mut packed).expect("the bound is enough");
        packed[..length].to_vec()
    })
}

//! Distant terrain: tiles and full chunks, and the bytes that they travel and are stored as.

mod assemble;
mod codec;
mod frames;
mod full;
mod heights;
pub(crate) mod message;
mod packed;
mod payload;
mod reduce;
#[cfg(test)]
mod tests;
mod tile;

use self::assemble::assemble;
pub(crate) use self::frames::{EncodeChunk, FrameEncoder, tile_in};
pub use self::full::FullChunk;
pub(crate) use self::full::full_chunks;
pub(crate) use self::packed::pack_tile;
pub(crate) use self::payload::Payload;
pub(crate) use self::reduce::reduce;
pub use self::tile::{Run, Tile};

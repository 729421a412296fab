//! A chunk in Anvil, the format of Minecraft Java's worlds: its NBT and its compression.

pub(crate) mod compression;
mod decode;
mod encode;
mod extent;
mod lighting;
mod quick_deflate;
mod verify;
pub(crate) mod versions;

use std::collections::BTreeMap;

pub(crate) use self::decode::{Decoded, decode};
#[cfg(any(test, feature = "fuzz"))]
pub(crate) use self::encode::encode;
pub(crate) use self::encode::encode_chunk;
pub(crate) use self::extent::Extent;
pub(crate) use self::lighting::SubchunkLight;
pub(crate) use self::verify::verify_chunk;
use super::nbt::Compound;
use crate::BlockState;

/// The most that a chunk may take once it is inflated.
pub(crate) const MAX_CHUNK_BYTES: usize = 32 << 20;

const TICK_LISTS: [&str; 2] = ["block_ticks", "fluid_ticks"];

/// What a chunk from elsewhere has that the engine does not use, and must write back.
#[derive(Debug, Default, PartialEq)]
struct ForeignTags {
    data_version: i32,
    /// As it was spelled: `full` or `minecraft:full`.
    status: String,
    tags: Compound,
    /// By section's Y. A section outside the dimension's height is here whole.
    section_tags: BTreeMap<i32, Compound>,
    /// The block entities that are outside that height.
    block_entities: Vec<Compound>,
    /// The ticks that no rule of the engine's can run, for each of [`TICK_LISTS`].
    ticks: [Vec<Compound>; 2],
    /// The states that another version spells with fewer properties than 1.21.1 does.
    spellings: Vec<(BlockState, String)>,
}

/// How many bits Anvil gives an index into a palette of `length`.
fn index_bits(length: usize, at_least: u32) -> u32 {
    length.next_power_of_two().trailing_zeros().max(at_least)
}

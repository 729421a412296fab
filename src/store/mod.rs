//! Where worlds are kept: in memory, in a folder of our own, and in Minecraft's folders.

mod anvil;
mod base;
mod disk;
mod inspect;
mod memory;
mod nbt;
mod world;

pub(crate) use anvil::{Lighting, encode_chunk, verify_chunk};
pub(crate) use base::{Base, OverBase};
pub(crate) use inspect::{Inspection, inspect};
pub(crate) use memory::MemoryStore;
pub(crate) use world::{Identity, WorldStore};

//! Where worlds are kept: in memory, in a folder of our own, and in Minecraft's folders.

mod anvil;
pub(crate) mod backup;
mod base;
mod disk;
mod faults;
mod inspect;
mod memory;
mod world;

pub(crate) use anvil::ChunkDecoder;
pub(crate) use base::{Base, LayeredStore, stored_height};
pub use faults::{Fault, FaultInjector};
pub(crate) use inspect::{Inspection, inspect};
pub(crate) use memory::MemoryStore;
pub(crate) use world::level::spawn_of;
pub(crate) use world::manifest::{GeneratorRecord, Manifest, stored_version};
pub(crate) use world::{Identity, WorldStore};

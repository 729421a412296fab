//! Where changed chunks are kept.

mod memory;

pub(crate) use memory::MemoryStore;

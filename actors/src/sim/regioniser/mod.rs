//! The regioniser: one for each dimension. It decides which region owns which section, and
//! supervises the regions. It hears from a region only when a ticket crosses a section's border,
//! when work is sent to a place, or when it has asked to.

#[cfg(test)]
mod chain_tests;
mod coordinator;
mod machine;
mod map;

pub(crate) use coordinator::{Command, Regioniser};
pub(crate) use machine::RegioniserMachine;
pub use map::{Change, RegionMap, RegionState};

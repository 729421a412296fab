//! The regioniser: one for each dimension. It decides which region owns which section, and
//! supervises the regions. It hears from a region only when a ticket crosses a section's border,
//! when work is sent to a place, or when it has asked to.

mod actor;
mod directory;
mod gate;
mod map;

pub(crate) use actor::{Message, RegioniserActor, Report};
pub(crate) use directory::{Directory, RegionLink};
pub use map::{Change, RegionId, RegionIds, RegionMap, RegionState};

//! Which blocks change when a creative player places, breaks or uses a block.
//!
//! These are pure functions of the blocks nearby. They know nothing of entities, block entities,
//! redstone power or the passing of time.

mod buckets;
mod chests;
mod click;
mod items;
mod mounting;
mod neighbours;
mod operating;
mod orientation;
mod placing;
mod site;
#[cfg(test)]
mod tests;

pub(super) use buckets::use_bucket;
pub(super) use click::Click;
pub(super) use operating::{destroy, operate};
pub(super) use placing::place;

pub(super) use crate::block_rules::draft::{Changes, Surroundings};

//! Which blocks change when a creative player places, breaks or uses a block.
//!
//! These are pure functions of the blocks nearby. They know nothing of entities, block entities,
//! redstone power or the passing of time.

mod block;
mod buckets;
mod catalogue;
mod chests;
mod connections;
mod direction;
mod draft;
mod faces;
mod halves;
mod input;
mod items;
mod mounting;
mod neighbours;
mod operating;
mod orientation;
mod placing;
mod plants;
mod site;
mod support;
#[cfg(test)]
mod tests;

pub(super) use buckets::use_bucket;
pub(super) use input::{Changes, Click, Surroundings};
pub(super) use operating::{destroy, operate};
pub(super) use placing::place;

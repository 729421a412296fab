//! Ways to look at a world.

mod colours;
pub(crate) mod map;

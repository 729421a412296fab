//! The `cities` generator.

pub(crate) mod assets;

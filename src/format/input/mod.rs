//! What users write: TOML that remembers where each value stands, and errors that point there.
//! Scenarios and city assets are both read with it.

pub(crate) mod document;
pub(crate) mod encoding;
pub(crate) mod error;
pub(crate) mod fields;
mod node;
pub(crate) mod time;
mod toml;

//! The protocol that streams distant terrain.

mod format;

pub(crate) use format::Format;

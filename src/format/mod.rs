//! Bytes and text in, values out, and back again.

pub(crate) mod anvil;
pub(crate) mod http;
pub(crate) mod input;
pub(crate) mod linear;
pub(crate) mod msgpack;
pub(crate) mod nbt;
pub(crate) mod text;

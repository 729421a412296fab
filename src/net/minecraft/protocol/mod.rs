//! Protocol 767 as bytes: fields, frames, the cipher, and what a client may send.

mod frames;
pub(super) mod ids;
mod incoming;
mod link;
mod reader;
#[cfg(test)]
mod tests;
mod writer;

pub(super) use self::frames::Frames;
pub(crate) use self::incoming::{ClientSettings, Dig, Incoming, Phase};
pub(crate) use self::link::Link;
pub(crate) use self::reader::{Fault, Reader};
pub(super) use self::writer::{Writer, plain_text};

pub(super) const VERSION: i32 = 767;
pub(super) const VERSION_NAME: &str = "1.21.1";

//! The actor kernel of chunkloom: regions, their supervisor, and the actors that feed them.
//!
//! It knows no terrain, game rule, file format or terminal; those arrive through [`ports`].
//! Depend on the `chunkloom` crate instead of this one, whose API may change in any release.

pub mod ports;
pub mod settings;
pub mod world;

//! The actor kernel of chunkloom: regions, their supervisor, and the actors that feed them.
//!
//! It knows no terrain, game rule, file format or terminal; those arrive through [`ports`].
//! Depend on the `chunkloom` crate instead of this one, whose API may change in any release.

pub mod bonds;
pub mod meters;
pub mod outline;
pub mod ports;
pub mod regioniser;
pub mod settings;
pub mod survey;
pub mod task;
pub mod world;

mod address;
mod assets;
mod env;
mod error;
mod events;
mod game;
mod generation;
mod global;
mod horizon;
mod kernel;
mod network;
mod post;
mod region;
mod root;
mod runtime;
mod shared;
mod stats;
mod storage;

pub use address::Presence;
pub use env::{Config, Options};
pub use error::Error;
pub use events::{Event, Events};
pub use game::Game;
pub use generation::{DistanceGraph, Search};
pub use global::{GlobalContext, PlayerRecord, Weather};
pub use kernel::{Hold, Kernel, Player};
pub use network::{Frame, Frames, ViewRequest, Viewer};
pub use region::{Context, Feed, FeedEvent, RegionInfo};
pub use root::Summary;
pub use stats::{Spread, Statistics};

//! The actor kernel of chunkloom: regions, their supervisor, and the actors that feed them.
//!
//! It knows no terrain, game rule, file format or terminal; those arrive through [`ports`].
//! Depend on the `chunkloom` crate instead of this one, whose API may change in any release.
//!
//! Each module imports only from those below it: [`simulator`], `kernel`, `shell`, `runtime`,
//! [`sim`], [`telemetry`], [`ports`], [`model`].

mod kernel;
pub mod model;
pub mod ports;
mod runtime;
mod shell;
pub mod sim;
pub mod simulator;
pub mod telemetry;

pub use kernel::{
    Frame, Frames, Hold, Kernel, Player, Readings, SavedTerrain, ViewRequest, Viewer,
};
pub use runtime::{ActorReading, HostReading, PoolReading, RuntimeReading};

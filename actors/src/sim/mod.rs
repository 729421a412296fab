//! Every decision that an engine makes, as state machines.
//!
//! Nothing here knows an async runtime, an actor library, a thread, a file or a clock. Time is an
//! argument, and a step returns what should happen. So the same code runs in the real engine and
//! in the simulator.

pub(crate) mod assembly;
pub(crate) mod chunks;
pub mod game;
mod generation;
mod global;
mod lod;
pub(crate) mod protocol;
pub(crate) mod region;
pub mod regioniser;
pub mod regions_only;
pub(crate) mod shutdown;
pub(crate) mod sources;
mod storage;
pub mod territory;
pub(crate) mod tick;
pub(crate) mod watchdog;

pub use assembly::Config;
pub(crate) use lod::CACHE_BYTES as TILE_CACHE_BYTES;
pub use protocol::{Events, Frontier, Load, RegionSurvey, Survey};
pub use shutdown::Summary;
pub(crate) use storage::unsaved_chunks_limit;
pub use tick::{ChunkWait, Condition, Health, RegionStatus};

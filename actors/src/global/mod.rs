//! The global actor: game time, day time, weather, joins and leaves, and global tasks. It has no
//! chunks. On the lockstep clock it also leads every tick.

mod actor;
mod context;
mod lockstep;
mod roster;
mod time;

pub(crate) use actor::{GlobalActor, Message};
pub use context::GlobalContext;
pub use roster::PlayerRecord;
pub use time::Weather;
pub(crate) use time::WorldTime;

//! What a game's code is given: its systems, their contexts, entities and tasks. It knows the
//! chunks of one region, and nothing of the order of a tick or of any other actor.

mod background;
mod context;
mod entity;
mod env;
mod feed;
mod global_context;
mod handle;
mod inbox;
mod index;
mod queue;
mod region_data;
mod rules;
mod scheduler;
mod system;
mod task;
mod work;
mod world;

pub use background::BackgroundScheduler;
pub(crate) use background::{BackgroundTask, Timer};
pub(crate) use context::Call;
pub use context::Context;
pub use entity::Entity;
pub(crate) use entity::PlayerState;
pub(crate) use env::Env;
pub(crate) use feed::{CAPACITY as FEED_CAPACITY, FeedQueue, FeedState, TickChanges};
pub use feed::{Feed, FeedEvent};
pub use global_context::GlobalContext;
pub use handle::{TaskError, TaskHandle};
pub(crate) use inbox::Inbox;
pub use inbox::Presence;
pub(crate) use queue::Queue;
pub use rules::Game;
pub(crate) use rules::{Subject, System};
pub use scheduler::{EntityScheduler, GlobalScheduler, PlaceScheduler};
pub(crate) use scheduler::{Outside, Sender};
pub use system::{BlockHandler, ChunkSystem, EntitySystem, MAX_REACH, RegionData};
pub(crate) use task::{Ran, Scope, Task};
pub(crate) use work::{CallId, Input, PlaceTask, PlaceWork, SentWork, Sequence, Work};
pub(crate) use world::{CallOutput, Effect, World};

//! What actors stand on: mailboxes, thread pools and timers. It carries messages and runs jobs, and
//! never looks inside either.

mod host;
mod mailbox;
mod meters;
mod pool;
mod timers;

pub(crate) use host::Host;
pub use host::HostReading;
pub(crate) use mailbox::{Envelope, Mailboxes};
pub(crate) use meters::Meters;
pub use meters::{ActorReading, RuntimeReading};
pub use pool::PoolReading;
pub(crate) use pool::{Pool, PoolKind};
pub(crate) use timers::{Timers, TokioTimer};

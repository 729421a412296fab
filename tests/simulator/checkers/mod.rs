//! The promises, judged from what the game has noted, the events, the disk, and what each step has
//! shown of the regions. A broken promise is a panic.

mod feeds;
mod ledger;
mod owners;
mod work;

pub(crate) use feeds::Feeds;
pub(crate) use ledger::{Ledger, Snapshot};
pub(crate) use owners::Owners;
pub(crate) use work::{Excuses, SentTask, Work};
